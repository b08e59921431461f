"""Smooths jagged edges in the finished picture."""

from pathlib import Path

from vitrail.components.effects import FXAA
from vitrail.framework.graphics.texture import Texture
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")


def fxaa(context: PassContext, effect: FXAA, source: Texture) -> None:
    context.encoder.run_shader(_SHADER, {"source": source})
