"""The side that shows the server's world, and sends its player's input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from vitrail.components.animation.traces import PuppetTime
from vitrail.components.net import PlayerJoined, PlayerLeft
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.world import World
from vitrail.systems.net import protocol
from vitrail.systems.net.protocol import HOST, Hello, Message, Moments, Repeats, Update, Welcome, encode
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.showing.mirror import Mirror
from vitrail.systems.net.showing.steering import Steering
from vitrail.systems.net.showing.timeline import Timeline
from vitrail.systems.net.side import BAD_DATA, Side
from vitrail.systems.net.transport.connection import Connection, Violation, printable

_QUIET = 0.25  # seconds after which it says how far it has read, even with no new input
_STALL = 4.0  # seconds of one frame, after which a handshake begins again, as either side may have given up
_TRIES = 4
_AHEAD = 64  # frames, within which a repeated one is kept until its turn


class Client(Side):
    _timeline: Timeline  # from the welcome on, as is its steering

    def __init__(
        self,
        schema: Schema,
        version: str,
        password: str,
        token: str,
        files: list[Path],
        connect: Callable[[], Connection],
    ) -> None:
        super().__init__(schema, version, password)
        self.token, self._files, self._connect, self.former_token = token, files, connect, ""
        self.mirror = Mirror(schema, files)
        self.open()

    def succeed(self, earlier: "Client") -> None:
        """Takes over what an earlier session left in the world, to clear it once the server lets it in."""
        self.mirror, self.former_token = earlier.mirror, earlier.token or earlier.former_token

    def open(self) -> None:
        self.status, self.reason, self._quiet, self._tries = "connecting", "", 0.0, 0
        self._dial()
        self._frames = self._streamed = 0  # those that it has read, and those that the stream has brought
        self._early: dict[int, bytes] = {}
        self._messages: list[bytes] = []

    def _dial(self) -> None:
        self._connection, self._has_greeted, self._polled_at = self._connect(), False, 0.0
        self._tries += 1

    def to_wire(self, entity: int) -> int:
        return self.mirror.slots.remote.get(entity, 0)

    def from_wire(self, entity: int, sender: int = HOST) -> int:
        return self.mirror.slots.local(entity)

    def _named(self, entity: int) -> int:
        self.mirror.despawner.named.add(own := super()._named(entity))
        return own

    def receive(self, world: World, dt: float) -> None:
        self.mirror.despawner.begin_frame(world)
        if self.status == "closed":
            return
        if not self._has_greeted:
            self._outlast_loading()
        self._quiet += dt
        if self.status == "connected":
            self._timeline.clock.own += dt
        with self._distrusting(world):
            for is_frame, data in self._connection.received(dt):
                self.bytes_received += len(data)
                if is_frame:
                    self._streamed += 1
                    self._hear_frame(world, self._streamed - 1, data)
                elif self.status == "connected":
                    self._hear_datagram(world, protocol.FROM_SERVER[False](data))
            if self.status == "connected":
                timeline, has_ended = self._timeline, self._connection.ended is not None
                due = timeline.finish(world) if has_ended else timeline.play(world, dt, self._frames)
                for message in due:
                    self.deliver(world, HOST, message)
                resource_or_new(world.resources, PuppetTime).dt = timeline.game_dt
        ended = self._connection.ended
        if ended == protocol.TOO_SLOW and self.status == "connecting" and self._tries < _TRIES:
            self._connect_again()
        elif ended is not None:
            self.close(world, ended)

    def _outlast_loading(self) -> None:
        if self._connection.seconds - self._polled_at > _STALL and self._connection.ended is None:
            self._connect_again()
        self._polled_at = self._connection.seconds

    def _connect_again(self) -> None:
        self._connection.close("it is joining again")
        self._dial()

    @contextmanager
    def _distrusting(self, world: World) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"):
                yield
        except BAD_DATA as error:
            self.mirror.abandon()
            is_named = isinstance(error, Violation)
            self.close(world, str(error) if is_named else f"what the server sent cannot be read: {error}")

    def _hear_frame(self, world: World, number: int, data: bytes) -> None:
        """Each is read once and in order, whether the stream or a datagram brings it first."""
        if self._frames <= number < self._frames + _AHEAD:
            self._early[number] = data
        while self._frames in self._early:
            said = protocol.FROM_SERVER[True](data := self._early.pop(self._frames))
            self._frames += 1
            if isinstance(said, Welcome) != (self.status == "connecting"):
                raise Violation("the server spoke out of turn")
            if isinstance(said, Moments):
                self._timeline.take_moments(said.moments, len(data))
            else:
                self.mirror.clear(world)
                self.mirror = Mirror(self.schema, self._files)
                self.player, self.token, self.status = said.player, said.token, "connected"
                self._timeline = Timeline(self.schema, self.mirror, said.interval)
                self._steering = Steering(said, self.mirror, self._timeline.clock)
                world.events.emit(PlayerJoined(said.player, said.is_back))

    def _hear_datagram(self, world: World, said: Update | Repeats) -> None:
        if isinstance(said, Repeats):
            for number, data in said.frames:
                self._hear_frame(world, number, data)
        else:
            self._timeline.take_update(said)
            if said.pulse is not None:
                self._steering.feel(world, said.time, said.pulse)

    def begin_step(self, world: World) -> None:
        self.inputs = {}
        if self.status == "connected":
            own = [entity for entity, owner in self.owned(world) if owner == self.player]
            with self._distrusting(world):
                self.inputs[self.player] = self._steering.begin_step(world, own, self.aim)

    def end_step(self, world: World) -> None:
        if self.status == "connected":
            self._steering.end_step(world)

    def send(self, world: World) -> None:
        if self.status == "closed":
            return
        if self._connection.is_open and not self._has_greeted:
            self._outlast_loading()
        if self._connection.is_open and not self._has_greeted:
            hello = Hello(
                protocol.VERSION,
                self.version,
                self.password,
                self.token,
                self.schema.classes,
                self.former_token,
            )
            self._has_greeted, self._messages = True, [encode(hello), *self._messages]
        if self._has_greeted:
            for frame in self._messages:
                self._connection.send_frame(frame)
                self.bytes_sent += len(frame)
            self._messages = []
        if self.status == "connected" and (self._steering.has_news or self._quiet > _QUIET):
            self._connection.send_datagrams([data := encode(self._steering.inputs(self._frames))])
            self._quiet, self.bytes_sent = 0.0, self.bytes_sent + len(data)
        self._connection.flush()

    def send_message(self, world: World, message: Message, to: int | None) -> None:
        if self.status != "closed":
            self._messages.append(encode(message))

    def close(self, world: World, reason: str) -> None:
        if self.status != "closed":
            self.status, self.reason = "closed", printable(reason)
            self._connection.close(self.reason)
            resource_or_new(world.resources, PuppetTime).dt = 0.0
            world.events.emit(PlayerLeft(self.player, self.reason))
