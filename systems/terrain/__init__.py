"""Terrain: its collider, and its levels of detail."""

from typing import Any

import numpy as np

from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import (
    Collider,
    ColliderSources,
    height_field_of,
    options_of,
    terrain_collider,
)
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.terrain import Terrain
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.maps.height_field import HeightField
from vitrail.framework.reflection.data import SettleHooks
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.render.extract.scene import Scene

_TALLEST = 1.5  # metres from the ground to the middle of what stands on it


@register_type(role="runtime")
class FittedTerrains(set[int]):
    """A resource, while there are any: the entities whose Colliders go when their Terrains do."""


def install(app: BaseApp) -> None:
    needs = Terrain, FittedTerrains
    app.add_system(fit_colliders, "fixed", after="game", before="physics", needs=needs, name="terrain")
    app.world.resources[ColliderSources].update(dict.fromkeys(needs, fit_colliders))
    app.world.resources[SettleHooks].append(_track_terrains)
    app.world.resources[Scene].extractors[Terrain] = _extract


def _track_terrains(world: World) -> None:
    """Remove the Colliders of those that have gone, and note those that are there."""
    if Terrain not in world.resources[Storage].database.classes and FittedTerrains not in world.resources:
        return
    terrains, fitted = dict(world.query(Terrain)), resource_or_new(world.resources, FittedTerrains)
    for entity in sorted(fitted.difference(terrains)):
        if world.has(entity, Collider) and world.get(entity, Collider).shape == "terrain":
            world.remove(entity, Collider)
    fitted.clear()
    fitted.update(terrains)
    if not fitted:
        world.resources.remove(FittedTerrains)


def fit_colliders(world: World, dt: float = 0.0) -> None:
    """A Collider that the game gave it lends its options, such as friction."""
    _track_terrains(world)
    for entity, (terrain,) in list(world.query(Terrain)):
        field, now = hidden_fields(Terrain).field.stored(terrain), None
        if world.has(entity, Collider):
            now = world.get(entity, Collider)
        if terrain.solid and (now is None or height_field_of(now) is not field):
            world.add(entity, terrain_collider(field, options_of(now)))
            if now is not None and (old := height_field_of(now)) is not None:
                _lift(world, world.get(entity, Transform).world_matrix, old, field)
        elif not terrain.solid and now is not None and now.shape == "terrain":
            world.remove(entity, Collider)


def _lift(world: World, matrix: Any, old: HeightField, new: HeightField) -> None:
    """What stands on ground that has risen goes up with it, or it would fall through."""
    storage = world.resources[Storage]
    for block in (*storage.blocks(Transform, Character), *storage.blocks(Transform, RigidBody)):
        positions = block.read(Transform.position)
        in_world, ups = positions.astype(float), np.tile([0.0, 1.0, 0.0], (len(block), 1))
        for row in np.flatnonzero(block.read(PARENT)).tolist() if block.linked else ():
            above = matrix_above(storage, int(block.read(ENTITY)[row]))
            in_world[row], ups[row] = above[:3] @ (*positions[row], 1), np.linalg.pinv(above[:3, :3])[:, 1]
        x, y, z = (inverse := np.linalg.pinv(matrix))[:3, :3] @ in_world.T + inverse[:3, 3:]
        before, now = (matrix[1, 1] * (each.at(x, z)[0] - y) for each in (old, new))  # above each one
        rises = (
            (now > before)
            & (before < 0.1)
            & (now > -_TALLEST)
            & (np.divide(new.size, 2) >= np.abs([x, z]).T).all(axis=1)
        )
        rises &= Character in block.types or block.read(RigidBody.kind) == "dynamic"
        if rises.any():
            positions[rises] += ups[rises] * ((now - before)[rises, None] + 0.02)
            block.mark_written(Transform.position)


def _extract(world: World, scene: Any) -> Any:
    from vitrail.systems.terrain.drawing import TerrainRenderer

    return resource_or_new(world.resources, TerrainRenderer).extract(world, scene.cache)
