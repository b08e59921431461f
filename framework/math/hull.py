"""Convex hulls."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _rounded_out(points: NDArray[Any]) -> NDArray[np.float64]:
    """The points, stretched to be as thick one way as any other, and never mirrored.

    Their hull then has the same corners and faces, and no tolerance takes a thin one for flat.
    """
    centred = points.astype(float) - points.mean(axis=0, dtype=float)
    _, spread, axes = np.linalg.svd(centred, full_matrices=False)
    result = centred @ axes.T / np.maximum(spread, spread[0] * 1e-12) * np.sign(np.linalg.det(axes))
    return np.asarray(result / np.abs(result).max())


def hull_triangles(points: NDArray[Any]) -> NDArray[np.intp]:
    """(count, 3) indices of points that have a volume, each anticlockwise from outside. It is quickhull."""
    points = _rounded_out(points)
    a = int(np.linalg.norm(points, axis=1).argmax())
    b = int(np.linalg.norm(away := points - points[a], axis=1).argmax())
    c = int(np.linalg.norm(np.cross(away, away[b]), axis=1).argmax())
    above = away @ np.cross(away[b], away[c])
    d = int(np.abs(above).argmax())
    b, c = (c, b) if above[d] > 0 else (b, c)
    faces = np.array([(a, b, c), (b, a, d), (c, b, d), (a, c, d)])
    planes = _planes(points, faces)
    points_4, left = np.column_stack([points, np.ones(len(points))]), np.arange(len(points))
    beyond = points_4 @ planes.T
    owners, heights = beyond.argmax(axis=1), beyond.max(axis=1)  # a face that each point is outside
    while (is_outside := heights > 1e-9).any():
        left, owners, heights = left[is_outside], owners[is_outside], heights[is_outside]
        apex = left[heights.argmax()]
        is_seen = planes @ points_4[apex] > 1e-10
        edges = {(u, v) for i, j, k in faces[is_seen].tolist() for u, v in ((i, j), (j, k), (k, i))}
        added = np.array([(u, v, apex) for u, v in sorted(edges) if (v, u) not in edges])
        kept, orphans = np.count_nonzero(~is_seen), is_seen[owners]
        faces = np.concatenate([faces[~is_seen], added])
        planes = np.concatenate([planes[~is_seen], _planes(points, added)])
        beyond, owners = points_4[left[orphans]] @ planes[kept:].T, np.cumsum(~is_seen)[owners] - 1
        owners[orphans], heights[orphans] = kept + beyond.argmax(axis=1), beyond.max(axis=1)
    return faces


def hull_planes(points: NDArray[Any]) -> NDArray[np.float64]:
    """(count, 4): each face's outward normal, and the height of the origin above it."""
    return _planes(points.astype(float), hull_triangles(points))


def ray_entry(planes: NDArray[Any], origin: Any, way: Any) -> tuple[float, NDArray[Any]]:
    """For a ray that is known to meet a hull: how far along it enters, and the normal there."""
    facing = planes[planes[:, :3] @ way < -1e-9]
    distances = (facing @ (*origin, 1)) / -(facing[:, :3] @ way)
    return max(float(distances.max()), 0.0), facing[distances.argmax(), :3]


def _planes(points: NDArray[Any], faces: NDArray[Any]) -> NDArray[np.float64]:
    a, b, c = points[faces.T]
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    return np.column_stack([normals, -(normals * a).sum(axis=1)])
