"""Which entity has which components. It changes only together with the Storage that holds it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, filterfalse, repeat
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
        self.entities[entity] = components
        for kind in components:
            self.holders[kind].add(entity)
        self.answers.clear()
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

    def assign(self, entities: Mapping[int, dict[type, Any]]) -> None:
        """Give each id these components and no others, and make its entity if there is none.

        A scene may have millions, so this calls no function for each.
        """
        ids, last = sorted(entities), next(reversed(self.entities), 0)
        is_in_order = next(filterfalse(self.entities.__contains__, ids), last) >= last
        for entity in filter(self.entities.__contains__, ids):
            for_each(self.take, repeat(entity), list(self.entities[entity]))
        rows = list(map(entities.__getitem__, ids))
        self.entities.update(zip(ids, rows, strict=True))
        owners = chain.from_iterable(map(repeat, ids, map(len, rows)))
        for_each(set.add, map(self.holders.__getitem__, chain.from_iterable(rows)), owners)
        self.answers.clear()
        if not is_in_order:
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
