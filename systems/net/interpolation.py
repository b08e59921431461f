"""Shows others' Transforms a little in the past, between two that the server sent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField

Array = NDArray[Any]

_MOST_WAITING = 4096  # batches. More than that, and the oldest are shown at once


class ServerClock:
    """The server's time, less a delay that covers one lost update and the jitter that has been seen."""

    def __init__(self, interval: float) -> None:
        self.interval, self._own, self._jitter = interval, 0.0, 0.0
        self._lead: float | None = None  # the server's time less ours, by the quickest packets
        self.shown = -np.inf

    def heard(self, time: float) -> None:
        lead = time - self._own
        if self._lead is None or abs(lead - self._lead) > 1:
            self._lead, self.shown = lead, -np.inf
        self._jitter = max(0.98 * self._jitter, min(self._lead - lead, 0.2))
        self._lead = max(lead, self._lead + 0.05 * (lead - self._lead))

    def advance(self, dt: float) -> None:
        self._own += dt
        if self._lead is not None:
            wanted, steady = self._own + self._lead - 2 * self.interval - self._jitter, self.shown + dt
            self.shown = (
                wanted
                if abs(wanted - steady) > 0.3
                else steady + min(max(wanted - steady, -0.1 * dt), 0.1 * dt)
            )


class Track:
    """One field of every mirrored entity, with a row for each of the mirror's slots."""

    def __init__(self, field: AnyField) -> None:
        self.field = field
        self.values, self._next = np.empty((2, 0, *field.shape), np.float32)
        self._times, self._next_times = np.empty((2, 0))
        self._rests = np.empty(0, bool)
        self._waiting: list[tuple[float, Array, Array, bool]] = []
        self._is_sorted = True

    def grow(self, count: int) -> None:
        for name in ("values", "_next", "_times", "_next_times", "_rests"):
            old = getattr(self, name)
            setattr(
                self, name, np.concatenate([old, np.zeros((count - len(old), *old.shape[1:]), old.dtype)])
            )
        self._is_sorted = False

    def place(self, slots: Array, values: Array, time: float) -> None:
        """At once. Anything older that waits is then passed over."""
        self.values[slots], self._times[slots], self._rests[slots], self._is_sorted = (
            values,
            time,
            True,
            False,
        )

    def add(self, slots: Array, values: Array, time: float, is_exact: bool) -> None:
        self._waiting.append((time, slots, values, is_exact))
        self._is_sorted = False

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting) or not self._is_sorted

    def at(self, clock: ServerClock) -> Array:
        if not self._is_sorted or (self._waiting and self._waiting[0][0] <= clock.shown):
            self._sort(clock.shown)
        now, (moving,) = self.values.copy(), np.nonzero(self._next_times < np.inf)
        if len(moving):
            start, end, ends = self.values[moving], self._next[moving], self._next_times[moving]
            # What was at rest set off only an update ago, however long ago it was last heard of.
            starts = np.maximum(
                self._times[moving], ends - clock.interval * np.where(self._rests[moving], 1, 4)
            )
            if self.field is Transform.rotation:
                end = end * np.where(np.einsum("ij,ij->i", start, end) < 0, -1, 1)[:, None]
            now[moving] = (
                start + (end - start) * ((clock.shown - starts) / (ends - starts)).clip(0, 1)[:, None]
            )
        return np.asarray(now)

    def _sort(self, shown: float) -> None:
        self._waiting.sort(key=lambda each: each[0])
        passed = max(sum(each[0] <= shown for each in self._waiting), len(self._waiting) - _MOST_WAITING)
        for time, slots, values, is_exact in self._waiting[:passed]:
            newer = self._times[slots] < time
            self.values[slots[newer]], self._times[slots[newer]], self._rests[slots[newer]] = (
                values[newer],
                time,
                is_exact,
            )
        del self._waiting[:passed]
        self._next_times[:], self._is_sorted = np.inf, True
        for time, slots, values, _ in reversed(self._waiting):
            newer = self._times[slots] < time
            self._next[slots[newer]], self._next_times[slots[newer]] = values[newer], time
