"""All that a UI draws is rows of quads, laid out as systems/ui/quads.glsl reads them."""

import itertools
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.ui.options import Image

Quads = NDArray[np.float32]

# A box and a clip are left, top, right and bottom. A crop is a corner and a size: in UVs for a picture, and
# in texels for a glyph. SOURCE is 0 for a plain box, a picture's number, or minus that of a page of glyphs.
BOX, CLIP, COLOR, EDGE_COLOR, CROP = slice(0, 4), slice(4, 8), slice(8, 12), slice(12, 16), slice(20, 24)
ALPHAS, RADIUS, EDGE, BLUR, SOURCE, WIDTH = slice(11, 16, 4), 16, 17, 18, 19, 24
UNCLIPPED = -1e9, -1e9, 1e9, 1e9
NO_QUADS: Quads = np.empty((0, WIDTH), np.float32)

_counter = itertools.count(1)
_numbers: "weakref.WeakKeyDictionary[Image, int]" = weakref.WeakKeyDictionary()
sources: "weakref.WeakValueDictionary[int, Image]" = weakref.WeakValueDictionary()


def source_number(source: Image) -> int:
    """Whoever puts it in a quad must keep the source alive."""
    if source not in _numbers:
        sources[number := next(_counter)] = source  # before another thread can learn the number
        _numbers.setdefault(source, number)
    return _numbers[source]


def shift(quads: Quads, by: Any) -> Quads:
    """In place, by one (x, y) or by one for each."""
    quads[:, :8] += np.concatenate([by] * 4, axis=-1)
    return quads


def clip(quads: Quads, edges: Any) -> None:
    """In place, to one rectangle or to one for each."""
    edges = np.asarray(edges, np.float32)
    np.maximum(quads[:, 4:6], edges[..., :2], out=quads[:, 4:6])
    np.minimum(quads[:, 6:8], edges[..., 2:], out=quads[:, 6:8])
