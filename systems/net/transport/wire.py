"""A connection within one process, with seeded latency, jitter and loss, and a bandwidth, in game time."""

import heapq
import itertools
import math
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class NetworkConditions:
    random: random.Random
    latency: float = 0.0  # each way
    jitter: float = 0.0
    loss: float = 0.0
    bandwidth: float = math.inf  # bytes a second, each way


class WireEnd:
    """What is sent is due by the receiver's own time, so the two Apps can be stepped in any order."""

    other: "WireEnd"

    def __init__(self, conditions: NetworkConditions) -> None:
        self.is_open, self._conditions, self.now = True, conditions, 0.0
        self.ended: str | None = None
        self.address: str | None = None
        self.inbox: list[tuple[float, int, bool, bytes | str]] = []
        self._order, self._last_frame = itertools.count(), 0.0
        self._frames: deque[bytes | str] = deque()  # that wait for the line. Text is the reason for closing
        self._datagrams: deque[bytes] = deque()
        self._unsent = 0.0  # bytes of those frames
        self._begun = 0.0  # bytes of the first of them that have left
        self._debt = 0.0  # bytes by which the last datagram overran the line

    @property
    def seconds(self) -> float:
        return self.other.now

    @property
    def backlog(self) -> float:
        return self._unsent - self._begun + self._debt + sum(map(len, self._datagrams))

    @property
    def bandwidth(self) -> float:
        return self._conditions.bandwidth

    def send_frame(self, data: bytes | str) -> None:
        self._frames.append(data)
        self._unsent += len(data)
        self.transmit(0)

    def send_datagrams(self, datagrams: list[bytes]) -> None:
        self._datagrams = deque(datagrams)
        self.transmit(0)

    def received(self, dt: float) -> Iterator[tuple[bool, bytes]]:
        self.other.transmit(dt)
        self.now += dt
        while self.inbox and self.inbox[0][0] <= self.now + 1e-9 and self.ended is None:
            _, _, is_frame, data = heapq.heappop(self.inbox)
            if isinstance(data, str):
                self.ended = data
            else:
                yield is_frame, data

    def flush(self) -> None:
        """What waits leaves as the receiver's time passes."""

    def close(self, reason: str) -> None:
        if self.ended is None:
            self.ended = reason
            self.send_frame(reason)

    def transmit(self, seconds: float) -> None:
        """Lets out as much as the line carries in that time."""
        if not (self._frames or self._datagrams or self._debt):
            return
        conditions = self._conditions
        room = math.inf if conditions.bandwidth == math.inf else conditions.bandwidth * seconds - self._debt
        while self._datagrams and room > 0:
            room -= len(datagram := self._datagrams.popleft())
            if conditions.random.random() >= conditions.loss:
                heapq.heappush(self.other.inbox, (self._due(), next(self._order), False, datagram))
        while self._frames and room >= len(self._frames[0]) - self._begun:
            frame = self._frames.popleft()
            room, self._begun, self._unsent = room - len(frame) + self._begun, 0, self._unsent - len(frame)
            self._deliver(frame)
        self._begun += max(room, 0) if self._frames else 0
        self._debt = max(-room, 0)

    def _deliver(self, frame: bytes | str) -> None:
        """One that is lost is sent again a round trip later, and holds up those behind it, as in QUIC."""
        due, conditions = self._due(), self._conditions
        for _ in itertools.takewhile(lambda _: conditions.random.random() < conditions.loss, range(20)):
            due += 2.25 * conditions.latency + 0.02
        self._last_frame = max(due, self._last_frame)
        heapq.heappush(self.other.inbox, (self._last_frame, next(self._order), True, frame))

    def _due(self) -> float:
        conditions = self._conditions
        return self.other.now + conditions.latency + conditions.random.random() * conditions.jitter


def wire(conditions: NetworkConditions) -> tuple[WireEnd, WireEnd]:
    one, other = WireEnd(conditions), WireEnd(conditions)
    one.other, other.other = other, one
    return one, other
