"""Keeps the columns in step with esper.

esper always holds the truth about which entity has what. A change marks its entity unsettled, and
rows are made, moved and removed in bulk when columns are next needed and no loop is running.
"""

import contextlib
import operator
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, TypeVar

import esper
import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, GONE, PARENT, AnyField, Block, Draft, Place
from vitrail.framework.ecs.columnar import Columnar, Shared, bind, detach, place_of
from vitrail.framework.ecs.esper_world import EsperWorld
from vitrail.framework.ecs.hierarchy import Hierarchy
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.loans import Loans
from vitrail.framework.ecs.name import Name, NameIndex
from vitrail.framework.ecs.resources import Resources
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.tables import TableKey, Tables, for_each, new_objects, shared_field
from vitrail.framework.errors import ArgumentError, MissingError, WarnOnce
from vitrail.framework.reflection.registry import Transient

R = TypeVar("R")

_LARGE = 4096  # entities
_WORTH_A_WARNING = 10_000  # entities, which take half a frame to look through


def entity_id(entity: Any) -> int:
    if type(entity) is int:
        return entity
    if type(entity) is EntityId:
        return int(entity)
    if isinstance(entity, bool) or not isinstance(entity, int | np.integer):
        checks.refuse("An entity", "the id that spawn() returned", entity)
    return operator.index(entity)


class Storage(Transient):
    """A resource of every world, through which built-in systems reach whole blocks."""

    def __init__(self, resources: Resources) -> None:
        self.database = EsperWorld(on_cleared=self._forget_all)
        self.hierarchy, self.tables, self.names = Hierarchy(), Tables(self), NameIndex(self.database)
        self.places: dict[int, Place] = {}
        self.unsettled: dict[int, None] = {}  # an ordered set
        self.row_indexes: dict[type, Rows] = {}  # for `gather` and `scatter`
        self.fault: ArgumentError | None = None  # of a column that a loop left invalid
        self.loops: list[object] = []  # those over columns that are running
        self.loans = Loans()
        self.restores = 0  # of checkpoints, so that a loop can tell that the world has changed under it
        self.revivals = 0  # loads that gave ids out a second time
        self._revived: dict[int, int] = {}  # each such id, and the last of those loads that gave it
        # A resource may hold the World, and the World's finaliser holds this, so this must not hold them.
        self._resources = weakref.ref(resources)
        self._is_large = self._is_released = False
        self._warn = WarnOnce()

    def __contains__(self, entity: object) -> bool:
        return entity in self.database.entities and entity not in self.database.dying

    def alive(self, entity: Any) -> int:
        if (found := entity_id(entity)) not in self:
            raise MissingError(
                f"Entity {entity} is not in the world: it was despawned, or never spawned here. "
                "Check `entity in world` first."
            )
        return found

    def resource(self, kind: type[R]) -> R | None:
        resources = self._resources()
        return None if resources is None else resources.get(kind)

    def named(self, within: int | None, fences: Collection[type] = ()) -> Iterator[tuple[str, int]]:
        return self.names.named(self.hierarchy, within, fences)

    def objects(self, block: Block, kind: type) -> NDArray[Any]:
        """Each row's component of one class. The array is shared, and must not be written."""

        def gather() -> NDArray[Any]:
            rows = map(self.database.entities.__getitem__, block.read(ENTITY).tolist())
            return np.fromiter(map(itemgetter(kind), rows), object, len(block))

        return block.copy_of(kind, block.version(ENTITY), gather)

    def components(self, entity: int) -> dict[type, Any]:
        return self.database.entities.get(entity, {})

    def ids(self, block: Block) -> list[int]:
        """Each row's id, as a game is given it. The list is shared, and must not be changed."""

        def mark() -> list[int]:
            with memory.collector_paused():
                return list(map(EntityId, block.read(ENTITY).tolist()))

        return block.copy_of(EntityId, block.version(ENTITY), mark)

    def ancestors(self, entity: int) -> Iterable[dict[type, Any]]:
        return map(self.components, self.hierarchy.ancestors(entity))

    def blocks(self, *types: type, without: tuple[type, ...] = ()) -> list[Block]:
        if self.unsettled or self.tables.holes or not self.database.is_untouched():
            self.settle()
        return self.tables.matching(types, without)

    @contextlib.contextmanager
    def loop(self) -> Iterator[list[object]]:
        """Hold every row still. Gives a list that is emptied if the hold is ended from outside."""
        loops = self.loops
        loops.append(None)
        try:
            yield loops
        finally:
            del loops[-1:]

    def end_system(self) -> None:
        """End the loops that a system left unfinished, and carry out esper's deferred deletes."""
        if self.loops:
            self.loops.clear()
            self.loops = []
        if self.loans:
            self.loans.mark_writes()
        if self.database.dying:
            self.delete(list(self.database.dying))

    def raise_fault(self) -> None:
        fault, self.fault = self.fault, None
        if fault is not None:
            raise fault

    def _forget_all(self) -> None:
        for_each(self.tables.vacate, self.places.values())
        self.places, self.unsettled = {}, {}
        self.hierarchy.assign({}, {})

    def adopt(self, entity: int, components: Iterable[Any]) -> None:
        """Note that an entity gained components, and claim those that are handles."""
        for component in components:
            if isinstance(component, Columnar) and isinstance(place := place_of(component), Draft):
                place.owner = self, entity
            elif type(component) is Name:
                self.names.add([entity])
        self.unsettled[entity] = None

    def create(self, entities: Mapping[int, Iterable[Any]]) -> None:
        """Make entities with these ids, which no living one has. The caller adopts their components."""
        old = list(filter(self.database.next_id.__gt__, entities))
        self.database.create(entities)
        if old:
            self.revivals += 1
            self._revived.update(dict.fromkeys(old, self.revivals))

    def revived_since(self, revivals: int) -> NDArray[np.int64]:
        ids, loads = (np.fromiter(each, np.int64) for each in (self._revived, self._revived.values()))
        return ids[loads > revivals]

    def note_replaced(self, entity: int) -> None:
        """It has a new object for a component that has no column, so its row can stay where it is."""
        if (block := self.places.get(entity, GONE).block) is not None:
            block.writes[ENTITY] += 1
        self.names.add([entity])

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
            self.reconcile()
        if self.loops:
            return
        if self.unsettled:
            groups: dict[TableKey, list[int]] = {}
            for entity in self.unsettled:
                key = frozenset(self.database.entities[entity]), entity in self.hierarchy
                groups.setdefault(key, []).append(entity)
            self.unsettled = {}
            for key, entities in groups.items():
                self.make_rows(key, entities)
        self.tables.compact()

    def make_rows(self, key: TableKey, entities: list[int], given: Mapping[AnyField, Any] = {}) -> None:
        """Give entities rows in one table, in place of any that they had. Some columns may be `given`."""
        rows = list(map(self.database.entities.__getitem__, entities))
        values: dict[AnyField, Any] = {ENTITY: entities, **given}
        if key[1]:
            values[PARENT] = list(map(self.hierarchy.parents.get, entities, repeat(0)))
        handles = []
        for kind in key[0]:
            if issubclass(kind, Columnar):
                handles.append(list(map(itemgetter(kind), rows)))
                missing = [field for field in kind._fields.values() if field not in given]
                sources = list(map(place_of, handles[-1])) if missing else []
                values.update((field, _gather(field, sources)) for field in missing)
            elif issubclass(kind, Shared) and shared_field(kind) not in given:
                values[shared_field(kind)] = [self.tables.canonical(row[kind]) for row in rows]
        for_each(self.tables.vacate, filter(None, map(self.places.get, entities)))
        self.append(key, entities, handles, values)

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

    def release_with(self, world: object) -> None:
        """`release()` is then called, once, when the World is gone, if its App has not done so on closing."""
        self.release = weakref.finalize(world, self._release)
        self.release.atexit = False

    def _release(self) -> None:
        """After this the collector can free everything."""
        self.database.retire()
        self._is_released = True
        for block in self.tables.matching(()):
            block.forget_copies()  # the collector does not look into an array of objects
        if self._is_large:
            held = self.database.entities.values()
            handles = (each for row in held for each in row.values() if isinstance(each, Columnar))
            rows = (block.places for block in self.tables.matching(()))
            memory.reveal(chain(held, handles, *rows))

    def reconcile(self) -> None:
        """The slow path: find what plain esper calls did, by looking at every entity."""
        database = self.database.entities
        changed = [entity for entity in database if entity in self.unsettled or not self._is_settled(entity)]
        faults = [fault for entity in changed for fault in self._claim(entity)]
        self.delete(sorted((self.places.keys() | self.unsettled.keys()) - database.keys()))
        self.names.rebuild()
        for block in self.tables.matching(()):
            block.writes[ENTITY] += 1  # as in `note_replaced`, since any component may have been
        if faults:
            raise ArgumentError(faults[0])
        if len(database) - len(changed) >= _WORTH_A_WARNING:
            self._warn(
                f"A bare esper call changed a world of over {_WORTH_A_WARNING:,} entities, so they all had "
                "to be looked through, as they will after each such call. Use world.spawn(), add(), remove() "
                "and despawn(), whose cost does not grow with the world."
            )

    def _is_settled(self, entity: int) -> bool:
        place, components = self.places.get(entity, GONE), self.database.entities[entity]
        if place.block is None or components.keys() != place.block.types:
            return False
        for kind, component in components.items():
            if isinstance(component, Columnar):
                if place_of(component) is not place:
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
        owner = place_of(handle).locate()
        if kind is not type(handle):
            return "a Columnar cannot have a type alias."
        if owner is None:
            return None if isinstance(place_of(handle), Draft) else "its own entity is gone. Make a new one."
        if owner != (self, entity):
            if owner[0] is not self or self.database.entities.get(owner[1], {}).get(kind) is handle:
                return f"it belongs to entity {owner[1]}. Give each entity its own."
            detach(handle)
        return None


def _gather(field: AnyField, places: list[Any]) -> Any:
    values = [
        place.values[field.name] if place.block is None else place.block.columns[field][place.row]
        for place in places
    ]
    return np.fromiter(values, object, len(values)) if field.dtype is object else values
