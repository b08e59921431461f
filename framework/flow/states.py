"""Game states, such as a menu, play and a pause, kept on a stack."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, SupportsIndex

from vitrail.framework import checks
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import ArgumentError, VitrailError, suggest

_MAX_CHANGES = 100


@dataclass(frozen=True)
class Definition:
    enter: Callable[[Any], object] | None
    leave: Callable[[Any], object] | None
    pauses: bool


@dataclass(frozen=True, eq=False)
class _Visit:
    name: str
    last_before: int  # ids only rise, so the state owns every entity after this one
    was_paused: bool
    first_event: int
    voices_before: list[Any]


class States(checks.Strict):
    """Only the state on top runs its systems and tasks. What is spawned under it goes when it is left.

    A change asked for during a frame happens when that frame's systems are done, and before any further
    fixed step.
    """

    __slots__ = ("_defined", "_kept", "_requests", "_stack", "_storage", "_switches", "_world")

    def __init__(self, storage: Storage, world: Callable[[], Any]) -> None:
        self._storage, self._world = storage, world
        self._defined: dict[str, Definition] = {}
        self._stack: list[_Visit] = []
        self._requests: list[tuple[int | None, str | None]] = []  # how many to leave (None: all); where to
        self._kept: dict[int, _Visit | None] = {}  # and the state that each then belongs to
        self._switches = 0

    @property
    def current(self) -> str | None:
        return self._stack[-1].name if self._stack else None

    def switch(self, name: str) -> None:
        """Leave every state, and enter this one. Switching to the current one restarts it."""
        self._requests.append((None, self._known(name)))

    def push(self, name: str) -> None:
        """Enter a state over the current one, which keeps its entities and waits."""
        self._requests.append((0, self._known(name)))

    def pop(self) -> None:
        """Leave the state on top."""
        if not self._stack and not self._requests:
            raise VitrailError("There is no state to pop. Enter one with states.switch() first.")
        self._requests.append((1, None))

    @checks.keywords
    def keep(self, entity: SupportsIndex, state: str | None = None) -> None:
        """Let an entity and its descendants outlive their state: for good, or for as long as one below it."""
        entered = {visit.name: visit for visit in self._stack}
        owner = None if state is None else entered[checks.option("The entered state", state, entered)]
        self._kept[self._world()._alive(entity)] = owner

    @property
    def _is_pausing(self) -> bool:
        return any(self._defined[visit.name].pauses for visit in self._stack)

    @property
    def _top(self) -> object:
        return self._stack[-1] if self._stack else None

    def _known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self._defined:
            raise ArgumentError(
                f"There is no state {name!r}; app.add_state() makes one. {suggest(name, self._defined)}"
            )
        return name

    def _apply(self) -> None:
        for _ in range(_MAX_CHANGES):
            if not self._requests:
                return
            count, name = self._requests.pop(0)
            self._switches += count is None
            for _visit in self._stack[:count]:
                self._leave()
            if name is not None:
                self._enter(name)
        self._requests.clear()
        raise VitrailError(f"The states changed {_MAX_CHANGES} times in a frame. Does {self.current!r} loop?")

    def _enter(self, name: str) -> None:
        world, definition = self._world(), self._defined[name]
        last = next(reversed(self._storage.database.entities), 0)
        self._stack.append(
            _Visit(name, last, world.time.paused, world.events._end, list(world.audio._voices))
        )
        world.time.paused |= definition.pauses
        if definition.enter is not None:
            definition.enter(world)

    def _leave(self) -> None:
        world, visit, storage = self._world(), self._stack[-1], self._storage
        definition = self._defined[visit.name]
        if definition.leave is not None:
            definition.leave(world)
        self._stack.pop()
        world.audio._stop_loops(but=visit.voices_before)
        if definition.pauses:
            world.time.paused = visit.was_paused
        self._kept = {
            entity: owner for entity, owner in self._kept.items() if owner is not visit and entity in world
        }
        kept = {each for entity in self._kept for each in storage.hierarchy.family(entity)}
        owned = set(takewhile(visit.last_before.__lt__, reversed(storage.database.entities))) - kept
        for entity in self._kept:
            if storage.hierarchy.parents.get(entity) in owned:
                storage.link(entity, None)
        storage.delete(sorted(owned))
