"""What makes one state of a game unlike another, as small facts. A state with a new one is worth keeping."""

import enum
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from vitrail.components.camera import Camera
from vitrail.components.physics.character import Character
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.registry import describe

_FEW = 4  # entities, which are then looked at one by one
_CELL = 2.0  # metres


class _Place(NamedTuple):
    of: str
    cell: tuple[float, ...]
    is_the_players: bool


def worth(fact: Hashable) -> float:
    """Things that move by themselves come to new places all the time, which says little."""
    return 1.0 if not isinstance(fact, _Place) else 0.5 if fact.is_the_players else 0.1


def features(world: World) -> set[Hashable]:
    storage, state = world.resources[Storage], world.states.current
    facts: set[Hashable] = {state}
    for kind, resource in world.resources.by_class.items():
        if describe(kind).is_record:
            facts.update(_facts(resource))
    counts: dict[type, int] = {}
    places: list[Hashable] = []
    player = Character if storage.blocks(Character) else Camera
    for block in storage.blocks():
        own = [kind for kind in block.types if not (describe(kind).name or describe(kind).is_features_own)]
        for kind in own:
            counts[kind] = counts.get(kind, 0) + len(block)
        if len(block) <= _FEW:
            for kind in (each for each in own if describe(each).is_record):
                facts.update(fact for each in storage.objects(block, kind) for fact in _facts(each))
            if Transform in block.types and (own or len(world) <= 4 * _FEW or player in block.types):
                name = " ".join(sorted(each.__name__ for each in block.types))
                cells = np.floor(block.read(Transform.position) / _CELL).tolist()
                places += [_Place(name, tuple(each), player in block.types) for each in cells]
    return facts | {(kind.__name__, _rough(count)) for kind, count in counts.items()} | set(places)


def _facts(record: Any) -> Iterator[Hashable]:
    """A float is mostly a timer, so only its sign and its order of size count."""
    descriptor, name = describe(type(record)), type(record).__name__
    for field in descriptor.fields or getattr(record, "__dict__", {}):
        value = getattr(record, field, None)
        if isinstance(value, bool | str | enum.Enum | None):
            yield name, field, str(value)[:8] if isinstance(value, str) else value
        elif isinstance(value, int | float) and abs(value) < 1e18:
            size = _rough(value) if isinstance(value, int) else (value > 0, int(abs(value) * 8).bit_length())
            yield name, field, size
        elif isinstance(value, list | dict | set):
            yield name, field, _rough(len(value))
            if isinstance(value, dict) and len(value) <= 16:
                counts = ((key, each) for key, each in value.items() if isinstance(each, int))
                yield from ((name, field, key, _rough(each)) for key, each in counts)


def _rough(number: int) -> int:
    """Exact up to 16, and then in four steps to each doubling."""
    shift = max(abs(number).bit_length() - 3, 0) if abs(number) > 16 else 0
    return number >> shift << shift
