"""A server's end of one client's connection, and the limits that it is held to."""

import math
from collections import deque
from typing import Any, NamedTuple

from vitrail.framework.errors import NetworkError
from vitrail.systems.net.inputs import InputQueue, Names
from vitrail.systems.net.protocol import MAX_FROM_SERVER, MAX_REPEATS, Moments, Repeats, encode
from vitrail.systems.net.sending.feed import Feed
from vitrail.systems.net.transport.connection import MAX_DATAGRAM, Connection, Violation

# What a client may send in a second. It may save up two seconds' worth.
RATES = {"messages": 120, "bytes": 128 << 10, "packets of input": 600}
MOST_BEHIND, MOST_QUEUED = 30.0, 128 << 20
_FULL_FRAME = 1 << 20  # bytes, past which the next moment begins another
_REPEATED = MAX_DATAGRAM - 12 * MAX_REPEATS


class _Sent(NamedTuple):
    number: int
    seconds: float
    size: int


class Peer:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.player = connection, 0
        self.names, self.queue, self.feed = Names((), ()), InputQueue(), Feed(0)
        self.poses: tuple[int, list[Any]] = 0, []
        self.is_held = True  # it is told nothing new: until its first update, and while its line is full
        self.has_overrun = False  # its last update's datagrams alone were more than its line had room for
        self.pulsed_at = -math.inf
        self.frames = self.message_bytes = 0  # those sent, and those that wait in its feed
        self._unread: deque[_Sent] = deque()
        self._recent: deque[list[tuple[int, bytes]]] = deque(maxlen=MAX_REPEATS)  # small frames, by update
        self._allowance = {name: 2.0 * rate for name, rate in RATES.items()}
        self._counted_at = self._busy_at = self._backlog = 0.0

    def earn(self) -> None:
        """Before each read. What piled up while the server itself stalled is not held against a client."""
        now = self.connection.seconds
        gap, self._counted_at = now - self._counted_at, now
        for name, left in self._allowance.items():
            self._allowance[name] = max(left, min(left, 2 * RATES[name]) + gap * RATES[name])

    def count(self, is_frame: bool, size: int) -> None:
        left = self._allowance
        left["messages" if is_frame else "packets of input"] -= 1
        left["bytes"] -= size
        if left[name := min(left, key=left.__getitem__)] < 0:
            raise Violation(f"it sent more than the limit of {RATES[name]:,} {name} a second")

    def has_read(self, frames: int) -> None:
        while self._unread and self._unread[0].number < frames:
            self._unread.popleft()

    def send_frame(self, frame: bytes) -> int:
        if len(frame) > MAX_FROM_SERVER:
            raise NetworkError(
                f"One update is {len(frame) >> 20} MiB, and the limit is {MAX_FROM_SERVER >> 20}."
            )
        self.connection.send_frame(frame)
        self._unread.append(_Sent(self.frames, self.connection.seconds, len(frame)))
        self.frames += 1
        return len(frame)

    def send_moments(self) -> int:
        """Gives how many bytes they are."""
        moments, self.feed.moments, self.message_bytes, small, total = self.feed.moments, [], 0, [], 0
        start = size = 0
        for end, moment in enumerate(moments, 1):
            if (size := size + len(moment)) > _FULL_FRAME or end == len(moments):
                frame, start, size = encode(Moments(moments[start:end])), end, 0  # type: ignore[arg-type]
                small += [(self.frames, frame)] if len(frame) <= _REPEATED else []
                total += self.send_frame(frame)
        self._recent.append(small)
        return total

    def repeats(self) -> list[bytes]:
        """A datagram with the small frames of the last few updates, if it has not said that it has them."""
        if not self._unread or not any(self._recent):
            return []
        frames, room = list[tuple[int, bytes]](), _REPEATED
        for number, frame in (each for update in list(self._recent)[:-1] for each in update):
            if number >= self._unread[0].number and len(frame) <= room and len(frames) < MAX_REPEATS:
                frames.append((number, frame))
                room -= len(frame)
        return [encode(Repeats(frames))] if frames else []

    @property
    def is_joining(self) -> bool:
        """Whether it has been sent the world, which follows the welcome, and has not said that it has it."""
        return self.frames > 1 and bool(self._unread) and self._unread[0].number <= 1

    @property
    def is_too_far_behind(self) -> bool:
        """The time does not count while a thin line is still carrying what it was given, as a large world."""
        now, backlog = self.connection.seconds, self.connection.backlog
        if not self._unread or (0 < backlog < self._backlog and self.is_joining):
            self._busy_at = now
        self._backlog = backlog
        return bool(self._unread) and (
            now - max(self._unread[0].seconds, self._busy_at) > MOST_BEHIND
            or self.message_bytes + sum(each.size for each in self._unread) > MOST_QUEUED
        )
