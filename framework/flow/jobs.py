"""What is behind a Task. Timers and tweens are plain data, so that a checkpoint can hold them."""

import inspect
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.flow.states import EnteredState
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat

# What advances a task. "either" goes by fixed steps, unless it asks for the next frame by yielding None.
Pace: TypeAlias = Literal["steps", "frames", "either"]

_SLACK = 1e-9  # so that 60 frames of 1/60 s are a second, despite rounding


class Job:
    owner: EnteredState | None
    pace: Pace
    real_time: bool
    done = False

    def advance(self, dt: float) -> None:
        raise NotImplementedError

    def cancel(self) -> None:
        self.done = True


class Task(checks.Strict):
    """Something that goes on over several frames. A coroutine may yield it, to wait for it."""

    __slots__ = ("_job",)

    def __init__(self, job: Job) -> None:
        self._job = job

    @property
    def done(self) -> bool:
        """Whether it has finished or was cancelled."""
        return self._job.done

    def cancel(self) -> None:
        self._job.cancel()


@dataclass(eq=False)
class Timer(Job):
    function: Callable[[], object]
    owed: float  # seconds still to wait; below 0, how late it is
    period: float | None = None

    def advance(self, dt: float) -> None:
        self.owed -= dt
        while not self.done and self.owed <= _SLACK:
            # All is in order before the call, since the function may take or restore a checkpoint.
            self.owed, self.done = self.owed + (self.period or 0), self.period is None
            self.function()


@dataclass(eq=False)
class Coroutine(Job):
    generator: Generator[object, Any, None] | None
    owed: float = 0.0
    until: Callable[[], object] | None = None

    def advance(self, dt: float | None) -> None:
        """With None, run up to the first wait."""
        self.owed -= dt or 0
        if self.until is not None:
            self.owed = 0
            if not self.until():
                return
            self.until = None
        while self.generator is not None and self.owed <= _SLACK and self.until is None:
            generator = self.generator
            try:
                self._wait_for(generator.send(dt))
            except StopIteration:
                self.cancel()
            except Exception as error:
                error.add_note(f"Raised in the task {getattr(generator, '__qualname__', '')}.")
                self.cancel()
                raise

    def cancel(self) -> None:
        generator, self.generator, self.done = self.generator, None, True
        if generator is not None and inspect.getgeneratorstate(generator) != inspect.GEN_RUNNING:
            generator.close()

    def _wait_for(self, wait: Any) -> None:
        if isinstance(wait, Task):
            self.until = lambda: wait.done
        elif wait is None or callable(wait):
            self.until = wait or (lambda: True)
            if wait is None and self.pace == "either":
                self.pace = "frames"
        else:
            try:
                seconds = checks.number("What a coroutine yields", wait, 0)
            except ArgumentError:
                checks.refuse(
                    "What a coroutine yields", "seconds, None, a Task or a function to wait for", wait
                )
            self.owed += seconds
            self.until = None if seconds > 1e-6 else lambda: True


@dataclass(eq=False)
class Tween(Job):
    """One that goes by fixed steps would look jerky, so each frame shows a preview and then takes it back."""

    target: object
    name: str
    start: Any
    end: Any
    seconds: float
    curve: Callable[[float], float]
    shown: Any  # what it last wrote, as the target gives it back
    elapsed: float = 0.0
    is_previewing: bool = False

    def advance(self, dt: float) -> None:
        self.elapsed += dt
        try:
            self.done = self._show(self.elapsed)
        except MissingError:  # its target is gone
            self.done = True

    def preview(self, ahead: float) -> None:
        if self._is_untouched():
            self.is_previewing = True
            self._show(self.elapsed + ahead)

    def end_preview(self) -> None:
        if self.is_previewing and self._is_untouched():
            self._show(self.elapsed)
        self.is_previewing = False

    def _is_untouched(self) -> bool:
        """What the game has written over the tween's value must stay."""
        try:
            return np.array_equal(getattr(self.target, self.name), self.shown)
        except MissingError:
            return False

    def _show(self, elapsed: float) -> bool:
        """Whether that is the end."""
        target, name, start, end = self.target, self.name, self.start, self.end
        is_over = elapsed >= self.seconds - _SLACK
        if is_over or not elapsed:
            setattr(target, name, end if is_over else start)
        else:
            share = self.curve(elapsed / self.seconds)
            try:
                setattr(target, name, _between(start, end, share))
            except ArgumentError:  # it takes whole numbers alone, or the curve has overshot its range
                value = _between(start, end, min(max(share, 0), 1))
                setattr(target, name, round(value) if isinstance(start, int) else value)
        self.shown = getattr(target, name)
        return is_over


def _between(start: Any, end: Any, share: float) -> Any:
    if isinstance(start, Quat):
        return start.slerp(end, share)
    mixed = np.add(start, np.subtract(end, start) * share)
    value = (mixed.clip(0, 1) if isinstance(start, Color) else mixed).tolist()
    if not mixed.ndim:
        return value
    return type(start)(*value) if isinstance(start, tuple) and type(start) is not tuple else tuple(value)
