"""Which entity has which components. Only the Storage changes it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any


class EntityDatabase:
    def __init__(self) -> None:
        # In the order of their ids, by which states know their own.
        self.entities: dict[int, dict[type, Any]] = {}
        self.holders: defaultdict[type, set[int]] = defaultdict(set)  # of each class that some entity has
        self.classes = self.holders.keys()  # a live view
        self.dying: set[int] = set()  # deleted through esper, which lets them be read until the system ends
        self.answers: dict[Any, Any] = {}  # to esper's queries. The World's use blocks, which last longer
        self.next_id = 1

    def create(self, components: dict[type, Any]) -> int:
        entity = self.next_id
        self.next_id += 1
        self.assign(entity, components)
        return entity

    def create_many(self, count: int, columns: Mapping[type, Iterable[Any]]) -> list[int]:
        """`columns` has `count` components of each class."""
        ids = list(range(self.next_id, self.next_id + count))
        self.next_id += count
        rows = map(zip, repeat(tuple(columns)), zip(*columns.values(), strict=True))
        self.entities.update(zip(ids, map(dict, rows), strict=True))
        for kind in columns if ids else ():
            self.holders[kind].update(ids)
        self.answers.clear()
        return ids

    def assign(self, entity: int, components: dict[type, Any]) -> None:
        """Give an entity these components and no others. After bringing an old id back, call `sort`."""
        if entity in self.entities:
            for kind in list(self.entities[entity]):
                self.take(entity, kind)
        self.entities[entity] = components
        for kind in components:
            self.holders[kind].add(entity)
        self.answers.clear()

    def sort(self) -> None:
        in_order = sorted(self.entities.items())
        self.entities.clear()
        self.entities.update(in_order)

    def put(self, entity: int, kind: type, component: Any) -> None:
        self.entities[entity][kind] = component
        self.holders[kind].add(entity)
        self.answers.clear()

    def take(self, entity: int, kind: type) -> Any:
        component, holders = self.entities[entity].pop(kind), self.holders[kind]
        holders.remove(entity)
        if not holders:
            del self.holders[kind]
        self.answers.clear()
        return component

    def delete(self, entities: Iterable[int]) -> None:
        """Those that are gone already are passed over."""
        for entity in entities:
            for kind in self.entities.pop(entity, ()):
                holders = self.holders[kind]
                holders.remove(entity)
                if not holders:
                    del self.holders[kind]
        self.answers.clear()
