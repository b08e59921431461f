"""Rolls bright light off into what a screen can show."""

from pathlib import Path
from typing import Any

from vitrail.components.effects import ToneMap
from vitrail.framework.graphics.texture import Texture
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")


def tone_map(context: PassContext, effect: ToneMap, source: Texture) -> None:
    values: dict[str, Any] = {"source": source}
    keywords = {f"VT_{effect.curve.upper()}"}
    if context.samples is not None:
        (scene, rect, _), gain = context.samples
        values |= {"u_scene": scene, "u_scene_place": (rect.x, rect.y, scene.samples), "u_gain": gain}
        keywords.add("VT_EACH_SAMPLE")
    context.encoder.run_shader(_SHADER, values, keywords)
