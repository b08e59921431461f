"""One named esper world, and the only code that knows esper's ways."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import esper

_serials = itertools.count(1)


class _Marker:
    """Never spawned. Its query is cached until anything structural changes, which reveals changes."""


class EsperWorld:
    """`with database:` makes bare esper calls act on this world, and counts them as our own changes.

    Changes go through esper's functions. Five private names are used, because esper has no call that
    gives a component's alias, lists the classes in use, recovers from deleting an entity twice, reads or
    sets the next id, or lets go of a world without losing it.
    """

    def __init__(self, on_cleared: Callable[[], None]) -> None:
        self.name = f"vitrail-{next(_serials)}"
        self._retired: Any = None  # esper's own record of the world, once its globals no longer hold it
        self.activate()
        self.entities: dict[int, dict[type, Any]] = esper._entities
        self.classes = esper._components.keys()  # a live view of those that some entity has
        self.dying: set[int] = esper._dead_entities
        self._ids, self._on_cleared = esper._entity_count, on_cleared
        self._seen = esper.get_component(_Marker)
        self._changed_outside = False
        self._previous: list[str] = []

    def activate(self) -> None:
        if esper.current_world != self.name:
            if self._retired is not None:
                esper._context_map[self.name] = self._retired
            esper.switch_world(self.name)

    def __enter__(self) -> None:
        self._previous.append(esper.current_world)
        self.activate()
        if len(self._previous) == 1 and esper.get_component(_Marker) is not self._seen:
            self._changed_outside = True
            if esper._entity_count is not self._ids:
                self._ids = esper._entity_count
                self._on_cleared()

    def __exit__(self, *_: object) -> None:
        self._seen = esper.get_component(_Marker)
        previous = self._previous.pop()
        if previous != self.name:
            esper.switch_world(previous)
            if self._retired is not None:
                self.retire()

    @property
    def next_id(self) -> int:
        with self:
            self.next_id = entity = next(self._ids)
        return entity

    @next_id.setter
    def next_id(self, entity: int) -> None:
        with self:
            self._ids = esper._entity_count = itertools.count(entity)

    def create(self, entities: Mapping[int, Iterable[Any]]) -> None:
        """Make entities with these ids, which no living one has."""
        following, ids = self.next_id, sorted(entities)
        is_last = not ids or ids[0] > next(reversed(self.entities), 0)
        with self:
            esper._entity_count = iter(ids)  # type: ignore[assignment]
            try:
                list(itertools.starmap(esper.create_entity, map(entities.__getitem__, ids)))
            finally:
                self.next_id = max(following, ids[-1] + 1 if ids else 0)
        if not is_last:
            self.sort()

    def sort(self) -> None:
        """Put the entities in the order of their ids, by which states know their own."""
        in_order = sorted(self.entities.items())
        self.entities.clear()
        self.entities.update(in_order)

    def replace(self, entity: int, components: dict[type, Any]) -> None:
        """Give an entity these components and no others, and make it if it is gone. Call it in a `with`."""
        for kind in list(self.entities.setdefault(entity, {})):
            esper.remove_component(entity, kind)
        for kind, component in components.items():
            esper.add_component(entity, component, kind)

    def is_untouched(self) -> bool:
        """A quick way to learn that `take_outside_changes` would find none."""
        return (
            esper.current_world == self.name
            and esper.get_component(_Marker) is self._seen
            and not self._changed_outside
        )

    def take_outside_changes(self) -> bool:
        """Whether plain esper calls changed the structure since this was last asked."""
        if not self.is_untouched():
            with self:
                pass
        changed, self._changed_outside = self._changed_outside, False
        return changed

    def retire(self) -> None:
        """Leave esper's globals, except inside `with`, so that they keep no component alive."""
        if esper.current_world == self.name:
            esper.switch_world("default")
        self._retired = esper._context_map.pop(self.name, self._retired)
