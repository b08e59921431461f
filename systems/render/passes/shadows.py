"""Fits shadow maps to a camera, brings them up to date, and gives them to the passes that follow."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from vitrail.components.light import LIGHT_BUFFERS, Light
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.math.matrices import Floats, rigid
from vitrail.systems.render.cull.lights import MAX_DIRECTIONAL, MAX_LOCAL
from vitrail.systems.render.passes.shadow_tiles import draw_shadow_map, draws_in
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.purity import pure
from vitrail.systems.render.shadows.fitting import CASCADES, ShadowLayout, fit_directional, fit_local

_FILTERS = "hard", "pcf", "pcss"  # as numbered in shaders/shadows.glsl


@pure
def shadows(context: RenderContext) -> None:
    inner = context.inner
    if inner.inputs.has_shadows:
        inner.targets.declared = None  # a light's buffers may use any target
        _draw_shadows(inner)
        # Which maps are drawn differs from frame to frame, and the inputs of later passes should not.
        inner.encoder.bindings.last_target = None
    inner.encoder.bindings.done.add("shadows")


def _draw_shadows(context: PassContext) -> None:
    encoder = context.encoder
    state, uniforms, maps = encoder.state, encoder.uniforms, {}
    assert uniforms.lighting is not None
    slots, column = uniforms.lighting.slots, state.scene.lights.columns
    if not slots.keys() >= set(uniforms.lighting.want_shadows):
        state.warn(
            f"More than {MAX_LOCAL} point and spot lights in view cast shadows. "
            "Only the brightest and nearest do."
        )
    fitted = {row: _fit_or_share(context, row) for row in uniforms.lighting.want_shadows if row in slots}
    layouts = {row: layout for row, (_, layout) in fitted.items() if layout is not None}
    if not layouts:
        return

    keys: list[Any] = [(column[ENTITY][row], fitted[row][0], uniforms.casters) for row in layouts]
    depth, places = state.shadow_maps.reserve(keys, context.inputs.shadow_resolution)
    state.shadow_maps.casters.update(state.scene, state.frame)
    count = MAX_DIRECTIONAL + MAX_LOCAL
    spaces, setups, ranges = np.zeros((count, 4, 4)), np.zeros((count, 4)), np.zeros((count, 4))
    styles, cascades = np.zeros((count, 2)), np.zeros((MAX_DIRECTIONAL, CASCADES, 3))
    values: dict[str, Any] = {"u_shadow_depth": depth}
    keywords = {"VT_SHADOWS" if layout.cascades else "VT_LOCAL_SHADOWS" for layout in layouts.values()}
    for (row, layout), place in zip(layouts.items(), places, strict=True):
        slot, filter_name = slots[row], str(column[Light.shadow_filter][row])
        tint = draw_shadow_map(context, row, layout, depth, place)
        maps[int(column[ENTITY][row])] = depth, place.layer, layout
        spaces[slot] = layout.to_light
        setups[slot] = place.layer, layout.grid, len(layout.views), _FILTERS.index(filter_name)
        ranges[slot] = layout.near, layout.far, layout.spread, tint is not None
        styles[slot] = column[Light.shadow_strength][row], column[Light.shadow_softness][row]
        keywords.add(f"VT_SHADOW_{filter_name.upper()}")
        if layout.cascades:
            cascades[slot, : len(layout.cascades)] = layout.cascades
        if tint is not None:
            values["u_shadow_tint"] = tint
            keywords.add("VT_SHADOW_TINT")
    values |= {"u_shadow_space": spaces, "u_shadow_setup": setups, "u_shadow_range": ranges}
    values |= {"u_shadow_style": styles, "u_cascades": cascades}
    encoder.live.uniforms = replace(
        uniforms,
        name=f"{uniforms.name} and shadows",
        lit_keywords=uniforms.lit_keywords | keywords,
        values={**uniforms.values, **values},
        shadow_maps=maps,
    )


def _fit_or_share(context: PassContext, row: int) -> tuple[Hashable, ShadowLayout | None]:
    """The camera whose map it is, and its layout. Only cascades belong to a camera.

    One that draws over another, as a weapon's does, takes that one's if they are sharp where it needs them.
    """
    state, uniforms, camera = context.encoder.state, context.encoder.uniforms, context.inputs.camera
    columns, matrix = state.scene.lights.columns, state.scene.lights.matrices[row]
    if (kind := columns[Light.kind][row]) != "directional":
        shape = columns[Light.range][row], columns[Light.angle][row] if kind == "spot" else None
        key: Hashable = "local", matrix.tobytes(), shape
        return None, state.cache.get(key, lambda: fit_local(rigid(matrix), *shape))

    of_light, of_camera = columns[LIGHT_BUFFERS][row], context.encoder.live.camera.buffers
    receivers = state.draw_lists.boxes(uniforms.layers, casters=False)
    fitted = state.shadow_maps.fitted.setdefault((row, frozenset(uniforms.casters)), [])
    if receivers and not (camera.clears_color or of_light.entries or of_camera.entries):
        for owner, earlier in reversed(fitted):
            if earlier.is_sharp_over(_union(receivers)):
                return owner, earlier

    receivers += map(_box_around, draws_in(of_camera))
    casters = state.draw_lists.boxes(uniforms.casters, casters=True)
    casters += map(_box_around, draws_in(of_light))
    if of_light.entries:
        casters += receivers  # a buffer may paint shadow anywhere
    if not casters or not receivers:
        return camera.name, None
    boxes = _union(casters), _union(receivers)
    settings = context.inputs.shadow_resolution, context.inputs.shadow_distance
    key = "sun", matrix[:, :3].tobytes(), uniforms.view.key, boxes[0].tobytes(), boxes[1].tobytes(), settings
    layout = state.cache.get(key, lambda: fit_directional(rigid(matrix), uniforms.view, *boxes, *settings))
    if layout is not None:
        fitted.append((camera.name, layout))
    return camera.name, layout


def _union(boxes: list[Floats]) -> Floats:
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _box_around(draw: DrawMesh) -> Floats:
    matrices, (low, high) = draw.matrices, draw.mesh.bounds
    centers = matrices[:, :, :3] @ ((low + high) / 2) + matrices[:, :, 3]
    reach = np.abs(matrices[:, :, :3]) @ ((high - low) / 2)
    return _union([centers - reach, centers + reach])
