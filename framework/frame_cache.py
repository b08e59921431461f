"""A cache for results that usually stay the same from one frame to the next."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class FrameCache:
    """Keeps an entry for as long as every frame asks for it."""

    def __init__(self) -> None:
        self._current: dict[Hashable, Any] = {}
        self._previous: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._current:
            self._current[key] = self._previous.pop(key) if key in self._previous else make()
        value: T = self._current[key]
        return value

    def end_frame(self) -> list[Any]:
        """Drop what this frame did not ask for, and return it."""
        dropped = list(self._previous.values())
        self._previous, self._current = self._current, {}
        return dropped
