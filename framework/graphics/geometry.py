"""The validated, immutable arrays behind a mesh."""

import zlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.texture import MAX_TABLE_ROWS, Texture, lookup_table
from vitrail.framework.math.matrices import Floats, frozen

MAX_MORPHS = 256
_LARGEST = 1e15  # so that a length can be squared in single precision

PER_VERTEX = "positions", "normals", "uvs", "colors", "second_uvs", "tangents", "joints", "weights"


@dataclass(frozen=True, eq=False)
class Morphs:
    """Other shapes that a mesh can blend towards."""

    names: tuple[str, ...]
    offsets: Floats  # (targets, planes, vertices, 3); the planes are position, normal and maybe tangent

    def __post_init__(self) -> None:
        targets, planes, vertices, _ = self.offsets.shape
        if targets > MAX_MORPHS or targets * planes * vertices > MAX_TABLE_ROWS:
            raise ArgumentError(
                f"{targets} morph targets on {vertices:,} vertices pass the limit of {MAX_MORPHS} targets "
                f"or {MAX_TABLE_ROWS:,} offsets."
            )
        if not (np.abs(self.offsets) < _LARGEST).all():
            raise ArgumentError(f"The offsets of morph targets must be finite, and below {_LARGEST:g}.")

    @cached_property
    def reach(self) -> Floats:
        """The farthest that each target moves a vertex."""
        distances: Floats = np.linalg.norm(self.offsets[:, 0], axis=2).max(axis=1, initial=0)
        return distances

    @cached_property
    def table(self) -> Texture:
        return lookup_table(self.offsets.reshape(-1, 3), "morph targets")


@dataclass(frozen=True, eq=False)
class Geometry:
    positions: Floats
    indices: NDArray[np.uint32]  # (triangles, 3), (lines, 2) or (points, 1)
    normals: Floats
    uvs: Floats | None = None
    colors: Floats | None = None  # sRGB and alpha
    second_uvs: Floats | None = None
    tangents: Floats | None = None  # w is the side on which the bitangent lies
    joints: Floats | None = None  # four for each vertex, with weights that sum to 1
    weights: Floats | None = None
    morphs: Morphs | None = None
    frames: Texture | None = None  # for a sprite's quad: see atlas.py
    atlas: Texture | None = None  # what those frames are cut from, unless each is the whole of it
    has_inside: bool = False  # every triangle is there twice, once facing each way

    @property
    def triangle_count(self) -> int:
        return len(self.indices) if self.indices.shape[1] == 3 else 0

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        return frozen(box_around(self.positions))

    @cached_property
    def sphere(self) -> tuple[float, ...]:
        """The centre and the radius of a sphere that holds every vertex."""
        centre = self.bounds.mean(axis=0)
        return *centre.tolist(), float(np.linalg.norm(self.positions - centre, axis=1).max(initial=0))

    @cached_property
    def is_closed(self) -> bool:
        """Whether it is the skin of a solid, facing out. Its triangles' areas, as vectors, then cancel."""
        if not self.triangle_count or self.has_inside:
            return False
        a, b, c = (self.positions - self.bounds.mean(axis=0))[self.indices.T]
        areas = np.cross(b - a, c - a).astype(float)
        whole = np.abs(areas).sum()
        return bool(np.abs(areas.sum(axis=0)).sum() < 1e-3 * whole and (a * areas).sum() > 1e-6 * whole**1.5)

    @cached_property
    def joint_boxes(self) -> Floats:
        """(joints, 2, 3): the box around the vertices that each joint moves; inside out if it moves none."""
        assert self.joints is not None and self.weights is not None
        vertices, slots = np.nonzero(self.weights)
        joints = self.joints[vertices, slots].astype(np.intp)
        low = np.full((3, joints.max(initial=0) + 1), np.inf, np.float32)
        high = -low
        for axis in range(3):
            np.minimum.at(low[axis], joints, self.positions[vertices, axis])
            np.maximum.at(high[axis], joints, self.positions[vertices, axis])
        return np.stack([low.T, high.T], axis=1)

    @cached_property
    def fingerprint(self) -> int:
        """The same in every run for the same content, so it can break ties in draw order."""
        return zlib.crc32(self.positions.tobytes() + self.indices.tobytes())

    @cached_property
    def features(self) -> Hashable:
        """Equal for geometries that one shader variant, with the same inputs, can draw."""
        return *self.vertex_arrays(), self.morphs, self.frames, self.has_inside

    def with_inside(self) -> "Geometry":
        """Inward-facing copies of the triangles, and then the triangles."""
        count = len(self.positions)
        indices = np.concatenate([self.indices[:, ::-1], self.indices + count])
        both = self._rebuilt(np.tile(np.arange(count), 2), indices)
        side = np.repeat(np.array([[-1], [1]], np.float32), count, axis=0)
        if both.morphs is not None:
            both.morphs.offsets[:, 1:] *= side
        tangents = None if both.tangents is None else frozen(both.tangents * side)
        return replace(both, normals=frozen(both.normals * side), tangents=tangents, has_inside=True)

    def faceted(self) -> "Geometry":
        """The same triangles, each with vertices of its own and a flat normal."""
        apart = self._rebuilt(self.indices.ravel(), np.arange(self.indices.size).reshape(-1, 3))
        morphs = apart.morphs and morphs_of(apart.morphs.names, apart.morphs.offsets[:, 0], apart)
        normals = smooth_normals(apart.positions, apart.indices)
        return replace(apart, normals=normals, tangents=None, morphs=morphs)

    def vertex_arrays(self) -> dict[str, Any]:
        """Those that it has, by name."""
        return {name: each for name in PER_VERTEX if (each := getattr(self, name)) is not None}

    def _rebuilt(self, vertices: NDArray[Any], indices: NDArray[Any]) -> "Geometry":
        taken: dict[str, Any] = {name: frozen(each[vertices]) for name, each in self.vertex_arrays().items()}
        morphs = self.morphs and Morphs(self.morphs.names, self.morphs.offsets[:, :, vertices])
        return Geometry(indices=frozen(indices.astype(np.uint32)), morphs=morphs, **taken)


def box_around(points: NDArray[Any]) -> Floats:
    """The lowest and the highest corner, or zeros if there are no points."""
    columns = points.T if len(points) else np.zeros((3, 1))
    return np.array([[each.min() for each in columns], [each.max() for each in columns]], np.float32)


def make_geometry(
    positions: Any,
    indices: Any = None,
    normals: Any = None,
    uvs: Any = None,
    colors: Any = None,
    *,
    second_uvs: Any = None,
    tangents: Any = None,
    joints: Any = None,
    weights: Any = None,
    morphs: Morphs | None = None,
    corners: int = 3,
) -> Geometry:
    """Copy and validate a user's arrays. With 2 `corners` the indices make lines, and with 1 points."""
    points = per_vertex("positions", positions, None, 3)
    faces, count = _faces(indices, len(points), corners), len(points)
    if colors is not None:
        colors = per_vertex("colors", colors, count, 3, 4)
        if colors.size and (colors.min() < 0 or colors.max() > 1):
            checks.refuse("Mesh colors", "numbers from 0 to 1 (divide bytes by 255)", colors)
        colors = frozen(np.column_stack([colors, np.ones(count, np.float32)])[:, :4].copy())
    if joints is not None or weights is not None:
        joints, weights = _influences(joints, weights, count)
    if morphs is not None and morphs.offsets.shape[2] != count:
        raise ArgumentError(f"The mesh's morph targets need {morphs.offsets.shape[2]} vertices, not {count}.")
    if normals is None:
        normals = smooth_normals(points, faces if corners == 3 else np.empty((0, 3), np.uint32))
    else:
        normals = per_vertex("normals", normals, count, 3)
    uvs = None if uvs is None else per_vertex("uvs", uvs, count, 2)
    second_uvs = None if second_uvs is None else per_vertex("second UVs", second_uvs, count, 2)
    tangents = None if tangents is None else per_vertex("tangents", tangents, count, 4)
    return Geometry(points, faces, normals, uvs, colors, second_uvs, tangents, joints, weights, morphs)


def with_morphs(base: Geometry, moves: Mapping[str, Any]) -> Geometry:
    """From a user's offsets for each target."""
    names = tuple(checks.instance("A morph's name", each, str) for each in moves)
    offsets = [per_vertex(f"morph {each!r}", moves[each], len(base.positions), 3) for each in names]
    return replace(base, morphs=morphs_of(names, offsets, base))


def morphs_of(names: tuple[str, ...], moves: Any, base: Geometry) -> Morphs:
    """Targets from how each moves the vertices. The normals turn as the triangles do."""
    before = smooth_normals(base.positions, base.indices)
    planes = [(move, smooth_normals(base.positions + move, base.indices) - before) for move in moves]
    return Morphs(names, np.array(planes, np.float32))


def per_vertex(name: str, values: Any, count: int | None, *widths: int) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        array = np.array(checks.array(f"Mesh {name}", values), np.float32, order="C")
    if array.ndim != 2 or (widths and array.shape[1] not in widths) or count not in (None, len(array)):
        rows = "vertices" if count is None else count
        shapes = " or ".join(f"({rows}, {width})" for width in widths or ["influences"])
        raise ArgumentError(f"Mesh {name} must have the shape {shapes}, not {array.shape}.")
    if not (usable := np.abs(array) < _LARGEST).all():
        row = np.argwhere(~usable)[0, 0]
        raise ArgumentError(
            f"Mesh {name} must be finite and below {_LARGEST:g}, but row {row} is {array[row].tolist()}."
        )
    return frozen(array)


def _influences(joints: Any, weights: Any, count: int) -> tuple[Floats, Floats]:
    """Each vertex's four strongest joints. One with no weight at all follows its first joint."""
    if joints is None or weights is None:
        raise ArgumentError("A skinned mesh needs both joints and weights.")
    joints = per_vertex("joints", joints, count)
    weights = per_vertex("weights", weights, count, joints.shape[1])
    if ((joints < 0) | (joints > 65535) | (joints % 1 != 0) | (weights < 0)).any():
        raise ArgumentError("Mesh joints must be whole numbers from 0 to 65535, and weights at least 0.")
    joints, weights = (np.pad(each, ((0, 0), (0, max(4 - each.shape[1], 0)))) for each in (joints, weights))
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints = np.take_along_axis(joints, strongest, axis=1)
    weights = np.take_along_axis(weights, strongest, axis=1).astype(float)
    weights[weights[:, 0] == 0, 0] = 1
    shares = weights / weights.sum(axis=1, keepdims=True)
    return frozen(joints * (weights > 0)), frozen(shares.astype(np.float32))


def _faces(indices: Any, vertices: int, corners: int) -> NDArray[np.uint32]:
    if indices is None:
        if vertices % corners:
            raise ArgumentError(f"A mesh with no indices needs 3 positions a triangle, but has {vertices}.")
        indices = np.arange(vertices)
    array = checks.array("Mesh indices", indices)
    is_whole = not array.size or array.dtype.kind in "iu"
    if array.size % corners or array.shape[1:] not in ((), (corners,)) or not is_whole:
        checks.refuse("Mesh indices", "whole numbers, three for each triangle", indices)
    if len(outside := array[(array < 0) | (array >= vertices)]):
        raise ArgumentError(f"Mesh index {outside[0]} is out of range: there are {vertices} positions.")
    return frozen(array.astype(np.uint32, order="C").reshape(-1, corners))


def smooth_normals(positions: NDArray[Any], triangles: NDArray[Any]) -> Floats:
    """At each vertex, the mean normal of its triangles, weighted by area."""
    a, b, c = positions.astype(np.float64)[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = np.column_stack([np.bincount(triangles.ravel(), axis, len(positions)) for axis in faces.T])
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return frozen(np.where(lengths > 0, sums / np.maximum(lengths, 1e-300), (0, 1, 0)).astype(np.float32))
