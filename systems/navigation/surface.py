"""The triangles on which an agent's middle may stand. Seen from above, and with heights kept apart.

Edge `3 * triangle + n` runs from that triangle's corner n to its next, with the triangle on its left.
"""

import functools
import zlib
from typing import Any

import numpy as np

from vitrail.framework import checks
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.runs import components, least_of_each, ranges
from vitrail.framework.reflection.registry import register_type

_BUCKET = 2.0  # metres
_INSIDE = 1e-4  # how far within an edge a point is put
_ABOVE = 0.25  # what being above a floor counts for, against being below or beside it
_HOPS = 12
_SAVED = "corners", "twins", "regions", "patches", "heights", "doorways"


def on_ground(points: Array) -> Array:
    """Their places, each with x and z as one complex number."""
    places = np.empty(len(points), complex)
    places.real, places.imag = points[:, 0], points[:, 2]
    return places


def points_at(places: Array, heights: Array) -> Array:
    return np.column_stack([places.real, heights, places.imag])


def heights_in(patches: Array, heights: Array, places: Array) -> Array:
    """A patch is its x and z, its samples to a metre, how many it has each way, and where those start."""
    left, back, density, side, start = patches.T
    across = ((places.real - left) * density).clip(0, side - 1.0001)
    down = ((places.imag - back) * density).clip(0, side - 1.0001)
    column, row = np.floor(across), np.floor(down)
    first, across, down = (start + row * side + column).astype(np.intp), across - column, down - row
    near, far = (
        heights[each] + (heights[each + 1] - heights[each]) * across
        for each in (first, first + side.astype(np.intp))
    )
    return np.asarray(near + (far - near) * down)


@register_type(name="Surface", role="asset")
class Surface:
    """`twins` has each edge's other side, or -1. `doorways` pairs each door with the triangles it bars."""

    def __init__(
        self, corners: Array, twins: Array, regions: Array, patches: Array, heights: Array, doorways: Array
    ) -> None:
        self.corners = corners
        self.twins = twins
        self.regions = regions
        self.patches = patches
        self.heights = heights
        self.doorways = doorways
        self.checksum = zlib.crc32(corners.tobytes() + heights.tobytes()) >> 1
        self.starts = corners @ (1, 1j)  # (triangles, 3)
        self.ends, self.middles = np.roll(self.starts, -1, axis=1), self.starts.mean(axis=1)
        self.inwards = 1j * (self.ends - self.starts) / np.maximum(np.abs(self.ends - self.starts), 1e-30)
        offsets = -(self.inwards.conj() * self.starts).real
        self._lines = np.stack([self.inwards.real, self.inwards.imag, offsets])
        self._boxes, firsts = (corners.min(axis=1), corners.max(axis=1)), patches[:, 4].astype(np.intp)
        self._levels = heights[firsts][regions].astype(float)
        lows, highs = np.minimum.reduceat(heights, firsts), np.maximum.reduceat(heights, firsts)
        self._is_uneven, self.is_flat = (lows < highs)[regions], bool(np.ptp(heights) < 0.05)

    def height(self, triangles: Array, places: Array) -> Array:
        found, (uneven,) = self._levels.take(triangles), self._is_uneven.take(triangles).nonzero()
        if len(uneven):
            patches = self.patches[self.regions[triangles[uneven]]]
            found[uneven] = heights_in(patches, self.heights, places[uneven])
        return np.asarray(found)

    def depths(self, triangles: Array, places: Array) -> Array:
        """(count, 3): how far within each edge."""
        along_x, along_z, offsets = self._lines.take(triangles, axis=1)
        return np.asarray(along_x * places.real[:, None] + along_z * places.imag[:, None] + offsets)

    def nearest(self, points: Array, is_open: Array) -> tuple[Array, Array]:
        """For each point, a triangle and the place on it. The triangle is -1 if none is open."""
        places = points[:, 0] + 1j * points[:, 2]
        triangles = np.full(len(points), -1)
        scores = np.full(len(points), np.inf)
        found, (keys, listed) = places.copy(), self._buckets
        own = _bucket(*(points[:, ::2] // _BUCKET).clip(-(2**30), 2**30).astype(np.int64).T)
        which, rows = ranges(keys.searchsorted(own), keys.searchsorted(own, "right"))

        def offer(which: Array, offered: Array) -> None:
            which, offered = which[kept := is_open[offered]], offered[kept]
            onto = self._onto(offered, places[which])
            rise = points[which, 1] - self.height(offered, onto)
            score = np.hypot(np.abs(onto - places[which]), np.where(rise > 0, _ABOVE * rise, rise))
            best = least_of_each(which, score)
            triangles[which[best]] = offered[best]
            found[which[best]] = onto[best]
            scores[which[best]] = score[best]

        offer(which, listed[rows])
        is_over = (found == places) & (points[:, 1] > self.height(triangles, found))
        # For these a nearer one may be in another bucket. One that is not far over the ground will take that.
        for number in np.flatnonzero(scores > np.where(is_over, _BUCKET, _BUCKET / 4)).tolist():
            (low, high), point = self._boxes, points[number, ::2]
            gaps = np.maximum(np.maximum(low - point, point - high), 0)
            away = np.where(is_open, np.hypot(*gaps.T), np.inf)
            for _ in range(2):
                near = np.flatnonzero(away <= (scores[number] if triangles[number] >= 0 else away.min()))
                offer(np.full(len(near), number), near)
        return triangles, found

    def _onto(self, triangles: Array, places: Array) -> Array:
        starts, ways = self.starts[triangles], self.ends[triangles] - self.starts[triangles]
        feet = starts + ways * ((places[:, None] - starts) / np.where(ways == 0, 1, ways)).real.clip(0, 1)
        feet = feet[np.arange(len(places)), np.abs(feet - places[:, None]).argmin(axis=1)]
        inwards = self.middles[triangles] - feet
        within = feet + inwards * _INSIDE / np.maximum(np.abs(inwards), 1e-3)
        return np.where(self.depths(triangles, places).min(axis=1) > 1e-7, places, within)

    @functools.cached_property
    def _buckets(self) -> tuple[Array, Array]:
        """Sorted keys, each with a triangle that is in that bucket or near it."""
        low = ((self._boxes[0] - _BUCKET / 4) // _BUCKET).astype(np.int64)
        high = ((self._boxes[1] + _BUCKET / 4) // _BUCKET).astype(np.int64)
        triangles, x = ranges(low[:, 0], high[:, 0] + 1)
        rows, z = ranges(low[triangles, 1], high[triangles, 1] + 1)
        order = (keys := _bucket(x[rows], z)).argsort(kind="stable")
        return keys[order], triangles[rows[order]]

    def slide(self, triangles: Array, places: Array, wanted: Array, passes: Array) -> tuple[Array, Array]:
        """Where each gets to, going from triangle to triangle and along walls. `passes` is as `twins` is."""
        now, reached, moving = triangles.copy(), wanted.copy(), np.arange(len(places))
        for _ in range(_HOPS):
            depths = self.depths(now[moving], reached[moving])
            outside = np.flatnonzero(np.minimum(np.minimum(depths[:, 0], depths[:, 1]), depths[:, 2]) < 0)
            if not len(outside):
                return now, reached
            moving, depths = moving[outside], depths[outside]
            beyond = passes.reshape(-1, 3)[now[moving]]
            rows = np.arange(len(moving))
            sides = (depths - 1e9 * ((depths < 0) & (beyond >= 0))).argmin(axis=1)
            depth, beyond = depths[rows, sides], beyond[rows, sides]
            reached[moving] += (beyond < 0) * self.inwards[now[moving], sides] * (_INSIDE - depth)
            now[moving] = np.where(beyond < 0, now[moving], beyond // 3)
        reached[moving] = self._onto(now[moving], reached[moving])
        return now, reached

    def crossed(self, triangle: int, start: complex, end: complex) -> tuple[list[int], list[float]]:
        """The triangles along a clear line that starts in this one, and how far along it each ends."""
        triangles, shares, way = list[int](), list[float](), end - start
        while triangle >= 0 and (not shares or shares[-1] < 1) and triangle not in triangles[-8:]:
            lines, twins = self._listed[triangle]
            exits = [
                ((x * start.real + z * start.imag + offset) / -speed, twin)
                for (x, z, offset), twin in zip(lines, twins, strict=True)
                if (speed := x * way.real + z * way.imag) < -1e-9 and twin >= 0
            ]
            share, twin = min(exits, default=(1.0, -1))
            triangles.append(triangle)
            shares.append(max([share, *shares[-1:]]))
            triangle = twin // 3
        return triangles, shares

    def raycast(self, triangle: int, start: complex, end: complex, passes: Array) -> int:
        """The triangle where a line that starts in this one ends, or -1 if it meets a wall first."""
        way, crossed = end - start, set[int]()
        while triangle >= 0 and triangle not in crossed:
            crossed.add(triangle)
            exits = [
                ((x * start.real + z * start.imag + offset) / -speed, side)
                for side, (x, z, offset) in enumerate(self._listed[triangle][0])
                if (speed := x * way.real + z * way.imag) < -1e-9
            ]
            share, side = min(exits, default=(1.0, 0))
            if (1 - share) * abs(way) < 10 * _INSIDE:
                return triangle
            triangle = int(passes[3 * triangle + side]) // 3
        return -1

    @functools.cached_property
    def _listed(self) -> list[tuple[Any, Any]]:
        lines, twins = self._lines.transpose(1, 2, 0), self.twins.reshape(-1, 3)
        return list(zip(lines.tolist(), twins.tolist(), strict=True))

    @functools.cached_property
    def vertices(self) -> Array:
        """A number for the start of each edge, which is the same for those that meet on one floor."""
        (edges,) = np.nonzero(self.twins >= 0)
        return components(len(self.twins), edges - edges % 3 + (edges + 1) % 3, self.twins[edges])

    def _save_(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SAVED}

    @staticmethod
    def _load_(**options: Any) -> "Surface":
        arrays = [checks.array(name, options.get(name)) for name in _SAVED]
        if not all(np.isfinite(each).all() for each in arrays) or not _do_fit(arrays):
            raise ValueError("its triangles do not fit one another")
        return Surface(*arrays)

    def __repr__(self) -> str:
        return f"Surface({len(self.corners)} triangles, {self.checksum:08x})"


def _do_fit(arrays: list[Array]) -> bool:
    corners, twins, regions, patches, heights, doors = arrays
    count = len(corners)
    shapes = corners.shape, twins.shape, regions.shape, patches.shape[1:], heights.ndim, doors.shape[1:]
    if not count or shapes != ((count, 3, 2), (3 * count,), (count,), (5,), 1, (2,)):
        return False
    limits = (twins, -1, 3 * count), (regions, 0, len(patches)), (doors, 0, (max(count, 2**16), count))
    if any(each.dtype.kind != "i" or ((each < low) | (each >= high)).any() for each, low, high in limits):
        return False
    sides, starts = patches[:, 3:].T
    return bool(((sides >= 2) & (starts >= 0) & (starts + sides**2 <= len(heights))).all())


def _bucket(x: Array, z: Array) -> Array:
    return np.asarray((x.astype(np.int64) << 32) + z)
