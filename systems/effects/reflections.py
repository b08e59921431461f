"""Mirrors what is on the screen in glossy surfaces."""

from pathlib import Path

from vitrail.components.effects import Reflections
from vitrail.framework.graphics.state import Blend, State
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")
_OVER = State(blend=Blend("one", "one_minus_src_alpha", "zero", "one"))


def reflections(context: PassContext, effect: Reflections) -> None:
    values = {**context.targets.gbuffer_inputs(), "source": context.targets.copy_of("camera_color")}
    settings = {"u_distance": effect.distance, "u_strength": effect.strength}
    context.encoder.run_shader(
        _SHADER, {**values, **settings}, context.encoder.current_uniforms().keywords, _OVER
    )
