"""Everything after the sky: sorted by object, or in one of two ways that need no order."""

from operator import attrgetter

from vitrail.components.material_features.transmission import refracts
from vitrail.components.material_options import ALPHA_MODES, LAST_OPAQUE_QUEUE
from vitrail.components.render_commands import ALL_QUEUES
from vitrail.framework.graphics.commands import Clear, DrawMesh, SetTarget, SetValues
from vitrail.framework.graphics.state import OVER, State
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.systems.render.extract.blend_modes import has_blend_mode
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.encoder import RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS, is_custom_program
from vitrail.systems.render.record.purity import pure
from vitrail.systems.render.record.targets import Region

_COVERING = ALPHA_MODES["blend"][0], ALPHA_MODES["premultiplied"][0]


@pure
def transparent(front: RenderContext) -> None:
    context = front.inner
    draws = context.cull(LAST_OPAQUE_QUEUE + 1, ALL_QUEUES[1])
    if context.inputs.transparency == "sorted":
        context.draw(draws)
        return
    # Glass and blend modes need what is behind them to be finished, so all between them is sorted.
    needs_order = refracts if context.inputs.transparency == "peeled" else attrgetter("is_glass")
    materials = [draw.material for draw in draws]
    glass = [number for number, each in enumerate(materials) if needs_order(each) or has_blend_mode(each)]
    if glass:
        _in_any_order(context, draws[: glass[0]])
        context.draw(draws[glass[0] : glass[-1] + 1])
    _in_any_order(context, draws[glass[-1] + 1 :] if glass else draws)


def _in_any_order(context: PassContext, draws: list[DrawMesh]) -> None:
    mode = context.inputs.transparency
    handled: list[DrawMesh] = []
    rest: list[DrawMesh] = []
    for draw in draws:
        own = draw.material
        covers = own.blend in _COVERING and own.blend_op == "add" and own.color_mask == "rgba"
        # What a stencil hides must not use up a layer.
        fits = not is_custom_program(own) and (covers if mode == "weighted" else own.stencil is None)
        (handled if fits else rest).append(draw)
    # Solid ones first, since an average cannot be hidden behind something afterwards.
    context.draw([draw for draw in rest if draw.material.blend is None])
    if handled:
        (_peeled if mode == "peeled" else _weighted)(context, handled)
    context.draw([draw for draw in rest if draw.material.blend is not None])


def _peeled(context: PassContext, draws: list[DrawMesh]) -> None:
    """Find the depths of the nearest layers, then draw the slabs between them from back to front.

    Each fragment lies in exactly one slab and is blended as its material says, so nothing is dropped:
    surfaces that coincide, and all those behind the last layer, share a slab in sorted order.
    """
    encoder = context.encoder
    target = encoder.current_target().binding
    color = target.colors[0]
    keywords = {"VT_PEEL", "VT_PEEL_SAMPLES"} if color.samples > 1 else {"VT_PEEL"}

    def between(front: RenderTexture | None, back: RenderTexture | None) -> None:
        limits = front is not None, back is not None
        values = {"u_peel_front": front or back, "u_peel_back": back or front, "u_peel_limits": limits}
        encoder.emit(SetValues("the slab's limits", values))
        encoder.draw_meshes(draws, keywords=keywords)

    layers: list[RenderTexture] = []
    for number in range(1, context.inputs.peel_layers + 1):
        depth = encoder.pool.borrow(f"layer {number}", color.size, encoder.pool.depth, color.samples)
        with encoder.scope(f"find layer {number}", RenderTarget(SetTarget((), depth, target.rect), "peel")):
            encoder.clear(Clear(None, 1.0))
            if layers:
                between(layers[-1], None)
            else:
                encoder.draw_meshes(draws)
        layers.append(depth)
    for front, back in reversed(list(zip([None, *layers], [*layers, None], strict=True))):
        with encoder.scope("behind the last layer" if back is None else back.name):
            between(front, back)


def _weighted(context: PassContext, draws: list[DrawMesh]) -> None:
    """Average the colours at each pixel, the nearer counting for more. Total coverage is exact."""
    encoder = context.encoder
    target = encoder.current_target().binding
    color = target.colors[0]
    sums = tuple(
        encoder.pool.borrow(name, color.size, "hdr", color.samples) for name in ("color sum", "weight sum")
    )
    with encoder.scope(target=RenderTarget(SetTarget(sums, target.depth, target.rect), "weighted")):
        encoder.clear(Clear(Color("black"), None))
        encoder.draw_meshes(draws)
    colors, weights = (context.targets.copy_region(Region(each, target.rect)) for each in sums)
    values = {"source": colors, "u_weights": weights}
    encoder.run_shader(SHADERS / "weighted_average.glsl", values, state=State(blend=OVER))
