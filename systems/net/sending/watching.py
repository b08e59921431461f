"""Samples a server's Replicated entities, and notes in which sample each thing about them last changed.

That is worked out once for all players. What one of them lacks is then whatever is newer than the last sample
that they were sent, however long ago that was.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np

from vitrail.components.animation.animator import Animator, ClipEvent, ClipFinished
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import NetworkError
from vitrail.framework.frame_cache import FrameCache
from vitrail.systems.net.id_sets import NO_IDS, Array, places_in, roots_of
from vitrail.systems.net.places import world_poses
from vitrail.systems.net.protocol import Played
from vitrail.systems.net.schema import POSE, ComponentSchema, Schema
from vitrail.systems.net.sending.assets import AssetBook
from vitrail.systems.net.sending.columns import FloatColumn
from vitrail.systems.net.sending.interest import Interest, PlayerView
from vitrail.systems.net.sending.paths import Pace
from vitrail.systems.net.sending.roster import Roster
from vitrail.systems.net.sending.tables import Table
from vitrail.systems.net.sending.transforms import TransformTable

_LATELY = 600  # samples, for which what has stopped still counts as moving, as a client may not know yet


class Watch:
    def __init__(self, schema: Schema) -> None:
        self.book, self.roster, self.interest = AssetBook(schema.component_types), Roster(), Interest()
        self.tables = [
            (TransformTable if kind.type is Transform else Table)(number, kind, self.book)
            for number, kind in enumerate(schema.kinds)
        ]
        # Ranges are measured between Transforms, even in a game that does not send those.
        self.transforms = next(
            (each for each in self.tables if isinstance(each, TransformTable)), None
        ) or TransformTable(-1, ComponentSchema(Transform, list(POSE), False, [], False), self.book)
        self.sample, self.time = 0, 0.0
        self.played: list[tuple[int, Played]] = []  # with the sample that follows it
        self.moving: list[tuple[Table, list[FloatColumn]]] = []  # in the last update
        self.news: Array | None = None  # which rows of the roster this sample has news of. None is none
        self.shared = FrameCache()  # for one sample: what several players may need
        self._sends_clips = any(each.type is Animator for each in schema.kinds)
        self._tick, self._spans = 0, (0.0, 0)

    def listen(self, world: World) -> None:
        """In every frame."""
        for event in world.events.read(object) if self._sends_clips else ():
            if type(event) is ClipEvent or type(event) is ClipFinished:
                mark = event.name if isinstance(event, ClipEvent) else None
                played = Played(int(event.entity), event.clip, mark, event.layer)
                self.played.append((self.sample + 1, played))

    def take_sample(self, world: World, time: float, players: Collection[int], is_update: bool) -> None:
        """Between updates it looks closely only if something came, went or jumped."""
        storage, roster, transforms = world.resources[Storage], self.roster, self.transforms
        self.sample = sample = self.sample + 1
        self.shared = FrameCache()
        is_reshaped = roster.refresh(storage, sample)
        transforms.begin_sample(storage, roster)
        for table in dict.fromkeys([transforms, *self.tables]) if is_reshaped else ():
            with naming(table):
                table.refit(storage, roster, sample)
        with np.errstate(over="ignore", invalid="ignore"):
            transforms.follow(roster, sample, self._pace(time, world.time.tick))

        is_thorough = self.interest.refresh(roster) or is_update or self._has_jumps()
        void = self.book.revise() if is_update else set()
        for table in self.tables:
            with naming(table):
                if void:
                    table.rewrite(void, sample)
                table.look(storage, sample, is_thorough)
        if is_thorough:
            self.interest.choose(roster, players, *self._places_and_anchors(storage))
        if is_update:
            self._end_update()
        self.news = self._news()

    def forget_before(self, sample: int) -> None:
        """Once every client has been sent it."""
        self.played = [each for each in self.played if each[0] > sample]
        for table in self.tables:
            table.forget_before(sample)

    def rows_in(self, table: Table, view: PlayerView) -> tuple[Array, Array | None]:
        """The table's rows that a view has. Unless it has one for each entity, also which those are."""
        if table not in view.cache:
            if len(table.ids) == len(self.roster.ids):
                view.cache[table] = view.rows, None
            else:
                has = np.flatnonzero((rows := table.row_of[view.rows]) >= 0)
                view.cache[table] = rows[has], has
        found: tuple[Array, Array | None] = view.cache[table]
        return found

    @property
    def trees(self) -> Array:
        """For each row of the roster, the top row of its moving tree (see thinning.py), or else its own."""
        return self.shared.get("trees", self._moving_trees)

    def _moving_trees(self) -> Array:
        roster, table = self.roster, self.transforms
        if not len(roster.children):
            return roster.roots
        moves = np.zeros(len(roster.ids), bool)
        for path in table.paths:
            moves[table.at] |= path.is_loose | (path.changed_at > max(self.sample - _LATELY, -1))
        return roots_of(np.where(roster.inherited(moves)[roster.above], roster.above, -1))

    def tree_places(self, storage: Storage) -> Array:
        """For each row of the roster, where the top of its moving tree is in the world."""
        children, trees = self.roster.children, self.trees
        return self._world_places(storage, children[trees[children] == children]).take(trees, axis=1)

    def _world_places(self, storage: Storage, rows: Array) -> Array:
        """For the whole roster, as (3, rows). Of its children, only these have their places in the world."""
        table, places = self.transforms, self.transforms.paths[0].values
        if len(table.ids) < len(self.roster.ids):
            places = np.zeros((3, len(self.roster.ids)), np.float32)
            places[:, table.at] = table.paths[0].values
        if len(rows):
            places = places.copy()
            places[:, rows] = world_poses(storage, self.roster.ids[rows])[0]
        return places

    def _pace(self, time: float, tick: int) -> Pace:
        (seconds_before, steps_before), seconds, steps = self._spans, time - self.time, tick - self._tick
        self._spans, self.time, self._tick = (seconds, steps) if self.sample > 1 else (0.0, 0), time, tick
        by_time = round(seconds / seconds_before, 4) if seconds_before else 1.0
        by_steps = steps / steps_before if steps_before else 1.0
        return Pace(by_time, by_steps, max(self._spans[0], seconds_before), time)

    def _has_jumps(self) -> bool:
        """Of what somebody is shown. It may have left their range, and they must not learn where to."""
        breaks = self.transforms.paths[0].breaks
        return bool(self.interest.is_seen[self.transforms.at[breaks.rows[breaks.are_jumps]]].any())

    def _places_and_anchors(self, storage: Storage) -> tuple[Array, Array]:
        if not self.interest.has_ranges:
            return np.empty((3, 0)), NO_IDS
        own = np.flatnonzero(self.interest.owners)
        anchors = own[self.transforms.row_of[own] >= 0]
        return self._world_places(storage, self.interest.measured(self.roster.children)), anchors

    def _end_update(self) -> None:
        self.moving = []
        for table in self.tables:
            floats = (each for each in table.columns if isinstance(each, FloatColumn))
            if moving := [each for each in floats if each.end_update(self.sample)]:
                self.moving.append((table, moving))
        if self.book.is_due_a_sweep:
            self.book.sweep(set().union(*(each.assets() for each in self.tables)))

    def _news(self) -> Array | None:
        """What has come or gone shows in the views, and needs no mark."""
        sample, roster, found = self.sample, self.roster, []
        named = [np.array([each.entity for number, each in self.played if number == sample], np.int64)]
        for table in self.tables:
            named += [ids for number, ids in table.removals[-1:] if number == sample]
            if table.added_last == sample:
                found.append(table.at[table.added_at == sample])
            found += [table.at[each.changed_at == sample] for each in table.columns if each.latest == sample]
        if len(ids := np.concatenate([roster.reparented, *named])):
            found.append((rows := places_in(roster.ids, ids))[rows >= 0])
        if self.transforms.number >= 0:
            paths = self.transforms.paths
            found += [self.transforms.at[each.breaks.rows] for each in paths if len(each.breaks.rows)]
        if not found:
            return None
        news = np.zeros(len(self.roster.ids), bool)
        news[np.concatenate(found)] = True
        return news


@contextmanager
def naming(table: Table) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise NetworkError(f"A {table.kind.type.__name__} cannot be sent: {error}.") from None
