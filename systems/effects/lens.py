"""Effects that spread light as a lens does."""

from functools import partial
from typing import Annotated, ClassVar

from vitrail.components.effects import Effect
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, Positive, settings
from vitrail.systems.effects.materials import material
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure

_LEVELS = 6


@register_type(name="Bloom")
@settings
class Bloom(Effect):
    """Light above `threshold` glows; white is 1."""

    intensity: Amount = 0.6
    threshold: Amount = 1.0
    linear_gain = 1.0

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        """Halves the bright parts again and again, then adds each level back onto the one above."""
        levels, (width, height) = [source], context.size
        for number in range(1, _LEVELS + 1):
            size = max(width >> number, 1), max(height >> number, 1)
            shrink = material("bloom.glsl", "DOWN", threshold=self.threshold if number == 1 else 0.0)
            levels.append(context.get_temporary(f"bloom {number}", size))
            context.blit(levels[-2], levels[-1], shrink)
        spread = material("bloom.glsl", "UP", blend=("one", "one"))
        for number in range(_LEVELS, 1, -1):
            context.blit(levels[number], levels[number - 1], spread)
        context.set_global_texture("bloom_glow", levels[1])
        context.blit(source, target, material("bloom.glsl", intensity=self.intensity / _LEVELS))


@register_type(name="DepthOfField")
@settings
class DepthOfField(Effect):
    """Sharp at `focus` metres. What is far behind is spread by `blur` of the picture's height, each way.

    The blur grows as a real lens's does, with `|1 - focus / distance|`, up to twice `blur` close to the eye.
    """

    focus: Positive = 10.0
    blur: Annotated[float, Range(0, 0.05)] = 0.01
    per_camera: ClassVar[bool] = True

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        stage = partial(material, "depth_of_field.glsl", focus=self.focus, blur=self.blur)
        context.set_global_texture("dof_depth", "camera_depth")
        context.blit(source, context.get_temporary("small", scale=0.5), stage("SHRINK"))
        context.blit("small", context.get_temporary("blurred", scale=0.5), stage("GATHER"))
        context.set_global_texture("dof_blurred", "blurred")
        context.blit(source, target, stage("COMBINE"))
