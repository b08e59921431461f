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
from vitrail.tools.checksums import checksums, differing_parts
from vitrail.tools.recording import FORMAT, VERSION, Header, Recording, RecordLine, ScreenSize, WindowFacts
from vitrail.tools.tool import Tool


class GlobalRandomSeed(Tool):
    """Seeds `random` and `np.random`, for games that use those, until it is closed."""

    def __init__(self, seed: int) -> None:
        self._before = global_random_state()
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002

    def close(self) -> None:
        set_global_random_state(self._before)


def global_random_state() -> Any:
    return random.getstate(), np.random.get_state()  # noqa: NPY002


def set_global_random_state(state: Any) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])  # noqa: NPY002


def _size(screen: Screen) -> ScreenSize:
    return ScreenSize(*screen.size, screen.pixel_ratio)


def _facts(world: World) -> WindowFacts:
    window = world.window
    return WindowFacts(window.size, window.fullscreen, window.focused, window.minimized)


@dataclass
class _TappedClipboard(Clipboard):
    """The game reads the clipboard in the middle of a frame, so that cannot wait among the frame's input."""

    real: Clipboard
    tap: Callable[[Clipboard], str]

    def read(self) -> str:
        return self.tap(self.real)

    def write(self, text: str) -> None:
        self.real.write(text)


def _put_on_record(world: World, tap: Callable[[Clipboard], str]) -> None:
    state = world.window.state
    state.clipboard, state.is_on_record = _TappedClipboard(state.clipboard, tap), True


class Recorder(GlobalRandomSeed):
    """Writes a frame's input before the frame runs, so the file holds whatever made the game crash."""

    def __init__(
        self, world: World, path: Path, seed: int, global_seed: int | None = None, saves: bool = True
    ) -> None:
        self._world, self._path, self._screen = world, path, world.resources[Screen]
        self._signals: list[Signal] = []
        self._sums: dict[str, int] = {}
        self._frame, self._window, self._has_clipboard = 0, _facts(world), False
        with output_path(path) as destination:
            self._file = destination.open("wb", buffering=0)
        global_seed = secrets.randbits(32) if global_seed is None else global_seed
        super().__init__(global_seed)
        header = Header(FORMAT, VERSION, seed, global_seed, _size(self._screen), self._window, saves=saves)  # type: ignore[arg-type]
        header.layout = world.resources[InputState].layout.caps
        self._write(header)
        _put_on_record(world, self._read_clipboard)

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
        changed = {name: value for name, value in sums.items() if value != self._sums.get(name)}
        self._write(RecordLine(self._frame, checksums=changed))
        self._sums = sums

    def close(self) -> None:
        super().close()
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


class Replayer(GlobalRandomSeed):
    """Gives the game the recorded input, times, screen and window in place of the real ones."""

    frees_mouse = True

    def __init__(self, world: World, recording: Recording, is_checked: bool = True) -> None:
        super().__init__(recording.header.global_seed)
        self._world, self._recording, self._is_checked = world, recording, is_checked
        self._frame, self.is_finished = 0, not recording.frames
        self._sums: dict[str, int] = {}
        self.listener: Listener | None = None  # it hears the recorded input
        self._screen, self._window = recording.header.screen, recording.header.window
        self._hold_screen()
        world.resources[InputState].receive(("layout", recording.header.layout))
        self._pastes = iter(recording.header.clipboard)
        _put_on_record(world, self._read_clipboard)

    def takes(self, signal: Signal) -> bool:
        self.is_finished |= signal == ("close",)  # whoever watches can leave, whatever the game would ask
        return not self.is_finished

    def before(self, dt: float) -> float | None:
        if self.is_finished:  # a test may play on from here
            return dt
        current_store().finish_reading()
        line, self._frame = self._recording.frames[self._frame], self._frame + 1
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
        self.is_finished = self._frame == len(self._recording.frames)
        self._world.window.state.is_on_record = not self.is_finished
        recorded = self._recording.frames[self._frame - 1].checksums
        if recorded is None or not self._is_checked:
            return
        self._sums |= recorded
        sums = checksums(self._world, self._recording.header.version)
        if differing := differing_parts(self._sums, sums):
            path = str(self._recording.path)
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
        state = self._world.window.state
        if (facts := self._window) is None:
            state.size = self._screen.nominal
        else:
            state.size, state.fullscreen, state.focused, state.minimized = msgspec.structs.astuple(facts)
        self._world.resources.add(Screen((self._screen.width, self._screen.height), self._screen.pixel_ratio))


def replay_tools(
    world: World, recording: Recording, record: Path | None, check: bool = True
) -> Iterator[Tool]:
    """With `record`, nothing is compared, and the same input is stored there with today's checksums."""
    if record is not None and record.exists() and record.samefile(recording.path):
        raise AssetError(
            f"{record} cannot be recorded while it is replayed, since a run that ended early would lose the "
            "rest of its input. Record to another file."
        )
    yield (replayer := Replayer(world, recording, check and record is None))
    if record is not None:
        header = recording.header
        recorder = Recorder(world, record, header.seed, header.global_seed, header.saves)
        replayer.listener = recorder.takes
        yield recorder
