"""Effects that change the colour of each pixel alone."""

from typing import Annotated, Any, Literal, TypeAlias

from vitrail.components.effects import Effect
from vitrail.framework import checks
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, AnyColor, Fraction, Positive, one_of, settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure

Curve: TypeAlias = Literal["aces", "agx", "neutral"]


@register_type(name="Exposure")
@settings
class Exposure(Effect):
    """Multiplies the light by 2 to the power of `stops`."""

    stops: Annotated[float, Range(-32, 32)] = 0.0

    @property
    def linear_gain(self) -> float:
        return float(2**self.stops)

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        context.blit(source, target, material("adjust.glsl", gain=(self.linear_gain,) * 3))


@register_type(name="ColorGrade")
@settings
class ColorGrade(Effect):
    """Multiplies by `tint`, then scales saturation, then contrast about middle grey."""

    saturation: Amount = 1.0
    contrast: Positive = 1.0
    tint: AnyColor = "white"

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        params: Any = {"gain": self.tint, "saturation": self.saturation, "contrast": self.contrast}
        context.blit(source, target, material("adjust.glsl", **params))


@register_type(name="Vignette")
@settings
class Vignette(Effect):
    """The corners lose `strength` of their light."""

    strength: Fraction = 0.5

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        context.blit(source, target, material("adjust.glsl", vignette=self.strength))


@register_type(name="ToneMap")
@settings
class ToneMap(Effect):
    """Rolls bright light off into what a screen can show. "neutral" is Khronos PBR Neutral.

    `dither` hides the bands in slow gradients, by rounding each pixel up or down in a fine pattern.
    """

    curve: Annotated[Curve, one_of(Curve)] = "aces"
    dither: Annotated[bool, checks.flag] = rare(True)

    @property
    def dithers_output(self) -> bool:
        return self.dither

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        context.blit(source, target, material("tone_map.glsl", self.curve.upper()))
