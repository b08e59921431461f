"""The blocks of a world, grouped into a table for each set of component types."""

import weakref
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block, Home, Place
from vitrail.framework.ecs.columnar import Columnar, Shared
from vitrail.framework.ecs.fields import ObjectField, PositionField
from vitrail.framework.ecs.rows import Rows

# Large enough to hide numpy's cost per call, small enough that a block's columns stay in the cache.
BLOCK_ROWS = 16384
FIRST_BLOCK_ROWS = 1024
# With fewer, culling every entity takes under a millisecond, and rows are better left in the order of ids.
_WORTH_GROUPING = 8 * BLOCK_ROWS

TableKey: TypeAlias = tuple[frozenset[type], bool]

_shared_fields: dict[type, AnyField] = {}


def shared_field(kind: type) -> AnyField:
    """The column that holds each entity's `Shared` component of this type."""
    # By `setdefault`, two threads that both find none still get the same one.
    return _shared_fields.get(kind) or _shared_fields.setdefault(kind, ObjectField(kind))


def new_objects(kind: type, count: int) -> list[Any]:
    """Uninitialised instances, made with no Python loop."""
    return list(map(object.__new__, repeat(kind, count)))


def for_each(function: Any, *arguments: Any) -> None:
    """A loop that runs in C."""
    deque(map(function, *arguments), maxlen=0)


class Tables:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.blocks: dict[TableKey, list[Block]] = {}
        self._matches: dict[tuple[tuple[type, ...], tuple[type, ...]], list[Block]] = {}
        self.rows: dict[object, Rows] = {}  # for `Storage.rows`
        self.holes: dict[Block, list[int]] = {}
        self._equals: weakref.WeakKeyDictionary[Shared, weakref.ref[Shared]] = weakref.WeakKeyDictionary()

    def matching(self, types: tuple[type, ...], without: tuple[type, ...] = ()) -> list[Block]:
        """The blocks that have all of `types` and none of `without`. The list is never changed."""
        if (types, without) not in self._matches:
            self._matches[types, without] = [
                block
                for (held, _), blocks in self.blocks.items()
                if held.issuperset(types) and held.isdisjoint(without)
                for block in blocks
            ]
        return self._matches[types, without]

    def arrange(self, blocks: dict[TableKey, list[Block]]) -> None:
        """Have these blocks, in this order, and no others."""
        if list(blocks.items()) != list(self.blocks.items()):
            self.blocks, self._matches = {key: list(each) for key, each in blocks.items()}, {}

    def canonical(self, component: Shared) -> Shared:
        """The one object that stands in columns for all that equal this one."""
        return self._equals.setdefault(component, weakref.ref(component))() or component

    def append(self, key: TableKey, places: Sequence[Place], values: dict[AnyField, Any]) -> None:
        """Give each place a row. `values` has a sequence as long as `places` for each field."""
        blocks = self.blocks.setdefault(key, [])
        if len(places) > _WORTH_GROUPING and not key[1]:
            for position in (field for field in values if isinstance(field, PositionField)):
                room = sum(each.capacity - len(each) for each in blocks)
                order = _by_neighbourhood(np.asarray(values[position]), room)
                places = list(map(places.__getitem__, order.tolist()))
                values = {field: np.asarray(values[field], field.dtype)[order] for field in values}
                break
        done = 0
        while done < len(places):
            block = next((each for each in blocks if len(each) < each.capacity), None)
            if block is None:
                small = not blocks and len(places) <= FIRST_BLOCK_ROWS
                block = Block(self._home, *key, _fields(key), FIRST_BLOCK_ROWS if small else BLOCK_ROWS)
                blocks.append(block)
                self._matches.clear()
            rows = slice(done, done + block.capacity - len(block))
            block.append(places[rows], {field: values[field][rows] for field in block.columns})
            done = rows.stop

    def vacate(self, place: Place) -> None:
        """Cut a place off from its row at once. The row itself stays until `compact`."""
        if place.block is not None:
            self.holes.setdefault(place.block, []).append(place.row)
            place.block = None

    def compact(self) -> None:
        for block, rows in self.holes.items():
            block.remove(rows)
            if not block.places:
                self.blocks[block.types, block.linked].remove(block)
                self.rows = {key: each for key, each in self.rows.items() if block not in each.blocks}
                self._matches.clear()
        self.holes.clear()


def _by_neighbourhood(positions: NDArray[Any], room: int) -> NDArray[np.intp]:
    """An order of rows in which each block's worth, after the first `room`, lies close together."""

    def split(rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        if len(rows) <= BLOCK_ROWS:
            return [np.sort(rows)]
        parts = [part[rows] for part in positions.T]
        half = -(-len(rows) // BLOCK_ROWS) // 2 * BLOCK_ROWS
        halves = rows[np.argpartition(max(parts, key=np.ptp), half)]
        return split(halves[:half]) + split(halves[half:])

    rows = np.arange(len(positions))
    return np.concatenate([rows[:room], *split(rows[room:])])


def _fields(key: TableKey) -> list[AnyField]:
    types, linked = key
    fields: list[AnyField] = [ENTITY, PARENT] if linked else [ENTITY]
    for kind in types:
        if issubclass(kind, Columnar):
            fields += kind._fields.values()
        elif issubclass(kind, Shared):
            fields.append(shared_field(kind))
    return fields
