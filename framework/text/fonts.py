"""Typefaces, and which of them draws a letter. The usual ones are installed with Vitrail.

HarfBuzz also turns outlines into pixels. It uses no hints and nothing of the system's, so text is the same on
every machine.
"""

import functools
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from vitrail.framework.errors import AssetError
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.font_files import Fonts

MAX_BYTES = 256 << 20
_MAX_INK = 4096  # pixels each way, for one glyph
# By whether they are bold and italic. Fira covers Arabic, Hebrew, Thai, Georgian and Devanagari.
_ROBOTO = "RobotoMedium", "RobotoBlack", "RobotoMediumItalic", "RobotoBlackItalic"
_FIRA = "figo", "figbo", "figit", "figbi"
_SYMBOLS = "symbol2", "symbol1", "math"
_OUTLINES = {"glyf", "CFF ", "CFF2"}


class Ink(NamedTuple):
    coverage: NDArray[np.uint8]
    left: int  # from the pen
    top: int


class Face(Transient):
    def __init__(self, data: Any, bold: bool = False, italic: bool = False) -> None:
        """`bold` and `italic` thicken and slant its outlines."""
        self.font = hb.Font(hb.Face(data))
        self.units = self.font.face.upem
        if bold:
            self.font.synthetic_bold = 0.02
        if italic:
            self.font.synthetic_slant = 0.2

    def has(self, grapheme: str) -> bool:
        forms = grapheme, unicodedata.normalize("NFC", grapheme)
        return any(
            all(self.font.get_nominal_glyph(ord(c)) or is_invisible(c) for c in each) for each in forms
        )

    def ink(self, glyph: int, size: float, shift: float = 0.0) -> Ink:
        """A glyph of a font `size` pixels high, moved right by part of a pixel."""
        scale, extents = size / self.units, self.font.get_glyph_extents(glyph)
        if extents is None or not 0 < max(abs(extents.width), abs(extents.height)) * scale <= _MAX_INK:
            return Ink(np.zeros((0, 0), np.uint8), 0, 0)
        draw = hb.RasterDraw()
        draw.transform = scale, 0, 0, -scale, shift, 0
        draw.draw_glyph(self.font, glyph)
        if (image := draw.render()) is None or not (box := image.extents).height:
            return Ink(np.zeros((0, 0), np.uint8), 0, 0)
        rows = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)
        return Ink(rows[:, : box.width], box.x_origin, box.y_origin)


def is_invisible(letter: str) -> bool:
    """Whether it only steers shaping, as a joiner or a variation selector does, and so needs no glyph."""
    is_selector = "\ufe00" <= letter <= "\ufe0f" or "\U000e0100" <= letter <= "\U000e01ef"
    return is_selector or letter == "\u034f" or unicodedata.category(letter) == "Cf"


def load_face(path: Path, bold: bool = False, italic: bool = False) -> Face:
    """Of a collection, the first."""
    return _file_face(path, bold, italic)


@functools.lru_cache(maxsize=64)
def _file_face(path: Path, bold: bool, italic: bool) -> Face:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
        face = Face(path.read_bytes(), bold, italic)
        tables = face.font.face
        if not (tables.glyph_count and len(tables.unicodes)):
            raise ValueError("it is damaged, or of another format")
        if not any(len(tables.reference_table(tag).data) for tag in _OUTLINES):
            raise ValueError("it has no outlines, as a font of coloured emoji may not")
    except (OSError, ValueError) as error:
        raise AssetError(f"{path} cannot be read as a font: {error}. Use a .ttf or .otf file.") from None
    return face


@functools.cache
def _installed(name: str) -> Face:
    if name in _ROBOTO:
        import font_roboto

        return Face(Path(font_roboto.font_files[name]).read_bytes())
    import pymupdf_fonts

    return Face(pymupdf_fonts.myfont(name))


def faces(fonts: Fonts, bold: bool, italic: bool) -> Iterator[Face]:
    """The user's, and then the installed ones. Each is read when it is first reached."""
    for path in (fonts,) if isinstance(fonts, Path) else fonts or ():
        yield load_face(path, bold, italic)
    yield from map(_installed, (_ROBOTO[bold + 2 * italic], _FIRA[bold + 2 * italic], *_SYMBOLS))


@functools.lru_cache(maxsize=16384)
def face_for(grapheme: str, fonts: Fonts, bold: bool, italic: bool) -> Face:
    """The first that has all of it, or else its first letter. If none has, the first draws its box."""
    for part in (grapheme, grapheme[0]):
        for face in faces(fonts, bold, italic):
            if face.has(part):
                return face
    return next(faces(fonts, bold, italic))
