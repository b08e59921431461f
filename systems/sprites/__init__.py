"""Sprites, flipbooks and labels in the world."""

from typing import Any

from vitrail.components.sprites import Flipbook, Sprite, WorldLabel
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.sprites.flipbooks import turn_flipbooks


def install(app: BaseApp) -> None:
    app.add_system(turn_flipbooks, "last", after="game", needs=Flipbook, name="sprites")
    extractors = app.world.resources[Scene].extractors
    extractors[Sprite] = lambda world, scene: _renderer(world, scene).sprites(world.resources[Storage])
    extractors[WorldLabel] = lambda world, scene: _renderer(world, scene).labels(world.resources[Storage])


def _renderer(world: World, scene: Any) -> Any:
    from vitrail.systems.sprites.drawing import SpriteRenderer

    return resource_or_new(world.resources, SpriteRenderer, scene, world.resources)
