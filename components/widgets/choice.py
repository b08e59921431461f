from collections.abc import Sequence
from dataclasses import KW_ONLY, field
from functools import partial
from typing import Annotated, Any

from vitrail.components.environment import Screen
from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import Report
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes, Widget
from vitrail.components.widgets.button import Button
from vitrail.components.widgets.faces import paint_face
from vitrail.components.widgets.panel import Panel
from vitrail.components.widgets.scroll import Scroll
from vitrail.components.widgets.stack import Column
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings

_PADDING, _ARROW = 12, 34
_STEPS = {"up": -1, "down": 1, "page_up": -6, "page_down": 6, "home": -(2**31), "end": 2**31}


def _options(name: str, value: Any) -> tuple[Any, ...]:
    if isinstance(value, str) or not hasattr(value, "__iter__") or not (options := tuple(value)):
        checks.refuse(name, "a list of at least one thing to choose", value)
    return options


@register_type(name="Choice", role="part")
@settings
class Choice(Control):
    """Shows its `value`, which is one of `options`, and opens a list of them. Each is shown by `str`."""

    options: Annotated[Sequence[Any], _options]
    on_change: Report = None
    _: KW_ONLY
    value: Annotated[Any, lambda name, value: value] = None  # by default the first
    _rows: list[Button] = field(default_factory=list, init=False, repr=False)
    _list: Widget | None = field(default=None, init=False, repr=False)
    _checked: object = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        is_new, self._checked = self._checked not in (None, self.options), self.options
        if is_new:
            self._list = None
        if self.value not in self.options:
            if not is_new and self.value is not None:
                advice = suggest(self.value, self.options)
                raise ArgumentError(f"Choice.value cannot be {self.value!r}. {advice}")
            self.value = self.options[0]

    @property
    def text(self) -> str:
        return str(self.value)

    @property
    def keeps_focus(self) -> bool:
        return self._list is not None

    def popup(self) -> Widget | None:
        return self._list

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        widest = max(style.layout(str(each)).size[0] for each in self.options)
        return widest + style.px(_PADDING + _ARROW), style.line + style.px(16)

    def paint(self, canvas: Canvas) -> None:
        style, rect = canvas.style, canvas.rect
        paint_face(canvas, rect, skin=style.theme.button_skin)
        y, arrow = (rect.height - style.line) // 2, rect.width - style.px(_ARROW)
        room = 0, 0, arrow, rect.height
        canvas.text(style.layout(self.text), (style.px(_PADDING), y), style.theme.text, clip=room)
        x, y = arrow + style.px(_ARROW) // 2, rect.height // 2 - style.px(2)
        for row in range(side := style.px(5)):  # a triangle, which needs no font of symbols to be read
            canvas.box((x - side + row, y + row, 2 * (side - row), 1), style.theme.accent)

    def handle(self, event: UIEvent) -> bool:
        if event.kind == "click":
            self._open(event) if self._list is None else self._pick(self._marked())
        elif event.kind == "blur" or (self._list is not None and event.key in ("escape", "back")):
            self._pick(None)
        elif event.kind == "key" and self._list is not None and event.key in _STEPS:
            self._mark(self._marked() + _STEPS[event.key])
        elif event.kind == "key" and event.key in ("left", "right"):
            place = self.options.index(self.value) + (1 if event.key == "right" else -1)
            self._pick(min(max(place, 0), len(self.options) - 1))
        else:
            return False
        return True

    def _open(self, event: UIEvent) -> None:
        titles = enumerate(map(str, self.options))
        self._rows = [Button(each, partial(self._pick, place), color="transparent") for place, each in titles]
        rect, screen, style = self.rect, event.world.resources[Screen].size[1], event.style
        room = max(rect.y, screen - rect.y - rect.height) / style.factor - 20
        wanted = len(self._rows) * (style.line + style.px(18) + style.px(2)) / style.factor
        rows = Scroll(Column(*self._rows, gap=2), height=max(min(room, wanted, 300), 20))
        solid = Color(style.theme.panel).with_alpha(1)
        self._list = Panel(rows, padding=5, color=solid, style={"panel_skin": None, "button_skin": None})
        self._mark(self.options.index(self.value))
        self.refresh()

    def _marked(self) -> int:
        return next(place for place, row in enumerate(self._rows) if row.selected)

    def _mark(self, place: int) -> None:
        marked = self._rows[min(max(place, 0), len(self._rows) - 1)]
        for row in self._rows:
            row.selected = row is marked
        marked.scroll_into_view()

    def _pick(self, place: int | None) -> None:
        self._list, self._rows = None, []
        self.refresh()
        if place is not None:
            self.change("value", self.options[place])
