"""Arches, walls and turned things, as meshes whose UVs are in metres."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail import Mesh

Points: TypeAlias = NDArray[Any]


def arch(half_width: float, spring: float, steps: int = 8, point: float = 0.45) -> Points:
    """A pointed arch from right to left. Each half is an arc whose centre lies `point` past the middle."""
    centre = point * half_width
    radius = half_width + centre
    turns = np.linspace(0, np.arccos(centre / radius), steps + 1)
    right = np.column_stack([radius * np.cos(turns) - centre, spring + radius * np.sin(turns)])
    return np.vstack([right, right[-2::-1] * (-1, 1)])


def lancet(half_width: float, sill: float, spring: float) -> Points:
    return np.vstack([(half_width, sill), arch(half_width, spring), (-half_width, sill)])


def circle(radius: float, height: float, steps: int = 40) -> Points:
    turns = np.linspace(-np.pi / 4, 7 * np.pi / 4, steps, endpoint=False)
    return np.column_stack([radius * np.cos(turns), height + radius * np.sin(turns)])


def at_depth(outline: Points, z: float) -> Points:
    return np.column_stack([outline, np.full(len(outline), z)])


def loft(rings: Sequence[Points]) -> Mesh:
    """Flat faces between each closed ring of points and the next."""
    grid = np.array(rings)
    a, b = grid[:-1], np.roll(grid[:-1], -1, axis=1)
    c, d = np.roll(grid[1:], -1, axis=1), grid[1:]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    has_area = np.abs(normals).sum(axis=1) > 1e-9
    triangles, normals = triangles[has_area], normals[has_area]
    if (triangles[:, 0] * normals).sum() < 0:  # inside out
        triangles = triangles[:, ::-1]
    across = np.array([(2, 1), (2, 0), (0, 1)])[np.abs(normals).argmax(axis=1)]
    uvs = np.take_along_axis(triangles, across[:, None], axis=2) * (1, -1)
    return Mesh(triangles.reshape(-1, 3), uvs=uvs.reshape(-1, 2))


def pierced_wall(width: float, height: float, depth: float, hole: Points, splay: float) -> Mesh:
    """It faces +Z, where the hole is wider by `splay`."""
    middle = (hole.min(axis=0) + hole.max(axis=0)) / 2
    corners = np.array([(width / 2, 0), (width / 2, height), (-width / 2, height), (-width / 2, 0)])
    ways = (hole - middle) / np.abs(hole - middle).max(axis=0)
    rim = corners[np.select([(ways >= 0).all(axis=1), ways[:, 1] >= 0, ways[:, 0] < 0], [1, 2, 3], 0)]
    wide = hole + splay * ways
    return loft([at_depth(*each) for each in ((rim, 0), (wide, 0), (hole, -depth), (rim, -depth), (rim, 0))])


def moulding(path: Points, width: float, depth: float) -> Mesh:
    """A band with bevelled edges along a path in XY."""
    along = np.gradient(path, axis=0)
    outward = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    profile = [(-0.5, -0.2), (-0.2, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.2, 0.5), (-0.5, 0.2)]
    return loft(
        list(np.stack([at_depth(path + outward * out * width, z * depth) for out, z in profile], axis=1))
    )


def turned(profile: ArrayLike, sides: int = 16) -> Mesh:
    """Radii and heights from the bottom up, spun about Y. It is smooth around, and sharp along."""
    radius, y = np.repeat(np.asarray(profile, float), 2, axis=0)[1:-1].T[:, :, None]
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    points = np.stack(np.broadcast_arrays(radius * np.sin(turns), y, radius * np.cos(turns)), axis=-1)
    index = np.arange(len(points) * sides).reshape(-1, sides)
    a, d = index[::2], index[1::2]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    return Mesh(points.reshape(-1, 3), indices=np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3))
