"""The side that is the authority. Of a client's, only input and messages ever reach its world."""

import hmac
import secrets
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from vitrail.components.net import PlayerJoined, PlayerLeft, Replicated
from vitrail.components.transform import Transform
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import NetworkError
from vitrail.systems.net import protocol
from vitrail.systems.net.connection import Connection, Violation
from vitrail.systems.net.inputs import InputQueue, Names, PlayerInput
from vitrail.systems.net.protocol import HOST, Assets, Hello, Inputs, Pulse, Welcome, encode
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.side import BAD_DATA, Side
from vitrail.systems.net.values import ValueWriter
from vitrail.systems.net.watching import Watch

# What a client may send in a second. It may save up two seconds' worth.
RATES = {"messages": 120, "bytes": 128 << 10, "datagrams": 600}
HELLO_SECONDS, MOST_BEHIND, MOST_QUEUED = 5.0, 30.0, 128 << 20
_REMEMBERED = 256  # players who have left


class Peer:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.player, self.has_world = connection, 0, False
        self.names, self.queue = Names((), ()), InputQueue()
        self.assets: set[str] = set()
        self.messages: list[bytes] = []
        self.poses: tuple[int, list[Any]] = 0, []
        self.unread: deque[tuple[float, int]] = deque()  # when each frame was sent, and its size
        self.frames_read = 0
        self._allowed, self._counted_at = {name: 2.0 * rate for name, rate in RATES.items()}, 0.0

    def earn(self) -> None:
        """Before each read. What piled up while the server itself stalled is not held against a client."""
        gap, self._counted_at = self.connection.seconds - self._counted_at, self.connection.seconds
        for name, rate in RATES.items():
            allowed = self._allowed[name]
            self._allowed[name] = max(allowed, min(allowed + gap * rate, (2 + gap) * rate))

    def count(self, is_frame: bool, size: int) -> None:
        for name, used in zip(RATES, (is_frame, size, not is_frame), strict=True):
            self._allowed[name] -= used
            if self._allowed[name] < 0:
                raise Violation(f"it sent more than the limit of {RATES[name]:,} {name} a second")


class Server(Side):
    player = HOST

    def __init__(
        self, world: World, schema: Schema, version: str, password: str, rate: float, max_players: int
    ) -> None:
        super().__init__(schema, version, password)
        self._world, self.interval, self.max_players = weakref.proxy(world), 1 / rate, max_players
        self.peers: list[Peer] = []
        self.listener: Any = None
        self.linked: list[Callable[[], Any]] = []  # weak references to the Apps that `link` has joined to it
        self._tokens: dict[str, int] = {}
        self._watch, self._writer = Watch(schema), self._new_writer()
        self._time, self._due, self._last_player, self._updates = 0.0, 0.0, HOST, 0

    @property
    def players(self) -> dict[int, Peer]:
        return {each.player: each for each in self.peers if each.player}

    def to_wire(self, entity: int) -> int:
        return entity if self._world.has(entity, Replicated) else 0

    def from_wire(self, entity: int) -> int:
        """A client can name only what it has been shown."""
        return self.to_wire(entity)

    def receive(self, world: World, dt: float) -> None:
        self._time += dt
        if self.listener is not None:
            self.peers += map(Peer, self.listener.poll())
        for peer in list(self.peers):
            peer.earn()
            try:
                for is_frame, data in peer.connection.received(dt):
                    self.bytes_received += len(data)
                    peer.count(is_frame, len(data))
                    self._hear(world, peer, data, is_frame)
                if self.listener is not None and not peer.player and peer.connection.seconds > HELLO_SECONDS:
                    raise Violation("it did not say who it is")
            except BAD_DATA as error:
                self.drop(
                    world,
                    peer,
                    str(error) if isinstance(error, Violation) else f"it sent what cannot be read ({error})",
                )
            if peer.connection.ended is not None:
                self.drop(world, peer, peer.connection.ended)

    def drop(self, world: World, peer: Peer, reason: str) -> None:
        if peer in self.peers:
            self.peers.remove(peer)
            peer.connection.close(reason := "".join(filter(str.isprintable, reason[:300])))
            if peer.player:
                world.events.emit(PlayerLeft(peer.player, reason))

    def _hear(self, world: World, peer: Peer, data: bytes, is_frame: bool) -> None:
        if len(data) > protocol.MAX_FROM_CLIENT:
            raise Violation(f"it sent more at once than the limit of {protocol.MAX_FROM_CLIENT:,} bytes")
        said = protocol.FROM_CLIENT[is_frame](data)
        if isinstance(said, Hello) == bool(peer.player):
            raise Violation("it spoke out of turn")
        if isinstance(said, Hello):
            self._greet(world, peer, said)
        elif isinstance(said, Inputs):
            peer.queue.offer(said)
            while peer.unread and peer.frames_read < said.frames:
                peer.frames_read += bool(peer.unread.popleft())
        else:
            self.deliver(world, peer.player, said)

    def _greet(self, world: World, peer: Peer, hello: Hello) -> None:
        if hello.protocol != protocol.VERSION:
            raise Violation(
                f"the server speaks Vitrail's protocol {protocol.VERSION}, and the client {hello.protocol}"
            )
        if self.password and not hmac.compare_digest(hello.password.encode(), self.password.encode()):
            raise Violation("the password is wrong" if hello.password else "the server asks for a password")
        if hello.version != self.version:
            raise Violation(
                f"the server has version {self.version!r} of the game, and the client {hello.version!r}"
            )
        if (difference := self.schema.difference(hello.classes)) is not None:
            raise Violation(difference)
        if (player := self._tokens.get(hello.token, 0)) in self.players:
            self.drop(world, self.players[player], "it has joined again")
        if len(self.players) >= self.max_players:
            raise Violation(f"the server is full, with {self.max_players} players")
        self._last_player += not player
        token, peer.names = hello.token if player else secrets.token_hex(16), self._names(world)
        self._tokens.pop(token, None)
        self._tokens[token] = peer.player = player or self._last_player
        for old in [key for key, each in self._tokens.items() if each not in self.players][:-_REMEMBERED]:
            del self._tokens[old]
        self._send(
            peer, encode(Welcome(peer.player, token, bool(player), self.interval, *map(list, peer.names)))
        )
        world.events.emit(PlayerJoined(peer.player, bool(player)))

    def _names(self, world: World) -> Names:
        return Names(
            list(world.input.actions)[: protocol.MAX_ACTIONS], list(world.input.axes)[: protocol.MAX_AXES]
        )

    def begin_step(self, world: World) -> None:
        self.inputs = {}
        for player, peer in self.players.items():
            peer.queue.step()
            self.inputs[player] = PlayerInput(player, peer.names, peer.queue.tick)
        if any(owner == HOST for _, owner in self.owned(world)):
            self.inputs[HOST] = PlayerInput(
                HOST, names := self._names(world), names.tick(world.input, self.aim)
            )

    def end_step(self, world: World) -> None:
        """Only here are poses those of a whole step, and not blended for the frame."""
        if self._time + self.interval / 2 < self._due:
            return
        players = self.players
        for peer in players.values():
            peer.poses = peer.queue.number, []
        for entity, owner in self.owned(world):
            if (
                owner in players
                and len(poses := players[owner].poses[1]) < protocol.MAX_OWNED
                and world.has(entity, Transform)
            ):
                place = world.get(entity, Transform)
                poses.append((entity, [*place.position, *place.rotation]))

    def present(self, world: World) -> None:
        """Its own world is the true one."""

    def send(self, world: World) -> None:
        if self._time >= self._due - 1e-6:
            self._due = max(self._due + self.interval, self._time + self.interval / 2)
            if self.players:
                self._update(world)
        for peer in self.peers:
            peer.connection.flush()

    def send_message(self, world: World, frame: bytes, to: int | None) -> None:
        """It waits for the next update, so that the entities which it names are there first."""
        if to == HOST:
            self.deliver(world, HOST, protocol.FROM_CLIENT[True](frame))
        for player, peer in self.players.items():
            if to in (None, player):
                peer.messages.append(frame)

    def send_waiting(self, world: World) -> None:
        """Before a connection is closed on purpose."""
        if any(peer.messages for peer in self.peers):
            self._update(world)

    def _update(self, world: World) -> None:
        if forgets := len(self._writer.named) > protocol.MAX_ASSETS // 2:
            self._writer = self._new_writer()
        changes, datagrams = self._watch.update(world, self._writer, self._time)
        shared, self._updates = b"" if changes is None else encode(changes), self._updates + 1
        # Where not all fit, the last are dropped, so another comes first each time.
        turn = self._updates * 7 % max(len(datagrams), 1)
        datagrams = datagrams[turn:] + datagrams[:turn]
        size = sum(map(len, datagrams))
        for peer in self.players.values():
            frame = (
                shared if peer.has_world else encode(self._watch.everything(world, self._writer, self._time))
            )
            peer.assets, peer.has_world = set() if forgets else peer.assets, True
            named = {name: self._writer.named[name] for name in self._writer.needs(frame, peer.assets)}
            for each in filter(
                None, (encode(Assets(forgets, named)) if named or forgets else b"", frame, *peer.messages)
            ):
                self._send(peer, each)
            peer.connection.send_datagrams([pulse := encode(Pulse(self._time, *peer.poses)), *datagrams])
            peer.messages, self.bytes_sent = [], self.bytes_sent + size + len(pulse)
            self._drop_if_behind(world, peer)

    def _drop_if_behind(self, world: World, peer: Peer) -> None:
        if peer.unread and (
            peer.connection.seconds - peer.unread[0][0] > MOST_BEHIND
            or sum(each[1] for each in peer.unread) > MOST_QUEUED
        ):
            self.drop(world, peer, "it has fallen too far behind")

    def _send(self, peer: Peer, frame: bytes) -> None:
        if len(frame) > protocol.MAX_FROM_SERVER:
            raise NetworkError(
                f"One update is {len(frame) >> 20} MiB, and the limit is {protocol.MAX_FROM_SERVER >> 20}."
            )
        peer.connection.send_frame(frame)
        peer.unread.append((peer.connection.seconds, len(frame)))
        self.bytes_sent += len(frame)

    def _new_writer(self) -> ValueWriter:
        return ValueWriter(self.schema.component_types, self.to_wire, has_assets=True)

    def close(self, world: World, reason: str) -> None:
        self.send_waiting(world)
        for peer in list(self.peers):
            self.drop(world, peer, reason)
        if self.listener is not None:
            self.listener.close()
        self.listener, self.status, self.reason = None, "closed", reason
