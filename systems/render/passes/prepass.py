"""Draws "camera_normal" and "camera_motion", when something first reads one.

They have a pass of their own in both pipelines, so only a frame that reads them pays, and they include what
the G-buffer leaves out.
"""

from functools import partial
from typing import Any

from vitrail.components.material_options import LAST_OPAQUE_QUEUE
from vitrail.components.render_commands import ALL_QUEUES
from vitrail.framework.graphics.commands import Clear, SetTarget, SetValues, whole
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.systems.render.extract.motion import previous_rows
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS, Output
from vitrail.systems.render.record.targets import TRANSPARENT


def draw_prepass(context: PassContext, name: str) -> RenderTexture:
    """The solid scene once more, with its own depth, so it may be read at any point of the frame."""
    encoder, pool, size = context.encoder, context.encoder.pool, context.inputs.camera.rect.size
    texture, depth = pool.borrow(name, size, "hdr"), pool.borrow("prepass depth", size, pool.depth)
    output: Output = "normal" if name == "camera_normal" else "motion"
    with encoder.scope(name, RenderTarget(SetTarget((texture,), depth, whole(texture)), output)):
        encoder.restore_view()
        keywords = []
        encoder.clear(Clear(TRANSPARENT, 1.0))
        if output == "motion":
            encoder.emit(SetValues("the last frame", values := _last_frame(encoder)))
            encoder.run_shader(SHADERS / "sky_motion.glsl", {})
            keywords = ["VT_HAS_MOVED"] * ("u_previous_rows" in values)
        draws = context.cull(ALL_QUEUES[0], LAST_OPAQUE_QUEUE)
        encoder.draw_meshes([draw for draw in draws if draw.material.blend is None], keywords=keywords)
    pool.give_back(depth)
    return texture


def _last_frame(encoder: Encoder) -> dict[str, Any]:
    state, scene = encoder.state, encoder.state.scene
    before = state.frame_values if state.before is None else state.before.values
    values = {
        "u_seen_before": encoder.live.seen_before.steady,
        "u_seen_now": encoder.live.uniforms.view.steady,
        "u_previous_time": before.values["u_time"],
    }
    if state.before is not None and before.table is not scene.table:
        make = partial(previous_rows, scene, state.before.renderables)
        values["u_previous_rows"] = state.cache.get((before.table, scene.table), make)
        values["u_previous_poses"] = before.values.get("u_poses") or scene.values.get("u_poses")
    return values
