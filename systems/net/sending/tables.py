"""One class of component over all the Replicated entities that have it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from vitrail.components.net import Replicated
from vitrail.framework.ecs.block import AnyField, changed_at
from vitrail.framework.ecs.fields import identities, map_distinct
from vitrail.framework.ecs.rows import Rows as StoredRows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.maps.grid import TileGrid
from vitrail.framework.maps.height_field import HeightField
from vitrail.framework.reflection.data import SaveHooks
from vitrail.systems.net.id_sets import NO_IDS, Array, Reordering
from vitrail.systems.net.packing import is_continuous, pack_ids, texts_column
from vitrail.systems.net.protocol import Rows
from vitrail.systems.net.schema import ComponentSchema
from vitrail.systems.net.sending.assets import AssetBook, names_in
from vitrail.systems.net.sending.columns import ExactColumn, FloatColumn, TextColumn
from vitrail.systems.net.sending.roster import Roster

_ENTITY = re.compile(rb'"\$entity":(\d+)')


class Table:
    """Its rows are in the order of the ids. A *record* is a component as JSON, as it is saved."""

    def __init__(self, number: int, kind: ComponentSchema, book: AssetBook) -> None:
        self.number, self.kind, self._book = number, kind, book
        self.ids = self.ids_before = NO_IDS  # the latter as they were in the last sample
        self.at = self.row_of = NO_IDS  # each row's in the roster, and each of the roster's here, or -1
        self.added_at, self.added_last = NO_IDS, -1  # the sample in which it came or was replaced
        self.removals: list[tuple[int, Array]] = []  # a sample, and the ids that left in it
        self.columns = [self._column(field, each) for each, field in enumerate(kind.fields)]
        self._hidden = [ExactColumn(field, 0) for field in kind.hidden]
        self._records = np.empty(0, object)
        self._named_by: defaultdict[int, set[int]] = defaultdict(set)  # the records that name an entity
        self._stored = StoredRows([])
        self._order: Array | None = None  # of the stored rows by their ids, unless they are in that order
        self._tick = 0  # of the last write that the records reflect

    def _column(self, field: AnyField, number: int) -> ExactColumn:
        if np.dtype(field.dtype).kind in "OU":
            return TextColumn(field, number, self._book.value_json)
        return (FloatColumn if is_continuous(field) else ExactColumn)(field, number)

    @property
    def latest(self) -> int:
        """The last sample with news of it."""
        return max([self.added_last, *(each.latest for each in self.columns)])

    def refit(self, storage: Storage, roster: Roster, sample: int) -> None:
        """When the roster has changed."""
        if (rows := storage.rows(Replicated, self.kind.type)) is not self._stored:
            self._order = None if (rows.by_id[1:] > rows.by_id[:-1]).all() else rows.by_id
            before, self.ids, self._stored = self.ids, rows.ids, rows
            is_on_all = len(self.ids) == len(roster.ids) and len(before) == roster.count_before
            reorder = roster.reorder if is_on_all else Reordering(before, self.ids)
            if len(reorder.lost):
                self.removals.append((sample, reorder.lost))
            self.added_at, self._records = reorder(self.added_at, -1), reorder(self._records, None)
            for column in (*self.columns, *self._hidden):
                column.refit(reorder, self._read(column.field, reorder.new))
                column.tick = 0
            self._replace(reorder.new, sample)
        if len(self.ids) == len(roster.ids):
            self.at = self.row_of = np.arange(len(self.ids))
        else:
            self.at, self.row_of = roster.ids.searchsorted(self.ids), np.full(len(roster.ids), -1)
            self.row_of[self.at] = np.arange(len(self.ids))

    def look(self, storage: Storage, sample: int, is_thorough: bool) -> None:
        """Unless it is thorough it looks only at flags, so that what is hidden goes in the very frame."""
        if not len(self.ids) or (self.kind.is_record and not is_thorough):
            return
        for column in self.columns:
            if (is_thorough or column.field.dtype is np.bool_) and self._is_written(column):
                column.look(self._read(column.field), sample)
        for column in filter(self._is_written, self._hidden):
            before = column.values
            column.look(self._read(column.field), sample)
            self._replace(rows := np.flatnonzero(column.changed_at == sample), sample)
            if len(rows) and isinstance(before.flat[0], HeightField | TileGrid):
                for row in rows[~np.isin(identities(before[rows]), identities(column.values))]:
                    self._book.succeed(before[row], column.values[row])
        if self.kind.is_record and not (self.columns or self._hidden):
            self._look_at_objects(storage, sample)

    def _look_at_objects(self, storage: Storage, sample: int) -> None:
        """An edit to a mutable one leaves no tick, so all of those are written again, and compared."""
        kind, since = self.kind.type, self._tick if self.kind.is_immutable else 0
        if (tick := changed_at(self._stored.blocks, kind)) <= since:
            return
        is_due, self._tick = ~self._records.astype(bool), tick
        for block in self._stored.blocks:
            is_due[self.ids.searchsorted(block.entities[block.changed_rows(since, kind)])] = True
        objects = np.concatenate([storage.objects(each, kind) for each in self._stored.blocks])
        rows = np.flatnonzero(is_due)
        texts = map_distinct(self._book.component_json, objects[self._stored.by_id[rows]])
        differs = texts != self._records[rows]
        self._keep(rows[differs], texts[differs])
        self._replace(rows[differs], sample)

    def whole(self, world: World, rows: Array) -> Rows:
        """These rows, as a client that lacks them needs them."""
        kind, ids = self.kind.type, self.ids[rows]
        if self.kind.is_record and (self.columns or self._hidden):
            hook = world.resources[SaveHooks].get(kind) or (lambda world, entity, component: component)
            saved = (hook(world, each, world.get(each, kind)) for each in ids.tolist())
            self._keep(rows, np.fromiter(map(self._book.component_json, saved), object, len(ids)))
        if self.kind.is_record:
            return Rows(self.number, pack_ids(ids), [], texts_column(0, self._records[rows].tolist()))
        return Rows(self.number, pack_ids(ids), [each.packed(rows) for each in self.columns])

    def holders(self, entities: Array) -> Array:
        """The ids whose records name any of these."""
        named = self._named_by
        found = set().union(*map(named.__getitem__, named.keys() & entities.tolist())) if named else ()
        return np.array(sorted(found), np.int64)

    def forget_before(self, sample: int) -> None:
        """Once every client has been told of it."""
        self.removals = [each for each in self.removals if each[0] > sample]
        if len(self._named_by) > 4 * len(self.ids) + 4096:
            self._named_by.clear()
            rows = np.flatnonzero(self._records.astype(bool))
            self._keep(rows, self._records[rows])

    def assets(self, rows: Any = slice(None)) -> set[str]:
        """The names of those that these rows use."""
        return names_in({text for texts, _ in self._texts() for text in set(texts[rows].tolist()) if text})

    def rewrite(self, void: set[str], sample: int) -> None:
        """Has whatever names these assets written again, and sent."""
        for texts, mark in self._texts():
            stale = {text for text in set(texts.tolist()) if text and names_in([text]) & void}
            mark(np.flatnonzero(np.fromiter(map(stale.__contains__, texts), bool, len(texts))), sample)

    def _texts(self) -> Iterator[tuple[Array, Any]]:
        """Each array of JSON, with what has some of its rows written again."""
        if self.kind.is_record:
            yield self._records, partial(self._replace, forgets=True)
        yield from ((each.texts, each.mark) for each in self.columns if isinstance(each, TextColumn))

    def _replace(self, rows: Array, sample: int, forgets: bool = False) -> None:
        if len(rows):
            self.added_at[rows], self.added_last = sample, sample
            if forgets:
                self._records[rows], self._tick = None, 0

    def _keep(self, rows: Array, texts: Array) -> None:
        self._records[rows] = texts
        named = {text: found for text in set(texts.tolist()) if (found := _ENTITY.findall(text))}
        for entity, text in zip(self.ids[rows].tolist(), texts, strict=True) if named else ():
            for each in named.get(text, ()):
                self._named_by[int(each)].add(entity)

    def _is_written(self, column: ExactColumn) -> bool:
        before, column.tick = column.tick, changed_at(self._stored.blocks, column.field)
        return column.tick > before

    def _read(self, field: AnyField, rows: Array | None = None) -> Array:
        """All of its rows, or these."""
        if rows is not None and len(rows) < len(self.ids) // 256:
            values = np.empty((*field.shape, len(rows)), field.dtype)
            for block, own, here in self._stored.split(self._stored.by_id[rows]):
                values[..., here] = block.columns[field][own].T
            return values
        values = np.empty((*field.shape, len(self.ids)), field.dtype)  # in the order that `take` is quick on
        np.concatenate([each.read(field).T for each in self._stored.blocks] or [values], axis=-1, out=values)
        values = values if self._order is None else values.take(self._order, axis=-1)
        return values if rows is None else values.take(rows, axis=-1)
