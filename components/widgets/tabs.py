from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import FrozenDict, Report
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes, Widget, refuse_loop
from vitrail.components.widgets.button import Button
from vitrail.components.widgets.stack import Column, Row
from vitrail.framework import checks
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import a, optional, settings

_GAP = 12
_TURNS = {"pad_left_shoulder": -1, "pad_right_shoulder": 1}


def _pages(name: str, value: Any) -> Mapping[str, Widget]:
    if not isinstance(value, Mapping) or not value:
        checks.refuse(name, 'a dictionary such as {"Items": widget}', value)
    for title, page in value.items():
        checks.instance(f"The page {checks.instance('A title', title, str)!r}", page, Widget)
    return FrozenDict(value)


@register_type(name="Tabs", role="part")
@settings
class Tabs(Control):
    """Shows the `current` one of its pages, under a row of their titles. It is as large as the largest."""

    pages: Annotated[Mapping[str, Widget], _pages]
    current: Annotated[str | None, optional(a(str))] = None
    on_change: Report = None
    _titles: dict[str, Button] = field(default_factory=dict, init=False, repr=False)
    _parts: tuple[Widget, ...] = field(default=(), init=False, repr=False)
    _built_for: object = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self._built_for is not self.pages:
            refuse_loop(self, list(self.pages.values()))
            is_lost = self._built_for is not None and self.current not in self.pages
            self._built_for = self.pages
            self._titles = {
                each: Button(each, partial(self.change, "current", each), grow=True) for each in self.pages
            }
            frames = (Column(each, gap=0) for each in self.pages.values())  # which stay when a page is hidden
            self._parts = Row(*self._titles.values(), gap=4), *frames
            if is_lost:
                self.current = None
        if self.current is None:
            self.current = next(iter(self.pages))
        checks.option("Tabs.current", self.current, self.pages)
        for title, button in self._titles.items():
            button.selected = title == self.current

    @property
    def focusable(self) -> bool:
        return False

    def parts(self) -> Sequence[Widget]:
        return self._parts

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        widths, heights = parts.sizes.T.tolist()
        return max(widths), heights[0] + style.px(_GAP) + max(heights[1:])

    def arrange(self, style: Style, size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        rects, top = np.full((len(parts.sizes), 4), -1), parts.sizes[0, 1] + style.px(_GAP)
        rects[0] = 0, 0, size[0], parts.sizes[0, 1]
        rects[1 + list(self.pages).index(self.current or "")] = 0, top, size[0], max(size[1] - top, 0)
        return rects

    def handle(self, event: UIEvent) -> bool:
        turn = (-1 if event.shift else 1) if event.key == "tab" and event.ctrl else _TURNS.get(event.key)
        if event.kind not in ("key", "shortcut") or turn is None:
            return False
        titles = list(self.pages)
        self.change("current", titles[(titles.index(self.current or "") + turn) % len(titles)])
        return True
