"""A hull has its true faces, however thin and wide it is."""

import numpy as np
import pytest
from bodies import ball
from pytest import approx

from vitrail import Collider, Mesh, Quat, Transform, raycast
from vitrail.framework.math.hull import hull_planes


@pytest.mark.parametrize("mesh", [Mesh.cube(), Mesh.cylinder(0.5, 1)], ids=["cube", "cylinder"])
@pytest.mark.parametrize("size", [(20, 0.01, 20), (200, 0.05, 200), (-200, 0.05, 30), (10_000, 1, 10_000)])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_a_thin_hull_has_a_top(app, mesh, size, is_scaled):
    shape, scale = (mesh, size) if is_scaled else (mesh.positions * size, 1)
    app.world.spawn(Transform((0, -size[1] / 2, 0), Quat.euler(y=20), scale), Collider.convex(shape))
    places = [
        ball(app.world, (x, 1, 3), each)[1] for x, each in ((-4, Collider.sphere()), (4, Collider.box()))
    ]

    hit = raycast(app.world, (5, 5, -3), (0, -1, 0))
    app.step(60)

    assert (*hit.point, *hit.normal) == approx((5, 0, -3, 0, 1, 0), abs=1e-3)
    assert [each.y for each in places] == approx([0.5, 0.5], abs=0.01)


def test_a_shallow_ramp_has_its_slope(world):
    wedge = [(x, y, z) for x, y in ((0, 0), (200, 0), (200, 0.1)) for z in (-50, 50)]
    world.spawn(Transform(), Collider.convex(wedge))

    heights = [raycast(world, (x, 5, 7), (0, -1, 0)).point.y for x in (20, 100, 180)]

    assert heights == approx([0.01, 0.05, 0.09], abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_a_hull_holds_all_its_points(seed):
    random = np.random.default_rng(seed)
    points = (random.integers(0, 4, (60, 3)) if seed % 2 else random.normal(size=(200, 3))) * (9, 0.01, 2)

    heights = np.column_stack([points, np.ones(len(points))]) @ hull_planes(points).T

    assert heights.max(axis=0) == approx(0, abs=1e-9)
