"""Effects that smooth jagged edges: within one picture, or by blending frames that are each a little off."""

from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure


@register_type(name="FXAA")
@settings
class FXAA(Effect):
    """Smooths jagged edges without MSAA. Put it last."""

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        context.blit(source, target, material("fxaa.glsl"))


@register_type(name="TAA")
@settings
class TAA(Effect):
    """Smooths edges, highlights and cut-outs over about `frames` frames. Put it first, and turn MSAA off."""

    frames: Annotated[int, Range(2, 64)] = 12
    per_camera: ClassVar[bool] = True

    def jitter(self, frame: int) -> tuple[float, float]:
        """Halton's sequence, which covers the pixel evenly however few of it are taken."""
        return _halton(frame % 16 + 1, 2) - 0.5, _halton(frame % 16 + 1, 3) - 0.5

    def render(self, context: RenderContext, source: str, target: str) -> None:
        context.set_global_texture("taa_history", context.get_history("history"))
        context.set_global_texture("taa_motion_before", context.get_history("motion"))
        context.set_global_texture("taa_motion", "camera_motion")
        blended = context.get_temporary("blended")
        context.blit(source, blended, material("taa.glsl", most=self.frames))
        context.blit(blended, "history")
        context.blit("camera_motion", "motion")
        # The history has its count of frames in its alpha, so the picture's own alpha is put back.
        context.blit(source, target)
        context.blit(blended, target, Material.unlit(color_mask="rgb"))


def _halton(index: int, base: int) -> float:
    return (index % base + _halton(index // base, base)) / base if index else 0.0
