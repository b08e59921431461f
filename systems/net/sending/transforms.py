"""The Transforms of the Replicated entities, whose motion the server follows from frame to frame."""

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.storage import Storage
from vitrail.systems.net.id_sets import NO_IDS, Array, carried, places_in
from vitrail.systems.net.places import world_poses
from vitrail.systems.net.schema import ComponentSchema
from vitrail.systems.net.sending.assets import AssetBook
from vitrail.systems.net.sending.columns import ExactColumn
from vitrail.systems.net.sending.paths import Pace, PathColumn
from vitrail.systems.net.sending.roster import Roster
from vitrail.systems.net.sending.tables import Table

_DEEPEST = 8  # generations that count towards a lever


class TransformTable(Table):
    """It is looked at in every sample."""

    def __init__(self, number: int, kind: ComponentSchema, book: AssetBook) -> None:
        super().__init__(number, kind, book)
        self.paths = [each for each in self.columns if isinstance(each, PathColumn)]
        self._is_joint = np.empty(0, bool)  # as the roster has it
        self._orphans = self._parents = NO_IDS
        self._links = NO_IDS, NO_IDS  # the rows of children and of their parents, though not in skeletons
        self._left = NO_IDS  # the ids that have just lost a child
        self._orphan_poses: dict[AnyField, Array] = {}

    def _column(self, field: AnyField, number: int) -> ExactColumn:
        return PathColumn(field, number)

    def begin_sample(self, storage: Storage, roster: Roster) -> None:
        self.ids_before = self.ids
        for path in self.paths:
            path.begin_sample()
        if len(roster.orphans) or self._orphan_poses:
            poses = world_poses(storage, roster.orphans) if len(roster.orphans) else []
            self._orphans = roster.orphans
            self._orphan_poses = dict(zip(self.kind.fields, poses, strict=False))
            for path in self.paths:
                path.tick = 0

    def refit(self, storage: Storage, roster: Roster, sample: int) -> None:
        children = np.flatnonzero(self._parents)
        ids, parents = self.ids[children], self._parents[children]
        super().refit(storage, roster, sample)
        self._parents, self._is_joint = roster.parents[self.at], roster.is_joint[self.at]
        self._left = parents[carried(self._parents, places_in(self.ids, ids), 0) != parents]
        children = np.flatnonzero(self._parents)
        above = places_in(self.ids, self._parents[children])
        is_link = (above >= 0) & ~self._is_joint[above]
        self._links = children[is_link], above[is_link]

    def follow(self, roster: Roster, sample: int, pace: Pace) -> None:
        """What has a new parent jumps, since its numbers are in another space."""
        forced = places_in(self.ids, roster.reparented) if len(roster.reparented) else NO_IDS
        for path in self.paths:
            # Clips turn dozens of joints at once, a little differently at each of their own keys.
            smooth = self._is_joint if path.field is Transform.rotation else None
            now = self._read(path.field) if self._is_written(path) else None
            if path.field is Transform.rotation and now is not None:
                path.take_levers(self._levers())
            path.follow(now, sample, pace, forced[forced >= 0], smooth)
        if len(self._left):  # on a thin line the child stood still meanwhile, so its parent must not slide
            rows, self._left = places_in(self.ids, self._left), NO_IDS
            self.paths[0].bent_at[rows[rows >= 0]] = pace.time

    def _levers(self) -> Array | None:
        """At most how far each is from what is below it."""
        (children, parents), (position, _, scale) = self._links, self.paths
        if not len(children):
            return None
        offsets = np.linalg.norm(position.values[:, children], axis=0)
        scales, levers = np.abs(scale.values[:, parents]).max(axis=0), np.zeros(len(self.ids), np.float32)
        for _ in range(_DEEPEST):
            if not ((lengths := scales * (offsets + levers[children])) > levers[parents]).any():
                break
            np.maximum.at(levers, parents, lengths)
        return levers

    def look(self, storage: Storage, sample: int, is_thorough: bool) -> None:
        """`follow` has."""

    def _read(self, field: AnyField, rows: Array | None = None) -> Array:
        values = super()._read(field, rows)
        if self._orphan_poses:
            places = places_in(self.ids if rows is None else self.ids[rows], self._orphans)
            values[:, places[places >= 0]] = self._orphan_poses[field][:, places >= 0]
        return values
