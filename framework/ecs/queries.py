"""The two ways to loop over entities: one at a time, or a block of columns at a time."""

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import view_of
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import VitrailError


def type_tuple(name: str, given: type | Iterable[type]) -> tuple[type, ...]:
    types = tuple(given) if isinstance(given, tuple | list | set | frozenset) else (given,)
    for each in types:
        if not isinstance(each, type):
            checks.refuse(name, "component classes, such as Transform", each)
    return types


def each_entity(
    storage: Storage, types: tuple[type, ...], without: tuple[type, ...]
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """The entities that match when the loop starts, and still match when their turn comes."""
    entities: list[int] = []
    for block in storage.blocks(*types, without=without):
        entities += storage.ids(block)
    database, dying = storage.database.entities, storage.database.dying
    if storage.unsettled:  # only inside a loop over columns, where rows cannot be made
        wanted = frozenset(types)
        waiting = [e for e in storage.unsettled if database[e].keys() >= wanted]
        entities += [EntityId(e) for e in waiting if database[e].keys().isdisjoint(without)]
        entities = list(dict.fromkeys(entities))
    fetch: Any = itemgetter(*types) if len(types) > 1 else lambda held: (held[types[0]],)
    for entity in entities:
        try:
            held = database[entity]
            components = fetch(held)
        except KeyError:
            continue
        if entity not in dying and (not without or held.keys().isdisjoint(without)):
            yield entity, components


def each_block(
    storage: Storage, types: tuple[type, ...], without: tuple[type, ...], read_only: tuple[type, ...]
) -> Iterator[tuple[Any, ...]]:
    blocks = [(block, len(block)) for block in storage.blocks(*types, without=without)]
    with storage.loop() as held:
        for block, count in blocks:
            if not held:
                raise VitrailError("A loop over world.columns() cannot outlive its system. Start a new one.")
            views = tuple(view_of(kind, block, count, kind in read_only) for kind in types)
            try:
                yield views
            finally:
                # After a `break` nobody is there to catch an error, so the storage keeps it.
                faults = [view.expire_view(storage.loans) for view in views]
                storage.fault = next(filter(None, faults), storage.fault)
            storage.raise_fault()
