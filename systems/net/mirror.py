"""A client's copy of the server's Replicated entities. Each has a slot, which is its row in these arrays."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.character import Character
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.columnar import handle_with
from vitrail.framework.ecs.fields import EntityField
from vitrail.framework.ecs.rows import Rows as RowIndex
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.framework.reflection.registry import describe
from vitrail.systems.net.connection import Violation
from vitrail.systems.net.interpolation import ServerClock, Track
from vitrail.systems.net.packing import exact_from, ids_from, is_continuous, rounded_from
from vitrail.systems.net.protocol import MAX_ENTITIES, Changes, Column, Motion, Rows
from vitrail.systems.net.schema import Kind, Schema
from vitrail.systems.net.values import ValueReader

Array = NDArray[Any]


class Mirror:
    def __init__(self, schema: Schema, files: list[Path]) -> None:
        self._kinds, self.reader = schema.kinds, ValueReader(schema.component_types, self.local, files)
        self._slots: dict[int, int] = {}  # by the server's id
        self.remote: dict[int, int] = {}  # by ours
        self._free: list[int] = []
        self._entities = np.zeros(1, np.int64)  # ours. Slot 0 is that of whatever is not known
        self._sorted: tuple[Array, Array] | None = None
        self._heard: dict[AnyField, Array] = {}  # when, so that a late datagram does no harm
        self._rows: dict[type, RowIndex] = {}
        self._tracks: dict[AnyField, Track] = {
            each: Track(each) for each in (Transform.position, Transform.rotation, Transform.scale)
        }
        self._shown: object = None
        self.predicted: Collection[int] = ()

    def local(self, remote: int) -> int:
        return int(self._entities[self._slots.get(remote, 0)])

    def clear(self, world: World) -> None:
        world.despawn_many(list(self.remote))

    def apply(self, world: World, changes: Changes) -> None:
        self.reader.begin_frame()
        for remote in ids_from(changes.spawned).tolist():
            self._spawn(world, remote)
        for rows in changes.removed:
            kind = self._kinds[rows.kind].type
            for entity in (
                each
                for each in self._entities[self._slots_of(ids_from(rows.ids))].tolist()
                if world.has(each, kind)
            ):
                world.remove(entity, kind)
        for rows in sorted(changes.added, key=lambda each: self._kinds[each.kind].type is not Transform):
            self._add(world, self._kinds[rows.kind], rows, changes.time)
        pairs = [
            each
            for each in self._entities[self._slots_of(ids_from(changes.parents))].reshape(-1, 2).tolist()
            if each[0] in world
        ]
        for child, parent in [
            *((child, 0) for child, _ in pairs),
            *pairs,
        ]:  # so that swapping two makes no loop
            world.set_parent(child, parent if parent in world else None)
        gone = [self._slots.pop(each) for each in ids_from(changes.gone).tolist() if each in self._slots]
        if gone:
            world.despawn_many(self._entities[gone])
            for entity in self._entities[gone].tolist():
                del self.remote[entity]
                world.resources[StateStack].kept.pop(entity, None)
            self._entities[gone], self._sorted = 0, None
            self._free += gone
        for rows in changes.changed:
            kind, slots = self._kinds[rows.kind], self._slots_of(ids_from(rows.ids))
            for column in rows.columns:
                self._write(
                    world,
                    kind.fields[column.field],
                    slots,
                    self._values(kind, column, len(slots)),
                    changes.time,
                    True,
                )

    def move(self, world: World, motion: Motion) -> None:
        given = motion.offsets
        offsets = np.arange(given) if isinstance(given, int) else np.frombuffer(given, "<u2").astype(np.int64)
        slots = self._slots_of(offsets + motion.first)
        for number, data in motion.columns:
            if not is_continuous(field := self._kinds[motion.kind].fields[number]):
                raise Violation(f"it rounded {field.label}")
            self._write(
                world,
                field,
                slots,
                field.parse_many(rounded_from(field, data, len(slots))),
                motion.time,
                False,
            )

    def show(self, world: World, clock: ServerClock) -> None:
        """It also undoes whatever the client's own physics or systems did to these Transforms."""
        rows, tracks = self._index(world, Transform), self._tracks
        if not self._heard.keys() & tracks or (
            (rows, self.predicted, _stamp(rows, tracks)) == self._shown
            and not any(each.is_busy for each in tracks.values())
        ):
            return
        numbers = np.where(self._heard[Transform.position] >= 0, rows.find(self._entities), -1)
        is_own = np.isin(self._entities, list(self.predicted))
        for field, track in tracks.items():
            values = track.at(clock)
            for block, own, slots in rows.split(
                numbers if field is Transform.scale else np.where(is_own, -1, numbers)
            ):
                if (block.columns[field][own] != values[slots]).any():
                    block.columns[field][own] = values[slots]
                    block.mark_written(field)
        self._shown = rows, self.predicted, _stamp(rows, tracks)

    def _spawn(self, world: World, remote: int) -> None:
        if remote in self._slots or len(self._slots) >= MAX_ENTITIES:
            raise Violation(f"it spawned an entity twice, or more than the limit of {MAX_ENTITIES:,}")
        if not self._free:
            count = len(self._entities)
            self._free, self._entities = (
                list(range(2 * count - 1, count - 1, -1)),
                np.append(self._entities, np.zeros(count, np.int64)),
            )
            self._heard = {
                field: np.append(each, np.full(count, -1.0)) for field, each in self._heard.items()
            }
            for track in self._tracks.values():
                track.grow(2 * count)
        slot, entity, self._sorted = self._free.pop(), world.spawn(), None
        world.states.keep(entity)  # only the server decides when it goes
        self._slots[remote], self._entities[slot], self.remote[entity] = slot, entity, remote
        for heard in self._heard.values():
            heard[slot] = -1

    def _add(self, world: World, kind: Kind, rows: Rows, time: float) -> None:
        slots = self._slots_of(ids_from(rows.ids))
        if kind.is_record:
            shared = (
                {each: self.reader.read(each, kind.type) for each in set(rows.records)}
                if kind.is_immutable
                else {}
            )
            components = [
                shared[each] if shared else self.reader.read(each, kind.type) for each in rows.records
            ]
        else:
            columns = {kind.fields[each.field]: self._values(kind, each, len(slots)) for each in rows.columns}
            if len(columns) != len(kind.fields):
                raise Violation(f"it left out a field of {kind.type.__name__}")
            listed = zip(*(map(field.parse, each.tolist()) for field, each in columns.items()), strict=True)
            components = [
                handle_with(kind.type, {field.name: each for field, each in zip(columns, row, strict=True)})
                for row in listed
            ]
            for field in columns.keys() & self._tracks:
                self._tracks[field].place(slots, columns[field], time)
        for field in kind.fields:
            self._heard.setdefault(field, np.full(len(self._entities), -1.0))[slots] = time
        for entity, component in zip(self._entities[slots].tolist(), components, strict=True):
            descriptor = describe(kind.type)
            if (
                descriptor.is_record
                and not (kind.is_immutable or kind.fields)
                and world.has(entity, kind.type)
            ):
                for name, value in descriptor.attributes(
                    component
                ).items():  # in place, as the game may hold it
                    setattr(world.get(entity, kind.type), name, value)
            elif entity in world:
                world.add(entity, component)

    def _values(self, kind: Kind, column: Column, count: int) -> Array:
        field = kind.fields[column.field]
        if np.dtype(field.dtype).kind in "OU":
            values = np.fromiter(map(field.parse, self.reader.read(column.values or b"")), object)
            return values[ids_from(column.data).reshape(count)].astype(field.dtype)
        rows = exact_from(field, column.data, count)
        return (
            self._entities[self._slots_of(rows)] if isinstance(field, EntityField) else field.parse_many(rows)
        )

    def _write(
        self, world: World, field: AnyField, slots: Array, values: Array, time: float, is_exact: bool
    ) -> None:
        if field not in self._heard:
            return
        heard = self._heard[field][slots]
        if field in self._tracks:
            self._tracks[field].add(slots[heard >= 0], values[heard >= 0], time, is_exact)
            return
        entities, rows = self._entities[slots], self._index(world, field.owner)
        is_news = (heard >= 0) & (heard <= time)
        self._heard[field][slots[is_news]] = time
        if field is Character.velocity:
            is_news &= ~np.isin(entities, list(self.predicted))
        for block, own, here in rows.split(np.where(is_news, rows.find(entities), -1)):
            block.columns[field][own] = values[here]
            block.mark_written(field)

    def _index(self, world: World, kind: type) -> RowIndex:
        blocks = world.resources[Storage].blocks(kind)
        self._rows[kind] = self._rows[kind].refitted(blocks) if kind in self._rows else RowIndex(blocks)
        return self._rows[kind]

    def _slots_of(self, ids: Array) -> Array:
        if self._sorted is None:
            remotes, own = (np.fromiter(each, np.int64) for each in (self._slots, self._slots.values()))
            order = remotes.argsort(kind="stable")  # they are nearly in order already
            self._sorted = np.append(remotes[order], 2**62), np.append(own[order], 0)
        known, slots = self._sorted
        places = known.searchsorted(ids).clip(0, len(known) - 1)
        return np.where(known[places] == ids, slots[places], 0)


def _stamp(rows: RowIndex, fields: Collection[AnyField]) -> int:
    return sum(each.stamp(*fields) for each in rows.blocks)
