"""At 10 km from the origin, physics gives what it gives at the origin."""

import warnings

import pytest
from bodies import ball, block, slab, walker
from pytest import approx

from vitrail import (
    App,
    Collider,
    Quat,
    RigidBody,
    Transform,
    Vec3,
    VitrailWarning,
    overlap,
    raycast,
    shape_cast,
)

PLACES = [Vec3(10_000, 0, -10_000), Vec3(-6000, 8000, 700)]


def walked(origin):
    with App(backend="none") as app:
        world = app.world
        slab(world, origin + Vec3(0, -0.5, 0))
        slab(world, origin + Vec3(0, 1, -1), (40, 2, 1))
        slab(world, origin + Vec3(1.5, 0.1, 3), (2, 0.2, 2))
        slab(world, origin + Vec3(0, 0, 6), (8, 0.2, 2), tilt=20)
        slab(world, origin + Vec3(0, 1, 9), (2, 0.2, 2), RigidBody("kinematic", velocity=(0.1, 0, 0)))
        starts = {
            (0, 0.02, 12): (0.02, 0, 0),
            (0, 0.02, 15): (0.2, 0, 0.1),
            (0, 0.02, 0): (0.3, 0, -0.3),  # along a wall
            (0, 0.02, 3): (0.7, 0, 0),  # up a step
            (0, 0.2, 6): (0.3, 0, 0),  # up a slope
            (0, 1.12, 9): (0, 0, 0),  # on a platform
        }
        walkers = [walker(world, origin + start) for start in starts]
        for (_, _, character), velocity in zip(walkers, starts.values(), strict=True):
            character.walk(velocity)
        app.step(120)
        return [part for _, place, _ in walkers for part in place.position - origin]


def tumbled(origin):
    with App(backend="none") as app:
        world = app.world
        slab(world, origin + Vec3(0, -0.5, 0))
        for x in range(0, 12, 2):
            slab(world, origin + Vec3(x, 5, -9), (2, 4, 1), friction=0)
        bodies = [
            *(
                ball(world, origin + Vec3(0, 5, 90 * x), gravity_scale=0, velocity=(x, 0, 0))
                for x in (0.02, 0.2, 1)
            ),
            *(ball(world, origin + Vec3(0, 0.5 + y, 0), Collider.box()) for y in range(3)),
            ball(world, origin + Vec3(0, 0.5, 3), velocity=(0.3, 0, 0)),
            ball(world, origin + Vec3(0, 0.5, 6), Collider.box(), velocity=(3, 0, 0)),
            ball(world, origin + Vec3(0, 9, 9), velocity=(0.1, 9, 0)),
            ball(
                world,
                origin + Vec3(0, 5, -8),
                Collider.box(friction=0),
                gravity_scale=0,
                velocity=(4, 0, -0.2),
            ),
            ball(world, origin + Vec3(0, 9, 15), kind="kinematic", velocity=(0.02, 0, 0.2)),
        ]
        app.step(120)
        return [part for _, place, _ in bodies for part in place.position - origin]


@pytest.mark.parametrize("scene", [walked, tumbled])
def test_slow_things_go_as_far_as_they_do_at_the_origin(scene):
    expected = scene(Vec3())
    for origin in PLACES:
        assert scene(origin) == approx(expected, abs=0.01)


def test_a_stack_goes_to_sleep(app):
    slab(app.world, PLACES[0] + (0, -0.5, 0))
    stack = [ball(app.world, PLACES[0] + (0.03 * y, 0.6 + 1.1 * y, 0), Collider.box()) for y in range(4)]

    app.step(240)

    assert all(body.sleeping for _, _, body in stack)


@pytest.mark.parametrize("origin", PLACES)
@pytest.mark.parametrize("kind", ["box", "convex", "mesh"])
def test_queries_are_good_to_a_millimetre(world, origin, kind):
    wall = world.spawn(Transform(origin, Quat.euler(y=45)), block(kind, (2, 2, 2)))
    way, probe = Vec3(1, 0, 1).normalized(), Collider.sphere(0.1)

    assert raycast(world, origin - way * 3.3, way).point == approx(origin - way, abs=1e-3)
    assert shape_cast(world, probe, origin - way * 3.3, way).distance == approx(2.2, abs=1e-3)
    assert [overlap(world, probe, origin - way * far) for far in (1.098, 1.102)] == [[wall], []]


@pytest.mark.parametrize("kind", ["box", "convex", "mesh"])
@pytest.mark.parametrize("shape", [Collider.sphere(), Collider.box()], ids=repr)
def test_a_sweep_finds_a_floor_that_reaches_that_far(world, kind, shape):
    world.spawn(Transform((0, -0.5, 0)), block(kind, (24_000, 1, 24_000)))
    start, down = (10_003, 5, 9000), (0, -1, 0)

    assert shape_cast(world, shape, start, down, 4.52).distance == approx(4.5, abs=0.005)
    assert shape_cast(world, shape, start, down, 4.48) is None


def test_passing_the_limit_is_said_once(app):
    ball(app.world, (16_383, 0, 0), gravity_scale=0, velocity=(3, 0, 0))
    ball(app.world, (0, -16_380, 0), velocity=(0, -500, 0))  # one that fell off the level is no cause
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        app.step(15)
        assert not caught
        app.step(15)
        walker(app.world, (100_000, 0, 0))
        app.step(5)

    assert [each.category for each in caught] == [VitrailWarning] and "within 16 km" in str(caught[0].message)
