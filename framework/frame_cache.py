"""Caches for results that usually stay the same from one frame to the next."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from vitrail.framework.reflection.registry import Transient

T = TypeVar("T")


class Latest:
    """Keeps the last result under each name, for as long as it is asked for with an equal key."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def get(self, name: str, key: object, make: Callable[[], T]) -> T:
        if name not in self._entries or self._entries[name][0] != key:
            self._entries[name] = key, make()
        value: T = self._entries[name][1]
        return value


class FrameCache(Transient):
    """Keeps an entry for as long as every frame asks for it."""

    def __init__(self) -> None:
        self._current: dict[Hashable, Any] = {}
        self._previous: dict[Hashable, Any] = {}
        self.noted: dict[Hashable, Any] | None = None  # if it is set, it gets every entry that is asked for

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._current:
            self._current[key] = self._previous.pop(key) if key in self._previous else make()
        value: T = self._current[key]
        if self.noted is not None:
            self.noted[key] = value
        return value

    def keep(self, entries: dict[Hashable, Any]) -> None:
        """As if each of some noted entries had been asked for again."""
        self._current |= entries
        if self.noted is not None:
            self.noted |= entries

    def end_frame(self) -> list[Any]:
        """Drop what this frame did not ask for, and return it."""
        dropped = list(self._previous.values())
        self._previous, self._current = self._current, {}
        return dropped


class lazy(Generic[T]):
    """`functools.cached_property` without Python 3.11's lock, for objects that are made in every frame."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make, self.__doc__ = make, make.__doc__

    def __get__(self, instance: Any, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._make.__name__] = self._make(instance)
        return value
