"""The colliders that never move, as triangles in the world."""

import weakref
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.navigation import Agent
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider, ColliderSources, geometry_of, height_field_of
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.maps.height_field import grid_triangles
from vitrail.framework.math.hull import hull_triangles
from vitrail.framework.math.matrices import rigid

_MOST_CELLS = 1024  # along a side of a terrain
# Many entities share one hull, and a level may be baked again and again.
_hulls: weakref.WeakKeyDictionary[Collider, NDArray[np.intp]] = weakref.WeakKeyDictionary()


class StaticShape(NamedTuple):
    triangles: NDArray[Any]  # (count, 3, 3)
    is_solid: bool  # it is convex, and has an inside


def still_shapes(
    world: World, layers: Collection[int], doors: Collection[int]
) -> tuple[list[StaticShape], dict[int, list[StaticShape]]]:
    """Those at or below each door are given apart."""
    storage = world.resources[Storage]
    shapes = list[StaticShape]()
    by_door = {each: list[StaticShape]() for each in doors}
    if ColliderSources in world.resources:
        world.resources[ColliderSources].update_all(world, storage.database.classes)
    for entity, (place, collider) in sorted(world.query(Transform, Collider)):
        line = [entity, *storage.hierarchy.ancestors(entity)]
        if (door := next((each for each in line if each in by_door), None)) is not None:
            by_door[door].append(_shape(collider, place.world_matrix))
        elif (
            collider.layer in layers
            and not collider.trigger
            and not any(_moves(storage.components(each)) for each in line)
        ):
            shapes.append(_shape(collider, place.world_matrix))
    return shapes, by_door


def _moves(components: dict[type, Any]) -> bool:
    return (
        Character in components
        or Agent in components
        or (RigidBody in components and components[RigidBody].kind != "static")
    )


def _shape(collider: Collider, matrix: NDArray[Any]) -> StaticShape:
    return StaticShape(collider_triangles(collider, matrix), collider.shape not in ("mesh", "terrain"))


def collider_triangles(collider: Collider, matrix: NDArray[Any]) -> NDArray[Any]:
    """Its surface as (triangles, 3 corners, 3), placed by a world matrix. Round shapes have 24 sides."""
    linear, field, geometry = matrix[:3, :3], height_field_of(collider), geometry_of(collider)
    origin, size = linear @ collider.offset + matrix[:3, 3], np.array(collider.size)
    if field is not None:
        rows, columns = field.every(_MOST_CELLS)
        points = field.points(rows, columns)
        indices = grid_triangles(np.arange(len(rows) * len(columns)).reshape(len(rows), -1))
    elif geometry is not None and collider.shape == "mesh":
        points, indices = geometry.positions, geometry.indices
    elif geometry is not None:
        if collider not in _hulls:
            _hulls[collider] = hull_triangles(geometry.positions)
        points, indices = geometry.positions, _hulls[collider]
    elif collider.shape == "box":
        points, indices = Mesh.cube().positions * size, Mesh.cube().indices
    else:  # it stays round, as in physics
        size, linear = size * np.linalg.norm(linear, axis=0), rigid(matrix)[:3, :3]
        width = size.max() if collider.shape == "sphere" else size[::2].max()
        ball = Mesh.sphere(segments=24)
        points = ball.positions * width * 1.01 + np.sign(ball.positions) * (0, max(size[1] - width, 0) / 2, 0)
        indices = ball.indices
    return np.asarray((points @ linear.T + origin)[indices])
