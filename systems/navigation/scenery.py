"""The colliders that never move, as triangles in the world."""

from collections.abc import Collection
from typing import Any, NamedTuple

from vitrail.components.navigation import Agent
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.extend import collider_triangles, update_colliders
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math.matrices import Array


class StaticShape(NamedTuple):
    triangles: Array  # (count, 3, 3)
    is_solid: bool  # it is convex, and has an inside


def still_shapes(
    world: World, layers: Collection[int], doors: Collection[int]
) -> tuple[list[StaticShape], dict[int, list[StaticShape]]]:
    """Those at or below each door are given apart."""
    storage = world.resources[Storage]
    shapes = list[StaticShape]()
    by_door = {each: list[StaticShape]() for each in doors}
    update_colliders(world)
    for entity, (place, collider) in sorted(world.query(Transform, Collider)):
        line = [entity, *storage.hierarchy.ancestors(entity)]
        is_in_way = collider.layer in layers and not collider.trigger
        if (door := next((each for each in line if each in by_door), None)) is not None:
            by_door[door].append(_shape(collider, place.world_matrix))
        elif is_in_way and not any(_moves(storage.components(each)) for each in line):
            shapes.append(_shape(collider, place.world_matrix))
    return shapes, by_door


def _moves(components: dict[type, Any]) -> bool:
    body = components.get(RigidBody)
    return Character in components or Agent in components or (body is not None and body.kind != "static")


def _shape(collider: Collider, matrix: Array) -> StaticShape:
    return StaticShape(collider_triangles(collider, matrix), collider.shape not in ("mesh", "terrain"))
