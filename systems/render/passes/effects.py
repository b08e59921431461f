"""Takes a stack's HDR picture through its image effects to the camera's real target."""

import itertools
from collections.abc import Sequence

from vitrail.components.effects import (
    FXAA,
    Bloom,
    ColorGrade,
    CustomEffect,
    Exposure,
    ImageEffect,
    ToneMap,
    Vignette,
)
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.state import Blend, Paint, State
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.math.color import linear_color
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.encoder import Encoder, onto
from vitrail.systems.render.paints import SHADERS, blit_paint, shader_values

_BLOOM_LEVELS = 6


def effects(context: RenderContext) -> None:
    context._passes_run.add(effects)
    leave_hdr(context, context._this_shot.image_effects)


def leave_hdr(context: RenderContext, chain: Sequence[ImageEffect]) -> None:
    """Do nothing unless this camera is the one that finishes an HDR picture."""
    output, encoder = context._output, context._encoder
    if output is None:
        return
    picture = context._targets.readable("camera_color")
    context._output, context._targets.camera = None, output
    if not chain:
        encoder.canvas = output
        encoder.draw_screen("the HDR picture as it is", blit_paint(picture, None, into_depth=False))
    for number, effect in enumerate(chain, 1):
        result = (
            encoder.state.pool.own("effects", f"effect {'ab'[number % 2]}", context.size, "hdr")
            if number < len(chain)
            else None
        )
        with encoder.scope(type(effect).__name__, output if result is None else onto(result)):
            _apply(encoder, effect, picture)
        picture = result or picture


def _apply(encoder: Encoder, effect: ImageEffect, source: Texture) -> None:
    match effect:
        case Exposure():
            encoder.run_shader("adjust", {"source": source, "u_gain": [2**effect.stops] * 3}, what="exposure")
        case ColorGrade():
            values = {
                "u_gain": linear_color(effect.tint)[:3],
                "u_saturation": effect.saturation,
                "u_contrast": effect.contrast,
            }
            encoder.run_shader("adjust", {"source": source, **values}, what="colour grade")
        case Vignette():
            encoder.run_shader("adjust", {"source": source, "u_vignette": effect.strength}, what="vignette")
        case ToneMap():
            encoder.run_shader("tone_map", {"source": source}, {f"VT_{effect.curve.upper()}"})
        case FXAA():
            encoder.run_shader("fxaa", {"source": source})
        case Bloom():
            _bloom(encoder, effect, source)
        case CustomEffect(shader=shader):
            encoder.state.refresh(shader)
            params = {name: value for name, value in effect.params.items() if name in shader._source.uniforms}
            values = shader_values(
                shader, checked_params(shader, params), Sampler(wrap="clamp", mipmaps=False)
            )
            encoder.draw_screen(
                shader.name, Paint(SHADERS / "blit.glsl", values=values | {"source": source}, shader=shader)
            )


def _bloom(encoder: Encoder, bloom: Bloom, source: Texture) -> None:
    """Halve the bright parts again and again, then add each level back onto the one above."""
    levels: list[RenderTexture] = []
    for number in range(1, _BLOOM_LEVELS + 1):
        above = levels[-1] if levels else source
        width, height = above.size
        smaller = encoder.state.pool.own(
            "bloom", f"bloom {number}", (max(width // 2, 1), max(height // 2, 1)), "hdr"
        )
        with encoder.scope(canvas=onto(smaller)):
            values = {"source": above, "u_threshold": bloom.threshold if number == 1 else 0.0}
            encoder.run_shader("bloom", values, {"VT_DOWN"}, what="smaller")
        levels.append(smaller)
    for larger, smaller in reversed(list(itertools.pairwise(levels))):
        with encoder.scope(canvas=onto(larger)):
            encoder.run_shader(
                "bloom", {"u_glow": smaller}, {"VT_UP"}, State(blend=Blend("one", "one")), "larger"
            )
    encoder.run_shader(
        "bloom", {"source": source, "u_glow": levels[0], "u_intensity": bloom.intensity / _BLOOM_LEVELS}
    )
