"""Timers, tweens and coroutines, which all wait in game time."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from vitrail.framework import checks
from vitrail.framework.flow.easing import EASES, Ease
from vitrail.framework.flow.jobs import Coroutine, Job, Pace, Task, Timer, Tween
from vitrail.framework.flow.states import StateStack
from vitrail.framework.reflection.registry import Transient, register_type


@register_type(role="runtime")
class TaskRunner:
    def __init__(self, states: StateStack) -> None:
        self.states = states
        self.jobs: list[Job] = []
        self.tweens: dict[tuple[int, str], Tween] = {}  # by the target's id, which it holds
        self.pace: Pace = "either"  # of any that is started now
        self._fresh: set[Job] = set()  # started or advanced in a step, and not to be again in its frame

    def _digest_(self) -> list[Any]:
        """Neither what a job acts on, which has its own checksum, nor its owner's place among the events."""
        return [(type(job).__name__, getattr(job, "owed", getattr(job, "elapsed", 0))) for job in self.jobs]

    def start(self, job: Job, real_time: bool) -> Task:
        job.owner = self.states.top
        job.real_time = checks.flag("real_time", real_time) or self.states.is_pausing
        job.pace = "frames" if job.real_time else self.pace
        if isinstance(job, Tween) and job.pace == "either":
            job.pace = "steps"
        if isinstance(job, Coroutine):
            job.advance(None)
        self.jobs.append(job)
        return Task(job)

    def resume(self, tween: Tween) -> None:
        """Take on one from a save, which has its owner and its pace."""
        self.jobs.append(tween)
        self.tweens[id(tween.target), tween.name] = tween

    def timers(self) -> list[Job]:
        """The timers and coroutines that will still run."""
        waiting = (each for each in self.jobs if not each.done and not self.states.has_left(each.owner))
        return [each for each in waiting if not isinstance(each, Tween)]

    def run_step(self, dt: float) -> None:
        waiting = {job for job in self.jobs if job.pace == "frames"}
        self._advance([job for job in self.jobs if job not in waiting], dt, dt)
        self._fresh |= {job for job in self.jobs if job.pace == "frames"} - waiting

    def run_frame(self, dt: float, real_dt: float) -> None:
        fresh, self._fresh = self._fresh, set()
        self._advance([job for job in self.jobs if job.pace == "frames" and job not in fresh], dt, real_dt)

    def preview(self, ahead: float) -> None:
        for tween in self.tweens.values():
            if tween.pace != "frames" and tween.owner in (None, self.states.top) and not tween.done:
                tween.preview(ahead)

    def _advance(self, jobs: list[Job], dt: float, real_dt: float) -> None:
        states, pace, restored_at = self.states, self.pace, self.states.storage.restored_at
        for job in [each for each in self.jobs if states.has_left(each.owner)]:
            job.cancel()
        for job in jobs:
            if job.owner in (None, states.top) and (dt or job.real_time) and not job.done:
                self.pace = job.pace
                try:
                    job.advance(real_dt if job.real_time else dt)
                except Exception:
                    job.cancel()
                    raise
                finally:
                    self.pace = pace
            if states.storage.restored_at != restored_at:
                break
        self.jobs = [job for job in self.jobs if not job.done]
        self.tweens = {key: tween for key, tween in self.tweens.items() if not tween.done}


class Tasks(checks.Strict, Transient):
    """Each task belongs to the state that started it, and runs after each fixed step.

    One that a frame's systems or a widget started runs once a frame instead, after the stage "update".
    With `real_time=True` one ignores the time scale and pauses. So does any of a state that pauses.
    """

    __slots__ = ("_runner",)

    def __init__(self, runner: TaskRunner) -> None:
        self._runner = runner

    @checks.keywords
    def start(self, coroutine: Iterator[object], real_time: bool = False) -> Task:
        """Run a generator, now up to its first `yield`.

        It yields seconds to wait, None for the next frame, a Task, or a function to wait until that is true.
        """
        if not isinstance(coroutine, Generator):
            checks.refuse("A coroutine", "a generator: call a function that has `yield` in it", coroutine)
        return self._runner.start(Coroutine(coroutine), real_time)

    @checks.keywords
    def after(self, seconds: float, function: Callable[[], object], real_time: bool = False) -> Task:
        """Call a function once."""
        seconds = checks.number("seconds", seconds, 0)
        return self._runner.start(Timer(checks.function("The function", function), seconds), real_time)

    @checks.keywords
    def every(self, seconds: float, function: Callable[[], object], real_time: bool = False) -> Task:
        """Call a function again and again, with no drift."""
        period = checks.number("seconds", seconds, 1e-4)
        return self._runner.start(Timer(checks.function("The function", function), period, period), real_time)

    @checks.keywords
    def tween(
        self,
        target: object,
        attribute: str,
        to: Any,
        seconds: float,
        ease: Ease | Callable[[float], float] = "in_out",
        real_time: bool = False,
    ) -> Task:
        """Move a number, a vector, a Quat or a colour to a new value, in place of any tween of it before."""
        if isinstance(target, int | np.integer):
            checks.refuse("The target", "a component, such as world.get(entity, Transform)", target)
        curve = ease if callable(ease) else EASES[checks.option("ease", ease, Ease)]
        seconds, start = checks.number("seconds", seconds, 0), getattr(target, attribute)
        if start is None and hasattr(target, "_tween_start_"):  # a widget's None stands for the theme's value
            setattr(target, attribute, target._tween_start_(attribute))
            start = getattr(target, attribute)
        setattr(target, attribute, to)  # the target knows best what is valid, and what a colour's name means
        end = getattr(target, attribute)
        setattr(target, attribute, start)
        for each in (start, end):
            checks.array(f"What is tweened, {attribute},", each)
        if former := self._runner.tweens.get(key := (id(target), attribute)):
            former.cancel()
        task = self._runner.start(
            tween := Tween(target, attribute, start, end, seconds, curve, start), real_time
        )
        self._runner.tweens[key] = tween
        return task
