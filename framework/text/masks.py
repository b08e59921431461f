"""Glyphs as pixels: a whole text in one texture, or many glyphs on a page that draws share."""

import functools
import math
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vitrail.framework.graphics.images import MAX_SIDE
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.fonts import FontFace
from vitrail.framework.text.ink import Ink
from vitrail.framework.text.layout import TextLayout

_PAGE_SIDE = 1024
_FINE_SIZE = 48  # smaller letters are placed to a quarter of a pixel


def pen_place(x: float, size: float) -> tuple[int, float]:
    """A whole pixel, and the part of one that is drawn into the glyph."""
    quarters = round(x * 4) if size < _FINE_SIZE else round(x) * 4
    return quarters >> 2, (quarters & 3) / 4


@functools.lru_cache(maxsize=2048)
def _small_ink(face: FontFace, glyph: int, size: float, shift: float) -> Ink:
    return face.ink(glyph, size, shift)


def text_mask(layout: TextLayout, margin: int) -> tuple[Texture, Texture | None]:
    """A texture whose grey level is the text's coverage, and one of the glyphs that have colours, if any has.

    What passes the largest texture is cut off.
    """
    width, height = min(layout.size[0] + 2 * margin, MAX_SIDE), min(layout.size[1] + margin, MAX_SIDE)
    image, colours = np.zeros((height, max(width, 1)), np.uint8), None
    for line, _, start, top, baseline, _ in layout.lines:
        for face, number, style, x, y, *_ in line.glyphs if top < height else ():
            if face is not None and start + x < width:
                pen, shift = pen_place(margin + start + x, style.size)
                draw = _small_ink if style.size < 2 * _FINE_SIZE else FontFace.ink
                coverage, picture, left, up = draw(face, number, style.size, shift)
                left, up = pen + left, margin // 2 + baseline + round(y) + up
                if picture is not None:
                    colours = colours or Image.new("RGBA", image.shape[::-1])
                    colours.alpha_composite(Image.fromarray(picture), (left, up))
                if coverage is not None:
                    coverage = coverage[max(-up, 0) :, max(-left, 0) :]
                    part = image[max(up, 0) :, max(left, 0) :][: coverage.shape[0], : coverage.shape[1]]
                    part += np.minimum(coverage[: part.shape[0], : part.shape[1]], 255 - part)
    emoji = None if colours is None else Texture(np.asarray(colours), name="emoji")
    return Texture(image, srgb=False, name="text"), emoji


class PagedGlyph(NamedTuple):
    page: Texture
    box: tuple[int, int, int, int]  # from the pen: left, top, width and height
    corner: tuple[int, int]  # on the page
    has_colours: bool  # its page is then a picture, and otherwise holds coverage


class GlyphPages(Transient):
    """Keeps glyphs on pages. It starts afresh when a page is full, and the old one lasts while in use."""

    def __init__(self) -> None:
        self._glyphs: dict[tuple[FontFace, int, float, float], list[PagedGlyph]] = {}
        self._pictures, self._coverages = _Shelves(has_colours=True), _Shelves(has_colours=False)
        self._packing = threading.Lock()  # every App shares the pages

    def get(self, face: FontFace, glyph: int, size: float, shift: float) -> list[PagedGlyph]:
        """Its layers, from the lowest."""
        if (found := self._glyphs.get(key := (face, glyph, size, shift))) is None:
            ink, found = face.ink(glyph, size, shift), []
            for shelves, pixels in ((self._pictures, ink.picture), (self._coverages, ink.coverage)):
                if pixels is not None:
                    with self._packing:
                        before = shelves.page
                        found.append(shelves.add(pixels, ink))
                    if before is not None and found[-1].page is not before:
                        self._glyphs = {}
            self._glyphs[key] = found
        return found


class _Shelves:
    """Packs one page in rows."""

    def __init__(self, has_colours: bool) -> None:
        self.page: Texture | None = None
        self._has_colours, self._x, self._top, self._bottom = has_colours, 0, 0, 0

    def add(self, pixels: NDArray[np.uint8], ink: Ink) -> PagedGlyph:
        width, height = ink.size
        if self.page is not None and self._x + width > self.page.size[0]:
            self._x, self._top = 0, self._bottom
        if self.page is None or max(width, self._top + height) > self.page.size[0]:
            side = _PAGE_SIDE * math.ceil(max(width, height, 1) / _PAGE_SIDE)
            name = "emoji" if self._has_colours else "glyphs"
            self.page = Texture.of(np.zeros((side, side, 4), np.uint8), self._has_colours, name)
            self._x, self._top, self._bottom = 0, 0, 0
        x, y = self._x, self._top
        # Glyphs are only ever added, so frames that were recorded stay true.
        self.page.paste(np.s_[y : y + height, x : x + width, slice(4) if self._has_colours else 0], pixels)
        self._x, self._bottom = x + width, max(self._bottom, y + height)
        return PagedGlyph(self.page, (ink.left, ink.top, width, height), (x, y), self._has_colours)
