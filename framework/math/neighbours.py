"""Which of many points are near one another, with no Python loop over them."""

import itertools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError

Indices: TypeAlias = NDArray[np.intp]

MAX_CANDIDATES = 50_000_000
_MAX_CELLS = 2**20  # along one axis, so that a cell's number fits in 64 bits


class Neighbours:
    """Points of shape (count, 2) or (count, 3), sorted into cells about `radius` across.

    It is cheap enough to make anew every frame. Results are rows of the arrays that were given.
    """

    @checks.keywords
    def __init__(self, points: ArrayLike, radius: float) -> None:
        columns = _columns(points, None)
        self._radius = checks.positive("radius", radius)
        self._low = columns.min(axis=1, keepdims=True) if columns.size else np.zeros((len(columns), 1))
        spans = (columns - self._low).max(axis=1, initial=0)
        self._side = max(self._radius, spans.max() / _MAX_CELLS) * (1 + 1e-9)
        # An empty cell at each end keeps one row's neighbours out of the next row.
        self._counts = (spans / self._side).astype(np.int64) + 4
        self._strides = np.cumprod([1, *self._counts[:-1]])
        codes = self._codes(columns)
        self._order = np.argsort(codes)
        self._sorted, self._columns = codes[self._order], columns.take(self._order, axis=1)
        cells = math.prod(self._counts.tolist())
        is_dense = cells < 16 * len(codes)
        self._firsts = np.cumsum(np.bincount(codes + 1, minlength=cells + 1)) if is_dense else None

    def pairs(self) -> tuple[Indices, Indices]:
        """Each two points within `radius` of each other, once."""
        codes, rows = self._sorted, self._rows()
        later = np.array([0, *(each for each in rows if each > 0)])[:, None] + codes
        starts, ends = self._first_in(later - 1), self._first_in(later + 2)
        starts[0] = np.arange(1, len(codes) + 1)
        first, second = self._within(self._columns, starts, ends)[:2]
        return self._order[first], self._order[second]

    def near(self, places: ArrayLike) -> tuple[Indices, Indices]:
        """Each place and each point within `radius` of it."""
        place, point, _ = self._around(_columns(places, len(self._columns)))
        return place, self._order[point]

    def nearest(self, places: ArrayLike) -> Indices:
        """For each place the nearest point within `radius`, or -1."""
        columns = _columns(places, len(self._columns))
        place, point, squares = self._around(columns)
        farthest_first = np.argsort(-squares, kind="stable")
        result = np.full(columns.shape[1], -1)
        result[place[farthest_first]] = self._order[point[farthest_first]]  # the last write stays
        return result

    def _codes(self, columns: NDArray[Any]) -> NDArray[np.int64]:
        cells = np.clip((columns - self._low) / self._side + 1, 1, self._counts[:, None] - 2).astype(np.int64)
        codes: NDArray[np.int64] = (cells * self._strides[:, None]).sum(axis=0)
        return codes

    def _rows(self) -> list[int]:
        """The steps to the rows of cells around one. Along a row, three cells lie together."""
        steps = itertools.product((-1, 0, 1), repeat=len(self._strides) - 1)
        return [int(np.dot(each, self._strides[1:])) for each in steps]

    def _around(self, columns: NDArray[Any]) -> tuple[Indices, Indices, NDArray[Any]]:
        middles = np.array(self._rows())[:, None] + self._codes(columns)
        return self._within(columns, self._first_in(middles - 1), self._first_in(middles + 2))

    def _first_in(self, codes: NDArray[np.int64]) -> Indices:
        """Where the points of these cells start, among the sorted ones."""
        return np.searchsorted(self._sorted, codes) if self._firsts is None else self._firsts.take(codes)

    def _within(
        self, columns: NDArray[Any], starts: Indices, ends: Indices
    ) -> tuple[Indices, Indices, NDArray[Any]]:
        counts = (ends - starts).ravel()
        if counts.sum() > MAX_CANDIDATES:
            raise ArgumentError(
                f"These points are so crowded that {counts.sum():,} pairs would be tried, and the limit is "
                f"{MAX_CANDIDATES:,}. Use a smaller radius."
            )
        asking = np.repeat(np.tile(np.arange(columns.shape[1]), len(starts)), counts)
        found = np.repeat(starts.ravel() - (np.cumsum(counts) - counts), counts) + np.arange(len(asking))
        squares = sum(
            (ours.take(asking) - theirs.take(found)) ** 2
            for ours, theirs in zip(columns, self._columns, strict=True)
        )
        (close,) = np.nonzero(np.less_equal(squares, self._radius**2))
        return asking.take(close), found.take(close), np.take(squares, close)


def _columns(points: ArrayLike, width: int | None) -> NDArray[Any]:
    array = checks.array("The points", points)
    array = array.reshape(0, width or 2) if array.shape == (0,) else np.atleast_2d(array)
    widths = (width,) if width else (2, 3)
    if array.ndim != 2 or array.shape[1] not in widths or not np.isfinite(array).all():
        checks.refuse("The points", f"finite, and of shape (count, {width or '2 or 3'})", array)
    return np.array(array.T, float, order="C")
