"""A recording's file: a line of JSON to begin, and then two for each frame. See docs/testing.md."""

from collections.abc import Container, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from vitrail.framework.formats.stored import check_header, parse_json
from vitrail.framework.input.keys import MAX_PADS, MEANINGS, US_CAPS
from vitrail.framework.loading import LoadContext

FORMAT, VERSION = "vitrail-recording", 2
_Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
_Side = Annotated[int, Meta(ge=1, le=16384)]
_Pad = Annotated[int, Meta(ge=1, le=MAX_PADS)]
_Caps = dict[str, Annotated[str, Meta(max_length=32)]]
_SINGLE_KEYS = {key for key, meaning in MEANINGS.items() if meaning == (key,)}
_SIGNALS: dict[str, Any] = {
    "key": tuple[str, str, Annotated[float, Meta(ge=0, le=1)]],
    **dict.fromkeys(("mouse", "enter", "nudge"), tuple[str, _Number, _Number]),
    "scroll": tuple[str, _Number],
    "text": tuple[str, str],
    **dict.fromkeys(("plug", "unplug"), tuple[str, _Pad]),
    "layout": tuple[str, _Caps],
    "close": tuple[str],
}


class ScreenSize(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    width: _Side
    height: _Side
    pixel_ratio: Annotated[float, Meta(gt=0, le=16)] = 1.0

    @property
    def nominal(self) -> tuple[int, int]:
        return max(round(self.width / self.pixel_ratio), 1), max(round(self.height / self.pixel_ratio), 1)


class WindowFacts(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a player can change about `world.window`. Version 1 has none."""

    size: tuple[_Side, _Side]
    fullscreen: bool = False
    focused: bool = True
    minimized: bool = False


class Header(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["vitrail-recording"]
    version: int
    seed: Annotated[int, Meta(ge=0)]
    global_seed: Annotated[int, Meta(ge=0, lt=2**32)]
    screen: ScreenSize
    window: WindowFacts | None = None
    layout: _Caps = {}
    clipboard: list[str] = []  # what the game read there before its first frame
    saves: bool = True  # whether the game could find any. An explored one could not


class RecordLine(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """With a `dt`, it begins a frame. With `checksums` it ends one, and lists those that have changed.

    With `clipboard`, it has text that the game read there in that frame.
    """

    frame: int
    dt: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    input: list[Any] = []
    screen: ScreenSize | None = None
    window: WindowFacts | None = None
    clipboard: list[str] = []
    checksums: dict[str, int] | None = None


class Recording(NamedTuple):
    path: Path
    header: Header
    frames: list[RecordLine]  # one for each. The last has no checksums if the game crashed in it


def read_recording(path: Path) -> Recording:
    context, number = LoadContext(path), 1
    try:
        data = context.read(path)
        if b"\0" in data[:4]:
            raise ValueError("it is not UTF-8; it may be UTF-16. Save it as UTF-8")
        first, *rest = data.splitlines() or [b"null"]
        check_header(tree := parse_json(first), FORMAT, VERSION)
        header, frames = msgspec.convert(tree, Header), list[RecordLine]()
        _check_keys(header.layout, US_CAPS)
        for number, text in enumerate(rest, 2):
            is_cut_short = number == len(rest) + 1 and not data.endswith(b"\n")
            if text.strip() and (tree := _parsed(text, is_cut_short)) is not None:
                _add(header, frames, msgspec.convert(tree, RecordLine))
    except ValueError as error:
        raise context.error(f"in line {number}, {error}") from None
    return Recording(path, header, frames)


def _parsed(text: bytes, is_cut_short: bool) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        if is_cut_short:  # by a crash
            return None
        raise


def _add(header: Header, frames: list[RecordLine], line: RecordLine) -> None:
    expected = len(frames) + (line.dt is not None)
    if line.frame != expected or not (expected or line.clipboard):
        raise ValueError(f"frame {line.frame} is out of order. Lines can be cut from the end alone")
    if line.dt is None and line.clipboard:
        (frames[-1] if frames else header).clipboard.extend(line.clipboard)
    elif line.dt is None:
        frames[-1].checksums = line.checksums
    else:
        line.input = list(map(_signal, line.input))
        frames.append(line)


def _signal(given: Any) -> tuple[Any, ...]:
    if not isinstance(given, list) or not given or str(given[0]) not in _SIGNALS:
        kinds = ", ".join(_SIGNALS)
        raise ValueError(f"an input must be a list that starts with one of {kinds}, not {given!r:.60}")
    signal: tuple[Any, ...] = msgspec.convert(given, _SIGNALS[given[0]])
    if signal[0] == "key":
        _check_keys(signal[1:2], _SINGLE_KEYS)
    elif signal[0] == "layout":
        _check_keys(signal[1], US_CAPS)
    return signal


def _check_keys(keys: Iterable[str], known: Container[str]) -> None:
    for key in keys:
        if key not in known:
            raise ValueError(f"there is no key called {key!r:.60}")
