"""Fits aioquic's congestion control to a sender that runs once a frame. All its private names are here."""

from typing import Any

from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.recovery import QuicPacketPacer

ALGORITHM = "reno by frames"
_FRAME = 0.05  # seconds of sending that may be saved up
_BURST = 160  # packets, which fit in the smallest receive buffer that is common
_PAYLOAD = 0.9  # the share of a packet that is not QUIC's own


class _Reno(RenoCongestionControl):
    def on_rtt_measurement(self, *, now: float, rtt: float) -> None:
        """Only loss ends slow start.

        aioquic also ends it when round trips lengthen by a few milliseconds. Both sides read their sockets
        once a frame, so they do that all the time, on a line with no queue at all.
        """


class _Pacer(QuicPacketPacer):
    def update_rate(self, congestion_window: int, smoothed_rtt: float) -> None:
        """The rate is aioquic's, but a frame's worth may leave together, where it would allow 16 packets."""
        saved = self.bucket_time
        super().update_rate(congestion_window, smoothed_rtt)
        self.bucket_max = max(self.bucket_max, min(_FRAME, _BURST * (self.packet_time or 0)))
        self.bucket_time = min(saved, self.bucket_max)


register_congestion_control(ALGORITHM, _Reno)


class PacedEnd:
    """The part of a connection that knows what it can carry, and what waits in it."""

    def __init__(self, quic: QuicConnection) -> None:
        self._quic: Any = quic
        self._quic._loss._pacer = _Pacer(max_datagram_size=SMALLEST_MAX_DATAGRAM_SIZE)

    @property
    def bandwidth(self) -> float:
        loss = self._quic._loss
        return float(_PAYLOAD * loss.congestion_window / max(loss._rtt_smoothed, 1e-3))

    @property
    def backlog(self) -> int:
        stream = self._quic._streams.get(0)
        return sum(map(len, (*self._quic._datagrams_pending, *(stream.sender._pending if stream else ()))))

    def drop_datagrams(self) -> None:
        self._quic._datagrams_pending.clear()
