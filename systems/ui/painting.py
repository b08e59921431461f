"""How each widget looks."""

from collections.abc import Iterator

from vitrail.components.ui import UI
from vitrail.components.widgets import (
    Bar,
    Button,
    Checkbox,
    Control,
    Group,
    Label,
    Panel,
    Picture,
    Slider,
    TextField,
    Widget,
)
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color, ColorLike
from vitrail.framework.math.rect import Rect
from vitrail.systems.ui.boxes import MARGIN, Box, Style, ink_size

FIELD_PADDING = 10


def boxes_of(ui: UI, style: Style, screen: tuple[int, int]) -> list[Box]:
    dim = [Box("the dimming behind a menu", Rect(0, 0, *screen), style.theme.dim)] if ui.modal else []
    return [
        box
        for box in (*dim, *(box for each in ui.root._shown() for box in _boxes(each, ui, style)))
        if Color(box.color).a or box.edge
    ]


def track_of(slider: Slider, style: Style) -> tuple[int, int]:
    """Where the knob's middle is at the lowest value, and how far it travels."""
    return slider.rect.x + style.line // 2, max(slider.rect.width - style.line, 1)


def _mix(first: ColorLike, second: ColorLike, share: float) -> Color:
    return Color([min(a + (b - a) * share, 1) for a, b in zip(Color(first), Color(second), strict=True)])


def _grown(rect: Rect, by: int, down: int = 0) -> Rect:
    return Rect(rect.x - by, rect.y - by + down, rect.width + 2 * by, rect.height + 2 * by)


def _words(
    text: str, mask: Texture, rect: Rect, color: ColorLike, across: float = 0.0, clip: Rect | None = None
) -> Box:
    width, height = ink_size(mask)
    x = rect.x + round((rect.width - width) * across) - MARGIN
    y = rect.y + (rect.height - height - MARGIN) // 2
    return Box(f"text {text[:40]!r}", Rect(x, y, *mask.size), color, mask=mask, clip=clip)


def _boxes(widget: Widget, ui: UI, style: Style) -> Iterator[Box]:
    theme, rect, px, name = style.theme, widget.rect, style.px, type(widget).__name__
    match widget:
        case Panel():
            color, radius = Color(widget.color or theme.panel), px(theme.radius * 1.5)
            yield Box(
                "a panel's shadow",
                _grown(rect, px(16), px(4)),
                (0, 0, 0, 0.55 * color.a),
                radius + px(16),
                blur=px(26),
            )
            yield Box(name, rect, color, radius, px(1), _mix(color, theme.text, 0.16))
        case Group(color=tint) if tint is not None:
            yield Box(name, rect, tint, px(theme.radius))
        case Label():
            mask, color = style.label(widget), Color(widget.color or theme.text)
            box = _words(widget.text, mask, rect, color, ("left", "center", "right").index(widget.align) / 2)
            # A shadow keeps it legible over the game.
            yield box._replace(
                what="a label's shadow",
                rect=_grown(box.rect, 0, max(px(1.2), 1)),
                color=(0, 0, 0, 0.8 * color.a),
            )
            yield box
        case Picture():
            yield Box(name, rect, widget.color or "white", picture=widget.texture, frame=widget.frame)
        case Bar():
            filled = rect._replace(width=round(rect.width * min(max(widget.value, 0), 1)))
            yield Box(name, rect, _mix(theme.panel, theme.control, 0.5), px(theme.radius))
            yield Box("a bar's fill", rect, widget.color or theme.accent, px(theme.radius), clip=filled)
        case Control():
            for box in _control(widget, ui, style):
                yield box if widget.enabled else box._replace(color=_mix(box.color, theme.panel, 0.6))


def _control(widget: Control, ui: UI, style: Style) -> Iterator[Box]:
    theme, rect, px, line = style.theme, widget.rect, style.px, style.line
    radius, name = px(theme.radius), type(widget).__name__
    face = _mix(
        theme.control,
        theme.accent,
        0.55 if ui._pressed is widget else 0.22 * (widget in (ui._hovered, ui.focus)),
    )
    ring = {"edge": max(px(2), 1) * (ui.focus is widget), "edge_color": theme.accent}
    square = Rect(rect.x, rect.y + (rect.height - line) // 2, line, line)
    match widget:
        case Button():
            yield Box(name, rect, face, radius)._replace(**ring)  # type: ignore[arg-type]
            yield _words(widget.text, style.text(widget.text, align="center"), rect, theme.text, 0.5, rect)
        case Checkbox():
            yield Box(name, square, face, radius * 0.7)._replace(**ring)  # type: ignore[arg-type]
            if widget.checked:
                yield Box("a checkbox's mark", _grown(square, -round(line / 4)), theme.accent, radius * 0.35)
            yield _words(
                widget.text, style.text(widget.text), rect._replace(x=rect.x + line + px(10)), theme.text
            )
        case Slider():
            start, travel = track_of(widget, style)
            at = start + round(
                travel * min(max((widget.value - widget.low) / (widget.high - widget.low), 0), 1)
            )
            track = Rect(rect.x, rect.y + (rect.height - px(6)) // 2, rect.width, px(6))
            yield Box(name, track, face, px(3))
            yield Box("a slider's fill", track._replace(width=at - rect.x), theme.accent, px(3))
            knob = _grown(square._replace(x=at - line // 2), 0 if ui.focus is widget else -px(2))
            yield Box("a slider's knob", knob, theme.text, line, px(4) * (ui.focus is widget), theme.accent)
        case TextField():
            well = Box(name, rect, _mix(theme.panel, "black", 0.35), radius, max(px(1), 1), face)
            yield well._replace(**ring) if ui.focus is widget else well  # type: ignore[arg-type]
            yield from _field(widget, ui.focus is widget, style)


def _field(field: TextField, has_focus: bool, style: Style) -> Iterator[Box]:
    theme, px, rect = style.theme, style.px, field.rect
    room = Rect(rect.x + px(FIELD_PADDING), rect.y, rect.width - 2 * px(FIELD_PADDING), rect.height)
    caret = round(style.font.getlength(field.text[: field._caret])) if has_focus else 0
    most = max(round(style.font.getlength(field.text)) - room.width, 0)
    field._scroll = min(max(field._scroll, caret - room.width), caret, most)
    text, color = (
        (field.text, theme.text) if field.text else (field.placeholder, _mix(theme.text, theme.panel, 0.55))
    )
    yield _words(
        text, style.text(text), room._replace(x=room.x - field._scroll), color, clip=_grown(room, px(2))
    )
    if has_focus:
        top = rect.y + (rect.height - style.line) // 2
        yield Box(
            "the caret", Rect(room.x + caret - field._scroll, top, max(px(1.5), 1), style.line), theme.accent
        )
