"""Text on the screen."""

from dataclasses import KW_ONLY
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import AnyColor, Settings, a, one_of, settings
from vitrail.framework.text.font_files import FontFile, Weight

Anchor: TypeAlias = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"
]


def _offset(name: str, value: Any) -> tuple[float, ...]:
    return tuple(checks.number(name, each, -1e9, 1e9) for each in checks.numbers(name, value, 2))


Offset: TypeAlias = Annotated[tuple[float, float], _offset]


@register_type(name="Text", role="component")
@settings
class Text(Settings):
    """Drawn over every camera, untouched by effects. It needs no Transform.

    The text's own `anchor` point sits at that point of the screen, moved right and down by `offset`.
    `size` and `offset` are in nominal pixels, so text is as large, and sharper, on a hi-DPI display.
    """

    text: Annotated[str, a(str)] = ""
    _: KW_ONLY
    anchor: Annotated[Anchor, one_of(Anchor)] = "top_left"
    offset: Offset = (0.0, 0.0)
    size: Annotated[float, Range(1, 1000)] = 20.0
    color: AnyColor = "white"
    background: AnyColor = "transparent"
    font: FontFile = None
    weight: Weight = rare(None)


def anchor_shares(anchor: Anchor) -> tuple[float, float]:
    """How far across and down it lies, from 0 to 1."""
    across, down = ("right" in anchor) - ("left" in anchor), ("bottom" in anchor) - ("top" in anchor)
    return (across + 1) / 2, (down + 1) / 2
