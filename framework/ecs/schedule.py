"""Runs systems by stage, and within a stage in the order they were added."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import esper

from vitrail.framework import checks
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import ArgumentError, MissingError

Stage: TypeAlias = Literal["fixed", "update", "late"]
System: TypeAlias = Callable[[World, float], object] | esper.Processor


@dataclass(slots=True)
class _Entry:
    system: System
    name: str
    cursor: int  # the first event that it has not been shown


def _name(system: Any) -> str:
    if isinstance(system, functools.partial):
        return _name(system.func)
    return str(getattr(system, "__qualname__", type(system).__qualname__))


def _esper_processors(world: World, dt: float) -> None:
    esper.process(dt)


class Schedule:
    def __init__(
        self, world: World, before: Mapping[Stage, Sequence[System]], after: Mapping[Stage, Sequence[System]]
    ) -> None:
        """`before` and `after` are the built-in systems that stand around each stage's own."""
        self._world = world
        self._before, self._after = (
            {
                stage: [_Entry(each, _name(each), 0) for each in given.get(stage, ())]
                for stage in get_args(Stage)
            }
            for given in (before, after)
        )
        self._stages: dict[Stage, tuple[_Entry, ...]] = dict.fromkeys(get_args(Stage), ())
        self._after["update"].insert(
            0, _Entry(_esper_processors, "(a processor given to esper.add_processor)", 0)
        )

    def add(self, system: System, stage: Stage) -> None:
        checks.option("stage", stage, Stage)
        name = _name(system)
        if not isinstance(system, esper.Processor):
            if isinstance(system, type) or not callable(system):
                checks.refuse("A system", "a function of (world, dt) or an esper.Processor instance", system)
            if inspect.isgeneratorfunction(system) or inspect.iscoroutinefunction(system):
                raise ArgumentError(f"The system {name} would never run: a system cannot yield or be async.")
            try:
                inspect.signature(system).bind(self._world, 0.0)
            except TypeError:
                raise ArgumentError(f"The system {name} must take (world, dt).") from None
        self._stages[stage] += (_Entry(system, name, self._world.events._trimmed),)

    def remove(self, system: System) -> None:
        kept = {
            stage: tuple(e for e in entries if e.system != system) for stage, entries in self._stages.items()
        }
        if kept == self._stages:
            raise MissingError(f"The system {_name(system)} cannot be removed: it was never added.")
        self._stages = kept

    def run_frame(self, real_dt: float) -> None:
        world = self._world
        world.events._begin_frame(entry.cursor for stage in self._stages for entry in self._entries(stage))
        world._storage.end_system()
        world._storage.raise_fault()
        steps = world.time._advance(real_dt)
        if world.time.paused:
            world.input._begin_stage("fixed")  # keys meant for a pause menu must not act on resuming
        for _ in range(steps):
            self._run_stage("fixed", FIXED_DT)
        self._run_stage("update", world.time.dt)
        self._run_stage("late", world.time.dt)

    def _run_stage(self, stage: Stage, dt: float) -> None:
        self._world.input._begin_stage(stage)
        for entry in self._entries(stage):
            self._run(entry, dt)

    def _entries(self, stage: Stage) -> tuple[_Entry, ...]:
        return *self._before[stage], *self._stages[stage], *self._after[stage]

    def _run(self, entry: _Entry, dt: float) -> None:
        world, events = self._world, self._world.events
        world._storage.database.activate()
        events._window = entry.cursor, events._end
        entry.cursor = events._end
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
            events._window = None
            world._storage.end_system()
