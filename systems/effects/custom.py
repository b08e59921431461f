"""Runs a user's `effect` function over the picture."""

from vitrail.components.effects import CustomEffect
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import Texture
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS, shader_values


def custom(context: PassContext, effect: CustomEffect, source: Texture) -> None:
    encoder, shader = context.encoder, effect.shader
    encoder.never_reuse()  # its parameters may be changed in place
    encoder.refresh(shader)
    params = {name: value for name, value in effect.params.items() if name in shader.source.uniforms}
    values = shader_values(shader, checked_params(shader, params), Sampler(wrap="clamp", mipmaps=False))
    encoder.draw_screen(
        shader.name, BoundProgram(SHADERS / "blit.glsl", values=values | {"source": source}, shader=shader)
    )
