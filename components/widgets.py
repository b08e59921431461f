"""The parts of a user interface. Sizes are in nominal pixels, and every option can be changed later."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypedDict, Unpack

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.font import Align, FontFile
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Settings, a, between, one_of, optional, settings, whole

Across: TypeAlias = Literal["start", "center", "end", "stretch"]
Length: TypeAlias = Annotated[float | None, optional(between(0, 16384))]
Tint: TypeAlias = Annotated[ColorLike | None, optional(parse_color)]  # None takes the theme's
Flag: TypeAlias = Annotated[bool, checks.flag]
Words: TypeAlias = Annotated[str, a(str)]

_NOTICE = optional(lambda name, value: checks.function(name, value))
_REPORT = optional(lambda name, value: checks.function(name, value, "value"))


class Watched(Settings):
    """Counts its changes, so that what did not change is not laid out again."""

    __slots__ = ("_changes",)
    _changes: int

    def _touch(self) -> None:
        self._changes = getattr(self, "_changes", 0) + 1

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            before = getattr(self, name, self) if name in self._rules else None
            super().__setattr__(name, value)
            if name in self._rules and getattr(self, name) != before:
                self._touch()


@register_type(role="part")
@settings
class Widget(Watched):
    """With no `width` or `height`, it is as large as it needs. With `grow` it takes any spare room.

    A bare one is an empty space.
    """

    _: KW_ONLY
    width: Length = None
    height: Length = None
    grow: Flag = False
    visible: Flag = True
    _rect: Rect = field(default=Rect(0, 0, 0, 0), init=False, repr=False)
    _instead_of_spawning = "Spawn UI(widget)."

    @property
    def rect(self) -> Rect:
        """Where it was last laid out, in the screen's pixels: x, y, width, height and `center`."""
        return self._rect

    def _tree(self) -> Iterator["Widget"]:
        yield self
        for child in self.children if isinstance(self, Group) else ():
            yield from child._tree()

    def _shown(self) -> Iterator["Widget"]:
        """Itself and all below it that are visible, from the back."""
        if self.visible:
            yield self
            for child in self.children if isinstance(self, Group) else ():
                yield from child._shown()


def _widgets(name: str, value: Any) -> tuple[Widget, ...]:
    return tuple(
        checks.instance(f"Each of {name}", each, Widget) for each in checks.instance(name, value, Sequence)
    )


def _image(name: str, value: Any) -> Texture | Atlas:
    return value if isinstance(value, Atlas) else checks.instance(name, value, Texture)


class _Options(TypedDict, total=False):
    gap: float | None
    padding: float | None
    align: Across
    color: ColorLike | None
    width: float | None
    height: float | None
    grow: bool
    visible: bool


@settings
class Group(Widget):
    """`align` places the children across the way in which they are lined up."""

    children: Annotated[Sequence[Widget], _widgets] = ()
    gap: Length = None
    padding: Length = None
    align: Annotated[Across, one_of(Across)] = "stretch"
    color: Tint = None

    def __post_init__(self) -> None:
        if any(self in child._tree() for child in self.children):
            raise ArgumentError(f"A {type(self).__name__} cannot be inside itself.")

    @classmethod
    def _load_(cls, children: Any = (), **fields: Any) -> "Group":
        return cls(*children, **fields)


def _check_options(group: Group, options: _Options) -> None:
    """Group's own check would offer `children` as a keyword, which its subclasses do not take."""
    checks.known_keywords(f"{type(group).__name__}()", options, _Options.__annotations__)


@register_type(role="part")
class Column(Group):
    """Widgets one below another."""

    __slots__ = ()

    def __init__(self, *children: Widget, **options: Unpack[_Options]) -> None:
        _check_options(self, options)
        super().__init__(children, **options)


@register_type(role="part")
class Panel(Column):
    """A column on a padded background, which stops clicks."""

    __slots__ = ()


@register_type(role="part")
class Row(Group):
    """Widgets side by side."""

    __slots__ = ()

    def __init__(self, *children: Widget, **options: Unpack[_Options]) -> None:
        _check_options(self, options)
        options.setdefault("align", "center")
        super().__init__(children, **options)


@register_type(role="part")
@settings
class Label(Widget):
    """With a `width`, its lines wrap."""

    text: Words = ""
    size: Annotated[float | None, optional(between(1, 1000))] = None
    color: Tint = None
    align: Annotated[Align, one_of(Align)] = "left"
    font: FontFile = None


@register_type(role="part")
@settings
class Picture(Widget):
    """Given only a width or a height, it keeps its shape. A RenderTexture shows live.

    Of an Atlas it shows one `frame`, with that atlas's filter.
    """

    texture: Annotated[Texture | Atlas, _image]
    color: Tint = None
    frame: Annotated[int, whole(0, 65535)] = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        count = len(self.texture) if isinstance(self.texture, Atlas) else 1
        checks.integer("Picture.frame", self.frame, 0, count - 1)

    @property
    def _size(self) -> tuple[float, float]:
        source = self.texture
        return tuple(source._rects[self.frame, 2:].tolist()) if isinstance(source, Atlas) else source.size


@register_type(role="part")
@settings
class Bar(Widget):
    """Filled from the left, by `value` from 0 to 1."""

    value: Annotated[float, checks.number] = 1.0
    color: Tint = None


@settings
class Control(Widget):
    """What the player can work. Callbacks run at the start of a frame, and only for the player's changes."""

    _: KW_ONLY
    enabled: Flag = True


@register_type(role="part")
@settings
class Button(Control):
    text: Words = ""
    on_click: Annotated[Callable[[], object] | None, _NOTICE] = None


@register_type(role="part")
@settings
class Checkbox(Control):
    text: Words = ""
    checked: Flag = False
    on_change: Annotated[Callable[[bool], object] | None, _REPORT] = None


@register_type(role="part")
@settings
class Slider(Control):
    """With a `step`, the player's values are whole steps from `low`."""

    value: Annotated[float, checks.number] = 0.0
    low: Annotated[float, checks.number] = 0.0
    high: Annotated[float, checks.number] = 1.0
    step: Annotated[float | None, optional(checks.positive)] = None
    on_change: Annotated[Callable[[float], object] | None, _REPORT] = None

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ArgumentError(f"A Slider's low ({self.low:g}) must be less than its high ({self.high:g}).")


@register_type(role="part")
@settings
class TextField(Control):
    """One line. While it has the focus, the game gets no keys. Enter calls `on_submit`."""

    text: Words = ""
    placeholder: Words = ""
    max_length: Annotated[int, whole(1, 1000)] = 200
    on_change: Annotated[Callable[[str], object] | None, _REPORT] = None
    on_submit: Annotated[Callable[[str], object] | None, _REPORT] = None
    _caret: int = field(default=1 << 30, init=False, repr=False)  # past the end is at the end
    _scroll: int = field(default=0, init=False, repr=False)  # pixels of text hidden to the left
