"""A node's pivots, offsets and three rotations, as one position, rotation and scale.

FBX multiplies: translation, rotation offset, rotation pivot, pre-rotation, rotation, post-rotation undone,
that pivot undone, scaling offset, scaling pivot, scaling, and that pivot undone.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.math.matrices import compose, rotation_rows
from vitrail.framework.math.quat import product

Array = NDArray[Any]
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


def local_transform(document: Document, node: Element, read: Reader = at_rest) -> dict[str, Array]:
    """In metres and Vitrail's axes. Each array has a row for each time, or one row for all."""
    order = _ORDERS[int(node.number("RotationOrder")) % 7 % 6]
    x, y, z, w = _euler(at_rest(node, "PostRotation", 0))
    turn = product(_euler(at_rest(node, "PreRotation", 0)), _euler(read(node, "Lcl Rotation", 0), order))
    turn, scale = product(turn, (-x, -y, -z, w)), read(node, "Lcl Scaling", 1)
    position, pivot, centre = (
        read(node, "Lcl Translation", 0),
        at_rest(node, "RotationPivot", 0),
        at_rest(node, "ScalingPivot", 0),
    )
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
    turn = [each.item() for each in _euler(at_rest(node, "GeometricRotation", 0))]
    return document.matrix(
        compose(node.vector("GeometricTranslation"), turn, node.vector("GeometricScaling", 1)).T.ravel()
    )


def _euler(degrees: Array, order: tuple[int, ...] = _ORDERS[0]) -> Any:
    """The first axis is applied first."""
    halves, result = np.radians(degrees) / 2, (0, 0, 0, 1)
    for axis in order:
        sine = np.sin(halves[axis])
        result = product((*(sine * (axis == each) for each in range(3)), np.cos(halves[axis])), result)
    return result
