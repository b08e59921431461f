"""Glyphs as pixels: a whole text in one texture, or many glyphs on a page that draws share."""

import functools
import math
from typing import NamedTuple

import numpy as np

from vitrail.framework.graphics.images import MAX_SIDE
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.fonts import Face, Ink
from vitrail.framework.text.layout import TextLayout

_PAGE_SIDE = 1024
_FINE_SIZE = 48  # smaller letters are placed to a quarter of a pixel


def pen_place(x: float, size: float) -> tuple[int, float]:
    """A whole pixel, and the part of one that is drawn into the glyph."""
    quarters = round(x * 4) if size < _FINE_SIZE else round(x) * 4
    return quarters >> 2, (quarters & 3) / 4


@functools.lru_cache(maxsize=2048)
def _small_ink(face: Face, glyph: int, size: float, shift: float) -> Ink:
    return face.ink(glyph, size, shift)


def text_mask(layout: TextLayout, margin: int) -> Texture:
    """A texture whose grey level is the text's coverage. What passes the largest texture is cut off."""
    width, height = min(layout.size[0] + 2 * margin, MAX_SIDE), min(layout.size[1] + margin, MAX_SIDE)
    image = np.zeros((height, max(width, 1)), np.uint8)
    for line, _, start, top, baseline, _ in layout._lines:
        for face, number, style, x, y, *_ in line.glyphs if top < height else ():
            if face is not None and start + x < width:
                pen, shift = pen_place(margin + start + x, style.size)
                draw = _small_ink if style.size < 2 * _FINE_SIZE else Face.ink
                coverage, left, up = draw(face, number, style.size, shift)
                left, up = pen + left, margin // 2 + baseline + round(y) + up
                coverage = coverage[max(-up, 0) :, max(-left, 0) :]
                part = image[max(up, 0) :, max(left, 0) :][: coverage.shape[0], : coverage.shape[1]]
                part += np.minimum(coverage[: part.shape[0], : part.shape[1]], 255 - part)
    return Texture(image, srgb=False, name="text")


class PagedGlyph(NamedTuple):
    page: Texture
    box: tuple[int, int, int, int]  # from the pen: left, top, width and height
    corner: tuple[int, int]  # on the page


class GlyphPages(Transient):
    """Packs glyphs in shelves. It starts afresh when a page is full, and the old one lasts while in use."""

    def __init__(self) -> None:
        self._glyphs: dict[tuple[Face, int, float, float], PagedGlyph] = {}
        self._page: Texture | None = None
        self._x = self._top = self._bottom = 0

    def get(self, face: Face, glyph: int, size: float, shift: float) -> PagedGlyph:
        if (found := self._glyphs.get(key := (face, glyph, size, shift))) is None:
            found = self._add(face.ink(glyph, size, shift))
            self._glyphs[key] = found
        return found

    def _add(self, ink: Ink) -> PagedGlyph:
        height, width = ink.coverage.shape
        if self._page is not None and self._x + width > self._page.size[0]:
            self._x, self._top = 0, self._bottom
        if self._page is None or max(width, self._top + height) > self._page.size[0]:
            side = _PAGE_SIDE * math.ceil(max(width, height, 1) / _PAGE_SIDE)
            self._page = Texture([[0]], srgb=False, name="glyphs")
            # It is written in place. Glyphs are only ever added, so frames that were recorded stay true.
            self._page._pixels, self._page._size = np.zeros((side, side, 4), np.uint8), (side, side)
            self._glyphs, self._x, self._top, self._bottom = {}, 0, 0, 0
        x, y = self._x, self._top
        self._page._pixels[y : y + height, x : x + width, 0] = ink.coverage
        self._page._version += 1
        self._x, self._bottom = x + width, max(self._bottom, y + height)
        return PagedGlyph(self._page, (ink.left, ink.top, width, height), (x, y))
