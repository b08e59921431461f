"""Sorted arrays of ids, as sets and as the order of other arrays' rows."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NO_IDS: Array = np.empty(0, np.int64)


def places_in(ids: Array, wanted: Array) -> Array:
    """Where each of `wanted` is among the sorted ids, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    places = ids.searchsorted(wanted)
    return np.where(ids.take(places, mode="clip") == wanted, places, -1)


def are_in(ids: Array, wanted: Array) -> Array:
    if not len(ids):
        return np.zeros(len(wanted), bool)
    return np.asarray(ids.take(ids.searchsorted(wanted), mode="clip") == wanted)


def carried(values: Array, places: Array, fill: Any) -> Array:
    """The values at these places along the last axis, with `fill` for each -1."""
    if not values.shape[-1]:
        return np.full((*values.shape[:-1], len(places)), fill, values.dtype)
    return np.where(places >= 0, values.take(places, axis=-1), fill).astype(values.dtype, copy=False)


class Reordering:
    """Brings arrays from the order of some sorted ids to that of others.

    Mostly a few have come or gone among many, and the stretches between them are then copied whole.
    """

    def __init__(self, before: Array, ids: Array) -> None:
        self.was = was = places_in(before, ids)  # each one's former place, or -1
        self.new = np.flatnonzero(was < 0)
        self.lost = NO_IDS if len(ids) - len(self.new) == len(before) else np.delete(before, was[was >= 0])
        self._stretches: list[tuple[slice, slice]] | None = None
        if len(self.new) + len(self.lost) <= len(ids) // 256:
            cuts = np.flatnonzero((was[1:] != was[:-1] + 1) | (was[:-1] < 0)) + 1
            spans = pairwise([0, *cuts.tolist(), len(ids)] if len(ids) else [])
            self._stretches = [(slice(a, b), slice(was[a], was[a] + b - a)) for a, b in spans if was[a] >= 0]

    def __call__(self, values: Array, fill: Any) -> Array:
        """Along the last axis. The new rows get `fill`, which is one value or one for each."""
        if self._stretches is None and values.shape[-1]:
            result = values.take(self.was, axis=-1)
        else:
            result = np.empty((*values.shape[:-1], len(self.was)), values.dtype)
            for now, then in self._stretches or ():
                result[..., now] = values[..., then]
        result[..., self.new] = fill
        return result


def roots_of(above: Array) -> Array:
    """For each row's parent's row, or -1: the row at the top of its tree."""
    roots = np.where(above < 0, np.arange(len(above)), above)
    for _ in range(len(above).bit_length()):
        roots, before = roots[roots], roots
        if (roots == before).all():
            break
    return roots


def in_trees_of(roots: Array, rows: Array) -> Array:
    """Whether each row has the same root as any of these."""
    is_marked = np.zeros(len(roots), bool)
    is_marked[roots[rows]] = True
    return np.asarray(is_marked[roots])


def alike(codes: Array) -> list[Array]:
    """For (kinds, rows): the groups of rows that have the same code of every kind."""
    order = np.lexsort(codes[::-1])
    return np.split(order, np.flatnonzero(np.diff(codes.take(order, axis=1)).any(axis=0)) + 1)
