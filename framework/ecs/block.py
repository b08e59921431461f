"""Blocks of rows, and the places through which a handle finds its row."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.fields import Field, IntField, VectorField
from vitrail.framework.ecs.ticks import ColumnTicks, next_tick
from vitrail.framework.errors import MissingError
from vitrail.framework.reflection.registry import Transient

T = TypeVar("T")
AnyField: TypeAlias = Field[Any, Any]
# What has ticks. A class's are of when each row was given its component, and ENTITY's of when it was spawned.
Column: TypeAlias = AnyField | type

ENTITY = IntField(0)
PARENT = IntField(0)  # 0 for none: esper's ids start at 1


class Home(Protocol):
    """What a handle may ask of the world it was spawned in."""

    def resource(self, kind: type[T]) -> T | None: ...

    def components(self, entity: int) -> dict[type, Any]: ...

    def ancestors(self, entity: int) -> Iterable[dict[type, Any]]:
        """The components of each ancestor, nearest first."""


class Place(Transient):
    """Where an entity's row is. Its handles share it, so they all follow when the row moves."""

    __slots__ = ("block", "row")
    block: "Block | None"
    row: int

    @property
    def is_live(self) -> bool:
        """Whether its values can still be read."""
        return self.block is not None or isinstance(self, Draft)

    def values_for(self, field: AnyField) -> dict[str, Any]:
        """Asked only when there is no block."""
        raise MissingError(
            f"{field.label} is out of reach: its entity was despawned, or the component was replaced or "
            "removed. Check `entity in world`, and fetch the component again with world.get()."
        )

    def locate(self) -> tuple[Home, int] | None:
        block = self.block
        return None if block is None else (block.home, int(block.columns[ENTITY][self.row]))


class Draft(Place):
    """The values of a handle that has no row: it is not spawned yet, or its row is yet to be made."""

    __slots__ = ("owner", "values")

    def __init__(self, values: dict[str, Any]) -> None:
        self.block = None
        self.values = values
        self.owner: tuple[Home, int] | None = None

    def values_for(self, field: AnyField) -> dict[str, Any]:
        return self.values

    def locate(self) -> tuple[Home, int] | None:
        return self.owner


GONE = Place()
GONE.block = None


class Block(Transient):
    """Rows of entities that have the same set of component types.

    Columns are never reallocated, so a view of one stays valid while rows are appended.
    """

    __slots__ = (
        "__weakref__",
        "_cache",
        "capacity",
        "cells",
        "columns",
        "home",
        "layout",
        "linked",
        "places",
        "ticks",
        "types",
    )

    def __init__(
        self, home: Home, types: frozenset[type], linked: bool, fields: Iterable[AnyField], capacity: int
    ) -> None:
        self.home, self.types, self.capacity = home, types, capacity
        self.linked = linked  # its entities have parents or children
        self.columns: dict[AnyField, NDArray[Any]] = {
            field: np.empty((capacity, *field.shape), field.dtype, field.order) for field in fields
        }
        self.places: list[Place] = []
        columns: list[Column] = [*self.columns, *types]
        self.ticks = {each: ColumnTicks(capacity) for each in columns}
        self.layout = next_tick()  # when rows last came or went
        self._cache: dict[object, tuple[int, Any]] = {}
        # For handles: each part of a vector column, which is quicker to index as a memoryview, and then
        # its ticks.
        self.cells: dict[AnyField, tuple[Any, ...]] = {
            field: (*(part.data for part in column.T), self.ticks[field])
            for field, column in self.columns.items()
            if isinstance(field, VectorField)
        }

    def __len__(self) -> int:
        return len(self.places)

    def read(self, field: AnyField) -> NDArray[Any]:
        """The live rows of a column, not marked as written."""
        return self.columns[field][: len(self.places)]

    @property
    def entities(self) -> NDArray[np.int64]:
        return self.read(ENTITY)

    @property
    def parents(self) -> NDArray[np.int64]:
        """Each row's parent, or 0."""
        return self.read(PARENT) if self.linked else np.zeros(len(self), np.int64)

    def mark_written(self, column: Column, rows: Any = None) -> None:
        """Whoever writes into a column says so: of some rows, given by their numbers, or else of all."""
        self.ticks[column].mark(rows)

    def changed_at(self, *columns: Column) -> int:
        """The last tick at which rows came or went, or any of these columns was written."""
        tick, ticks = self.layout, self.ticks
        for column in columns:
            if column in ticks and ticks[column].latest > tick:
                tick = ticks[column].latest
        return tick

    def changed_rows(self, since: int, *columns: Column) -> NDArray[np.intp]:
        """The rows that were spawned after a tick, or written in any of these columns, here or elsewhere."""
        is_newer = np.zeros(len(self.places), bool)
        for ticks in filter(None, map(self.ticks.get, (ENTITY, *columns))):
            if ticks.whole > since:
                return np.arange(len(is_newer))
            if ticks.latest > since:
                is_newer |= ticks.of(slice(len(is_newer))) > since
        return is_newer.nonzero()[0]

    def cached(self, name: object, tick: int, make: Callable[[], T]) -> T:
        """Something that is made from this block, once for as long as it is asked for with the same tick."""
        if name not in self._cache or self._cache[name][0] != tick:
            self._cache[name] = tick, make()
        result: T = self._cache[name][1]
        return result

    def has_cached(self, name: object, tick: int, value: object) -> bool:
        return name in self._cache and self._cache[name][0] == tick and self._cache[name][1] is value

    def clear_cache(self) -> None:
        self._cache.clear()

    def append(self, places: Sequence[Place], values: dict[AnyField, Any]) -> None:
        start = len(self.places)
        for field, column in self.columns.items():
            column[start : start + len(places)] = values[field]
        for row, place in enumerate(places, start):
            place.block = self
            place.row = row
        self.places += places
        self.mark_written(ENTITY, slice(start, len(self.places)) if start else None)
        self.layout = next_tick()

    def assign(self, places: list[Place]) -> None:
        """Have these rows, whose values the caller then writes."""
        for column in self.columns.values():
            if column.dtype == object:
                column[len(places) : len(self.places)] = None
        self.places, self.layout = places, next_tick()

    def remove(self, rows: list[int]) -> None:
        """Fill the holes with the last rows, so that the cost follows the number removed."""
        places = self.places
        left = len(places) - len(rows)
        holes = sorted(row for row in rows if row < left)
        fillers = sorted(set(range(left, len(places))).difference(rows))
        to, source = np.array(holes, np.intp), np.array(fillers, np.intp)
        for column in self.columns.values():
            column[to] = column[source]
            if column.dtype == object:
                column[left : len(places)] = None
        for ticks in self.ticks.values() if holes else ():
            ticks.move(source, to)
        for hole, filler in zip(holes, fillers, strict=True):
            places[hole] = places[filler]
            places[hole].row = hole
        del places[left:]
        self.layout = next_tick()


def changed_at(blocks: Iterable[Block], *columns: Column) -> int:
    """As `Block.changed_at`, for blocks that stay the same. One that leaves the list need not change it."""
    return max([0, *(block.changed_at(*columns) for block in blocks)])


def joined(blocks: Iterable[Block], field: AnyField, missing: Any = 0) -> NDArray[Any]:
    """A copy of one column over some blocks. The rows of a block that lacks it have `missing`."""
    parts = (
        each.read(field)
        if field in each.columns
        else np.full((len(each), *field.shape), missing, field.dtype)
        for each in blocks
    )
    return np.concatenate([np.empty((0, *field.shape), field.dtype), *parts])


def carry_ticks(moves: Iterable[tuple[Block, int, Place]]) -> None:
    """Each row has moved from a block and a number to a place. That is no change, so its ticks follow."""
    routes: dict[tuple[Block, Any], list[tuple[int, int]]] = {}
    for block, row, place in moves:
        routes.setdefault((block, place.block), []).append((row, place.row))
    for (source, target), pairs in routes.items():
        old, new = np.array(pairs).T
        for column, ticks in target.ticks.items():
            if column not in source.ticks:
                ticks.mark(new)
            elif ticks.latest or source.ticks[column].latest:
                ticks.put(new, source.ticks[column].of(old))
