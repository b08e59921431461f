"""Exposure, colour grading and vignette, which share one shader."""

from pathlib import Path

from vitrail.components.effects import ColorGrade, Exposure, Vignette
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import linear_color
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")


def exposure(context: PassContext, effect: Exposure, source: Texture) -> None:
    context.encoder.run_shader(_SHADER, {"source": source, "u_gain": [2**effect.stops] * 3}, what="exposure")


def color_grade(context: PassContext, effect: ColorGrade, source: Texture) -> None:
    values = {
        "u_gain": linear_color(effect.tint)[:3],
        "u_saturation": effect.saturation,
        "u_contrast": effect.contrast,
    }
    context.encoder.run_shader(_SHADER, {"source": source, **values}, what="colour grade")


def vignette(context: PassContext, effect: Vignette, source: Texture) -> None:
    context.encoder.run_shader(_SHADER, {"source": source, "u_vignette": effect.strength}, what="vignette")
