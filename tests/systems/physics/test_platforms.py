"""What a Character takes from the ground that moves under it."""

import pytest
from bodies import ball, slab, walker
from pytest import approx

from vitrail import App, Character, FollowController, Quat, RigidBody, Transform, Vec3, load_scene, save_scene


def deck(app, *more, size=4):
    entity = slab(app.world, (0, -0.5, 0), (size, 1, size), *more)
    return app.world.get(entity, Transform)


@pytest.mark.parametrize("kind", ["kinematic", "static", "dynamic", None])
@pytest.mark.parametrize("jump", [(100, 0, 0), (0, 0, -1.5), (0, 30, 0), (0, -30, 0)])
def test_a_teleported_platform_leaves_its_rider(app, kind, jump):
    platform = deck(app, *[RigidBody(kind, mass=1e4, gravity_scale=0)] if kind else [], size=2)
    _, place, character = walker(app.world)
    app.step(20)

    platform.position += jump
    app.step(6)

    assert place.position == approx((0, 0.01 - 9.81 * 0.1**2 / 2, 0), abs=0.01)
    assert not character.grounded


def test_a_teleported_platform_neither_turns_its_rider_nor_throws_its_load(app):
    platform = deck(app, RigidBody("kinematic"), size=9)
    (_, rider, _), (_, load, _) = walker(app.world, (2, 0.05, 0)), ball(app.world, (-2, 0.5, 0))
    app.step(60)

    platform.rotation = Quat.euler(y=90)
    app.step(5)
    platform.x = 2
    app.step(30)

    assert (*rider.position, *load.position) == approx((2, 0, 0, -2, 0.5, 0), abs=0.02)


@pytest.mark.parametrize("how", ["velocity", "transform"])
def test_a_fast_platform_is_not_taken_for_a_teleported_one(app, how):
    platform = deck(app, body := RigidBody("kinematic"))
    _, place, _ = walker(app.world)
    app.step(10)

    for step in range(30):
        if how == "velocity":
            body.velocity = (200, 0, 0)
        else:
            platform.x += 0.2 * step
        app.step()

    assert place.x == approx(platform.x, abs=0.01) and platform.x > 80


@pytest.mark.parametrize("goal", [(60, 0.01, 0), (3.6, 0.01, 0), (-1, 5, 0)])
def test_a_rider_that_is_teleported_off_a_turntable_lands_where_it_was_put(app, goal):
    deck(app, RigidBody("kinematic", angular_velocity=(0, 90, 0)), size=4)
    slab(app.world, (0, -0.6, 0), (200, 1, 200))
    _, place, _ = walker(app.world, (1.9, 0.02, 1.9))
    app.step(30)  # a corner of the table now points along X

    place.position = goal
    app.step(40)

    assert (place.x, place.z) == approx(goal[::2], abs=1e-3)


def test_a_rider_that_the_game_nudges_is_still_carried(app):
    deck(app, RigidBody("kinematic", velocity=(0, -2, 3)))
    _, place, character = walker(app.world)
    app.step(30)
    start = place.position

    for _ in range(30):
        place.x += 0.05
        app.step()

    assert place.position == approx(start + Vec3(1.5, -1, 1.5), abs=0.01) and character.grounded


@pytest.mark.parametrize("velocity", [(4, 0, 0), (-2, 3, 5), (0, -2, 1)])
def test_a_jump_from_a_moving_platform_comes_down_on_the_same_spot(app, velocity):
    platform = deck(app, body := RigidBody("kinematic"))
    _, place, character = walker(app.world)
    app.step(10)
    body.velocity = velocity
    app.step(10)

    character.jump(5)
    heights = [character.walk((0, 0, 0)) or app.step() or place.y - platform.y - 0.5 for _ in range(70)]

    assert max(heights) == approx(25 / 19.62, abs=0.04)
    assert place.position == approx(platform.position + Vec3(0, 0.5, 0), abs=0.1)
    assert (character.grounded, character.platform_velocity) == (True, (0, 0, 0))


@pytest.mark.parametrize("rate", [20, 30, 60, 144])
def test_a_platform_that_is_moved_once_a_frame_gives_its_true_speed(app, rate):
    platform = deck(app, RigidBody("kinematic"))
    _, _, character = walker(app.world)
    app.add_system(lambda world, dt: setattr(platform, "x", platform.x + 3 * dt))
    app.step(rate // 2, dt=1 / rate)

    character.jump(5)
    app.step(4, dt=1 / rate)

    assert character.platform_velocity == approx((3, 0, 0), abs=0.25)


@pytest.mark.parametrize("end", ["wall", "teleport"])
def test_walking_off_keeps_the_speed_until_a_wall_or_a_teleport(app, end):
    deck(app, RigidBody("kinematic", velocity=(3, 0, 0)), size=2)
    _, place, character = walker(app.world)
    character.walk((0, 0, 3))
    app.step(45)
    assert character.platform_velocity == approx((3, 0, 0), abs=1e-3)

    if end == "wall":
        slab(app.world, place.position + Vec3(1.2, 0, 0), (1, 40, 40))
    else:
        place.x += 5
    app.step(15)

    assert character.platform_velocity == approx((0, 0, 0), abs=0.01)


def ride(dt):
    with App(backend="none") as app:
        world, seen = app.world, []
        slab(world, (0, -3, 0))
        hull = world.spawn(Transform(), RigidBody("kinematic", velocity=(2, 0.3, 0)))
        for x in (-2, 2):
            world.set_parent(slab(world, (x, -0.5, 0), (4, 1, 8)), hull)
        (_, place, character), (_, load, _) = walker(world), ball(world, (-1, 0.5, 2), velocity=(6, 0, 0))

        def play(world, dt):
            seen.append((place.position, load.position, character.grounded))
            character.walk(Vec3(0, 0, -1))
            if len(seen) == 20:
                character.jump(2)
            if len(seen) == 60:
                world.get(hull, Transform).z += 20

        app.add_system(play, "fixed")
        app.step(round(1.6 / dt), dt)
        return seen[:90]


def test_riding_repeats_exactly_at_any_frame_rate():
    assert ride(1 / 60) == ride(1 / 144) == ride(1 / 20) == ride(1 / 47)


@pytest.mark.parametrize("kind", ["kinematic", None])
@pytest.mark.parametrize("speed", [3, 45, 90])
def test_a_tweened_platform_is_the_same_at_any_frame_rate_whatever_looks_at_it(kind, speed):
    def seen(rate):
        with App(backend="none") as app:
            platform, log = deck(app, *[RigidBody(kind)] if kind else []), []
            hero, place, character = walker(app.world)
            app.world.spawn(Transform(), FollowController(hero))  # its queries see the poses between steps

            def play(world, dt):
                log.append((place.position, character.platform_velocity))
                if len(log) == 10:
                    world.tasks.tween(platform, "x", speed, 1, "linear")
                if len(log) == 25:
                    character.jump(3)

            app.add_system(play, "fixed")
            app.step(rate, 1 / rate)
            return log[:40]

    assert seen(60) == seen(144) == seen(47)


def test_a_save_keeps_the_speed_that_it_took_from_a_platform(app, tmp_path):
    deck(app, RigidBody("kinematic", velocity=(3, 0, 0)))
    _, place, character = walker(app.world)
    app.step(10)
    character.jump(5)
    app.step(10)
    save_scene(app.world, tmp_path / "save.json")

    with App(backend="none") as other:
        load_scene(other.world, tmp_path / "save.json")
        for each in (app, other):
            each.step(20)

        [(_, (loaded, _))] = other.world.query(Transform, Character)
        assert loaded.position == approx(place.position, abs=1e-4) and place.x > 1.7
