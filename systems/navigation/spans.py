"""Samples a level on a grid. A span is a floor with headroom at one point, and a point may have several.

Each span also learns how far it is from the nearest wall or ledge. Walls are measured from where they truly
are, and not from the grid, so outlines come out straight. Across the ground, all is counted in cells.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vitrail.framework.math.matrices import Array
from vitrail.framework.math.runs import least_of_each, ranges
from vitrail.systems.navigation.scenery import StaticShape

_FINE = 4096  # parts of a metre, in the low half of a key whose high half is the point's number
_LIFT = 2**31
_HAIR = 1e-6


class Walker(NamedTuple):
    radius: float
    height: float
    step_height: float
    max_slope: float


class SpanGrid(NamedTuple):
    origin: Array  # x and z
    cell: float
    width: int
    depth: int

    def in_cells(self, points: Array) -> Array:
        return np.asarray((points - (self.origin[0], 0, self.origin[1])) / (self.cell, 1, self.cell))


class Spans(NamedTuple):
    x: Array
    z: Array
    y: Array
    quads: Array  # (4, count): spans that are joined in a ring, at (0, 0), (1, 0), (1, 1) and (0, 1)
    clearance: Array  # to the nearest wall, if that is within reach


def find_spans(shapes: list[StaticShape], grid: SpanGrid, walker: Walker, reach: float) -> Spans:
    level = math.cos(math.radians(walker.max_slope)) - _HAIR
    climb = max(walker.step_height, grid.cell * math.tan(math.radians(walker.max_slope)) * 1.05) + 1e-3
    hits, steep = zip(*(_hits(each, grid, level) for each in shapes), strict=True)
    keys, ceilings = _floors(walker, *map(np.concatenate, zip(*hits, strict=True)))
    east, south = (_joined(keys, ceilings, stride, climb, walker.height) for stride in (1, grid.width))
    own = np.flatnonzero((south[east[:-1]] == east[south[:-1]]) & (south[east[:-1]] >= 0)).astype(np.int32)
    quads = np.stack([own, east[own], south[east[own]], south[own]])
    z, x = (each.astype(np.int32) for each in np.divmod(keys >> 32, grid.width))
    y, is_edge = ((keys & 0xFFFFFFFF) - _LIFT) / _FINE, np.bincount(quads.ravel(), minlength=len(keys)) < 4

    distances = _Distances(x, z, east, south, reach)
    spans, points, tops = _walls_near(np.concatenate(steep), keys, grid, walker.height, climb)
    is_wall = tops > y[spans] + climb
    distances.spread(spans[is_wall], points[is_wall])
    # An edge with no wall is a ledge. The side below it says where, and without that its own point must do.
    is_ledge = (is_edge & (distances.found > 1.5))[spans]
    distances.spread(spans[is_ledge], points[is_ledge])
    spans = np.flatnonzero(is_edge & (distances.found > 1.5))
    distances.spread(spans, x[spans] + 1j * z[spans])
    return Spans(x, z, y, quads, np.where(is_edge, 0, distances.found))


def _hits(shape: StaticShape, grid: SpanGrid, level: float) -> tuple[tuple[Array, ...], Array]:
    """Each point under it, with its top, its bottom and whether it is level; and its steep triangles."""
    a, b, c = shape.triangles.swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    outwards = normals[:, 1]
    if shape.is_solid:
        outwards = np.einsum("ij,ij->i", normals, a - shape.triangles.mean(axis=(0, 1)))
    normals *= (np.where(outwards < 0, -1, 1) / np.maximum(np.linalg.norm(normals, axis=1), 1e-30))[:, None]
    triangles, upright = grid.in_cells(shape.triangles), normals[:, 1]
    slopes = -normals[:, ::2] * grid.cell / np.where(np.abs(upright) > 1e-9, upright, 1)[:, None]
    planes = np.column_stack([slopes, triangles[:, 0, 1] - (slopes * triangles[:, 0, ::2]).sum(axis=1)])
    tops = np.flatnonzero(upright > 1e-4)
    which, x, z = _covered(triangles[tops], grid)
    which = tops[which]
    top = bottom = planes[which, 0] * x + planes[which, 1] * z + planes[which, 2]
    if shape.is_solid:
        bottom = np.full(len(x), -1e5)
        for along_x, along_z, height in np.unique(planes[upright < -1e-4].round(9), axis=0):
            np.maximum(bottom, along_x * x + along_z * z + height, out=bottom)
    top, bottom = top.astype(np.float32), np.minimum(bottom, top).astype(np.float32)
    hits = z * grid.width + x, top, bottom, upright[which] >= level
    return hits, triangles[(np.abs(upright) < level) & normals.any(axis=1)]


def _covered(triangles: Array, grid: SpanGrid) -> tuple[Array, Array, Array]:
    """Each triangle's points of the grid. The outermost stay empty, so that no row joins the next."""

    def whole(low: Array, high: Array, side: int) -> tuple[Array, Array]:
        return ranges(np.ceil(low - _HAIR).clip(1, side), np.floor(high + _HAIR + 1).clip(0, side - 1))

    which, z = whole(triangles[:, :, 2].min(axis=1), triangles[:, :, 2].max(axis=1), grid.depth)
    starts, ways = triangles[which], np.roll(triangles, -1, axis=1)[which] - triangles[which]
    with np.errstate(all="ignore"):
        shares = (z[:, None] - starts[:, :, 2]) / ways[:, :, 2]
        crossings, crosses = starts[:, :, 0] + shares * ways[:, :, 0], np.abs(shares - 0.5) <= 0.5 + _HAIR
    lefts = crossings.min(axis=1, where=crosses, initial=1e9)
    rows, x = whole(lefts, crossings.max(axis=1, where=crosses, initial=-1e9), grid.width)
    return which[rows], x, z[rows]


def _key(points: Array, heights: Array) -> Array:
    parts = np.rint(heights.clip(-2e5, 2e5) * _FINE).astype(np.int64)
    return np.asarray((points.astype(np.int64) << 32) + parts + _LIFT)


def _floors(
    walker: Walker, points: Array, tops: Array, bottoms: Array, is_level: Array
) -> tuple[Array, Array]:
    """The keys of the spans, in order, and those of what is above them, which may be of a later point."""
    order = np.argsort(2 * (keys := _key(points, tops)) + is_level)
    keys, is_level = keys[order], is_level[order]
    lowest_from = np.minimum.accumulate(_key(points, bottoms)[order[::-1]])[::-1]
    ceilings = np.append(lowest_from, 2**62)[1:]
    # Anything low that lies on a floor can be stepped on, however steep.
    above_level = keys - np.maximum.accumulate(np.where(is_level, keys, -(2**40)))
    kept = (above_level <= walker.step_height * _FINE) & (ceilings - keys >= walker.height * _FINE - 2)
    return keys[kept], ceilings[kept]


def _joined(keys: Array, ceilings: Array, stride: int, climb: float, height: float) -> Array:
    """Each span's neighbour so many points on, or -1. One more -1 follows, so that -1 leads to itself."""
    level = keys + (stride << 32)
    found = keys.searchsorted(level - int(climb * _FINE)).clip(0, len(keys) - 1)
    room = np.minimum(ceilings + (stride << 32), ceilings[found]) - np.maximum(level, keys[found])
    is_joined = (np.abs(keys[found] - level) <= climb * _FINE) & (room >= height * _FINE - 2)
    return np.append(np.where(is_joined, found, -1), -1).astype(np.int32)


def _walls_near(
    steep: Array, keys: Array, grid: SpanGrid, height: float, climb: float
) -> tuple[Array, Array, Array]:
    """Pairs of a span and a point of a wall within a cell of it, with that wall's top there."""
    found = []
    for points, bottoms, tops in _wall_samples(steep, grid):
        for corner in (0, 1, grid.width, grid.width + 1):
            numbers = points.imag.astype(np.int64) * grid.width + points.real.astype(np.int64) + corner
            lowest, highest = _key(numbers, bottoms - height + 1e-3), _key(numbers, tops + climb)
            which, spans = ranges(keys.searchsorted(lowest), keys.searchsorted(highest))
            found.append((spans, points[which], tops[which]))
    spans, points, tops = map(np.concatenate, zip(*found, strict=True))
    return spans, points, tops


def _wall_samples(steep: Array, grid: SpanGrid) -> Iterator[tuple[Array, Array, Array]]:
    """Points along each triangle that is too thin for the grid to catch, with its bottom and top."""
    flat = steep[:, :, 0] + 1j * steep[:, :, 2]
    order = (np.abs(np.roll(flat, -1, axis=1) - flat).argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(flat, order, axis=1).T
    heights = np.take_along_axis(steep[:, :, 1], order, axis=1)
    length = np.abs(b - a)
    apex = (c - a) / np.where(length > 0, b - a, 1)  # along the longest side, and away from it
    counts = np.ceil(np.minimum(2 * length, 1e6)) + 1
    which, steps = ranges(np.zeros(len(a)), np.where(np.abs(apex.imag) * length < 1.5, counts + 1, 0))
    share = steps / counts[which]
    peak = apex.real[which].clip(1e-9, 1 - 1e-9)
    first, second, third = heights[which].T
    rise, along = np.minimum(share / peak, (1 - share) / (1 - peak)), first + (second - first) * share
    # Where the third corner is right over an end, the whole of that upright edge counts.
    rise[np.abs(share - peak) < 1e-6] = 1
    other = along + rise * (third - first - (second - first) * peak)
    is_wide = np.abs(apex.imag * length)[which] > 0.01
    for aside, is_wanted in ((0, True), (1j * apex.imag[which] * rise, is_wide)):
        points = a[which] + (b - a)[which] * (share + aside)
        x, z = points.real, points.imag
        kept = is_wanted & (x >= 0) & (x < grid.width - 1) & (z >= 0) & (z < grid.depth)
        yield points[kept], np.minimum(along, other)[kept], np.maximum(along, other)[kept]


class _Distances:
    """Each span keeps its nearest point of a wall, and offers that to its neighbours."""

    def __init__(self, x: Array, z: Array, east: Array, south: Array, reach: float) -> None:
        self._places, self._beside = x + 1j * z, np.full((4, len(east)), -1, np.int32)
        for number, forwards in enumerate((east, south)):
            self._beside[number], self._beside[number + 2, forwards] = forwards, np.arange(len(east))
        self.found = np.full(len(x), reach, np.float32)

    def spread(self, spans: Array, points: Array) -> None:
        while len(spans):
            distances = np.abs(self._places[spans] - points).astype(np.float32)
            nearer = np.flatnonzero((distances < self.found[spans]) & (spans >= 0))
            nearer = nearer[least_of_each(spans[nearer], distances[nearer])]
            self.found[spans[nearer]] = distances[nearer]
            spans, points = self._beside[:, spans[nearer]].ravel(), np.tile(points[nearer], 4)
