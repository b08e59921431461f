"""Ink lines along silhouettes and creases."""

from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import AnyColor, settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext


@register_type(name="Outline")
@settings
class Outline(Effect):
    """Lines `width` pixels wide around solid things, and where a surface bends by over `crease` degrees."""

    color: AnyColor = "black"
    width: Annotated[float, Range(1, 16)] = 2.0
    crease: Annotated[float, Range(1, 180)] = 40.0
    per_camera: ClassVar[bool] = True

    def render(self, context: RenderContext, source: str, target: str) -> None:
        width = self.width * context.camera.render_scale
        context.set_global_texture("outline_depth", "camera_depth")
        context.set_global_texture("outline_normal", "camera_normal")
        lines = material("outline.glsl", ink=Color(self.color), width=width, crease=self.crease)
        context.blit(source, target, lines)
