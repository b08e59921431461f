"""Entities that can be found by name."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from vitrail.framework import checks
from vitrail.framework.ecs.database import EntityDatabase
from vitrail.framework.ecs.hierarchy import Hierarchy
from vitrail.framework.reflection.registry import register_type


@register_type(name="Name", role="component")
@dataclass(frozen=True, slots=True)
class Name:
    """What `world.find` looks for, and what a clip's tracks aim at. Every part of a model has one."""

    value: str

    def __post_init__(self) -> None:
        checks.instance("A Name", self.value, str)


class NameIndex:
    """The ids that have had each name, as a heap. Despawning costs nothing here: a lookup skips the gone."""

    def __init__(self, database: EntityDatabase, hierarchy: Hierarchy) -> None:
        self._database, self._hierarchy, self._size = database, hierarchy, 0
        self._heaps: dict[str, list[int]] = {}

    def add(self, entities: Iterable[int]) -> None:
        held = self._database.entities
        for entity in entities:
            if Name in held[entity]:
                heapq.heappush(self._heaps.setdefault(held[entity][Name].value, []), entity)
                self._size += 1
        if self._size > 2 * len(held) + 64:
            self._heaps, self._size = {}, 0
            self.add(held)

    def find(self, name: str, within: int | None) -> int | None:
        heap, held = self._heaps.get(name, []), self._database.entities
        while heap and (held.get(heap[0], {}).get(Name) != Name(name) or heap[0] in self._database.dying):
            heapq.heappop(heap)
        if not heap or within is None:
            return heap[0] if heap else None
        if len(heap) == 1:
            return heap[0] if within == heap[0] or within in self._hierarchy.ancestors(heap[0]) else None
        return next((entity for each, entity in self.named(within) if each == name), None)

    def named(self, within: int | None, fences: Collection[type] = ()) -> Iterator[tuple[str, int]]:
        """Every name in the world, or in a tree: the nearest first, but last its root, which users name.

        The search does not go below an entity that has one of the `fences`.
        """
        held, dying, children = self._database.entities, self._database.dying, self._hierarchy.children
        entities: Iterable[int] = held
        if within is not None:
            entities = family = list(children.get(within, ()))
            for each in family:
                if held.get(each, {}).keys().isdisjoint(fences):
                    family += children.get(each, ())
            family.append(within)
        return (
            (held[each][Name].value, each)
            for each in entities
            if Name in held.get(each, ()) and each not in dying
        )
