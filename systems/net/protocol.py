"""What the two sides say, as MessagePack, and the limits of that. Entities go by the server's ids."""

from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

VERSION = 1
HOST = 1  # the player at the server itself
MAX_FROM_CLIENT, MAX_FROM_SERVER = 16 << 10, 64 << 20  # bytes in a frame
MAX_ACTIONS, MAX_AXES, MAX_TICKS, MAX_OWNED = 64, 16, 16, 8
MAX_ENTITIES, MAX_ASSETS = 200_000, 4096

_Words = Annotated[str, Meta(max_length=256)]
_Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
_Real = Annotated[float, Meta(ge=-1e15, le=1e15)]  # so that it is not NaN
Seconds = Annotated[float, Meta(ge=0, le=1e9)]


class _Said(Struct, array_like=True, tag=True):
    pass


class Hello(_Said):
    """Its first field stays as it is in every version, so that any two can tell that they differ."""

    protocol: int
    version: _Words = ""
    password: _Words = ""
    token: _Words = ""
    classes: dict[str, str] = {}  # each component's and message's fields


class Welcome(_Said):
    player: _Count
    token: _Words
    is_back: bool
    interval: Annotated[float, Meta(ge=1e-3, le=1)]
    actions: Annotated[list[_Words], Meta(max_length=MAX_ACTIONS)]
    axes: Annotated[list[_Words], Meta(max_length=MAX_AXES)]


class Message(_Said):
    kind: _Count
    data: bytes  # JSON


class Assets(_Said):
    """Each is named by a hash of its JSON."""

    forget: bool
    named: dict[str, bytes]


class Column(Struct, array_like=True):
    field: _Count
    data: bytes  # its rows; or with `values`, each row's place in those
    values: bytes | None = None  # JSON


class Rows(Struct, array_like=True):
    kind: _Count
    ids: bytes
    columns: list[Column] = []
    records: list[bytes] = []  # JSON, for a class that does not go as columns


class Changes(_Said):
    """Exact values, which all arrive."""

    time: Seconds
    spawned: bytes = b""
    gone: bytes = b""
    parents: bytes = b""  # pairs of a child and its parent
    removed: list[Rows] = []
    added: list[Rows] = []  # or replaced
    changed: list[Rows] = []


class Motion(Struct, array_like=True, tag=1):
    """Rounded values of what keeps changing. The next will do if this is lost."""

    time: Seconds
    kind: _Count
    first: _Count
    offsets: (
        bytes | Annotated[int, Meta(ge=0, le=1100)]
    )  # of the ids from the first, or how many run on from it
    columns: list[tuple[_Count, bytes]]


class Pulse(Struct, array_like=True, tag=2):
    """For one player: the last tick of their input that was used, and where their entities were after it."""

    time: Seconds
    tick: _Count
    owned: Annotated[
        list[tuple[_Count, Annotated[list[_Real], Meta(min_length=7, max_length=7)]]],
        Meta(max_length=MAX_OWNED),
    ]


class Tick(Struct, array_like=True, frozen=True):
    """A player's input in one fixed step. The bits and the bytes follow the Welcome's names."""

    held: Annotated[int, Meta(ge=0)] = 0
    pressed: Annotated[int, Meta(ge=0)] = 0
    axes: Annotated[bytes, Meta(max_length=MAX_AXES)] = b""
    aim: tuple[_Real, _Real, _Real] = (0.0, 0.0, 0.0)


class Inputs(Struct, array_like=True, tag=3):
    """The latest few, since any may be lost. None repeats the one before."""

    last: _Count
    frames: _Count  # how many of the server's it has taken
    ticks: Annotated[list[Tick | None], Meta(max_length=MAX_TICKS)]


ServerFrame: TypeAlias = Welcome | Message | Assets | Changes

encode = msgspec.msgpack.Encoder().encode
# By whether it is a frame.
FROM_CLIENT: dict[bool, Any] = {
    True: msgspec.msgpack.Decoder(Hello | Message).decode,
    False: msgspec.msgpack.Decoder(Inputs).decode,
}
FROM_SERVER: dict[bool, Any] = {
    True: msgspec.msgpack.Decoder(ServerFrame).decode,
    False: msgspec.msgpack.Decoder(Motion | Pulse).decode,
}
