"""What a save stands for in the world as it is now, and which states own what is loaded in its place."""

import contextlib
from collections.abc import Collection, Mapping
from functools import partial
from itertools import compress
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from vitrail.components.ui.root import UI
from vitrail.framework.ecs.ids import is_id, is_id_array
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.flow.jobs import Timer
from vitrail.framework.flow.states import EnteredState, StateStack
from vitrail.framework.flow.tasks import TaskRunner
from vitrail.framework.reflection.registry import describe
from vitrail.systems.scenes.classes import class_name, is_savable
from vitrail.systems.scenes.document import Document, SavedWorld, from_runs
from vitrail.systems.scenes.saving import chosen_entities


class Replacement:
    """Making one changes nothing. `types` has the classes that the game has renamed."""

    def __init__(self, world: World, document: Document, types: Mapping[str, type | None]) -> None:
        self._world, self._storage, self._types = world, world.resources[Storage], types
        self._saved = saved = document.world or self._guess(document)
        self.parent: int | None = None  # of a tree that is replaced
        self.entities: list[int] = []
        if saved.entities and saved.root is None:
            self.entities = chosen_entities(world, None, self._classes(saved.without))
        elif saved.root is not None and saved.root in world and _is_named_alike(world, saved.root, document):
            self.entities = chosen_entities(world, saved.root, self._classes(saved.without))
            self.parent = world.parent(saved.root) if self.entities else None
        self.staying = self._storage.database.entities.keys() - self.entities - self._storage.database.dying
        self._depths = world.resources[StateStack].depths(self.entities)

    def _classes(self, names: list[str]) -> tuple[type, ...]:
        renamed = [self._types.get(each) for each in names]
        return tuple(k for k in self._storage.database.classes if class_name(k) in names or k in renamed)

    def _guess(self, document: Document) -> SavedWorld:
        """For a file that does not say what was left out. It cannot have held what cannot be saved."""
        parts: list[Any] = [*document.entities, *document.tables]
        without = [
            class_name(kind)
            for kind in self._storage.database.classes
            if not (describe(kind).name or describe(kind).role == "transient" or is_savable(kind))
        ]
        without += [] if any("UI" in each.components for each in parts) else [UI.__name__]
        return SavedWorld(entities=bool(parts) or "Environment" in document.resources, without=without)

    def clear(self, loaded: Mapping[int, dict[type, Any]]) -> None:
        """Despawn them. What a save leaves out is set aside, if it hangs on an entity that comes back."""
        world, storage, replaced = self._world, self._storage, set(self.entities)
        omitted, parents = self._classes(self._saved.omit), storage.hierarchy.parents

        def comes_back(entity: int) -> bool:
            held, new = storage.components(entity), loaded.get(entity, {})
            now = {kind for kind in held if kind not in omitted and describe(kind).role != "transient"}
            return entity in loaded and held.get(Name) == new.get(Name) and (Name in new or now == new.keys())

        guests = [each for each in sorted(self.staying) if parents.get(each) in replaced]
        self._guests = [(each, parents[each]) for each in guests if comes_back(parents[each])]
        self._omitted: list[tuple[int, Any]] = [
            (entity, world.remove(entity, kind))
            for kind in omitted
            for entity, _ in list(world.query(kind))
            if entity in replaced and comes_back(entity)
        ]
        for job in world.resources[TaskRunner].timers():
            if isinstance(job, Timer) and job.period is None and _is_about(job.function, replaced):
                job.cancel()
        for guest, _ in self._guests:
            storage.link(guest, None)
        storage.delete([*self.entities, *storage.database.dying])
        if self._saved.entities and self._saved.root is None and self._saved.ids:
            for kind in list(world.resources.by_class):
                is_own = describe(kind).role == "resource" and describe(kind).name is None
                if is_own and class_name(kind) not in self._saved.omit:
                    world.resources.remove(kind)

    def finish(self, entities: Mapping[int, int]) -> None:
        """`entities` are the new ones, by the file's ids."""
        for guest, parent in self._guests:
            self._storage.link(guest, parent)
        for entity, component in self._omitted:
            self._world.add(entity, component)
        states, saved = self._world.resources[StateStack], self._saved
        owners: list[EnteredState | None] = [None, *states.entered]
        if saved.states is not None:
            owner = None
        else:
            owner = owners[np.bincount(self._depths).argmax()] if self.entities else playing_state(states)
        states.adopt(list(entities.values()), owner)
        for name, runs in (saved.states or {}).items():
            states.adopt(list(filter(None, map(entities.get, from_runs(runs)))), state_named(states, name))
        kept = list(filter(None, map(entities.get, saved.kept)))
        states.kept.update(zip(kept, map(owners.__getitem__, states.depths(kept)), strict=True))


def playing_state(states: StateStack) -> EnteredState | None:
    """The one on top, but for menus that pause it."""
    playing = compress(states.entered, (not states.defined[each.name].pauses for each in states.entered))
    return [None, *playing][-1]


def state_named(states: StateStack, name: str | None) -> EnteredState | None:
    """For what a state of this name owned when it was saved."""
    named = [each for each in states.entered if each.name == name]
    return None if name is None else named[-1] if named else playing_state(states)


def _is_named_alike(world: World, root: int, document: Document) -> bool:
    """In another run of the game, the id of a saved tree's root may be that of anything."""
    number = sum(each <= root for each in from_runs(document.world.ids)) if document.world else 0
    entry = next((each for each in document.entities if each.id == number), None)
    name = {"value": world.get(root, Name).value} if world.has(root, Name) else None
    return entry is None or entry.components.get("Name") == name


def _is_about(function: Any, entities: Collection[int]) -> bool:
    """Whether a timer's function holds the id of one of these."""
    held: list[Any] = []
    if isinstance(function, partial):
        held, function = [*function.args, *function.keywords.values()], function.func
    if isinstance(function, MethodType):
        function = function.__func__
    if isinstance(function, FunctionType):
        held += function.__defaults__ or ()
        held += map(function.__globals__.get, function.__code__.co_names)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it has no value yet
                held.append(cell.cell_contents)
    lists = (each for each in held if type(each) is list or (is_id_array(each) and each.ndim == 1))
    return any(is_id(each) and each in entities for group in (held, *lists) for each in group)
