"""Spawning many entities in one call."""

import copy
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField
from vitrail.framework.ecs.columnar import Columnar, Many, Shared
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import new_objects, shared_field
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.registry import describe


def spawn_many(
    storage: Storage, components: tuple[Any, ...], count: int | None, parent: int | None
) -> NDArray[np.int64]:
    columnar = [_as_many(each) for each in components if isinstance(each, Many | Columnar)]
    ordinary = [each for each in components if not isinstance(each, Many | Columnar)]
    values = {field: value for many in columnar for field, value in many.values.items()}
    count = _count(values, count)
    for component in ordinary:
        if isinstance(component, Shared):
            field = shared_field(type(component))
            values[field] = field.parse_many(storage.tables.canonical(component))
    if parent is not None:
        values[PARENT] = np.array(parent)
    values = {field: np.broadcast_to(value, (count, *field.shape)) for field, value in values.items()}

    with memory.collector_paused():
        handles = {many.kind: new_objects(many.kind, count) for many in columnar}
        others = {type(component): _one_each(component, count) for component in ordinary}
        entities = storage.database.create_many(count, handles | others)
        values[ENTITY] = ids = np.array(entities, np.int64)
        types = frozenset([*handles, *others])
        storage.append((types, parent is not None), entities, handles.values(), values)
    if Name in types:
        storage.names.add(entities)
    if parent is not None:
        for entity in entities:
            storage.link(entity, parent)
            del storage.unsettled[entity]  # its row names the parent already
    return ids


def _as_many(component: Many | Columnar) -> Many:
    if isinstance(component, Many):
        return component
    fields = component._fields.values()
    return Many(
        type(component), {field: field.parse_many(getattr(component, field.name)) for field in fields}
    )


def _count(values: dict[AnyField, NDArray[Any]], count: int | None) -> int:
    counts = {field.label: len(value) for field, value in values.items() if value.ndim > len(field.shape)}
    if count is not None:
        counts["count"] = checks.integer("count", count, 0)
    if not counts:
        raise ArgumentError("spawn_many cannot tell how many to spawn. Give a field one row each, or count=.")
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{name}: {rows}" for name, rows in counts.items())
        raise ArgumentError(f"spawn_many needs the same number of rows everywhere, but got {found}.")
    return next(iter(counts.values()))


def _one_each(component: Any, count: int) -> Any:
    """Share what cannot change. Copy the rest, or damage to one enemy would hurt them all."""
    is_tag = component.__new__ is object.__new__ and component.__getstate__() is None
    if describe(type(component)).is_frozen or is_tag or isinstance(component, Shared):
        return repeat(component, count)
    return [copy.copy(component) for _ in range(count)]
