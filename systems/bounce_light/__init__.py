"""Light that bounces. docs/bounced_light.md says how it works.

scenery:   which entities light meets, and when they have changed
ray_scene: those as tables that a shader traces rays through, with bvh and swatches
grids:     where the probes are
probes:    their textures, and the passes that fill them
schedule:  which probes each frame brings up to date
updates:   sees what has changed, and tells the schedule
"""

from vitrail.components.environment import Environment
from vitrail.framework import checks
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.resources import by_class, resource_or_new
from vitrail.framework.errors import ArgumentError
from vitrail.systems.render.hooks import RenderHooks, Surroundings
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import BetweenFrames


def install(app: BaseApp) -> None:
    app.world.resources[RenderHooks].surroundings = _update


def settle_light(app: BaseApp) -> None:
    """Finish now what `Environment.bounce_light` would do over the next seconds. No system runs."""
    resources = checks.instance("app", app, BaseApp).world.resources
    if not resources[Environment].bounce_light:
        raise ArgumentError(
            "There is no light to settle. Set world.resources[Environment].bounce_light = True."
        )
    from vitrail.systems.bounce_light.updates import BounceLight

    resources[BetweenFrames].run(lambda encoder: resource_or_new(resources, BounceLight).settle(encoder))


def _update(encoder: Encoder) -> Surroundings | None:
    resources = encoder.state.world.resources
    if not (is_on := resources[Environment].bounce_light) and encoder.state.surroundings is None:
        return None
    from vitrail.systems.bounce_light.updates import BounceLight

    if is_on:
        return resource_or_new(resources, BounceLight).update(encoder)
    by_class(resources).pop(BounceLight, None)
    return None
