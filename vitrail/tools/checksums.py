"""A number for each part of a world's state, which is the same only if that part is."""

import enum
import zlib
from collections import defaultdict, deque
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, PARENT, joined
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.digest import digest
from vitrail.framework.reflection.registry import describe

# Beside the sum of a part that holds a Pipeline, a RenderPass or a Prefab is an entry whose name ends so. A
# recording that lacks the entry summed their inner workings, which differ between releases.
_SUMMARISED = " is summarised"


def checksums(world: World, version: int = 2) -> dict[str, int]:
    """Of the tree, every component and resource, the time and the random generator.

    Entities are taken in the order of their ids, so that how they are stored makes no difference. A recording
    of version 1 holds fewer of these, and summed the game's own objects in another way.
    """
    storage = world.resources[Storage]
    summarised = defaultdict[str, list[Any]](list)
    sums = {
        "time": _crc((world.time.elapsed, world.time.paused, world.states.current)),
        "random": _crc(world.random.bit_generator.state),
    }

    def add(name: str, data: Any) -> None:
        sums[name] = zlib.crc32(data, sums.get(name, 0))

    def add_rows(name: str, rows: NDArray[Any], order: NDArray[np.intp]) -> None:
        rows = _digests(rows, summarised[name]) if rows.dtype == object else rows
        add(name, rows.T.take(order, axis=-1).view("u1"))

    blocks = storage.blocks()
    linked = [each for each in blocks if each.linked]
    add_rows("entities", joined(blocks, ENTITY), np.argsort(joined(blocks, ENTITY)))
    add_rows("parents", joined(linked, PARENT), np.argsort(joined(linked, ENTITY)))
    kinds = {kind for block in blocks for kind in block.types}
    for kind in sorted(kinds, key=attrgetter("__qualname__", "__module__")):
        descriptor, holders = describe(kind), storage.blocks(kind)
        order = np.argsort(ids := joined(holders, ENTITY))
        for field in filter(None, map(descriptor.columns.get, descriptor.kept["summed"])):
            add_rows(field.label, joined(holders, field), order)
        if descriptor.columns and not descriptor.properties:
            continue
        objects = np.concatenate([storage.objects(block, kind) for block in holders])
        for name in descriptor.properties:
            if isinstance(getattr(objects[0], name), frozenset):  # it has no order, and a column holds it
                continue
            add(f"{kind.__name__}.{name}", repr(list(map(attrgetter(name), objects[order]))).encode())
        if version == 1 and descriptor.is_record and not descriptor.columns:
            rows = zip(ids[order].tolist(), map(_essence, objects[order]), strict=True)
            add(kind.__name__, repr(list(rows)).encode())
        elif version > 1 and not descriptor.columns:
            add_rows(kind.__name__, ids, order)
            add_rows(kind.__name__, objects, order)
    for kind, resource in world.resources.by_class.items():
        name = f"the resource {kind.__name__}"
        if version == 1 and describe(kind).is_record:
            add(name, repr(_essence(resource)).encode())
        elif version > 1 and (describe(kind).is_game_state or hasattr(kind, "_digest_")):
            add(name, digest(resource, summarised[name]).to_bytes(4))
    return sums | {name + _SUMMARISED: 1 for name, found in summarised.items() if found}


def differing_parts(recorded: dict[str, int], sums: dict[str, int]) -> list[str]:
    names = [name for name, value in recorded.items() if sums.get(name, 0) != value]
    return [name for name in names if name + _SUMMARISED in recorded or name + _SUMMARISED not in sums]


def _digests(objects: NDArray[Any], summarised: list[Any]) -> NDArray[np.uint32]:
    """One for each, though an object that many rows share is looked at once."""
    _, firsts, which = np.unique(identities(objects), return_index=True, return_inverse=True)
    return np.fromiter(map(digest, objects[firsts], repeat(summarised)), np.uint32, len(firsts))[which]


def _crc(value: Any) -> int:
    return zlib.crc32(repr(value).encode())


def _essence(value: Any, depth: int = 6) -> Any:
    """The plain data in a value, as version 1 took it. It must never change."""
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
    if describe(type(value)).is_record:
        names = getattr(value, "__dataclass_fields__", None) or getattr(value, "__dict__", ())
        return [_essence(getattr(value, name, None), depth - 1) for name in names]
    return None
