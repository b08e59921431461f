"""Sorted arrays of ids, as sets and as the order of other arrays' rows."""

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


def roots_of(above: Array) -> Array:
    """For each row's parent's row, or -1: the row at the top of its tree."""
    roots = np.where(above < 0, np.arange(len(above)), above)
    for _ in range(len(above).bit_length()):
        roots, before = roots[roots], roots
        if (roots == before).all():
            break
    return roots
