"""The user interface.

nodes:       a node for each widget that shows, which remembers its layout
painting:    a node's quads
searching:   the nodes under a point, and those that can have the focus
layers:      one UI's tree of nodes, and its place on the screen
interface:   all the layers, and what floats over them
following:   where the UIs that follow entities are
interaction: gives the player's input to pointer and keyboard, which send widgets their events
drawing:     all the quads, in as few draws as may be
"""

from typing import Any

from vitrail.components.ui.root import UI, UIInput
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.systems.render.renderer import RenderHooks


def install(app: BaseApp) -> None:
    app.add_system(work_widgets, "first", before="game", needs=(UI, UIInput), name="ui")
    app.world.resources[RenderHooks].overlays[UI] = _draw


def work_widgets(world: World, dt: float) -> None:
    from vitrail.systems.ui.interaction import interact

    interact(world, dt)


def _draw(encoder: Any, screen: Any) -> None:
    from vitrail.systems.ui.drawing import draw_ui

    draw_ui(encoder, screen)
