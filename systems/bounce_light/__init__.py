"""Light that bounces. docs/bounced_light.md says how it works.

scenery:   which entities light meets, and when they have changed
ray_scene: those as tables that a shader traces rays through, with bvh and swatches
grids:     where the probes are
probes:    their textures, and the passes that fill them
schedule:  which probes each frame brings up to date
updates:   sees what has changed, and tells the schedule
"""

from typing import TYPE_CHECKING

from vitrail.components.environment import Environment
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.errors import ArgumentError
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.state import IndirectLight
from vitrail.systems.render.renderer import BetweenFrames, RenderHooks

if TYPE_CHECKING:
    from vitrail.systems.bounce_light.updates import BounceLight


def install(app: BaseApp) -> None:
    app.world.resources[RenderHooks].indirect_light = _update


def settle_light(app: BaseApp) -> None:
    """Finish now what `Environment.bounce_light` would do over the next seconds. No system runs."""
    if not isinstance(app, BaseApp):
        raise ArgumentError(f"settle_light takes the App, not a {type(app).__name__}.")
    resources = app.world.resources
    if not resources[Environment].bounce_light:
        raise ArgumentError(
            "There is no light to settle. Set world.resources[Environment].bounce_light = True."
        )
    resources[BetweenFrames].run(lambda encoder: _light(encoder).settle(encoder))


def _update(encoder: Encoder) -> IndirectLight | None:
    resources = encoder.state.world.resources
    if resources[Environment].bounce_light:
        return _light(encoder).update(encoder)
    if encoder.state.indirect_light is not None:
        resources.remove(type(_light(encoder)))
    return None


def _light(encoder: Encoder) -> "BounceLight":
    from vitrail.systems.bounce_light.updates import BounceLight

    state = encoder.state
    if state.has_failed:  # work that it counts as done may never have been drawn
        state.has_failed = False
        return state.world.resources.add(BounceLight())
    return resource_or_new(state.world.resources, BounceLight)
