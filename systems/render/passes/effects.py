"""Takes an HDR picture through image effects: a camera's own, and at the end of a stack those of all."""

from collections.abc import Sequence

from vitrail.components.effects import Effect
from vitrail.framework.errors import VitrailError
from vitrail.framework.graphics.commands import Clear
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.systems.render.passes.render_pass import built_in
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.encoder import onto
from vitrail.systems.render.record.hooks import RenderHooks
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import blit_program
from vitrail.systems.render.record.targets import TRANSPARENT


@built_in(reads=["camera_color"], writes=["camera_color"])
def effects(context: PassContext) -> None:
    if "image" not in context.applied:
        context.applied.add("image")
        apply_effects(context, context.view.image_effects)


def apply_effects(context: PassContext, chain: Sequence[Effect]) -> None:
    """The last goes to the camera's real target if this camera finishes the HDR picture, and else back."""
    encoder, targets, known = (
        context.encoder,
        context.targets,
        context.state.world.resources[RenderHooks].image_effects,
    )
    if not chain and "output" not in targets.bound:
        return
    region, picture = targets.region("camera_color"), targets.readable("camera_color")
    assert isinstance(picture, RenderTexture)
    context.samples = (region, 1.0) if region.texture.samples > 1 else None
    output = targets.bound.pop("output", targets.bound["camera"])
    is_bytes = output.binding.colors[0].format == "color"
    last = output._replace(dithers=is_bytes and any(each._dithers for each in chain))
    is_done = False
    for number, effect in enumerate(chain, 1):
        is_own = type(effect).render is not Effect.render
        is_done = number == len(chain) and not is_own
        result = (
            picture
            if is_done
            else context.state.pool.own(
                "effects", f"effect {'ab'[number % 2]}", context.view.rect.size, "hdr"
            )
        )
        with encoder.scope(type(effect).__name__, last if is_done else onto(result)):
            if is_own:
                _render(
                    context,
                    effect,
                    [type(each) for each in chain[:number]].count(type(effect)),
                    picture,
                    result,
                )
            else:
                next(known[kind] for kind in type(effect).__mro__ if kind in known)(context, effect, picture)
        picture, gain = result, effect._gain
        context.samples = (
            None if context.samples is None or gain is None else (region, context.samples[1] * gain)
        )
    if not is_done:
        encoder.target = last
        encoder.draw_screen("the HDR picture as it is", blit_program(picture, None, into_depth=False))
    encoder.target = targets.bound["camera"] = output


def _render(
    context: PassContext, effect: Effect, number: int, source: RenderTexture, target: RenderTexture
) -> None:
    """A subclass's own `render`. The temporaries that it gets end with it."""
    name, targets, place = type(effect).__name__, context.targets, context.place
    outer = targets.temporaries
    targets.temporaries = {"effect_source": source, "effect_target": target}
    context.place, context.history_owner = f"In the effect {name}", (type(effect), number)
    context.encoder.never_reuse()
    context.encoder.clear(Clear(TRANSPARENT, None))
    try:
        effect.render(RenderContext(context), "effect_source", "effect_target")
    except Exception as error:
        if not isinstance(error, VitrailError):
            error.add_note(f"Raised in the effect {name}.")
        raise
    for each in [each for each, texture in targets.temporaries.items() if texture not in (source, target)]:
        targets.release_temporary(each)
    targets.temporaries, context.place, context.history_owner = outer, place, None
