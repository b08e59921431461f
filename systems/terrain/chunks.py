"""A quadtree of chunks with equal numbers of cells, which are larger the farther they are from any eye.

A chunk is split when an eye is nearer than one and a half of its sides. That exceeds its diagonal, so
neighbours differ by at most one level. The finer one leaves out every other vertex of their edge.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail import Mesh
from vitrail.framework.maps.height_field import PATCH, HeightField, grid_triangles

Array = NDArray[Any]

_NEARNESS = 1.5


class Chunk(NamedTuple):
    row: int
    column: int
    step: int  # between its vertices
    coarser: tuple[bool, ...] = ()  # whether its neighbour is: before, behind, to the left and to the right

    def version(self, field: HeightField) -> int:
        row, column = self.row // PATCH, self.column // PATCH
        return int(field.versions[row : row + self.step + 1, column : column + self.step + 1].max())


def choose_chunks(field: HeightField, eyes: Sequence[tuple[float, ...]]) -> tuple[Chunk, ...]:
    """An eye is its x and z from the first corner, and its height above the ground."""
    (rows, columns), (wide, deep) = field.heights.shape, field.cell
    waiting, leaves = [Chunk(0, 0, 1 << ((max(rows, columns) - 2) // PATCH).bit_length())], []
    for row, column, step, _ in waiting:
        cells = step * PATCH
        if row >= rows - 1 or column >= columns - 1:
            continue
        left, back, right, front = column * wide, row * deep, (column + cells) * wide, (row + cells) * deep
        distances = (
            math.hypot(max(left - x, x - right, 0), max(back - z, z - front, 0), y) for x, z, y in eyes
        )
        if step > 1 and min(distances, default=math.inf) < _NEARNESS * cells * max(wide, deep):
            halves = 0, cells // 2
            waiting += (Chunk(row + down, column + across, step // 2) for down in halves for across in halves)
        else:
            leaves.append(Chunk(row, column, step))
    known = set(leaves)

    def stitched(row: int, column: int, step: int, _: object) -> Chunk:
        cells = step * PATCH
        beside = (row - 1, column), (row + cells, column), (row, column - 1), (row, column + cells)
        coarser = (Chunk(a - a % (2 * cells), b - b % (2 * cells), 2 * step) in known for a, b in beside)
        return Chunk(row, column, step, tuple(coarser))

    return tuple(stitched(*each) for each in leaves)


def chunk_mesh(field: HeightField, chunk: Chunk) -> Mesh:
    rows, columns = (
        np.unique(np.minimum(start + chunk.step * np.arange(PATCH + 1), side - 1))
        for start, side in zip(chunk[:2], field.heights.shape, strict=True)
    )
    return _mesh(field, rows, columns, field.points(rows, columns), chunk.coarser)


def rough_mesh(field: HeightField) -> Mesh:
    """All of it, for bounced light. Each vertex is the lowest near it, so that this shades no true ground."""
    rows, columns = field.every(128)
    points, lowest = field.points(rows, columns), field.heights
    for starts in (rows, columns) if len(points) < lowest.size else ():
        spans = np.minimum.reduceat(lowest, starts)
        lowest = np.minimum(spans, np.concatenate([spans[:1], spans[:-1]])).T
    points[:, 1] = lowest.ravel()
    return _mesh(field, rows, columns, points, ())


def _mesh(field: HeightField, rows: Array, columns: Array, points: Array, coarser: tuple[bool, ...]) -> Mesh:
    """Normals come from the finest grid at every level, so that two chunks agree on them."""
    heights, (wide, deep) = field.heights, field.cell
    (up, down), (left, right) = (
        (np.maximum(each - 1, 0), np.minimum(each + 1, side - 1))
        for each, side in zip((rows, columns), heights.shape, strict=True)
    )
    along_x = (heights[np.ix_(rows, left)] - heights[np.ix_(rows, right)]) / ((right - left) * wide)
    along_z = (heights[np.ix_(up, columns)] - heights[np.ix_(down, columns)]) / ((down - up)[:, None] * deep)
    normals = np.stack([along_x, np.ones_like(along_x), along_z], axis=2).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    triangles = _triangles(len(rows), len(columns), coarser)
    return Mesh(points, triangles, normals, points[:, ::2] / field.size + 0.5, name="terrain")


@functools.lru_cache(64)
def _triangles(rows: int, columns: int, coarser: tuple[bool, ...]) -> Array:
    numbers = np.arange(rows * columns).reshape(rows, columns)
    edges = numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]
    for edge, is_coarser in zip(edges, coarser, strict=False):
        if is_coarser:
            edge[1:-1:2] = edge[:-2:2]
    triangles = grid_triangles(numbers)
    return np.asarray(triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])
