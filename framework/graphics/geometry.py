"""The validated, immutable arrays behind a mesh."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.matrices import Floats, frozen


@dataclass(frozen=True, eq=False)
class Geometry:
    positions: Floats
    indices: NDArray[np.uint32]  # (triangles, 3)
    normals: Floats
    uvs: Floats | None
    colors: Floats | None  # sRGB and alpha
    has_inside: bool = False  # every triangle is there twice, once facing each way

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        corners = self.positions if len(self.positions) else np.zeros((1, 3), np.float32)
        return frozen(np.array([corners.min(axis=0), corners.max(axis=0)]))

    @cached_property
    def sphere(self) -> tuple[float, ...]:
        """The centre and the radius of a sphere that holds every vertex."""
        centre = self.bounds.mean(axis=0)
        return *centre.tolist(), float(np.linalg.norm(self.positions - centre, axis=1).max(initial=0))

    @cached_property
    def fingerprint(self) -> int:
        """The same in every run for the same content, so it can break ties in draw order."""
        return zlib.crc32(self.positions.tobytes() + self.indices.tobytes())

    def with_inside(self) -> "Geometry":
        """Inward-facing copies of the triangles, and then the triangles."""

        def twice(array: Floats | None) -> Any:
            return None if array is None else frozen(np.concatenate([array, array]))

        return replace(
            self,
            positions=twice(self.positions),
            indices=frozen(np.concatenate([self.indices[:, ::-1], self.indices + len(self.positions)])),
            normals=frozen(np.concatenate([-self.normals, self.normals])),
            uvs=twice(self.uvs),
            colors=twice(self.colors),
            has_inside=True,
        )


def make_geometry(positions: Any, indices: Any, normals: Any, uvs: Any, colors: Any) -> Geometry:
    """Copy and validate a user's arrays."""
    points = _per_vertex("positions", positions, None, 3)
    triangles = _triangles(indices, len(points))
    if colors is not None:
        colors = _per_vertex("colors", colors, len(points), 3, 4)
        if colors.size and (colors.min() < 0 or colors.max() > 1):
            checks.refuse("Mesh colors", "numbers from 0 to 1 (divide bytes by 255)", colors)
        colors = frozen(np.column_stack([colors, np.ones(len(colors), np.float32)])[:, :4].copy())
    return Geometry(
        points,
        triangles,
        smooth_normals(points, triangles)
        if normals is None
        else _per_vertex("normals", normals, len(points), 3),
        None if uvs is None else _per_vertex("uvs", uvs, len(points), 2),
        colors,
    )


def _per_vertex(name: str, values: Any, count: int | None, *widths: int) -> Floats:
    with np.errstate(over="ignore"):
        array = np.array(checks.array(f"Mesh {name}", values), np.float32, order="C")
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        shapes = " or ".join(f"({'vertices' if count is None else count}, {width})" for width in widths)
        raise ArgumentError(f"Mesh {name} must have the shape {shapes}, not {array.shape}.")
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise ArgumentError(f"Mesh {name} must be finite, but row {row} is {array[row].tolist()}.")
    return frozen(array)


def _triangles(indices: Any, vertices: int) -> NDArray[np.uint32]:
    if indices is None:
        if vertices % 3:
            raise ArgumentError(f"A mesh with no indices needs 3 positions a triangle, but has {vertices}.")
        indices = np.arange(vertices)
    array = checks.array("Mesh indices", indices)
    if array.size % 3 or array.shape[1:] not in ((), (3,)) or (array.size and array.dtype.kind not in "iu"):
        checks.refuse("Mesh indices", "whole numbers, three for each triangle", indices)
    if len(outside := array[(array < 0) | (array >= vertices)]):
        raise ArgumentError(f"Mesh index {outside[0]} is out of range: there are {vertices} positions.")
    return frozen(array.astype(np.uint32, order="C").reshape(-1, 3))


def smooth_normals(positions: Floats, triangles: NDArray[np.uint32]) -> Floats:
    """At each vertex, the mean normal of its triangles, weighted by area."""
    a, b, c = positions.astype(np.float64)[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = np.column_stack([np.bincount(triangles.ravel(), axis, len(positions)) for axis in faces.T])
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return frozen(np.where(lengths > 0, sums / np.maximum(lengths, 1e-300), (0, 1, 0)).astype(np.float32))
