"""What a server and a client have in common."""

from dataclasses import dataclass
from typing import Any

import msgspec

from vitrail.components.net import Replicated
from vitrail.framework import checks
from vitrail.framework.ecs.block import changed_at, joined
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError
from vitrail.framework.frame_cache import Latest
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.net.inputs import PlayerInput
from vitrail.systems.net.protocol import MAX_FROM_CLIENT, Message, encode
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.values import ValueReader, ValueWriter
from vitrail.systems.scenes.reader import REFUSALS

# Whatever bytes a peer sends, reading them raises nothing else.
BAD_DATA: tuple[type[Exception], ...] = *REFUSALS, msgspec.MsgspecError, RecursionError, ArithmeticError


@dataclass(frozen=True)
class Received:
    """The event behind `Session.read`."""

    sender: int
    message: Any


class Side:
    player, status, reason, token = 0, "connected", "", ""

    def __init__(self, schema: Schema, version: str, password: str) -> None:
        for name, text in (("version", version), ("password", password)):
            size = len(checks.instance(name, text, str).encode())
            checks.integer(f"The length of the {name}", size, 0, 256)
        self.schema, self.version, self.password, self.aim = schema, version, password, Vec3()
        self.bytes_sent = self.bytes_received = 0
        self.inputs: dict[int, PlayerInput] = {}  # of this step, by the player
        self._message_writer = ValueWriter(schema.message_types, self.to_wire)
        self._message_reader = ValueReader(schema.message_types, self._named, None)
        self._sender = 0
        self._latest = Latest()

    def owned(self, world: World) -> list[tuple[int, int]]:
        """Each entity that has an owner, and that owner, from the oldest."""
        rows = world.resources[Storage].rows(Replicated)

        def listed() -> list[tuple[int, int]]:
            owners = joined(rows.blocks, Replicated.owner)[rows.by_id]
            return list(zip(rows.ids[owners > 0].tolist(), owners[owners > 0].tolist(), strict=True))

        return self._latest.get("owned", (rows, changed_at(rows.blocks, Replicated.owner)), listed)

    def packed(self, message: object) -> Message:
        if type(message) not in self.schema.messages:
            raise ArgumentError(
                f"A {type(message).__name__} cannot be sent. List its class in messages=, on both sides."
            )
        try:
            data = self._message_writer.component_json(message)
            packed = Message(self.schema.messages.index(type(message)), data)
            if (size := len(encode(packed))) > MAX_FROM_CLIENT:
                raise ValueError(f"it is {size:,} bytes, and the limit is {MAX_FROM_CLIENT:,}")
            self._sender = 0
            self._message_reader.read(data, type(message))  # or the other side would drop this one for it
        except ValueError as error:
            raise ArgumentError(f"This {type(message).__name__} cannot be sent: {error}.") from None
        return packed

    def deliver(self, world: World, sender: int, message: Message) -> None:
        self._sender = sender
        kind = self.schema.messages[message.kind]
        world.events.emit(Received(sender, self._message_reader.read(message.data, kind)))

    def to_wire(self, entity: int) -> int:
        raise NotImplementedError

    def from_wire(self, entity: int, sender: int) -> int:
        raise NotImplementedError

    def _named(self, entity: int) -> int:
        return self.from_wire(entity, self._sender) if self._sender else 0
