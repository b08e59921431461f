"""Finds the rows of entities from their ids, for whole arrays of ids."""

import functools
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, AnyField, Block, joined
from vitrail.framework.reflection.registry import Transient

_FEW = 256  # ids, which are quicker to search for than to make a table for


class Rows(Transient):
    """Numbers the rows of some blocks from 0, as they are now."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.starts: list[int] = np.cumsum([0, *map(len, blocks)]).tolist()
        self._layouts = [block.layout for block in blocks]
        # The last is there so that no search runs off the end.
        entities = np.append(joined(blocks, ENTITY), np.iinfo(np.int64).max)
        self._by_id = np.argsort(entities, kind="stable")
        self._ids = entities[self._by_id]
        self.ids, self.by_id = self._ids[:-1], self._by_id[:-1]  # the ids in order, and the number of each

    def fits(self, blocks: list[Block]) -> bool:
        return blocks == self.blocks and [block.layout for block in blocks] == self._layouts

    def find(self, entities: NDArray[Any]) -> NDArray[np.intp]:
        """Each entity's number, or -1."""
        if len(entities) > _FEW and self._table is not None:
            places: NDArray[np.intp] = entities.astype(np.intp, copy=False) - (self._ids[0] - 1)
            return self._table.take(places, mode="clip")
        at = np.searchsorted(self._ids, entities)
        return np.where(self._ids[at] == entities, self._by_id[at], -1)

    @functools.cached_property
    def _table(self) -> NDArray[np.intp] | None:
        """A number for each id from just below the first to just above the last, unless they are sparse."""
        if not len(ids := self.ids) or ids[-1] - ids[0] > 8 * len(ids):
            return None
        table = np.full(ids[-1] - ids[0] + 3, -1)
        table[ids - ids[0] + 1] = self.by_id
        return table

    def split(
        self, numbers: NDArray[np.intp]
    ) -> list[tuple[Block, NDArray[np.intp], NDArray[np.intp] | slice]]:
        """For each block that has any of these: their rows in it, and their places in `numbers`."""
        parts: list[tuple[Block, NDArray[np.intp], NDArray[np.intp] | slice]] = []
        places: Iterable[int] = range(len(self.blocks))
        if len(numbers) < len(self.blocks):  # so that a few rows do not cost a look at every block
            places = sorted({bisect_right(self.starts, each) - 1 for each in numbers.tolist() if each >= 0})
        for block, start in ((self.blocks[each], self.starts[each]) for each in places):
            (here,) = np.nonzero((numbers >= start) & (numbers < start + len(block)))
            if len(here):
                parts.append(
                    (block, numbers[here] - start, slice(None) if len(here) == len(numbers) else here)
                )
        return parts


class RowSelection:
    """Some numbered rows, whose columns are read and written as (parts, rows). A -1 is passed over.

    It goes part by part, since numpy indexes along one axis several times faster than along two.
    """

    def __init__(self, rows: Rows, numbers: NDArray[np.intp]) -> None:
        self._count, self._groups = len(numbers), rows.split(numbers)

    def read(self, field: AnyField, width: int) -> NDArray[Any]:
        """The first `width` parts of a field. A single number has one."""
        values = np.zeros((width, self._count), field.dtype)
        for block, rows, here in self._groups:
            columns = block.columns[field]
            for column, part in zip(columns.T if field.shape else [columns], values, strict=False):
                part[here] = column[rows]
        return values

    def write(self, field: AnyField, values: NDArray[Any]) -> None:
        for block, rows, here in self._groups:
            columns = block.columns[field]
            for column, part in zip(columns.T if field.shape else [columns], values, strict=False):
                column[rows] = part[here]
            block.mark_written(field, rows)


def equal_runs(codes: NDArray[Any]) -> list[NDArray[np.intp]]:
    """The places of each distinct code."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
