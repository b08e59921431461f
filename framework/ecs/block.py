"""Blocks of rows, and the places through which a handle finds its row."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.fields import Field, IntField, VectorField
from vitrail.framework.errors import MissingError
from vitrail.framework.reflection.registry import Transient

T = TypeVar("T")
AnyField: TypeAlias = Field[Any, Any]

ENTITY = IntField(0)
PARENT = IntField(0)  # 0 for none: esper's ids start at 1

_JOURNAL_ROWS = 256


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
        "_copies",
        "_restored",
        "capacity",
        "cells",
        "columns",
        "home",
        "layout",
        "linked",
        "places",
        "types",
        "writes",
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
        self.writes = dict.fromkeys(self.columns, 0)
        self.layout = 0
        self._restored: dict[
            AnyField, tuple[int, int]
        ] = {}  # a count of writes, and the version it stands for
        self._copies: dict[object, tuple[object, Any]] = {}
        # For handles: each part of a vector column, which is quicker to index as a memoryview, and then
        # the rows that they wrote last.
        self.cells: dict[AnyField, tuple[Any, ...]] = {
            field: (*(part.data for part in column.T), deque(maxlen=_JOURNAL_ROWS))
            for field, column in self.columns.items()
            if isinstance(field, VectorField)
        }

    def __len__(self) -> int:
        return len(self.places)

    def read(self, field: AnyField) -> NDArray[Any]:
        """The live rows of a column, not marked as written."""
        return self.columns[field][: len(self.places)]

    def stamp(self, *fields: AnyField) -> int:
        """A number that grows whenever rows come or go, or one of these fields is written."""
        return self.layout + sum(map(self.writes.__getitem__, fields))

    def mark_written(self, field: AnyField) -> None:
        """Any rows may have changed, so it counts as more writes than a journal holds."""
        self.writes[field] += _JOURNAL_ROWS + 1

    def version(self, field: AnyField) -> int:
        """Equal versions of a field mean that it was not written in between. ENTITY's is that of the rows.

        A stamp only grows, so that no cache is fooled. A version goes back when a checkpoint is restored.
        """
        count = self.writes[field] + self.layout * (field is ENTITY)
        restored_at, version = self._restored.get(field, (-1, -1))
        return version if restored_at == count else count

    def set_version(self, field: AnyField, version: int) -> None:
        self._restored[field] = self.writes[field] + self.layout * (field is ENTITY), version

    def copy_of(self, what: object, version: object, make: Callable[[], T]) -> T:
        """One copy serves all who ask while the version lasts, so checkpoints share what is unwritten."""
        if what not in self._copies or self._copies[what][0] != version:
            self._copies[what] = version, make()
        result: T = self._copies[what][1]
        return result

    def forget_copies(self) -> None:
        self._copies.clear()

    def rows_written(self, field: AnyField, since: int) -> list[int] | None:
        """Those of a vector field, since its `writes` had that value. None if they are not known."""
        count = self.writes[field] - since
        return None if count > _JOURNAL_ROWS else list(islice(reversed(self.cells[field][-1]), count))

    def append(self, places: Sequence[Place], values: dict[AnyField, Any]) -> None:
        start = len(self.places)
        for field, column in self.columns.items():
            column[start : start + len(places)] = values[field]
        for row, place in enumerate(places, start):
            place.block = self
            place.row = row
        self.places += places
        self.layout += 1

    def assign(self, places: list[Place]) -> None:
        """Have these rows, whose values the caller then writes."""
        for column in self.columns.values():
            if column.dtype == object:
                column[len(places) : len(self.places)] = None
        self.places, self.layout = places, self.layout + 1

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
        for hole, filler in zip(holes, fillers, strict=True):
            places[hole] = places[filler]
            places[hole].row = hole
        del places[left:]
        self.layout += 1
