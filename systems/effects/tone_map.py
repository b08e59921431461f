"""Rolls bright light off into what a screen can show."""

from pathlib import Path

from vitrail.components.effects import ToneMap
from vitrail.framework.graphics.texture import Texture
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")


def tone_map(context: PassContext, effect: ToneMap, source: Texture) -> None:
    context.encoder.run_shader(_SHADER, {"source": source}, {f"VT_{effect.curve.upper()}"})
