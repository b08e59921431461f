"""Runs one frame: its stages, its fixed steps, and the tasks and changes of state between them."""

import weakref
from time import perf_counter

from vitrail.framework.ecs.changes import ChangeTracker
from vitrail.framework.ecs.esper_world import EsperWorld, Processor
from vitrail.framework.ecs.events import EventLog
from vitrail.framework.ecs.schedule import GAME, Entry, Schedule, Stage
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.time import FIXED_DT, Clock
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.framework.flow.tasks import TaskRunner
from vitrail.framework.graphics.debug import DebugLines
from vitrail.framework.input.state import InputState
from vitrail.framework.stopwatch import Stopwatch


class FrameLoop:
    def __init__(self, world: World) -> None:
        self.schedule, self._world, resources = Schedule(), world, world.resources
        resources.add(self.schedule.vacant)
        self.stopwatch: Stopwatch | None = None
        self._storage, self._clock, self._log = resources[Storage], resources[Clock], resources[EventLog]
        self._states = resources[StateStack]
        self._tasks = resources[TaskRunner]
        self._input = resources[InputState]
        self._changes, self._lines = resources[ChangeTracker], resources[DebugLines]
        self._components, self._resources = self._storage.database.classes, resources.by_class.keys()
        self._step_tasks = Entry(lambda world, dt: world.resources[TaskRunner].run_step(dt), "tasks")
        self._state_changes = Entry(self._states.apply, "states")
        self._is_one_step = False
        self._esper = resources[EsperWorld]
        process = self._esper.globals["process"]
        self.add(Entry(lambda _, dt: process(dt), "esper's processors", after=(GAME,)))
        loop = weakref.proxy(self)  # with no cycle, a closed App's arrays are freed at once
        self.add(Entry(lambda _, dt: loop.run_frame_tasks(dt), "tasks", after=(GAME,)))

    def add(self, entry: Entry) -> None:
        self.schedule.add(entry)
        self._log.cursors[entry] = self._log.recent

    def run_frame(self, real_dt: float) -> None:
        clock, states = self._clock, self._states
        if self.schedule.missing:
            self.schedule.require_complete()
        self._forget_old_events()
        self._storage.end_system()
        self._storage.raise_fault()
        for tween in self._tasks.tweens.values():
            tween.end_preview()
        clock.is_in_frame = True
        try:
            # The UI and the states come before the clock, since they may pause it.
            self._apply_state_changes()
            self._run_stage("first", real_dt)
            self._apply_state_changes()
            if skipped := clock.begin_frame(real_dt):
                self._run_step_tasks(skipped)
            if clock.paused:
                self._input.begin_stage("fixed")  # keys meant for a pause menu must not act on resuming
            # Where a frame is exactly one step, as in a test, all its tasks can run together after "update".
            self._is_one_step = clock.is_aligned and clock.steps_due() == 1
            # A change of state must come before the next step, and after the old state's frame systems have
            # read its events and keys. So it splits the frame's steps, and the rest of them run after "late".
            is_split = False
            while clock.steps_due() and not is_split:
                self._run_step(with_tasks=not self._is_one_step)
                is_split = bool(states.requests)
            if not is_split:
                clock.end_steps()
            self._run_stage("update", clock.dt)
            self._run_stage("late", clock.dt)
            self._apply_state_changes()
            while is_split and clock.steps_due():
                self._log.recent = self._log.end
                self._run_step(with_tasks=True)
                self._apply_state_changes()
            clock.end_steps()
            self._run_stage("last", clock.dt)
        finally:
            clock.is_in_frame = clock.is_in_step = False
            self._tasks.pace, self._lines.stage = "either", "outside"
        if self._lines.by_stage:
            self._lines.end_frame()

    def _run_step(self, with_tasks: bool) -> None:
        clock = self._clock
        # The order of rows depends on which changes were settled together, and drawing a frame settles them.
        self._storage.settle()
        clock.begin_step()
        clock.is_in_step = True
        self._run_stage("fixed", FIXED_DT)
        clock.is_in_step = False
        if with_tasks:
            self._run_step_tasks(FIXED_DT)
            if clock.steps_due() and not self._states.requests:
                self._log.recent = self._log.end

    def _run_step_tasks(self, dt: float) -> None:
        self._storage.settle()
        self._clock.is_in_step = True
        self._run(self._step_tasks, dt)
        self._clock.is_in_step = False

    def run_frame_tasks(self, dt: float) -> None:
        clock = self._clock
        if self._is_one_step:
            self._run_step_tasks(FIXED_DT)
        if self._tasks.jobs:
            self._tasks.run_frame(dt, clock.real_dt)
            if not clock.is_aligned and not self._states.requests:
                self._tasks.preview(min(max(clock.owed, 0), 1) * FIXED_DT)

    def _forget_old_events(self) -> None:
        """A covered state's systems will read what they missed. Those of a state not entered will not."""
        log = self._log
        log.frame_start = log.recent = log.end
        if log.events:
            entered = {each.name for each in self._states.entered}
            waiting = [e for e in self.schedule if e.states is None or not e.states.isdisjoint(entered)]
            waiting += [] if self._clock.paused else [self._step_tasks]  # or a pause would hoard events
            log.cursors = {each: log.cursors.get(each, log.start) for each in waiting}
            log.forget_before(min(log.cursors.values()))
            log.cursors = dict.fromkeys((*self.schedule, self._step_tasks), log.end) | log.cursors

    def _apply_state_changes(self) -> None:
        if self._states.requests:
            self._storage.settle()
            self._log.cursors[self._state_changes] = self._log.recent
            self._run(self._state_changes, 0.0)

    def _run_stage(self, stage: Stage, dt: float) -> None:
        log, lines, states, watched = self._log, self._lines, self._states, self._changes.watched
        self._input.begin_stage(stage)
        self._tasks.pace = "steps" if stage == "fixed" else "frames"
        lines.stage, lines.now = stage, self._world.time.elapsed
        if stage in lines.by_stage:
            lines.expire(stage)
        for entry in self.schedule.stages[stage]:
            is_needed = not entry.needs
            for kind in entry.needs:  # most are idle, and this is quicker than intersecting sets
                is_needed = is_needed or kind in self._components or kind in self._resources
            if not (is_needed or (entry in watched and self._changes.awaits_removal(entry, entry.needs))):
                log.cursors[entry] = log.end
            elif entry.states is None:
                self._run(entry, dt)
            elif states.entered and states.entered[-1].name in entry.states:
                # Events from before a restart are about entities that are gone.
                entered = next(each for each in states.entered if each.name in entry.states)
                log.cursors[entry] = max(log.cursors.get(entry, 0), entered.first_event)
                self._run(entry, dt)
        if stage == "first" and (self._input.strokes or self._input.capture):
            self._input.drop_strokes()
        self._tasks.pace, lines.stage = "either", "outside"

    def _run(self, entry: Entry, dt: float) -> None:
        log, storage, changes, system = self._log, self._storage, self._changes, entry.system
        outer = log.window, changes.system
        self._esper.activate()
        log.window, changes.system = (log.cursors.get(entry, 0), log.end), entry
        log.cursors[entry], began = log.end, self.stopwatch and perf_counter()
        try:
            if entry in changes.watched:
                changes.begin_run(entry)
            system.process(dt) if isinstance(system, Processor) else system(self._world, dt)  # type: ignore[misc]
            if storage.fault:
                storage.raise_fault()
        except Exception as error:
            if not getattr(error, "__notes__", [""])[-1].startswith("Raised in the system"):
                error.add_note(f"Raised in the system {entry.name}, in frame {self._clock.frame}.")
            raise
        finally:
            if began and self.stopwatch:
                self.stopwatch.add(entry.name, began)
            log.window, changes.system = outer
            if storage.loops or storage.database.dying or storage.loans:
                storage.end_system()
