"""What has changed among a server's Replicated entities since its last update. It is worked out once for all.

A float that keeps changing goes rounded, in datagrams. When it stops, its exact value goes in a frame, which
is sure to arrive. So nothing is kept for each client, and what is still costs nothing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.net import Replicated
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block
from vitrail.framework.ecs.fields import EntityField, identities
from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import NetworkError
from vitrail.framework.reflection.data import SaveHooks
from vitrail.systems.net.connection import MAX_DATAGRAM
from vitrail.systems.net.packing import exact_bytes, ids_bytes, ids_from, is_continuous, rounded
from vitrail.systems.net.protocol import MAX_ENTITIES, Changes, Column, Motion, Rows, encode
from vitrail.systems.net.schema import Kind, Schema
from vitrail.systems.net.values import ValueWriter

Array = NDArray[Any]


class _Table:
    """One class's values as they were last sent, in the order of the ids."""

    def __init__(self, number: int, kind: Kind) -> None:
        self.number, self.kind = number, kind
        self.ids, self.moving = (
            np.empty(0, np.int64),
            np.empty(0, np.int64),
        )  # the latter has a bit for each field
        self.columns: dict[Any, Array] = {}
        self._order: Any = slice(None)
        self._layout: object = None
        self._stamps: dict[Any, int] = {}

    def watch(self, world: World, writer: ValueWriter, changes: Changes, alive: Array) -> Iterator[bytes]:
        """Adds to the changes, and gives the datagrams."""
        kind, storage = self.kind, world.resources[Storage]
        blocks, before = storage.blocks(Replicated, kind.type), self.ids
        kept: Any = slice(None)  # which rows were here before, and where
        was: Any = kept
        is_new = np.zeros(len(before), bool)
        if (layout := [(each, each.layout) for each in blocks]) != self._layout:
            ids = _joined(blocks, ENTITY)
            self._order = slice(None) if (np.diff(ids) > 0).all() else ids.argsort()
            self._layout, self._stamps, self.ids = layout, {}, ids[self._order]
            _, kept, was = np.intersect1d(self.ids, before, True, return_indices=True)
            is_new, moving, self.moving = np.ones(len(ids), bool), self.moving, np.zeros(len(ids), np.int64)
            is_new[kept], self.moving[kept] = False, moving[was]
            if len(lost := np.intersect1d(np.delete(before, was), alive, True)):
                changes.removed.append(Rows(self.number, ids_bytes(lost)))

        def differing(key: Any, stamp: int | None, read: Any) -> Any:
            if stamp is not None and self._stamps.get(key) == stamp:
                return False
            old, now, found = self.columns.get(key), read()[self._order], np.zeros(len(self.ids), bool)
            self.columns[key], self._stamps[key] = now, stamp or 0
            if old is not None:
                found[kept] = _differ(now[kept], old[was], by_identity=stamp is not None)
            return found

        def column(field: AnyField) -> Any:
            return differing(
                field, sum(each.writes[field] for each in blocks), lambda: _joined(blocks, field)
            )

        if not kind.fields and not kind.hidden:

            def objects() -> Array:
                return np.concatenate(
                    [np.empty(0, object), *(storage.objects(each, kind.type) for each in blocks)]
                )

            if kind.is_immutable:
                is_new |= differing(
                    kind.type, sum(each.version(ENTITY) + each.stamp(ENTITY) for each in blocks), objects
                )
            else:
                is_new |= differing(
                    kind.type, None, lambda: np.fromiter(map(writer.component_json, objects()), object)
                )
        for field in kind.hidden:
            is_new |= column(field)
        changed, floats = np.zeros(len(self.ids), np.int64), 0
        for bit, field in enumerate(kind.fields):
            floats |= is_continuous(field) << bit
            if (found := column(field)) is not False:
                changed |= found.astype(np.int64) << bit
            if isinstance(field, EntityField) and changes.spawned:  # a client had nothing for these to name
                changed |= np.isin(self.columns[field], ids_from(changes.spawned)).astype(np.int64) << bit
        exact, self.moving = (
            ((changed & ~floats) | (self.moving & ~changed)) * ~is_new,
            (changed & floats) * ~is_new,
        )
        if is_new.any():
            changes.added.append(self.whole(world, writer, np.flatnonzero(is_new)))
        for rows, fields in self._by_fields(exact):
            changes.changed.append(self._rows(writer, rows, fields))
        for rows, fields in self._by_fields(self.moving):
            yield from self._motion(changes.time, rows, fields)

    def whole(self, world: World, writer: ValueWriter, rows: Array) -> Rows:
        kind = self.kind.type
        if not self.kind.is_record:
            return self._rows(writer, rows, list(range(len(self.kind.fields))))
        hook, entities = world.resources[SaveHooks].get(kind), self.ids[rows].tolist()
        components = [
            hook(world, each, world.get(each, kind)) if hook else world.get(each, kind) for each in entities
        ]
        written = {
            key: writer.component_json(each)
            for key, each in dict(zip(map(id, components), components, strict=True)).items()
        }
        return Rows(self.number, ids_bytes(self.ids[rows]), [], [written[id(each)] for each in components])

    def _by_fields(self, bits: Array) -> Iterator[tuple[Array, list[int]]]:
        rows = np.flatnonzero(bits)
        groups = (
            []
            if not len(rows)
            else [rows]
            if (bits[rows] == bits[rows[0]]).all()
            else [rows[each] for each in equal_runs(bits[rows])]
        )
        return (
            (own, [bit for bit in range(len(self.kind.fields)) if bits[own[0]] >> bit & 1]) for own in groups
        )

    def _rows(self, writer: ValueWriter, rows: Array, numbers: list[int]) -> Rows:
        columns = []
        for number in numbers:
            values = self.columns[field := self.kind.fields[number]][rows]
            if values.dtype.kind in "OU":
                _, firsts, which = np.unique(
                    identities(values) if values.dtype == object else values,
                    return_index=True,
                    return_inverse=True,
                )
                columns.append(Column(number, ids_bytes(which), writer.values_json(values[firsts].tolist())))
            else:
                columns.append(Column(number, exact_bytes(field, values)))
        return Rows(self.number, ids_bytes(self.ids[rows]), columns)

    def _motion(self, time: float, rows: Array, numbers: list[int]) -> Iterator[bytes]:
        chosen: Any = slice(None) if len(rows) == len(self.ids) else rows
        parts = [
            (each, *rounded(self.kind.fields[each], self.columns[self.kind.fields[each]][chosen]))
            for each in numbers
        ]
        room = MAX_DATAGRAM - 32 - sum(len(head) + 8 for _, head, _ in parts)
        ids, start = self.ids[chosen], 0
        is_a_run = ids[-1] - ids[0] == len(ids) - 1
        most = room // (2 * (not is_a_run) + sum(items[:1].nbytes for _, _, items in parts))
        while start < len(ids) and most > 0:
            first = int(ids[start])
            stop = min(start + most, int(ids.searchsorted(first + 2**16)))
            columns = [(number, head + items[start:stop].tobytes()) for number, head, items in parts]
            offsets = stop - start if is_a_run else (ids[start:stop] - first).astype("<u2").tobytes()
            yield encode(Motion(time, self.number, first, offsets, columns))
            start = stop


class Watch:
    def __init__(self, schema: Schema) -> None:
        self._tables = [_Table(*each) for each in enumerate(schema.kinds)]
        self._ids, self._parents = np.empty((2, 0), np.int64)
        self._stamp: object = None

    def update(self, world: World, writer: ValueWriter, time: float) -> tuple[Changes | None, list[bytes]]:
        blocks, changes = world.resources[Storage].blocks(Replicated), Changes(time)
        if (
            stamp := [(each, each.stamp(PARENT) if each.linked else each.layout) for each in blocks]
        ) != self._stamp:
            self._stamp = stamp
            self._watch_entities(blocks, changes)
        datagrams: list[bytes] = []
        for table in self._tables:
            try:
                datagrams += table.watch(world, writer, changes, self._ids)
            except ValueError as error:
                raise NetworkError(f"A {table.kind.type.__name__} cannot be sent: {error}.") from None
        return None if changes == Changes(time) else changes, datagrams

    def everything(self, world: World, writer: ValueWriter, time: float) -> Changes:
        """For a player who joins just after an update."""
        added = [
            each.whole(world, writer, np.arange(len(each.ids))) for each in self._tables if len(each.ids)
        ]
        return Changes(
            time, ids_bytes(self._ids), b"", _pairs(self._ids, self._parents, self._parents > 0), [], added
        )

    def _watch_entities(self, blocks: list[Block], changes: Changes) -> None:
        order = (ids := _joined(blocks, ENTITY)).argsort()
        if len(ids) > MAX_ENTITIES:
            raise NetworkError(
                f"There are {len(ids):,} Replicated entities, and the limit is {MAX_ENTITIES:,}."
            )
        parents = np.concatenate(
            [
                ids[:0],
                *(each.read(PARENT) if each.linked else np.zeros(len(each), np.int64) for each in blocks),
            ]
        )
        ids, parents, before = ids[order], parents[order], np.zeros(len(ids), np.int64)
        parents *= np.isin(parents, ids) if parents.any() else 0
        _, kept, was = np.intersect1d(ids, self._ids, True, return_indices=True)
        before[kept] = self._parents[was]
        changes.spawned, changes.gone = ids_bytes(np.delete(ids, kept)), ids_bytes(np.delete(self._ids, was))
        changes.parents, self._ids, self._parents = _pairs(ids, parents, parents != before), ids, parents


def _pairs(ids: Array, parents: Array, chosen: Array) -> bytes:
    return ids_bytes(np.column_stack([ids[chosen], parents[chosen]]))


def _joined(blocks: list[Block], field: AnyField) -> Array:
    parts = [each.read(field) for each in blocks]
    return (
        parts[0].copy("K")
        if len(parts) == 1
        else np.concatenate([np.empty((0, *field.shape), field.dtype), *parts])
    )


def _differ(now: Array, before: Array, by_identity: bool) -> Array:
    if now.dtype == object and by_identity:
        return np.asarray(identities(now) != identities(before))
    return np.asarray(np.logical_or.reduce((now != before).T) if now.ndim > 1 else now != before)
