"""Finds what entities inherit from those above them, for all the trees of a world at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, joined
from vitrail.framework.ecs.rows import Rows


class Ancestry:
    """Numbers every entity that has a parent or a child. Each array ends in a value for -1, no entity."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.entities, self.parents = self.column(ENTITY, 0), rows.find(self.column(PARENT, 0))

    def column(self, field: AnyField, missing: Any) -> NDArray[Any]:
        return np.append(joined(self.rows.blocks, field, missing), missing)

    def have(self, *kinds: type) -> NDArray[np.bool_]:
        blocks = self.rows.blocks
        return np.repeat([*(each.types.issuperset(kinds) for each in blocks), False], [*map(len, blocks), 1])

    def nearest(self, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each entity, the number of the nearest marked one at or above it, or -1."""
        found = np.where(marked, np.arange(len(marked)), self.parents)
        # Each round doubles how far up an entity has looked, so a deep chain takes few.
        while not np.array_equal(further := found[found], found):
            found = further
        return found
