"""Recording real play, and playing it back."""

import random
import secrets
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vitrail.components.environment import Screen
from vitrail.framework.asset_store import current_store
from vitrail.framework.engine.world import World
from vitrail.framework.errors import AssetError, ReplayError
from vitrail.framework.files import output_path
from vitrail.framework.input.state import InputState, Listener, Signal
from vitrail.framework.input.window_state import Clipboard
from vitrail.framework.scratch import Scratch
from vitrail.tools.checksums import checksums
from vitrail.tools.recording import (
    FORMAT,
    VERSION,
    Header,
    RecordLine,
    ScreenSize,
    WindowFacts,
    read_recording,
)
from vitrail.tools.tool import Tool


class GlobalRandomSeed(Tool):
    """Seeds `random` and `np.random`, for games that use those, until it is closed."""

    def __init__(self, seed: int) -> None:
        self._before = global_random_state()
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002

    def close(self) -> None:
        set_global_random_state(self._before)


class CopiedSaves(Tool):
    """Gives the game copies of the player's saves, until it is closed."""

    def __init__(self, playback: "LoadedRecording") -> None:
        self._scratch = Scratch(copies=playback.header.saves)

    def close(self) -> None:
        self._scratch.close()


def global_random_state() -> Any:
    return random.getstate(), np.random.get_state()  # noqa: NPY002


def set_global_random_state(state: Any) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])  # noqa: NPY002


def _size(screen: Screen) -> ScreenSize:
    return ScreenSize(*screen.size, screen.pixel_ratio)


def _nominal(screen: ScreenSize) -> tuple[int, int]:
    width, height, ratio = msgspec.structs.astuple(screen)
    return max(round(width / ratio), 1), max(round(height / ratio), 1)


def _facts(world: World) -> WindowFacts:
    return WindowFacts(
        world.window.size, world.window.fullscreen, world.window.focused, world.window.minimized
    )


@dataclass
class _TappedClipboard:
    """The game reads the clipboard in the middle of a frame, so that cannot wait among the frame's input."""

    real: Clipboard
    tap: Callable[[Clipboard], str]

    def read(self) -> str:
        return self.tap(self.real)

    def write(self, text: str) -> None:
        self.real.write(text)


class Recorder(Tool):
    """Writes a frame's input before the frame runs, so the file holds whatever made the game crash."""

    def __init__(
        self, world: World, path: Path, seed: int, global_seed: int | None = None, saves: bool = True
    ) -> None:
        self._world, self._path, self._screen = world, path, world.resources[Screen]
        self._signals: list[Signal] = []
        self._sums: dict[str, int] = {}
        self._frame, self._window = 0, _facts(world)
        with output_path(path) as destination:
            self._file = destination.open("wb", buffering=0)
        global_seed = secrets.randbits(32) if global_seed is None else global_seed
        header = Header(FORMAT, VERSION, seed, global_seed, _size(self._screen))  # type: ignore[arg-type]
        header.window, header.layout = self._window, world.resources[InputState].layout.caps
        header.saves, self._has_clipboard = saves, False
        self._global_seed = GlobalRandomSeed(header.global_seed)
        self._write(header)
        state = world.resources[InputState].window
        state.clipboard, state.is_on_record = _TappedClipboard(state.clipboard, self._read_clipboard), True

    def takes(self, signal: Signal) -> bool:
        self._signals.append(signal)
        return False

    def before(self, dt: float) -> float:
        current_store().finish_reading()
        self._frame, screen = self._frame + 1, self._world.resources[Screen]
        line, window = RecordLine(self._frame, dt, self._signals), _facts(self._world)
        line.screen = None if screen == self._screen else _size(screen)
        line.window = None if window == self._window else window
        self._write(line)
        self._signals, self._screen, self._window = [], screen, window
        return dt

    def after(self) -> None:
        sums = dict.fromkeys(self._sums, 0) | checksums(self._world)
        self._write(
            RecordLine(self._frame, checksums={k: v for k, v in sums.items() if v != self._sums.get(k)})
        )
        self._sums = sums

    def close(self) -> None:
        self._global_seed.close()
        self._file.close()

    def _read_clipboard(self, clipboard: Clipboard) -> str:
        text = clipboard.read()
        if not self._file.closed:
            self._write(RecordLine(self._frame, clipboard=[text]))
            if text and not self._has_clipboard and sys.stderr:
                print(f"{self._path} now holds text from your clipboard.", file=sys.stderr)
                self._has_clipboard = True
        return text

    def _write(self, line: Header | RecordLine) -> None:
        with output_path(self._path):
            self._file.write(msgspec.json.encode(line) + b"\n")


class LoadedRecording:
    """A recording, read and ready."""

    def __init__(self, path: Path, is_checked: bool = True) -> None:
        self.path, self.is_checked = path, is_checked
        self.header, self.frames = read_recording(path)

    @property
    def nominal_size(self) -> tuple[int, int]:
        return _nominal(self.header.screen)


class Replayer(Tool):
    """Gives the game the recorded input, times, screen and window in place of the real ones."""

    def __init__(self, world: World, playback: LoadedRecording) -> None:
        self._world, self._playback, self._frame = world, playback, 0
        self._sums: dict[str, int] = {}
        self.listener: Listener | None = None  # it hears the recorded input
        self._screen, self._window = playback.header.screen, playback.header.window
        self._hold_screen()
        world.resources[InputState].receive(("layout", playback.header.layout))
        self._pastes = iter(playback.header.clipboard)
        state = world.resources[InputState].window
        state.clipboard, state.is_on_record = _TappedClipboard(state.clipboard, self._read_clipboard), True
        self.frees_mouse, self.is_finished = True, not playback.frames
        self._global_seed = GlobalRandomSeed(playback.header.global_seed)

    def close(self) -> None:
        self._global_seed.close()

    def takes(self, signal: Signal) -> bool:
        self.is_finished |= signal == ("close",)  # whoever watches can leave, whatever the game would ask
        return not self.is_finished

    def before(self, dt: float) -> float | None:
        if self.is_finished:  # a test may play on from here
            return dt
        current_store().finish_reading()
        line, self._frame = self._playback.frames[self._frame], self._frame + 1
        self._screen, self._window = line.screen or self._screen, line.window or self._window
        self._pastes = iter(line.clipboard)
        self._hold_screen()
        for signal in line.input:
            if self.listener is not None:
                self.listener(signal)
            self._world.resources[InputState].receive(signal)
        return line.dt

    def after(self) -> None:
        if self.is_finished:
            return
        self.is_finished = self._frame == len(self._playback.frames)
        self._world.resources[InputState].window.is_on_record = not self.is_finished
        recorded = self._playback.frames[self._frame - 1].checksums
        if recorded is None or not self._playback.is_checked:
            return
        self._sums |= recorded
        sums = checksums(self._world, self._playback.header.version)
        if differing := [name for name, value in self._sums.items() if sums.get(name, 0) != value]:
            path = str(self._playback.path)
            raise ReplayError(
                f"The replay of {path} first differs in frame {self._frame}, in "
                f"{', '.join(differing)}. Either the game or its options have changed, or a newer Vitrail "
                "has corrected a result, or the game depends on something that is not recorded, such as the "
                "real clock, a file or the order of a set. If the new result is right, record the checksums "
                f'afresh from the same input: run `vitrail run GAME.py --replay "{path}" --record '
                f"NEW.jsonl`, or in a test call `replay({path!r}, build, record='NEW.jsonl')`.",
                self._frame,
                differing,
            )

    def _read_clipboard(self, clipboard: Clipboard) -> str:
        return clipboard.read() if self.is_finished else next(self._pastes, "")

    def _hold_screen(self) -> None:
        state = self._world.resources[InputState].window
        if self._window is None:
            state.size = _nominal(self._screen)
        else:
            state.size, state.fullscreen, state.focused, state.minimized = msgspec.structs.astuple(
                self._window
            )
        self._world.resources.add(Screen((self._screen.width, self._screen.height), self._screen.pixel_ratio))


def replay_tools(world: World, playback: LoadedRecording, record: Path | None) -> Iterator[Tool]:
    """With `record`, nothing is compared, and the same input is stored there with today's checksums."""
    if record is not None and record.exists() and record.samefile(playback.path):
        raise AssetError(
            f"{record} cannot be recorded while it is replayed, since a run that ended early would lose the "
            "rest of its input. Record to another file."
        )
    yield (replayer := Replayer(world, playback))
    if record is not None:
        recorder = Recorder(
            world, record, playback.header.seed, playback.header.global_seed, playback.header.saves
        )
        replayer.listener, playback.is_checked = recorder.takes, False
        yield recorder
