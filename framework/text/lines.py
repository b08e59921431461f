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

_SOFT_HYPHEN = "\u00ad"  # unseen, unless a line is broken there


def line_height(size: float) -> int:
    return max(round(size * 1.25), 1)


class Cell(NamedTuple):
    """A grapheme's characters, and the x at which a reader enters and leaves it."""

    start: int
    end: int
    enters: float
    leaves: float


@dataclass(eq=False)
class TextLine:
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
def paragraph_lines(pieces: Pieces, width: float | None) -> list[TextLine]:
    """There is at least one piece, though it may be empty."""
    text = "".join(each for each, _ in pieces)
    styles = [style for each, style in pieces for _ in each]
    base, levels = (0, [0] * len(text)) if text.isascii() else paragraph_levels(text)

    def line(start: int, end: int) -> TextLine:
        own = text[start:end]
        order = line_levels(own, levels[start:end], base) if any(levels[start:end]) else levels[start:end]
        letters, shown = own, len(own.rstrip() if end < len(text) else own)
        if end < len(text) and own.endswith(_SOFT_HYPHEN):
            letters = own[:-1] + "-"
            # The hyphen stays with its word, whichever way that runs.
            order = [*order[:-1], levels[max(end - 2, start)]]
        glyphs = shape(letters, styles[start:end], order)
        is_mixed = len(pieces) > 1 and own
        size = max(style.size for style in styles[start:end]) if is_mixed else pieces[0][1].size
        inked = sum([each.advance for each in glyphs if each.start < shown])
        spare = sum(each.advance for each in glyphs if each.start >= shown) if base else 0
        return TextLine(start, own, glyphs, size, bool(base), inked, spare)

    whole = line(0, len(text))
    if width is None or whole.width <= width:
        return [whole]
    advances = [0.0] * len(text)
    for glyph in whole.glyphs:
        advances[glyph.start] += glyph.advance
    return [line(*each) for each in pairwise([0, *_breaks(text, styles, advances, width), len(text)])]


def _breaks(text: str, styles: list[TextStyle], advances: list[float], width: float) -> Iterator[int]:
    """As late as may be. A word that is too wide by itself is broken between graphemes."""
    places, edges, start = list(accumulate(advances, initial=0.0)), line_edges(text), 0
    graphemes = functools.cache(lambda: grapheme_edges(text))
    inked = [first + len(text[first:last].rstrip()) for first, last in pairwise(edges)]
    while True:
        best, limit, number = None, places[start] + width, bisect_right(edges, start) - 1
        while number < len(inked) and places[inked[number]] <= limit:
            end = edges[number := number + 1]
            has_hyphen = end < len(text) and text[end - 1] == _SOFT_HYPHEN
            if not has_hyphen or places[end] + _hyphen_width(styles[end - 1]) <= limit:
                best = end
        if best is None:
            best = _cut(text, graphemes(), places, start, limit)
            if number < len(inked) and best >= inked[number]:  # the spaces after a word stay with it
                best = max(best, edges[number + 1])
        if best >= len(text):
            return
        yield (start := best)


def _cut(text: str, edges: list[int], places: list[float], start: int, limit: float) -> int:
    """After the last grapheme that fits, or else after the first."""
    first = number = bisect_right(edges, start)
    while number + 1 < len(edges) and places[edges[number + 1]] <= max(limit, places[edges[first]]):
        number += 1
    if text[edges[number] - 1] == _SOFT_HYPHEN and number > first + 1:  # there is no room for the hyphen
        number -= 2
    return edges[number]


@functools.lru_cache(maxsize=64)
def _hyphen_width(style: TextStyle) -> float:
    return sum(each.advance for each in shape("-", [style], [0]))
