"""Where text may be cut: between what a reader sees as letters, between words, and between lines."""

import re
from itertools import accumulate

import unicode_segmentation_rs as unicode

_SURROGATE = re.compile("[\ud800-\udfff]")


def grapheme_edges(text: str) -> list[int]:
    """From 0 to its length. A grapheme is one letter with its accents, or one joined emoji."""
    return _edges(unicode.graphemes(well_formed(text), True))


def word_edges(text: str) -> list[int]:
    return _edges(unicode.split_word_bounds(well_formed(text)))


def line_edges(text: str) -> list[int]:
    """Where a line may end, by UAX #14. The spaces before such a place belong to the line that ends."""
    return _edges(unicode.line_break_units(well_formed(text)))


def well_formed(text: str) -> str:
    """Python allows half of a surrogate pair, as in the name of an oddly named file. No library does."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _edges(parts: list[str]) -> list[int]:
    return list(accumulate(map(len, parts), initial=0))
