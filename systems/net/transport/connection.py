"""What a server and a client need of the way between them."""

from collections.abc import Iterator
from typing import Protocol

MAX_DATAGRAM = 1100  # bytes, which fit in one of QUIC's packets
SILENCE = "nothing was heard for too long"  # why a connection has ended


class Violation(ValueError):
    """A peer has sent what it must not, and is dropped."""


class Connection(Protocol):
    """Frames all arrive, in order. Datagrams may be lost or come late, and leave before waiting frames."""

    is_open: bool  # once the peer is known to be the right one
    ended: str | None  # why
    address: str | None  # the peer's, unless it is on this machine

    @property
    def seconds(self) -> float:
        """The clock by which the peer's rate is judged."""

    @property
    def backlog(self) -> float:
        """The bytes that are waiting to leave."""

    @property
    def bandwidth(self) -> float:
        """The bytes that can leave in a second, as far as is known."""

    def send_frame(self, data: bytes) -> None: ...
    def send_datagrams(self, datagrams: list[bytes]) -> None:
        """In place of any that are still waiting."""

    def received(self, dt: float) -> Iterator[tuple[bool, bytes]]:
        """Each with whether it is a frame. It may raise Violation."""

    def flush(self) -> None: ...
    def close(self, reason: str) -> None:
        """The peer gets every frame that was sent, and then the reason."""


def printable(reason: str) -> str:
    """A peer's words, made fit to show."""
    return "".join(filter(str.isprintable, reason[:300]))
