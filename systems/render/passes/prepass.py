"""Draws "camera_normal" and "camera_motion", when something first reads one."""

from typing import Any

from vitrail.components.material_options import LAST_OPAQUE_QUEUE
from vitrail.components.recorder import ALL_QUEUES
from vitrail.framework.graphics.commands import Clear, SetTarget, SetValues, whole
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.systems.render.extract.motion import previous_rows
from vitrail.systems.render.record.encoder import RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS
from vitrail.systems.render.record.targets import TRANSPARENT
from vitrail.systems.render.view import View


def draw_prepass(context: PassContext, seen_before: View, name: str) -> RenderTexture:
    """The solid scene once more, with its own depth, so it may be read at any point of the frame."""
    encoder, pool, size = context.encoder, context.state.pool, context.view.rect.size
    texture, depth = pool.borrow(name, size, "hdr"), pool.borrow("prepass depth", size, pool.depth)
    target = RenderTarget(
        SetTarget((texture,), depth, whole(texture)), "normal" if name == "camera_normal" else "motion"
    )
    encoder.never_reuse()
    with encoder.scope(name, target):
        encoder.uniforms, keywords = context.uniforms, []
        encoder.clear(Clear(TRANSPARENT, 1.0))
        if target.output == "motion":
            encoder.emit(SetValues("the last frame", values := _last_frame(context, seen_before)))
            encoder.run_shader(SHADERS / "sky_motion.glsl", {})
            keywords = ["VT_HAS_MOVED"] * ("u_previous_rows" in values)
        draws = context.cull().between(ALL_QUEUES[0], LAST_OPAQUE_QUEUE)
        encoder.draw_meshes([draw for draw in draws if draw.material.blend is None], keywords=keywords)
    pool.give_back(depth)
    return texture


def _last_frame(context: PassContext, seen_before: View) -> dict[str, Any]:
    state, scene = context.state, context.state.scene
    before = state.frame_values if state.before is None else state.before.values
    values = {
        "u_seen_before": seen_before.steady,
        "u_seen_now": context.view.view.steady,
        "u_previous_time": before.values["u_time"],
    }
    if state.before is not None and before.table is not scene.table:
        renderables = state.before.renderables
        values["u_previous_rows"] = state.cache.get(
            (before.table, scene.table), lambda: previous_rows(scene, renderables)
        )
        values["u_previous_poses"] = before.values.get("u_poses") or scene.values.get("u_poses")
    return values
