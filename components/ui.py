"""What puts widgets on the screen, and how they look."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

from vitrail.components.text import Anchor, Offset
from vitrail.components.widgets import Control, Flag, Watched, Widget
from vitrail.framework import checks
from vitrail.framework.graphics.font import FontFile
from vitrail.framework.math.rect import viewport_fractions
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, AnyColor, a, between, one_of, optional, settings


@register_type(role="component")
@settings
class UI(Watched):
    """A tree of widgets, whose own `anchor` point sits at that point of the screen, moved by `offset`.

    With a `viewport`, given as a camera's is, that part of the screen stands for the whole.
    A `modal` one is a menu: it dims and blocks all below it, frees the mouse, and takes the keyboard's
    and gamepad's `focus`. A higher `order` is on top, and then the newer.
    """

    root: Annotated[Widget, a(Widget)]
    _: KW_ONLY
    anchor: Annotated[Anchor, one_of(Anchor)] = "center"
    offset: Offset = (0.0, 0.0)
    viewport: Annotated[Sequence[float], viewport_fractions] = (0.0, 0.0, 1.0, 1.0)
    modal: Flag = False
    order: Annotated[float, checks.number] = 0
    visible: Flag = True
    focus: Annotated[Control | None, optional(a(Control))] = field(default=None, repr=False)
    _hovered: Control | None = field(default=None, init=False, repr=False)
    _pressed: Control | None = field(default=None, init=False, repr=False)
    _layer: Any = field(default=None, init=False, repr=False)  # how it was last laid out


@register_type(role="resource")
@settings
class Theme(Watched):
    """The resource that styles every widget. `scale` enlarges the whole UI."""

    _: KW_ONLY
    font: FontFile = None
    size: Annotated[float, between(1, 1000)] = 18.0
    scale: Annotated[float, between(0.1, 10)] = 1.0
    radius: Amount = 8.0
    text: AnyColor = "#f1f3f9"
    accent: AnyColor = "#5aa2ff"
    control: AnyColor = "#394157"
    panel: AnyColor = "#1c202cfa"
    dim: AnyColor = "#080a12a0"  # behind a modal UI


@dataclass
class UIInput:
    """A resource, while a UI may be using the player's input."""

    repeating: tuple[str, float] | None = None  # a held key, and the time to its next repeat
    mouse: tuple[float, float] = (0.0, 0.0)
