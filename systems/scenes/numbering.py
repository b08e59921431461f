"""Which id each entity of a file gets.

Where it is safe, each gets the id that it had. Then even a number that has lost all sign of being an id, as
one does in `np.array([hero])`, still names it. Otherwise they get new ids, and the references follow.
"""

from collections.abc import Container
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.ids import id_array
from vitrail.systems.scenes.document import SavedWorld, from_runs


def former_ids(ids: list[int], world: SavedWorld | None) -> list[int] | None:
    """For a file's ids, in the order of spawning. None if it does not say, or an edit has reordered it."""
    former = [] if world is None else from_runs(world.ids)
    if not ids or ids != sorted(ids) or ids[0] < 1 or ids[-1] > len(former):
        return None
    return former if len(ids) == len(former) else [former[each - 1] for each in ids]


class Numbering:
    """With `taken`, every entity has its former id that is not among those. With None, all have new ones."""

    def __init__(
        self, ids: list[int], world: SavedWorld | None, next_id: int, taken: Container[int] | None = None
    ) -> None:
        world = world or SavedWorld()
        self.next_id = next_id
        self._moved: dict[int, int] = {}  # by former ids
        if taken is not None and (former := former_ids(ids, world)):
            self.next_id = max(next_id, world.next_id, former[-1] + 1, max(world.gone, default=0) + 1)
            self._moved = {each: self.unused() for each in filter(taken.__contains__, former + world.gone)}
            self.entities = dict(zip(ids, map(self._moved.get, former, former), strict=True))
        else:
            self.entities = dict(zip(ids, count(next_id)))
            self.next_id += len(ids)
            former = from_runs(world.ids)
            self._moved = dict(zip(former, map(self.entities.get, count(1)), strict=False))  # type: ignore[arg-type]
            missing = [each for each, new in self._moved.items() if new is None]
            self._moved |= {each: self.unused() for each in world.gone + missing}

    def unused(self) -> int:
        """An id that will never name an entity."""
        self.next_id += 1
        return self.next_id - 1

    def follow(self, former: int) -> int:
        """That of an entity which was alive, but was not saved, stays as it is."""
        return self._moved.get(former, former)

    def follow_all(self, former: NDArray[Any]) -> NDArray[np.int64]:
        if former.dtype != np.int64:
            raise ValueError(f"ids must be an array of int64, not of {former.dtype}")
        flat = former.ravel().tolist()
        return id_array(np.array(list(map(self._moved.get, flat, flat)), np.int64).reshape(former.shape))
