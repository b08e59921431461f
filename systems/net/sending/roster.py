"""Which entities are Replicated, and which is whose parent."""

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.net import Replicated
from vitrail.framework.ecs.block import PARENT, joined
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import NetworkError
from vitrail.systems.net.id_sets import NO_IDS, Array, Reordering, carried, places_in, roots_of
from vitrail.systems.net.protocol import MAX_ENTITIES


class Roster:
    """Each array has a row for each entity, in the order of the ids."""

    def __init__(self) -> None:
        self.ids = NO_IDS
        self.parents = NO_IDS  # 0 for none, or for one that is not Replicated
        self.above = self.roots = NO_IDS  # the rows of its parent, or -1, and of the top of its tree
        self.carriers = NO_IDS  # the row of its nearest Replicated ancestor, or -1
        self.children = NO_IDS  # the rows that have any parent
        self.orphans = NO_IDS  # ids whose parents no client has. They are sent as they are in the world
        self.is_joint = np.empty(0, bool)  # it is below an Animator, and has a Name for clips to turn it by
        self.parented_at = NO_IDS  # the sample in which its parent was last set
        self.parented_last = -1
        self.reparented = NO_IDS  # the ids that were here in the last sample too, with another parent
        self.reorder = Reordering(NO_IDS, NO_IDS)  # the last time that it changed
        self.count_before = 0
        self.rows = Rows([])
        self._linked: Rows | None = None

    def refresh(self, storage: Storage, sample: int) -> bool:
        """Whether any entity may have come or gone, or changed its parent or its classes."""
        rows, self.reparented = storage.rows(Replicated), NO_IDS
        if rows is self.rows:
            self._find_carriers(storage)
            return False
        if len(ids := rows.ids) > MAX_ENTITIES:
            raise NetworkError(
                f"There are {len(ids):,} Replicated entities, and the limit is {MAX_ENTITIES:,}."
            )
        parents = joined(rows.blocks, PARENT)[rows.by_id]
        self.children, self.above = np.flatnonzero(parents), np.full(len(ids), -1)
        self.above[self.children] = places_in(ids, parents[self.children])
        self.orphans, self.roots = ids[self.children[self.above[self.children] < 0]], roots_of(self.above)
        parents[self.above < 0] = 0
        self.reorder = reorder = Reordering(self.ids, ids)
        self.count_before = len(self.ids)
        is_same = reorder(self.parents, -1) == parents
        self.parented_at = np.where(is_same, reorder(self.parented_at, 0), sample)
        self.parented_last = self.parented_last if is_same.all() else sample
        self.rows, self.ids, self.parents = rows, ids, parents
        self.carriers, self._linked = self.above, None
        self._find_carriers(storage)
        self.reparented = ids[~is_same & (reorder.was >= 0)]
        is_animated = self.inherited(self._having(Animator))
        self.is_joint = self._having(Name) & carried(is_animated, self.above, False)
        return True

    def _having(self, kind: type) -> Array:
        has = np.array([kind in each.types for each in self.rows.blocks], bool)
        return has.repeat(np.diff(self.rows.starts))[self.rows.by_id]

    def _find_carriers(self, storage: Storage) -> None:
        """An orphan's is found through what is not Replicated. The array is replaced when any differs."""
        if not len(self.orphans) or (linked := storage.rows(linked=True)) is self._linked:
            return
        self._linked = linked
        parents = np.append(joined(linked.blocks, PARENT), 0)  # the last is for what is not linked
        carriers, rows, entities = self.above.copy(), self.ids.searchsorted(self.orphans), self.orphans
        while len(rows):
            entities = parents[linked.find(entities)]
            carriers[rows] = found = places_in(self.ids, entities)
            goes_on = (found < 0) & (entities > 0)
            rows, entities = rows[goes_on], entities[goes_on]
        if (carriers != self.carriers).any():
            self.carriers = carriers

    def inherited(self, marks: Array) -> Array:
        """Each row's mark, or that of any ancestor."""
        marks, above = marks.copy(), self.carriers.copy()
        rows = self.children if marks.any() else NO_IDS
        while len(rows := rows[above[rows] >= 0]):  # each round doubles the length of chain that is covered
            marks[rows] |= marks[above[rows]]
            above[rows] = above[above[rows]]
        return marks
