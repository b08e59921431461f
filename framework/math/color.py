"""Colours. What users give and get is sRGB; lighting and blending happen in linear light."""

import functools
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.math.vec3 import Value, VectorLike, part

ColorLike: TypeAlias = str | VectorLike


class Color(Value):
    """Red, green, blue and alpha from 0 to 1: `Color("tomato")`, `Color("#f804")`, `Color(1, 0.5, 0)`."""

    __slots__ = ()
    r: float = part(0)
    g: float = part(1)
    b: float = part(2)
    a: float = part(3)

    def __new__(cls, *value: Any) -> Self:
        return tuple.__new__(cls, parse_color("A colour", value[0] if len(value) == 1 else value))

    def with_alpha(self, alpha: float) -> "Color":
        return Color(self.r, self.g, self.b, alpha)

    def lerp(self, other: ColorLike, share: float) -> "Color":
        """This share of the way to another colour, in sRGB."""
        parts = zip(self, other if isinstance(other, Color) else Color(other), strict=True)
        return tuple.__new__(Color, [min(max(a + (b - a) * share, 0.0), 1.0) for a, b in parts])


def parse_color(name: str, value: Any) -> Color:
    """A user's colour, validated."""
    if isinstance(value, str):
        parts = _named(value)
        if parts is None:
            hint = suggest(value.lower(), ImageColor.colormap).partition("Valid")[0]
            raise ArgumentError(
                f"{name} cannot be {value!r}. {hint}Use a CSS name, or hex such as '#ff8800'."
            )
    else:
        parts = (*checks.numbers(name, value, 3, 4), 1.0)[:4]
        if min(parts) < 0 or max(parts) > 1:
            checks.refuse(name, "numbers from 0 to 1 (divide bytes by 255)", value)
    return tuple.__new__(Color, parts)


@functools.lru_cache(maxsize=1024)
def _named(text: str) -> tuple[float, ...] | None:
    try:
        parts = (0, 0, 0, 0) if text == "transparent" else (*ImageColor.getrgb(text), 255)
    except ValueError:
        return None
    return tuple(min(part / 255, 1.0) for part in parts[:4])


def to_linear(srgb: ArrayLike) -> NDArray[np.float32]:
    """Decode the first three channels of the last axis. A fourth is alpha, which is linear already."""
    result = np.array(srgb, np.float32)
    rgb = np.maximum(result[..., :3], 0)
    result[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def to_srgb(linear: ArrayLike) -> NDArray[np.float32]:
    """The inverse of `to_linear`."""
    result = np.array(linear, np.float32)
    rgb = np.maximum(result[..., :3], 0)
    result[..., :3] = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return result


def linear_color(color: ColorLike) -> tuple[float, ...]:
    """`to_linear` for one colour."""
    return _linear(color if isinstance(color, Color) else Color(color))


@functools.lru_cache(maxsize=1024)
def _linear(color: Color) -> tuple[float, ...]:
    return tuple(to_linear(color).tolist())
