"""Typefaces, and which of them draws a letter. The usual ones are installed with Vitrail."""

import functools
import threading
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import uharfbuzz as hb

from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.font_files import Fonts, MissingFont
from vitrail.framework.text.ink import Ink, draw_glyph
from vitrail.framework.text.typefaces import has_colours, read_typeface

_REGULAR, _SEMIBOLD, _BOLD = 400, 600, 700
_ROBOTO = {100: "Thin", 300: "Light", 400: "", 500: "Medium", 700: "Bold", 900: "Black"}
# By whether they are bold and italic. Fira covers Arabic, Hebrew, Thai, Georgian and Devanagari.
_FIRA = "figo", "figbo", "figit", "figbi"
_SYMBOLS = "symbol2", "symbol1", "math"
_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0\ufffc"  # not spaces by Unicode's account, but meant to show nothing
# Two threads must not each make a Face of one font: letters of different Faces are neither kerned nor joined.
_reading = threading.Lock()


class FontFace(Transient):
    def __init__(
        self, typeface: Any, bold: bool = False, italic: bool = False, weight: float | None = None
    ) -> None:
        """A variable font is bold and italic by its own axes. Any other is thickened and slanted."""
        self.font, self.units, self.has_colours = hb.Font(typeface), typeface.upem, has_colours(typeface)
        glyph = self.font.get_nominal_glyph
        self.is_emoji = not (glyph(ord("a")) or glyph(ord("A"))) and any(map(glyph, range(0x1F300, 0x1FB00)))
        axes, weight = {each.tag: each for each in typeface.axis_infos}, weight or _REGULAR
        # Many variable fonts are thin unless they are told otherwise.
        values = {"wght": max(weight, _BOLD) if bold else weight}
        may_distort = not (self.is_emoji or typeface.has_color_png)
        if "wght" not in axes and may_distort:
            own_weight = self.font.get_style_value(hb.StyleTag.WEIGHT)
            self.font.synthetic_bold = 0.02 * (bold or own_weight < _SEMIBOLD <= weight)
        if italic and "ital" in axes:
            values["ital"] = 1
        elif italic and "slnt" in axes:
            values["slnt"] = -12
        elif italic and may_distort:
            self.font.synthetic_slant = 0.2
        if axes:
            self.font.set_variations(values)

    def has(self, grapheme: str) -> bool:
        """Whether it can draw all of it. A font may list a letter and hold no shape that can be drawn."""
        forms, glyph_of = (grapheme, unicodedata.normalize("NFC", grapheme)), self.font.get_nominal_glyph
        if not any(all(glyph_of(ord(c)) or is_invisible(c) for c in each) for each in forms):
            return False
        if self.is_emoji and all(c < "\u0100" or c == "™" for c in grapheme):
            return False  # its digits are parts of keycaps, and its space is as wide as an emoji
        if all(c.isspace() or c in _BLANKS or is_invisible(c) for c in grapheme):
            return True
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, grapheme)))
        buffer.guess_segment_properties()
        buffer.language = "und"
        hb.shape(self.font, buffer)
        is_seen = any(self.shows(each.codepoint) for each in buffer.glyph_infos)
        return is_seen or (grapheme.isascii() and self._spells_icons)

    def shows(self, glyph: int) -> bool:
        if self.has_colours:
            coverage, picture, *_ = self.ink(glyph, 32)
            return coverage is not None or (picture is not None and bool(picture[..., 3].any()))
        extents = self.font.get_glyph_extents(glyph)
        return extents is not None and bool(extents.width and extents.height)

    def ink(self, glyph: int, size: float, shift: float = 0.0) -> Ink:
        """A glyph of a font `size` pixels high, moved right by part of a pixel."""
        return draw_glyph(self.font, glyph, size / self.units, shift, self.has_colours)

    @functools.cached_property
    def _spells_icons(self) -> bool:
        """Whether its letters are blank on purpose, as where "home" is a ligature that shows a house."""
        typeface, glyphs = self.font.face, [self.font.get_nominal_glyph(ord(c)) for c in "aeo"]
        is_blank = all(glyphs) and not any(map(self.shows, glyphs))
        return bool(is_blank and typeface.has_layout_substitution and not typeface.has_color_svg)


def is_invisible(letter: str) -> bool:
    """Whether it only steers shaping, as a joiner or a variation selector does, and so needs no glyph."""
    is_selector = "\ufe00" <= letter <= "\ufe0f" or "\U000e0100" <= letter <= "\U000e01ef"
    return is_selector or letter == "\u034f" or unicodedata.category(letter) == "Cf"


@functools.lru_cache(maxsize=256)
def _file_face(path: Path, bold: bool, italic: bool, weight: float | None) -> FontFace:
    return FontFace(read_typeface(path), bold, italic, weight)


@functools.cache
def _roboto(name: str) -> FontFace:
    import font_roboto

    return FontFace(hb.Face(Path(font_roboto.font_files[name]).read_bytes()))


@functools.cache
def _installed(name: str) -> FontFace:
    import pymupdf_fonts

    return FontFace(hb.Face(pymupdf_fonts.myfont(name)))


def faces(fonts: Fonts, bold: bool, italic: bool, weight: float | None) -> Iterator[FontFace]:
    """The user's, and then the installed ones. Each is read when it is first reached."""
    for path in (fonts,) if isinstance(fonts, Path) else fonts or ():
        if not isinstance(path, MissingFont):
            yield _file_face(path, bold, italic, weight)
    # Roboto is set heavier than regular, so that it stands out against a scene.
    wanted = 900 if bold else weight or 500
    nearest = min(_ROBOTO, key=lambda each: (abs(each - wanted), -each))
    yield _roboto(f"Roboto{_ROBOTO[nearest]}{'Italic' * italic}")
    yield from map(_installed, (_FIRA[(wanted >= _SEMIBOLD) + 2 * italic], *_SYMBOLS))


@functools.lru_cache(maxsize=16384)
def face_for(grapheme: str, fonts: Fonts, bold: bool, italic: bool, weight: float | None) -> FontFace:
    with _reading:
        return _best_face(grapheme, functools.partial(faces, fonts, bold, italic, weight))


def _best_face(grapheme: str, candidates: Callable[[], Iterator[FontFace]]) -> FontFace:
    """The first that has all of it, or else its first letter. If none has, the first that has a box for it.

    A variation selector after a symbol asks for an emoji font first, or for any other first.
    """
    if _AS_EMOJI in grapheme or _AS_TEXT in grapheme:
        for face in candidates():
            if face.is_emoji == (_AS_EMOJI in grapheme) and face.has(grapheme):
                return face
    for part in (grapheme, grapheme[0]):
        for face in candidates():
            if face.has(part):
                return face
    lacking = (face for face in candidates() if not face.font.get_nominal_glyph(ord(grapheme[0])))
    return next((face for face in lacking if face.shows(0)), None) or next(candidates())
