"""Draws the shadow maps that changed, and hands them all to the passes that follow."""

from dataclasses import replace
from typing import Any

import numpy as np

from vitrail.components.light import Light
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.graphics.commands import Clear, DrawMesh, SetTarget, whole
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.framework.math.matrices import Floats, rigid
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.encoder import Canvas
from vitrail.systems.render.lights import MAX_DIRECTIONAL, MAX_LOCAL
from vitrail.systems.render.paints import tints_light
from vitrail.systems.render.shadows.fitting import CASCADES, Layout, fit_directional, fit_local
from vitrail.systems.render.shadows.maps import Content, Slot

_FILTERS = "hard", "pcf", "pcss"  # as numbered in shaders/shadows.glsl


def shadows(context: RenderContext) -> None:
    encoder = context._encoder
    state, eye = encoder.state, encoder.current_eye()
    if eye.lighting is None or not eye.lighting.want_shadows:
        return
    slots, column = eye.lighting.slots, state.scene.lights.columns
    if not slots.keys() >= set(eye.lighting.want_shadows):
        state.warn(
            f"More than {MAX_LOCAL} point and spot lights in view cast shadows. "
            "Only the brightest and nearest do."
        )
    fitted = {row: _fit(context, row) for row in eye.lighting.want_shadows if row in slots}
    layouts = {row: layout for row, layout in fitted.items() if layout is not None}
    if not layouts:
        return

    # Cascades follow one camera, but other maps serve every camera with the same layers.
    owners = {row: context._this_shot.entity if layout.cascades else None for row, layout in layouts.items()}
    keys: list[Any] = [(column[ENTITY][row], owner, eye.layers) for row, owner in owners.items()]
    depth, places = state.shadow_maps.reserve(keys, context._options.shadow_resolution)
    count = MAX_DIRECTIONAL + MAX_LOCAL
    spaces, setups, ranges = np.zeros((count, 4, 4)), np.zeros((count, 4)), np.zeros((count, 4))
    styles, cascades = np.zeros((count, 2)), np.zeros((MAX_DIRECTIONAL, CASCADES, 3))
    values: dict[str, Any] = {"u_shadow_depth": depth}
    keywords = {"VT_SHADOWS" if layout.cascades else "VT_LOCAL_SHADOWS" for layout in layouts.values()}
    for (row, layout), place in zip(layouts.items(), places, strict=True):
        slot, filter_name = slots[row], str(column[Light.shadow_filter][row])
        tint = _draw_map(context, row, layout, depth, place)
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
    context._eye = replace(
        eye,
        name=f"{eye.name} and shadows",
        lit_keywords=eye.lit_keywords | keywords,
        values={**eye.values, **values},
    )


def _added_casters(context: RenderContext, row: int) -> list[DrawMesh]:
    attached = context._encoder.state.scene.lights.columns[Light._buffers][row]
    return [draw for _, buffer in attached.entries for draw in buffer.draws if draw.count]


def _fit(context: RenderContext, row: int) -> Layout | None:
    state, eye, options = context._encoder.state, context._encoder.current_eye(), context._options
    lights = state.scene.lights
    matrix, kind = lights.matrices[row], lights.columns[Light.kind][row]
    if kind != "directional":
        reach = lights.columns[Light.range][row]
        angle = lights.columns[Light.angle][row] if kind == "spot" else None
        return state.cache.get(
            ("local", matrix.tobytes(), reach, angle), lambda: fit_local(rigid(matrix), reach, angle)
        )
    added = [_box_around(draw) for draw in _added_casters(context, row)]
    casters = state.scene.cull(None, eye.layers, casters=True)._boxes() + added
    receivers = state.scene.cull(None, eye.layers)._boxes()
    receivers += [
        _box_around(draw)
        for _, buffer in context.camera._buffers.entries
        for draw in buffer.draws
        if draw.count
    ]
    if lights.columns[Light._buffers][row].entries:
        casters += receivers  # a buffer may paint shadow anywhere
    if not casters or not receivers:
        return None
    boxes = _union(casters), _union(receivers)
    settings = options.shadow_resolution, options.shadow_distance
    key = "sun", matrix[:, :3].tobytes(), eye.view.key, *(box.tobytes() for box in boxes), settings
    return state.cache.get(key, lambda: fit_directional(rigid(matrix), eye.view, *boxes, *settings))


def _union(boxes: list[Floats]) -> Floats:
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _box_around(draw: DrawMesh) -> Floats:
    matrices, (low, high) = draw.matrices, draw.mesh.bounds
    centers = matrices[:, :, :3] @ ((low + high) / 2) + matrices[:, :, 3]
    reach = np.abs(matrices[:, :, :3]) @ ((high - low) / 2)
    return _union([centers - reach, centers + reach])


def _draw_map(
    context: RenderContext, row: int, layout: Layout, depth: RenderTexture, place: Slot
) -> RenderTexture | None:
    """Draw one light's map unless it is as it was. Gives the tint texture if this light uses it."""
    encoder = context._encoder
    state, eye = encoder.state, encoder.current_eye()
    attached = state.scene.lights.columns[Light._buffers][row]
    seen = (state.scene.cull(view, eye.layers, casters=True, camera=eye.view) for view in layout.views)
    draws = [draw for each in seen for draw in each.draws()]
    materials = {draw.material for draw in draws + _added_casters(context, row)}
    tint = state.shadow_maps.tint() if any(map(tints_light, materials)) else None
    nonce: object = None
    if attached.entries:
        nonce = state.frame, context._this_shot.entity  # what its buffers set lasts for one camera
    elif any(each.shader or isinstance(each.texture, RenderTexture) for each in materials):
        nonce = state.frame
    elif any(run.poses is not None for draw in draws for run in draw.instances):
        nonce = state.scene.deformer.table
    content = Content([view.key for view in layout.views], draws, nonce)
    if content.same_as(place.content):
        place.content = content
        return tint
    place.content = content

    canvas = Canvas(
        SetTarget((), depth, whole(depth), place.layer), "shadow", tint, layout.tiles(depth.size[0])
    )
    context._targets.shadow_map = canvas
    with encoder.scope(f"light {state.scene.lights.columns[ENTITY][row]}", canvas):
        with encoder.scope(canvas=canvas if tint is None else canvas.tinting()):
            encoder.clear(Clear(None if tint is None else Color("white"), 1.0))
        for buffer in attached.at("before_shadow_map"):
            context.execute(buffer)
        context.draw_renderers()
        for buffer in attached.at("after_shadow_map"):
            context.execute(buffer)
    context._targets.shadow_map = None
    return tint
