"""Keeps a closed game's socket going until its last frames have arrived.

A game that has closed may never step again, so a thread does this. It is no daemon, so the process waits for
it before it ends. From then on nothing else touches the socket or its connections.
"""

import socket
import threading
import time
from collections.abc import Callable

_LONGEST = 30.0  # seconds
_by_port: dict[int, tuple[threading.Thread, threading.Event]] = {}


def finish(own: socket.socket, is_busy: Callable[[], bool]) -> None:
    """Calls `is_busy` until it is false, and then closes the socket."""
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


def free(port: int) -> None:
    """For a new server on the same port. The old one has one more second."""
    if (found := _by_port.get(port)) is not None:
        thread, stop = found
        thread.join(1)
        stop.set()
        thread.join()
