"""Halves the bright parts again and again, then adds each level back onto the one above."""

import itertools
from pathlib import Path

from vitrail.components.effects import (
    Bloom,
)
from vitrail.framework.graphics.state import Blend, State
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.systems.render.record.encoder import onto
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")
_LEVELS = 6


def bloom(context: PassContext, effect: Bloom, source: Texture) -> None:
    encoder = context.encoder
    levels: list[RenderTexture] = []
    for number in range(1, _LEVELS + 1):
        above = levels[-1] if levels else source
        width, height = above.size
        smaller = context.state.pool.own(
            "bloom", f"bloom {number}", (max(width // 2, 1), max(height // 2, 1)), "hdr"
        )
        with encoder.scope(target=onto(smaller)):
            values = {"source": above, "u_threshold": effect.threshold if number == 1 else 0.0}
            encoder.run_shader(_SHADER, values, {"VT_DOWN"}, what="smaller")
        levels.append(smaller)
    for larger, smaller in reversed(list(itertools.pairwise(levels))):
        with encoder.scope(target=onto(larger)):
            encoder.run_shader(
                _SHADER, {"u_glow": smaller}, {"VT_UP"}, State(blend=Blend("one", "one")), "larger"
            )
    encoder.run_shader(
        _SHADER, {"source": source, "u_glow": levels[0], "u_intensity": effect.intensity / _LEVELS}
    )
