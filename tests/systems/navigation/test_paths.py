import heapq
from itertools import pairwise

import numpy as np
import pytest
import shapely
from bodies import block, slab
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vitrail import (
    App,
    ArgumentError,
    Character,
    Collider,
    Mesh,
    NavMesh,
    Quat,
    RigidBody,
    Terrain,
    Transform,
    load_scene,
    save_scene,
)

RADIUS = 0.4


def length(path):
    return np.linalg.norm(np.diff(path[:, ::2], axis=0), axis=1).sum()


def best_length(free, start, end):
    """By a visibility graph, which no grid can beat."""
    roomy = free.buffer(1e-6)
    shapely.prepare(roomy)
    points, waiting, done = np.vstack([start, end, shapely.get_coordinates(free)]), [(0, 0, 0)], set()
    while waiting:
        _, gone, here = heapq.heappop(waiting)
        if here == 1:
            return gone
        if here not in done:
            done.add(here)
            lines = shapely.linestrings(
                np.stack([np.broadcast_to(points[here], points.shape), points], axis=1)
            )
            for other in np.flatnonzero(shapely.covers(roomy, lines)):
                far = gone + np.linalg.norm(points[other] - points[here])
                heapq.heappush(waiting, (far + np.linalg.norm(points[other] - end), far, other))
    return None


@settings(max_examples=12)
@example(378998, "box", False)
@given(st.integers(0, 10**6), st.sampled_from(["box", "convex", "mesh"]), st.booleans())
def test_paths_keep_clear_of_walls_are_found_and_are_short(seed, kind, is_square):
    dice, footprints = np.random.default_rng(seed), []
    with App(backend="none") as app:
        slab(app.world, size=(16, 1, 16))
        for _ in range(12):
            (x, z), size, turn = (
                dice.uniform(-7, 7, 2),
                (dice.uniform(0.3, 7), 2.5, dice.choice([0.01, 0.3, 1.5])),
                dice.uniform(0, 180),
            )
            if is_square:
                x, z, turn = round(x), round(z), 90 * round(turn / 90)
            app.world.spawn(place := Transform((x, 1.25, z), Quat.euler(y=turn)), block(kind, size))
            footprints.append(
                shapely.multipoints(
                    (Mesh.cube().positions * size @ place.world_matrix[:3, :3].T)[:, ::2] + (x, z)
                ).convex_hull
            )
        mesh = NavMesh.bake(app.world, radius=RADIUS)
    walls = shapely.union_all([*footprints, shapely.box(-8, -8, 8, 8).boundary])
    free = shapely.box(-8, -8, 8, 8) - walls.buffer(RADIUS + 0.09, quad_segs=3)
    points = [each for each in dice.uniform(-8, 8, (20, 2)) if free.contains(shapely.Point(each))]

    for start, end in pairwise(points[:5]):
        path, best = mesh.path((start[0], 0, start[1]), (end[0], 0, end[1])), best_length(free, start, end)
        assert best is None or (path is not None and length(path) <= 1.05 * best)
        if path is not None:
            assert (
                path[[0, -1]][:, ::2] == pytest.approx(np.array([start, end]), abs=1e-3)
                and not path[:, 1].any()
            )
            assert shapely.LineString(path[:, ::2]).distance(walls) >= RADIUS - 1e-3


def test_open_ground_is_a_straight_line_and_moving_things_are_no_walls(world):
    slab(world)
    slab(world, (0, 1, 0), (1, 2, 9), RigidBody())
    slab(world, (3, 1, 0), (1, 2, 9), trigger=True)
    world.spawn(Transform((-3, 1, 0)), Collider.capsule(), Character())

    assert NavMesh.bake(world).path((-15, 1, 0), (15, 0, 0.1)).tolist() == [[-15, 0, 0], [15, 0, 0.1]]


@pytest.mark.parametrize(("gap", "passes"), [(0.75, False), (0.95, True)])
def test_a_gap_must_be_wider_than_the_walker(world, gap, passes):
    slab(world, size=(10, 1, 10))
    for side in (-1, 1):
        slab(world, (0, 1, side * (3 + gap / 2)), (0.2, 2, 6))

    assert (NavMesh.bake(world).path((-3, 0, 3), (3, 0, 3)) is not None) == passes


def two_floors(world, rise=0.2):
    """The upper one is over x from 0 to 8, at a height of 3. Stairs climb to it along +X, at z = 4."""
    slab(world, size=(20, 1, 12))
    slab(world, (4, 2.9, 0), (8, 0.2, 12))
    for step in range(1, (count := round(3 / rise)) + 1):
        slab(world, (-(count - step + 0.5) * 0.3, step * rise / 2, 4), (0.3, step * rise, 2))


def test_stairs_lead_to_a_floor_above_a_floor(world):
    two_floors(world)
    mesh = NavMesh.bake(world)

    path = mesh.path((4, 0, -4), (4, 3, -4))

    assert path[[0, -1], 1] == pytest.approx([0, 3]) and path[:, 0].min() < -4.2
    assert all(
        mesh.nearest(each).y == pytest.approx(each[1], abs=0.25) for each in (path[1:] + path[:-1]) / 2
    )
    assert [mesh.nearest((4, y, 0)).y for y in (-1, 1.5, 2.8, 9)] == pytest.approx([0, 0, 3, 3])
    assert len(mesh.path((-8, 0, -4), (8, 0, -4))) == 2


def test_a_step_that_is_too_high_or_a_ceiling_that_is_too_low_bars_the_way(world):
    two_floors(world, rise=0.5)

    assert NavMesh.bake(world).path((4, 0, -4), (4, 3, -4)) is None
    assert NavMesh.bake(world, step_height=0.5).path((4, 0, -4), (4, 3, -4)) is not None
    assert NavMesh.bake(world, height=2.9).path((-8, 0, -4), (9, 0, -4)) is None


@pytest.mark.parametrize(("tilt", "passes"), [(40, True), (50, False)])
def test_a_slope_is_climbed_up_to_the_limit(world, tilt, passes):
    slab(world, size=(14, 1, 8))
    slab(world, (0, -0.1, 0), (12, 0.1, 3), tilt=tilt)

    assert (
        NavMesh.bake(world).path((-4, 0, 0), (3, 3 * np.tan(np.radians(tilt)), 0), reach=0.5) is not None
    ) == passes


def test_a_spiral_ramp_is_followed_round_twice(world):
    slab(world, size=(9, 1, 9))
    for step in range(40):
        turn = Quat.euler(y=18 * step)
        world.spawn(Transform(turn * (2, 0.15 * step, 0), turn), Collider.box((2, 0.2, 1.1)))

    path = NavMesh.bake(world, radius=0.3).path((-4, 0, -4), Quat.euler(y=18 * 39) * (2, 6, 0))

    assert (
        path[-1, 1] == pytest.approx(5.95, abs=0.1)
        and length(path) > 4 * np.pi * 1.2
        and np.diff(path[:, 1]).min() > -0.2
    )


def test_a_path_goes_round_a_steep_hill_and_over_gentle_ground(world):
    x, z = np.meshgrid(*[np.linspace(-15, 15, 61)] * 2)
    world.spawn(Transform(), terrain := Terrain(np.maximum(8 - 2 * np.hypot(x, z), 0) + np.sin(x / 2), 30))

    path = NavMesh.bake(world).path((-12, 0, 0), (12, 0, 0))

    for points in (path, (path[1:] + path[:-1]) / 2):
        assert np.hypot(*points[:, ::2].T).min() > 3.8
        assert points[:, 1] == pytest.approx(terrain.height_at(points[:, 0], points[:, 2]), abs=0.2)


def test_nearest_and_reach(world):
    slab(world, size=(10, 1, 10))
    mesh = NavMesh.bake(world)

    assert mesh.nearest((30, 5, 1)) == pytest.approx((4.575, 0, 1), abs=0.025)
    assert (
        mesh.path((0, 0, 0), (30, 0, 1)) is None
        and mesh.path((0, 0, 0), (30, 0, 1), reach=np.inf)[-1, 0] > 4.5
    )
    assert mesh.mesh().normals[:, 1] == pytest.approx(1)


def test_doors_and_links_change_paths_with_no_bake_and_are_saved_and_restored(app, tmp_path):
    world, ends = app.world, ((-3, 0, 3), (3, 0, 3))
    slab(world, size=(10, 1, 10))
    for side in (-1, 1):
        slab(world, (0, 1.5, side * 3), (0.2, 3, 4))
    door = slab(world, (0, 1.5, 0), (0.1, 3, 2), RigidBody("kinematic"))
    mesh = world.resources.add(NavMesh.bake(world, doors=[door]))
    closed = world.checkpoint()
    assert mesh.path(*ends) is None and abs(mesh.nearest((-0.1, 0, 0)).x) >= 0.45

    mesh.set_open(door)
    assert 7.5 < length(mesh.path(*ends)) < 8.1
    mesh.link((-1, 0, 3), (1, 0, 3), both_ways=False)
    save_scene(world, tmp_path / "a.json")
    assert mesh.path(*ends)[:, 0].tolist() == [-3, -1, 1, 3] and length(mesh.path(*ends[::-1])) > 7.5
    mesh.unlink((1, 0, 3), (-1, 0, 3))
    assert length(mesh.path(*ends)) > 7.5
    world.restore(closed)
    assert mesh.path(*ends) is None

    door = load_scene(world, tmp_path / "a.json")[-1]
    world.resources[NavMesh].set_open(door, False)
    assert (
        len(world.resources[NavMesh].path(*ends)) == 4 and world.resources[NavMesh].path(*ends[::-1]) is None
    )


def test_what_cannot_be_baked_is_refused_with_the_remedy(world):
    with pytest.raises(ArgumentError, match="Give the floor a static Collider"):
        NavMesh.bake(world)
    slab(world, size=(5000, 1, 5000))
    with pytest.raises(ArgumentError, match=r"limit is 9,000,000.*bounds"):
        NavMesh.bake(world)
    with pytest.raises(ArgumentError, match="No floor has room"):
        NavMesh.bake(world, radius=6, bounds=[(-5, 0, -5), (5, 0, 5)])
    assert NavMesh.bake(world, bounds=[(-5, 0, -5), (5, 0, 5)]).nearest((99, 0, 0)).x == pytest.approx(
        4.6, abs=0.15
    )
