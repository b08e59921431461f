"""Text set in lines: how large it is, where its glyphs are, and where a caret may stand."""

import functools
import math
import re
import unicodedata
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from vitrail.framework.errors import WarnOnce, well_formed
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.font_files import Align
from vitrail.framework.text.lines import Pieces, TextLine, line_height, paragraph_lines
from vitrail.framework.text.segments import grapheme_edges
from vitrail.framework.text.shaping import TextStyle

MAX_CHARACTERS = 100_000
_NEW_LINE = re.compile("(\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029])")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


class PlacedLine(NamedTuple):
    line: TextLine
    start: int  # in the whole text
    x: float
    top: int
    baseline: int
    height: int


class TextLayout(Transient):
    """What `Style.layout` gives. Places are in pixels from its top left, and indexes are of the string."""

    _internal = "graphemes is_cut lines text"

    def __init__(self, pieces: Pieces, width: float | None, align: Align) -> None:
        kept, room = [], MAX_CHARACTERS
        for text, style in pieces:
            kept.append((text[:room], style))
            room -= len(kept[-1][0])
        self.text, found = "".join(text for text, _ in kept), []
        self.is_cut = sum(len(text) for text, _ in pieces) > MAX_CHARACTERS
        for start, paragraph in _paragraphs(tuple(kept)):
            found += [(line, start + line.start) for line in paragraph_lines(paragraph, width)]
        widest, top = math.ceil(max(line.width for line, _ in found)), 0
        self.lines: list[PlacedLine] = []
        for line, start in found:
            share = {"left": 0, "center": 0.5, "right": 1, "start": line.is_right_to_left}[align]
            x, height = math.floor((widest - math.ceil(line.width)) * share), line_height(line.size)
            baseline = top + round(line.size * 0.97)
            self.lines.append(PlacedLine(line, start, x - line.overhang, top, baseline, height))
            top += height
        self._size = widest, top

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def is_right_to_left(self, index: int = 0) -> bool:
        """Whether the paragraph that has this index is."""
        return self._line_at(index).line.is_right_to_left

    def caret(self, index: int) -> Rect:
        """Where a caret stands before this character. It has no width."""
        line, start, x, top, _, height = self._line_at(index)
        last = line.cells[-1].leaves if line.cells else 0
        along = next((cell.enters for cell in line.cells if index - start < cell.end), last)
        return Rect(round(x + along), top, 0, height)

    def index_at(self, point: tuple[float, float]) -> int:
        """The place between graphemes that is nearest to a point."""
        number = max(bisect_right(self.lines, point[1], key=lambda each: each.top) - 1, 0)
        line, start, x, *_ = self.lines[number]
        stops = [(cell.enters, cell.start) for cell in line.cells]
        if not any(each.line.start for each in self.lines[number + 1 : number + 2]):  # it ends its paragraph
            stops.append((line.cells[-1].leaves if line.cells else 0, len(line.text)))
        return start + min(stops, key=lambda each: abs(x + each[0] - point[0]))[1]

    def line_span(self, index: int) -> tuple[int, int]:
        """Where the line that has this index starts and ends, short of any space at which it was broken."""
        line, start, *_ = self._line_at(index)
        is_broken = self._line_at(end := start + len(line.text)).line is not line
        return start, start + line.cells[-1].start if is_broken else end

    def rects(self, start: int, end: int) -> list[Rect]:
        """What covers these characters. Where directions mix, one line may need several."""
        found: list[Rect] = []
        for line, first, x, top, _, height in self.lines:
            cells = line.cells if first < end and start < first + len(line.text) else []
            chosen = [cell[2:] for cell in cells if start <= first + cell.start < end]
            for left, right in sorted((round(x + min(each)), round(x + max(each))) for each in chosen):
                if found and found[-1].y == top and found[-1].x + found[-1].width >= left:
                    left = found.pop().x
                found.append(Rect(left, top, right - left, height))
        return found

    def _line_at(self, index: int) -> PlacedLine:
        return self.lines[max(bisect_right(self.lines, index, key=lambda each: each.start) - 1, 0)]

    @functools.cached_property
    def graphemes(self) -> list[int]:
        return grapheme_edges(self.text)


def _paragraphs(pieces: Pieces) -> Iterator[tuple[int, Pieces]]:
    start, index, paragraph = 0, 0, list[tuple[str, TextStyle]]()
    for text, style in pieces:
        for number, part in enumerate(_NEW_LINE.split(well_formed(text))):
            index += len(part)
            if number % 2:
                yield start, tuple(paragraph)
                start, paragraph = index, []
            else:
                paragraph.append((_CONTROL.sub("\u2060", part), style))
    yield start, tuple(paragraph)


_layouts: "weakref.WeakValueDictionary[object, TextLayout]" = weakref.WeakValueDictionary()


def lay_out(pieces: Pieces, width: float | None = None, align: Align = "left") -> TextLayout:
    """The same object for as long as anything holds it. What is past MAX_CHARACTERS is left out."""
    if (layout := _layouts.get(key := (pieces, width, align))) is None:
        layout = _layouts[key] = TextLayout(pieces, width, align)
    return layout


def lay_out_plain(text: str, style: TextStyle, align: Align) -> TextLayout:
    """A new line at its very end starts no further line."""
    return lay_out(((text.removesuffix("\n"), style),), None, align)


class MissingGlyphs(Transient):
    """A resource. It warns once of each character that no font has, and of a text that is too long."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._warn = WarnOnce()

    def check(self, layout: TextLayout) -> TextLayout:
        if layout.is_cut:
            self._warn(f"One text shows at most {MAX_CHARACTERS:,} characters, so the rest is left out.")
        if layout.text.isascii():
            return layout
        missing = {
            letter: None
            for line, *_ in layout.lines
            for glyph in line.glyphs
            if glyph.face is not None and not glyph.number
            for letter in line.text[glyph.start : glyph.start + 4]
            if letter not in self._known and not glyph.style.face_for(letter).has(letter)
        }
        if missing:
            self._known |= missing.keys()
            first = list(missing)[:5]
            names = ", ".join(f"{c!r} (U+{ord(c):04X} {unicodedata.name(c, 'with no name')})" for c in first)
            more = f" or {len(missing) - 5} more" * (len(missing) > 5)
            self._warn(f"No font has {names}{more}, so a box is drawn. Add one that has to font=[…].")
        return layout
