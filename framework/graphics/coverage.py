"""How far a cut-out's texture can be shrunk before its holes or its solid parts start to take over."""

import math
import weakref

import numpy as np
from PIL import Image

from vitrail.framework.graphics.texture import RenderTexture, Texture

_TOLERANCE = 0.06  # of the true coverage
_LARGEST_TO_ENLARGE = 1024

_known: weakref.WeakKeyDictionary[Texture, tuple[int, dict[float, float]]] = weakref.WeakKeyDictionary()


def last_true_level(texture: Texture, cutoff: float) -> float:
    """The last mipmap up to which as much passes the cutoff as in the whole picture; or infinity."""
    if isinstance(texture, RenderTexture):
        return math.inf
    if texture not in _known or _known[texture][0] != texture.version:
        _known[texture] = texture.version, {}
    levels = _known[texture][1]
    if cutoff not in levels:
        alpha = texture.pixels[..., 3]
        if alpha.dtype != np.uint8:
            alpha = np.rint(alpha.clip(0, 1) * 255).astype(np.uint8)
        levels[cutoff] = _last_true_level(Image.fromarray(np.ascontiguousarray(alpha)), cutoff)
    return levels[cutoff]


def _last_true_level(alpha: Image.Image, cutoff: float) -> float:
    true, level = _coverage(alpha, cutoff), 0
    while 0 < true < 1 and max(alpha.size) > 1:
        alpha = alpha.resize((max(alpha.width // 2, 1), max(alpha.height // 2, 1)), Image.Resampling.BOX)
        if abs(_coverage(alpha, cutoff) - true) > _TOLERANCE * true:
            return level
        level += 1
    return math.inf


def _coverage(alpha: Image.Image, cutoff: float) -> float:
    """It is enlarged first, since a draw filters between texels before it tests them."""
    if (times := min(_LARGEST_TO_ENLARGE // max(alpha.size), 4)) > 1:
        alpha = alpha.resize((times * alpha.width, times * alpha.height), Image.Resampling.BILINEAR)
    return sum(alpha.histogram()[math.ceil(cutoff * 255) :]) / (alpha.width * alpha.height)
