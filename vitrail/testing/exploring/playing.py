"""Starts a game as often as it takes, and plays scripts on it."""

import contextlib
import shutil
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from vitrail.app import App, Quit
from vitrail.framework import scratch
from vitrail.framework.asset_store import AssetStore, current_store, pinned_store
from vitrail.framework.engine.checkpoints import Checkpoint
from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.input.state import InputState, Signal
from vitrail.testing.exploring.gestures import InputScript
from vitrail.tools.choosing import Driver, driver
from vitrail.tools.replaying import GlobalRandomSeed, global_random_state, set_global_random_state
from vitrail.tools.tool import Tool

T = TypeVar("T")
Check = Callable[[World], object]
Tools = Callable[[World, int], list[Tool]]


class Failure(NamedTuple):
    error: Exception
    script: InputScript  # which ends with the frame that failed

    @property
    def kind(self) -> tuple[object, ...]:
        """Equal for two that are the same fault."""
        return type(self.error), *traceback.extract_tb(self.error.__traceback__)[-1][:2]


class ResumePoint(NamedTuple):
    """All that it takes to go on from the end of a script."""

    script: InputScript
    checkpoint: Checkpoint | None  # without one, the script has to be played again
    random_state: Any = None
    files: scratch.Contents = {}  # noqa: RUF012  (a named tuple's default, which is never changed)


class _Done(BaseException):
    """Leaves a script at its `app.run()`."""


class Game:
    """`start` makes an App and calls its `run`, as a game's script does."""

    def __init__(self, start: Callable[[], object], check: Check) -> None:
        self._start, self.check, self.frames = start, check, 0
        self.has_quit = False  # in the last step
        # Modules are imported once, so the paths that they keep, and the folders that they make, must last.
        self._saves = tempfile.mkdtemp(prefix="vitrail-saves-")
        weakref.finalize(self, shutil.rmtree, self._saves, ignore_errors=True)
        self._folders: scratch.Contents | None = None
        self._assets = AssetStore(current_store())  # so that its hundreds of Apps read each file once

    def fresh(self, use: Callable[[App], T], tools: Tools = lambda world, seed: [GlobalRandomSeed(0)]) -> T:
        """Calls the function with a new App, whose player has no saves."""
        results: list[T] = []
        made: list[Tool] = []

        def run(app: App) -> None:
            if self._folders is None:
                found = scratch.contents()
                files = (each for each, data in found.items() if data is not None)
                used = {path for each in files for path in (each, *each.parents)}
                self._folders = dict.fromkeys(found.keys() - used)
            with app, _setting(driver, None):
                results.append(use(app))
            raise _Done

        def tools_of(world: World, seed: int) -> list[Tool]:
            made.extend(own := tools(world, seed))
            return own

        with (
            scratch.Scratch(Path(self._saves)),
            _setting(driver, Driver(tools_of, run)),
            _setting(pinned_store, self._assets),
        ):
            scratch.put_back(self._folders or {})
            try:
                with contextlib.suppress(_Done):
                    self._start()
            finally:
                for tool in () if results else made:
                    tool.close()
        if not results:
            raise VitrailError("The game cannot be explored, since it never calls app.run().")
        return results[0]

    def step(self, app: App, signals: list[Signal] | None) -> None:
        for signal in signals or ():
            app.world.resources[InputState].send(*signal)
        self.frames += 1
        try:
            app.step()
        except SystemExit as leaving:
            if leaving.code:
                raise RuntimeError(f"The game exited with {leaving.code!r}.") from leaving
            self.has_quit = True
            return
        self.has_quit = bool(app.world.events.read(Quit))
        if (verdict := self.check(app.world)) is False or verdict is np.False_:
            raise AssertionError("The check returned False.")

    def play(self, app: App, script: InputScript) -> Failure | None:
        signals = script.signals()
        for frame in range(script.frames):
            try:
                self.step(app, signals.get(frame))
            except Exception as error:
                begun = tuple(each for each in script.gestures if each.start <= frame)
                return Failure(error, InputScript(begun, frame + 1))
        return None


def keep(app: App, script: InputScript) -> ResumePoint:
    try:
        checkpoint = app.world.checkpoint()
    except VitrailError:  # as while a coroutine runs
        return ResumePoint(script, None)
    return ResumePoint(script, checkpoint, global_random_state(), scratch.contents())


def go_back(app: App, moment: ResumePoint) -> None:
    assert moment.checkpoint is not None
    app.world.restore(moment.checkpoint)
    set_global_random_state(moment.random_state)
    scratch.put_back(moment.files)


@contextlib.contextmanager
def _setting(variable: Any, value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
