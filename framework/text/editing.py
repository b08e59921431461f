"""A string that is being edited: its caret, its selection, and the way back."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from vitrail.framework.text.segments import grapheme_edges, word_edges

_UNDO_STEPS = 200
_LINE_BREAK = re.compile("\r\n|[\r\n\u2028\u2029]")
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class _Version(NamedTuple):
    text: str
    anchor: int
    caret: int


@dataclass
class Editor:
    """The selection runs from the `anchor` to the `caret`. Both stay between graphemes."""

    text: str = ""
    anchor: int = 0
    caret: int = 0
    past: list[_Version] = field(default_factory=list)
    future: list[_Version] = field(default_factory=list)
    is_typing: bool = False  # the next letter then joins the last step of undo
    column: int | None = None  # the x that the caret keeps to while it only goes up and down

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.anchor, self.caret), max(self.anchor, self.caret)

    def follow(self, text: str) -> None:
        """Take a text that the game has set. A caret at the end stays there, and nothing can be undone."""
        if text != self.text:
            place = len(text) if self.caret == len(self.text) else self.caret
            self.text, self.past, self.future = text, [], []
            self.move(place)

    def move(self, place: int, selects: bool = False) -> None:
        edges = grapheme_edges(self.text)
        self.caret, self.is_typing = edges[min(bisect_left(edges, place), len(edges) - 1)], False
        self.column = None
        if not selects:
            self.anchor = self.caret

    def beside(self, way: int, by_word: bool) -> int:
        """The place one grapheme or one word on from the caret, or with a `way` of -1 back from it."""
        edges = word_edges(self.text) if by_word else grapheme_edges(self.text)
        ahead, behind = edges[bisect_right(edges, self.caret) :], edges[: bisect_left(edges, self.caret)]
        stops = ahead if way > 0 else behind[::-1]
        for stop in stops:
            if not by_word or self.text[min(stop, self.caret) : max(stop, self.caret)].strip():
                return stop
        return stops[-1] if stops else self.caret

    def select_word(self, place: int) -> None:
        edges = word_edges(self.text)
        number = max(min(bisect_right(edges, place), len(edges) - 1), 1)
        self.anchor, self.caret = edges[number - 1], edges[min(number, len(edges) - 1)]
        self.column = None

    def select_all(self) -> None:
        self.move(0)
        self.caret = len(self.text)

    def replace(self, new: str, limit: int, has_lines: bool, is_typed: bool = False) -> None:
        """Put it in place of the selection, cut between graphemes so that the text stays within the limit."""
        start, end = self.selection
        room = max(limit - len(self.text) + end - start, 0)
        new = new[: 2 * room + 64]  # before anything else, since it may be megabytes
        new = _UNPRINTABLE.sub("", _LINE_BREAK.sub("\n" if has_lines else " ", new).replace("\t", " "))
        edges = grapheme_edges(new)
        new = new[: edges[bisect_right(edges, room) - 1]]
        if new or start < end:
            if not (is_typed and self.is_typing and start == end):
                self.past = [*self.past[1 - _UNDO_STEPS :], _Version(self.text, self.anchor, self.caret)]
            self.text, self.future = self.text[:start] + new + self.text[end:], []
            self.move(start + len(new))
            self.is_typing = is_typed and not new.endswith((" ", "\n"))

    def undo(self, forwards: bool = False) -> None:
        source, other = (self.future, self.past) if forwards else (self.past, self.future)
        if source:
            other.append(_Version(self.text, self.anchor, self.caret))
            (self.text, self.anchor, self.caret), self.is_typing = source.pop(), False
            self.column = None
