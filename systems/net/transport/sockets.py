"""UDP sockets that never block, and that stay until a closed game's last frames have arrived."""

import contextlib
import ipaddress
import socket
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from vitrail.framework.errors import NetworkError

_PACKETS_A_STEP = 4096
_LONGEST = 30.0  # seconds for which one lingers
_by_port: dict[int, tuple[threading.Thread, threading.Event]] = {}  # those that linger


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


def linger(own: socket.socket, is_busy: Callable[[], bool]) -> None:
    """Calls `is_busy` until it is false, and then closes the socket.

    A game that has closed may never step again, so a thread does this. It is no daemon, so the process waits
    for it before it ends. From then on nothing else touches the socket or its connections.
    """
    if not is_busy():
        own.close()
        return
    port, stop, end = own.getsockname()[1], threading.Event(), time.monotonic() + _LONGEST

    def run() -> None:
        try:
            while not stop.wait(0.01) and time.monotonic() < end and is_busy():
                pass
        finally:
            own.close()
            _by_port.pop(port, None)

    _by_port[port] = (thread := threading.Thread(target=run, name="vitrail closing", daemon=False)), stop
    thread.start()


def free_port(port: int) -> None:
    """For a new server on the same port. The old one has one more second."""
    if (found := _by_port.get(port)) is not None:
        thread, stop = found
        thread.join(1)
        stop.set()
        thread.join()
