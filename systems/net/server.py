"""The side that is the authority. Of a client's, only input and messages ever reach its world."""

import weakref
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from vitrail.components.net import PlayerJoined, PlayerLeft, Replicated
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.systems.net import protocol
from vitrail.systems.net.admission import Admission
from vitrail.systems.net.broadcast import Broadcast, pace_of
from vitrail.systems.net.id_sets import are_in
from vitrail.systems.net.inputs import Names, PlayerInput
from vitrail.systems.net.peer import Peer
from vitrail.systems.net.places import world_poses
from vitrail.systems.net.protocol import HOST, Hello, Inputs, Message, Welcome, encode
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.sending.feed import Feed
from vitrail.systems.net.side import BAD_DATA, Side
from vitrail.systems.net.transport.connection import Violation, printable

HELLO_SECONDS = 10.0


class Server(Side):
    player = HOST

    def __init__(
        self, world: World, schema: Schema, version: str, password: str, rate: float, max_players: int
    ) -> None:
        super().__init__(schema, version, password)
        self._world, self.interval = weakref.proxy(world), 1 / rate
        self.peers: list[Peer] = []
        self.players: dict[int, Peer] = {}
        self.listener: Any = None
        self.linked: list[Callable[[], Any]] = []  # weak references to the Apps that `link` has joined to it
        self._admission = Admission(schema, version, password, max_players)
        self._broadcast: Broadcast | None = None
        self._leaving: dict[Peer, str] = {}  # they are owed one last update, and then this reason
        self._time, self._posed_for = 0.0, -1.0

    def to_wire(self, entity: int) -> int:
        return entity if self._world.has(entity, Replicated) else 0

    def from_wire(self, entity: int, sender: int) -> int:
        """A client can name only what it is shown."""
        is_shown = sender == HOST or are_in(self.players[sender].feed.view.ids, np.array([entity]))[0]
        return self.to_wire(entity) if is_shown else 0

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
                if not peer.player and self.listener is not None and peer.connection.seconds > HELLO_SECONDS:
                    raise Violation(protocol.TOO_SLOW)
            except Violation as error:
                self.drop(world, peer, str(error))
            except BAD_DATA as error:
                self.drop(world, peer, f"it sent what cannot be read ({error})")
            if peer.connection.ended is not None:
                self.drop(world, peer, peer.connection.ended)

    def drop(self, world: World, peer: Peer, reason: str, is_owed: bool = False) -> None:
        """One that is owed the messages that wait for it is closed at the end of the frame."""
        if peer in self.peers:
            self.peers.remove(peer)
            reason = printable(reason)
            if is_owed and peer.player:
                self._leaving[peer] = reason
            else:
                peer.connection.close(reason)
            if peer.player:
                del self.players[peer.player]
                world.events.emit(PlayerLeft(peer.player, reason))

    def kick(self, world: World, player: int, reason: str, seconds: float) -> None:
        self._admission.ban(player, self._time + seconds, printable(reason))
        if (peer := self.players.get(player)) is not None:
            self.drop(world, peer, reason, is_owed=True)

    def _hear(self, world: World, peer: Peer, data: bytes, is_frame: bool) -> None:
        if len(data) > protocol.MAX_FROM_CLIENT:
            raise Violation(f"it sent more at once than the limit of {protocol.MAX_FROM_CLIENT:,} bytes")
        said = protocol.FROM_CLIENT[is_frame](data)
        if (type(said) is Hello) == bool(peer.player):
            raise Violation("it spoke out of turn")
        if type(said) is Inputs:
            peer.queue.offer(said)
            peer.has_read(said.frames)
        elif type(said) is Hello:
            self._greet(world, peer, said)
        else:
            self.deliver(world, peer.player, said)

    def _greet(self, world: World, peer: Peer, hello: Hello) -> None:
        if (former := self._admission.check(hello, peer.connection.address, self._time)) in self.players:
            self.drop(world, self.players[former], "it has joined again")
        peer.player, token = self._admission.admit(hello, peer.connection.address, self.players)
        peer.names, peer.feed = Names.bound_in(world.input), Feed(peer.player)
        self.players[peer.player] = peer
        welcome = Welcome(peer.player, token, bool(former), self.interval, *map(list, peer.names))
        self.bytes_sent += peer.send_frame(encode(welcome))
        world.events.emit(PlayerJoined(peer.player, bool(former)))

    def begin_step(self, world: World) -> None:
        self.inputs = {}
        for player, peer in self.players.items():
            peer.queue.step()
            self.inputs[player] = PlayerInput(player, peer.names, peer.queue.tick)
        if any(owner == HOST for _, owner in self.owned(world)):
            names = Names.bound_in(world.input)
            self.inputs[HOST] = PlayerInput(HOST, names, names.tick(world.input, self.aim))

    def end_step(self, world: World) -> None:
        """Only here are poses those of a whole step, and not blended for the frame."""
        if self._broadcast is not None and self._broadcast.is_due(world, self._time):
            self._take_poses(world)

    def _take_poses(self, world: World) -> None:
        players, storage, self._posed_for = self.players, world.resources[Storage], self._time
        for peer in players.values():
            peer.poses = peer.queue.number, []
        for entity, owner in self.owned(world):
            held = storage.components(entity)
            if owner not in players or Transform not in held:
                continue
            if len(poses := players[owner].poses[1]) < protocol.MAX_OWNED:
                place, parent = held[Transform], storage.hierarchy.parents.get(entity, 0)
                pose = [*place.position, *place.rotation]
                if parent and Replicated not in storage.components(parent):
                    position, rotation, _ = world_poses(storage, np.array([entity]))
                    parent, pose = 0, [*position[:, 0], *rotation[:, 0]]
                poses.append((entity, int(parent), protocol.PACKED_POSE.pack(*pose)))

    def send(self, world: World) -> None:
        leaving, self._leaving = self._leaving, {}
        try:
            self._update_players(world, leaving)
        except Exception:  # after half a sample nobody knows what the clients have, so they must join again
            self._broadcast = None
            for peer in list(self.peers):
                self.drop(world, peer, "the server could not send its world")
            raise
        finally:
            for peer, reason in leaving.items():
                peer.connection.close(reason)
        for peer in self.peers:
            peer.connection.flush()

    def _update_players(self, world: World, leaving: Collection[Peer]) -> None:
        if not (self.players or leaving):
            self._broadcast = None
            return
        self._broadcast = broadcast = self._broadcast or Broadcast(self.schema, self.interval)
        if not pace_of(world):
            for peer in self.players.values():
                peer.queue.skip()
        if (is_due := broadcast.is_due(world, self._time)) and self._posed_for != self._time:
            self._take_poses(world)
        self.bytes_sent += broadcast.send(world, self._time, self.players.values(), leaving)
        for peer in [each for each in self.players.values() if is_due and each.is_too_far_behind]:
            self.drop(world, peer, "it has fallen too far behind")

    def send_message(self, world: World, message: Message, to: int | None) -> None:
        """It waits for the next update, so that the entities which it names are there first."""
        if to == HOST:
            self.deliver(world, HOST, message)
        for player, peer in self.players.items():
            if to in (None, player):
                peer.feed.messages.append(message)
                peer.message_bytes += len(message.data)

    def close(self, world: World, reason: str) -> None:
        for peer in list(self.peers):
            self.drop(world, peer, reason, is_owed=True)
        try:
            self.send(world)
        finally:
            if self.listener is not None:
                self.listener.close()
            self.listener, self._broadcast, self.status, self.reason = None, None, "closed", reason
