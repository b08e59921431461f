"""Where the joints of a skeleton are in its model's space, at many moments at once.

Vectors are (3, moments) and quaternions (4, moments). One that never changes has a single column.
"""

from collections.abc import Mapping

import numpy as np

from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.math.matrices import Array, rotation_rows
from vitrail.framework.math.quat import composed, unit

IDENTITY = np.array([[0.0], [0.0], [0.0], [1.0]])


class ModelSpacePose:
    """`animated` holds local values by joint and field, and all else is at rest. Joint None is the model.

    Results are kept, so the values of a joint and its ancestors must be there when it is first asked for.
    """

    def __init__(self, skeleton: Skeleton, animated: Mapping[tuple[int, str], Array]) -> None:
        self._skeleton, self._animated = skeleton, animated
        self._known: dict[int | None, tuple[Array, Array]] = {None: (IDENTITY, np.eye(4)[None])}

    def local(self, joint: int, field: str) -> Array:
        found = self._animated.get((joint, field))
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
                    rotation, matrix = self._known[self._skeleton.bones[each].parent]
                    own = unit(self.local(each, "rotation"))
                    self._known[each] = composed(rotation, own), matrix @ self._local_matrix(each, own)
        return self._known[joint]

    def _local_matrix(self, joint: int, rotation: Array) -> Array:
        linear = rotation_matrices(rotation) * self.local(joint, "scale").T[:, None]
        position = self.local(joint, "position")
        matrix = np.tile(np.eye(4), (max(len(linear), position.shape[1]), 1, 1))
        matrix[:, :3, :3], matrix[:, :3, 3] = linear, position.T
        return matrix


def rotation_matrices(rotation: Array) -> Array:
    """(moments, 3, 3)."""
    return np.array(rotation_rows(*rotation)).transpose(2, 0, 1)


def transformed(linear: Array, vectors: Array) -> Array:
    return np.asarray((linear[:, :3, :3] @ vectors.T[:, :, None])[:, :, 0].T)


def rotated(rotation: Array, vectors: Array) -> Array:
    return transformed(rotation_matrices(rotation), vectors)
