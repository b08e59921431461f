"""Takes a stack's HDR picture through its image effects to the camera's real target."""

from collections.abc import Sequence

from vitrail.components.effects import ImageEffect
from vitrail.systems.render.passes.render_pass import built_in
from vitrail.systems.render.record.encoder import onto
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import blit_program


@built_in(reads=["camera_color"], writes=["camera_color"])
def effects(context: PassContext) -> None:
    context.applied.add("image")
    leave_hdr(context, context.view.image_effects)


def leave_hdr(context: PassContext, chain: Sequence[ImageEffect]) -> None:
    """Do nothing unless this camera is the one that finishes an HDR picture."""
    encoder, targets, known = context.encoder, context.targets, context.state.scene.hooks.image_effects
    if "output" not in targets.bound:
        return
    picture = targets.readable("camera_color")
    targets.bound["camera"] = output = targets.bound.pop("output")
    if not chain:
        encoder.target = output
        encoder.draw_screen("the HDR picture as it is", blit_program(picture, None, into_depth=False))
    for number, effect in enumerate(chain, 1):
        result = None
        if number < len(chain):
            result = context.state.pool.own(
                "effects", f"effect {'ab'[number % 2]}", context.view.rect.size, "hdr"
            )
        with encoder.scope(type(effect).__name__, output if result is None else onto(result)):
            next(known[kind] for kind in type(effect).__mro__ if kind in known)(context, effect, picture)
        picture = result or picture
