"""UDP sockets that never block."""

import contextlib
import ipaddress
import socket
from collections.abc import Iterator
from typing import Any

from vitrail.framework.errors import NetworkError

_PACKETS_A_STEP = 4096


def open_socket(address: str, port: int, binds: bool) -> tuple[socket.socket, Any]:
    try:
        # IPv4 first, which is where a server listens by default.
        family, kind, _, _, where = min(
            socket.getaddrinfo(address, port, type=socket.SOCK_DGRAM),
            key=lambda each: each[0] != socket.AF_INET,
        )
        with contextlib.ExitStack() as undo:
            made = undo.enter_context(socket.socket(family, kind))
            made.setblocking(False)
            made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
            made.bind(where) if binds else made.connect(where)
            undo.pop_all()
    except (OSError, UnicodeError) as error:
        raise NetworkError(
            f"Cannot {'listen on' if binds else 'reach'} {address!r}, port {port}: {error}."
        ) from None
    return made, where


def packets(own: socket.socket) -> Iterator[tuple[bytes, Any]]:
    for _ in range(_PACKETS_A_STEP):
        try:
            yield own.recvfrom(2048)
        except BlockingIOError:
            return
        except OSError:  # the report of an earlier packet that nobody took
            continue


def remote_address(sender: Any) -> str | None:
    """None for this machine, where the players behind a tunnel all seem to be as well."""
    address = ipaddress.ip_address(sender[0])
    address = getattr(address, "ipv4_mapped", None) or address
    return None if address.is_loopback else str(address)
