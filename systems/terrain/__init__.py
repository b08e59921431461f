"""Terrain: its collider, and its levels of detail."""

from typing import TYPE_CHECKING, Any

import numpy as np

from vitrail import Character, Collider, RigidBody, Terrain, Transform, World, register_type
from vitrail.components.terrain import HIDDEN, collider_for, ground_of
from vitrail.extend import (
    Extraction,
    SettleHooks,
    add_collider_source,
    add_renderables,
    blocks,
    parent_matrix,
)
from vitrail.framework.maps.height_field import HeightField

if TYPE_CHECKING:
    from vitrail import App

_TALLEST = 1.5  # metres from the ground to the middle of what stands on it


@register_type(role="runtime")
class FittedTerrains(set[int]):
    """A resource, while there are any: the entities whose Colliders go when their Terrains do."""


def install(app: "App") -> None:
    add_collider_source(app, _fit_colliders, needs=(Terrain, FittedTerrains), name="terrain")
    app.world.resources[SettleHooks].append(_track_terrains)
    add_renderables(app, _batches, needs=Terrain)


def _track_terrains(world: World) -> None:
    """Remove the Colliders of those that have gone, and note those that are there."""
    terrains = FittedTerrains(dict(world.query(Terrain)))
    before = world.resources.remove(FittedTerrains) if FittedTerrains in world.resources else set()
    for entity in sorted(before - terrains):
        if world.has(entity, Collider) and world.get(entity, Collider).shape == "terrain":
            world.remove(entity, Collider)
    if terrains:
        world.resources.add(terrains)


def _fit_colliders(world: World) -> None:
    """A Collider that the game gave it lends its options, such as friction."""
    _track_terrains(world)
    for entity, (terrain,) in list(world.query(Terrain)):
        now = world.get(entity, Collider) if world.has(entity, Collider) else None
        field, old = HIDDEN.field.stored(terrain), ground_of(now)
        if terrain.solid and old is not field:
            world.add(entity, collider_for(terrain, now))
            if old is not None:
                _lift(world, world.get(entity, Transform).world_matrix, old, field)
        elif not terrain.solid and old is not None:
            world.remove(entity, Collider)


def _lift(world: World, matrix: Any, old: HeightField, new: HeightField) -> None:
    """What stands on ground that has risen goes up with it, or it would fall through."""
    for block in (*blocks(world, Transform, Character), *blocks(world, Transform, RigidBody)):
        positions = block.read(Transform.position)
        in_world, ups = positions.astype(float), np.tile([0.0, 1.0, 0.0], (len(block), 1))
        for row in np.flatnonzero(block.parents).tolist():
            above = parent_matrix(world, int(block.entities[row]))
            in_world[row], ups[row] = above[:3] @ (*positions[row], 1), np.linalg.pinv(above[:3, :3])[:, 1]
        x, y, z = (inverse := np.linalg.pinv(matrix))[:3, :3] @ in_world.T + inverse[:3, 3:]
        before, now = (matrix[1, 1] * (each.at(x, z)[0] - y) for each in (old, new))  # above each one
        is_within_rim = (np.divide(new.size, 2) >= np.abs([x, z]).T).all(axis=1)
        rises = is_within_rim & (now > before) & (before < 0.1) & (now > -_TALLEST)
        rises &= Character in block.types or block.read(RigidBody.kind) == "dynamic"
        if rises.any():
            positions[rises] += ups[rises] * ((now - before)[rises, None] + 0.02)
            block.mark_written(Transform.position)


def _batches(world: World, extraction: Extraction) -> Any:
    from vitrail.systems.terrain.drawing import terrain_batches

    return terrain_batches(world, extraction)
