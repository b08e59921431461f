"""Several blocks, read as if they were one."""

from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import AnyField, Block
from vitrail.framework.ecs.ticks import ColumnTicks
from vitrail.framework.reflection.registry import Transient

_layout_of, _latest_of = attrgetter("layout"), attrgetter("latest")


class BlockGroup(Transient):
    """Work on a block costs dozens of numpy calls however few its rows, so small blocks are done together.

    All of them are linked, or none is. Where a block lacks a column, its rows have the field's default.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks, self.linked = blocks, blocks[0].linked
        self.types = frozenset.intersection(*(block.types for block in blocks))
        self._ticks: dict[tuple[AnyField, ...], list[ColumnTicks]] = {}
        self._layout, self._views = -1, dict[AnyField, list[NDArray[Any]]]()

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def changed_at(self, *fields: AnyField) -> int:
        """As `Block.changed_at`, with no Python call for each block, since there may be hundreds."""
        if fields not in self._ticks:
            self._ticks[fields] = [each.ticks[f] for each in self.blocks for f in fields if f in each.ticks]
        tick: int = max([*map(_layout_of, self.blocks), *map(_latest_of, self._ticks[fields])])
        return tick

    def read(self, field: AnyField) -> NDArray[Any]:
        """It must not be written, and is good until a block next is."""
        if (layout := max(map(_layout_of, self.blocks))) != self._layout:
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
