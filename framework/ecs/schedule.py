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
Hook: TypeAlias = Literal[
    "first", "before fixed", "after fixed", "before update", "interpolate", "after update", "last"
]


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


def _frame_tasks(world: World, dt: float) -> None:
    world.tasks._run_frame(dt, world.time.real_dt)


def _preview_tweens(world: World, dt: float) -> None:
    if not world.time._is_in_step and not world.states._requests:
        world.tasks._preview(min(max(world.time._owed, 0), 1) * FIXED_DT)


def _step_tasks(world: World, dt: float) -> None:
    world.tasks._run_step(dt)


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
        tasks = [_Entry(each, "that runs tasks", 0) for each in (_frame_tasks, _preview_tweens)]
        self._hooks["after update"][:0] = processors, *tasks
        self._step_tasks = _Entry(_step_tasks, "that runs tasks", 0)
        self._recent_events = 0  # the first event of this frame, or since its last fixed step ended
        self._changes = _Entry(_change_states, "that changes states", 0)

    def add(self, system: System, stage: Stage, states: frozenset[str] | None) -> None:
        name = _name(system)
        if not isinstance(system, esper.Processor):
            if isinstance(system, type) or not callable(system):
                checks.refuse("A system", "a function of (world, dt) or an esper.Processor instance", system)
            checks.function(f"The system {name}", system, "world", "dt")
        self._stages[stage] += (_Entry(system, name, self._recent_events, states),)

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
        world.tasks._end_previews()
        # The UI and the states come before the clock, since they may pause it.
        self._apply_state_changes()
        with world.tasks._pacing("frames"):
            self._run_hook("first", real_dt)
        self._apply_state_changes()
        if skipped := time._begin_frame(real_dt):
            self._run_step_tasks(skipped)
        if time.paused:
            world.input._begin_stage("fixed")  # keys meant for a pause menu must not act on resuming
        # Where a frame is exactly one step, as in a test, all its tasks can run together after "update".
        is_one_step = time._is_in_step and time._steps_due == 1
        # A change of state must come before the next step, and after the old state's frame systems have read
        # its events and keys. So it splits the frame's steps, and the rest of them run after "late".
        is_split = False
        while time._steps_due and not is_split:
            self._run_step(with_tasks=not is_one_step)
            is_split = bool(world.states._requests)
        self._run_hook("before update", time.dt)
        if not is_split:
            self._run_hook("interpolate", time.dt)
        processors, *others = self._hooks["after update"]
        with world.tasks._pacing("frames"):
            self._run_stage("update", time.dt)
            self._run(processors, time.dt)
        if is_one_step:
            self._run_step_tasks(FIXED_DT)
        for entry in others:
            self._run(entry, time.dt)
        with world.tasks._pacing("frames"):
            self._run_stage("late", time.dt)
        self._apply_state_changes()
        if is_split:
            while time._steps_due:
                self._recent_events = world.events._end
                self._run_step(with_tasks=True)
                self._apply_state_changes()
            self._run_hook("interpolate", time.dt)
        self._run_hook("last", time.dt)
        world.debug._end_frame()

    def _run_step(self, with_tasks: bool) -> None:
        world, time = self._world, self._world.time
        # The order of rows depends on which changes were settled together, and drawing a frame settles them.
        world._storage.settle()
        time._begin_step()
        time._is_stepping = True
        try:
            self._run_hook("before fixed", FIXED_DT)
            with world.tasks._pacing("steps"):
                self._run_stage("fixed", FIXED_DT)
            self._run_hook("after fixed", FIXED_DT)
        finally:
            time._is_stepping = False
        if with_tasks:
            self._run_step_tasks(FIXED_DT)
            if time._steps_due and not world.states._requests:
                self._recent_events = world.events._end

    def _run_step_tasks(self, dt: float) -> None:
        time = self._world.time
        self._world._storage.settle()
        time._is_stepping = True
        try:
            self._run(self._step_tasks, dt)
        finally:
            time._is_stepping = False

    def _forget_old_events(self) -> None:
        """A covered state's systems will read what they missed. Those of a state not entered will not."""
        events, entered = self._world.events, {visit.name for visit in self._world.states._stack}
        entries = [entry for stage in self._stages.values() for entry in stage]
        for entry in entries:
            if entry.states is not None and entry.states.isdisjoint(entered):
                entry.cursor = events._end
        builtin = *self._hooks["after update"][:2], self._step_tasks
        if self._world.time.paused:  # or a long pause would keep every event for them
            self._step_tasks.cursor = events._end
        events._begin_frame(entry.cursor for entry in (*entries, *builtin))
        self._recent_events = events._frame_start

    def _apply_state_changes(self) -> None:
        if self._world.states._requests:
            self._world._storage.settle()
            self._changes.cursor = self._recent_events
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
