"""A server's socket, and the connections that it accepts."""

import contextlib
import datetime
import os
import time
from pathlib import Path
from typing import Any

from aioquic.buffer import Buffer
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, encode_quic_retry, pull_quic_header
from aioquic.quic.retry import QuicRetryTokenHandler
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from vitrail.framework.errors import NetworkError
from vitrail.systems.net.transport.quic import ID_LENGTH, QuicEnd, configuration, fingerprint_of
from vitrail.systems.net.transport.sockets import free_port, linger, open_socket, packets, remote_address

_PACKETS_A_PEER = 256


class QuicListener:
    """A peer must show that it gets packets at its address before it costs any memory."""

    def __init__(
        self, address: str, port: int, certificate: Path | None, key: Path | None, most_peers: int
    ) -> None:
        self._configuration, self._retry = configuration(is_client=False), QuicRetryTokenHandler()
        try:
            if certificate is None:
                self._configuration.certificate, self._configuration.private_key = _self_signed()
            else:
                self._configuration.load_cert_chain(certificate, key)
        except (ValueError, TypeError, OSError) as error:
            raise NetworkError(f"{certificate} is not a PEM certificate with a key: {error}") from None
        if self._configuration.private_key is None:
            raise NetworkError(f"{certificate} has no private key. Give that file as key=.")
        free_port(port)
        self._socket = open_socket(address, port, binds=True)[0]
        self._most = most_peers
        self.port: int = self._socket.getsockname()[1]
        self.fingerprint = fingerprint_of(self._configuration.certificate)
        self._ends: list[QuicEnd] = []

    def poll(self) -> list[QuicEnd]:
        """Gives the new connections."""
        self._ends = [each for each in self._ends if not each.is_gone]
        known, by_id = len(self._ends), {id: each for each in self._ends for id in each.ids}
        for each in self._ends:
            each.packets = 0
        for data, sender in packets(self._socket):
            with contextlib.suppress(ValueError, OSError):
                header = pull_quic_header(Buffer(data=data), ID_LENGTH)
                if end := by_id.get(header.destination_cid) or self._accept(header, data, sender):
                    by_id[header.destination_cid], end.packets = end, end.packets + 1
                    if end.packets <= _PACKETS_A_PEER:
                        end.take(data, sender)
        for each in self._ends:
            each.keep_time()
            if each.ended is not None:  # nobody else looks after it now
                each.wind_down()
        return self._ends[known:]

    def _accept(self, header: Any, data: bytes, sender: Any) -> QuicEnd | None:
        is_first = header.packet_type == QuicPacketType.INITIAL and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE
        is_spoken = header.version in self._configuration.supported_versions
        if not (is_first and is_spoken and len(self._ends) < self._most):
            return None
        now, asked = time.monotonic(), header.destination_cid
        if not header.token:
            own = os.urandom(ID_LENGTH)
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
        self._ends.append(end := QuicEnd(quic, self._socket))
        end.ids.add(asked)
        end.address = remote_address(sender)
        return end

    def close(self) -> None:
        """Once its connections have been closed. The socket stays until they have delivered everything."""
        self._most = 0

        def is_busy() -> bool:
            self.poll()
            return any(each.is_delivering for each in self._ends)

        linger(self._socket, is_busy)


def _self_signed() -> tuple[x509.Certificate, Any]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "vitrail")])
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + 365 * day
    )
    return builder.sign(key, hashes.SHA256()), key
