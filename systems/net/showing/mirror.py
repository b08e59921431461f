"""A client's copy of the server's Replicated entities."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vitrail.components.animation.animator import ClipEvent, ClipFinished
from vitrail.components.animation.traces import Puppet
from vitrail.components.physics.character import Character
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField, Block, changed_at
from vitrail.framework.ecs.fields import EntityField
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.systems.net.id_sets import NO_IDS, Array, are_in
from vitrail.systems.net.packing import numbers_from, unpack_ids
from vitrail.systems.net.protocol import Changes, Moment
from vitrail.systems.net.schema import POSE, Schema
from vitrail.systems.net.showing.assets import AssetReader
from vitrail.systems.net.showing.clock import PlaybackClock
from vitrail.systems.net.showing.despawning import Despawner
from vitrail.systems.net.showing.slots import Slots
from vitrail.systems.net.showing.spawning import SERVER_RUN, Added, column_values, spawn
from vitrail.systems.net.showing.tracks import FieldTrack


class Jump(NamedTuple):
    """Between two of the server's frames, these jump, go or change parents."""

    start: float
    end: float
    ids: Array


class Mirror:
    def __init__(self, schema: Schema, files: list[Path]) -> None:
        self._kinds, self.slots, self.despawner = schema.kinds, Slots(), Despawner()
        self.reader = AssetReader(schema.component_types, self._named, files)
        self._leaving = NO_IDS  # in the moment that is being applied. No field is made to name them
        self.tracks = {field: FieldTrack(field, self.slots) for field in POSE}
        self.predicted: Collection[int] = ()  # their Transforms are the player's own to move
        self.reparented: set[int] = set()  # those of them that have a new parent, and so start afresh
        self._heard: dict[AnyField, Array] = {}  # when, so that a late datagram does no harm. -1 is never
        self._plan: tuple[object, list[list[tuple[Block, Array, Array | slice]]]] = None, []
        self._shown: dict[AnyField, tuple[object, Array, int]] = {}

    def clear(self, world: World) -> None:
        self.despawner.begin_frame(world)
        self.despawner.despawn(world, np.fromiter(self.slots.remote, np.int64))

    def abandon(self) -> None:
        """A moment has failed half way, so its Transforms are not shown again."""
        self._heard.clear()
        self._plan = None, []

    def apply(self, world: World, moment: Moment) -> None:
        self.reader.begin_moment()
        self.reader.take(moment.assets)
        if (changes := moment.changes) is not None:
            self._leaving = unpack_ids(changes.gone)
            self._add(world, changes, moment.time)
            leaving, self._leaving = self._leaving, NO_IDS
            self._remove(world, changes)
            self._set_parents(world, changes)
            for each in changes.played:
                if (entity := self.slots.local(each.entity)) and each.mark is None:
                    world.events.emit(ClipFinished(entity, each.clip, each.layer))
                elif entity and each.mark is not None:
                    world.events.emit(ClipEvent(entity, each.clip, each.mark, each.layer))
                self.despawner.named.add(entity)
            if len(leaving):
                self.despawner.despawn(world, self.slots.close(leaving))
            for rows in changes.changed:
                kind, ids = self._kinds[rows.kind], unpack_ids(rows.ids)
                for field, column in ((kind.fields[each.field], each) for each in rows.columns):
                    values = column_values(self.reader, field, column, len(ids))
                    self.write(world, moment.time, field, ids, values)
        self.reader.forget(moment.forgotten)

    def write(self, world: World, time: float, field: AnyField, ids: Array, values: Array) -> None:
        """Some entities' values of a field that is not a Transform's."""
        slots, times = self.slots.find(ids), self._times(field)
        entities, rows = self.slots.entities[slots], world.resources[Storage].rows(field.owner)
        is_news = (times[slots] >= 0) & (times[slots] <= time)
        # Just after, so that a rounded value does not follow an exact one of the same time.
        times[slots[is_news]] = np.nextafter(time, np.inf)
        if field is Character.velocity:
            is_news &= ~np.isin(entities, list(self.predicted))
        if isinstance(field, EntityField):
            values = np.where(are_in(self._leaving, values), 0, self.slots.entities[self.slots.find(values)])
        for block, own, here in rows.split(np.where(is_news, rows.find(entities), -1)):
            block.columns[field][own] = values[here]
            block.mark_written(field, own)

    def move(self, world: World, clock: PlaybackClock, jumps: list[Jump]) -> None:
        """While some are about to jump, their whole trees wait as they were.

        Otherwise, for a part of a frame, a parent would carry its child to where that has never been.
        """
        held = self.slots.families(np.concatenate([each.ids for each in jumps])) if jumps else NO_IDS
        for track in self.tracks.values():
            track.advance(clock, held, jumps[0].start if jumps else 0)
        self.show(world)
        self.reparented &= set(self.predicted)

    def show(self, world: World, only_animated: bool = False) -> None:
        """It also undoes whatever the client's own physics, clips or systems did to these Transforms."""
        rows = world.resources[Storage].rows(Transform)
        own = [each for each in self.predicted if each not in self.reparented]
        if (key := (rows, self.slots.version, own)) != self._plan[0]:
            entities = self.slots.entities
            numbers = np.where(self._times(Transform.position) >= 0, rows.find(entities), -1)
            others = np.where(np.isin(entities, own), -1, numbers)
            self._plan = key, [rows.split(each) for each in (others, others, numbers)]
        for (field, track), parts in zip(self.tracks.items(), self._plan[1], strict=True):
            plan, values, tick = self._shown.get(field, (None, None, 0))
            if plan is self._plan and values is track.values and tick == changed_at(rows.blocks, field):
                continue
            for block, places, slots in parts:
                if not only_animated or block.linked or Puppet in block.types:
                    wanted, column = track.values[:, slots], block.columns[field].T
                    if (differs := column.take(places, axis=1) != wanted).any():
                        for part, each in zip(column, wanted, strict=True):
                            part[places] = each
                        block.mark_written(field, places[differs.any(axis=0)])
            if not only_animated:
                self._shown[field] = self._plan, track.values, changed_at(rows.blocks, field)

    def _add(self, world: World, changes: Changes, time: float) -> None:
        added = [Added(self.reader, self._kinds[each.kind], each) for each in changes.added]
        if len(ids := unpack_ids(changes.spawned)):
            slots = self.slots.open(ids)
            for field in list(self._heard):
                self._times(field)[slots] = -1
            for some, entities in spawn(world, ids, added):
                self.slots.fill(some, entities)
                # Only the server decides when they go.
                world.resources[StateStack].kept.update(dict.fromkeys(entities.tolist()))
        for each in sorted(added, key=lambda each: each.kind.type is not Transform):
            slots = self.slots.find(each.ids)
            for row in np.flatnonzero(each.is_left & (slots > 0)).tolist():
                each.give(world, row, int(self.slots.entities[slots[row]]))
        for each in added:
            is_known = (slots := self.slots.find(each.ids)) > 0
            for field in each.kind.fields:
                is_link = isinstance(field, EntityField) and field in each.columns
                self._times(field)[slots[is_known]] = time if is_link else np.nextafter(time, np.inf)
                if is_link:
                    self.write(world, time, field, each.ids, each.columns[field])
                elif field in self.tracks:
                    self.tracks[field].place(slots[is_known], each.columns[field][is_known], time)

    def _remove(self, world: World, changes: Changes) -> None:
        for rows in changes.removed:
            kind = self._kinds[rows.kind].type
            for entity in self.slots.entities[self.slots.find(unpack_ids(rows.ids))].tolist():
                if world.has(entity, kind):
                    world.remove(entity, kind)
                if world.has(entity, Puppet) and not any(world.has(entity, each) for each in SERVER_RUN):
                    world.remove(entity, Puppet)

    def _set_parents(self, world: World, changes: Changes) -> None:
        if changes.parents:
            slots = self.slots.find(numbers_from(changes.parents)).reshape(-1, 2)
            pairs = [each for each in self.slots.entities[slots].tolist() if each[0] in world]
            for child, _ in pairs:  # first, so that a swap makes no loop
                world.set_parent(child, None)
            for child, parent in pairs:
                world.set_parent(child, parent if parent in world else None)
            self.slots.link(*slots.T)
            self.reparented.update(child for child, _ in pairs if child in self.predicted)

    def _named(self, remote: int) -> int:
        is_leaving = len(self._leaving) and remote in self._leaving
        return 0 if is_leaving else self.slots.local(remote)

    def _times(self, field: AnyField) -> Array:
        times = self._heard.get(field, np.empty(0))
        if more := len(self.slots.entities) - len(times):
            self._heard[field] = times = np.append(times, np.full(more, -1.0))
        return times
