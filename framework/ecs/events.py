"""Typed events, kept in the order they were emitted."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.reflection.registry import Transient, register_type

E = TypeVar("E")


@register_type(role="runtime")
@dataclass(slots=True)
class EventLog:
    """Events are numbered from the first that was ever emitted."""

    events: list[Any] = field(default_factory=list)
    start: int = 0  # the number of the first one that is still kept
    end: int = 0
    frame_start: int = 0
    recent: int = 0  # the first of this frame, or since its last fixed step ended
    cursors: dict[Any, int] = field(default_factory=dict)  # for each system, the first it has not been shown
    window: tuple[int, int] | None = None  # those that the running system may read

    def forget_before(self, number: int) -> None:
        del self.events[: max(number - self.start, 0)]
        self.start = max(number, self.start)


class Events(checks.Strict, Transient):
    """Every system reads each event exactly once, whatever its stage or place in the order.

    Outside a system, as in a test, `read` gives the events of the last frame and those since.
    """

    __slots__ = ("_log",)

    def __init__(self, log: EventLog) -> None:
        self._log = log

    def emit(self, event: object) -> None:
        """Send any object. Its class is its type."""
        if isinstance(event, type):
            checks.refuse("An event", f"an instance, such as {event.__name__}()", event)
        self._log.events.append(event)
        self._log.end += 1

    def read(self, kind: type[E]) -> list[E]:
        """The events of a type or its subclasses, emitted since the running system last began."""
        checks.instance("The kind of event", kind, type)
        log = self._log
        start, end = log.window or (log.frame_start, log.end)
        unread = log.events[max(start - log.start, 0) : end - log.start]
        return [event for event in unread if isinstance(event, kind)]
