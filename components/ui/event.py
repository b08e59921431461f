"""What the player does to a widget."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from vitrail.components.ui.style import Style
from vitrail.framework.engine.world import World
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import register_type

EventKind: TypeAlias = Literal[
    "press", "drag", "release", "click", "wheel", "key", "shortcut", "text", "focus", "blur", "show"
]


@register_type(role="runtime")
@dataclass(frozen=True)
class UIEvent:
    """What `Widget.handle` is given. Places are in pixels from the widget's top left."""

    kind: EventKind
    world: World
    style: Style
    size: tuple[int, int]  # the widget's
    _: KW_ONLY
    position: tuple[float, float] = (0.0, 0.0)  # of the mouse
    motion: tuple[float, float] = (0.0, 0.0)  # of a drag; or of the wheel, in notches down
    count: int = 1  # 2 for the second press of a double click
    key: str = ""
    text: str = ""
    rect: Rect | None = None  # to show
    focused: bool = False  # whether this widget has the focus, and not one inside it
    shift: bool = False
    ctrl: bool = False  # or Command
    gamepad: bool = False
