"""What the two sides say, as MessagePack, and the limits of that. Entities go by the server's ids."""

import struct
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

VERSION = 2
HOST = 1  # the player at the server itself
MAX_FROM_CLIENT, MAX_FROM_SERVER = 16 << 10, 64 << 20  # bytes in a frame
MAX_ACTIONS, MAX_AXES, MAX_TICKS, MAX_OWNED = 64, 16, 16, 8
MAX_ENTITIES, MAX_ASSETS = 200_000, 65_536
MAX_REPEATS = 3
PACKED_POSE = struct.Struct("<7f")  # a position and a rotation
TOO_SLOW = "it took too long to say who it is"  # a refusal after which a client tries again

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
    former: _Words = ""  # the token that this App had in its last session, so that a kick outlasts that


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


class _Part(Struct, array_like=True, omit_defaults=True):
    pass


class Ids(_Part):
    """Some entities, from the lowest id. `packing.py` says how."""

    count: Annotated[int, Meta(ge=0, le=MAX_ENTITIES)]
    first: _Count
    gaps: bytes = b""
    wide: bytes = b""


class Patch(_Part):
    """Makes new bytes from old ones, whose first `head` and last `tail` stay. `patches.py` says how."""

    head: _Count
    tail: _Count
    size: _Count
    packed: bytes


class Asset(_Part):
    """Its parts are its JSON, and then each array that the JSON names."""

    name: _Words
    is_revision: bool  # its parts patch those that the client has, and not empty ones
    parts: Annotated[list[Patch], Meta(min_length=1, max_length=MAX_ASSETS)]


class Column(_Part):
    field: _Count
    data: bytes  # its rows, or one for all; or with `values`, each row's place in those
    values: list[bytes] = []  # JSON


class Rows(_Part):
    kind: _Count
    ids: Ids
    columns: list[Column] = []
    records: Column | None = None  # for a class that first goes whole


class Keys(_Part):
    """Exact values of a Transform's position, rotation or scale, where its motion is not smooth."""

    field: Annotated[int, Meta(ge=0, le=2)]
    is_before: bool  # they are of the frame before this one
    ids: Ids
    data: bytes
    jumps: bytes  # a bit for each, which is set if it was never between its last value and this one


class Played(_Part):
    """A ClipEvent, or with no mark a ClipFinished."""

    entity: _Count
    clip: str
    mark: str | None = None
    layer: str | None = None


class Changes(_Part):
    keys: Annotated[list[Keys], Meta(max_length=6)] = []
    changed: list[Rows] = []
    played: list[Played] = []
    spawned: Ids | None = None
    gone: Ids | None = None
    added: list[Rows] = []  # or replaced
    removed: list[Rows] = []
    parents: bytes = b""  # pairs of a child and its parent


class Moment(_Part):
    """All that is sure to arrive of one of the server's frames. A client shows it when its time comes."""

    time: Seconds
    before: Seconds  # the frame from which these are the changes
    changes: Changes | None = None
    messages: list[Message] = []
    assets: list[Asset] = []
    forgotten: list[_Words] = []  # assets


class Moments(_Said):
    moments: list[Moment]


class Motion(_Part):
    """Rounded values of what keeps changing. The next will do if this is lost."""

    kind: _Count
    ids: Ids
    columns: list[tuple[_Count, bytes]]
    since: Seconds | None = None  # on a thin line: a Transform may slide here only from this time or later


class Pulse(_Part):
    """For one player: the last tick of their input that was used, and where their entities were after it."""

    tick: _Count
    pace: Annotated[float, Meta(ge=0, le=1000)]  # the server's game seconds in a second, or 0 while it pauses
    # Each entity, its parent, and its PACKED_POSE.
    owned: Annotated[list[tuple[_Count, _Count, bytes]], Meta(max_length=MAX_OWNED)]


class Update(_Part, tag=1):
    """A datagram. A client that has so many `frames` knows all up to this time. None promises nothing."""

    time: Seconds
    frames: _Count | None
    parts: _Count  # the datagrams that have this time
    motions: list[Motion]
    pulse: Pulse | None = None


class Repeats(_Part, tag=2):
    """A datagram with small frames again, by their numbers, so that a lost one holds nobody up for long."""

    frames: Annotated[list[tuple[_Count, bytes]], Meta(max_length=MAX_REPEATS)]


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


encode = msgspec.msgpack.Encoder().encode
# By whether it is a frame.
FROM_CLIENT: dict[bool, Any] = {
    True: msgspec.msgpack.Decoder(Hello | Message).decode,
    False: msgspec.msgpack.Decoder(Inputs).decode,
}
FROM_SERVER: dict[bool, Any] = {
    True: msgspec.msgpack.Decoder(Welcome | Moments).decode,
    False: msgspec.msgpack.Decoder(Update | Repeats).decode,
}
