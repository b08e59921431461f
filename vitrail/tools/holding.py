"""Finds out whether a world still holds some objects, for a message about them."""

import gc
from collections.abc import Iterable
from types import FunctionType, MethodType, ModuleType
from typing import Any

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.registry import describe

_LEADING_OUT = type, FunctionType, MethodType, ModuleType, World


def holds(world: World, wanted: Iterable[object]) -> bool:
    """Whether a component or one of the game's resources leads to any of them. Caches do not count."""
    ids, storage = set(map(id, wanted)), world.resources[Storage]
    waiting = [each for kind, each in world.resources.by_class.items() if describe(kind).is_game_state]
    waiting += [each for entity in storage.database.entities for each in storage.components(entity).values()]
    seen: dict[int, Any] = {}
    while waiting:
        if id(each := waiting.pop()) in ids:
            return True
        if id(each) not in seen and not isinstance(each, _LEADING_OUT):
            seen[id(each)], descriptor = each, describe(type(each))
            if isinstance(each, Columnar):
                waiting += [
                    getattr(each, name) for name, field in descriptor.columns.items() if field.dtype is object
                ]
            elif descriptor.role != "transient":
                waiting += gc.get_referents(each)
    return False
