"""Finding a way over the level, and agents that walk it.

A bake goes scenery → spans → regions → a Surface of triangles. `search` finds one path on that, and `flow`
the way from everywhere to one place.
"""

from vitrail.components.navigation import Agent
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World


def install(app: BaseApp) -> None:
    app.add_system(steer_agents, after="game", before="animation", needs=Agent, name="navigation")


def steer_agents(world: World, dt: float) -> None:
    from vitrail.systems.navigation.agents import walk

    walk(world, dt)
