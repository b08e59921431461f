"""Breaks a paragraph into lines."""

import functools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

from vitrail.framework.text.bidi import line_levels, paragraph_levels
from vitrail.framework.text.segments import grapheme_edges, line_edges
from vitrail.framework.text.shaping import Glyph, TextStyle, shape

Pieces: TypeAlias = tuple[tuple[str, TextStyle], ...]


def line_height(size: float) -> int:
    return max(round(size * 1.25), 1)


class Cell(NamedTuple):
    """A grapheme's characters, and the x at which a reader enters and leaves it."""

    start: int
    end: int
    enters: float
    leaves: float


@dataclass(eq=False)
class Line:
    start: int  # in its paragraph
    text: str
    glyphs: list[Glyph]
    size: float  # of its largest letters
    is_right_to_left: bool
    width: float  # without the spaces at which it was broken
    overhang: float = 0.0  # of those spaces, where they are at its left
    drawn: Any = None  # a cache for whoever draws it

    @functools.cached_property
    def cells(self) -> list[Cell]:
        """In reading order. The letters of a ligature share its width."""
        spans: dict[int, list[float]] = {}
        x = 0.0
        for glyph in self.glyphs:
            span = spans.setdefault(glyph.start, [x, x])
            span[not glyph.is_right_to_left] = x = x + glyph.advance
        starts, members = sorted(spans), defaultdict(list)
        for edges in pairwise(grapheme_edges(self.text)):
            members[starts[max(bisect_right(starts, edges[0]) - 1, 0)]].append(edges)
        cells = []
        for start, graphemes in members.items():
            inner = starts[bisect_right(starts, start) - 1 : bisect_right(starts, graphemes[-1][1] - 1)]
            enters, leaves = spans[start][0], spans[inner[-1]][1]
            step = (leaves - enters) / len(graphemes)
            cells += [Cell(*e, enters + n * step, enters + (n + 1) * step) for n, e in enumerate(graphemes)]
        return cells


@functools.lru_cache(maxsize=256)  # so that an edit of a long text shapes one paragraph
def paragraph_lines(pieces: Pieces, width: float | None) -> list[Line]:
    """There is at least one piece, though it may be empty."""
    text = "".join(each for each, _ in pieces)
    styles = [style for each, style in pieces for _ in each]
    base, levels = (0, [0] * len(text)) if text.isascii() else paragraph_levels(text)

    def line(start: int, end: int) -> Line:
        own = text[start:end]
        order = line_levels(own, levels[start:end], base) if any(levels[start:end]) else levels[start:end]
        glyphs, shown = shape(own, styles[start:end], order), len(own.rstrip() if end < len(text) else own)
        size = (
            max(style.size for style in styles[start:end]) if len(pieces) > 1 and own else pieces[0][1].size
        )
        inked = sum([each.advance for each in glyphs if each.start < shown])
        spare = sum(each.advance for each in glyphs if each.start >= shown) if base else 0
        return Line(start, own, glyphs, size, bool(base), inked, spare)

    whole = line(0, len(text))
    if width is None or whole.width <= width:
        return [whole]
    advances = [0.0] * len(text)
    for glyph in whole.glyphs:
        advances[glyph.start] += glyph.advance
    return [line(*each) for each in pairwise([0, *_breaks(text, advances, width), len(text)])]


def _breaks(text: str, advances: list[float], width: float) -> Iterator[int]:
    """As late as may be. A word that is too wide by itself is broken between graphemes."""
    places, start = list(accumulate(advances, initial=0.0)), 0
    for first, last in pairwise(line_edges(text)):
        word = text[first:last].rstrip()
        if places[first + len(word)] - places[start] > width and first > start:
            yield (start := first)
        if places[first + len(word)] - places[start] > width:
            for low, high in pairwise(grapheme_edges(word)):
                if places[first + high] - places[start] > width and first + low > start:
                    yield (start := first + low)
