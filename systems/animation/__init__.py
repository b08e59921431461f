"""Clips that move entities, and the skins and morphs that bend their meshes.

Joints are ordinary entities, so rigid and skinned animation share one path, and anything can ride on a joint
or steer one.
"""

from typing import Any

from vitrail.components.animation.animator import Animator
from vitrail.components.animation.constraints import LookAt, Reach
from vitrail.components.animation.traces import Constrained, Flashing, RootDriven
from vitrail.components.morph import Morph
from vitrail.components.skin import Skin
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.systems.render.extract.scene import Scene


def install(app: BaseApp) -> None:
    app.add_system(animate, after="game", needs=(Animator, RootDriven), name="animation")
    app.add_system(
        constrain, after=("game", "animation"), needs=(Reach, LookAt, Constrained), name="constraints"
    )
    app.add_system(end_flashes, "last", after="game", needs=Flashing, name="flashes")
    app.world.resources[Scene].deformers[Skin, Morph] = _deform


def animate(world: World, dt: float) -> None:
    from vitrail.systems.animation.playing import AnimationState

    resource_or_new(world.resources, AnimationState, world).advance(world, dt)


def constrain(world: World, dt: float) -> None:
    from vitrail.systems.animation.constraining import Constraints

    resource_or_new(world.resources, Constraints, world.resources[Storage]).solve(world)


def end_flashes(world: World, dt: float) -> None:
    from vitrail.systems.animation.looks import count_down_flashes

    count_down_flashes(world, dt)


def _deform(world: World, scene: Any, keys: Any) -> Any:
    from vitrail.systems.animation.skinning import Skinning

    skinning = resource_or_new(world.resources, Skinning, world.resources[Storage], scene.matrices)
    return skinning.deform(scene, keys)
