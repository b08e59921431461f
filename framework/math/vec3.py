"""An immutable 3D vector."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, UnknownAttributeError

VectorLike: TypeAlias = Sequence[float] | NDArray[Any]

_new = tuple.__new__


class Value(tuple[float, ...]):
    """A few named floats. It is a tuple, so a change must make a new one and be assigned."""

    __slots__ = ()

    def __getnewargs__(self) -> tuple[float, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{each:g}' for each in self)})"

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise UnknownAttributeError(
                f"A {type(self).__name__} cannot be changed, so setting .{name} would be lost. "
                "Assign a new value, as in `t.position += (1, 0, 0)` or `t.rotation *= Quat.euler(y=3)`."
            )


def part(index: int) -> Any:
    return property(operator.itemgetter(index))


class Vec3(Value):
    """x, y and z. Adds to and subtracts from any three numbers, and scales by one or three."""

    __slots__ = ()
    x: float = part(0)
    y: float = part(1)
    z: float = part(2)

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        return _new(cls, checks.numbers("Vec3", (x, y, z), 3))

    def __add__(self, other: VectorLike) -> "Vec3":  # type: ignore[override]
        x, y, z = self
        a, b, c = other if type(other) is Vec3 else _three(other)
        return _new(Vec3, (x + a, y + b, z + c))

    __radd__ = __add__

    def __sub__(self, other: VectorLike) -> "Vec3":
        x, y, z = self
        a, b, c = _three(other)
        return _new(Vec3, (x - a, y - b, z - c))

    def __rsub__(self, other: VectorLike) -> "Vec3":
        return -self + other

    def __mul__(self, factor: float | VectorLike) -> "Vec3":  # type: ignore[override]
        x, y, z = self
        if type(factor) is float:
            return _new(Vec3, (x * factor, y * factor, z * factor))
        a, b, c = _three(factor) if hasattr(factor, "__len__") else (factor, factor, factor)
        return _new(Vec3, (x * a, y * b, z * c))

    __rmul__ = __mul__  # type: ignore[assignment]

    def __truediv__(self, divisor: float) -> "Vec3":
        return self * (1 / divisor)

    def __neg__(self) -> "Vec3":
        return self * -1.0

    @property
    def length(self) -> float:
        return math.hypot(*self)

    def normalized(self) -> "Vec3":
        """The same direction with length 1. Zero stays zero."""
        length = self.length
        return self / length if length else self

    def dot(self, other: VectorLike) -> float:
        return float(sum(self * other))

    def cross(self, other: VectorLike) -> "Vec3":
        x, y, z = self
        a, b, c = _three(other)
        return _new(Vec3, (y * c - z * b, z * a - x * c, x * b - y * a))

    def lerp(self, other: VectorLike, amount: float) -> "Vec3":
        """The point `amount` of the way from this one to `other`."""
        return self - (self - other) * amount


def _three(value: Any) -> Any:
    try:
        x, y, z = value
    except (TypeError, ValueError):
        checks.refuse("What is combined with a Vec3", "3 numbers", value)
    return x, y, z


def vector(name: str, value: Any) -> Vec3:
    """A user's three numbers, validated."""
    return _new(Vec3, checks.numbers(name, value, 3))


def direction(name: str, value: Any) -> Vec3:
    """A user's direction, validated and brought to length 1."""
    x, y, z = checks.numbers(name, value, 3)
    length = math.hypot(x, y, z)
    if length == 0:
        raise ArgumentError(f"{name} must be a direction, and (0, 0, 0) points nowhere.")
    return _new(Vec3, (x / length, y / length, z / length))
