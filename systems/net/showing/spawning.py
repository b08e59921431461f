"""Turns the rows that a server has sent into components, and spawns those that are alike in one call."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.animation.traces import Puppet
from vitrail.components.lifetime import Lifetime
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.columnar import Many, handle_with
from vitrail.framework.ecs.fields import EntityField
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.registry import describe
from vitrail.framework.reflection.walk import state
from vitrail.systems.net.id_sets import Array, alike, carried, places_in
from vitrail.systems.net.packing import checked, exact_from, text_places, unpack_ids
from vitrail.systems.net.protocol import Column, Rows
from vitrail.systems.net.schema import ComponentSchema
from vitrail.systems.net.showing.assets import AssetReader
from vitrail.systems.net.transport.connection import Violation

SERVER_RUN = Animator, Lifetime  # their systems must leave what happens to the server
_WORTH_A_CALL = 16  # entities with the same record


def column_values(reader: AssetReader, field: AnyField, column: Column, count: int) -> Array:
    """Checked as a game's own would be. Entities are still the server's."""
    if np.dtype(field.dtype).kind in "OU":
        values = np.fromiter((field.parse(reader.read(each)) for each in column.values), object)
        return np.asarray(values[text_places(column, count)].astype(field.dtype))
    return checked(field, exact_from(field, column.data, count))


class Added:
    """One class of component, for some entities that may be new."""

    def __init__(self, reader: AssetReader, kind: ComponentSchema, rows: Rows) -> None:
        self.kind, self._reader, self.ids = kind, reader, unpack_ids(rows.ids)
        self.columns = {
            (field := kind.fields[each.field]): column_values(reader, field, each, len(self.ids))
            for each in rows.columns[: len(kind.fields)]
        }
        if rows.records is None if kind.is_record else len(self.columns) != len(kind.fields):
            raise Violation(f"it left out part of a {kind.type.__name__}")
        # Those that name entities are written once all the entities are there.
        self._plain = {key: each for key, each in self.columns.items() if not isinstance(key, EntityField)}
        self._records = rows.records.values if rows.records and kind.is_record else []
        self._which = text_places(rows.records, len(self.ids)) if rows.records else 0 * self.ids
        self._shared: dict[int, Any] = {}
        self.is_left = np.ones(len(self.ids), bool)  # it has not been given to its entity yet

    def codes(self) -> Array:
        """Rows of equal codes can be spawned together, and those of 0 must be added afterwards.

        A record cannot be read until the entities that it names are there, and a dataclass that can change
        must share no list with another.
        """
        if not self.kind.is_record:
            return np.ones(len(self.ids), np.int64)
        can_share = self.kind.is_immutable or bool(describe(self.kind.type).columns)
        counts = np.bincount(self._which, minlength=len(self._records))
        is_shared = np.array([can_share and b'"$entity"' not in each for each in self._records], bool)
        return np.where((is_shared & (counts >= _WORTH_A_CALL))[self._which], self._which + 1, 0)

    def for_many(self, rows: Array) -> object:
        self.is_left[rows] = False
        if self.kind.is_record:
            return self._record(int(self._which[rows[0]]))
        own = {field: each[rows] for field, each in self._plain.items()}
        unsent = (each for each in describe(self.kind.type).columns.values() if each not in own)
        return Many(self.kind.type, {each: each.parse_many(each.default) for each in unsent} | own)

    def give(self, world: World, row: int, entity: int) -> None:
        """One that the entity has is changed in place, as the game may hold it."""
        kind, descriptor = self.kind, describe(self.kind.type)
        if kind.is_record:
            component = self._record(int(self._which[row]))
        else:
            own = {key.name: key.parse(each[row : row + 1].tolist()[0]) for key, each in self._plain.items()}
            component = handle_with(kind.type, own)
        # Physics takes a body's speed only from a new one.
        is_held = not kind.is_immutable and kind.type is not RigidBody and world.has(entity, kind.type)
        if is_held and descriptor.columns:
            for field in map(descriptor.columns.__getitem__, descriptor.kept["sent"]):
                field.__set__(world.get(entity, kind.type), field.__get__(component, kind.type))
        elif is_held and descriptor.form == "fields" and not isinstance(component, tuple):
            for name, value in state(descriptor, component, "sent").items():
                setattr(world.get(entity, kind.type), name, value)
        elif entity in world:
            world.add(entity, component, *[Puppet()] * (kind.type in SERVER_RUN))

    def _record(self, place: int) -> Any:
        if not self.kind.is_immutable:
            return self._reader.read(self._records[place], self.kind.type)
        if place not in self._shared:
            self._shared[place] = self._reader.read(self._records[place], self.kind.type)
        return self._shared[place]


def spawn(world: World, ids: Array, added: list[Added]) -> Iterator[tuple[Array, Array]]:
    """Gives some of the server's ids at a time, with the entities that stand for them."""
    places = [places_in(each.ids, ids) for each in added]
    codes = np.array([carried(each.codes(), own, 0) for each, own in zip(added, places, strict=True)])
    if not codes.any(axis=0).all():
        raise Violation("it spawned an entity that is not Replicated")
    for rows in sorted(alike(codes), key=lambda each: each[0]):
        kinds = np.flatnonzero(codes[:, rows[0]]).tolist()
        parts = [added[each].for_many(places[each][rows]) for each in kinds]
        if any(added[each].kind.type in SERVER_RUN for each in kinds):
            parts.append(Puppet())
        yield ids[rows], np.array(world.spawn_many(*parts, count=len(rows)), np.int64)
