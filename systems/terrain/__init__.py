"""Terrain: its collider, and its levels of detail."""

from typing import Any

from vitrail.components.physics.collider import (
    Collider,
    ColliderSources,
    height_field_of,
    options_of,
    terrain_collider,
)
from vitrail.components.terrain import Terrain
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.world import World
from vitrail.systems.render.hooks import RenderHooks


def install(app: BaseApp) -> None:
    app.add_system(fit_colliders, "fixed", after="game", before="physics", needs=Terrain, name="terrain")
    app.world.resources[ColliderSources][Terrain] = fit_colliders
    app.world.resources[RenderHooks].extractors[Terrain] = _extract


def fit_colliders(world: World, dt: float = 0.0) -> None:
    """A Collider that the game gave it lends its options, such as friction."""
    for entity, (terrain,) in list(world.query(Terrain)):
        field, now = hidden_fields(Terrain).field.stored(terrain), None
        if world.has(entity, Collider):
            now = world.get(entity, Collider)
        if terrain.solid and (now is None or height_field_of(now) is not field):
            world.add(entity, terrain_collider(field, options_of(now)))
        elif not terrain.solid and now is not None and now.shape == "terrain":
            world.remove(entity, Collider)


def _extract(world: World, scene: Any) -> Any:
    from vitrail.systems.terrain.drawing import TerrainRenderer

    return resource_or_new(world.resources, TerrainRenderer).extract(world, scene.cache)
