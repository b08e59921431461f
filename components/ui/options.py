"""The kinds of options that widgets have."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, TypeAlias, TypeVar

from vitrail.framework import checks
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.reflection.fields import Range
from vitrail.framework.settings import Rule, a, optional

Image: TypeAlias = Texture | Atlas
V = TypeVar("V")


class FrozenDict(Mapping[str, V]):
    """A change inside it would not be noticed, so none is allowed. A MappingProxyType cannot be copied."""

    def __init__(self, items: Mapping[str, V]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


def image(name: str, value: Any) -> Image:
    return value if isinstance(value, Atlas) else checks.instance(name, value, Texture)


def frame_size(source: Image, frame: int, name: str = "The frame") -> tuple[float, float]:
    """In texels. It refuses a frame that is not there."""
    checks.integer(name, frame, 0, len(source) - 1 if isinstance(source, Atlas) else 0)
    return tuple(source.rects[frame, 2:].tolist()) if isinstance(source, Atlas) else source.size


def callback(*parameters: str) -> Rule:
    return optional(lambda name, value: checks.function(name, value, *parameters))


Length: TypeAlias = Annotated[float | None, Range(0, 16384)]
Size: TypeAlias = Annotated[float | None, Range(1, 1000)]
Tint: TypeAlias = Annotated[ColorLike | None, optional(parse_color)]  # None takes the theme's
Flag: TypeAlias = Annotated[bool, checks.flag]
Words: TypeAlias = Annotated[str, a(str)]
FrameNumber: TypeAlias = Annotated[int, Range(0, 65535)]
Notice: TypeAlias = Annotated[Callable[[], object] | None, callback()]
Report: TypeAlias = Annotated[Callable[[Any], object] | None, callback("value")]
