"""Connections over QUIC, which aioquic does without asyncio, so that a game's step drives them."""

import contextlib
import datetime
import logging
import os
import socket
import ssl
import struct
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, encode_quic_retry, pull_quic_header
from aioquic.quic.retry import QuicRetryTokenHandler
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from vitrail.framework.errors import NetworkError
from vitrail.systems.net.connection import MAX_DATAGRAM, Violation

IDLE_SECONDS = 10.0
_PACKETS_A_STEP, _PACKETS_A_PEER = 4096, 256
_LENGTH = struct.Struct("<I")
_ID_LENGTH = 8
_CERTIFICATE_ALERTS = range(
    0x100 + 42, 0x100 + 49
)  # TLS's, from bad_certificate to unknown_ca, as QUIC has them
# aioquic logs what the session's `reason` already says, and with no handler that goes to the terminal.
logging.getLogger("quic").addHandler(logging.NullHandler())


def _configuration(**options: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=["vitrail"],
        idle_timeout=IDLE_SECONDS,
        max_datagram_frame_size=MAX_DATAGRAM + 8,
        connection_id_length=_ID_LENGTH,
        **options,
    )


def fingerprint_of(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex()


def _socket(address: str, port: int, binds: bool) -> tuple[socket.socket, Any]:
    try:
        # IPv4 first, which is where a server listens by default.
        family, kind, _, _, where = min(
            socket.getaddrinfo(address, port, type=socket.SOCK_DGRAM),
            key=lambda each: each[0] != socket.AF_INET,
        )
        with contextlib.ExitStack() as undo:
            made = undo.enter_context(socket.socket(family, kind))
            made.setblocking(False)
            made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
            made.bind(where) if binds else made.connect(where)
            undo.pop_all()
    except (OSError, UnicodeError) as error:
        raise NetworkError(
            f"Cannot {'listen on' if binds else 'reach'} {address!r}, port {port}: {error}."
        ) from None
    return made, where


def _packets(own: socket.socket) -> Iterator[tuple[bytes, Any]]:
    for _ in range(_PACKETS_A_STEP):
        try:
            yield own.recvfrom(2048)
        except BlockingIOError:
            return
        except OSError:  # the report of an earlier packet that nobody took
            continue


class QuicEnd:
    """Frames go on one stream, each after its length."""

    def __init__(
        self, quic: QuicConnection, own: socket.socket, largest_frame: int, fingerprint: str | None = None
    ) -> None:
        self.quic, self._socket, self._largest, self._fingerprint = quic, own, largest_frame, fingerprint
        self._is_client, self.is_open, self.is_gone = quic.configuration.is_client, False, False
        self.ended: str | None = None
        self.ids: set[bytes] = {quic.host_cid}
        self.packets, self._began = 0, time.monotonic()
        self._stream, self._is_dirty = bytearray(), True
        self._events: deque[Any] = deque()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def send_frame(self, data: bytes) -> None:
        if not self.quic.is_closing():
            self.quic.send_stream_data(0, _LENGTH.pack(len(data)) + data)
            self._is_dirty = True

    def send_datagrams(self, datagrams: list[bytes]) -> None:
        if not self.quic.is_closing() and (self.quic.get_datagram_frame_capacity() or 0) >= MAX_DATAGRAM:
            self.quic._datagrams_pending.clear()  # noqa: SLF001  (it has no other way to drop stale ones)
            for each in datagrams:
                self.quic.send_datagram_frame(each)
            self._is_dirty = True

    def take(self, data: bytes, sender: Any) -> None:
        self.quic.receive_datagram(data, sender, time.monotonic())
        self._is_dirty = True

    def keep_time(self) -> None:
        if (timer := self.quic.get_timer()) is not None and timer <= (now := time.monotonic()):
            self.quic.handle_timer(now)
            self._is_dirty = True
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
            for packet in _packets(self._socket):
                self.take(*packet)
            self.keep_time()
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
                case events.ConnectionTerminated(error_code=code, reason_phrase=reason) if (
                    self._is_client and code in _CERTIFICATE_ALERTS
                ):
                    self.ended = (
                        f"the server's certificate is not trusted, so give join its fingerprint ({reason})"
                    )
                case events.ConnectionTerminated(reason_phrase=reason):
                    self.ended = (
                        "nothing was heard for too long"
                        if reason == "Idle timeout"
                        else reason or "the connection was closed"
                    )

    def _frames(self) -> Iterator[tuple[bool, bytes]]:
        while len(self._stream) >= _LENGTH.size:
            if (end := _LENGTH.size + _LENGTH.unpack_from(self._stream)[0]) > self._largest + _LENGTH.size:
                raise Violation(f"it sent more at once than the limit of {self._largest:,} bytes")
            if len(self._stream) < end:
                return
            frame = bytes(self._stream[_LENGTH.size : end])
            del self._stream[:end]
            yield True, frame

    def flush(self) -> None:
        if self._is_dirty and self._socket.fileno() >= 0:
            self._is_dirty = False
            for data, receiver in self.quic.datagrams_to_send(time.monotonic()):
                with contextlib.suppress(OSError):  # which is a lost packet, and QUIC mends those
                    self._socket.send(data) if self._is_client else self._socket.sendto(data, receiver)

    def close(self, reason: str) -> None:
        self.ended, self._is_dirty = self.ended or reason, True
        self.flush()
        self.quic.close(reason_phrase=reason.encode(errors="replace")[:600].decode(errors="ignore"))
        self._is_dirty = True
        self.flush()
        if self._is_client:
            self._socket.close()


def connect(
    address: str, port: int, fingerprint: str | None, authority: Path | None, largest_frame: int
) -> QuicEnd:
    """With a fingerprint, TLS still proves that the server holds that certificate's key."""
    configuration = _configuration(
        server_name=address,
        cafile=authority and str(authority),
        verify_mode=ssl.CERT_NONE if fingerprint else ssl.CERT_REQUIRED,
    )
    (own, where), quic = _socket(address, port, binds=False), QuicConnection(configuration=configuration)
    quic.connect(where, time.monotonic())
    return QuicEnd(quic, own, largest_frame, fingerprint)


class Listener:
    """A server's socket. A peer must show that it gets packets at its address before it costs any memory."""

    def __init__(
        self,
        address: str,
        port: int,
        certificate: Path | None,
        key: Path | None,
        most_peers: int,
        largest_frame: int,
    ) -> None:
        self._configuration, self._retry = _configuration(is_client=False), QuicRetryTokenHandler()
        try:
            if certificate is None:
                self._configuration.certificate, self._configuration.private_key = _self_signed()
            else:
                self._configuration.load_cert_chain(certificate, key)
        except (ValueError, TypeError, OSError) as error:
            raise NetworkError(f"{certificate} is not a PEM certificate with a key: {error}") from None
        if self._configuration.private_key is None:
            raise NetworkError(f"{certificate} has no private key. Give that file as key=.")
        self._socket, self._most, self._largest = (
            _socket(address, port, binds=True)[0],
            most_peers,
            largest_frame,
        )
        self.port: int = self._socket.getsockname()[1]
        self.fingerprint = fingerprint_of(self._configuration.certificate)
        self._ends: list[QuicEnd] = []

    def poll(self) -> list[QuicEnd]:
        """Gives the new connections."""
        self._ends = [each for each in self._ends if not each.is_gone]
        known, by_id = len(self._ends), {id: each for each in self._ends for id in each.ids}
        for each in self._ends:
            each.packets = 0
        for data, sender in _packets(self._socket):
            with contextlib.suppress(ValueError, OSError):
                header = pull_quic_header(Buffer(data=data), _ID_LENGTH)
                if (
                    end := by_id.get(header.destination_cid) or self._accept(header, data, sender)
                ) is not None:
                    by_id[header.destination_cid], end.packets = end, end.packets + 1
                    if end.packets <= _PACKETS_A_PEER:
                        end.take(data, sender)
        for each in self._ends:
            each.keep_time()
            if each.ended is not None:  # nobody else looks after it now
                each.flush()
        return self._ends[known:]

    def _accept(self, header: Any, data: bytes, sender: Any) -> QuicEnd | None:
        is_first = header.packet_type == QuicPacketType.INITIAL and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE
        if (
            not is_first
            or header.version not in self._configuration.supported_versions
            or len(self._ends) >= self._most
        ):
            return None
        now, asked = time.monotonic(), header.destination_cid
        if not header.token:
            own = os.urandom(_ID_LENGTH)
            token = self._retry.create_token(
                address=sender,
                original_destination_connection_id=asked,
                retry_source_connection_id=own,
                now=now,
            )
            retry = encode_quic_retry(
                version=header.version,
                source_cid=own,
                destination_cid=header.source_cid,
                original_destination_cid=asked,
                retry_token=token,
            )
            self._socket.sendto(retry, sender)
            return None
        first = self._retry.validate_token(address=sender, destination_cid=asked, token=header.token, now=now)
        quic = QuicConnection(
            configuration=self._configuration,
            original_destination_connection_id=first,
            retry_source_connection_id=asked,
        )
        self._ends.append(end := QuicEnd(quic, self._socket, self._largest))
        end.ids.add(asked)
        return end

    def close(self) -> None:
        self._socket.close()


def _self_signed() -> tuple[x509.Certificate, Any]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = (
        x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "vitrail")]),
        datetime.timedelta(days=1),
    )
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + 365 * day
    )
    return builder.sign(key, hashes.SHA256()), key
