"""A game's part in a multiplayer game, as its systems see it."""

import math
import weakref
from functools import partial
from typing import Any, Literal, TypeVar

from vitrail.components.animation.traces import Puppet
from vitrail.framework import checks
from vitrail.framework.ecs.resources import Closeable
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError, NetworkError
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.systems.net.client import Client
from vitrail.systems.net.inputs import PlayerInput
from vitrail.systems.net.protocol import HOST
from vitrail.systems.net.server import Server
from vitrail.systems.net.side import Received

M = TypeVar("M")


class Session(checks.Guarded, Closeable):
    """A resource, which `host` and `join` give. The server is player 1, and clients count from 2."""

    __slots__ = ("_world", "side")
    _internal = "side"
    side: Server | Client

    def __init__(self, world: World, side: Server | Client) -> None:
        self._world = weakref.proxy(world)
        self._set(side=side)

    @property
    def is_server(self) -> bool:
        return isinstance(self.side, Server)

    @property
    def status(self) -> Literal["connecting", "connected", "closed"]:
        return self.side.status  # type: ignore[return-value]

    @property
    def reason(self) -> str:
        """Why it is closed."""
        return self.side.reason

    @property
    def player(self) -> int:
        """This game's own number, or 0 until a client is let in."""
        return self.side.player

    @property
    def players(self) -> tuple[int, ...]:
        """On the server, the clients who are connected."""
        return tuple(sorted(self._server("players").players))

    @property
    def port(self) -> int | None:
        """On the server, where it listens."""
        return getattr(self._server("port").listener, "port", None)

    @property
    def fingerprint(self) -> str | None:
        """On the server, its certificate's SHA-256, which players give to `join`."""
        return getattr(self._server("fingerprint").listener, "fingerprint", None)

    @property
    def token(self) -> str:
        """A client's secret. Given to `join`, it gets the same player's number back."""
        return self.side.token

    @property
    def aim(self) -> Vec3:
        """Any three numbers that a player sends with their input, such as where they look."""
        return self.side.aim

    @aim.setter
    def aim(self, value: VectorLike) -> None:
        self.side.aim = Vec3(*(checks.number("aim", each, -1e15, 1e15) for each in vector("aim", value)))

    @property
    def bytes_sent(self) -> int:
        """So far, without what QUIC and UDP add."""
        return self.side.bytes_sent

    @property
    def bytes_received(self) -> int:
        return self.side.bytes_received

    def controlled(self) -> list[tuple[int, PlayerInput]]:
        """For a fixed system: each entity that a player steers, with that player's input in this step.

        On the server those are everybody's, and on a client its own, which then move with no delay.
        """
        inputs = self.side.inputs
        return [(entity, inputs[owner]) for entity, owner in self.side.owned(self._world) if owner in inputs]

    @checks.keywords
    def send(self, message: object, to: int | None = None) -> None:
        """From a client to the server, or from the server to one client or all. They arrive in order.

        With `to=1` it goes to the server from either side, so a host who plays needs no code of its own.
        """
        if to not in (None, HOST) and not self.is_server:
            raise ArgumentError("A client sends only to the server.")
        self.side.send_message(self._world, self.side.packed(message), to)

    def read(self, kind: type[M]) -> list[tuple[int, M]]:
        """The senders and the messages of one class. Each system reads each once, as it does events."""
        if kind not in self.side.schema.messages:
            raise ArgumentError(f"{kind!r} is not among the messages that were given to host, join or link.")
        received = self._world.events.read(Received)
        return [(each.sender, each.message) for each in received if type(each.message) is kind]

    @checks.keywords
    def kick(
        self, player: int, reason: str = "the server has removed this player", *, seconds: float = math.inf
    ) -> None:
        """Drop a client, after the messages that wait for it, and keep it out for so long."""
        seconds = seconds if seconds == math.inf else checks.number("seconds", seconds, 0)
        player, reason = checks.integer("The player", player), checks.instance("reason", reason, str)
        self._server("kick").kick(self._world, player, reason, seconds)

    def reconnect(self) -> None:
        """Have a client join again, as the same player."""
        if not isinstance(self.side, Client):
            raise NetworkError("Only a client can reconnect.")
        self.side.send(self._world)
        self.side.close(self._world, "it is joining again")
        self.side.open()

    def close(self) -> None:
        """Leave, or stop serving. The entities stay as they are. Closing the App does this too."""
        if not self.is_server:
            self.side.send(self._world)
        self.side.close(self._world, "the server has closed" if self.is_server else "the player has left")

    def _server(self, name: str) -> Server:
        if not isinstance(self.side, Server):
            raise NetworkError(f"Only the server's session has {name}.")
        return self.side

    def __repr__(self) -> str:
        return f"<Session of player {self.player}, {self.status}>"


def side_of(world: World) -> Any:
    return world.resources[Session].side


def open_session(app: BaseApp) -> Session | None:
    session = checks.instance("app", app, BaseApp).world.resources.get(Session)
    return session if session and session.status != "closed" else None


def begin(app: BaseApp, side: Server | Client) -> Session:
    app.install(_install)
    earlier = side_of(app.world) if app.world.resources.get(Session) else None
    if isinstance(side, Client) and isinstance(earlier, Client):
        side.succeed(earlier)
    return app.world.resources.add(Session(app.world, side))


def _install(app: BaseApp) -> None:
    add = partial(app.add_system, needs=Session)
    add(lambda world, dt: side_of(world).receive(world, dt), "first", before="game", name="net_receive")
    add(_calling("begin_step"), "fixed", after="physics_sync", before="game", name="net_input")
    add(_calling("end_step"), "fixed", after="physics", name="net_poses")
    add(_show, after="physics_interpolation", before="game", name="net_interpolation")
    # A mirrored Animator poses what the client has put below it, and not what the server sends.
    show_animated = partial(_show, only_animated=True)
    add(show_animated, after="animation", before="constraints", needs=Puppet, name="net_puppets")
    add(_calling("send"), "last", after="game", name="net_send")


def _calling(method: str) -> Any:
    return lambda world, dt: getattr(side_of(world), method)(world)


def _show(world: World, dt: float, only_animated: bool = False) -> None:
    if isinstance(side := side_of(world), Client):
        side.mirror.show(world, only_animated)
