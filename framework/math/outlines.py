"""Flat shapes, merged and made thick, for a 2D game's colliders."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from vitrail.framework.math.matrices import Array

Outline: TypeAlias = Sequence[Sequence[float]]  # it is closed if its last point is its first

DEPTH = 4.0  # along Z
_GRAIN = 3072  # parts of a unit, on which tiles of most sizes have their pixels


def rectangle(width: float, height: float) -> Outline:
    return [[x * width / 2, y * height / 2] for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]


def ellipse(width: float, height: float) -> Outline:
    angles = np.arange(25) % 24 * np.pi / 12
    return list(np.column_stack([np.cos(angles) * width / 2, np.sin(angles) * height / 2]).tolist())


def capsule(width: float, height: float) -> Outline:
    """A rectangle whose shorter sides are half circles."""
    radius, angles = min(abs(width), abs(height)) / 2, np.arange(7) * np.pi / 12
    quarter = (
        np.column_stack([np.cos(angles), np.sin(angles)]) * radius + np.abs((width, height)) / 2 - radius
    )
    points = np.concatenate([quarter, quarter[::-1] * (-1, 1), -quarter, quarter[::-1] * (1, -1)]).round(9)
    points = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    return [*points.tolist(), *points[:1].tolist()]


def edges_and_triangles(outlines: Sequence[Any]) -> tuple[Array, Array]:
    """Edges have the inside on their left, and those of an open outline run leftwards, as a floor's do."""
    import mapbox_earcut

    edges, triangles = [np.empty((0, 2, 2))], [np.empty((0, 3, 2))]
    for points in (np.array(each, float) for each in outlines if len(each) > 1):
        (x, y), is_closed = points.T, (points[0] == points[-1]).all()
        if x[:-1] @ y[1:] < x[1:] @ y[:-1] if is_closed else x[0] < x[-1]:
            points = points[::-1].copy()
        edges.append(np.stack([points[:-1], points[1:]], axis=1))
        if is_closed:
            ears = mapbox_earcut.triangulate_float64(points, np.array([len(points)], np.uint32))
            triangles.append(points[ears.reshape(-1, 3)])
    return np.concatenate(edges), np.concatenate(triangles)


def merged(edges: Array) -> Array:
    """Where two shapes lie against each other both edges go, and edges in one line become one.

    Along each line it sums +1 at every edge's start and -1 at its end. Edges are where that sum is not 0.
    """
    ends = np.rint(edges * _GRAIN).astype(np.int64)
    ends = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]
    way = ends[:, 1] - ends[:, 0]
    way //= (np.gcd(*way.T) * np.where(way[:, 0], np.sign(way[:, 0]), np.sign(way[:, 1])))[:, None]
    points, (x, y) = ends.reshape(-1, 2), way.repeat(2, axis=0).T
    places = np.stack([x * points[:, 0] + y * points[:, 1], x * points[:, 1] - y * points[:, 0], y, x])
    order = np.lexsort(places)
    is_last = np.append((np.diff(places[:, order]) != 0).any(axis=0), True)[: len(order)]
    sums = np.sign(np.tile([1, -1], len(ends))[order].cumsum()[is_last])
    changes = np.flatnonzero(np.diff(sums, prepend=0))
    points, sums = points[order[is_last][changes]], sums[changes]
    found = np.stack([points[:-1], points[1:]], axis=1)
    return np.asarray(np.concatenate([found[sums[:-1] > 0], found[sums[:-1] < 0, ::-1]]) / _GRAIN)


def extruded(edges: Array, triangles: Array) -> tuple[Array, Array]:
    """Positions and indices. Triangles share their vertices, by which physics knows an inner edge."""
    corners = np.concatenate([edges.reshape(-1, 2), triangles.reshape(-1, 2)])
    flat, numbers = np.unique(corners @ (1, 1j), return_inverse=True)
    a, b = numbers[: 2 * len(edges)].reshape(-1, 2).T
    caps = numbers[2 * len(edges) :].reshape(-1, 3)
    count = len(flat)
    positions = np.column_stack(
        [np.tile(flat.real, 2), np.tile(flat.imag, 2), np.repeat([DEPTH / 2, -DEPTH / 2], count)]
    )
    sides = np.column_stack([a, a + count, b, b, a + count, b + count]).reshape(-1, 3)
    return positions, np.concatenate([sides, caps, caps[:, ::-1] + count])
