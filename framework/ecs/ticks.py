"""Change ticks: the one way to know what has changed.

Every write takes the next number from one counter, and leaves it on the rows that it wrote. Whoever wants to
know what has changed keeps a tick, and later asks for what is newer. Ticks never go back, so to a cache even
the restoring of a checkpoint is one more write. Only their order means anything.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A tick that is later than every write so far, and earlier than every write to come. All worlds share the
# counter, as do textures, which belong to none. It advances in one C call, so no two threads get one tick.
next_tick: Callable[[], int] = itertools.count(1).__next__


class ColumnTicks:
    """When each row of one column was last written.

    A write to the whole column is one number, whatever its length. The rows get numbers of their own only
    once some are written apart from the others, so most columns of a large world take no memory for them.
    """

    __slots__ = ("_array", "_capacity", "latest", "rows", "whole")
    _array: NDArray[np.int64]

    def __init__(self, capacity: int) -> None:
        self.latest = 0  # the last write to any row
        self.whole = 0  # the last write to all rows at once
        self._capacity = capacity
        # A view of `_array` that is quicker to index. Handles spare themselves the call to `mark`, and write
        # `ticks.latest = (ticks.rows or ticks.allocate())[row] = next_tick()`.
        self.rows: memoryview | None = None

    def allocate(self) -> memoryview:
        if self.rows is None:
            self._array = np.zeros(self._capacity, np.int64)
            self.rows = self._array.data
        return self.rows

    def mark(self, rows: Any = None) -> None:
        """These rows were written, or else all were."""
        if rows is None:
            self.latest = self.whole = next_tick()
        else:
            self.allocate()
            self.latest = self._array[rows] = next_tick()

    def of(self, rows: Any) -> NDArray[np.int64] | int:
        """The ticks of these rows, or one number for them all."""
        return self.whole if self.whole == self.latest else np.maximum(self._array[rows], self.whole)

    def put(self, rows: Any, ticks: NDArray[np.int64] | int) -> None:
        """Give rows the ticks that they had in another block."""
        self.allocate()
        if self.whole:  # that write did not reach the newcomers, so it is handed down to the other rows
            np.maximum(self._array, self.whole, out=self._array)
        self._array[rows], self.whole, self.latest = ticks, 0, next_tick()

    def move(self, source: NDArray[np.intp], to: NDArray[np.intp]) -> None:
        if self.rows is not None:
            self._array[to] = self._array[source]
