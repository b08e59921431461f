import numpy as np
import pytest
from bodies import ball, listen, slab
from gltf import character
from processes import output, python
from pytest import approx

from vitrail import (
    App,
    Collider,
    CollisionEnter,
    Environment,
    Hit,
    Joint,
    Mesh,
    Quat,
    RigidBody,
    Transform,
    VitrailError,
    load_model,
    overlap,
    raycast,
    shape_cast,
)

NAN = float("nan")


def test_a_body_falls_as_gravity_says(app):
    _, place, body = ball(
        app.world, (0, 0, 0), velocity=(2, 0, 0), angular_velocity=(0, 90, 0), angular_damping=0
    )

    app.step(60)

    assert place.position == approx((2, -9.81 / 2, 0), abs=0.03)
    assert body.velocity == approx((2, -9.81, 0), abs=1e-3)
    assert place.forward == approx((-1, 0, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("collider", "height"),
    [
        (Collider.box((1, 3, 1)), 1.5),
        (Collider.sphere(0.25, offset=(0, -1, 0)), 1.25),
        (Collider.capsule(0.3, 2), 1),
        (Collider.convex(Mesh.cone(1, 1)), 0.5),
    ],
    ids=repr,
)
@pytest.mark.parametrize(
    "floor", [Collider.box((9, 2, 9), offset=(0, -1, 0)), Collider.mesh(Mesh.plane(9))], ids=repr
)
def test_each_shape_comes_to_rest_and_sleeps(app, collider, height, floor):
    app.world.spawn(Transform(), floor)
    place, body = Transform(position=(0.1, 4, 0.3), scale=2), RigidBody(lock_rotation=True)
    app.world.spawn(place, collider, body)

    app.step(240)

    assert (place.y, body.sleeping) == (approx(2 * height, abs=0.02), True)


def test_a_sleeper_wakes_when_its_floor_goes_or_it_is_pushed(app):
    floor = slab(app.world)
    (_, kicked, body), (_, dropped, _) = ball(app.world, (0, 0.5, 0)), ball(app.world, (5, 0.5, 0))
    app.step(200)

    body.velocity = (0, 5, 0)
    app.step(10)
    assert kicked.y > 1

    app.world.despawn(floor)
    app.step(30)
    assert dropped.y < -0.5


def test_forces_last_one_step_and_impulses_divide_by_mass(app):
    app.world.resources[Environment].gravity = (0, 0, 0)
    _, _, body = ball(app.world, (0, 0, 0), mass=4, angular_damping=0)
    body.apply_force((240, 0, 0))
    body.apply_impulse((0, 8, 0), at=(0.5, 0, 0))

    app.step(10)

    assert body.velocity == approx((1, 2, 0), abs=1e-4)
    assert body.angular_velocity.z == approx(np.degrees(4 / (0.4 * 4 * 0.25)), rel=1e-3)


def test_a_force_equal_to_the_weight_hovers(app):
    _, place, body = ball(app.world, (0, 3, 0), mass=2)
    app.add_system(lambda world, dt: body.apply_force((0, 2 * 9.81, 0)), "fixed")

    app.step(120)

    assert place.y == approx(3, abs=1e-3)


def test_a_bouncy_ball_bounces_on_any_floor(app):
    slab(app.world)
    _, place, _ = ball(app.world, (0, 2.5, 0), Collider.sphere(bounce=0.8))
    app.step(45)

    assert max(app.step() or place.y for _ in range(40)) == approx(0.5 + 2 * 0.64, abs=0.2)


def test_setting_a_transform_teleports_and_settings_can_change(app):
    _, place, body = ball(app.world, (0, 0, 0))
    app.step(10)

    place.position, body.kind = (5, 5, 5), "static"
    app.step(10)
    assert place.position == (5, 5, 5)

    body.kind, body.gravity_scale, body.velocity = "dynamic", -1, (0, 0, 0)
    app.step(60)
    assert place.y == approx(5 + 9.81 / 2, abs=0.03)


@pytest.mark.parametrize("how", ["velocity", "fixed", "update"])
def test_a_kinematic_body_carries_what_lies_on_it(app, how):
    lift = slab(
        app.world, (0, -0.5, 0), (4, 1, 4), RigidBody("kinematic", velocity=(0, how == "velocity", 0))
    )
    _, place, _ = ball(app.world, (0, 0.5, 0))
    if how != "velocity":
        app.add_system(
            lambda world, dt: setattr(world.get(lift, Transform), "y", world.get(lift, Transform).y + dt), how
        )

    app.step(288, dt=1 / 144)

    assert (app.world.get(lift, Transform).y, place.y) == approx((1.5, 2.5), abs=0.05)


def test_fast_frames_are_even_and_the_fixed_stage_sees_true_poses(app):
    _, place, _ = ball(app.world, (0, 0, 0), velocity=(60, 0, 0), gravity_scale=0)
    seen = []
    app.add_system(lambda world, dt: seen.append(place.x), "fixed")
    app.add_system(lambda world, dt: place.rotate((0, 1, 0), 1))  # which must not drag it back
    app.step(3, dt=1 / 150)

    shown = [app.step(dt=1 / 150) or place.x for _ in range(12)]

    assert np.diff(shown) == approx(0.4, abs=1e-3)
    assert seen == approx(range(6), abs=1e-3)


def tumble(dt):
    with App(backend="none") as app:
        slab(app.world)
        places = Transform.many(position=app.world.random.uniform(0, 4, (60, 3)) + np.array([0, 1, 0]))
        crates = app.world.spawn_many(
            places, Collider.box(), RigidBody.many(velocity=app.world.random.normal(size=(60, 3)))
        )
        steps = []
        app.add_system(
            lambda world, dt: steps.append([world.get(each, Transform).position for each in crates]), "fixed"
        )
        app.step(round(1.1 / dt), dt)
        return steps[60]


def test_it_repeats_exactly_at_any_frame_rate():
    assert tumble(1 / 60) == tumble(1 / 60) == tumble(1 / 144) == tumble(1 / 25)


def test_enter_and_exit_come_once_with_triggers_layers_and_despawns(app):
    world, heard = app.world, listen(app)
    floor, zone = slab(world), slab(world, (0, 3, 0), (9, 1, 9), trigger=True, collides_with={0})
    solid, *_ = ball(world, (0, 5, 0))
    _, ghost, _ = ball(world, (3, 5, 0), Collider.sphere(layer=1, collides_with={1}))
    app.step(120)
    world.despawn(solid)
    app.step(2)

    assert heard == [(word, {each, solid}) for each in (zone, floor) for word in ("enter", "exit")]
    assert ghost.y < -5


def test_an_event_says_which_is_the_trigger_and_how_hard_a_hit_was(app):
    entity, *_ = ball(app.world, (0, 0.55, 0), mass=3, velocity=(0, -5, 0), gravity_scale=0)
    floor, zone = slab(app.world), slab(app.world, trigger=True)
    events = [each for _ in range(5) for each in app.step() or app.world.events.read(CollisionEnter)]

    hit, entered = sorted(events, key=lambda each: each.trigger)

    assert (hit.other(entity), hit.other(zone), hit.impulse) == (floor, None, approx(15, rel=0.1))
    assert (entered.first, entered.second) == (zone, entity)


def test_a_bullet_hits_a_thin_moving_wall(app):
    slab(app.world, (7, 0, 0), (0.02, 4, 4), RigidBody(mass=1000, gravity_scale=0))
    _, place, _ = ball(
        app.world, (0, 0, 0), Collider.sphere(0.02), velocity=(300, 0, 0), bullet=True, mass=0.01
    )

    app.step(10)

    assert place.x < 7.1


def test_colliders_below_a_body_are_its_parts(app):
    slab(app.world)
    place, body = Transform(position=(0, 3, 0), scale=2), RigidBody()
    table = app.world.spawn(place, body)
    legs = [app.world.spawn(Transform(position=(x, -0.5, 0)), Collider.box(), parent=table) for x in (-1, 1)]
    app.step(240)
    assert (place.y, body.sleeping) == (approx(2, abs=0.02), True)

    app.world.remove(table, RigidBody)
    place.y = 10
    app.step()
    hit = raycast(app.world, (2, 20, 0), (0, -1, 0))
    assert (hit.entity, hit.distance) == (legs[1], approx(10, abs=0.01))


def test_a_body_under_a_turned_parent_falls_in_the_world(app):
    level = app.world.spawn(Transform((10, 0, 0), Quat.euler(z=90), 2))
    slab(app.world)
    _, place, _ = ball(app.world, (2, 0, 0), parent=level)

    app.step(150)

    assert place.world_position == approx((10, 1, 0), abs=0.02)


@pytest.mark.parametrize(
    ("joint", "expected"),
    [
        (Joint.fixed(), (1, 0, 0)),
        (Joint.ball(anchor=(-1, 0, 0)), (0, -1, 0)),
        (Joint.hinge(anchor=(-1, 0, 0), axis=(0, 1, 0)), (1, 0, 0)),
        (Joint.hinge(anchor=(-1, 0, 0), axis=(0, 0, 1), limits=(-30, 90)), (0.866, -0.5, 0)),
        (Joint.hinge(anchor=(-1, 0, 0), motor=15), (0, 0, -1)),
    ],
)
def test_joints(app, joint, expected):
    entity, place, _ = ball(app.world, (1, 0, 0), damping=0 if joint.motor else 3)
    app.world.add(entity, joint)

    app.step(360)

    assert place.position == approx(expected, abs=0.03)


def test_a_joint_ends_with_its_other_body(app):
    hook, *_ = ball(app.world, (0, 0, 0), kind="kinematic", velocity=(1, 0, 0))
    load, place, _ = ball(app.world, (0, -0.5, 0))
    app.world.add(load, Joint.fixed(hook))
    app.step(60)
    assert place.position == approx((1, -0.5, 0), abs=0.03)

    app.world.despawn(hook)
    app.step(60)
    assert place.y < -5


def test_queries_see_changes_at_once(world):
    assert raycast(world, (0, 0, 0), (0, -1, 0)) is None
    floor, zone = slab(world, layer=2), slab(world, (0, 8, 0), trigger=True)
    entity, place, _ = ball(world, (0, 3, 0))
    down = (0, 10, 0), (0, -2, 0)

    assert raycast(world, *down) == Hit(entity, approx((0, 3.5, 0)), (0, 1, 0), approx(6.5))
    assert [
        raycast(world, *down, **each).entity
        for each in ({"layers": {2}}, {"ignore": entity}, {"triggers": True})
    ] == [floor, floor, zone]
    assert raycast(world, *down, distance=6) is None
    place.x = 0.9
    assert raycast(world, *down).entity == floor
    hit = shape_cast(world, Collider.box(), *down)
    assert (hit.entity, hit.distance) == (entity, approx(6.2, abs=0.01))
    assert overlap(world, Collider.box((6, 1, 1)), (0, 1.5, 0), Quat.euler(z=90)) == [floor, entity]


def test_a_model_can_be_a_collider(world, tmp_path):
    wall = world.spawn(Transform(), Collider.mesh(load_model(character().save(tmp_path / "a.glb"))))

    assert [raycast(world, (x, 0, 5), (0, 0, -1)) for x in (0.9, 1.1)] == [
        Hit(wall, approx((0.9, 0, 0)), (0, 0, 1), 5),
        None,
    ]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda body: Collider.box((1, 0, 1)), "side of a box"),
        (lambda body: Collider.sphere(-1), "radius"),
        (lambda body: Collider.capsule(1, 1), "height"),
        (lambda body: Collider.convex(Mesh.quad()), "one plane"),
        (lambda body: Collider.mesh(Mesh([(0, 0, 0)] * 3)), "no triangle with an area"),
        (lambda body: Collider.box(triger=True), "Did you mean 'trigger'"),
        (lambda body: RigidBody(velocty=(1, 0, 0)), "Did you mean 'velocity'"),
        (lambda body: body.apply_force((NAN, 0, 0)), "force must be"),
        (lambda body: body.apply_impulse((9, 0, 0), at=(NAN, 0, 0)), "at must be"),
        (lambda body: setattr(body, "velocity", (1e30, 0, 0)), "no longer than"),
    ],
)
def test_a_mistake_is_named_and_harms_nothing(app, action, message):
    _, place, body = ball(app.world, (0, 0, 0), gravity_scale=0)
    app.step()

    with pytest.raises(VitrailError, match=message):
        action(body)

    app.step()
    assert place.position == (0, 0, 0)


def test_a_game_with_no_colliders_loads_neither_rapier_nor_miniaudio():
    code = """
import sys
from vitrail import *
app = App(backend="none")
app.step(3, dt=0.01)
print(raycast(app.world, (0, 0, 0), (1, 0, 0)), {"rapier3d", "miniaudio"} & sys.modules.keys())
"""
    assert output(python("-c", code)) == "None set()\n"


def test_a_new_rigid_body_starts_with_its_own_velocity(app):
    entity, _, _ = ball(app.world, (0, 0, 0), gravity_scale=0, velocity=(5, 0, 0))
    app.step(2)

    app.world.add(entity, body := RigidBody(gravity_scale=0))
    assert body.velocity == (0, 0, 0)
    app.step(2)
    assert body.velocity == (0, 0, 0)


def test_a_kinematic_velocity_is_in_the_world_under_any_parent(app):
    parent = app.world.spawn(Transform(rotation=Quat.euler(y=90), scale=2))
    speeds = {"velocity": (1, 0, 0), "angular_velocity": (0, 0, 90)}
    _, place, _ = ball(app.world, (0, 0, 0), parent=parent, kind="kinematic", **speeds)

    app.step(60)

    assert (*place.world_position, *place.up) == approx((1, 0, 0, -1, 0, 0), abs=1e-4)


def test_a_joint_follows_its_other_end_gaining_and_losing_a_body(app):
    world = app.world
    other = world.spawn(hook := Transform((0, 5, 0)), Collider.sphere(0.1))
    entity, place, _ = ball(world, (1, 5, 0))
    world.add(entity, Joint.fixed(other))
    app.step(2)

    world.add(other, RigidBody())
    app.step(30)
    assert place.y == approx(hook.y, abs=0.01) and place.y < 4
    world.remove(other, RigidBody)
    app.step(30)
    assert place.y == approx(hook.y, abs=0.05)


def test_a_ray_in_a_loop_over_columns_misses_what_was_despawned(app):
    floor = slab(app.world)
    app.step()
    for _ in app.world.columns(Transform):
        app.world.despawn(floor)
        assert raycast(app.world, (0, 9, 0), (0, -1, 0)) is None


def test_a_collision_is_about_a_body_whose_part_it_is(app):
    gate, car = slab(app.world, trigger=True), app.world.spawn(Transform(), RigidBody())
    part = app.world.spawn(Transform(), Collider.box(), parent=car)

    app.step()

    (event,) = app.world.events.read(CollisionEnter)
    assert [event.other(each) for each in (car, part, gate, 99)] == [gate, gate, part, None]
