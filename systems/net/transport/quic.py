"""Connections over QUIC, which aioquic does without asyncio, so that a game's step drives them.

`link` and real sockets then share all the code above the connection. Only a closed game's last frames are
left to a thread.
"""

import contextlib
import logging
import math
import socket
import ssl
import struct
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aioquic.quic import events
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from vitrail.systems.net.protocol import MAX_FROM_CLIENT, MAX_FROM_SERVER
from vitrail.systems.net.transport.congestion import ALGORITHM, PacedEnd
from vitrail.systems.net.transport.connection import MAX_DATAGRAM, SILENCE, Violation
from vitrail.systems.net.transport.sockets import linger, open_socket, packets

IDLE_SECONDS = 10.0
ID_LENGTH = 8
_PATIENCE = 5.0  # seconds for which a closed connection waits for a peer that takes nothing
_ACK_SECONDS, _ACK_FRAMES = 0.045, 3  # an acknowledgement waits until both have passed, at most
_LENGTH = struct.Struct("<I")
_LAST = 1 << 31  # is added to the length of the reason for closing
_LONGEST_REASON = 600  # bytes
_CLOSED = "the connection was closed"
_UNTRUSTED = "the server's certificate is not trusted, so give join its fingerprint"
# TLS's, from bad_certificate to unknown_ca, as QUIC has them.
_CERTIFICATE_ALERTS = range(0x100 + 42, 0x100 + 49)
# aioquic logs what the session's `reason` already says, and with no handler that goes to the terminal.
logging.getLogger("quic").addHandler(logging.NullHandler())


def configuration(**options: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=["vitrail"],
        idle_timeout=IDLE_SECONDS,
        max_datagram_frame_size=MAX_DATAGRAM + 8,
        connection_id_length=ID_LENGTH,
        congestion_control_algorithm=ALGORITHM,
        **options,
    )


def fingerprint_of(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex()


class QuicEnd(PacedEnd):
    """Frames go on one stream, each after its length. So does the reason for closing, after the last."""

    def __init__(self, quic: QuicConnection, own: socket.socket, fingerprint: str | None = None) -> None:
        super().__init__(quic)
        self.quic, self._socket, self._fingerprint = quic, own, fingerprint
        self._is_client, self.is_open, self.is_gone = quic.configuration.is_client, False, False
        self._largest = MAX_FROM_SERVER if self._is_client else MAX_FROM_CLIENT
        self.ended: str | None = None
        self.ids: set[bytes] = {quic.host_cid}
        self.packets, self._began = 0, time.monotonic()
        self._stream, self._is_dirty = bytearray(), True
        self._owes = False  # QUIC itself may have something to say
        self._flushed_at, self._waits = 0.0, 0
        self._events: deque[Any] = deque()
        self.address: str | None = None
        self._deadline, self._left = 0.0, math.inf  # once it has ended: when it gives up, and its backlog

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_delivering(self) -> bool:
        """Whether it has been closed, and the peer has yet to say that it has read everything."""
        return bool(self._deadline) and not self.quic.is_closing()

    def send_frame(self, data: bytes) -> None:
        self._write(_LENGTH.pack(len(data)) + data)

    def _write(self, data: bytes) -> bool:
        """A server cannot until the client has begun the stream, and nobody can once it is reset."""
        if self.quic.is_closing() or not (self._is_client or self.quic.can_send_stream_data(0)):
            return False
        self.quic.send_stream_data(0, data)
        self._is_dirty = True
        return True

    def send_datagrams(self, datagrams: list[bytes]) -> None:
        if not self.quic.is_closing() and (self.quic.get_datagram_frame_capacity() or 0) >= MAX_DATAGRAM:
            self.drop_datagrams()
            for each in datagrams:
                self.quic.send_datagram_frame(each)
            self._is_dirty = True

    def take(self, data: bytes, sender: Any) -> None:
        self.quic.receive_datagram(data, sender, time.monotonic())
        self._owes = True

    def keep_time(self) -> None:
        if (timer := self.quic.get_timer()) is not None and timer <= (now := time.monotonic()):
            self.quic.handle_timer(now)
            self._owes = True
        while (event := self.quic.next_event()) is not None:
            if isinstance(event, events.ConnectionIdIssued):
                self.ids.add(event.connection_id)
            elif isinstance(event, events.ConnectionIdRetired):
                self.ids.discard(event.connection_id)
            else:
                self.is_gone |= isinstance(event, events.ConnectionTerminated)
                self._events.append(event)

    def received(self, dt: float) -> Iterator[tuple[bool, bytes]]:
        if self._is_client and self.ended is None:
            self._read_socket()
        while self._events and self.ended is None:
            match self._events.popleft():
                case events.HandshakeCompleted(peer_certificates=shown):
                    if self._fingerprint not in (None, *map(fingerprint_of, shown[:1])):
                        raise Violation("the server's certificate does not have that fingerprint")
                    self.is_open = True
                case events.DatagramFrameReceived(data=data):
                    yield False, data
                case events.StreamDataReceived(stream_id=0, end_stream=False, data=data):
                    self._stream += data
                    yield from self._frames()
                case events.StreamDataReceived() | events.StreamReset() | events.StopSendingReceived():
                    raise Violation("it used a stream in a way that it must not")
                case events.ConnectionTerminated(error_code=code, reason_phrase=reason):
                    if self._is_client and code in _CERTIFICATE_ALERTS:
                        reason = f"{_UNTRUSTED} ({reason})"
                    self.ended = SILENCE if reason == "Idle timeout" else reason or _CLOSED

    def _read_socket(self) -> None:
        for packet in packets(self._socket):
            self.take(*packet)
        self.keep_time()

    def _frames(self) -> Iterator[tuple[bool, bytes]]:
        while len(self._stream) >= _LENGTH.size and self.ended is None:
            is_last, length = divmod(_LENGTH.unpack_from(self._stream)[0], _LAST)
            if length > self._largest:
                raise Violation(f"it sent more at once than the limit of {self._largest:,} bytes")
            if len(self._stream) < (end := _LENGTH.size + length):
                return
            frame = bytes(self._stream[_LENGTH.size : end])
            del self._stream[:end]
            if is_last:
                self.ended = frame[:_LONGEST_REASON].decode(errors="ignore") or _CLOSED
            else:
                yield True, frame

    def flush(self) -> None:
        """A server lets bare acknowledgements wait for its next update, as each packet costs it so much."""
        now, self._waits = time.monotonic(), self._waits + 1
        is_early = now < self._flushed_at + _ACK_SECONDS or self._waits < _ACK_FRAMES
        may_wait = is_early and self.is_open and not self._is_client
        if (self._is_dirty or (self._owes and (not may_wait or self.backlog))) and self._socket.fileno() >= 0:
            self._is_dirty, self._owes, self._flushed_at, self._waits = False, False, now, 0
            for data, receiver in self.quic.datagrams_to_send(now):
                with contextlib.suppress(OSError):  # which is a lost packet, and QUIC mends those
                    self._socket.send(data) if self._is_client else self._socket.sendto(data, receiver)

    def close(self, reason: str) -> None:
        """QUIC's own close drops what has not arrived. So a last frame asks the peer to close."""
        is_first, self.ended = self.ended is None, self.ended or reason
        if is_first and self.is_open and self._write(_LENGTH.pack(_LAST + len(self._words)) + self._words):
            self.drop_datagrams()
            self._deadline = time.monotonic() + _PATIENCE
        self.wind_down()
        if self._is_client:
            linger(self._socket, self._deliver)

    def wind_down(self) -> None:
        """Once it has ended. It waits for as long as what is left keeps leaving, and then a little longer."""
        self._events.clear()
        if self.is_delivering and self.backlog < self._left:
            self._deadline, self._left = time.monotonic() + _PATIENCE, self.backlog
        if time.monotonic() >= self._deadline and not self.quic.is_closing():
            self.quic.close(reason_phrase=self._words.decode(errors="ignore"))
            self._is_dirty = True
        self.flush()

    def _deliver(self) -> bool:
        self._read_socket()
        self.wind_down()
        return self.is_delivering

    @property
    def _words(self) -> bytes:
        return (self.ended or "").encode()[:_LONGEST_REASON]


def connect(address: str, port: int, fingerprint: str | None, authority: Path | None) -> QuicEnd:
    """With a fingerprint, TLS still proves that the server holds that certificate's key."""
    options = configuration(
        server_name=address,
        cafile=authority and str(authority),
        verify_mode=ssl.CERT_NONE if fingerprint else ssl.CERT_REQUIRED,
    )
    (own, where), quic = open_socket(address, port, binds=False), QuicConnection(configuration=options)
    quic.connect(where, time.monotonic())
    return QuicEnd(quic, own, fingerprint)
