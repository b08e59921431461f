"""Two Apps in one process, joined as if by a network."""

import math
import random
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.errors import NetworkError
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.net.client import Client
from vitrail.systems.net.hosting import MAX_PLAYERS, host, unjoined
from vitrail.systems.net.peer import Peer
from vitrail.systems.net.protocol import HOST
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.server import Server
from vitrail.systems.net.session import Session, begin, open_session, side_of
from vitrail.systems.net.transport.connection import SILENCE
from vitrail.systems.net.transport.wire import NetworkConditions, WireEnd, wire

T = TypeVar("T")


class Link(checks.Strict, Transient):
    """What `link` gives. `server` and `client` are the two sessions."""

    __slots__ = ("_app", "_conditions", "_ends", "client", "server")
    _internal = "connect"
    server: Session
    client: Session

    def __init__(self, app: Any, conditions: NetworkConditions) -> None:
        self._app, self._conditions = app, conditions
        self._ends: tuple[WireEnd, ...] = ()

    @checks.keywords
    def step(self, frames: int = 1) -> None:
        """Step the server and every client that is linked to it, a frame at a time."""
        for _ in range(checks.integer("frames", frames, 0)):
            for app in (self._app, *(each() for each in side_of(self._app.world).linked)):
                if app is not None and not app.is_closed:
                    app.step()

    @checks.keywords
    def step_until(self, condition: Callable[[], T | None], limit: int = 600) -> T:
        """Step them all until `condition()` is true, and return its value. After `limit` frames it fails."""
        __tracebackhide__ = True
        for frame in range(checks.integer("limit", limit, 0) + 1):
            self.step(frame > 0)
            if value := condition():
                return value
        raise AssertionError(
            f"After {limit} frames the condition is still {value!r}. "
            f"The client is {self.client.status}. {self.client.reason}"
        )

    def mirror(self, entity: int) -> int | None:
        """The client's entity for one of the server's, or None if it has none yet."""
        return self.client.side.from_wire(checks.integer("The entity", entity), HOST) or None

    @checks.keywords
    def set(
        self,
        latency: float | None = None,
        jitter: float | None = None,
        loss: float | None = None,
        bandwidth: float | None = None,
    ) -> None:
        """Change how bad the network is. A `bandwidth` of `math.inf` lifts that limit."""
        for name, value, most in (("latency", latency, 60), ("jitter", jitter, 60), ("loss", loss, 1)):
            if value is not None:
                setattr(self._conditions, name, checks.number(name, value, 0, most))
        if bandwidth not in (None, math.inf):
            bandwidth = checks.number("bandwidth", bandwidth, 1)
        self._conditions.bandwidth = bandwidth or self._conditions.bandwidth

    def cut(self) -> None:
        """Lose the connection and all that is on its way. `client.reconnect()` makes a new one."""
        for each in self._ends:
            each.ended = each.ended or SILENCE

    def connect(self) -> WireEnd:
        self._ends = ours, theirs = wire(self._conditions)
        if self.server.status == "closed":
            ours.ended = "the server has closed"
        side_of(self._app.world).peers.append(Peer(theirs))
        return ours


@checks.keywords
def link(
    server_app: BaseApp,
    client_app: BaseApp,
    components: Iterable[type] = (),
    latency: float = 0.0,
    loss: float = 0.0,
    seed: int = 0,
    *,
    jitter: float = 0.0,
    bandwidth: float | None = None,
    messages: Iterable[type] = (),
) -> Link:
    """Join a client to a server, with no socket. The server is hosted first, unless it is already.

    `latency` is the seconds of game time each way, with up to `jitter` more. `loss` is the share of packets
    that never arrive, and `bandwidth` the bytes a second each way. The client is in at once, and a server
    that refuses it raises NetworkError.
    """
    if unjoined(client_app) is server_app:
        raise NetworkError("An App cannot be its own client.")
    made = Link(server_app, NetworkConditions(random.Random(checks.integer("seed", seed, 0))))
    components, messages = list(components), list(messages)
    made.set(latency, jitter, loss, bandwidth)
    made.set(0, 0, 0, math.inf)
    hosted = open_session(server_app)
    made.server = hosted or host(server_app, components, None, messages=messages, max_players=MAX_PLAYERS)
    if not isinstance(server := side_of(server_app.world), Server):
        raise NetworkError("The first App is a client, so it cannot be a server.")
    client = Client(Schema(components, messages), server.version, server.password, "", [], made.connect)
    made.client = begin(client_app, client)
    client.send(client_app.world)
    server.receive(server_app.world, 0)
    client.receive(client_app.world, 0)
    if client.status != "connected":
        raise NetworkError(f"The client was refused: {client.reason}.")
    made.set(latency, jitter, loss, bandwidth)
    if not any(each() is client_app for each in server.linked):
        server.linked.append(weakref.ref(client_app))
    return made
