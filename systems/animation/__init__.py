"""Clips that move entities."""

from vitrail.components.animation import Animator
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.world import World


def install(app: BaseApp) -> None:
    app.add_system(animate, after="game", needs=Animator, name="animation")


def animate(world: World, dt: float) -> None:
    from vitrail.systems.animation.playing import AnimationState

    resource_or_new(world.resources, AnimationState, world).advance(world, dt)
