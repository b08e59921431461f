"""Runs systems by stage, and within a stage in the order they were added."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, TypeAlias, get_args

import esper

from vitrail.framework import checks
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import MissingError
from vitrail.framework.stopwatch import Stopwatch

Stage: TypeAlias = Literal["fixed", "update", "late"]
System: TypeAlias = Callable[[World, float], object] | esper.Processor
# Where built-in systems stand. Those around "fixed" run with every fixed step.
Hook: TypeAlias = Literal["first", "before fixed", "after fixed", "before update", "after update", "last"]


@dataclass(slots=True)
class _Entry:
    system: System
    name: str
    cursor: int  # the first event that it has not been shown
    states: frozenset[str] | None = None


def _name(system: Any) -> str:
    if isinstance(system, functools.partial):
        return _name(system.func)
    return str(getattr(system, "__qualname__", type(system).__qualname__))


def _esper_processors(world: World, dt: float) -> None:
    esper.process(dt)


def _tasks(world: World, dt: float) -> None:
    world.tasks._run(dt, world.time.real_dt)


def _change_states(world: World, dt: float) -> None:
    world.states._apply()


class Schedule:
    def __init__(self, world: World, built_in: Mapping[Hook, Sequence[System]]) -> None:
        self._world = world
        self.stopwatch: Stopwatch | None = None
        self._stages: dict[Stage, tuple[_Entry, ...]] = dict.fromkeys(get_args(Stage), ())
        self._hooks = {
            hook: [_Entry(each, _name(each), 0) for each in built_in.get(hook, ())] for hook in get_args(Hook)
        }
        processors = _Entry(_esper_processors, "(a processor given to esper.add_processor)", 0)
        self._hooks["after update"][:0] = processors, _Entry(_tasks, "that runs tasks", 0)
        self._changes = _Entry(_change_states, "that changes states", 0)

    def add(self, system: System, stage: Stage, states: frozenset[str] | None) -> None:
        name = _name(system)
        if not isinstance(system, esper.Processor):
            if isinstance(system, type) or not callable(system):
                checks.refuse("A system", "a function of (world, dt) or an esper.Processor instance", system)
            checks.function(f"The system {name}", system, "world", "dt")
        self._stages[stage] += (_Entry(system, name, self._world.events._frame_start, states),)

    def remove(self, system: System) -> None:
        kept = {
            stage: tuple(e for e in entries if e.system != system) for stage, entries in self._stages.items()
        }
        if kept == self._stages:
            raise MissingError(f"The system {_name(system)} cannot be removed: it was never added.")
        self._stages = kept

    def run_frame(self, real_dt: float) -> None:
        world, time = self._world, self._world.time
        self._forget_old_events()
        world._storage.end_system()
        world._storage.raise_fault()
        # The UI and the states come before the clock, since they may pause it.
        self._apply_state_changes()
        self._run_hook("first", real_dt)
        self._apply_state_changes()
        steps = time._advance(real_dt)
        if time.paused:
            world.input._begin_stage("fixed")  # keys meant for a pause menu must not act on resuming
        for _ in range(steps):
            self._run_hook("before fixed", FIXED_DT)
            self._run_stage("fixed", FIXED_DT)
            self._run_hook("after fixed", FIXED_DT)
        self._run_hook("before update", time.dt)
        self._run_stage("update", time.dt)
        self._run_hook("after update", time.dt)
        self._run_stage("late", time.dt)
        self._apply_state_changes()
        self._run_hook("last", time.dt)
        world.debug._end_frame()

    def _forget_old_events(self) -> None:
        """A covered state's systems will read what they missed. Those of a state not entered will not."""
        events, entered = self._world.events, {visit.name for visit in self._world.states._stack}
        entries = [entry for stage in self._stages.values() for entry in stage]
        for entry in entries:
            if entry.states is not None and entry.states.isdisjoint(entered):
                entry.cursor = events._end
        events._begin_frame(entry.cursor for entry in (*entries, *self._hooks["after update"][:2]))

    def _apply_state_changes(self) -> None:
        if self._world.states._requests:
            self._changes.cursor = self._world.events._frame_start
            self._run(self._changes, 0.0)

    def _run_hook(self, hook: Hook, dt: float) -> None:
        for entry in self._hooks[hook]:
            self._run(entry, dt)

    def _run_stage(self, stage: Stage, dt: float) -> None:
        world = self._world
        world.input._begin_stage(stage)
        world.debug._begin_stage(stage, world.time.elapsed)
        for entry in self._stages[stage]:
            if entry.states is None:
                self._run(entry, dt)
            elif world.states.current in entry.states:
                # Events from before a restart are about entities that are gone.
                visit = next(each for each in world.states._stack if each.name in entry.states)
                entry.cursor = max(entry.cursor, visit.first_event)
                self._run(entry, dt)

    def _run(self, entry: _Entry, dt: float) -> None:
        world, events = self._world, self._world.events
        world._storage.database.activate()
        events._window = max(entry.cursor, events._trimmed), events._end
        entry.cursor, began = events._end, perf_counter()
        try:
            if isinstance(entry.system, esper.Processor):
                entry.system.process(dt)
            else:
                entry.system(world, dt)
            world._storage.raise_fault()
        except Exception as error:
            error.add_note(f"Raised in the system {entry.name}, in frame {world.time.frame}.")
            raise
        finally:
            if self.stopwatch is not None:
                self.stopwatch.add(entry.name, began)
            events._window = None
            world._storage.end_system()
