from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING, Annotated

import numpy as np

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import Report, Words
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes
from vitrail.components.widgets.faces import face_color, ring_width
from vitrail.framework import checks
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings
from vitrail.framework.text.editing import Editor

if TYPE_CHECKING:
    from vitrail.framework.text.layout import TextLayout

_PADDING = 10


@register_type(name="TextField", role="part")
@settings
class TextField(Control):
    """While it has the focus, the game gets no keys. Enter calls `on_submit`.

    With several `lines` its text wraps and scrolls, Enter starts a new line, and Ctrl+Enter submits.
    """

    text: Words = ""
    placeholder: Words = ""
    max_length: Annotated[int, Range(1, 100_000)] = 200
    on_change: Report = None
    on_submit: Report = None
    _: KW_ONLY
    lines: Annotated[int, Range(1, 200)] = rare(1)
    _editor: Editor = field(default_factory=Editor, init=False, repr=False)
    _scroll: tuple[float, float] = field(default=(0, 0), init=False, repr=False)  # pixels of hidden text
    _shows_caret: bool = field(default=True, init=False, repr=False)  # not after a turn of the wheel

    def __post_init__(self) -> None:
        self._editor.follow(self.text)

    @property
    def selection(self) -> tuple[int, int]:
        """Where it starts and ends in `text`. With nothing selected, both are the caret."""
        return self._editor.selection

    @selection.setter
    def selection(self, value: tuple[int, int]) -> None:
        for selects, place in enumerate(checks.numbers("TextField.selection", value, 2)):
            self._editor.move(int(place), bool(selects))

    @property
    def keeps_focus(self) -> bool:
        return True

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        if any(self._scroll) and self.rect.width:  # the text may have become shorter
            room = self._room(style, self.rect.size)
            most = np.subtract(self._layout(style, room).size, room.size)
            self._scroll = tuple(np.clip(most, 0, self._scroll).tolist())
        return style.px(220), style.line * self.lines + style.px(16)

    def paint(self, canvas: Canvas) -> None:
        style, theme, rect = canvas.style, canvas.style.theme, canvas.rect
        plain_edge = max(style.px(1), 1), face_color(canvas)
        edge = (ring_width(canvas), theme.accent) if canvas.focused else plain_edge
        canvas.box(rect, theme.field or Color(theme.panel).lerp("black", 0.35), style.px(theme.radius), *edge)
        room = self._room(style, rect.size)
        layout, clip = self._layout(style, room), room.grown(style.px(3))
        x, y = self._corner(layout, room, canvas.focused)
        for each in layout.rects(*self.selection) if canvas.focused else ():
            canvas.box((x + each.x, y + each.y, *each.size), Color(theme.accent).with_alpha(0.35), clip=clip)
        canvas.text(layout, (x, y), theme.text, clip=clip)
        if not self.text:
            hint = style.layout(self.placeholder)
            place = room.x + (room.width - hint.size[0]) * hint.is_right_to_left(), y
            canvas.text(hint, place, Color(theme.text).lerp(theme.panel, 0.55), clip=clip)
        if canvas.focused:
            caret, width = layout.caret(self._editor.caret), max(style.px(1.5), 1)
            canvas.box((x + caret.x, y + caret.y, width, caret.height), theme.accent, clip=clip)

    def handle(self, event: UIEvent) -> bool:
        editor, room = self._editor, self._room(event.style, event.size)
        layout = self._layout(event.style, room)
        x, y = self._corner(layout, room, event.focused)
        mouse = event.position[0] - x, event.position[1] - y
        self._scroll, before = self._hidden(layout, room, event.focused), self._scroll
        match event.kind:
            case "press" if event.count > 2:
                editor.select_all()
            case "press" if event.count == 2:
                editor.select_word(layout.index_at(mouse))
            case "press" | "drag":
                editor.move(layout.index_at(mouse), event.shift or event.kind == "drag")
            case "wheel" if layout.size[1] > room.height:
                self._scroll = self._scroll[0], self._scroll[1] + 2 * event.style.line * event.motion[1]
            case "focus" if event.count:  # the press that follows must find the text where the player saw it
                self._scroll = before
                self._scroll, self._shows_caret = self._hidden(layout, room, False), False
                return True
            case "focus":
                editor.move(len(self.text))
            case "text":
                editor.replace(event.text, self.max_length, self.lines > 1, is_typed=True)
            case "key" if self._key(event, layout):
                pass
            case _:
                self._scroll = before
                return False
        self._shows_caret = event.kind != "wheel"
        self.refresh()
        self.change("text", editor.text)
        return True

    def _key(self, event: UIEvent, layout: "TextLayout") -> bool:
        editor, key = self._editor, event.key
        if key == "enter" and self.lines > 1 and not event.ctrl:
            editor.replace("\n", self.max_length, True)
        elif key in ("enter", "confirm"):
            if self.on_submit is not None:
                self.on_submit(self.text)
        elif event.gamepad or key in ("tab", "escape"):
            return False
        elif key in ("backspace", "delete"):
            if editor.anchor == editor.caret:
                editor.caret = editor.beside(1 if key == "delete" else -1, event.ctrl)
            editor.replace("", self.max_length, False)
        elif key in ("left", "right", "up", "down", "home", "end"):
            return self._move(event, layout)
        elif event.ctrl:
            self._shortcut(event)
        return True

    def _move(self, event: UIEvent, layout: "TextLayout") -> bool:
        editor, key = self._editor, event.key
        caret, is_turned = layout.caret(editor.caret), layout.is_right_to_left(editor.caret)
        if key in ("up", "down"):
            y = caret.y - 1 if key == "up" else caret.y + caret.height
            if not 0 <= y < layout.size[1]:  # so the focus moves
                return False
            column = caret.x if editor.column is None else editor.column
            editor.move(layout.index_at((column, y)), event.shift)
            editor.column = column
            return True
        if key in ("home", "end"):
            place = ((0, len(self.text)) if event.ctrl else layout.line_span(editor.caret))[key == "end"]
        elif editor.anchor != editor.caret and not event.shift:
            place = editor.selection[(key == "right") != is_turned]
        else:
            place = editor.beside(1 if (key == "right") != is_turned else -1, event.ctrl)
        editor.move(place, event.shift)
        return True

    def _shortcut(self, event: UIEvent) -> None:
        editor, (start, end) = self._editor, self.selection
        if event.key == "a":
            editor.select_all()
        elif event.key in ("c", "x") and start < end:
            event.world.window.clipboard = self.text[start:end]
            if event.key == "x":
                editor.replace("", self.max_length, False)
        elif event.key == "v" and (pasted := event.world.window.clipboard):
            editor.replace(pasted, self.max_length, self.lines > 1)
        elif event.key in ("y", "z"):
            editor.undo(forwards=event.key == "y" or event.shift)

    def _room(self, style: Style, size: tuple[int, int]) -> Rect:
        top = (size[1] - style.line) // 2 if self.lines == 1 else style.px(8)
        return Rect(style.px(_PADDING), top, size[0] - 2 * style.px(_PADDING), size[1] - 2 * top)

    def _layout(self, style: Style, room: Rect) -> "TextLayout":
        return style.layout(self.text, width=max(room.width, 1) if self.lines > 1 else None, align="start")

    def _hidden(self, layout: "TextLayout", room: Rect, is_focused: bool) -> tuple[float, float]:
        """The scroll, kept within the text and moved as little as shows the caret."""
        caret, hidden = layout.caret(self._editor.caret * is_focused), []
        for axis, place in enumerate(self._scroll):
            if self._shows_caret and (is_focused or self.lines == 1):
                place = min(max(place, caret[axis] + caret.size[axis] - room.size[axis]), caret[axis])
            hidden.append(max(min(place, layout.size[axis] - room.size[axis]), 0))
        return hidden[0], hidden[1]

    def _corner(self, layout: "TextLayout", room: Rect, is_focused: bool) -> tuple[int, int]:
        """Where the text's top left is."""
        left, top = self._hidden(layout, room, is_focused)
        spare = max(room.width - layout.size[0], 0) * layout.is_right_to_left()
        return round(room.x + spare - left), round(room.y - top)
