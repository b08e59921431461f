"""A connection within one process, with seeded latency, jitter and loss, in game time."""

import heapq
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class Weather:
    latency: float  # each way
    jitter: float
    loss: float
    dice: random.Random


class WireEnd:
    """What is sent is due by the receiver's own time, so the two Apps can be stepped in any order."""

    other: "WireEnd"

    def __init__(self, weather: Weather) -> None:
        self.is_open, self._weather, self.now = True, weather, 0.0
        self.ended: str | None = None
        self.inbox: list[tuple[float, int, bool, bytes | str]] = []
        self._order, self._last_frame = itertools.count(), 0.0

    @property
    def seconds(self) -> float:
        return self.other.now

    def send_frame(self, data: bytes | str) -> None:
        """One that is lost is sent again a round trip later, and holds up those behind it, as in QUIC."""
        due, weather = self._due(), self._weather
        for _ in itertools.takewhile(lambda _: weather.dice.random() < weather.loss, range(20)):
            due += 2.25 * weather.latency + 0.02
        self._last_frame = max(due, self._last_frame)
        heapq.heappush(self.other.inbox, (self._last_frame, next(self._order), True, data))

    def send_datagrams(self, datagrams: list[bytes]) -> None:
        for data in datagrams:
            if self._weather.dice.random() >= self._weather.loss:
                heapq.heappush(self.other.inbox, (self._due(), next(self._order), False, data))

    def received(self, dt: float) -> Iterator[tuple[bool, bytes]]:
        self.now += dt
        while self.inbox and self.inbox[0][0] <= self.now + 1e-9 and self.ended is None:
            _, _, is_frame, data = heapq.heappop(self.inbox)
            if isinstance(data, str):
                self.ended = data
            else:
                yield is_frame, data

    def flush(self) -> None:
        """Nothing waits."""

    def close(self, reason: str) -> None:
        if self.ended is None:
            self.ended = reason
            self.send_frame(reason)

    def _due(self) -> float:
        return self.other.now + self._weather.latency + self._weather.dice.random() * self._weather.jitter


def wire(weather: Weather) -> tuple[WireEnd, WireEnd]:
    one, other = WireEnd(weather), WireEnd(weather)
    one.other, other.other = other, one
    return one, other
