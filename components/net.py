"""What a server shows to its clients."""

from dataclasses import dataclass

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import IntField
from vitrail.framework.reflection.registry import register_type


@register_type(role="component")
class Replicated(Columnar):
    """The server's entity is mirrored on every client. `owner` is the player who steers it, or 0 for none."""

    owner: IntField = IntField(0, 0, 2**31 - 1)


@dataclass(frozen=True)
class PlayerJoined:
    """An event on the server, and on that player's own client. `is_back` if they have been here before."""

    player: int
    is_back: bool = False


@dataclass(frozen=True)
class PlayerLeft:
    """The event of a connection ending, or on a client of its being refused."""

    player: int
    reason: str
