"""A number for each part of a world's state, which is the same only if that part is."""

import enum
import zlib
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.world import World
from vitrail.systems.scenes.classes import is_record

_DEPTH = 6


def checksums(world: World) -> dict[str, int]:
    """Of the tree, every public column of numbers, the game's own components and resources, time and dice.

    Entities are taken in the order of their ids, so that how they are stored makes no difference.
    """
    storage, blocks = world._storage, world._storage.blocks()
    sums = {
        "time": _crc((world.time.elapsed, world.time.paused, world.states.current)),
        "random": _crc(world.random.bit_generator.state),
        "entities": 0,
    }

    def add(name: str, data: Any) -> None:
        sums[name] = zlib.crc32(data, sums.get(name, 0))

    def add_columns(holders: list[Block], fields: dict[str, AnyField]) -> None:
        order = np.argsort(_joined(holders, ENTITY), kind="stable")
        for name, field in fields.items():
            add(name, _joined(holders, field).T.take(order, axis=-1).view("u1"))

    add_columns(blocks, {"entities": ENTITY})
    add_columns([each for each in blocks if each.linked], {"parents": PARENT})
    kinds = {kind for block in blocks for kind in block.types}
    for kind in sorted(kinds, key=lambda each: (each.__qualname__, each.__module__)):
        holders = storage.blocks(kind)
        if issubclass(kind, Columnar):
            fields = map(kind._fields.__getitem__, kind._public)
            add_columns(holders, {each.label: each for each in fields if each.dtype is not object})
        elif is_record(kind):
            entities = np.sort(_joined(holders, ENTITY)).tolist()
            held = [(each, _essence(storage.components(each)[kind])) for each in entities]
            add(kind.__name__, repr(held).encode())
    for kind, resource in world.resources._items.items():
        if is_record(kind):
            add(f"the resource {kind.__name__}", repr(_essence(resource)).encode())
    return sums


def _joined(blocks: list[Block], field: AnyField) -> NDArray[Any]:
    return np.concatenate([np.empty((0, *field.shape), field.dtype), *(each.read(field) for each in blocks)])


def _crc(value: Any) -> int:
    return zlib.crc32(repr(value).encode())


def _essence(value: Any, depth: int = _DEPTH) -> Any:
    """The plain data in a value. Addresses and the order of sets are left out: they differ between runs."""
    if value is None or isinstance(value, int | float | str | np.generic | enum.Enum):
        return value
    if isinstance(value, np.ndarray):
        return None if value.dtype == object else zlib.crc32(value.tobytes())
    if not depth:
        return None
    if isinstance(value, set | frozenset):
        return sorted(repr(_essence(each, depth - 1)) for each in value)
    if isinstance(value, dict | list | tuple | deque):
        return [_essence(each, depth - 1) for each in (value.items() if isinstance(value, dict) else value)]
    if is_record(type(value)):
        names = getattr(value, "__dataclass_fields__", None) or getattr(value, "__dict__", ())
        return [_essence(getattr(value, name, None), depth - 1) for name in names]
    return None
