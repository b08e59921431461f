"""Bodies sleep when they are at rest and only then, and no speed is capped."""

import tracemalloc

import numpy as np
import pytest
from bodies import ball, listen, slab, walker
from pytest import approx

from vitrail import App, Collider, Environment, Joint, Quat, RigidBody, Transform, raycast

CHANGES = {
    "shrinks": lambda world, it: setattr(world.get(it, Transform), "scale", (2, 0.5, 2)),
    "shrinks a little": lambda world, it: setattr(world.get(it, Transform), "scale", (2, 1.92, 2)),
    "grows": lambda world, it: setattr(world.get(it, Transform), "scale", (2, 2.4, 2)),
    "sinks": lambda world, it: setattr(world.get(it, Transform), "y", 0.5),
    "is moved away": lambda world, it: setattr(world.get(it, Transform), "x", 9),
    "is despawned": lambda world, it: world.despawn(it),
    "loses its collider": lambda world, it: world.remove(it, Collider),
    "changes shape": lambda world, it: world.add(it, Collider.box((1, 0.5, 1))),
    "changes layer": lambda world, it: world.add(it, Collider.box(layer=3)),
    "becomes a trigger": lambda world, it: world.add(it, Collider.box(trigger=True)),
}
TOPS = {"shrinks": 1.25, "shrinks a little": 1.96, "grows": 2.2, "sinks": 1.5, "changes shape": 1.5}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("support", ["scenery", "static", "kinematic", "part"])
def test_a_sleeping_stack_follows_when_its_support(app, change, support):
    world = app.world
    slab(world)
    parent = world.spawn(Transform(), RigidBody("kinematic")) if support == "part" else None
    body = [RigidBody(support)] if support in ("static", "kinematic") else []
    pillar = world.spawn(Transform((0, 1, 0), scale=2), Collider.box(), *body, parent=parent)
    crate = Collider.box(collides_with={0})
    _, (_, place, top) = (ball(world, (0, y, 0), crate, lock_rotation=True) for y in (2.5, 3.5))
    app.step(70)
    assert top.sleeping

    CHANGES[change](world, pillar)
    app.step(90)

    assert place.y == approx(TOPS.get(change, 0) + 1.5, abs=0.015)


def test_a_sleeper_slides_when_its_slope_turns_to_ice(app):
    slope = slab(app.world, (0, 0, 0), (40, 1, 4), tilt=10)
    turn = Quat.euler(z=10)
    app.world.spawn(place := Transform(turn * (0, 1, 0), turn), Collider.box(friction=0), body := RigidBody())
    app.step(120)
    assert body.sleeping

    app.world.add(slope, Collider.box(friction=0))
    app.step(60)

    assert place.x < -0.8


@pytest.mark.parametrize("change", ["position", "layer"])
def test_a_sleeper_is_pushed_out_of_what_comes_to_overlap_it(app, change):
    slab(app.world)
    wall = slab(
        app.world, (9 if change == "position" else 0.8, 1, 0), (1, 2, 4), layer=3 * (change == "layer")
    )
    _, place, body = ball(app.world, (0, 0.5, 0), Collider.box(collides_with={0}))
    app.step(60)
    assert body.sleeping

    if change == "position":
        app.world.get(wall, Transform).x = 0.8
    else:
        app.world.add(wall, Collider.box())
    app.step(60)

    assert place.x < -0.18


def test_a_crate_sleeps_on_a_character_and_falls_when_it_walks_away(app):
    slab(app.world)
    _, _, character = walker(app.world, shape="box")
    app.step(10)
    _, place, body = ball(app.world, (0, 2.32, 0), Collider.box())
    app.step(120)
    assert body.sleeping

    character.walk((5, 0, 0))
    app.step(90)

    assert place.y < 0.8


@pytest.mark.parametrize("speed", [0.001, 0.1, 900, 1e5])
@pytest.mark.parametrize("why", ["no gravity", "no gravity_scale"])
def test_a_drifting_body_keeps_any_speed(app, speed, why):
    if why == "no gravity":
        app.world.resources[Environment].gravity = (0, 0, 0)
    _, place, _ = ball(app.world, (0, 0, 0), velocity=(0, 0, speed), gravity_scale=int(why == "no gravity"))

    app.step(120)

    assert place.z == approx(2 * speed, rel=1e-3)


@pytest.mark.parametrize("spin", [0.1, 6, 3600, 20_000])
def test_a_spinning_body_keeps_any_spin(app, spin):
    _, _, body = ball(app.world, (0, 0, 0), angular_velocity=(0, spin, 0), gravity_scale=0, angular_damping=0)

    app.step(120)

    assert body.angular_velocity.y == approx(spin, rel=1e-3)


@pytest.mark.parametrize("gravity", [0.001, 0.05, 1.6])
def test_a_body_falls_under_any_gravity(app, gravity):
    _, place, _ = ball(app.world, (0, 0, 0))
    app.world.resources[Environment].gravity = (0, -gravity, 0)

    app.step(120)

    assert place.y == approx(-2 * gravity, rel=0.01)


@pytest.mark.parametrize("motor", [0.1, -6, 5000])
def test_a_motor_turns_at_any_speed(app, motor):
    wheel, _, body = ball(app.world, (0, 0, 0), Collider.box(0.2))
    app.world.add(wheel, Joint.hinge(motor=motor))

    app.step(120)
    assert body.angular_velocity.y == approx(motor, rel=0.01)

    app.world.add(wheel, Joint.fixed())
    app.step(60)
    assert body.sleeping


@pytest.mark.parametrize("why", ["ice", "belt"])
def test_a_slow_body_on_the_ground_goes_on(app, why):
    speed, friction = (0.01, 0, 0), 0 if why == "ice" else 0.5
    belt = [RigidBody("kinematic", velocity=speed)] * (why == "belt")
    slab(app.world, (0, -0.5, 0), (9, 1, 9), *belt, friction=friction)
    _, place, _ = ball(app.world, (0, 0.5, 0), Collider.box(friction=friction), velocity=speed)

    app.step(180)

    assert place.x == approx(0.03, rel=0.05)


@pytest.mark.parametrize(("gravity", "seconds"), [(9.81, 6), (30, 6), (1.6, 12)])
def test_a_heap_falls_asleep(app, gravity, seconds):
    app.world.resources[Environment].gravity = (0, -gravity, 0)
    for x in (-10, 10):
        slab(app.world, (x, -0.5, 0), (20, 1, 40))
    grid = np.indices((4, 5, 3)).reshape(3, -1).T
    places = grid * 1.1 + grid[:, 1:2] * (0.3, 0, 0) + app.world.random.uniform(0, 0.05, grid.shape)
    crates = app.world.spawn_many(
        Transform.many(places + np.array([-2, 0.5, 0])), Collider.box(), RigidBody.many()
    )

    app.step(60 * seconds)

    assert all(app.world.get(each, RigidBody).sleeping for each in crates)


def test_a_support_that_changes_size_under_a_crate_neither_leaves_nor_enters(app):
    pillar = app.world.spawn(place := Transform((0, 1, 0), scale=2), Collider.box())
    heard, (crate, *_) = listen(app), ball(app.world, (0, 2.5, 0), Collider.box())

    for step in range(30):
        place.scale = 2 + step / 100
        app.step()

    assert heard == [("enter", {pillar, crate})]


def test_moving_one_collider_copies_none_of_the_others():
    def peak_bytes(count):
        with App(backend="none") as app:
            app.world.spawn_many(Transform.many([(3 * x, 0, 0) for x in range(count)]), Collider.box())
            app.world.spawn(place := Transform((0, 9, 0)), Collider.box())
            for _ in range(3):
                place.x += 0.1
                app.step()
            place.x += 0.1
            tracemalloc.start()
            hit = raycast(app.world, (0.85, 20, 0), (0, -1, 0))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert hit.distance == approx(10.5)
            return peak

    assert peak_bytes(2000) < peak_bytes(10) + 2000 * 20  # a copy of their Transforms takes 40 for each
