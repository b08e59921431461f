"""Owns a world's entities, and keeps their columns.

A change marks its entity unsettled, and rows are made, moved and removed in bulk when columns are next
needed and no loop is running. So a spawn costs no numpy call, and a loop never sees its rows move.
"""

import contextlib
import operator
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, GONE, PARENT, AnyField, Block, Draft, Place, carry_ticks
from vitrail.framework.ecs.columnar import Columnar, Shared, bind, columns_of, detach
from vitrail.framework.ecs.database import EntityDatabase
from vitrail.framework.ecs.hierarchy import Hierarchy
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.loans import Loans
from vitrail.framework.ecs.name import Name, NameIndex
from vitrail.framework.ecs.resources import Resources
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.tables import TableKey, Tables, for_each, new_objects, shared_field
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.reflection.registry import Transient

R = TypeVar("R")

_LARGE = 4096  # entities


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
        self.database, self.hierarchy, self.tables = EntityDatabase(), Hierarchy(), Tables(self)
        self.names = NameIndex(self.database, self.hierarchy)
        self.places: dict[int, Place] = {}
        self.unsettled: dict[int, None] = {}  # an ordered set
        self.postponed: list[Callable[[], None]] = []  # what esper's calls leave for the next `settle`
        self.fault: ArgumentError | None = None  # of a column that a loop left invalid
        self.loops: list[object] = []  # those over columns that are running
        self.loans = Loans()
        self.restored_at = 0  # the tick of the last restore, which writes into plain objects with no word
        # A resource may hold the World, and the World's finaliser holds this, so this must not hold them.
        self._resources = weakref.ref(resources)
        self._is_large = self._is_released = False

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

    def objects(self, block: Block, kind: type) -> NDArray[Any]:
        """Each row's component of one class. The array is shared, and must not be written."""

        def gather() -> NDArray[Any]:
            rows = map(self.database.entities.__getitem__, block.read(ENTITY).tolist())
            return np.fromiter(map(itemgetter(kind), rows), object, len(block))

        # Features share the block's cache, and the class alone is a name that one of them may well choose.
        return block.cached((Storage, kind), block.changed_at(kind), gather)

    def components(self, entity: int) -> dict[type, Any]:
        return self.database.entities.get(entity, {})

    def ids(self, block: Block) -> list[int]:
        """Each row's id, as a game is given it. The list is shared, and must not be changed."""

        def mark() -> list[int]:
            with memory.collector_paused():
                return list(map(EntityId, block.read(ENTITY).tolist()))

        return block.cached(EntityId, block.layout, mark)

    def ancestors(self, entity: int) -> Iterable[dict[type, Any]]:
        return map(self.components, self.hierarchy.ancestors(entity))

    def blocks(self, *types: type, without: tuple[type, ...] = ()) -> list[Block]:
        if self.unsettled or self.tables.holes or self.postponed:
            self.settle()
        return self.tables.matching(types, without)

    def rows(self, *types: type, linked: bool = False) -> Rows:
        """The rows that have these classes, and with `linked` a parent or a child.

        It is the same object until any of them comes or goes, so it serves as the key of a cache.
        """
        blocks = [each for each in self.blocks(*types) if each.linked] if linked else self.blocks(*types)
        if (rows := self.tables.rows.get((types, linked))) is None or not rows.fits(blocks):
            rows = self.tables.rows[types, linked] = Rows(blocks)
        return rows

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
            self.delete(self.database.dying)

    def raise_fault(self) -> None:
        fault, self.fault = self.fault, None
        if fault is not None:
            raise fault

    def spawn(self, components: dict[type, Any]) -> int:
        entity = self.database.create(components)
        self.adopt(entity, components.values())
        return entity

    def add(self, entity: int, kind: type, component: Any) -> None:
        """Give it a component, in place of any of that class. A handle must belong to no entity."""
        replaced = self.database.entities[entity].get(kind)
        if isinstance(replaced, Columnar):
            bind(replaced, GONE)
        self.database.put(entity, kind, component)
        # A row that lacks the class is marked when it moves to a block that has it.
        if (place := self.places.get(entity, GONE)).block is not None and kind in place.block.types:
            for column in columns_of(kind):
                place.block.mark_written(column, place.row)
        if replaced is None or isinstance(component, Columnar | Shared):
            self.adopt(entity, [component])
        else:  # it has no column, so its row can stay where it is
            self.names.add([entity])

    def remove(self, entity: int, kind: type) -> Any:
        """Take a component off. A handle keeps its values."""
        component = self.database.take(entity, kind)
        if isinstance(component, Columnar):
            detach(component)
        self.unsettled[entity] = None
        return component

    def adopt(self, entity: int, components: Iterable[Any]) -> None:
        """Note that an entity gained components, and claim those that are handles."""
        for component in components:
            if isinstance(component, Columnar) and isinstance(place := component.storage_place, Draft):
                place.owner = self, entity
            elif type(component) is Name:
                self.names.add([entity])
        self.unsettled[entity] = None

    def link(self, child: int, parent: int | None) -> None:
        self.unsettled.update(dict.fromkeys(self.hierarchy.link(child, parent)))

    def delete(self, entities: Iterable[int]) -> None:
        """Delete entities and their descendants, whether or not they are still there."""
        parents, children = self.hierarchy.parents, self.hierarchy.children
        doomed, held = dict.fromkeys(entities), self.database.entities
        for root in [each for each in doomed if each in parents or each in children]:
            for entity in reversed(self.hierarchy.family(root)):
                self.link(entity, None)
                doomed[entity] = None
        self.database.dying.difference_update(doomed)
        for entity in filter(self.unsettled.__contains__, doomed):
            del self.unsettled[entity]
            for component in held[entity].values():
                if isinstance(component, Columnar):
                    bind(component, GONE)
        for_each(self.tables.vacate, map(self.places.pop, doomed, repeat(GONE)))
        self.database.delete(doomed)

    def settle(self) -> None:
        """Bring the columns up to date, as far as running loops allow."""
        while self.postponed:
            self.postponed.pop(0)()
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
                sources = [each.storage_place for each in handles[-1]] if missing else []
                values.update((field, _gather(field, sources)) for field in missing)
            elif issubclass(kind, Shared) and shared_field(kind) not in given:
                values[shared_field(kind)] = [self.tables.canonical(row[kind]) for row in rows]
        old = {entity: self.places[entity] for entity in filter(self.places.__contains__, entities)}
        origins = [(each.block, each.row, entity) for entity, each in old.items() if each.block is not None]
        for_each(self.tables.vacate, old.values())
        self.append(key, entities, handles, values)
        if origins:
            carry_ticks((block, row, self.places[entity]) for block, row, entity in origins)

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

    def release_with(self, world: object, first: Callable[[], None]) -> None:
        """`release()` is then called, once, when the World is gone, if its App has not done so on closing."""
        self.release = weakref.finalize(world, self._release, first)
        self.release.atexit = False

    def _release(self, first: Callable[[], None]) -> None:
        """After this the collector can free everything."""
        first()
        self._is_released = True
        for block in self.tables.matching(()):
            block.clear_cache()  # the collector does not look into an array of objects
        if self._is_large:
            held = self.database.entities.values()
            handles = (each for row in held for each in row.values() if isinstance(each, Columnar))
            rows = (block.places for block in self.tables.matching(()))
            memory.reveal(chain(held, handles, *rows))


def _gather(field: AnyField, places: list[Any]) -> Any:
    values = [
        place.values[field.name] if place.block is None else place.block.columns[field][place.row]
        for place in places
    ]
    return np.fromiter(values, object, len(values)) if field.dtype is object else values
