"""The outlined glyphs of one font in one texture, so that any number of labels in the world are one draw."""

import math
import re
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.resources import Resources, resource_or_new
from vitrail.framework.errors import WarnOnce
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.matrices import Floats
from vitrail.framework.text.font_files import Fonts
from vitrail.framework.text.fonts import FontFace
from vitrail.framework.text.layout import MissingGlyphs, lay_out_plain
from vitrail.framework.text.shaping import TextStyle

_SIZE, _CELL, _ACROSS, _OUTLINE = 56, 96, 32, 4  # in pixels, but for the cells in a row
_LARGEST = _CELL - 4 * _OUTLINE
_DARK = np.array([16, 16, 24])
MAX_GLYPHS = 4096
# Accents, and the scripts whose letters join or stack. One glyph's outline would cut into the next.
_TOUCHING = re.compile("[\u0300-\u036f\u0590-\u1cff\ufb1d-\ufeff]")
# What a cell holds of its glyph: the colours that it has of its own, or what takes the label's colour.
_Part: TypeAlias = Literal["picture", "outlined", "bare"]


class OutlinedGlyphs:
    """White with a dark outline, or in the colours that they have. A line of text is one unit tall."""

    def __init__(self, resources: Resources, font: Fonts, weight: float | None) -> None:
        self._style, self._warn = TextStyle(_SIZE, font, weight=weight), WarnOnce()
        self._missing, box = resource_or_new(resources, MissingGlyphs), (self._style.face_for(" "), 0)
        self._numbers: dict[tuple[FontFace, int, _Part], int] = {(*box, "outlined"): 0}
        self._inks: dict[tuple[FontFace, int], tuple[bool, bool]] = {}
        self._pixels, self._quads = np.zeros((0, _ACROSS * _CELL, 4), np.uint8), list[tuple[float, ...]]()
        self.publish()

    def layout(self, text: str) -> Floats:
        """(glyphs, 4): each one's frame, its place from the middle of the text, and 1 if it is a picture.

        Call `publish` after it.
        """
        lines, rows = self._missing.check(lay_out_plain(text, self._style, "left")).lines, []
        for is_outlined in (True, False) if _TOUCHING.search(text) else (True,):
            for number, (line, *_) in enumerate(lines):
                up = 1.2 * ((len(lines) - 1) / 2 - number) - 0.35
                for face, glyph, _, x, y, _, index, _ in line.glyphs:
                    if face is not None and not line.text[index].isspace():
                        place = (x - line.width / 2) / _SIZE, up - y / _SIZE
                        for part in self._parts(face, glyph, is_outlined):
                            rows.append((self._number(face, glyph, part), *place, part == "picture"))
        return np.array(rows, np.float32).reshape(-1, 4)

    def publish(self) -> None:
        """Draw the glyphs that are new. They get a new atlas, since past frames hold the old."""
        if len(self._quads) == len(self._numbers):
            return
        size = _ACROSS * _CELL, -(-len(self._numbers) // _ACROSS) * _CELL
        self._pixels = np.pad(self._pixels, ((0, size[1] - len(self._pixels)), (0, 0), (0, 0)))
        corners = np.column_stack(np.divmod(np.arange(len(self._numbers)), _ACROSS)[::-1]) * _CELL
        for glyph, (x, y) in list(zip(self._numbers, corners.tolist(), strict=True))[len(self._quads) :]:
            self._pixels[y : y + _CELL, x : x + _CELL], quad = _cell(*glyph)
            self._quads.append(quad)
        uvs = np.hstack([corners, np.full_like(corners, _CELL)]) / np.tile(size, 2)
        self.atlas = Atlas.of_cards(Texture(self._pixels, name="letters"), uvs, np.array(self._quads))

    def _parts(self, face: FontFace, glyph: int, is_outlined: bool) -> tuple[_Part, ...]:
        if face.has_colours:
            if (face, glyph) not in self._inks:
                coverage, picture, *_ = face.ink(glyph, _SIZE)
                self._inks[face, glyph] = picture is not None, coverage is not None
            has_picture, has_coverage = self._inks[face, glyph]
            if has_picture:
                return () if not is_outlined else ("picture", "bare") if has_coverage else ("picture",)
        return ("outlined" if is_outlined else "bare",)

    def _number(self, face: FontFace, glyph: int, part: _Part) -> int:
        if (key := (face, glyph, part)) not in self._numbers and len(self._numbers) >= MAX_GLYPHS:
            self._warn(f"The WorldLabels of one font have used {MAX_GLYPHS:,} glyphs, so new ones are boxes.")
            return 0
        return self._numbers.setdefault(key, len(self._numbers))


def _cell(face: FontFace, glyph: int, part: _Part) -> tuple[NDArray[np.uint8], tuple[float, ...]]:
    """Its pixels, and its size and middle in units. A glyph that would not fit is drawn smaller."""
    size, ink = float(_SIZE), face.ink(glyph, _SIZE)
    if (side := max(ink.size)) > _LARGEST:
        ink = face.ink(glyph, size := size * (_LARGEST - 2) / side)
    (width, height), fill = ink.size, np.zeros((_CELL, _CELL), np.float32)
    x, y = (_CELL - width) // 2, (_CELL - height) // 2
    middle = ink.left - x + _CELL / 2, -(ink.top - y + _CELL / 2)
    quad = tuple(each / size for each in (_CELL, _CELL, *middle))
    if part == "picture" and ink.picture is not None:
        return np.pad(ink.picture, ((y, _CELL - y - height), (x, _CELL - x - width), (0, 0))), quad
    if ink.coverage is not None:
        fill[y : y + height, x : x + width] = ink.coverage / 255
    alpha, reach = fill.copy(), _OUTLINE * size / _SIZE
    for down in range(-_OUTLINE, _OUTLINE + 1) if part == "outlined" else ():
        for right in range(-_OUTLINE, _OUTLINE + 1):
            if (share := min(reach + 1 - math.hypot(right, down), 1)) > 0:
                np.maximum(alpha, share * np.roll(fill, (down, right), (0, 1)), out=alpha)
    white = (fill if part == "outlined" else np.ones_like(fill))[..., None]
    return np.dstack([_DARK + (255 - _DARK) * white, 255 * alpha]).round().astype(np.uint8), quad
