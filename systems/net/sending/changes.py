"""What takes a client from one sample, and the entities that it had then, to the latest."""

import numpy as np

from vitrail.framework.engine.world import World
from vitrail.systems.net.id_sets import NO_IDS, Array, are_in, in_trees_of, places_in
from vitrail.systems.net.packing import exact_bytes, numbers_bytes, pack_ids
from vitrail.systems.net.protocol import Changes, Keys, Rows
from vitrail.systems.net.sending.columns import ExactColumn
from vitrail.systems.net.sending.interest import PlayerView
from vitrail.systems.net.sending.paths import PathColumn
from vitrail.systems.net.sending.tables import Table
from vitrail.systems.net.sending.transforms import TransformTable
from vitrail.systems.net.sending.watching import Watch, naming


class Difference:
    """The client `had` these ids in the sample `since`, and is to have the view."""

    def __init__(self, watch: Watch, had: Array, view: PlayerView, since: int, is_line_thin: bool) -> None:
        self._watch, self._had, self._view, self._since = watch, had, view, since
        self._is_line_thin = is_line_thin
        self._is_new = None if view.ids is had else ~are_in(had, view.ids)
        self._spawned = NO_IDS if self._is_new is None else view.ids[self._is_new]
        stays = len(view.ids) - len(self._spawned)
        self._gone = NO_IDS if stays == len(had) else had[~are_in(view.ids, had)]
        # What names one of these is sent again, since the client has gained or lost what it names.
        hidden = self._gone[are_in(watch.roster.ids, self._gone)] if len(self._gone) else NO_IDS
        self._turned = np.union1d(self._spawned, hidden) if len(hidden) else self._spawned
        self._changes = Changes()

    def changes(self, world: World) -> Changes:
        changes, watch = self._changes, self._watch
        changes.spawned = pack_ids(self._spawned) if len(self._spawned) else None
        changes.gone = pack_ids(self._gone) if len(self._gone) else None
        self._add_parents()
        for table in watch.tables:
            if table.removals:
                self._add_removals(table)
            if len(self._turned) or table.latest > self._since or isinstance(table, TransformTable):
                with naming(table):
                    self._add_rows(world, table)
        if played := [each for sample, each in watch.played if sample > self._since]:
            ids = np.array([each.entity for each in played])
            are_heard = are_in(self._view.ids, ids) | are_in(self._had, ids)
            changes.played = [each for each, is_heard in zip(played, are_heard, strict=True) if is_heard]
        return changes

    def _add_parents(self) -> None:
        roster, view = self._watch.roster, self._view
        if roster.parented_last > self._since or (len(self._spawned) and len(roster.children)):
            parents, is_news = roster.parents[view.rows], roster.parented_at[view.rows] > self._since
            if self._is_new is not None:
                is_news = np.where(self._is_new, parents > 0, is_news)
            self._changes.parents = numbers_bytes(np.column_stack([view.ids[is_news], parents[is_news]]))

    def _add_removals(self, table: Table) -> None:
        if lost := [ids for sample, ids in table.removals if sample > self._since]:
            ids = np.unique(np.concatenate(lost))
            ids = ids[are_in(self._view.ids, ids) & are_in(self._had, ids) & ~are_in(table.ids, ids)]
            if len(ids):
                self._changes.removed.append(Rows(table.number, pack_ids(ids)))

    def _add_rows(self, world: World, table: Table) -> None:
        (rows, has), turned, since = self._watch.rows_in(table, self._view), self._turned, self._since
        whole = NO_IDS
        if len(turned) or table.added_last > since:
            is_whole = table.added_at[rows] > since
            if self._is_new is not None:
                is_whole |= self._is_new if has is None else self._is_new[has]
            if len(holders := table.holders(turned)):
                is_whole |= are_in(holders, table.ids[rows])
            if is_whole.any():
                self._changes.added.append(table.whole(world, whole := rows[is_whole]))
                rows = rows[~is_whole]
        if not isinstance(table, TransformTable):
            for column in table.columns:
                if column.latest > since or (column.names_entities and len(turned)):
                    self._add_values(table, column, rows)
        elif self._is_line_thin:
            self._add_jumps(table, rows, whole)
        else:
            for path in table.paths:
                self._add_keys(table, path, rows)

    def _add_values(self, table: Table, column: ExactColumn, rows: Array) -> None:
        is_news = column.changed_at[rows] > self._since
        if column.names_entities:
            is_news |= are_in(self._turned, column.values[rows])
        if len(news := rows[is_news]):
            self._changes.changed.append(Rows(table.number, pack_ids(table.ids[news]), [column.packed(news)]))

    def _add_jumps(self, table: TransformTable, rows: Array, whole: Array) -> None:
        """On a thin line. What must go exactly appears at once, and so does the rest of its moving tree."""
        if len(whole) or table.latest > self._since:
            are_news = [path.changed_at[rows] > self._since for path in table.paths]
            news = np.concatenate([whole, rows[np.logical_or.reduce(are_news)]])
            is_with = in_trees_of(self._watch.trees, table.at[news])[table.at[rows]]
            for path, is_news in zip(table.paths, are_news, strict=True):
                own = rows[is_news | (is_with & path.is_loose[rows])]
                self._key(path, False, table.ids[own], path.values.take(own, axis=1), np.ones(len(own), bool))

    def _add_keys(self, table: Table, path: PathColumn, rows: Array) -> None:
        breaks, since = path.breaks, self._since
        own = np.flatnonzero(are_in(rows, breaks.rows)) if len(breaks.rows) else NO_IDS
        broken = breaks.rows[own]
        if len(own) or path.latest > since:
            changed = rows[path.changed_at[rows] > since] if path.latest > since else NO_IDS
            keyed = np.union1d(changed, broken) if len(changed) else broken
            are_jumps = path.jumped_at[keyed] > since
            are_jumps[keyed.searchsorted(broken)] = breaks.are_sharp[own]
            self._key(path, False, table.ids[keyed], path.values.take(keyed, axis=1), are_jumps)
        # What breaks, and what leaves while it moves, is first brought to where it was a frame ago.
        if len(own) or len(self._gone):
            leaving = places_in(table.ids_before, self._gone)
            leaving = leaving[leaving >= 0]
            earlier = table.ids_before.searchsorted(table.ids[broken])
            keyed = np.sort(np.concatenate([earlier, leaving[path.was_stepping[leaving]]]))
            are_jumps = are_in(earlier[breaks.follow_jumps[own]], keyed)
            self._key(path, True, table.ids_before[keyed], path.before.take(keyed, axis=1), are_jumps)

    def _key(self, path: PathColumn, is_before: bool, ids: Array, values: Array, are_jumps: Array) -> None:
        if len(ids):
            data, jumps = exact_bytes(path.field, values.T), np.packbits(are_jumps).tobytes()
            self._changes.keys.append(Keys(path.number, is_before, pack_ids(ids), data, jumps))
