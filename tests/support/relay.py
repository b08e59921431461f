"""A bad network between real sockets: a thread that passes UDP packets on, late or never, on loopback."""

import contextlib
import heapq
import itertools
import random
import select
import socket
import threading
import time


@contextlib.contextmanager
def relay(port, latency=0.0, jitter=0.0, loss=0.0):
    """For one client of the server at this port. Gives the port for that client to join."""
    chance, order, waiting, stop = random.Random(0), itertools.count(), [], threading.Event()

    def run():
        client = None
        while not stop.is_set():
            with contextlib.suppress(OSError):
                if select.select([own], [], [], 0.002)[0]:
                    data, sender = own.recvfrom(2048)
                    client = client if sender[1] == port else sender
                    if chance.random() >= loss:
                        due = time.monotonic() + latency + chance.random() * jitter
                        receiver = client if sender[1] == port else ("127.0.0.1", port)
                        heapq.heappush(waiting, (due, next(order), data, receiver))
                while waiting and waiting[0][0] <= time.monotonic():
                    own.sendto(*heapq.heappop(waiting)[2:])

    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        (thread := threading.Thread(target=run)).start()
        try:
            yield own.getsockname()[1]
        finally:
            stop.set()
            thread.join()
