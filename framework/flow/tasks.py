"""Timers, tweens and coroutines, which all wait in game time."""

import contextlib
import inspect
from collections.abc import Callable, Generator, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.flow.easing import EASES, Ease
from vitrail.framework.flow.states import States
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat

Coroutine: TypeAlias = Generator[object, Any, None]
# What advances a task. "either" goes by fixed steps, unless it asks for the next frame by yielding None.
Pace: TypeAlias = Literal["steps", "frames", "either"]

_SLACK = 1e-9  # so that 60 frames of 1/60 s are a second, despite rounding


class Task(checks.Strict):
    """Something that goes on over several frames. A coroutine may yield it, to wait for it."""

    __slots__ = ("_owed", "_owner", "_pace", "_real_time", "_steps", "_until")

    def __init__(self, steps: Coroutine, owner: object, real_time: bool, pace: Pace) -> None:
        self._steps: Coroutine | None = steps
        self._owner, self._real_time = owner, real_time
        self._pace: Pace = "frames" if real_time else pace
        self._owed = 0.0  # seconds still to wait; below 0, how late it woke
        self._until: Callable[[], object] | None = None

    @property
    def done(self) -> bool:
        """Whether it has finished or was cancelled."""
        return self._steps is None

    def cancel(self) -> None:
        steps, self._steps = self._steps, None
        if steps is not None and inspect.getgeneratorstate(steps) != inspect.GEN_RUNNING:
            steps.close()

    def _advance(self, dt: float | None) -> None:
        """With None, run up to the first wait."""
        self._owed -= dt or 0
        if self._until is not None:
            self._owed = 0
            if not self._until():
                return
            self._until = None
        while self._steps is not None and self._owed <= _SLACK:
            steps = self._steps
            try:
                wait = steps.send(dt)
            except StopIteration:
                self._steps = None
                return
            except Exception as error:
                self._steps = None
                error.add_note(f"Raised in the task {getattr(steps, '__qualname__', '')}.")
                raise
            self._wait_for(wait)
            if self._until is not None:
                return

    def _wait_for(self, wait: Any) -> None:
        if isinstance(wait, Task):
            self._until = lambda: wait.done
        elif wait is None or callable(wait):
            self._until = wait or (lambda: True)
            if wait is None and self._pace == "either":
                self._pace = "frames"
        else:
            try:
                seconds = checks.number("What a coroutine yields", wait, 0)
            except ArgumentError:
                self.cancel()
                checks.refuse(
                    "What a coroutine yields", "seconds, None, a Task or a function to wait for", wait
                )
            self._owed += seconds
            self._until = None if seconds > 1e-6 else lambda: True


class Tasks(checks.Strict):
    """Each task belongs to the state that started it, and runs after each fixed step.

    One that a frame's systems or a widget started runs once a frame instead, after the stage "update".
    With `real_time=True` one ignores the time scale and pauses. So does any of a state that pauses.
    """

    __slots__ = ("_fresh", "_pace", "_running", "_states", "_tweens")

    def __init__(self, states: States) -> None:
        self._states = states
        self._running: list[Task] = []
        self._tweens: dict[tuple[int, str], tuple[Task, _Tween]] = {}  # by the target's id, which it holds
        self._pace: Pace = "either"  # of any that is started now
        self._fresh: set[Task] = set()  # started or advanced in a step, and not to be again in its frame

    @checks.keywords
    def start(self, coroutine: Iterator[object], real_time: bool = False) -> Task:
        """Run a generator, now up to its first `yield`.

        It yields seconds to wait, None for the next frame, a Task, or a function to wait until that is true.
        """
        if not isinstance(coroutine, Generator):
            checks.refuse("A coroutine", "a generator: call a function that has `yield` in it", coroutine)
        real_time = checks.flag("real_time", real_time) or self._states._is_pausing
        task = Task(coroutine, self._states._top, real_time, self._pace)
        task._advance(None)
        self._running.append(task)
        return task

    @checks.keywords
    def after(self, seconds: float, function: Callable[[], object], real_time: bool = False) -> Task:
        """Call a function once."""
        return self.start(_timer(checks.number("seconds", seconds, 0), function, False), real_time)

    @checks.keywords
    def every(self, seconds: float, function: Callable[[], object], real_time: bool = False) -> Task:
        """Call a function again and again, with no drift."""
        return self.start(_timer(checks.number("seconds", seconds, 1e-4), function, True), real_time)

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
        setattr(target, attribute, to)  # the target knows best what is valid, and what a colour's name means
        end = getattr(target, attribute)
        setattr(target, attribute, start)
        for each in (start, end):
            checks.array(f"What is tweened, {attribute},", each)
        if former := self._tweens.get(key := (id(target), attribute)):
            former[0].cancel()
        tween = _Tween(target, attribute, start, end, seconds, curve)
        with self._pacing("frames" if self._pace == "frames" else "steps"):
            task = self.start(tween.run(), real_time)
        self._tweens[key] = task, tween
        return task

    @contextlib.contextmanager
    def _pacing(self, pace: Pace) -> Iterator[None]:
        before, self._pace = self._pace, pace
        try:
            yield
        finally:
            self._pace = before

    def _run_step(self, dt: float) -> None:
        waiting = {task for task in self._running if task._pace == "frames"}
        self._advance([task for task in self._running if task not in waiting], dt, dt)
        self._fresh |= {task for task in self._running if task._pace == "frames"} - waiting

    def _run_frame(self, dt: float, real_dt: float) -> None:
        fresh, self._fresh = self._fresh, set()
        self._advance(
            [each for each in self._running if each._pace == "frames" and each not in fresh], dt, real_dt
        )

    def _advance(self, tasks: list[Task], dt: float, real_dt: float) -> None:
        states = self._states
        for task in [each for each in self._running if each._owner not in (None, *states._stack)]:
            task.cancel()
        for task in tasks:
            if task._owner in (None, states._top) and (dt or task._real_time) and not task.done:
                with self._pacing(task._pace):
                    task._advance(real_dt if task._real_time else dt)
        self._running = [task for task in self._running if not task.done]
        self._tweens = {key: each for key, each in self._tweens.items() if not each[0].done}

    def _preview(self, ahead: float) -> None:
        for task, tween in self._tweens.values():
            if task._pace != "frames" and task._owner in (None, self._states._top) and not task.done:
                tween.preview(ahead)

    def _end_previews(self) -> None:
        for _, tween in self._tweens.values():
            tween.end_preview()


def _timer(seconds: float, function: Callable[[], object], repeats: bool) -> Coroutine:
    checks.function("The function", function)
    while True:
        yield seconds
        function()
        if not repeats:
            return


class _Tween:
    """One that goes by fixed steps would look jerky, so each frame shows a preview and then takes it back."""

    def __init__(
        self, target: object, name: str, start: Any, end: Any, seconds: float, curve: Callable[[float], float]
    ) -> None:
        self._target, self._name, self._start, self._end = target, name, start, end
        self._seconds, self._curve, self._elapsed = seconds, curve, 0.0
        self._shown = start  # what it last wrote, as the target gives it back
        self._is_previewing = False

    def run(self) -> Coroutine:
        with contextlib.suppress(MissingError):
            while True:
                self._elapsed += yield None
                if self._show(self._elapsed):
                    return

    def preview(self, ahead: float) -> None:
        if self._is_untouched():
            self._is_previewing = True
            self._show(self._elapsed + ahead)

    def end_preview(self) -> None:
        if self._is_previewing and self._is_untouched():
            self._show(self._elapsed)
        self._is_previewing = False

    def _is_untouched(self) -> bool:
        """What the game has written over the tween's value must stay."""
        try:
            return np.array_equal(getattr(self._target, self._name), self._shown)
        except MissingError:
            return False

    def _show(self, elapsed: float) -> bool:
        """Whether that is the end."""
        target, name, start, end = self._target, self._name, self._start, self._end
        is_over = elapsed >= self._seconds - _SLACK
        if is_over or not elapsed:
            setattr(target, name, end if is_over else start)
        else:
            share = self._curve(elapsed / self._seconds)
            try:
                setattr(target, name, _between(start, end, share))
            except ArgumentError:  # it takes whole numbers alone, or the curve has overshot its range
                value = _between(start, end, min(max(share, 0), 1))
                setattr(target, name, round(value) if isinstance(start, int) else value)
        self._shown = getattr(target, name)
        return is_over


def _between(start: Any, end: Any, share: float) -> Any:
    if isinstance(start, Quat):
        return start.slerp(end, share)
    mixed = np.add(start, np.subtract(end, start) * share)
    value = (mixed.clip(0, 1) if isinstance(start, Color) else mixed).tolist()
    if not mixed.ndim:
        return value
    return type(start)(*value) if isinstance(start, tuple) and type(start) is not tuple else tuple(value)
