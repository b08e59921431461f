"""Text of several styles."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

from vitrail.components.ui.options import Image, Size, frame_size, image
from vitrail.framework import checks
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.reflection.fields import rare
from vitrail.framework.reflection.registry import checked, register_type
from vitrail.framework.settings import a, optional
from vitrail.framework.text.font_files import FontFile, Weight, font_file

_RULES = {
    "text": a(str),
    "color": optional(parse_color),
    "bold": checks.flag,
    "italic": checks.flag,
    "font": font_file,
    "icon": optional(image),
}


@register_type(name="Span")
@dataclass(frozen=True)
class Span:
    """A stretch of a label's text with a style of its own. What it leaves as None is the label's.

    An `icon` stands before its text, as tall as the letters. Of an Atlas it shows one `frame`.
    """

    text: str = ""
    color: ColorLike | None = None
    _: KW_ONLY
    size: Size = None
    bold: bool = False
    italic: bool = False
    font: FontFile = None
    weight: Weight = rare(None)  # noqa: RUF009  (it gives a dataclass's field)
    icon: Image | None = None
    frame: int = 0

    def __post_init__(self) -> None:
        for name, rule in _RULES.items():
            object.__setattr__(self, name, rule(f"Span.{name}", getattr(self, name)))
        vars(self).update(checked(Span, size=self.size, weight=self.weight))
        if self.icon is not None:
            frame_size(self.icon, self.frame)


Span.__init__ = checks.keywords(Span.__init__)  # type: ignore[method-assign]


def rich_text(name: str, value: Any) -> "RichText":
    if isinstance(value, str):
        return value
    parts = (value,) if isinstance(value, Span) else value
    if not isinstance(parts, list | tuple) or not all(isinstance(each, str | Span) for each in parts):
        checks.refuse(name, "a str, or a list of those and Spans", value)
    return tuple(parts)


def plain_text(text: "RichText") -> str:
    parts = [text] if isinstance(text, str | Span) else text
    return "".join(each if isinstance(each, str) else each.text for each in parts)


RichText: TypeAlias = str | Span | Sequence[str | Span]
Wording: TypeAlias = Annotated[RichText, rich_text]
