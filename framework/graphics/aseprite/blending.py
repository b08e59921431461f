"""Aseprite's blend modes. Most are those of the W3C's "Compositing and Blending", on sRGB numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]

_BAND = 2**18  # pixels, which are worked on at once


def lay_over(under: Array, over: Array, mode: int, opacity: float) -> None:
    """Both are RGBA bytes of one size, and `under` is changed."""
    rows = max(_BAND // under.shape[1], 1)
    for top in range(0, len(under), rows):
        below, above = under[top : top + rows], over[top : top + rows].copy()
        if mode:
            back, front = below / np.float32(255), above[..., :3] / np.float32(255)
            mixed = np.clip(MODES[mode](back[..., :3], front), 0, 1)
            above[..., :3] = np.rint((front + (mixed - front) * back[..., 3:]) * 255)
        if opacity < 1:
            above[..., 3] = np.rint(above[..., 3] * opacity)
        below[:] = Image.alpha_composite(Image.fromarray(below), Image.fromarray(above))


def _hard_light(under: Array, over: Array) -> Any:
    return np.where(over <= 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: Array, over: Array) -> Any:
    lighter = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lighter - under)


def _ratio(top: Array, bottom: Array) -> Any:
    return top / np.maximum(bottom, 1e-6)


def _luminosity(color: Array) -> Any:
    return (color @ (0.3, 0.59, 0.11))[..., None]


def _as_light_as(color: Array, other: Array) -> Any:
    """What then leaves the range is brought back by greying it."""
    light = _luminosity(other)
    tint = color - _luminosity(color)
    room = _ratio(light, -tint.min(axis=2, keepdims=True)), _ratio(1 - light, tint.max(axis=2, keepdims=True))
    return light + tint * np.minimum(np.minimum(*room), 1)


def _as_saturated_as(color: Array, other: Array) -> Any:
    spread = _ratio(color - color.min(axis=2, keepdims=True), np.ptp(color, axis=2, keepdims=True))
    return spread * np.ptp(other, axis=2, keepdims=True)


# In the order of their numbers in a file.
MODES: tuple[Callable[[Array, Array], Any], ...] = (
    lambda under, over: over,
    np.multiply,
    lambda under, over: under + over - under * over,  # screen
    lambda under, over: _hard_light(over, under),  # overlay
    np.minimum,
    np.maximum,
    lambda under, over: _ratio(under, 1 - over),  # colour dodge
    lambda under, over: 1 - _ratio(1 - under, over),  # colour burn
    _hard_light,
    _soft_light,
    lambda under, over: np.abs(under - over),
    lambda under, over: under + over - 2 * under * over,  # exclusion
    lambda under, over: _as_light_as(_as_saturated_as(over, under), under),  # hue
    lambda under, over: _as_light_as(_as_saturated_as(under, over), under),  # saturation
    lambda under, over: _as_light_as(over, under),  # colour
    _as_light_as,  # luminosity
    np.add,
    np.subtract,
    _ratio,
)
