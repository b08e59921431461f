"""Gives each widget its rectangle: sizes from the leaves up, then places from the root down."""

from vitrail.components.text import anchor_shares
from vitrail.components.ui import UI
from vitrail.components.widgets import (
    Bar,
    Button,
    Checkbox,
    Group,
    Label,
    Panel,
    Picture,
    Row,
    Slider,
    TextField,
    Widget,
)
from vitrail.framework.math.rect import Rect
from vitrail.systems.ui.boxes import Style, ink_size

_FITTINGS = 3  # sizes are rounded to pixels, so the first try may fall short
_SHARES = {"start": 0.0, "center": 0.5, "end": 1.0, "stretch": 0.5}


def lay_out(ui: UI, style: Style, screen: tuple[int, int]) -> Style:
    """Gives the style that it used: a menu that is larger than the screen is made smaller."""
    sizes: dict[Widget, list[int]] = {}
    area = Rect(0, 0, *screen).part(tuple(ui.viewport))
    size = _measure(ui.root, style, sizes)
    for _ in range(_FITTINGS if ui.modal else 0):
        if (share := min(room / max(own, 1) for room, own in zip(area.size, size, strict=True))) < 1:
            style = Style(style.theme, style.ratio * share * 0.97)
            size = _measure(ui.root, style, sizes)
    size = list(area.size) if ui.root.grow else size
    x, y = (
        round((room - own) * share) + style.px(offset)
        for room, own, share, offset in zip(area.size, size, anchor_shares(ui.anchor), ui.offset, strict=True)
    )
    _place(ui.root, Rect(area.x + x, area.y + y, *size), style, sizes)
    return style


def _spacing(group: Group, style: Style) -> tuple[int, int]:
    padding = group.padding if group.padding is not None else 20 * isinstance(group, Panel)
    return style.px(10 if group.gap is None else group.gap), style.px(padding)


def _measure(widget: Widget, style: Style, sizes: dict[Widget, list[int]]) -> list[int]:
    given = widget.width, widget.height
    natural = _natural(widget, style, sizes)
    sizes[widget] = [
        own if side is None else style.px(side) for own, side in zip(natural, given, strict=True)
    ]
    return sizes[widget]


def _natural(widget: Widget, style: Style, sizes: dict[Widget, list[int]]) -> tuple[int, int]:
    px, line = style.px, style.line
    match widget:
        case Group():
            (gap, padding), along = _spacing(widget, style), int(not isinstance(widget, Row))
            parts = [_measure(child, style, sizes) for child in widget.children if child.visible]
            length = sum(each[along] for each in parts) + gap * max(len(parts) - 1, 0) + 2 * padding
            breadth = max([0, *(each[1 - along] for each in parts)]) + 2 * padding
            return (breadth, length) if along else (length, breadth)
        case Label():
            return ink_size(style.label(widget))
        case Picture():
            width, height = widget._size
            scale = widget.width / width if widget.width else widget.height / height if widget.height else 1
            return px(width * scale), px(height * scale)
        case Button():
            width, height = ink_size(style.text(widget.text, align="center"))
            return width + px(40), height + px(18)
        case Checkbox():
            width, height = ink_size(style.text(widget.text))
            return line + px(10) + width, height + px(6)
        case Slider():
            return px(180), line + px(6)
        case Bar():
            return px(180), px(14)
        case TextField():
            return px(220), line + px(16)
    return 0, 0


def _place(widget: Widget, rect: Rect, style: Style, sizes: dict[Widget, list[int]]) -> None:
    widget._rect = rect
    if not isinstance(widget, Group):
        return
    (gap, padding), along = _spacing(widget, style), int(not isinstance(widget, Row))
    children, across = [child for child in widget.children if child.visible], 1 - along
    spare = rect.size[along] - 2 * padding - sum(sizes[child][along] + gap for child in children) + gap
    growing, room, at = sum(child.grow for child in children), rect.size[across] - 2 * padding, padding
    for child in children:
        length, breadth = sizes[child][along], sizes[child][across]
        if child.grow:
            extra = max(spare, 0) // growing
            length, spare, growing = length + extra, spare - extra, growing - 1
        if (
            widget.align == "stretch"
            and (child.width, child.height)[across] is None
            and not isinstance(child, Picture)
        ):
            breadth = room
        aside = padding + round((room - breadth) * _SHARES[widget.align])
        x, y, width, height = (aside, at, breadth, length) if along else (at, aside, length, breadth)
        _place(child, Rect(rect.x + x, rect.y + y, width, height), style, sizes)
        at += length + gap
