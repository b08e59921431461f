"""Keeps a player's own entity where the server has it, though the client has moved it on since.

The server says where it was after some tick of input. The client remembers where it had it after that tick,
and the difference is made up over the next few steps. Nothing is simulated twice, so any system will do.
"""

from collections.abc import Sequence

from vitrail.components.transform import Transform
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.data import exact_quat

_SHARE, _JUMP, _HAIR = 0.25, 4.0, 2e-3  # of the error in each step; metres that are not smoothed; metres
_REMEMBERED = 240  # ticks


class Prediction:
    def __init__(self) -> None:
        self._history: dict[int, tuple[Vec3, Quat]] = {}  # each without the corrections made by then
        self._shift, self._turn = Vec3(), Quat()  # all those made so far
        self._error, self._twist = Vec3(), Quat()  # still to make
        self._rest: tuple[Vec3, Quat] | None = None

    def remember(self, tick: int, place: Transform) -> None:
        self._history[tick] = place.position - self._shift, self._turn.inverse() * place.rotation
        self._history.pop(tick - _REMEMBERED, None)

    def restart(self, tick: int, place: Transform) -> None:
        """The server has dropped the input that it had not used, so only where the entity is now counts."""
        self._history.clear()
        self.remember(tick, place)

    def heard(self, tick: int, pose: Sequence[float]) -> None:
        self._rest = Vec3(*pose[:3]), exact_quat(pose[3:])
        if self._history:
            position, rotation = self._history.get(tick) or self._history[min(self._history)]
            self._error = self._rest[0] - position - self._shift
            self._twist = self._rest[1] * (self._turn * rotation).inverse()

    def correct(self, place: Transform) -> None:
        if self._rest is None:
            return
        share = 1.0 if self._error.length > _JUMP or self._error.length < _HAIR else _SHARE
        step = self._error * share
        turn = self._twist if abs(self._twist.w) > 1 - 1e-6 else Quat().slerp(self._twist, _SHARE)
        position, rotation = place.position + step, turn * place.rotation
        # What has come to rest gets the server's own bits, and not a sum that is nearly those.
        position = self._rest[0] if (position - self._rest[0]).length < 1e-5 else position
        if position != place.position:
            place.position = position
        if abs(turn.w) < 1 - 1e-12:
            place.rotation = rotation
        self._shift, self._error = self._shift + step, self._error - step
        self._turn, self._twist = turn * self._turn, self._twist * turn.inverse()
