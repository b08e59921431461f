"""Faces with any number of corners, each of which may pick its own normal and UV, as triangle meshes."""

from functools import cached_property
from typing import Any, TypeAlias

import mapbox_earcut
import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.geometry import Geometry, make_geometry

Indices: TypeAlias = NDArray[np.intp]
Picked: TypeAlias = tuple[NDArray[Any], Indices]  # a table, and each corner's row in it

_MAX_FAN = 32  # faces at one vertex that are compared with each other


class Polygons:
    def __init__(self, positions: NDArray[Any], vertices: Indices, counts: Indices) -> None:
        """`vertices` lists every face's corners in turn, and `counts` says how many each has: 3 or more."""
        if len(outside := vertices[(vertices < 0) | (vertices >= len(positions))]):
            raise ValueError(f"the index {outside[0]} is out of range: there are {len(positions)} vertices")
        if not (np.abs(positions) < 1e38).all():
            raise ValueError("a vertex has a position that is not a finite number")
        self._vertices, self._counts, self._starts = vertices, counts, np.cumsum(counts) - counts
        self.faces = np.repeat(np.arange(len(counts)), counts)  # of each corner
        self._step = np.arange(len(vertices)) - self._starts[self.faces]
        self._next = self._starts[self.faces] + (self._step + 1) % counts[self.faces]
        self._points = positions[vertices].astype(float) - positions[vertices[self._starts]][self.faces]

    @cached_property
    def _areas(self) -> NDArray[Any]:
        """Each face's normal, as long as the face is large."""
        return _sums(self.faces, np.cross(self._points, self._points[self._next]), len(self._counts))

    def triangles(self) -> Indices:
        """(triangles, 3) of corners. A convex face becomes a fan, and any other is cut ear by ear."""
        concave = np.zeros(len(self._counts), bool)
        if (self._counts > 3).any():
            edges = self._points[self._next] - self._points
            turns = (np.cross(edges, edges[self._next]) * self._areas[self.faces]).sum(axis=1)
            concave[self.faces[turns <= 0]] = True
            concave &= (self._counts > 3) & self._areas.any(axis=1)
        tips = np.flatnonzero((self._step >= 2) & ~concave[self.faces])
        fans = np.column_stack([self._starts[self.faces[tips]], tips - 1, tips])
        return np.concatenate([fans, *map(self._ears, np.flatnonzero(concave).tolist())])

    def _ears(self, face: int) -> Indices:
        start, count, normal = self._starts[face], self._counts[face], self._areas[face]
        axis = int(np.abs(normal).argmax())
        flat = np.ascontiguousarray(self._points[start : start + count, [(axis + 1) % 3, (axis + 2) % 3]])
        ears = mapbox_earcut.triangulate_float64(flat, np.array([count], np.uint32)).reshape(-1, 3)
        a, b, c = self._points[start + ears.T]
        forwards = np.cross(b - a, c - a).sum(axis=0) @ normal > 0
        corners: Indices = start + ears.astype(np.intp)[:, :: 1 if forwards else -1]
        return corners

    def normals(self, groups: NDArray[Any]) -> Picked:
        """Faces of one group share a smooth normal where they meet. Those of group 0 are flat."""
        own = groups[self.faces]
        codes = np.where(own == 0, -1 - self.faces, self._vertices * (groups.max(initial=0) + 1) + own)
        distinct, rows = np.unique(codes, return_inverse=True)
        return _unit(_sums(rows, self._areas[self.faces], len(distinct))), rows

    def creased_normals(self, degrees: float) -> Picked:
        """At each corner, the mean of the faces there that lean less than this from the corner's own."""
        smooth, rows = self.normals(np.ones(len(self._counts), np.intp))
        flat, areas = _unit(self._areas)[self.faces], self._areas[self.faces]
        doubtful = np.zeros(len(smooth), bool)
        doubtful[rows[(smooth[rows] * flat).sum(axis=1) < np.cos(np.radians(degrees / 2))]] = True
        corners = np.flatnonzero(doubtful[rows])
        corners = corners[np.argsort(rows[corners], kind="stable")]  # those of one vertex now lie together
        sums = areas[corners].copy()
        for step in range(1, _MAX_FAN):
            (first,) = np.nonzero(rows[corners[:-step]] == rows[corners[step:]])
            if not len(first):
                break
            cosines = (flat[corners[first]] * flat[corners[first + step]]).sum(axis=1)
            first = first[cosines > np.cos(np.radians(degrees))]
            sums[first] += areas[corners[first + step]]
            sums[first + step] += areas[corners[first]]
        rows[corners] = len(smooth) + np.arange(len(corners))
        return np.concatenate([smooth, _unit(sums)]), rows


def _sums(rows: Indices, vectors: NDArray[Any], count: int) -> NDArray[Any]:
    return np.column_stack([np.bincount(rows, part, count) for part in vectors.T])


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), (0, 1, 0))


def welded(faces: Indices, **attributes: Picked | None) -> Geometry:
    """Points, lines or triangles of corners. Corners that pick the same rows become one vertex."""
    corners, given = faces.ravel(), {name: each for name, each in attributes.items() if each is not None}
    codes = np.zeros(len(corners), np.intp)
    for table, rows in given.values():
        codes = codes * len(table) + rows[corners]
        _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
    arrays: dict[str, Any] = {name: table[rows[corners[firsts]]] for name, (table, rows) in given.items()}
    return make_geometry(indices=codes, corners=faces.shape[1], **arrays)


def unit_colors(colors: NDArray[Any]) -> NDArray[Any]:
    """Some programs write colours from 0 to 1, and others from 0 to 255."""
    scaled: NDArray[Any] = np.nan_to_num(colors / (255 if (colors > 2).any() else 1)).clip(0, 1)
    return scaled
