"""The few solids that every model is made of."""

from typing import Any

import numpy as np
import shapely

from vitrail import Mesh, Quat


def box(color: str, position: Any, size: Any, turn: Any = (0, 0, 0)) -> Mesh:
    return Mesh.cube().transformed(position, Quat.euler(*turn), size, color)


def drum(
    color: str, position: Any, radius: float, height: float, turn: Any = (0, 0, 0), sides: int = 8
) -> Mesh:
    return Mesh.cylinder(radius, height, sides).transformed(position, Quat.euler(*turn), color=color)


def spike(
    color: str, position: Any, radius: float, height: float, turn: Any = (0, 0, 0), sides: int = 7
) -> Mesh:
    """A pyramid. `Mesh.cone` has many more triangles, to keep its shading smooth."""
    around, corner = np.arange(sides) * 2 * np.pi / sides, np.arange(sides)
    base = np.column_stack([radius * np.sin(around), np.full(sides, -height / 2), radius * np.cos(around)])
    faces = [(n, (n + 1) % sides, sides) for n in corner] + [(0, n + 1, n) for n in corner[1:-1]]
    return Mesh([*base, (0, height / 2, 0)], np.array(faces)).transformed(
        position, Quat.euler(*turn), color=color
    )


def lump(color: str, position: Any, size: Any, roughness: float = 0.1, sides: int = 7) -> Mesh:
    """A ball with dents, which differ from place to place."""
    ball = Mesh.sphere(segments=sides)
    dents = np.sin(ball.positions @ (23, 17, 29) + np.dot(position, (3, 5, 7)))[:, None]
    return Mesh(ball.positions * (1 + roughness * dents), ball.indices).transformed(
        position, None, size, color
    )


def model(*parts: Mesh) -> Mesh:
    return Mesh.combine(*parts).faceted()


def arch(half_width: float, sill: float, spring: float) -> Any:
    """A pointed one, as a polygon. It is where two circles overlap, on top of a rectangle."""
    left, right = (
        shapely.Point(side * half_width / 2, spring).buffer(1.5 * half_width, 7) for side in (-1, 1)
    )
    head = left & right & shapely.box(-half_width, spring, half_width, spring + 2 * half_width)
    return (head | shapely.box(-half_width, sill, half_width, spring)).convex_hull


def sheet(outline: Any) -> Mesh:
    """Polygons in XY, facing +Z, with UVs in metres."""
    pieces = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(outline)))
    points = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    return Mesh(np.pad(points, ((0, 0), (0, 1))), uvs=points * (1, -1))


def slab(outline: Any, depth: float) -> Mesh:
    """The same, made solid."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(outline)))
    edges = np.vstack([np.stack([ring[:-1], ring[1:]], 1) for ring in map(shapely.get_coordinates, rings)])
    across = np.tile(np.array([1, -1, -1, 1, -1, 1]) * depth / 2, (len(edges), 1))[..., None]
    corners = np.dstack([edges[:, [0, 0, 1, 0, 1, 1]], across])
    is_upright = np.abs(edges[:, 0] - edges[:, 1]).argmax(axis=1)[:, None, None]
    uvs = np.where(is_upright, corners[..., [2, 1]], corners[..., [2, 0]]) * (1, -1)
    front = sheet(outline).transformed((0, 0, depth / 2))
    rim = Mesh(corners.reshape(-1, 3), uvs=uvs.reshape(-1, 2))
    return Mesh.combine(front, front.transformed(scale=(1, 1, -1)), rim)
