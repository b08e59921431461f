"""Where text may be cut: between what a reader sees as letters, between words, and between lines."""

import re
from collections.abc import Iterable
from itertools import accumulate

import unicode_segmentation_rs as unicode

from vitrail.framework.errors import well_formed

# Thai, Lao, Burmese and Khmer put no spaces between words, so only a dictionary can tell where one ends.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{2,}")
# The library never breaks after Hebrew and a hyphen, but a soft one is put there for nothing else.
_HEBREW_SOFT_HYPHEN = re.compile("\u00ad(?=[\u05d0-\u05f2])")


def grapheme_edges(text: str) -> list[int]:
    """From 0 to its length. A grapheme is one letter with its accents, or one joined emoji."""
    return _edges(unicode.graphemes(well_formed(text), True))


def word_edges(text: str) -> list[int]:
    return _with_dictionary(text, _edges(unicode.split_word_bounds(well_formed(text))), for_lines=False)


def line_edges(text: str) -> list[int]:
    """Where a line may end, by UAX #14. The spaces before such a place belong to the line that ends."""
    edges = _edges(unicode.line_break_units(well_formed(text)))
    if "\u00ad" in text:
        edges = sorted({*edges, *(each.end() for each in _HEBREW_SOFT_HYPHEN.finditer(text))})
    return _with_dictionary(text, edges, for_lines=True)


def _with_dictionary(text: str, edges: list[int], for_lines: bool) -> list[int]:
    """Within each stretch of an unspaced script, ICU's edges take the place of these."""
    if text.isascii() or not (stretches := list(_UNSPACED.finditer(text))):
        return edges
    try:
        from icu4py.breakers import LineBreaker, WordBreaker
    except ImportError:
        # A built game with no such text of its own leaves ICU out, but a player may type some.
        return edges
    found = set(edges)
    for each in stretches:
        found.difference_update(range(each.start() + 1, each.end()))
        words = (LineBreaker if for_lines else WordBreaker)(each[0], "")
        found.update(_edges(words, each.start())[1:-1])
    return sorted(found)


def _edges(parts: Iterable[str], start: int = 0) -> list[int]:
    return list(accumulate(map(len, parts), initial=start))
