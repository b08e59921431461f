"""Clips that move entities, and the skins and morphs that bend their meshes."""

from typing import Any

from vitrail.components.animation import Animator
from vitrail.components.morph import Morph
from vitrail.components.skin import Skin
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.systems.render.hooks import RenderHooks


def install(app: BaseApp) -> None:
    app.add_system(animate, after="game", needs=Animator, name="animation")
    app.world.resources[RenderHooks].deformers[Skin, Morph] = _deform


def animate(world: World, dt: float) -> None:
    from vitrail.systems.animation.playing import AnimationState

    resource_or_new(world.resources, AnimationState, world).advance(world, dt)


def _deform(world: World, scene: Any, keys: Any) -> Any:
    from vitrail.systems.animation.skinning import Skinning

    return resource_or_new(world.resources, Skinning, world.resources[Storage], scene.matrices).deform(
        scene, keys
    )
