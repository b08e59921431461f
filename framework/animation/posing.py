"""Where the joints of a skeleton are in its model's space, at many moments at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.animation.curves import unit
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.math.matrices import rotation_rows
from vitrail.framework.math.quat import product

Array = NDArray[Any]
NO_TURN = np.array([[0.0], [0.0], [0.0], [1.0]])


class Posing:
    """Each value is (parts, moments), or (parts, 1) for all moments. None stands for the model itself.

    What `moved` has no value for is at rest. A joint's entries must be there before it is first asked for.
    """

    def __init__(self, skeleton: Skeleton, moved: Mapping[tuple[int, str], Array]) -> None:
        self._skeleton, self._moved = skeleton, moved
        self._known: dict[int | None, tuple[Array, Array]] = {None: (NO_TURN, np.eye(4)[None])}

    def local(self, joint: int, field: str) -> Array:
        found = self._moved.get((joint, field))
        return np.array(getattr(self._skeleton.bones[joint], field))[:, None] if found is None else found

    def rotation(self, joint: int | None) -> Array:
        return self._placed(joint)[0]

    def matrix(self, joint: int | None) -> Array:
        """(moments, 4, 4)."""
        return self._placed(joint)[1]

    def position(self, joint: int | None) -> Array:
        return self.matrix(joint)[:, :3, 3].T

    def _placed(self, joint: int | None) -> tuple[Array, Array]:
        if joint is not None and joint not in self._known:
            for each in reversed([joint, *self._skeleton.above(joint)]):
                if each not in self._known:
                    turn, matrix = self._known[self._skeleton.bones[each].parent]
                    own = unit(self.local(each, "rotation"))
                    self._known[each] = times(turn, own), matrix @ self._local_matrix(each, own)
        return self._known[joint]

    def _local_matrix(self, joint: int, turn: Array) -> Array:
        linear, position = (
            rows_of(turn) * self.local(joint, "scale").T[:, None],
            self.local(joint, "position"),
        )
        matrix = np.tile(np.eye(4), (max(len(linear), position.shape[1]), 1, 1))
        matrix[:, :3, :3], matrix[:, :3, 3] = linear, position.T
        return matrix


def times(*turns: Array) -> Array:
    result = turns[0]
    for each in turns[1:]:
        result = np.array(product(result, each))
    return result


def inverse(turn: Array) -> Array:
    return np.asarray(turn * np.array([[-1], [-1], [-1], [1]]))


def rows_of(turn: Array) -> Array:
    """(moments, 3, 3)."""
    return np.array(rotation_rows(*turn)).transpose(2, 0, 1)


def applied(linear: Array, vectors: Array) -> Array:
    return np.asarray((linear[:, :3, :3] @ vectors.T[:, :, None])[:, :, 0].T)


def turned(turn: Array, vectors: Array) -> Array:
    return applied(rows_of(turn), vectors)
