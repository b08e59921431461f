"""What a server shows to its clients."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField, IntField, ObjectField
from vitrail.framework.reflection.registry import register_type

_LAST_PLAYER = 2**31 - 1


class _PlayersField(ObjectField[frozenset[int] | None]):
    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: Collection[int] | None) -> None: ...

    def parse(self, value: Any) -> frozenset[int] | None:
        if value is None:
            return None
        if isinstance(value, str) or not isinstance(value, Collection):
            checks.refuse(self.label, "a set of players, such as {2}, or None for all", value)
        return frozenset(checks.integer(f"Each of {self.label}", each, 0, _LAST_PLAYER) for each in value)

    def parse_many(self, values: Any) -> NDArray[Any]:
        """A list of numbers is one set for all."""
        is_listed = isinstance(values, list | tuple | np.ndarray)
        if is_listed and not any(each is None or isinstance(each, Collection) for each in values):
            values = self.parse(values)
        return super().parse_many(values)


@register_type(name="Replicated", role="component")
class Replicated(Columnar):
    """The server's entity is mirrored on clients. `owner` is the player who steers it, or 0 for none.

    It is sent only to players who own something within `range` metres of it, and only to those in `only`
    unless that is None. What is below it goes to nobody to whom it does not.
    """

    owner: IntField = IntField(0, 0, _LAST_PLAYER)
    # Who else is shown an entity is no player's business.
    range: FloatField = FloatField(math.inf, 0).flagged(sent=False)
    only: _PlayersField = _PlayersField(frozenset).flagged(sent=False)
    _optional = ("only",)


@register_type(role="runtime")
@dataclass(frozen=True)
class PlayerJoined:
    """An event on the server, and on that player's own client. `is_back` if they have been here before."""

    player: int
    is_back: bool = False


@register_type(role="runtime")
@dataclass(frozen=True)
class PlayerLeft:
    """The event of a connection ending, or on a client of its being refused."""

    player: int
    reason: str
