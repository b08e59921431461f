"""Runs the effects that read the shape of the opaque scene from a G-buffer."""

from vitrail.systems.render.passes.opaque import gbuffer_draws
from vitrail.systems.render.passes.render_pass import built_in
from vitrail.systems.render.record.hooks import RenderHooks
from vitrail.systems.render.record.pass_context import PassContext


@built_in(reads=["camera_color"], writes=["camera_color"])
def screen_space(context: PassContext) -> None:
    """It fills a G-buffer for them itself, if no pass has."""
    context.applied.add("scene")
    for kind, apply in context.state.world.resources[RenderHooks].scene_effects.items():
        for effect in [each for each in context.view.camera.effects if isinstance(each, kind)][:1]:
            if "gbuffer" not in context.targets.bound:
                prepass = context.targets.open_gbuffer(holds_depth=False)._replace(output="prepass")
                with context.encoder.scope("normals and gloss", prepass):
                    context.draw(gbuffer_draws(context))
            apply(context, effect)
