"""Typed events, kept in the order they were emitted."""

from collections.abc import Iterable
from typing import Any, TypeVar

from vitrail.framework import checks

E = TypeVar("E")


class Events(checks.Strict):
    """Every system reads each event exactly once, whatever its stage or place in the order.

    Outside a system, as in a test, `read` gives the events of the last frame and those since.
    """

    __slots__ = ("_frame_start", "_log", "_trimmed", "_window")

    def __init__(self) -> None:
        self._log: list[Any] = []
        self._trimmed = 0  # how many events came before the first in the log
        self._frame_start = 0
        self._window: tuple[int, int] | None = None

    def emit(self, event: object) -> None:
        """Send any object. Its class is its type."""
        if isinstance(event, type):
            checks.refuse("An event", f"an instance, such as {event.__name__}()", event)
        self._log.append(event)

    def read(self, kind: type[E]) -> list[E]:
        """The events of a type or its subclasses, emitted since the running system last began."""
        checks.instance("The kind of event", kind, type)
        start, end = self._window or (self._frame_start, self._end)
        unread = self._log[start - self._trimmed : end - self._trimmed]
        return [event for event in unread if isinstance(event, kind)]

    @property
    def _end(self) -> int:
        return self._trimmed + len(self._log)

    def _begin_frame(self, cursors: Iterable[int]) -> None:
        """Forget what every reader has passed."""
        self._frame_start = self._end
        if self._log:
            passed = min(cursors, default=self._end)
            del self._log[: passed - self._trimmed]
            self._trimmed = passed
