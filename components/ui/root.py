"""What puts widgets on the screen."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, SupportsIndex

from vitrail.components.text import Anchor, Offset
from vitrail.components.ui.options import Flag
from vitrail.components.ui.widget import Control, Watched, Watchers, Widget
from vitrail.framework import checks
from vitrail.framework.math.rect import viewport_fractions
from vitrail.framework.math.vec3 import VectorLike
from vitrail.framework.reflection.data import EntityRef, field_data
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import a, one_of, optional, settings

_Entity = Annotated[SupportsIndex | None, Range(0, 2**62)]
_Point = Annotated[VectorLike, lambda name, value: checks.numbers(name, value, 3)]


@dataclass(eq=False)
class FocusMemory:
    """It decides what happens next, so it is in the component, where a checkpoint keeps it."""

    scrolled_to: Widget | None = None  # the focus, once it has been brought into view
    place: tuple[float, float] | None = None  # of its middle, for choosing another if it goes


@register_type(name="UI", role="component", sent=False)
@settings
class UI(Watched):
    """A tree of widgets, whose own `anchor` point sits at that point of the screen, moved by `offset`.

    With a `viewport`, given as a camera's is, that part of the screen stands for the whole.
    A `modal` one is a menu: it dims and blocks all below it, frees the mouse, and takes the keyboard's
    and gamepad's `focus`. A higher `order` is on top, and then the newer.

    With `follow`, its anchor point sits instead where `camera` shows that entity, moved by `world_offset`.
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
    follow: _Entity = rare(None)
    world_offset: _Point = rare((0.0, 0.0, 0.0))
    camera: _Entity = rare(None)
    _watchers: Watchers = field(default_factory=Watchers, init=False, repr=False, compare=False)
    _focus_memory: FocusMemory = field(default_factory=FocusMemory, init=False, repr=False, compare=False)
    _internal = "focus_memory watch"

    @property
    def focus_memory(self) -> FocusMemory:
        return self._focus_memory

    def watch(self, watcher: object) -> None:
        self._watchers.add(watcher)

    def _save_(self) -> dict[str, Any]:
        data = field_data(self)
        if self.focus is not None and not _is_saved_with(self.root, self.focus):
            data["focus"] = None
        if self.follow is not None:  # so that one whose entity is gone stays hidden
            data["follow"] = EntityRef(operator.index(self.follow))
        if self.camera is not None:
            data["camera"] = EntityRef(operator.index(self.camera), weak=True)
        return data

    @staticmethod
    def _load_(**fields: Any) -> Any:
        ui = UI(**fields)
        ui.focus_memory.scrolled_to = ui.focus
        return ui


def _is_saved_with(root: Widget, widget: Widget) -> bool:
    """Not if another widget made it for its own use, as Tabs does its titles."""
    waiting: list[object] = [root]
    while waiting:
        if (each := waiting.pop()) is widget:
            return True
        if isinstance(each, Widget):
            waiting += field_data(each).values() if each.parts() else ()
        elif isinstance(each, Mapping | tuple | list):
            waiting += each.values() if isinstance(each, Mapping) else each
    return False


@register_type(role="runtime")
@dataclass
class UIInput:
    """A resource, while a UI may be using the player's input."""

    repeating: tuple[str, float] | None = None  # a held key, and the time to its next repeat
    mouse: tuple[float, float] = (0.0, 0.0)
    hovered: Widget | None = None
    pressed: Widget | None = None
    pressed_at: tuple[float, float] = (0.0, 0.0)
    presses: int = 0  # in quick succession
    since_press: float = 1e9
    grabbed: Widget | None = None  # it can be dragged, and the mouse went down on it
    carried: Widget | None = None  # it is being dragged
    drop_target: Widget | None = None
    uses_keys: bool = False  # or a gamepad, more lately than the mouse
    resting: Widget | None = None  # it has a tooltip, and the mouse or the focus is on it
    rested: float = 0.0
