"""A Character is grounded exactly when something holds it up."""

import numpy as np
import pytest
from bodies import block, slab, walker
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from vitrail import App, Collider, Mesh, Quat, Transform, Vec3

SHAPES = st.sampled_from(["capsule", "box", "sphere"])
KINDS = st.sampled_from(["box", "mesh", "convex"])
HEADINGS = st.sampled_from([0, 45, 90]) | st.integers(0, 359)
few = settings(max_examples=20)


def path_of(app, place, character, velocity, steps):
    """A row of x, y, z and `grounded` for each step."""
    return np.array(
        [
            character.walk(velocity) or app.step() or (*place.position, character.grounded)
            for _ in range(steps)
        ]
    )


@few
@given(SHAPES, KINDS, st.sampled_from([30, 50, 200, 1000, 10_000]), HEADINGS, st.floats(0.1, 12))
def test_it_crosses_any_level_floor_evenly_and_never_leaves_it(shape, kind, size, heading, speed):
    with App(backend="none") as app:
        app.world.spawn(Transform((0, -0.5, 0)), block(kind, (size, 1, size)))
        _, place, character = walker(app.world, shape=shape)
        app.step(10)
        velocity = Quat.euler(y=heading) * (speed, 0, 0)

        path = path_of(app, place, character, velocity, 60)

        assert path[:, 3].all()
        assert path[:, 1] == approx(0.01, abs=0.006)
        assert np.diff(path[:, [0, 2]], axis=0) == approx(np.tile(velocity[::2], (59, 1)) / 60, abs=2e-3)


@few
@given(SHAPES, KINDS, HEADINGS, st.floats(0.5, 6))
def test_it_crosses_tiles_as_one_floor(shape, kind, heading, speed):
    with App(backend="none") as app:
        places = [(x, -0.5, z) for x in range(-8, 9, 2) for z in range(-8, 9, 2)]
        app.world.spawn_many(Transform.many(position=places), block(kind, (2, 1, 2)))
        _, place, character = walker(app.world, shape=shape)
        app.step(10)
        velocity = Quat.euler(y=heading) * (speed, 0, 0)

        assert path_of(app, place, character, velocity, 60)[:, 3].all()
        assert place.position == approx(velocity + Vec3(0, 0.01, 0), abs=0.01)


@few
@given(SHAPES, KINDS, st.integers(5, 48), HEADINGS, st.floats(0.5, 8))
def test_it_keeps_its_feet_in_any_direction_on_a_gentle_slope(shape, kind, tilt, heading, speed):
    with App(backend="none") as app:
        app.world.spawn(Transform((0, -1, 0), Quat.euler(z=tilt)), block(kind, (200, 0.2, 200)))
        _, place, character = walker(app.world, shape=shape)
        app.step(40)
        start = place.position

        assert path_of(app, place, character, Quat.euler(y=heading) * (speed, 0, 0), 60)[:, 3].all()
        assert (place.position - start).length > 0.6 * speed


@few
@given(SHAPES, KINDS, st.integers(52, 110), st.integers(-60, 60), st.floats(2, 10))
def test_a_steep_slope_is_a_wall_to_walk_along(shape, kind, tilt, heading, speed):
    with App(backend="none") as app:
        floor = slab(app.world, size=(100, 1, 100))
        app.world.spawn(Transform((1.2, 0, 0), Quat.euler(z=tilt)), block(kind, (10, 0.2, 100)))
        _, place, character = walker(app.world, (-0.3, 0.02, 0), shape)
        app.step(5)
        velocity = Quat.euler(y=heading) * (speed, 0, 0)

        path = path_of(app, place, character, velocity, 90)

        assert path[:, 3].all() and character.ground == floor
        assert path[:, 1].max() < 0.04 and place.x < 1.2
        assert place.z == approx(1.5 * velocity.z, rel=0.05, abs=0.1)


@few
@given(SHAPES, KINDS, st.integers(52, 80), st.integers(52, 80), HEADINGS, st.floats(-0.3, 0.3))
def test_wedged_in_a_v_it_stands_and_can_walk_and_jump(shape, kind, left, right, heading, aside):
    with App(backend="none") as app:
        turn = Quat.euler(y=heading)
        for tilt in (-left, right):
            app.world.spawn(Transform(rotation=turn * Quat.euler(z=tilt)), block(kind, (20, 0.2, 20)))
        _, place, character = walker(app.world, turn * (aside, 5, 0), shape)
        app.step(110)
        start = place.position

        assert path_of(app, place, character, (0, 0, 0), 20)[:, 3].all()
        assert character.velocity == (0, 0, 0) and place.position == approx(start, abs=0.02)
        assert path_of(app, place, character, turn * (0, 0, 3), 20)[:, 3].all()
        assert place.position == approx(start + turn * (0, 0, 1), abs=0.05)
        character.jump(5)
        assert path_of(app, place, character, (0, 0, 0), 35)[:, 1].max() == approx(start.y + 1.27, abs=0.05)


@pytest.mark.parametrize("sides", [3, 4, 16])
def test_it_stands_at_the_bottom_of_a_steep_pit(app, sides):
    app.world.spawn(Transform(rotation=Quat.euler(x=180)), Collider.mesh(Mesh.cone(3, 8, segments=sides)))
    _, place, character = walker(app.world, (0.2, 0, 0.1))
    app.step(120)

    assert path_of(app, place, character, (0, 0, 0), 30)[:, 3].all()


def test_it_slides_down_a_gully_that_is_itself_too_steep(app):
    for tilt in (-60, 60):
        app.world.spawn(Transform(rotation=Quat.euler(x=60) * Quat.euler(z=tilt)), Collider.box((9, 0.2, 90)))
    _, place, character = walker(app.world, (0, 4, 0))

    assert not path_of(app, place, character, (0, 0, 0), 120)[:, 3].any()
    assert place.y < -5
