"""What a camera can do to its picture: `Camera(effects=[Bloom(), ToneMap()])`."""

from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import (
    Amount,
    AnyColor,
    Fraction,
    Positive,
    Settings,
    a,
    between,
    one_of,
    settings,
)

Curve: TypeAlias = Literal["aces", "agx", "neutral"]


class Effect(Settings):
    """The base of every effect."""

    __slots__ = ()


class SceneEffect(Effect):
    """Needs depth, so it acts on what its own camera draws, wherever it stands in the list."""

    __slots__ = ()


class ImageEffect(Effect):
    """Acts on the finished picture, in the order of the list."""

    __slots__ = ()


@register_type
@settings
class Fog(SceneEffect):
    """Beyond `start`, a surface keeps `exp(-density * distance)` of its own colour. The sky is left clear."""

    color: AnyColor = "#b9cde0"
    density: Amount = 0.02
    start: Amount = 0.0


@register_type
@settings
class AmbientOcclusion(SceneEffect):
    """Darkens lit, opaque surfaces where others crowd within `radius` metres."""

    radius: Positive = 0.6
    strength: Fraction = 0.9


@register_type
@settings
class Reflections(SceneEffect):
    """Glossy opaque surfaces mirror what is on the screen within `distance` metres."""

    distance: Positive = 12.0
    strength: Fraction = 1.0


@register_type
@settings
class Exposure(ImageEffect):
    """Multiplies the light by 2 to the power of `stops`."""

    stops: Annotated[float, between(-32, 32)] = 0.0


@register_type
@settings
class Bloom(ImageEffect):
    """Light above `threshold` glows; white is 1."""

    intensity: Amount = 0.6
    threshold: Amount = 1.0


@register_type
@settings
class ToneMap(ImageEffect):
    """Rolls bright light off into what a screen can show. "neutral" is Khronos PBR Neutral."""

    curve: Annotated[Curve, one_of(Curve)] = "aces"


@register_type
@settings
class ColorGrade(ImageEffect):
    """Multiplies by `tint`, then scales saturation, then contrast about middle grey."""

    saturation: Amount = 1.0
    contrast: Positive = 1.0
    tint: AnyColor = "white"


@register_type
@settings
class Vignette(ImageEffect):
    """The corners lose `strength` of their light."""

    strength: Fraction = 0.5


@register_type
@settings
class FXAA(ImageEffect):
    """Smooths jagged edges without MSAA. Put it last."""


@register_type
@settings
class CustomEffect(ImageEffect):
    """Runs a shader's `vec4 effect(vec2 uv)`, which reads the picture from `source`."""

    shader: Annotated[Shader, a(Shader)]
    params: Annotated[dict[str, Any], a(Mapping)] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.shader._kind != "effect":
            raise ArgumentError(
                f"A CustomEffect needs `vec4 effect(vec2 uv)`, which {self.shader.name} lacks."
            )
        checked_params(self.shader, self.params)

    def _save_(self) -> dict[str, Any]:
        return {"shader": self.shader, "params": dict(self.params)}
