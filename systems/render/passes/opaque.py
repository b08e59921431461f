"""The solid part of a frame: lit as it is drawn, or by way of a G-buffer; and then the sky."""

from vitrail.components.material import Material
from vitrail.components.material_options import ALPHA_MODES, LAST_OPAQUE_QUEUE
from vitrail.components.render_commands import ALL_QUEUES
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.state import State
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS, fits_gbuffer, shades_itself
from vitrail.systems.render.record.purity import pure

_SOLID_QUEUE = ALPHA_MODES["opaque"][1]


def gbuffer_draws(context: PassContext) -> list[DrawMesh]:
    return [draw for draw in context.cull(ALL_QUEUES[0], LAST_OPAQUE_QUEUE) if fits_gbuffer(draw.material)]


@pure
def gbuffer(context: RenderContext) -> None:
    context.set_target("gbuffer")
    context.inner.draw(gbuffer_draws(context.inner))


@pure
def lighting(context: RenderContext) -> None:
    """Light the G-buffer onto the camera's picture, with its depth, over any backdrop of an earlier queue."""
    inner, encoder = context.inner, context.inner.encoder
    backdrops = inner.cull(ALL_QUEUES[0], _SOLID_QUEUE - 1)
    inner.draw([draw for draw in backdrops if not fits_gbuffer(draw.material)])
    inner.targets.open_gbuffer()
    keywords, values = inner.targets.gbuffer_inputs()
    state = State(depth_test="less_equal", depth_write=True)
    encoder.run_shader(SHADERS / "deferred_lighting.glsl", values, keywords.union(*encoder.keywords), state)
    inner.targets.bound.pop("camera_depth", None)
    encoder.bindings.done.add("lighting")


@pure
def opaque(context: RenderContext) -> None:
    """Everything before the sky that a G-buffer has not dealt with."""
    draws = context.inner.cull(ALL_QUEUES[0], LAST_OPAQUE_QUEUE)
    if "lighting" in context.inner.encoder.bindings.done:
        draws = [draw for draw in draws if _is_left_to_light(draw.material)]
    context.inner.draw(draws)


def _is_left_to_light(material: Material) -> bool:
    return shades_itself(material) if fits_gbuffer(material) else material.queue >= _SOLID_QUEUE


@pure
def skybox(context: RenderContext) -> None:
    """The sky's colours are among the view's uniforms."""
    if context.inner.inputs.camera.clear == "skybox":
        encoder = context.inner.encoder
        encoder.run_shader(SHADERS / "sky.glsl", {}, encoder.keywords[0], State(depth_test="less_equal"))
