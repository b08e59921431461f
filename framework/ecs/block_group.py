"""Several blocks, read as if they were one."""

from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import AnyField, Block
from vitrail.framework.reflection.registry import Transient

_layout_of = attrgetter("layout")


class BlockGroup(Transient):
    """Work on a block costs dozens of numpy calls however few its rows, so small blocks are done together.

    All of them are linked, or none is. Where a block lacks a column, its rows have the field's default.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks, self.linked = blocks, blocks[0].linked
        self.types = frozenset.intersection(*(block.types for block in blocks))
        self._writes = [block.writes for block in blocks]
        self._layout, self._views = -1, dict[AnyField, list[NDArray[Any]]]()

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def stamp(self, *fields: AnyField) -> int:
        """As `Block.stamp`."""
        total: int = sum(map(_layout_of, self.blocks))
        for field in fields:
            total += sum(map(dict.get, self._writes, repeat(field), repeat(0)))
        return total

    def read(self, field: AnyField) -> NDArray[Any]:
        """It must not be written, and is good until a block next is."""
        if (layout := sum(map(_layout_of, self.blocks))) != self._layout:
            self._layout, self._views = layout, {}
        if field not in self._views:
            self._views[field] = [
                block.read(field)
                if field in block.columns
                else np.full((len(block), *field.shape), field.default, field.dtype)
                for block in self.blocks
            ]
        views = self._views[field]
        return views[0] if len(self.blocks) == 1 else np.concatenate(views)
