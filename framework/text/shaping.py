"""Turns one line's characters into glyphs, from left to right."""

import functools
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import uharfbuzz as hb

from vitrail.framework.text.bidi import visual_order
from vitrail.framework.text.font_files import Fonts
from vitrail.framework.text.fonts import FontFace, face_for, is_invisible
from vitrail.framework.text.segments import grapheme_edges

ICON = "\ufffc"  # stands in the text for a picture


class TextStyle(NamedTuple):
    size: float  # in pixels
    font: Fonts = None
    bold: bool = False
    italic: bool = False
    weight: float | None = None
    color: Any = None  # these two are for whoever draws it
    icon: Any = None
    icon_width: float = 0.0

    def face_for(self, grapheme: str) -> FontFace:
        return face_for(grapheme, self.font, self.bold, self.italic, self.weight)


class Glyph(NamedTuple):
    face: FontFace | None  # None for an icon
    number: int
    style: TextStyle
    x: float
    y: float  # down from the baseline
    advance: float
    start: int  # the index of the first character that it stands for
    is_right_to_left: bool


class _Run(NamedTuple):
    start: int
    end: int
    style: TextStyle
    face: FontFace | None
    script: str | None
    level: int


def shape(text: str, styles: Sequence[TextStyle], levels: Sequence[int]) -> list[Glyph]:
    """`styles` and `levels` have an item for each character."""
    runs, glyphs, x = _runs(text, styles, levels), [], 0.0
    codes = list(map(ord, text.replace("\t", " ")))
    for number in visual_order([each.level for each in runs]):
        start, end, style, face, script, level = runs[number]
        is_odd = level % 2 == 1
        if face is None:
            for index in range(start, end)[:: -1 if is_odd else 1]:
                glyphs.append(Glyph(None, 0, style, x, 0, style.icon_width, index, is_odd))
                x += style.icon_width
            continue
        buffer, first, scale = hb.Buffer(), max(start - 5, 0), style.size / face.units
        # With its neighbours, so that Arabic stays joined where the colour changes within a word.
        buffer.add_codepoints(codes[first : end + 5], start - first, end - start)
        # The language would otherwise be the machine's.
        buffer.direction, buffer.script, buffer.language = "rtl" if is_odd else "ltr", script or "Latn", "und"
        hb.shape(face.font, buffer)
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            index, advance = first + info.cluster, place.x_advance * scale
            if text[index] == "\t":
                advance *= 4 - (index - text.rfind("\t", 0, index) - 1) % 4
            right, down = place.x_offset * scale, -place.y_offset * scale
            glyphs.append(Glyph(face, info.codepoint, style, x + right, down, advance, index, is_odd))
            x += advance
    return glyphs


def _runs(text: str, styles: Sequence[TextStyle], levels: Sequence[int]) -> list[_Run]:
    """Stretches of one style, face, script and direction. Spaces and digits go with the script before."""
    is_plain = text.isascii() and text and not any(levels) and styles.count(styles[0]) == len(text)
    if is_plain and (style := styles[0]).font is None:
        return [_Run(0, len(text), style, style.face_for(" "), None, 0)]
    graphemes, script = list[_Run](), next(filter(None, map(_script_of, text)), None)
    for start, end in pairwise(grapheme_edges(text)):
        style, letters = styles[start], text[start:end].replace("\t", " ")
        if graphemes and graphemes[-1].style == style and all(map(is_invisible, letters)):
            face = graphemes[-1].face  # so that a soft hyphen parts no pair that is kerned or joined
        else:
            face = None if style.icon is not None else style.face_for(letters)
        script = _script_of(text[start]) or script
        graphemes.append(_Run(start, end, style, face, script, levels[start]))
    groups = (list(group) for _, group in groupby(graphemes, lambda each: each[2:]))
    return [group[0]._replace(end=group[-1].end) for group in groups]


@functools.lru_cache(maxsize=16384)
def _script_of(letter: str) -> str | None:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(letter)])
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
