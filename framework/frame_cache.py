"""Caches for results that usually stay the same from one frame to the next."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from vitrail.framework.reflection.registry import Transient

T = TypeVar("T")


class Latest:
    """Keeps the last result under each name, for as long as it is asked for with an equal key."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def get(self, name: str, key: object, make: Callable[[], T]) -> T:
        entry = self._entries.get(name)
        if entry is None or entry[0] != key:
            entry = self._entries[name] = key, make()
        value: T = entry[1]
        return value


class FrameCache(Transient):
    """Keeps an entry for as long as every frame asks for it."""

    def __init__(self) -> None:
        self._current: dict[Hashable, Any] = {}
        self._previous: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._current:
            self._current[key] = self._previous.pop(key) if key in self._previous else make()
        value: T = self._current[key]
        return value

    def take_unused(self, fits: Callable[[Any], bool]) -> Any:
        """Remove and give a result of the last frame that fits and is not yet asked for; or None."""
        key = next((key for key, value in self._previous.items() if fits(value)), None)
        return self._previous.pop(key, None)

    def end_frame(self) -> list[Any]:
        """Drop what this frame did not ask for, and return it."""
        dropped = list(self._previous.values())
        self._previous, self._current = self._current, {}
        return dropped
