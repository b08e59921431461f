"""Flush colliders are one surface to a body, and anything that stands out from them is not."""

import pytest
from bodies import ball, block, slab
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx

from vitrail import App, Collider, Mesh, Quat, RigidBody, Transform

SLIDERS = {  # with the height of the centre
    "box": (Collider.box(friction=0), 0.5),
    "plank": (Collider.box((2, 0.1, 0.5), friction=0), 0.05),
    "sphere": (Collider.sphere(0.3, friction=0), 0.3),
    "capsule": (Collider.capsule(0.3, 1, friction=0), 0.5),
    "cone": (Collider.convex(Mesh.cone(0.5, 1), friction=0), 0.5),
}


@settings(max_examples=30)
@example("box", "box", 0, 10.0, 0, False)  # a step ends exactly at a seam
@given(
    st.sampled_from(sorted(SLIDERS)),
    st.sampled_from(["box", "convex", "mesh"]),
    st.sampled_from([0, 45, 90]) | st.integers(0, 359),
    st.floats(1, 15),
    st.sampled_from([0, 30]),
    st.booleans(),
)
def test_a_frictionless_body_keeps_its_speed_over_tiles(shape, kind, heading, speed, turn, is_locked):
    # A capsule on its end topples on any floor, and a round hull rocks on any mesh, as the manual says.
    is_locked |= shape == "capsule" or (shape, kind) == ("cone", "mesh")
    with App(backend="none") as app:
        (collider, height), turned = SLIDERS[shape], Quat.euler(y=turn)
        places = [turned * (x, -0.5, z) for x in range(-9, 10, 3) for z in range(-9, 10, 3)]
        app.world.spawn_many(Transform.many(places, turned), block(kind, (3, 1, 3), friction=0))
        _, place, body = ball(app.world, (0, height, 0), collider, lock_rotation=is_locked)
        app.step(10)
        body.velocity = velocity = Quat.euler(y=heading) * (speed, 0, 0)

        heights = [app.step() or place.y for _ in range(min(round(480 / speed), 150))]

        assert body.velocity == approx(velocity, abs=0.02 * speed + 0.05)
        assert height - 0.01 < min(heights) <= max(heights) < height + 0.01


@pytest.mark.parametrize(("heading", "speed", "turn"), [(0, 10, 30), (45, 15, 30), (0, 13.196267, 0)])
def test_a_cone_that_is_free_to_turn_does_not_trip_on_mesh_tiles(app, heading, speed, turn):
    turned = Quat.euler(y=turn)
    places = [turned * (x, -0.5, z) for x in range(-9, 10, 3) for z in range(-9, 10, 3)]
    app.world.spawn_many(Transform.many(places, turned), block("mesh", (3, 1, 3), friction=0))
    _, _, body = ball(app.world, (0, 0.5, 0), SLIDERS["cone"][0])
    app.step(10)
    body.velocity = velocity = Quat.euler(y=heading) * (speed, 0, 0)

    app.step(round(480 / speed))

    assert body.velocity == approx(velocity, abs=0.02 * speed + 0.05)


@pytest.mark.parametrize("kind", ["box", "mesh"])
@pytest.mark.parametrize("shape", ["box", "cone", "plank"])
@pytest.mark.parametrize("height", [0.02, 3])
def test_a_step_or_a_wall_that_touches_the_floor_still_stops_it(app, kind, shape, height):
    slab(app.world, (0, -0.5, 0), (4, 1, 4), friction=0)
    app.world.spawn(Transform((4, height / 2 - 0.5, 0)), block(kind, (4, 1 + height, 4), friction=0))
    collider, centre = SLIDERS[shape]
    _, place, _ = ball(app.world, (0, centre, 0), collider, lock_rotation=True, velocity=(2, 0, 0))

    app.step(90)

    assert place.x < 2.02 - collider.size.x / 2


def test_a_body_slides_along_a_wall_of_blocks(app):
    for x in range(0, 12, 2):
        slab(app.world, (x, 0, -1), (2, 4, 1), friction=0)
    _, place, body = ball(app.world, (0, 0, 0), Collider.box(friction=0), gravity_scale=0, velocity=(4, 0, 0))
    app.add_system(lambda world, dt: body.apply_force((0, 0, -20)), "fixed")

    app.step(120)

    assert place.position == approx((8, 0, 0), abs=0.05)


def test_a_lift_that_arrives_makes_a_seam_and_one_that_leaves_makes_an_edge(app):
    slab(app.world, (0, -0.5, 0), (4, 1, 4), friction=0)
    slab(app.world, (4, -1.5, 0), (4, 1, 4), motion := RigidBody("kinematic"), friction=0)
    _, place, body = ball(app.world, (0, 0.5, 0), Collider.box(friction=0), lock_rotation=True)
    motion.velocity = (0, 2, 0)
    app.step(30)
    motion.velocity, body.velocity = (0, 0, 0), (3, 0, 0)
    app.step(80)
    assert place.position == approx((4, 0.5, 0), abs=0.03)

    motion.velocity, body.velocity = (0, -0.5, 0), (0, 0, 0)
    app.step(30)
    motion.velocity, body.velocity = (0, 0, 0), (-3, 0, 0)
    app.step(60)
    assert place.position == approx((2.5, 0.25, 0), abs=0.03)


def test_a_body_rests_on_a_seam_and_sleeps(app):
    for x in (-2, 2):
        slab(app.world, (x, -0.5, 0), (4, 1, 4))
    resting = ball(app.world, (0, 2, 1)), ball(app.world, (0.45, 2, -1), Collider.box())

    app.step(180)

    assert [(place.y, body.sleeping) for _, place, body in resting] == [(approx(0.5, abs=0.01), True)] * 2
