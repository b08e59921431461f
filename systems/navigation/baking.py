"""From shapes to a Surface.

The level is sampled on a grid, which treats stairs, terrain and floors above floors alike. What is walkable
is then outlined, and cut into triangles by shapely.
"""

import math

import numpy as np
import shapely

from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.runs import ranges
from vitrail.systems.navigation.regions import Doorway, NavRegion, find_regions
from vitrail.systems.navigation.scenery import StaticShape
from vitrail.systems.navigation.spans import SpanGrid, Walker, find_spans
from vitrail.systems.navigation.surface import Surface, heights_in

_USUAL_POINTS, MAX_POINTS = 1_500_000, 9_000_000
_TILE, _HEIGHT_SPACING = 12.0, 0.25  # metres, roughly
_LEAST_RADIUS = 0.05


def bake(
    shapes: list[StaticShape],
    doors: list[list[StaticShape]],
    walker: Walker,
    bounds: Array | None,
    cell: float | None,
) -> Surface:
    if not shapes:
        raise ArgumentError("There is nothing to bake a NavMesh from. Give the floor a static Collider.")
    walker = walker._replace(radius=max(walker.radius, _LEAST_RADIUS))
    grid = _grid(shapes, walker.radius, bounds, cell)
    radius = walker.radius / grid.cell
    # Simplifying may move an outline by the tolerance, marching squares cuts its curves a little, and a
    # sharp corner may lose to the point of wall beside it.
    tolerance = max(0.04 * radius, 0.2)
    kept_clear = radius + tolerance + 0.25 / radius + 0.25
    spans = find_spans(shapes, grid, walker, kept_clear + 2)
    doorways = [_doorway(each, grid, walker) for each in doors]
    tile = 2 ** max(round(math.log2(_TILE / grid.cell)), 4)
    spacing = 2 ** max(round(math.log2(_HEIGHT_SPACING / grid.cell)), 0)
    regions = list(find_regions(spans, kept_clear, tolerance, tile, spacing, doorways))
    if not regions:
        raise ArgumentError(
            f"No floor has room for a radius of {walker.radius:g} m and a height of {walker.height:g} m."
        )
    return _surface(regions, grid, walker.height)


def _grid(shapes: list[StaticShape], radius: float, bounds: Array | None, cell: float | None) -> SpanGrid:
    points = np.concatenate([each.triangles.reshape(-1, 3)[:, ::2] for each in shapes])
    low, high = points.min(axis=0), points.max(axis=0)
    if bounds is not None:
        low, high = np.maximum(low, bounds.min(axis=0)[::2]), np.minimum(high, bounds.max(axis=0)[::2])
    size = np.maximum(high - low, 0)
    cell = min(cell or max(math.sqrt(size.prod() / _USUAL_POINTS), radius / 8), radius / 2)
    width, depth = (size / cell + 4).astype(int).tolist()
    if width * depth > MAX_POINTS or max(width, depth) >= 2**16:
        raise ArgumentError(
            f"A level of {size[0]:.0f} by {size[1]:.0f} m needs {width * depth:,} cells of {cell:.2g} m, "
            f"and the limit is {MAX_POINTS:,}. Give NavMesh.bake `bounds`, or a larger radius."
        )
    origin = low - cell * np.array([0.5371, 0.5613])  # so that no point lies on a round number
    return SpanGrid(origin, cell, width, depth)


def _doorway(shapes: list[StaticShape], grid: SpanGrid, walker: Walker) -> Doorway:
    points = grid.in_cells(np.concatenate([each.triangles.reshape(-1, 3) for each in shapes]))
    hull = shapely.multipoints(points[:, ::2]).convex_hull
    outline = hull.buffer(walker.radius / grid.cell * 1.04, quad_segs=3)
    return Doorway(outline, points[:, 1].min() - walker.height, points[:, 1].max())


def _surface(regions: list[NavRegion], grid: SpanGrid, height: float) -> Surface:
    in_cells = np.concatenate([each.triangles for each in regions])
    corners = in_cells * grid.cell + grid.origin
    owners = np.repeat(np.arange(len(regions)), [len(each.triangles) for each in regions])
    starts = np.cumsum([0, *(each.heights.size for each in regions)])
    lefts, backs = (np.array([each.corner for each in regions]) * grid.cell + grid.origin).T
    densities = [1 / (each.spacing * grid.cell) for each in regions]
    sides = [len(each.heights) for each in regions]
    patches = np.column_stack([lefts, backs, densities, sides, starts[:-1]])
    heights = np.concatenate([each.heights.ravel() for each in regions]).astype(np.float32)

    vertices = np.unique(in_cells.round(5) @ (1, 1j), return_inverse=True)[1].reshape(-1, 3).astype(np.int64)
    following = np.roll(vertices, -1, 1)
    forwards, backwards = (vertices << 32 | following).ravel(), (following << 32 | vertices).ravel()
    order = forwards.argsort()
    own, others = ranges(*(forwards.searchsorted(backwards, side, order) for side in ("left", "right")))
    others, middles = order[others], (corners + np.roll(corners, -1, 1)).reshape(-1, 2)[own] @ (0.5, 0.5j)
    here, there = (heights_in(patches[owners[each // 3]], heights, middles) for each in (own, others))
    twins, is_level = np.full(len(forwards), -1, np.int32), np.abs(here - there) < height / 2
    twins[own[is_level]] = others[is_level]
    listed = (each for region in regions for each in region.doors)
    barred = [(door, number) for number, doors in enumerate(listed) for door in doors]
    doorways = np.array(barred, np.int32).reshape(-1, 2)
    return Surface(corners, twins, owners.astype(np.int32), patches, heights, doorways)
