"""The VITRAIL_* environment variables, through which the command line reaches a script's App."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.platform.backends import Backend

IS_BUILT = getattr(sys, "frozen", False)  # for players, who have no developer's tools
BUILT_ICON = "vitrail-icon.png"
_FOR_DEVELOPERS = "capture", "replay", "video", "watch"


def built_icon() -> Path | None:
    """The icon that `vitrail build` gave the game."""
    path = Path(getattr(sys, "_MEIPASS", ""), BUILT_ICON)
    return path if IS_BUILT and path.is_file() else None


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-9][0-9]*)\s*[xX×]\s*([1-9][0-9]*)\s*", text)
    if found is None:
        raise ArgumentError(f"A size must be WIDTHxHEIGHT, such as 1280x720, not {text!r}.")
    return int(found[1]), int(found[2])


def parse_count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentError(f"A count must be a whole number of at least 1, not {text!r}.")
    return int(text)


def parse_video(text: str) -> Path:
    if Path(text).suffix.lower() not in (".gif", ".webp"):
        raise ArgumentError(f"A video's name must end in .gif or .webp, not {Path(text).name!r}.")
    return Path(text).absolute()


def _path(text: str) -> Path:
    return Path(text).absolute()  # a game may change its working directory


_PARSERS: dict[str, Any] = {
    "backend": lambda text: checks.option("It", text, Backend),
    "size": parse_size,
    "frames": parse_count,
    "video": parse_video,
}


@dataclass(frozen=True)
class Launch:
    backend: Backend | None = None
    size: tuple[int, int] | None = None
    frames: int | None = None
    screenshot: Path | None = None
    capture: Path | None = None
    record: Path | None = None
    replay: Path | None = None
    video: Path | None = None
    watch: Path | None = None  # the game's folder

    @staticmethod
    def from_environment() -> "Launch":
        given = {}
        for name in Launch.__dataclass_fields__:
            if IS_BUILT and name in _FOR_DEVELOPERS:
                continue
            if text := os.environ.get(variable := f"VITRAIL_{name.upper()}"):
                try:
                    given[name] = _PARSERS.get(name, _path)(text)
                except ArgumentError as error:
                    raise ArgumentError(f"{variable} is wrong. {error}") from None
        return Launch(**given)
