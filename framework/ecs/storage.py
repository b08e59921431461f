"""Keeps the columns in step with esper.

esper always holds the truth about which entity has what. A change marks its entity unsettled, and
rows are made, moved and removed in bulk when columns are next needed and no loop is running.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, repeat
from typing import Any

import esper
import numpy as np

from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, GONE, PARENT, AnyField, Block, Draft, Place
from vitrail.framework.ecs.columnar import Columnar, Shared, bind
from vitrail.framework.ecs.esper_world import EsperWorld
from vitrail.framework.ecs.hierarchy import Hierarchy
from vitrail.framework.ecs.tables import TableKey, Tables, for_each, new_objects, shared_field
from vitrail.framework.errors import ArgumentError, VitrailError

_LARGE = 4096  # entities


class _Services(dict[str, Any]):
    """What systems leave for one another, and for functions that are given only a world."""

    def __missing__(self, name: str) -> Any:
        raise VitrailError(f"This needs the {name} of an App. Use app.world, and not a bare World().")


class Storage:
    def __init__(self) -> None:
        self.database = EsperWorld(on_cleared=self._forget_all)
        self.hierarchy = Hierarchy()
        self.tables = Tables(self)
        self.places: dict[int, Place] = {}
        self.unsettled: dict[int, None] = {}  # an ordered set
        self.services: dict[str, Any] = _Services()
        self.fault: ArgumentError | None = None  # of a column that a loop left invalid
        self._loops: list[object] = []
        self._is_large = self._is_released = False

    def components(self, entity: int) -> dict[type, Any]:
        return self.database.entities.get(entity, {})

    def ancestors(self, entity: int) -> Iterable[dict[type, Any]]:
        return map(self.components, self.hierarchy.ancestors(entity))

    def blocks(self, *types: type, without: tuple[type, ...] = ()) -> list[Block]:
        if self.unsettled or self.tables.holes or not self.database.is_untouched():
            self.settle()
        return self.tables.matching(types, without)

    @contextlib.contextmanager
    def loop(self) -> Iterator[list[object]]:
        """Hold every row still. Gives a list that is emptied if the hold is ended from outside."""
        loops = self._loops
        loops.append(None)
        try:
            yield loops
        finally:
            del loops[-1:]

    def end_system(self) -> None:
        """End the loops that a system left unfinished, and carry out esper's deferred deletes."""
        if self._loops:
            self._loops.clear()
            self._loops = []
        if self.database.dying:
            self.delete(list(self.database.dying))

    def raise_fault(self) -> None:
        fault, self.fault = self.fault, None
        if fault is not None:
            raise fault

    def _forget_all(self) -> None:
        for_each(self.tables.vacate, self.places.values())
        self.places, self.unsettled, self.hierarchy = {}, {}, Hierarchy()

    def adopt(self, entity: int, components: Iterable[Any]) -> None:
        """Note that an entity gained components, and claim those that are handles."""
        for component in components:
            if isinstance(component, Columnar) and isinstance(component._place, Draft):
                component._place.owner = self, entity
        self.unsettled[entity] = None

    def link(self, child: int, parent: int | None) -> None:
        self.unsettled.update(dict.fromkeys(self.hierarchy.link(child, parent)))

    def delete(self, entities: Iterable[int]) -> None:
        """Delete entities and their descendants, whether or not they are still there."""
        with self.database:
            parents, children = self.hierarchy.parents, self.hierarchy.children
            doomed, held = dict.fromkeys(entities), self.database.entities
            for root in [each for each in doomed if each in parents or each in children]:
                for entity in reversed(self.hierarchy.family(root)):
                    self.link(entity, None)
                    doomed[entity] = None
            self.database.dying.difference_update(doomed)
            for entity in filter(self.unsettled.__contains__, doomed):
                del self.unsettled[entity]
                for component in held.get(entity, {}).values():
                    if isinstance(component, Columnar):
                        bind(component, GONE)
            for_each(self.tables.vacate, map(self.places.pop, doomed, repeat(GONE)))
            for_each(esper.delete_entity, filter(held.__contains__, doomed), repeat(True))

    def settle(self) -> None:
        """Bring the columns up to date, as far as running loops allow."""
        if self.database.take_outside_changes():
            self._reconcile()
        if self._loops:
            return
        if self.unsettled:
            groups: dict[TableKey, list[int]] = {}
            for entity in self.unsettled:
                key = frozenset(self.database.entities[entity]), entity in self.hierarchy
                groups.setdefault(key, []).append(entity)
            self.unsettled = {}
            for key, entities in groups.items():
                self._rebuild_rows(key, entities)
        self.tables.compact()

    def _rebuild_rows(self, key: TableKey, entities: list[int]) -> None:
        rows = [self.database.entities[entity] for entity in entities]
        values: dict[AnyField, Any] = {ENTITY: entities}
        if key[1]:
            values[PARENT] = [self.hierarchy.parents.get(entity, 0) for entity in entities]
        handles = {}
        for kind in key[0]:
            if issubclass(kind, Columnar):
                handles[kind] = [row[kind] for row in rows]
                sources = [handle._place for handle in handles[kind]]
                values.update((field, _gather(field, sources)) for field in kind._fields.values())
            elif issubclass(kind, Shared):
                values[shared_field(kind)] = [self.tables.canonical(row[kind]) for row in rows]
        for entity in entities:
            self.tables.vacate(self.places.get(entity, GONE))
        self.append(key, entities, handles.values(), values)

    def append(
        self,
        key: TableKey,
        entities: list[int],
        handles: Collection[list[Columnar]],
        values: dict[AnyField, Any],
    ) -> None:
        """Give each entity a row, and point its handles at it."""
        places = new_objects(Place, len(entities))
        self.tables.append(key, places, values)
        self.places.update(zip(entities, places, strict=True))
        for column in handles:
            for_each(bind, column, places)
        if len(self.places) > _LARGE and not self._is_released:
            if not self._is_large:
                memory.keep_freed_arrays()
            self._is_large = True
            memory.hide(chain(places, map(self.database.entities.__getitem__, entities), *handles))

    def release(self) -> None:
        """For when the World is gone, or its App closed. After it the collector can free all of this."""
        self.database.retire()
        self._is_released = True
        if self._is_large:
            held = self.database.entities.values()
            handles = (each for row in held for each in row.values() if isinstance(each, Columnar))
            rows = (block.places for block in self.tables.matching(()))
            memory.reveal(chain(held, handles, *rows))

    def _reconcile(self) -> None:
        """The slow path: find what plain esper calls did, by looking at every entity."""
        database = self.database.entities
        changed = [entity for entity in database if entity in self.unsettled or not self._is_settled(entity)]
        faults = [fault for entity in changed for fault in self._claim(entity)]
        self.delete(sorted((self.places.keys() | self.unsettled.keys()) - database.keys()))
        if faults:
            raise ArgumentError(faults[0])

    def _is_settled(self, entity: int) -> bool:
        place, components = self.places.get(entity, GONE), self.database.entities[entity]
        if place.block is None or components.keys() != place.block.types:
            return False
        for kind, component in components.items():
            if isinstance(component, Columnar):
                if component._place is not place:
                    return False
            elif (
                isinstance(component, Shared)
                and component != place.block.columns[shared_field(kind)][place.row]
            ):
                return False
        return True

    def _claim(self, entity: int) -> Iterator[str]:
        """Take over the handles that esper gave an entity. Takes back, and names, any it cannot have."""
        components = self.database.entities[entity]
        for kind, handle in list(components.items()):
            if isinstance(handle, Columnar) and (fault := self._claim_handle(entity, kind, handle)):
                with self.database:
                    esper.remove_component(entity, kind)
                yield f"The {type(handle).__name__} that esper gave to entity {entity} was taken off: {fault}"
        self.adopt(entity, components.values())

    def _claim_handle(self, entity: int, kind: type, handle: Columnar) -> str | None:
        owner = handle._place.locate()
        if kind is not type(handle):
            return "a Columnar cannot have a type alias."
        if owner is None:
            return None if isinstance(handle._place, Draft) else "its own entity is gone. Make a new one."
        if owner != (self, entity):
            if owner[0] is not self or self.database.entities.get(owner[1], {}).get(kind) is handle:
                return f"it belongs to entity {owner[1]}. Give each entity its own."
            bind(handle, Draft(handle._values()))
        return None


def _gather(field: AnyField, places: list[Any]) -> Any:
    values = [
        place.values[field.name] if place.block is None else place.block.columns[field][place.row]
        for place in places
    ]
    return np.fromiter(values, object, len(values)) if field.dtype is object else values
