"""Columns of which a game has kept a slice after its loop moved on.

An expired view's own array is made read-only, but numpy has no way to reach the slices of it, nor to report
a write to one. So while any of them lives, its column is compared with a copy after each system.
"""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import AnyField, Block


def lendable(column: NDArray[Any]) -> NDArray[Any]:
    """The same memory, as an array that its slices keep alive. Otherwise they would refer to the block's."""
    return column if column.dtype.kind in "OU" else np.asarray(column.data)


@dataclass
class _Loan:
    arrays: list[weakref.ref[NDArray[Any]]]
    seen: NDArray[Any] | None = None  # most are local variables that end with their system, and need no copy


class Loans(dict[tuple[Block, AnyField], _Loan]):
    def add(self, block: Block, field: AnyField, array: weakref.ref[NDArray[Any]]) -> None:
        loan = self.setdefault((block, field), _Loan([]))
        loan.arrays = [each for each in (*loan.arrays, array) if each() is not None]

    def mark_writes(self) -> None:
        for (block, field), loan in list(self.items()):
            now, seen = block.read(field), loan.seen
            if is_written := seen is None or seen.shape != now.shape:
                block.mark_written(field)
            elif is_written := (differs := seen != now).any():
                block.mark_written(field, differs.nonzero()[0])
            if all(each() is None for each in loan.arrays):
                del self[block, field]
            elif is_written:
                loan.seen = now.copy("K")
