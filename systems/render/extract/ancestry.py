"""Finds what entities inherit from those above them, for all the trees of a world at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, PARENT, Block, joined
from vitrail.framework.ecs.rows import Rows


class Ancestry:
    """Numbers every entity that has a parent or a child."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.entities = rows, np.append(joined(rows.blocks, ENTITY), 0)
        self.parents = rows.find(np.append(joined(rows.blocks, PARENT), 0))

    def column(self, read: Callable[[Block], NDArray[Any]], last: Any) -> NDArray[Any]:
        """A value for each entity, and then `last`, which the number -1 finds."""
        return np.concatenate([*map(read, self.rows.blocks), [last]])

    def nearest(self, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each entity, the number of the nearest marked one at or above it, or -1."""
        found = np.where(marked, np.arange(len(marked)), self.parents)
        # Each round doubles how far up an entity has looked, so a deep chain takes few.
        while not np.array_equal(further := found[found], found):
            found = further
        return found
