"""Sunlight made visible by the dust in the air."""

from pathlib import Path
from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, Positive, between, settings, whole
from vitrail.systems.render.record.context import RenderContext

_SHADER = Shader.load(Path(__file__).with_suffix(".glsl"))


@register_type(name="LightShafts")
@settings
class LightShafts(Effect):
    """Air scatters `density` of the brightest directional light for each metre, out to `distance` metres.

    It follows that light's shadows, and takes the colour of glass that the light came through. With a
    `glare` above 0 it is brighter towards the light.
    """

    density: Amount = 0.02
    distance: Positive = 30.0
    glare: Annotated[float, between(0, 0.95)] = 0.3
    steps: Annotated[int, whole(4, 256)] = 24
    per_camera: ClassVar[bool] = True
    _gain = 1.0

    def render(self, context: RenderContext, source: str, target: str) -> None:
        params = {"density": self.density, "reach": self.distance, "glare": self.glare, "steps": self.steps}
        context.set_global_texture("shafts_depth", "camera_depth")
        context.blit(
            source,
            context.get_temporary("air", scale=0.5),
            Material.unlit(shader=_SHADER, params=params, keywords={"MARCH"}),
        )
        context.set_global_texture("shafts_air", "air")
        context.blit(source, target, Material.unlit(shader=_SHADER))
