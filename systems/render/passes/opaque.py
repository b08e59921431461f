"""The solid part of a frame: lit as it is drawn, or by way of a G-buffer; and then the sky."""

from vitrail.components.environment import Environment
from vitrail.components.material import LAST_OPAQUE_QUEUE
from vitrail.components.recorder import ALL_QUEUES
from vitrail.framework.graphics.state import State
from vitrail.framework.math.color import linear_color
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.paints import fits_gbuffer

OPAQUE_QUEUES = ALL_QUEUES[0], LAST_OPAQUE_QUEUE


def gbuffer(context: RenderContext) -> None:
    context._encoder.canvas = context._targets.open_gbuffer()
    context.draw([draw for draw in context.cull().draws(OPAQUE_QUEUES) if fits_gbuffer(draw.material)])


def lighting(context: RenderContext) -> None:
    """Light the G-buffer onto the camera's picture, and carry its depth over."""
    eye, inputs = context._encoder.current_eye(), context._targets.gbuffer_inputs()
    state = State(depth_test=True, depth_write=True)
    context._encoder.run_shader("deferred_lighting", inputs, eye.keywords | eye.lit_keywords, state)
    context._targets.gbuffer_is_lit = True


def opaque(context: RenderContext) -> None:
    """Everything before the sky that a G-buffer has not dealt with."""
    draws = context.cull().draws(OPAQUE_QUEUES)
    context.draw(
        [draw for draw in draws if not fits_gbuffer(draw.material)]
        if context._targets.gbuffer_is_lit
        else draws
    )


def skybox(context: RenderContext) -> None:
    if context.camera.clear == "skybox":
        environment = context.world.resources[Environment]
        colors = [
            linear_color(each)[:3] for each in (environment.sky, environment.horizon, environment.ground)
        ]
        context._encoder.run_shader("sky", {"u_sky": colors}, state=State(depth_test=True))
