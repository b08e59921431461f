"""Whole-array steps for things that each have a different number of parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranges(starts: NDArray[Any], stops: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Every whole number of every range, each after the number of its range."""
    counts = np.maximum(stops - starts, 0).astype(np.intp)
    owners, offsets = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
    return owners, np.arange(len(owners)) + (starts.astype(np.intp) - offsets).repeat(counts)


def least_of_each(owners: NDArray[Any], values: NDArray[Any]) -> NDArray[np.intp]:
    """The place of the least value of each owner, in the owners' order."""
    order = np.lexsort((values, owners))
    return np.asarray(order[np.diff(owners[order], prepend=-1) != 0])


def components(count: int, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.int32]:
    """For each node of a graph with these edges, the lowest node that it is connected to."""
    labels = np.arange(count, dtype=np.int32)
    while len(first):
        np.minimum.at(labels, np.maximum(first, second), np.minimum(first, second).astype(np.int32))
        while not np.array_equal(higher := labels.take(labels), labels):
            labels = higher
        first, second = labels.take(first), labels.take(second)
        first, second = first[differs := first != second], second[differs]
    return labels
