"""Which entity is whose parent."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.errors import ArgumentError

Links = tuple[dict[int, int], dict[int, dict[int, None]]]  # each child's parent, and each parent's children


@functools.singledispatch
def rebased(component: object, ancestors: Iterable[dict[type, Any]]) -> Callable[[], None] | None:
    """A component that is relative to its entity's parent, as a Transform is, registers a function here.

    Given the components of new ancestors, it gives an edit that will keep the entity where it is under them.
    """
    return None


def _copied(parents: dict[int, int], children: dict[int, dict[int, None]]) -> Links:
    return parents.copy(), dict(zip(children, map(dict.copy, children.values()), strict=True))


class Hierarchy:
    def __init__(self) -> None:
        self.parents: dict[int, int] = {}
        self.children: dict[int, dict[int, None]] = {}  # ordered sets
        self.changed_at = 0  # the tick at which a link last changed
        self._copy: tuple[int, Links] = 0, ({}, {})

    def __contains__(self, entity: int) -> bool:
        return entity in self.parents or entity in self.children

    def copy(self) -> Links:
        """The same copy for as long as no link changes."""
        if self._copy[0] != self.changed_at:
            self._copy = self.changed_at, _copied(self.parents, self.children)
        return self._copy[1]

    def assign(self, parents: dict[int, int], children: dict[int, dict[int, None]]) -> None:
        if self._copy[0] != self.changed_at or self._copy[1][0] is not parents:
            self.parents, self.children = _copied(parents, children)
            self.changed_at = next_tick()
            self._copy = self.changed_at, (parents, children)

    def ancestors(self, entity: int) -> Iterator[int]:
        while entity := self.parents.get(entity, 0):
            yield entity

    def family(self, entity: int) -> list[int]:
        """The entity and all its descendants."""
        found = [entity]
        for each in found:
            found += self.children.get(each, ())
        return found

    def edits_to_stay(
        self, child: int, parent: int | None, components: Callable[[int], dict[type, Any]]
    ) -> list[Callable[[], None]]:
        """What keeps `child` in place under a new parent; or, if it has no place, what is below it."""
        above = [] if parent is None else [*map(components, (parent, *self.ancestors(parent)))]
        edits, waiting = [], [child]
        for entity in waiting:
            own = [edit for each in components(entity).values() if (edit := rebased(each, above))]
            edits += own
            waiting += () if own else self.children.get(entity, ())
        return edits

    def link(self, child: int, parent: int | None) -> list[int]:
        """Give `child` a parent, or none. Returns the entities whose rows must be made anew."""
        if parent == child or (
            parent is not None and child in self.children and child in self.ancestors(parent)
        ):
            raise ArgumentError(
                f"Entity {parent} cannot be the parent of entity {child}: that would make a cycle. "
                f"Detach it first with world.set_parent({parent}, None)."
            )
        changed = [child]
        self.changed_at = next_tick()
        if former := self.parents.pop(child, 0):
            del self.children[former][child]
            if not self.children[former]:
                del self.children[former]
                changed.append(former)
        if parent is not None:
            if parent not in self:
                changed.append(parent)
            self.parents[child] = parent
            self.children.setdefault(parent, {})[child] = None
        return changed
