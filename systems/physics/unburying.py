"""Moves Characters and bodies out of scenery that has appeared where they are.

rapier alone pushes them whichever way is shortest, which may be through the floor. A mesh is hollow to it,
so what is wholly inside a block of tiles is not pushed at all, and falls through the block.
"""

from collections.abc import Collection, Iterator
from typing import Any

from vitrail.components.maps.tile_layer import TileCollider
from vitrail.components.physics.character import Character
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier_world import ColliderRecord, RapierWorld
from vitrail.systems.physics.shapes import ray, shape_of, shifted, vec

_SHALLOW = 0.03  # metres. A smaller overlap is an ordinary contact
_GAP = 0.01  # left between it and the scenery
# Each way out, with what a metre along it counts as. Up is the least surprising, and down the most.
_WAYS = {(0, 1, 0): 1, (-1, 0, 0): 1.5, (1, 0, 0): 1.5, (0, 0, -1): 1.5, (0, 0, 1): 1.5, (0, -1, 0): 6}
_TRIES, _HALVINGS = 48, 8


def ways_out(
    world: World, physics: RapierWorld, fresh: set[int], teleported: set[int]
) -> Iterator[tuple[int, Vec3]]:
    """Each buried body or Character, and the move that frees it. `fresh` colliders are new or changed.

    One that was itself just spawned or teleported is where the game meant it to be, unless it is in tiles.
    """
    blocks = world.resources[Storage].blocks(TileCollider)
    tiles = {each for block in blocks for each in block.read(ENTITY).tolist()}
    solids = [physics.solids[each] for each in (fresh | teleported) & physics.solids.keys()]
    scenery = {
        each.entity for each in solids if physics.is_scenery(each) and each.collider.shape != "terrain"
    }
    movers = {each.owner for each in solids if tiles and physics.is_mover(each.entity)}
    for entity in sorted(movers.union(*(physics.movers_near(physics.solids[each]) for each in scenery))):
        among = tiles if entity in teleported else scenery
        if among and entity in world and not physics.is_jointed(entity):
            mover = (
                world.get(entity, Character) if entity in physics.characters else world.get(entity, RigidBody)
            )
            if (by := _Burial(physics, entity, among, tiles).way_out(mover.lock)) is not None:
                yield entity, by


class _Burial:
    """One body among some scenery. Those of `filled` are tile meshes, which are solid between their caps."""

    def __init__(
        self, physics: RapierWorld, body: int, scenery: Collection[int], filled: Collection[int]
    ) -> None:
        self._physics, self._scenery, self._filled = physics, scenery, filled
        self._parts = [
            (each, shape_of(each.collider, _shrunk(each)))
            for each in map(physics.solids.__getitem__, physics.parts(body))
            if not each.collider.trigger
        ]

    def way_out(self, lock: Collection[str]) -> Vec3 | None:
        """The least move that frees it; or None, if it is not buried or has nowhere to go."""
        if not (around := self._overlapped(Vec3()).intersection(self._scenery)):
            return None
        # Tiles are a flat world, and before or behind it there is nothing to stand on.
        depths = [self._depth_axis(each) for each in around.intersection(self._filled)]
        best, least = None, float("inf")
        for numbers, cost in _WAYS.items():
            way = Vec3(*numbers)
            if way.dot([axis in lock for axis in "xyz"]) or any(abs(way.dot(each)) > 0.7 for each in depths):
                continue
            if (far := self._clear_along(way, least / cost)) is not None:
                best, least = way * (far + _SHALLOW + _GAP), far * cost
        return best

    def _clear_along(self, way: Vec3, limit: float) -> float | None:
        first = self._parts[0][0]
        bounds, others = first.live.compute_aabb(), self._among(first, lambda each: each not in self._scenery)
        if wall := self._physics.queries().cast_ray(ray(vec(bounds.center), way), 1e9, True, others):
            limit = min(limit, wall[1])
        near, stride = 0.0, max(abs(vec(bounds.half_extents).dot(way)) / 2, _SHALLOW)
        for _ in range(_TRIES):
            if near >= limit:
                break
            if not self._overlapped(way * (far := near + stride)):
                for _ in range(_HALVINGS):
                    middle = (near + far) / 2
                    near, far = (middle, far) if self._overlapped(way * middle) else (near, middle)
                return far if far < limit else None
            near, stride = far, max(stride, far / 8)
        return None

    def _overlapped(self, by: Vec3) -> set[int]:
        physics, queries = self._physics, self._physics.queries()
        found: set[int] = set()
        for part, shape in self._parts:
            handles: list[Any] = []
            pose, among = shifted(part.live.position, by), self._among(part, lambda each: True)
            queries.intersect_shape(pose, shape, handles.append, among)
            found.update(physics.by_handle[each].entity for each in handles)
            bounds = shape.compute_aabb(pose)
            for each in physics.solids_in(bounds, among):
                if each.entity in self._filled and self._holds(part, each.entity, vec(bounds.center)):
                    found.add(each.entity)
        return found

    def _holds(self, part: ColliderRecord, tiles: int, point: Vec3) -> bool:
        axis, only = self._depth_axis(tiles), self._among(part, tiles.__eq__)
        return all(
            self._physics.queries().cast_ray(ray(point, way), 1e9, True, only) for way in (axis, -axis)
        )

    def _depth_axis(self, tiles: int) -> Vec3:
        return vec(self._physics.solids[tiles].live.position.transform_vector((0, 0, 1)))

    def _among(self, part: ColliderRecord, is_wanted: Any) -> Any:
        physics = self._physics
        return physics.met_by(part).predicate(
            lambda handle, _: (
                physics.is_scenery(solid := physics.by_handle[handle]) and is_wanted(solid.entity)
            )
        )


def _shrunk(part: ColliderRecord) -> list[float]:
    """A scale at which it is smaller by _SHALLOW on every side, and at least half its size."""
    return [
        scale * max(1 - 2 * _SHALLOW / max(abs(scale * size), 1e-9), 0.5)
        for scale, size in zip(part.scale, part.collider.size, strict=True)
    ]
