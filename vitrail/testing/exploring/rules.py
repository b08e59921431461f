"""What no game should do."""

import itertools
import math
from typing import Any

import numpy as np

from vitrail.components.environment import Environment
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.registry import describe

_EVERY = 10  # frames
_AT_ONCE = 100  # objects of a block, or items of a list. The rest of a block have their turn later
_ABYSS = 100.0  # metres


def usual_rules(world: World) -> None:
    """No NaN in the game's data, and no body far below all that is solid. Columns refuse NaN themselves."""
    if world.time.frame % _EVERY:
        return
    storage = world.resources[Storage]
    for kind, resource in world.resources.by_class.items():
        if describe(kind).is_record:
            _refuse_nan(resource)
    lowest, fallen = math.inf, (math.inf, 0)
    for block in storage.blocks():
        first = world.time.frame // _EVERY % (len(block) // _AT_ONCE + 1) * _AT_ONCE
        for descriptor in map(describe, block.types):
            if descriptor.is_record and descriptor.fields and not descriptor.columns:
                for each in storage.objects(block, descriptor.type)[first : first + _AT_ONCE]:
                    _refuse_nan(each)
        if Collider in block.types and Transform in block.types and len(block):
            heights = block.read(Transform.position)[:, 1]
            falls = np.full(len(block), Character in block.types)
            falls |= RigidBody in block.types and block.read(RigidBody.kind) == "dynamic"
            lowest = min(lowest, heights.min(where=~falls, initial=math.inf))
            if falls.any():
                row = int(np.where(falls, heights, np.inf).argmin())
                fallen = min(fallen, (float(heights[row]), int(block.read(ENTITY)[row])))
    if fallen[0] < lowest - _ABYSS < math.inf and any(world.resources[Environment].gravity):
        raise AssertionError(
            f"Entity {fallen[1]} has fallen out of the world: it is {_ABYSS:g} m below everything solid."
        )


def _refuse_nan(record: Any) -> None:
    for name in describe(type(record)).fields:
        if _has_nan(getattr(record, name, None)):
            raise AssertionError(f"{type(record).__name__}.{name} is NaN.")


def _has_nan(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f" and value.size < 4096 and bool(np.isnan(value).any())
    items = value.values() if isinstance(value, dict) else value
    parts = itertools.islice(items, _AT_ONCE) if isinstance(value, tuple | list | dict) else (value,)
    return any(isinstance(each, float | np.floating) and each != each for each in parts)
