"""Which of a client's entities stands for which of the server's."""

import numpy as np

from vitrail.systems.net.id_sets import NO_IDS, Array, carried, in_trees_of, places_in, roots_of
from vitrail.systems.net.protocol import MAX_ENTITIES
from vitrail.systems.net.transport.connection import Violation


class Slots:
    """Each mirrored entity has a slot, which is its row in arrays. Slot 0 is for whatever is not known."""

    def __init__(self) -> None:
        self.entities = np.zeros(1, np.int64)  # ours
        self.remote: dict[int, int] = {}  # the server's id for each of ours
        self.version = 0
        self._above = np.full(1, -1)  # its parent's slot
        self._roots: Array | None = None
        self._ids = self._slots = NO_IDS  # the server's, sorted, and the slot of each
        self._free: list[int] = []

    def find(self, ids: Array) -> Array:
        return carried(self._slots, places_in(self._ids, ids), 0)

    def local(self, remote: int) -> int:
        place = int(self._ids.searchsorted(remote))
        is_known = place < len(self._ids) and self._ids[place] == remote
        return int(self.entities[self._slots[place]]) if is_known else 0

    def open(self, ids: Array) -> Array:
        """Gives their slots, which then need `fill`."""
        if self.find(ids).any() or len(self._ids) + len(ids) > MAX_ENTITIES:
            raise Violation(f"it spawned an entity twice, or more than the limit of {MAX_ENTITIES:,}")
        if (lack := len(ids) - len(self._free)) > 0:
            count, more = len(self.entities), max(lack, len(self.entities) // 2)
            self._free[:0] = range(count + more - 1, count - 1, -1)
            self.entities = np.append(self.entities, np.zeros(more, np.int64))
            self._above = np.append(self._above, np.full(more, -1))
        slots, places = np.array(self._free[: -len(ids) - 1 : -1], np.int64), self._ids.searchsorted(ids)
        del self._free[-len(ids) :]
        self._ids, self._slots = np.insert(self._ids, places, ids), np.insert(self._slots, places, slots)
        self.version, self._roots = self.version + 1, None
        return slots

    def fill(self, ids: Array, entities: Array) -> None:
        self.entities[self.find(ids)] = entities
        self.remote.update(zip(entities.tolist(), ids.tolist(), strict=True))

    def close(self, ids: Array) -> Array:
        """Gives our entities."""
        places = places_in(self._ids, ids)
        slots = self._slots[places := places[places >= 0]]
        self._ids, self._slots = np.delete(self._ids, places), np.delete(self._slots, places)
        entities, self.entities[slots], self._above[slots] = self.entities[slots], 0, -1
        for entity in entities.tolist():
            del self.remote[entity]
        self._free += slots.tolist()
        self.version, self._roots = self.version + 1, None
        return entities

    def link(self, children: Array, parents: Array) -> None:
        self._above[children], self._roots = np.where((parents > 0) & (children > 0), parents, -1), None

    def families(self, ids: Array) -> Array:
        """Whether each slot is in a tree with any of these."""
        self._roots = roots_of(self._above) if self._roots is None else self._roots
        return in_trees_of(self._roots, self.find(ids))
