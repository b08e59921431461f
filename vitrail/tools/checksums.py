"""A number for each part of a world's state, which is the same only if that part is."""

import enum
import zlib
from collections import deque
from typing import Any

import numpy as np

from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.world import World
from vitrail.systems.scenes.classes import is_record

_DEPTH = 6


def checksums(world: World) -> dict[str, int]:
    """Of every public column of numbers, the game's own components and resources, the clock and the dice."""
    storage = world._storage
    sums = {
        "time": _crc((world.time.elapsed, world.time.paused, world.states.current)),
        "random": _crc(world.random.bit_generator.state),
        "entities": 0,
    }

    def add(name: str, data: Any) -> None:
        sums[name] = zlib.crc32(data, sums.get(name, 0))

    for block in storage.blocks():
        add("entities", block.read(ENTITY))
        for kind in sorted(block.types, key=lambda each: each.__name__):
            if issubclass(kind, Columnar):
                for field in kind._fields.values():
                    if field.name[0] != "_" and field.dtype is not object:
                        column = block.read(field)
                        add(
                            field.label,
                            np.ascontiguousarray(column.T if field.order == "F" else column).view("u1"),
                        )
            elif is_record(kind):
                held = (storage.components(entity)[kind] for entity in block.read(ENTITY).tolist())
                add(kind.__name__, repr([_essence(each) for each in held]).encode())
    for kind, resource in world.resources._items.items():
        if is_record(kind):
            add(f"the resource {kind.__name__}", repr(_essence(resource)).encode())
    return sums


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
