"""Ink lines along silhouettes and creases."""

from pathlib import Path
from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import AnyColor, between, settings
from vitrail.systems.render.record.context import RenderContext

_SHADER = Shader.load(Path(__file__).with_suffix(".glsl"))


@register_type(name="Outline")
@settings
class Outline(Effect):
    """Lines `width` pixels wide around solid things, and where a surface bends by over `crease` degrees."""

    color: AnyColor = "black"
    width: Annotated[float, between(1, 16)] = 2.0
    crease: Annotated[float, between(1, 180)] = 40.0
    per_camera: ClassVar[bool] = True

    def render(self, context: RenderContext, source: str, target: str) -> None:
        params = {
            "ink": Color(self.color),
            "width": self.width * context.camera.render_scale,
            "crease": self.crease,
        }
        context.set_global_texture("outline_depth", "camera_depth")
        context.set_global_texture("outline_normal", "camera_normal")
        context.blit(source, target, Material.unlit(shader=_SHADER, params=params))
