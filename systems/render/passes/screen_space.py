"""Ambient occlusion and reflections, which read the shape of the opaque scene from a G-buffer."""

from vitrail.components.effects import AmbientOcclusion, Reflections
from vitrail.framework.graphics.state import Blend, State
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.encoder import onto
from vitrail.systems.render.paints import fits_gbuffer
from vitrail.systems.render.passes.opaque import OPAQUE_QUEUES


def screen_space(context: RenderContext) -> None:
    context._passes_run.add(screen_space)
    occlusion = context._this_shot.effect(AmbientOcclusion)
    reflections = context._this_shot.effect(Reflections)
    if occlusion is None and reflections is None:
        return
    encoder, targets = context._encoder, context._targets
    if targets.gbuffer is None:
        with encoder.scope("normals and gloss", targets.open_gbuffer()._replace(output="prepass")):
            context.draw(
                [draw for draw in context.cull().draws(OPAQUE_QUEUES) if fits_gbuffer(draw.material)]
            )
        targets.gbuffer_is_lit = True
    inputs, fog = targets.gbuffer_inputs(), encoder.current_eye().keywords
    if occlusion is not None:
        noisy = encoder.state.pool.borrow("occlusion", context.size, "hdr")
        values = {**inputs, "u_radius": occlusion.radius, "u_strength": occlusion.strength}
        with encoder.scope(canvas=onto(noisy)):
            encoder.run_shader("ambient_occlusion", values)
        darken = State(blend=Blend("dst_color", "zero", "zero", "one"))
        encoder.run_shader(
            "ambient_occlusion",
            {**values, "source": noisy},
            {*fog, "VT_SMOOTH"},
            darken,
            "smoothed occlusion",
        )
    if reflections is not None:
        values = {**inputs, "source": targets.copy_of("camera_color")}
        values |= {"u_distance": reflections.distance, "u_strength": reflections.strength}
        encoder.run_shader(
            "reflections", values, fog, State(blend=Blend("one", "one_minus_src_alpha", "zero", "one"))
        )
