"""Timers, tweens and coroutines, which all wait in game time."""

import inspect
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeAlias

import numpy as np

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.flow.easing import EASES, Ease
from vitrail.framework.flow.states import States
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat

Coroutine: TypeAlias = Generator[object, Any, None]

_SLACK = 1e-9  # so that 60 frames of 1/60 s are a second, despite rounding


class Task(checks.Strict):
    """Something that goes on over several frames. A coroutine may yield it, to wait for it."""

    __slots__ = ("_owed", "_owner", "_real_time", "_steps", "_until")

    def __init__(self, steps: Coroutine, owner: object, real_time: bool) -> None:
        self._steps: Coroutine | None = steps
        self._owner, self._real_time = owner, real_time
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
    """Tasks run once a frame, after the stage "update". Each belongs to the state that started it.

    With `real_time=True` one ignores the time scale and pauses. So does any of a state that pauses.
    """

    __slots__ = ("_running", "_states", "_tweens")

    def __init__(self, states: States) -> None:
        self._states = states
        self._running: list[Task] = []
        self._tweens: dict[tuple[int, str], Task] = {}  # by the target's id, which a running one holds taken

    @checks.keywords
    def start(self, coroutine: Iterator[object], real_time: bool = False) -> Task:
        """Run a generator, now up to its first `yield`.

        It yields seconds to wait, None for the next frame, a Task, or a function to wait until that is true.
        """
        if not isinstance(coroutine, Generator):
            checks.refuse("A coroutine", "a generator: call a function that has `yield` in it", coroutine)
        task = Task(
            coroutine, self._states._top, checks.flag("real_time", real_time) or self._states._is_pausing
        )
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
            former.cancel()
        self._tweens[key] = self.start(_tween(target, attribute, start, end, seconds, curve), real_time)
        return self._tweens[key]

    def _run(self, dt: float, real_dt: float) -> None:
        states = self._states
        for task in list(self._running):
            if task._owner is not None and task._owner not in states._stack:
                task.cancel()
            elif task._owner in (None, states._top) and (dt or task._real_time):
                task._advance(real_dt if task._real_time else dt)
        self._running = [task for task in self._running if not task.done]
        self._tweens = {key: task for key, task in self._tweens.items() if not task.done}


def _timer(seconds: float, function: Callable[[], object], repeats: bool) -> Coroutine:
    checks.function("The function", function)
    while True:
        yield seconds
        function()
        if not repeats:
            return


def _tween(
    target: object, name: str, start: Any, end: Any, seconds: float, curve: Callable[[float], float]
) -> Coroutine:
    elapsed = 0.0
    try:
        while (elapsed := elapsed + (yield None)) < seconds - _SLACK:
            share = curve(elapsed / seconds)
            try:
                setattr(target, name, _between(start, end, share))
            except ArgumentError:  # it takes whole numbers alone, or the curve has overshot its range
                value = _between(start, end, min(max(share, 0), 1))
                setattr(target, name, round(value) if isinstance(start, int) else value)
        setattr(target, name, end)
    except MissingError:
        return


def _between(start: Any, end: Any, share: float) -> Any:
    if isinstance(start, Quat):
        return start.slerp(end, share)
    mixed = np.add(start, np.subtract(end, start) * share)
    value = (mixed.clip(0, 1) if isinstance(start, Color) else mixed).tolist()
    if not mixed.ndim:
        return value
    return type(start)(*value) if isinstance(start, tuple) and type(start) is not tuple else tuple(value)
