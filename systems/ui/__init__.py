"""The user interface: laying it out, working it and drawing it."""

from typing import Any

from vitrail.components.ui import UI, Theme, UIInput
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.world import World
from vitrail.systems.render.hooks import RenderHooks


def install(app: BaseApp) -> None:
    app.world.resources.add(Theme())
    app.add_system(work_widgets, "first", before="game", needs=(UI, UIInput), name="ui")
    app.world.resources[RenderHooks].overlays[UI] = _draw


def work_widgets(world: World, dt: float) -> None:
    from vitrail.systems.ui.interaction import interact

    interact(world, dt)


def _draw(encoder: Any, screen: Any) -> None:
    from vitrail.systems.ui.drawing import draw_ui

    draw_ui(encoder, screen)
