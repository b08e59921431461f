"""Game states, such as a menu, play and a pause, kept on a stack.

A state owns the entities whose ids came after its start. Ids rise, so spawning pays nothing for that, and
only the entities that a load gave old ids have to be listed.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, takewhile
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.events import EventLog
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import ArgumentError, VitrailError, suggest
from vitrail.framework.reflection.registry import Transient, register_type

F = TypeVar("F", bound=Callable[..., Any])

_MAX_CHANGES = 100


@dataclass(frozen=True)
class StateDefinition:
    enter: Callable[..., object] | None
    leave: Callable[[Any], object] | None
    pauses: bool


class _Definitions(dict[str, StateDefinition], Transient):
    """They are the game's code, so a checkpoint does not take them back."""


@dataclass(frozen=True, eq=False)
class EnteredState:
    """One stay in a state. Tasks, sounds and the like that belong to it hold this, and end with it."""

    name: str
    last_before: int  # the state owns every entity after this one, unless that is `adopted`
    was_paused: bool
    first_event: int


@register_type(role="runtime")
class StateStack:
    def __init__(self, storage: Storage) -> None:
        self.storage, self.defined = storage, _Definitions()
        self.entered: list[EnteredState] = []
        # How many to leave (None: all); where to; and, if there are any, the arguments for entering that.
        self.requests: list[tuple[Any, ...]] = []
        self.kept: dict[int, EnteredState | None] = {}  # and the state that each then belongs to
        # Loaded entities that belong to another state than their ids imply.
        self.adopted: dict[int, EnteredState | None] = {}
        self.switches = 0

    def _digest_(self) -> list[Any]:
        return [[each.name for each in self.entered], self.requests, sorted(self.kept)]

    @property
    def top(self) -> EnteredState | None:
        return self.entered[-1] if self.entered else None

    @property
    def is_pausing(self) -> bool:
        return any(self.defined[each.name].pauses for each in self.entered)

    def has_left(self, owner: EnteredState | None) -> bool:
        return owner is not None and owner not in self.entered

    def depths(self, entities: list[int]) -> NDArray[np.intp]:
        """For each, the place in `entered` of the state that it will go with, from 1, or 0 for none."""
        depth = {each: number for number, each in enumerate([None, *self.entered])}
        found = dict(zip(entities, self._depths_by_id(entities).tolist(), strict=True))
        found.update((each, depth[self.adopted[each]]) for each in self.adopted.keys() & found.keys())
        for entity, owner in self.kept.items():
            for each in filter(found.__contains__, self.storage.hierarchy.family(entity)):
                found[each] = min(found[each], depth[owner])
        return np.fromiter(found.values(), np.intp, len(found))

    def adopt(self, entities: list[int], owner: EnteredState | None) -> None:
        """Give these to a state, whatever their ids."""
        for known in (self.adopted, self.kept):
            for entity in known.keys() & entities:
                del known[entity]
        differs = self._depths_by_id(entities) != [None, *self.entered].index(owner)
        self.adopted.update(dict.fromkeys(compress(entities, differs.tolist()), owner))

    def _depths_by_id(self, entities: list[int]) -> NDArray[np.intp]:
        depths, ids = np.zeros(len(entities), np.intp), np.array(entities, np.int64)
        for depth, state in enumerate(self.entered, 1):
            depths[ids > state.last_before] = depth
        return depths

    def known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self.defined:
            raise ArgumentError(
                f"There is no state {name!r}; app.add_state() makes one. {suggest(name, self.defined)}"
            )
        return name

    def request(self, leaving: int | None, name: str, arguments: dict[str, Any]) -> None:
        enter = self.defined[self.known(name)].enter
        if enter is None and arguments:
            raise ArgumentError(
                f"The state {name!r} has no enter function to give {', '.join(arguments)} to."
            )
        try:
            if enter is not None:
                inspect.signature(enter).bind("world", **arguments)
        except TypeError as error:
            raise ArgumentError(
                f"The function that enters the state {name!r} cannot be called: {error}."
            ) from None
        except ValueError:  # some built-ins do not say what they take
            pass
        self.requests.append((leaving, name, *[arguments] * bool(arguments)))

    def apply(self, world: Any, dt: float) -> None:
        """Carry out the requests. It is given the world as a system is."""
        restored_at = self.storage.restored_at
        for _ in range(_MAX_CHANGES):
            if not self.requests:
                return
            count, name, *arguments = self.requests.pop(0)
            self.switches += count is None
            for _state in self.entered[:count]:
                if (leave := self.defined[self.entered[-1].name].leave) is not None:
                    leave(world)
                if self.storage.restored_at != restored_at:
                    return
                self._leave(world)
            if name is not None:
                self._enter(world, name, dict(*arguments))
        self.requests.clear()
        raise VitrailError(f"The states changed {_MAX_CHANGES} times in a frame. Does {name!r} loop?")

    def _enter(self, world: Any, name: str, arguments: dict[str, Any]) -> None:
        definition, last = self.defined[name], next(reversed(self.storage.database.entities), 0)
        self.entered.append(EnteredState(name, last, world.time.paused, world.resources[EventLog].end))
        world.time.paused |= definition.pauses
        if definition.enter is not None:
            definition.enter(world, **arguments)

    def _leave(self, world: Any) -> None:
        state, storage = self.entered.pop(), self.storage
        if self.defined[state.name].pauses:
            world.time.paused = state.was_paused
        self.kept = {
            entity: owner for entity, owner in self.kept.items() if owner is not state and entity in world
        }
        kept = {each for entity in self.kept for each in storage.hierarchy.family(entity)}
        owned = set(takewhile(state.last_before.__lt__, reversed(storage.database.entities)))
        own = [entity for entity, owner in self.adopted.items() if owner is state]
        owned = owned.difference(self.adopted).union(own) - kept
        self.adopted.update(dict.fromkeys(own, self.top))  # for those that are kept
        for entity in self.kept:
            if storage.hierarchy.parents.get(entity) in owned:
                storage.link(entity, None)
        storage.delete(sorted(owned))
        self.adopted = {entity: owner for entity, owner in self.adopted.items() if entity in storage}


def _name_may_be_an_argument(method: F) -> F:
    """In `push("talk", name="Ada")` it is one, and in `push(name="talk")` it is the state's."""

    @functools.wraps(method)
    def call(self: Any, /, *given: Any, **arguments: Any) -> Any:
        return method(self, *(given or ([arguments.pop("name")] if "name" in arguments else ())), **arguments)

    return cast(F, call)


class States(checks.Strict, Transient):
    """Only the state on top runs its systems and tasks. What is spawned under it goes when it is left.

    A change asked for during a frame happens when that frame's systems are done, and before any further
    fixed step.
    """

    __slots__ = ("_stack",)

    def __init__(self, stack: StateStack) -> None:
        self._stack = stack

    @property
    def current(self) -> str | None:
        return self._stack.entered[-1].name if self._stack.entered else None

    @property
    def switches(self) -> int:
        """How many have happened, for a feature that clears up at each, as particles do."""
        return self._stack.switches

    @_name_may_be_an_argument
    def switch(self, name: str, /, **arguments: Any) -> None:
        """Leave every state, and enter this one. Switching to the current one restarts it.

        The arguments go to its `enter`, after the world.
        """
        self._stack.request(None, name, arguments)

    @_name_may_be_an_argument
    def push(self, name: str, /, **arguments: Any) -> None:
        """Enter a state over the current one, which keeps its entities and waits."""
        self._stack.request(0, name, arguments)

    def pop(self) -> None:
        """Leave the state on top."""
        if not self._stack.entered and not self._stack.requests:
            raise VitrailError("There is no state to pop. Enter one with states.switch() first.")
        self._stack.requests.append((1, None))

    @checks.keywords
    def keep(self, entity: SupportsIndex, state: str | None = None) -> None:
        """Let an entity and its descendants outlive their state: for good, or for as long as one below it."""
        entered = {each.name: each for each in self._stack.entered}
        owner = None if state is None else entered[checks.option("The entered state", state, entered)]
        self._stack.kept[self._stack.storage.alive(entity)] = owner
