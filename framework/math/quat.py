"""Rotations as immutable quaternions, and as arrays of them."""

import functools
import math
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.math.vec3 import Value, Vec3, VectorLike, direction, part, vector


def product(first: Any, second: Any) -> tuple[Any, Any, Any, Any]:
    """The Hamilton product of two x, y, z, w sequences, whose items are floats or arrays."""
    x, y, z, w = first
    a, b, c, d = second
    return (
        w * a + x * d + y * c - z * b,
        w * b - x * c + y * d + z * a,
        w * c + x * b - y * a + z * d,
        w * d - x * a - y * b - z * c,
    )


_last_turn: tuple[Any, float, tuple[float, float, float, float]] = None, math.nan, (0.0, 0.0, 0.0, 1.0)


def turn(axis: Any, degrees: Any) -> tuple[float, float, float, float]:
    """The parts of `Quat.axis_angle`. It runs for each entity, so it checks only after a failure.

    A loop over entities often asks for one turn again and again, so the last is remembered.
    """
    global _last_turn
    last_axis, last_degrees, parts = _last_turn
    if axis is last_axis and type(degrees) is float and degrees == last_degrees:
        return parts
    try:
        x, y, z = axis
        half, length = math.radians(degrees) / 2, math.hypot(x, y, z)
        sine = math.sin(half) / length
        if math.isfinite(sine + length):
            parts = float(x) * sine, float(y) * sine, float(z) * sine, math.cos(half)
            if type(axis) is tuple and type(degrees) is float and degrees:  # 0 and -0 give different bits
                _last_turn = axis, degrees, parts
            return parts
    except (TypeError, ValueError, ZeroDivisionError):
        pass
    return turn(direction("axis", axis), checks.number("degrees", degrees))


class Quat(Value):
    """A rotation, as x, y, z, w. `a * b` turns by `b` and then by `a`; `a * vector` turns a vector."""

    __slots__ = ()
    x: float = part(0)
    y: float = part(1)
    z: float = part(2)
    w: float = part(3)

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0, w: float = 1.0) -> Self:
        length = math.hypot(*checks.numbers("Quat", (x, y, z, w), 4))
        if length == 0:
            checks.refuse("A rotation", "a quaternion with a length, such as Quat()", (x, y, z, w))
        return tuple.__new__(
            cls, (float(x) / length, float(y) / length, float(z) / length, float(w) / length)
        )

    @staticmethod
    def axis_angle(axis: VectorLike, degrees: float) -> "Quat":
        """A turn that is anticlockwise when `axis` points at you."""
        return tuple.__new__(Quat, turn(axis, degrees))

    @staticmethod
    @checks.keywords
    def euler(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Quat":
        """Degrees about each axis: roll about Z first, then pitch about X, then yaw about Y."""
        return Quat.axis_angle((0, 1, 0), y) * Quat.axis_angle((1, 0, 0), x) * Quat.axis_angle((0, 0, 1), z)

    @staticmethod
    def looking(forward: VectorLike, up: VectorLike = (0, 1, 0)) -> "Quat":
        """The rotation that points −Z along `forward`, with +Y as near to `up` as it can be."""
        back = -direction("forward", forward)
        right = direction("up", up).cross(back)
        if right.length < 1e-6:
            # Straight along `up` every roll is as good, so keep +X on the right where that can be.
            wanted = Vec3(1, 0, 0) if abs(back.x) < 0.9 else Vec3(0, 0, 1)
            right = wanted - back * back.dot(wanted)
        right = right.normalized()
        return from_axes(right, back.cross(right), back)

    @overload  # type: ignore[override]
    def __mul__(self, other: "Quat") -> "Quat": ...  # type: ignore[overload-overlap]
    @overload
    def __mul__(self, other: VectorLike) -> Vec3: ...
    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Quat):
            return tuple.__new__(Quat, product(self, other))
        turned = product(product(self, (*vector("What a Quat turns", other), 0.0)), self.inverse())
        return tuple.__new__(Vec3, turned[:3])

    def inverse(self) -> "Quat":
        x, y, z, w = self
        return tuple.__new__(Quat, (-x, -y, -z, w))

    def to_euler(self) -> Vec3:
        """The degrees that `Quat.euler` makes it from, with x from −90 to 90."""
        right, up, back = (self * axis for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        level = math.hypot(back.x, back.z)
        if level < 1e-6:  # straight up or down, where a roll is the same as a yaw
            yaw, roll = math.atan2(-right.z, right.x), 0.0
        else:
            yaw, roll = math.atan2(back.x, back.z), math.atan2(right.y, up.y)
        return Vec3(*(math.degrees(each) + 0.0 for each in (math.atan2(-back.y, level), yaw, roll)))

    def slerp(self, other: "Quat", amount: float) -> "Quat":
        """The rotation `amount` of the way to `other`, the short way round."""
        x, y, z, w = self.inverse() * other
        sine = math.hypot(x, y, z)
        if sine < 1e-9:
            return self
        degrees = math.degrees(2 * math.atan2(sine, abs(w)))
        return self * Quat.axis_angle((x, y, z), math.copysign(degrees, w) * amount)


def from_axes(right: VectorLike, up: VectorLike, back: VectorLike) -> Quat:
    """The rotation that takes X, Y and Z to three perpendicular unit vectors."""
    (a, d, g), (b, e, h), (c, f, i) = right, up, back
    # Each row is the quaternion times one of its own parts; the largest part loses least precision.
    rows = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    return Quat(*rows[max(range(4), key=lambda index: rows[index][index])])


def turns(axis: Any, degrees: Any) -> NDArray[np.float32]:
    """`Quat.axis_angle` for arrays: (rows, 4) from one or many axes and one or many angles."""
    axes = np.atleast_2d(checks.array("axis", axis)).astype(np.float32)
    half = np.radians(checks.array("degrees", degrees).astype(np.float32)).reshape(-1) / 2
    length = np.sqrt(np.einsum("...i,...i", axes, axes))
    if axes.shape[1:] != (3,) or not (np.isfinite(length) & (length > 0)).all():
        checks.refuse("axis", "a direction, or one for each row", axis)
    if not np.isfinite(half).all() or len({len(axes), len(half)} - {1}) > 1:
        checks.refuse("degrees", "a finite number, or one for each row", degrees)
    return np.array(np.broadcast_arrays(*(axes.T * (np.sin(half) / length)), np.cos(half))).T


def unit(quaternions: NDArray[Any]) -> NDArray[Any]:
    """Of an array whose first axis is x, y, z, w. One with no length becomes no turn at all."""
    length = np.sqrt((quaternions * quaternions).sum(axis=0))
    result: NDArray[Any] = quaternions / np.maximum(length, 1e-12)
    result[3] += length < 1e-12
    return result


def composed(*rotations: Any) -> NDArray[Any]:
    """The product of such arrays, in which the last is applied first."""
    return np.array(functools.reduce(product, rotations))


def inverse(rotation: Any) -> NDArray[Any]:
    x, y, z, w = rotation
    return np.array([-x, -y, -z, w])
