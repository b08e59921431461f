"""A node's pivots, offsets and three rotations, as one position, rotation and scale.

FBX multiplies: translation, rotation offset, rotation pivot, pre-rotation, rotation, post-rotation undone,
that pivot undone, scaling offset, scaling pivot, scaling, and that pivot undone.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.math.matrices import Array, compose, rotation_rows
from vitrail.framework.math.quat import inverse, product

Reader = Callable[[Element, str, float], Array]  # gives a node's vector property as (3, times)

_ORDERS = (0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0)
_IGNORES_PARENTS_SCALE = 2  # as Maya's joints do


def at_rest(node: Element, name: str, default: float) -> Array:
    return node.vector(name, default)[:, None]


def parent_of(node: Element) -> Element | None:
    return next((each for each, name in node.targets if each.kind == "Model" and not name), None)


def scaling_parent(node: Element) -> Element | None:
    """The one whose scale it cancels, if any."""
    return parent_of(node) if node.number("InheritType") == _IGNORES_PARENTS_SCALE else None


def _has_own_space(node: Element) -> bool:
    """Otherwise its rotation order, pre-rotation and post-rotation do not count."""
    return bool(node.number("RotationActive", 1)) and not node.number("RotationSpaceForLimitOnly")


def rotation_order(node: Element) -> tuple[int, ...]:
    return _ORDERS[int(node.number("RotationOrder")) % 7 % 6 * _has_own_space(node)]


def local_transform(document: Document, node: Element, read: Reader = at_rest) -> dict[str, Array]:
    """In metres and Vitrail's axes. Each array has a row for each time, or one row for all."""
    before, after = (
        at_rest(node, each, 0) * _has_own_space(node) for each in ("PreRotation", "PostRotation")
    )
    turn = product(euler_turn(before), euler_turn(read(node, "Lcl Rotation", 0), rotation_order(node)))
    turn, scale = product(turn, inverse(euler_turn(after))), read(node, "Lcl Scaling", 1)
    position = read(node, "Lcl Translation", 0)
    pivot = at_rest(node, "RotationPivot", 0)
    centre = at_rest(node, "ScalingPivot", 0)
    inner = at_rest(node, "ScalingOffset", 0) + centre * (1 - scale) - pivot
    position = position + at_rest(node, "RotationOffset", 0) + pivot
    if inner.any():
        position = position + (np.array(rotation_rows(*turn)) * inner).sum(axis=1)
    if (parent := scaling_parent(node)) is not None:
        scale = scale / np.where((above := read(parent, "Lcl Scaling", 1)) == 0, 1, above)
    rotation = np.vstack([document.axes @ turn[:3] * document.handedness, turn[3]])
    return {
        "position": document.points(position.T),
        "rotation": rotation.T,
        "scale": (np.abs(document.axes) @ scale).T,
    }


def geometry_matrix(document: Document, node: Element) -> Array:
    """What moves its mesh, but not its children."""
    turn = [each.item() for each in euler_turn(at_rest(node, "GeometricRotation", 0))]
    matrix = compose(node.vector("GeometricTranslation"), turn, node.vector("GeometricScaling", 1))
    return document.matrix(matrix.T.ravel())


def euler_turn(degrees: Array, order: tuple[int, ...] = _ORDERS[0]) -> Any:
    """The first axis is applied first."""
    halves, result = np.radians(degrees) / 2, (0, 0, 0, 1)
    for axis in order:
        sine = np.sin(halves[axis])
        result = product((*(sine * (axis == each) for each in range(3)), np.cos(halves[axis])), result)
    return result


def euler_angles(turn: Array, order: tuple[int, ...]) -> Array:
    """The opposite of `euler_turn`."""
    (first, second, third), rows = order, np.array(rotation_rows(*turn))
    sign = 1 if (second - first) % 3 == 1 else -1
    cosine = np.hypot(rows[first, first], rows[second, first])
    is_locked = cosine < 1e-7  # the first axis and the third are then one
    angles = np.empty((3, turn.shape[1]))
    angles[second] = np.arctan2(-sign * rows[third, first], cosine)
    angles[first] = np.where(
        is_locked,
        np.arctan2(-sign * rows[second, third], rows[second, second]),
        np.arctan2(sign * rows[third, second], rows[third, third]),
    )
    angles[third] = np.where(is_locked, 0, np.arctan2(sign * rows[second, first], rows[first, first]))
    return np.degrees(angles)
