"""Effects that make the air visible. Each surface works out its own fog, in render/shaders/fog.glsl."""

from dataclasses import KW_ONLY
from typing import Annotated, Any, ClassVar

from vitrail.components.effects import Effect, SceneEffect
from vitrail.framework import checks
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, AnyColor, Fraction, Positive, settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure


@register_type(name="Fog")
@settings
class Fog(SceneEffect):
    """Beyond `start`, a surface keeps `exp(-density * distance)` of its own colour.

    With a `falloff`, the density is that at `height`, and is `e` times less every `1 / falloff` metres up.
    `sky` is how much it covers the skybox, from 0 to 1.
    """

    color: AnyColor = "#b9cde0"
    density: Amount = 0.02
    start: Amount = 0.0
    _: KW_ONLY
    height: Annotated[float, checks.number] = rare(0.0)
    falloff: Amount = rare(0.0)
    sky: Fraction = rare(0.0)

    def shader_keywords(self) -> list[str]:
        return ["VT_FOG"] + ["VT_FOG_HEIGHT"] * bool(self.falloff) + ["VT_FOG_SKY"] * bool(self.sky)

    def shader_values(self) -> dict[str, Any]:
        return {
            "u_fog_color": self.color,
            "u_fog": (self.density, self.start, self.sky),
            "u_fog_height": (self.height, self.falloff),
        }


@register_type(name="LightShafts")
@settings
class LightShafts(Effect):
    """Air scatters `density` of the brightest directional light for each metre, out to `distance` metres.

    It follows that light's shadows, and takes the colour of glass that the light came through. With a
    `glare` above 0 it is brighter towards the light.
    """

    density: Amount = 0.02
    distance: Positive = 30.0
    glare: Annotated[float, Range(0, 0.95)] = 0.3
    steps: Annotated[int, Range(4, 256)] = 24
    per_camera: ClassVar[bool] = True
    linear_gain = 1.0

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        params: Any = {"density": self.density, "reach": self.distance, "glare": self.glare}
        march = material("light_shafts.glsl", "MARCH", steps=self.steps, **params)
        context.set_global_texture("shafts_depth", "camera_depth")
        context.blit(source, context.get_temporary("air", scale=0.5), march)
        context.set_global_texture("shafts_air", "air")
        context.blit(source, target, material("light_shafts.glsl"))
