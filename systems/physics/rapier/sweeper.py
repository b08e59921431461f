"""The colliders around one Character, copied for one step, and its shape tried among them.

rapier sweeps shapes in single precision, and its error grows with the size of what is hit: on a box
of 1,000 m it can be a quarter of a metre. So a Character never meets a large shape whole. It meets the
nearby part of a box, and a mesh or a hull whose triangles have been cut small. For the same
reason, every place here is measured from an origin that is near the Character.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.backend import SKIN, SLIDE_GAP, Bump, Pose
from vitrail.components.ray import Hit
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier.shapes import cropped_box, finely_cut, triangle_mesh, upward_triangles
from vitrail.systems.physics.rapier.values import grown, isometry, ray, shifted, vec
from vitrail.systems.physics.rapier.world import Part, RapierWorld

_ONCOMING = 0.5  # metres a second
_ANY = rapier.QueryFilter.new


class RapierSweeper:
    def __init__(
        self,
        world: RapierWorld,
        entity: int,
        origin: Vec3,
        body_pose: Pose,
        reach: float,
        max_slope: float,
        has_movers: bool,
    ) -> None:
        own = world.parts[entity]
        pose, shape = isometry(body_pose) * own.live.position_wrt_parent, own.live.shape
        self._world, self._shape, self._rotation, self._origin = world, shape, pose.rotation, origin
        controller = rapier.KinematicCharacterController(offset=rapier.CharacterLength.absolute(SLIDE_GAP))
        controller.autostep = controller.snap_to_ground = None
        controller.max_slope_climb_angle = controller.min_slope_slide_angle = max_slope
        self._controller, self._among, is_far = controller, world.met_by(own), any(origin)

        bounds, colliders = grown(shape.compute_aabb(pose), reach), rapier.ColliderSet()
        in_world = grown(shape.compute_aabb(shifted(pose, origin)), reach) if is_far else bounds
        self.solids = []
        self._entities: dict[Any, int] = {}
        for part in world.parts_in(in_world, self._among):
            if has_movers or not part.solid.is_mover:
                at = shifted(part.live.position, -origin) if is_far else part.live.position
                is_one_way = part.solid.collider.one_way
                copy = self._top_beneath(part, at, pose, bounds) if is_one_way else stand_in(part, at, bounds)
                if copy is not None:
                    self._entities[colliders.insert(copy)] = part.solid.entity
                    self.solids.append(part.solid)
        self._queries = queries_of(colliders)

    def _top_beneath(self, part: Part, at: Any, pose: Any, bounds: Any) -> Any:
        """Of a one-way collider, the nearby triangles that face up and that the shape is wholly above."""
        if (triangles := part.tops) is None:
            triangles = part.tops = upward_triangles(part.live.shape)
        local = at.inverse()
        centre, radius = vec(local.transform_point(bounds.center)), vec(bounds.half_extents).length
        away = triangles - np.array(centre)
        near = triangles[((away.min(axis=1) < radius) & (away.max(axis=1) > -radius)).all(axis=1)]
        kept = [each for each in near if _is_above(self._shape, local * pose, each)]
        if not kept:
            return None
        shape = triangle_mesh(np.concatenate(kept), np.arange(3 * len(kept), dtype=np.uint32).reshape(-1, 3))
        return rapier.Collider.new(shape).position(at).build()

    def slide(self, place: Vec3, by: Vec3, passing: Collection[int]) -> tuple[Vec3, list[Bump]]:
        among = (
            _ANY().predicate(lambda handle, _: self._entities[handle] not in passing) if passing else _ANY()
        )
        moved, hits = self._slide_in(self._queries, among, place, by)
        bumps = []
        for each in hits:
            met = self._entities[each.handle], vec(each.hit.witness1), vec(each.hit.normal1)
            bumps.append(Bump(*met, place + vec(each.translation_applied), vec(each.translation_remaining)))
        return place + vec(moved.translation), bumps

    def cast(self, place: Vec3, way: Vec3, reach: float) -> Hit | None:
        """To a true touch. Asked to keep a gap, rapier may miss what is already that near."""
        options, pose = rapier.ShapeCastOptions(reach, 0.0, False, True), self._at(place)
        if (found := self._queries.cast_shape(pose, tuple(way), self._shape, options)) is None:
            return None
        handle, hit = found
        return Hit(self._entities[handle], vec(hit.witness1), vec(hit.normal1), hit.time_of_impact)

    def ray(self, start: Vec3, way: Vec3, reach: float) -> tuple[float, Vec3] | None:
        found = self._queries.cast_ray_and_get_normal(ray(start, way), reach, True)
        return None if found is None else (found[1].time_of_impact, vec(found[1].normal))

    def beside(self, place: Vec3) -> list[int]:
        options, among, found = rapier.ShapeCastOptions(SKIN, 3 * SKIN, True, False), _ANY(), []
        while hit := self._queries.cast_shape(self._at(place), (0, -1, 0), self._shape, options, among):
            found.append(self._entities[hit[0]])
            among = among.predicate(lambda handle, _: self._entities[handle] not in found)
        return found

    def push(self, place: Vec3, by: Vec3, mass: float) -> None:
        """These are the real bodies, not copies."""
        raw, queries = self._world.raw, self._world.queries()
        among = self._among.exclude_fixed().exclude_kinematic()
        _, hits = self._slide_in(queries, among, place + self._origin, by)
        hits = [each for each in hits if not self._is_oncoming(each)]
        self._controller.solve_character_collision_impulses(
            FIXED_DT, raw.rigid_bodies, raw.colliders, queries, self._shape, None, mass, hits, among
        )

    def _is_oncoming(self, hit: Any) -> bool:
        """Such a body does the pushing."""
        body = self._world.bodies.get(self._world.by_handle[hit.handle].solid.owner)
        velocity = Vec3() if body is None else vec(body.velocity_at_point(hit.hit.witness1))
        return velocity.dot(vec(hit.hit.normal1)) > _ONCOMING

    def _slide_in(self, queries: Any, among: Any, place: Vec3, by: Vec3) -> tuple[Any, list[Any]]:
        hits: list[Any] = []
        # rapier would carry it by a platform's velocity times the first argument.
        moved = self._controller.move_shape(
            1e-12, None, None, queries, self._shape, self._at(place), tuple(by), among, hits.append
        )
        return moved, hits

    def _at(self, place: Vec3) -> Any:
        return rapier.Isometry3(tuple(place), self._rotation)


def stand_in(part: Part, pose: Any, bounds: Any) -> Any:
    """A collider that is the same as this one within `bounds`, and has no large face."""
    shape = part.live.shape
    if part.solid.collider.shape == "box":
        shape, pose = cropped_box(shape, pose, bounds)
    elif part.solid.collider.shape in ("mesh", "convex"):
        shape = part.fine_shape = part.fine_shape or finely_cut(shape)
    return rapier.Collider.new(shape).position(pose).build()


def queries_of(colliders: Any) -> Any:
    bodies = rapier.RigidBodySet()
    queries = rapier.QueryPipeline(rapier.BroadPhaseBvh(), rapier.NarrowPhase(), bodies, colliders)
    queries.update(bodies, colliders)
    return queries


def _is_above(shape: Any, pose: Any, triangle: Any) -> bool:
    """Whether all of a shape is on the upper side of a triangle's plane, or all but a hair."""
    a, b, c = (Vec3(*each) for each in triangle.tolist())
    turn = Quat.looking((b - a).cross(c - a))  # whose -Z is the normal
    seen = shape.compute_aabb(isometry((*a, *turn)).inverse() * pose)
    return bool(vec(seen.maxs).z < SKIN)
