"""Entities that can be found by name."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from vitrail.framework import checks
from vitrail.framework.ecs.storage import Storage


@dataclass(frozen=True, slots=True)
class Name:
    """What `world.find` looks for, and what a clip's tracks aim at. Every part of a model has one."""

    value: str

    def __post_init__(self) -> None:
        checks.instance("A Name", self.value, str)


def named(storage: Storage, within: int | None, fences: Collection[type] = ()) -> Iterator[tuple[str, int]]:
    """Every name in the world, or in a tree: the nearest first, but last its root, which users name.

    The search does not go below an entity that has one of the `fences`.
    """
    held, dying = storage.database.entities, storage.database.dying
    entities: Iterable[int] = held
    if within is not None:
        entities = family = list(storage.hierarchy.children.get(within, ()))
        for each in family:
            if held.get(each, {}).keys().isdisjoint(fences):
                family += storage.hierarchy.children.get(each, ())
        family.append(within)
    return (
        (held[each][Name].value, each)
        for each in entities
        if Name in held.get(each, ()) and each not in dying
    )
