"""The VITRAIL_* environment variables, through which the command line reaches a script's App."""

import os
import re
from dataclasses import dataclass
from typing import Any

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.platform.backends import Backend


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-9][0-9]*)\s*[xX×]\s*([1-9][0-9]*)\s*", text)
    if found is None:
        raise ArgumentError(f"A size must be WIDTHxHEIGHT, such as 1280x720, not {text!r}.")
    return int(found[1]), int(found[2])


def parse_count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentError(f"A count must be a whole number of at least 1, not {text!r}.")
    return int(text)


@dataclass(frozen=True)
class Launch:
    backend: Backend | None
    size: tuple[int, int] | None
    frames: int | None
    screenshot: str | None
    capture: str | None

    @staticmethod
    def from_environment() -> "Launch":
        backend, size, frames, screenshot, capture = (
            os.environ.get(f"VITRAIL_{name}") or None
            for name in ("BACKEND", "SIZE", "FRAMES", "SCREENSHOT", "CAPTURE")
        )
        chosen: Any = backend and checks.option("VITRAIL_BACKEND", backend, Backend)
        try:
            return Launch(
                chosen,
                parse_size(size) if size else None,
                parse_count(frames) if frames else None,
                screenshot,
                capture,
            )
        except ArgumentError as error:
            raise ArgumentError(f"VITRAIL_SIZE or VITRAIL_FRAMES is wrong. {error}") from None
