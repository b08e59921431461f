"""Draws as little of a light's shadow map as it can.

A tile whose view and casters are as they were is left alone. Where things move in a tile whose view stays
put, the depths of the still casters are stored once, and copied back in place of being drawn again.
"""

import operator
from functools import partial

from vitrail.components.command_buffer import Attached
from vitrail.components.light import LIGHT_BUFFERS
from vitrail.components.render_commands import ALL_QUEUES
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.graphics.commands import Clear, Copy, DrawMesh, SetTarget, whole
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.systems.render.queue.draw_list import DrawList
from vitrail.systems.render.record.encoder import RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import tints_light
from vitrail.systems.render.record.uniforms import ViewUniforms
from vitrail.systems.render.shadows.casters import Casters
from vitrail.systems.render.shadows.fitting import ShadowLayout
from vitrail.systems.render.shadows.maps import ShadowTile, Slot

_WHITE = Color("white")


def draws_in(attached: Attached) -> list[DrawMesh]:
    return [draw for _, buffer in attached.entries for draw in buffer.draws if draw.count]


def draw_shadow_map(
    context: PassContext, row: int, layout: ShadowLayout, depth: RenderTexture, slot: Slot
) -> RenderTexture | None:
    """Gives the tint texture, if this light uses it."""
    state, encoder, camera = context.encoder.state, context.encoder, context.encoder.uniforms
    attached = state.scene.lights.columns[LIGHT_BUFFERS][row]
    lists = [state.draw_lists.of(view, camera.casters, True, camera.view) for view in layout.views]
    materials = {draw.material for draw in draws_in(attached)}.union(*[each.bins.materials for each in lists])
    tint = state.shadow_maps.tint() if True in map(tints_light, materials) else None
    binding = SetTarget((), depth, whole(depth), slot.layer)
    target = RenderTarget(binding, "shadow", tint, layout.tiles(depth.size[0]))
    before = encoder.target
    encoder.begin_group(f"light {state.scene.lights.columns[ENTITY][row]}")
    if attached.entries:  # they may draw anything, and what they set lasts for one camera
        slot.tiles, context.targets.bound["shadow"] = [], target
        _clear(context, target)
        for buffer in attached.at("before_shadow_map"):
            context.execute(buffer)
        context.draw_renderers(None, ALL_QUEUES, None, False)
        for buffer in attached.at("after_shadow_map"):
            context.execute(buffer)
        del context.targets.bound["shadow"]
    else:
        _update_tiles(context, target, slot, lists)
    encoder.end_group()
    encoder.target, encoder.uniforms = before, camera
    return tint


def _clear(context: PassContext, target: RenderTarget) -> None:
    context.encoder.target = target if target.tint is None else target.tinting()
    context.encoder.clear(Clear(None if target.tint is None else _WHITE, 1.0))
    context.encoder.target = target


def _update_tiles(context: PassContext, target: RenderTarget, slot: Slot, lists: list[DrawList]) -> None:
    state, encoder, camera = context.encoder.state, context.encoder, context.encoder.uniforms
    history = state.shadow_maps.casters
    if len(slot.tiles) != len(lists) or slot.tiles[0].tint is not target.tint:
        slot.tiles = [ShadowTile(target.tint) for _ in lists]
    views = [(rect, view.key) for rect, view in target.tiles]
    is_cleared = not any(map(operator.eq, [tile.view for tile in slot.tiles], views))
    if is_cleared:
        _clear(context, target)
    for number, (tile, found, (rect, view)) in enumerate(zip(slot.tiles, lists, target.tiles, strict=True)):
        casters = state.cache.get(found.bins, partial(Casters, found.draws, found.bins.rows))
        signature, stays = casters.signature(history, state.frame), tile.view == views[number]
        if stays and tile.casters == signature:
            continue
        tile.view, tile.casters = views[number], signature
        make = partial(ViewUniforms, f"view {number} of the light", view, camera.casters)
        encoder.uniforms = state.cache.get((view, number, frozenset(camera.casters)), make)
        encoder.target = solid = target.within(rect)._replace(tint=None)
        draws, is_restored = found.draws, False
        if stays:
            moving = history.moving(casters.rows, state.frame)
            still, rest = state.cache.get((casters, moving.tobytes()), partial(casters.split, moving))
            if is_restored := bool(still.draws and rest.draws):
                _bring_back(context, solid, slot, tile, still)
                draws = rest.draws
        if not is_restored:
            tile.stored = None
            if not is_cleared:
                _clear(context, solid)
        context.draw(draws)
        # A tile that never has a tint need not have that cleared. The clear comes just before the draws,
        # since zink 22.3 loses the clear of a part of a target that is unbound with nothing drawn.
        was_tinted, tile.is_tinted = tile.is_tinted, True in map(tints_light, found.bins.materials)
        if tile.is_tinted or was_tinted:
            encoder.target = target.within(rect).tinting()
            if not is_cleared:
                encoder.clear(Clear(_WHITE, None))
            encoder.draw_meshes([draw for draw in draws if tints_light(draw.material)])


def _bring_back(
    context: PassContext, target: RenderTarget, slot: Slot, tile: ShadowTile, still: Casters
) -> None:
    depth, rect = target.binding.depth, target.binding.rect
    assert depth is not None
    signature = still.signature(context.encoder.state.shadow_maps.casters, context.encoder.state.frame)
    slot.still = slot.still or RenderTexture.attachment("still shadows", depth.size, "depth")
    if tile.stored == signature:
        context.encoder.emit(Copy(slot.still, rect, depth, (rect.x, rect.y), to_layer=slot.layer))
    else:
        _clear(context, target)
        context.draw(still.draws)
        context.encoder.emit(Copy(depth, rect, slot.still, (rect.x, rect.y), slot.layer))
        tile.stored = signature
