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

    __slots__ = ("_capacity", "_whole", "latest", "rows")

    def __init__(self, capacity: int) -> None:
        self.latest = 0  # the last write to any row
        self._whole, self._capacity = 0, capacity
        # A handle writes one row as `ticks.latest = (ticks.rows or ticks.allocate())[row] = next_tick()`,
        # with no call to `mark`. This is a memoryview since that is quicker to index than an array.
        self.rows: memoryview | None = None

    def allocate(self) -> memoryview:
        self.rows = np.zeros(self._capacity, np.int64).data
        return self.rows

    def mark(self, rows: Any = None) -> None:
        """Some rows were written, given as any numpy index into the whole capacity, or else all were."""
        self.latest = next_tick()
        if rows is None:
            self._whole = self.latest
        else:
            self._array()[rows] = self.latest

    def of(self, rows: Any) -> NDArray[np.int64] | int:
        """The ticks of these rows, or one number for them all."""
        if self._whole == self.latest:
            return self._whole
        return np.maximum(self._array()[rows], self._whole)

    def put(self, rows: Any, ticks: NDArray[np.int64] | int) -> None:
        """Give rows the ticks that they had in another block."""
        own = self._array()
        if self._whole:  # that write did not reach the newcomers, so it is handed down to the other rows
            np.maximum(own, self._whole, out=own)
        own[rows], self._whole, self.latest = ticks, 0, next_tick()

    def move(self, source: NDArray[np.intp], to: NDArray[np.intp]) -> None:
        if self.rows is not None:
            own = self._array()
            own[to] = own[source]

    def _array(self) -> NDArray[np.int64]:
        return np.asarray(self.rows or self.allocate())
