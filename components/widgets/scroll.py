from collections.abc import Sequence
from dataclasses import KW_ONLY, field
from typing import Annotated

from numpy.typing import ArrayLike

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes, Widget, refuse_loop
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, a, settings

NOTCH, _GUTTER, _BAR, _TALLEST = 54, 14, 8, 300  # nominal pixels
_STEPS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}
_PLACES = "left", "top"


@register_type(name="Scroll", role="part")
@settings
class Scroll(Control):
    """A window onto a larger widget. With no `height` it is at most 300 tall.

    `top` and `left` are how far it is scrolled. A value past the end becomes the end when it is laid out.
    """

    child: Annotated[Widget, a(Widget)]
    _: KW_ONLY
    top: Amount = 0.0
    left: Amount = 0.0
    # As it was last arranged, in pixels: the window's size, and how far the child can move.
    _room: tuple[int, int] = field(default=(0, 0), init=False, repr=False)
    _most: tuple[int, int] = field(default=(0, 0), init=False, repr=False)
    _grip: tuple[int, float] | None = field(default=None, init=False, repr=False)  # a bar, and where on it
    _checked: object = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self._checked is not None and self._checked is not self.child:
            refuse_loop(self, self.parts())
        self._checked = self.child

    @property
    def focusable(self) -> bool:
        return any(self._most)

    def parts(self) -> Sequence[Widget]:
        return (self.child,)

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        width, height = parts.sizes[0].tolist() if len(parts.sizes) else (0, 0)
        most, gutter = style.px(_TALLEST if self.height is None else self.height), style.px(_GUTTER)
        if not len(parts.sizes):
            self._most = 0, 0
        is_wide = self.width is not None and width > style.px(self.width)
        return width + gutter * (height > most), min(height + gutter * is_wide, most)

    def arrange(self, style: Style, size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        (width, height), gutter, room = parts.sizes[0].tolist(), style.px(_GUTTER), size
        for _ in range(2):  # one bar may call for the other
            room = max(size[0] - gutter * (height > room[1]), 0), max(size[1] - gutter * (width > room[0]), 0)
        self._room, self._most = room, (max(width - room[0], 0), max(height - room[1], 0))
        for name, most in zip(_PLACES, self._most, strict=True):
            if getattr(self, name) > most / style.factor:
                object.__setattr__(self, name, most / style.factor)  # which asks for no further layout
        width = max(width, room[0] * int(parts.stretch[0, 0]))
        height = max(height, room[1] * parts.grow[0])
        return [(-self._scrolled(style, 0), -self._scrolled(style, 1), width, height)]

    def viewport(self, style: Style, size: tuple[int, int]) -> Rect | None:
        return Rect(0, 0, *self._room)

    def paint(self, canvas: Canvas) -> None:
        theme, side = canvas.style.theme, canvas.style.px(_BAR)
        thumb = theme.accent if canvas.focused or self._grip else Color(theme.control).lerp(theme.text, 0.35)
        for axis in (each for each in (0, 1) if self._most[each]):
            aside, track = canvas.rect.size[1 - axis] - side, Color(theme.control).with_alpha(0.5)
            stretches = (track, 0, self._room[axis]), (thumb, *self._thumb(canvas.style, axis))
            for color, start, length in stretches:
                rect = (aside, start, side, length) if axis else (start, aside, length, side)
                canvas.box(rect, color, side)

    def handle(self, event: UIEvent) -> bool:
        style = event.style
        match event.kind:
            case "wheel":
                axis = int(self._most[1] > 0 and not event.shift)
                return self._move(style, axis, event.motion[1] * style.px(NOTCH))
            case "press":
                self._take_bar(event)
            case "drag" if self._grip is not None:
                self._slide(event)
            case "drag" if any(self._most):
                for axis in (0, 1):
                    self._move(style, axis, -event.motion[axis])
            case "release":
                self._grip = None
                self.refresh()
            case "show" if event.rect is not None:
                for axis in (0, 1):
                    start = event.rect[axis]
                    beyond = start + event.rect[axis + 2] - self._room[axis]
                    self._move(style, axis, min(start, max(beyond, 0)))
                return False
            case "key" | "shortcut":
                return self._key(event)
            case _:
                return False
        return True

    def _key(self, event: UIEvent) -> bool:
        way = event.key.removeprefix("pad_right_stick_")
        if event.key in ("page_up", "page_down"):
            return self._move(event.style, 1, self._room[1] * (0.9 if event.key == "page_down" else -0.9))
        if way in _STEPS and (way != event.key or event.focused):  # else the arrows move the focus inside it
            axis, sign = _STEPS[way]
            return self._move(event.style, axis, sign * event.style.px(NOTCH))
        return False

    def _scrolled(self, style: Style, axis: int) -> int:
        return min(style.px(getattr(self, _PLACES[axis])), self._most[axis])

    def _move(self, style: Style, axis: int, pixels: float) -> bool:
        now = min(getattr(self, _PLACES[axis]) * style.factor, self._most[axis])
        to = min(max(now + pixels, 0), self._most[axis])
        if has_moved := abs(to - now) > 1e-6:
            setattr(self, _PLACES[axis], to / style.factor)
        return bool(has_moved)

    def _thumb(self, style: Style, axis: int) -> tuple[int, int]:
        room, most = self._room[axis], self._most[axis]
        length = min(max(room * room // max(room + most, 1), style.px(24)), room)
        return round((room - length) * self._scrolled(style, axis) / max(most, 1)), length

    def _take_bar(self, event: UIEvent) -> None:
        self._grip = None
        for axis in (0, 1):
            if self._most[axis] and event.position[1 - axis] >= self._room[1 - axis]:
                start, length = self._thumb(event.style, axis)
                along = event.position[axis] - start
                self._grip = axis, along if 0 <= along <= length else length / 2
                self._slide(event)
                self.refresh()

    def _slide(self, event: UIEvent) -> None:
        assert self._grip is not None
        (axis, grip), style = self._grip, event.style
        share = (event.position[axis] - grip) / max(self._room[axis] - self._thumb(style, axis)[1], 1)
        self._move(style, axis, share * self._most[axis] - self._scrolled(style, axis))
