"""Blurs what is nearer or farther than the distance that a lens is focused at."""

from pathlib import Path
from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Positive, between, settings
from vitrail.systems.render.record.context import RenderContext

_SHADER = Shader.load(Path(__file__).with_suffix(".glsl"))


@register_type(name="DepthOfField")
@settings
class DepthOfField(Effect):
    """Sharp at `focus` metres. What is far behind is spread by `blur` of the picture's height, each way.

    The blur grows as a real lens's does, with `|1 - focus / distance|`, up to twice `blur` close to the eye.
    """

    focus: Positive = 10.0
    blur: Annotated[float, between(0, 0.05)] = 0.01
    per_camera: ClassVar[bool] = True

    def render(self, context: RenderContext, source: str, target: str) -> None:
        def stage(keyword: str) -> Material:
            return Material.unlit(
                shader=_SHADER, params={"focus": self.focus, "blur": self.blur}, keywords={keyword}
            )

        context.set_global_texture("dof_depth", "camera_depth")
        context.blit(source, context.get_temporary("small", scale=0.5), stage("SHRINK"))
        context.blit("small", context.get_temporary("blurred", scale=0.5), stage("GATHER"))
        context.set_global_texture("dof_blurred", "blurred")
        context.blit(source, target, stage("COMBINE"))
