"""Geometry made from other geometry, for models that are put together in code."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.geometry import Geometry, make_geometry
from vitrail.framework.math.color import Color
from vitrail.framework.math.matrices import Matrix


def check_rigid(name: str, geometry: Geometry) -> Geometry:
    """Joints and morph targets are relative to the vertices as they stand, so those cannot be moved."""
    if geometry.joints is not None or geometry.morphs is not None or geometry.indices.shape[1] != 3:
        raise ArgumentError(f"The mesh {name!r} must be plain triangles, with no joints or morph targets.")
    return geometry


def transformed(old: Geometry, matrix: Matrix, color: Color | None) -> Geometry:
    linear = matrix[:3, :3]
    if not (volume := np.linalg.det(linear)):
        raise ArgumentError("A mesh cannot be scaled by 0.")
    normals = old.normals @ np.linalg.inv(linear)  # the inverse transpose keeps them square to the surface
    tangents = old.tangents
    if tangents is not None:
        along = tangents[:, :3] @ linear.T
        along /= np.linalg.norm(along, axis=1, keepdims=True).clip(1e-30)
        tangents = np.column_stack([along, tangents[:, 3] * np.sign(volume)])
    return make_geometry(
        old.positions @ linear.T + matrix[:3, 3],
        old.indices[:, ::-1] if volume < 0 else old.indices,  # a mirror reverses the winding
        normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30),
        old.uvs,
        old.colors if color is None else np.tile(color, (len(normals), 1)),
        second_uvs=old.second_uvs,
        tangents=tangents,
    )


def combined(parts: Sequence[Geometry]) -> Geometry:
    def joined(name: str, *default: float) -> Any:
        arrays = [getattr(each, name) for each in parts]
        if all(each is None for each in arrays):
            return None
        filled = zip(arrays, counts, strict=True)
        return np.vstack([np.tile(default, (count, 1)) if each is None else each for each, count in filled])

    counts = [len(each.positions) for each in parts]
    firsts = np.cumsum([0, *counts[:-1]])
    return make_geometry(
        joined("positions"),
        np.vstack([each.indices + first for each, first in zip(parts, firsts, strict=True)]),
        joined("normals"),
        joined("uvs", 0, 0),
        joined("colors", 1, 1, 1, 1),
        second_uvs=joined("second_uvs", 0, 0),
        # With none, they are worked out from the UVs as the mesh is drawn.
        tangents=joined("tangents") if all(each.tangents is not None for each in parts) else None,
    )
