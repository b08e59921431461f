"""Effects that add to the lighting of the solid scene from its G-buffer."""

from typing import Any

from vitrail.components.effects import SceneEffect
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Fraction, Positive, settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure


@register_type(name="AmbientOcclusion")
@settings
class AmbientOcclusion(SceneEffect):
    """Dims the surrounding light on opaque surfaces where others crowd within `radius` metres."""

    # It takes its share out of the finished pixel. So lit shaders need no further sampler, and it also
    # works after a user's own opaque pass.
    radius: Positive = 0.6
    strength: Fraction = 0.9
    order = -1  # reflections show the darkened corners
    needs_hdr = True  # to know how much of a pixel that is too bright for the screen is sunlight

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        params: Any = {"radius": self.radius, "strength": self.strength}
        context.blit(source, context.get_temporary("occlusion"), material("ambient_occlusion.glsl", **params))
        context.set_global_texture("occlusion_picture", source)
        darken = material("ambient_occlusion.glsl", "SMOOTH", blend=("dst_color", "zero"), **params)
        context.blit("occlusion", target, darken)


@register_type(name="Reflections")
@settings
class Reflections(SceneEffect):
    """Glossy opaque surfaces mirror what is on the screen within `distance` metres."""

    distance: Positive = 12.0
    strength: Fraction = 1.0

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        over: Any = {"blend": ("one", "one_minus_src_alpha"), "color_mask": "rgb"}
        mirror = material("reflections.glsl", reach=self.distance, strength=self.strength, **over)
        context.blit(source, target, mirror)
