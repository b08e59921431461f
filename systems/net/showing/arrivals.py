"""Up to which of the server's times a client has what it needs.

Frames and datagrams arrive at different times, and some datagrams never do. Each datagram says how many
frames went before it, so a client knows up to what time it has missed nothing that is sure to come.
"""

import math
from collections import deque
from dataclasses import dataclass

from vitrail.systems.net.protocol import Update

_STAND_INS = 2  # later updates, after which one that lacks a datagram is shown, since they fill its gaps
_PATIENCE = 10  # updates, after which a frame is shown though no datagram has followed it
_REMEMBERED = 256


@dataclass
class _Awaited:
    frames: int
    datagrams: int  # that have not come


class Arrivals:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._updates: dict[float, _Awaited] = {}
        # When to stop waiting, and for what time.
        self._frames: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)
        self._horizon = -math.inf

    def note_frame(self, time: float, now: float) -> None:
        self._frames.append((now + _PATIENCE * self._interval, time))

    def note_datagram(self, update: Update) -> None:
        if update.frames is not None and update.time > self._horizon:
            self._updates.setdefault(update.time, _Awaited(update.frames, update.parts)).datagrams -= 1
            if len(self._updates) > _REMEMBERED:
                del self._updates[next(iter(self._updates))]

    def reach(self, frames: int, now: float) -> tuple[float, float]:
        """With so many frames read: how far it can show, and how far it knows of every jump."""
        known = sorted(time for time, each in self._updates.items() if each.frames <= frames)
        complete = [each for each in known if not self._updates[each].datagrams]
        ready = [self._horizon, *known[:-_STAND_INS], *complete]
        # Datagrams that wait for a late frame show that the line still carries them, so those are awaited.
        while self._frames and self._frames[0][0] <= now and len(known) == len(self._updates):
            ready.append(self._frames.popleft()[1])
        if (horizon := max(ready)) > self._horizon:
            self._horizon = horizon
            self._updates = {time: each for time, each in self._updates.items() if time > horizon}
        return horizon, max([horizon, *known])
