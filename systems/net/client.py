"""The side that shows the server's world, and sends its player's input."""

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from vitrail.components.net import PlayerJoined, PlayerLeft
from vitrail.components.transform import Transform
from vitrail.framework.ecs.world import World
from vitrail.systems.net import protocol
from vitrail.systems.net.connection import Connection, Violation
from vitrail.systems.net.inputs import Names, PlayerInput
from vitrail.systems.net.interpolation import ServerClock
from vitrail.systems.net.mirror import Mirror
from vitrail.systems.net.prediction import Prediction
from vitrail.systems.net.protocol import (
    HOST,
    Assets,
    Changes,
    Hello,
    Inputs,
    Message,
    Motion,
    Pulse,
    Tick,
    Welcome,
    encode,
)
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.side import BAD_DATA, Side

_QUIET = 0.5  # seconds after which it says how far it has read, even with no new input


class Client(Side):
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
        self.token, self._files, self._connect = token, files, connect
        self._mirror = Mirror(schema, files)
        self.open()

    def succeed(self, earlier: "Client") -> None:
        """Takes over what an earlier session left in the world, to clear it once the server lets it in."""
        self._mirror = earlier._mirror  # noqa: SLF001

    def open(self) -> None:
        self._connection, self.status, self.reason = self._connect(), "connecting", ""
        self._has_greeted, self._has_news, self._quiet = False, False, 0.0
        self._names, self._clock = Names((), ()), ServerClock(1)
        self._tick = self._frames = self._used = 0
        self._ticks: deque[Tick] = deque(maxlen=protocol.MAX_TICKS)
        self._predictions: dict[int, Prediction] = {}
        self._messages: list[bytes] = []
        self._last_pulse = -1.0

    def to_wire(self, entity: int) -> int:
        return self._mirror.remote.get(entity, 0)

    def from_wire(self, entity: int) -> int:
        return self._mirror.local(entity)

    def receive(self, world: World, dt: float) -> None:
        if self.status == "closed":
            return
        self._quiet += dt
        self._clock.advance(dt)
        try:
            with np.errstate(all="ignore"):
                for is_frame, data in self._connection.received(dt):
                    self.bytes_received, self._frames = (
                        self.bytes_received + len(data),
                        self._frames + is_frame,
                    )
                    with self._mirror.reader.guarding_files():
                        self._hear(world, protocol.FROM_SERVER[is_frame](data))
        except BAD_DATA as error:
            self.close(
                world,
                str(error)
                if isinstance(error, Violation)
                else f"what the server sent cannot be read: {error}",
            )
        if self._connection.ended is not None:
            self.close(world, self._connection.ended)

    def _hear(self, world: World, said: object) -> None:
        if isinstance(said, Welcome) and self.status == "connecting":
            self._mirror.clear(world)
            self._mirror, self._clock = Mirror(self.schema, self._files), ServerClock(said.interval)
            self.player, self.token, self.status, self._names = (
                said.player,
                said.token,
                "connected",
                Names(said.actions, said.axes),
            )
            world.events.emit(PlayerJoined(said.player, said.is_back))
        elif isinstance(said, Motion | Pulse):
            if self.status == "connected":
                self._mirror.move(world, said) if isinstance(said, Motion) else self._feel(said)
        elif self.status != "connected" or isinstance(said, Welcome):
            raise Violation("the server spoke out of turn")
        elif isinstance(said, Changes):
            self._mirror.apply(world, said)
        elif isinstance(said, Message):
            self.deliver(world, HOST, said)
        elif (
            isinstance(said, Assets)
            and self._mirror.reader.add_assets(said.named, said.forget) > 16 * protocol.MAX_ASSETS
        ):
            raise Violation(f"the server sent more than the limit of {16 * protocol.MAX_ASSETS:,} assets")

    def _feel(self, pulse: Pulse) -> None:
        self._clock.heard(pulse.time)
        if pulse.time > self._last_pulse:
            self._last_pulse, self._used = pulse.time, pulse.tick
            for remote, pose in pulse.owned:
                if (prediction := self._predictions.get(self._mirror.local(remote))) is not None:
                    prediction.heard(pulse.tick, pose)

    def begin_step(self, world: World) -> None:
        self.inputs = {}
        if self.status != "connected":
            return
        self._tick, self._has_news = self._tick + 1, True
        self._ticks.append(tick := self._names.tick(world.input, self.aim))
        self.inputs[self.player] = PlayerInput(self.player, self._names, tick)
        own = [
            entity
            for entity, owner in self.owned(world)
            if owner == self.player and world.has(entity, Transform)
        ]
        self._predictions = {
            each: self._predictions.get(each) or Prediction() for each in own[: protocol.MAX_OWNED]
        }
        self._mirror.predicted = list(self._predictions)
        for entity, prediction in self._predictions.items():
            prediction.correct(world.get(entity, Transform))

    def end_step(self, world: World) -> None:
        for entity, prediction in self._predictions.items():
            if world.has(entity, Transform):
                prediction.remember(self._tick, world.get(entity, Transform))

    def present(self, world: World) -> None:
        self._mirror.show(world, self._clock)

    def send(self, world: World) -> None:
        if self.status == "closed":
            return
        if self._connection.is_open and not self._has_greeted:
            self._has_greeted, hello = (
                True,
                Hello(protocol.VERSION, self.version, self.password, self.token, self.schema.classes),
            )
            self._messages.insert(0, encode(hello))
        while self._has_greeted and self._messages:
            self._connection.send_frame(frame := self._messages.pop(0))
            self.bytes_sent += len(frame)
        if self.status == "connected" and (self._has_news or self._quiet > _QUIET):
            ticks = list(self._ticks)[-max(self._tick - self._used, 1) :]
            short = [None if now == before else now for before, now in pairwise([None, *ticks])]
            self._connection.send_datagrams([data := encode(Inputs(self._tick, self._frames, short))])
            self._has_news, self._quiet, self.bytes_sent = False, 0.0, self.bytes_sent + len(data)
        self._connection.flush()

    def send_message(self, world: World, frame: bytes, to: int | None) -> None:
        if self.status != "closed":
            self._messages.append(frame)

    def close(self, world: World, reason: str) -> None:
        if self.status != "closed":
            self.status, self.reason, self._predictions = (
                "closed",
                "".join(filter(str.isprintable, reason[:300])),
                {},
            )
            self._connection.close(self.reason)
            world.events.emit(PlayerLeft(self.player, self.reason))
