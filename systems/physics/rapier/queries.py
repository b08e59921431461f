"""A game's own rays and shapes, tried in rapier's world."""

from functools import partial
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.backend import Filter, Pose, Solid
from vitrail.components.physics.collider import Collider
from vitrail.components.ray import Hit
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.math.hull import hull_planes, ray_entry
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.systems.physics.rapier.shapes import shape_of
from vitrail.systems.physics.rapier.sweeper import RapierSweeper, queries_of, stand_in
from vitrail.systems.physics.rapier.values import groups, grown, isometry, pose_of, ray, shifted, vec
from vitrail.systems.physics.rapier.world import QUERY_LAYER, RapierWorld

_LARGE_HULL = 20.0  # metres. rapier searches for where a ray meets a hull, and errs more on a large one
_LARGE = 64.0  # metres. A sweep against a smaller shape needs no second look
_MOST_ERROR = 2.0  # metres, in a sweep against the largest shapes


class RapierQueries:
    def __init__(self, world: RapierWorld) -> None:
        self._world = world
        self.probe, self.sweeper = partial(RapierProbe, world), partial(RapierSweeper, world)

    def ray(self, start: Vec3, way: Vec3, reach: float, among: Filter) -> Hit | None:
        world = self._world
        found = world.queries().cast_ray_and_get_normal(ray(start, way), reach, True, _filter(world, among))
        if found is None:
            return None
        part, far, normal = world.by_handle[found[0]], found[1].time_of_impact, vec(found[1].normal)
        if part.solid.collider.shape == "convex" and _size(part.solid) > _LARGE_HULL:
            if part.planes is None and (hull := part.live.shape.as_convex_polyhedron()) is not None:
                part.planes = hull_planes(np.asarray(hull.points))
            if part.planes is not None:
                pose = pose_of(part.live.position)
                back = (turn := Quat(*pose[3:])).inverse()
                far, facing = ray_entry(part.planes, back * (start - pose[:3]), back * way)
                normal = turn * facing.tolist()
        return Hit(EntityId(part.solid.entity), start + way * far, normal if far else -way, far)

    def movers_near(self, entity: int) -> set[int]:
        bounds = self._world.parts[entity].live.compute_aabb()
        near = self._world.parts_in(bounds, rapier.QueryFilter.new().exclude_fixed())
        return {each.solid.owner for each in near if each.solid.is_mover}


class RapierProbe:
    def __init__(self, world: RapierWorld, collider: Collider, scale: VectorLike) -> None:
        self._world, self._shape = world, shape_of(collider, scale)
        world.queries()  # so that the poses of colliders are current too

    def cast(self, pose: Pose, way: Vec3, reach: float, among: Filter) -> Hit | None:
        """Where it ends beside a large shape, its last part is done again on stand-ins."""
        world, shape, at, chosen = self._world, self._shape, isometry(pose), _filter(self._world, among)
        found = world.queries().cast_shape(at, tuple(way), shape, _options(reach + _MOST_ERROR), chosen)
        if found is None:
            return None
        part, hit, start = world.by_handle[found[0]], found[1], 0.0
        bounds = grown(shape.compute_aabb(shifted(at, way * hit.time_of_impact)), _MOST_ERROR)
        near = world.parts_in(bounds, chosen) if hit.time_of_impact else []
        if any(_size(each.solid) > _LARGE for each in near):
            colliders, back = rapier.ColliderSet(), max(hit.time_of_impact - _MOST_ERROR, 0.0)
            parts = {colliders.insert(stand_in(each, each.live.position, bounds)): each for each in near}
            options = _options(2 * _MOST_ERROR)
            if again := queries_of(colliders).cast_shape(shifted(at, way * back), tuple(way), shape, options):
                part, hit, start = parts[again[0]], again[1], back
        far = start + hit.time_of_impact
        return (
            Hit(EntityId(part.solid.entity), vec(hit.witness1), vec(hit.normal1), far)
            if far <= reach
            else None
        )

    def overlap(self, pose: Pose, among: Filter) -> list[Solid]:
        world = self._world
        handles: list[Any] = []
        world.queries().intersect_shape(isometry(pose), self._shape, handles.append, _filter(world, among))
        return [world.by_handle[each].solid for each in handles]

    def near(self, pose: Pose, among: Filter) -> tuple[Vec3, list[Solid]]:
        bounds = self._shape.compute_aabb(isometry(pose))
        parts = self._world.parts_in(bounds, _filter(self._world, among))
        return vec(bounds.center), [each.solid for each in parts]


def _filter(world: RapierWorld, among: Filter) -> Any:
    if among.met_by:
        chosen = world.met_by(world.parts[among.met_by])
    else:
        chosen = rapier.QueryFilter.new().groups(groups(QUERY_LAYER, among.layers))
        chosen = chosen if among.triggers else chosen.exclude_sensors()
    if (accepts := among.accepts) is None:
        return chosen
    return chosen.predicate(lambda handle, _: accepts(world.by_handle[handle].solid))


def _size(solid: Solid) -> float:
    return (solid.collider.size * solid.scale).length


def _options(reach: float) -> Any:
    return rapier.ShapeCastOptions(reach, 0.0, True, True)
