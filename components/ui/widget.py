"""What all widgets have. Sizes are in nominal pixels, and every option can be changed later."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.components.text import Offset
from vitrail.components.ui.options import Flag, Length, callback
from vitrail.components.ui.span import RichText, rich_text
from vitrail.components.ui.theme import Theme
from vitrail.framework.errors import ArgumentError, VitrailError
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.fields import rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Fraction, Settings, settings

if TYPE_CHECKING:
    from vitrail.components.ui.canvas import Canvas
    from vitrail.components.ui.event import UIEvent
    from vitrail.components.ui.style import Style

_SIMPLE = str, float, int, bool, tuple


@register_type(role="transient")
class Watchers(list[Any]):
    """The nodes that show a widget, or the layers that show a UI. Each has `mark()` and `is_alive`."""

    def add(self, watcher: object) -> None:
        self[:] = *(each for each in self if each.is_alive), watcher

    def __deepcopy__(self, memo: object) -> "Watchers":
        return Watchers()


class Watched(Settings):
    """Tells its watchers of each change, so that nothing has to look for one."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name[0] == "_" or not getattr(self, "_watchers", None):
                super().__setattr__(name, value)
                return
            before = getattr(self, name, self)
            super().__setattr__(name, value)
            if not is_same(before, getattr(self, name)):
                for each in self._watchers:
                    each.mark()


def is_same(before: Any, now: Any) -> bool:
    """A user's objects may do anything in `==`, and a list may have been changed in place."""
    if isinstance(now, tuple) and isinstance(before, tuple):
        return before is now or (len(before) == len(now) and all(map(is_same, before, now)))
    if isinstance(now, _SIMPLE):
        return type(before) is type(now) and before == now
    return before is now and not isinstance(now, list | dict | set | np.ndarray)


class PartSizes(NamedTuple):
    """Of a widget's visible parts, as arrays with a row for each."""

    sizes: NDArray[np.int64]  # the width and the height that each wants, in pixels
    grow: NDArray[np.int64]  # 1 for those that take spare room
    stretch: NDArray[np.int64]  # for the width and the height, 1 where no size was given


def _tooltip(name: str, value: Any) -> Any:
    return value if value is None or isinstance(value, Widget) else rich_text(name, value)


class WidgetOptions(TypedDict, total=False):
    width: float | None
    height: float | None
    grow: bool
    visible: bool
    opacity: float
    offset: tuple[float, float]
    style: Mapping[str, Any] | Theme | None
    tooltip: "RichText | Widget | None"
    drag: object
    on_drop: Callable[[Any], object] | None


@register_type(name="Widget", role="part")
@settings
class Widget(Watched):
    """With no `width` or `height`, it is as large as it needs. With `grow` it takes any spare room.

    A bare one is an empty space. For a widget of your own, override the methods from `parts` onwards.
    """

    _: KW_ONLY
    width: Length = None
    height: Length = None
    grow: Flag = False
    visible: Flag = True
    opacity: Fraction = rare(1.0)
    offset: Offset = rare((0.0, 0.0))
    style: Annotated[Mapping[str, Any] | Theme | None, Theme.checked_changes] = rare(None)
    tooltip: Annotated[Any, _tooltip] = rare(None)
    drag: object = rare(None)
    on_drop: Annotated[Callable[[Any], object] | None, callback("dropped")] = rare(None)
    _watchers: Watchers = field(default_factory=Watchers, init=False, repr=False, compare=False)
    _wants_view: bool = field(default_factory=bool, init=False, repr=False, compare=False)
    _instead_of_spawning = "Spawn UI(widget)."
    _internal = "layout_nodes take_scroll_request"
    stretches: ClassVar[bool] = True  # across a row or a column

    @property
    def rect(self) -> Rect:
        """Where it was last laid out, in the screen's pixels: x, y, width, height and `center`."""
        return self._watchers[-1].rect if self._watchers else Rect(0, 0, 0, 0)

    def refresh(self) -> None:
        """Have it measured and painted again. Setting any public attribute does so too."""
        for each in self._watchers:
            each.mark()

    def scroll_into_view(self) -> None:
        """Have every Scroll around it show it, when it is next laid out."""
        self._wants_view = True
        self.refresh()

    @property
    def layout_nodes(self) -> Watchers:
        """One for each place where it is shown."""
        try:
            return self._watchers
        except AttributeError:
            raise VitrailError(f"{type(self).__name__}.__init__ must call super().__init__().") from None

    def take_scroll_request(self) -> bool:
        """Whether `scroll_into_view` has been called since this last was."""
        if is_asked := self._wants_view:
            self._wants_view = False
        return is_asked

    def parts(self) -> Sequence["Widget"]:
        """The widgets inside it."""
        return ()

    def measure(self, style: "Style", parts: PartSizes) -> tuple[int, int]:
        """The width and the height that it wants, in pixels."""
        width, height = parts.sizes.max(axis=0).tolist() if len(parts.sizes) else (0, 0)
        return width, height

    def arrange(self, style: "Style", size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        """For each visible part, its x, y, width and height. One with a negative width is not shown."""
        return [(0, 0, *size)] * len(parts.sizes)

    def viewport(self, style: "Style", size: tuple[int, int]) -> Rect | None:
        """The rectangle outside which its parts are cut off."""
        return None

    def paint(self, canvas: "Canvas") -> None:
        """Its parts are painted over this."""

    def handle(self, event: "UIEvent") -> bool:
        """Say whether it used the event."""
        return False

    def default(self, name: str, theme: Theme) -> object:
        """What an option that is None stands for, so that a tween can start from there."""
        return None

    @property
    def stops_clicks(self) -> bool:
        """Whether a click on it is kept from the game."""
        return self.drag is not None or self.on_drop is not None

    def _tween_start_(self, name: str) -> object:
        style = self._watchers[-1].style if self._watchers else None
        if name in ("width", "height"):
            return getattr(self.rect, name) / (1 if style is None else style.factor)
        return self.default(name, Theme() if style is None else style.theme)


def refuse_loop(widget: Widget, parts: Sequence[Widget]) -> None:
    if any(each is widget for part in parts for each in family(part)):
        raise ArgumentError(f"A {type(widget).__name__} cannot be inside itself.")


def family(widget: Widget) -> Iterator[Widget]:
    """Itself and all below it."""
    waiting = [widget]
    while waiting:
        yield (each := waiting.pop())
        waiting += each.parts()


@settings
class Control(Widget):
    """What the player can work. Callbacks run at the start of a frame, and only for the player's changes."""

    _: KW_ONLY
    enabled: Flag = True

    @property
    def stops_clicks(self) -> bool:
        return True

    @property
    def focusable(self) -> bool:
        """Whether keys and gamepads stop at it. They pass over one that has other controls inside it."""
        return True

    @property
    def keeps_focus(self) -> bool:
        """Whether a click gives it the keys even outside a menu, where they are otherwise the game's."""
        return False

    def popup(self) -> Widget | None:
        """What floats beside it, over everything, while it has the focus."""
        return None

    def change(self, name: str, value: object) -> None:
        """Set an attribute as the player does: if that changes it, `on_change` is called."""
        if getattr(self, name) != value:
            setattr(self, name, value)
            if (report := getattr(self, "on_change", None)) is not None:
                report(value)
