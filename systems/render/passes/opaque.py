"""The solid part of a frame: lit as it is drawn, or by way of a G-buffer; and then the sky."""

from vitrail.components.environment import Environment
from vitrail.components.material import ALPHA_MODES, LAST_OPAQUE_QUEUE
from vitrail.components.recorder import ALL_QUEUES
from vitrail.framework.graphics.state import State
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.paints import fits_gbuffer
from vitrail.systems.render.sky import sky_values, specular_albedo

OPAQUE_QUEUES = ALL_QUEUES[0], LAST_OPAQUE_QUEUE
_SOLID_QUEUE = ALPHA_MODES["opaque"][1]


def gbuffer(context: RenderContext) -> None:
    context._encoder.canvas = context._targets.open_gbuffer()
    context.draw([draw for draw in context.cull().draws(OPAQUE_QUEUES) if fits_gbuffer(draw.material)])


def lighting(context: RenderContext) -> None:
    """Light the G-buffer onto the camera's picture, with its depth, over any backdrop of an earlier queue."""
    backdrops = context.cull().draws((ALL_QUEUES[0], _SOLID_QUEUE - 1))
    context.draw([draw for draw in backdrops if not fits_gbuffer(draw.material)])
    encoder, eye = context._encoder, context._encoder.current_eye()
    values: dict[str, object] = {**context._targets.gbuffer_inputs()}
    keywords = eye.keywords | eye.lit_keywords
    if encoder.drew_pbr:
        keywords, values["u_specular_albedo"] = keywords | {"VT_WITH_PBR"}, specular_albedo()
    encoder.run_shader("deferred_lighting", values, keywords, State(depth_test=True, depth_write=True))
    context._targets.gbuffer_is_lit = True


def opaque(context: RenderContext) -> None:
    """Everything before the sky that a G-buffer has not dealt with."""
    if context._targets.gbuffer_is_lit:
        draws = context.cull().draws((_SOLID_QUEUE, LAST_OPAQUE_QUEUE))
        context.draw([draw for draw in draws if not fits_gbuffer(draw.material)])
    else:
        context.draw(context.cull().draws(OPAQUE_QUEUES))


def skybox(context: RenderContext) -> None:
    if context.camera.clear == "skybox":
        values = sky_values(context.world.resources[Environment])
        context._encoder.run_shader("sky", values, state=State(depth_test=True))
