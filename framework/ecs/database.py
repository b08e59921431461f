"""Which entity has which components. Only the Storage changes it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, repeat
from typing import Any

from vitrail.framework.ecs.tables import for_each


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

    def create_with_ids(self, entities: Mapping[int, Collection[Any]]) -> None:
        """A scene may have millions, so this calls no function for each."""
        ids = sorted(entities)
        rows = [dict(zip(map(type, each), each, strict=True)) for each in map(entities.__getitem__, ids)]
        is_last = not ids or ids[0] > next(reversed(self.entities), 0)
        self.entities.update(zip(ids, rows, strict=True))
        owners = chain.from_iterable(map(repeat, ids, map(len, rows)))
        for_each(set.add, map(self.holders.__getitem__, chain.from_iterable(rows)), owners)
        self.next_id = max(self.next_id, ids[-1] + 1 if ids else 0)
        self.answers.clear()
        if not is_last:
            self.sort()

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
