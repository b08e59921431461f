"""How widgets look."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

from vitrail.components.ui.options import FrozenDict, Image, Tint, frame_size, image
from vitrail.framework import checks
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, AnyColor, Settings, a, optional, settings
from vitrail.framework.text.font_files import FontFile, Weight


@register_type(name="NineSlice")
@dataclass(frozen=True)
class NineSlice:
    """A picture that fits any size: its corners keep theirs, and the rest stretches.

    `border` is in texels: one number, or left, top, right and bottom. A texel is `scale` nominal pixels.
    """

    texture: Image
    border: float | tuple[float, ...]
    _: KW_ONLY
    scale: float = 1.0
    frame: int = 0

    def __post_init__(self) -> None:
        width, height = frame_size(image("NineSlice.texture", self.texture), self.frame)
        left, top, right, bottom = border = checks.one_or_each("NineSlice.border", self.border, 4)
        if min(border) < 0 or left + right >= width or top + bottom >= height:
            wanted = f"one that leaves a middle in {width:g}×{height:g}"
            checks.refuse("NineSlice.border", wanted, self.border)
        vars(self).update(border=border, scale=checks.number("NineSlice.scale", self.scale, 0.01, 100))


NineSlice.__init__ = checks.keywords(NineSlice.__init__)  # type: ignore[method-assign]
Skin: TypeAlias = Annotated[NineSlice | None, optional(a(NineSlice))]


@register_type(name="Theme", role="resource")
@settings
class Theme(Settings):
    """The resource that styles every widget. `scale` enlarges the whole UI."""

    _: KW_ONLY
    font: FontFile = None
    weight: Weight = rare(None)
    size: Annotated[float, Range(1, 1000)] = 18.0
    scale: Annotated[float, Range(0.1, 10)] = 1.0
    radius: Amount = 8.0
    text: AnyColor = "#f1f3f9"
    accent: AnyColor = "#5aa2ff"
    control: AnyColor = "#394157"
    panel: AnyColor = "#1c202cfa"
    dim: AnyColor = "#080a12a0"  # behind a modal UI
    shadow: AnyColor = rare(Color("#000000cc"))  # under labels
    field: Tint = rare(None)  # behind a text field; None is a darker `panel`
    panel_skin: Skin = rare(None)
    button_skin: Skin = rare(None)
    _internal = "checked_changes"

    @staticmethod
    def light(**changes: Any) -> "Theme":
        """Dark words on pale panels."""
        colors = {"text": "#1d2230", "accent": "#2563d9", "control": "#d6dce9", "panel": "#f6f7fbfa"}
        colors |= {"dim": "#30364870", "shadow": "transparent", "field": "white"}
        return Theme(**{**colors, **changes})

    @classmethod
    def checked_changes(cls, name: str, value: Any) -> Mapping[str, Any] | None:
        """Some of a Theme's fields, or all of them from a whole one."""
        if value is None:
            return None
        if isinstance(value, Theme):
            value = {each: getattr(value, each) for each in cls.field_rules}
        if not isinstance(value, Mapping):
            checks.refuse(name, 'a Theme, or a dictionary such as {"accent": "gold"}', value)
        checks.known_keywords(name, value, cls.field_rules)
        changes = {key: cls.field_rules[key](f"{name}[{key!r}]", each) for key, each in value.items()}
        return FrozenDict(changes)
