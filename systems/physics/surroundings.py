"""The colliders around one Character, copied for one step, and its shape tried among them.

rapier sweeps shapes in single precision, and its error grows with the size of what is hit: on a box
of 1,000 m it can be a quarter of a metre. So a Character never meets a large shape whole. It meets the
nearby part of a box, and a mesh or a hull whose triangles have been cut small. For the same
reason, every place here is measured from an origin that is near the Character.
"""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rapier

from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.ray import Hit
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier_world import ColliderRecord, RapierWorld
from vitrail.systems.physics.shapes import (
    cast_options,
    cropped_box,
    finely_cut,
    grown,
    isometry,
    ray,
    shifted,
    triangle_mesh,
    upward_triangles,
    vec,
)

SKIN = 0.01  # the gap that it keeps from the ground
LEVEL, UP, DOWN = Vec3(1, 0, 1), Vec3(0, 1, 0), Vec3(0, -1, 0)
# The gap that a slide keeps. It is less than SKIN, so that a level slide never grazes a level floor.
_SLIDE_GAP = 0.008
_MOST_LIFT = 10 * SKIN  # how far above a steep face it may be while it keeps SKIN from it
_ONCOMING = 0.5  # metres a second
_LARGE = 64.0  # metres. A sweep against a smaller shape needs no second look
_MOST_ERROR = 2.0  # metres, in a sweep against the largest shapes


class Footing(NamedTuple):
    ground: int  # an entity
    place: Vec3  # of the character, standing there
    height: float  # of the point that it stands on


class Bump(NamedTuple):
    """Something that a slide ran into."""

    entity: int
    normal: Vec3
    place: Vec3  # of the character, then
    remaining: Vec3  # of the slide


class _Contact(NamedTuple):
    entity: int
    distance: float
    point: Vec3
    normal: Vec3


class Surroundings:
    """It holds whatever the shape could touch within `reach` of `pose`. With `is_forced`, only scenery."""

    def __init__(
        self,
        physics: RapierWorld,
        solid: ColliderRecord,
        origin: Vec3,
        pose: Any,
        reach: float,
        max_slope: float,
        is_forced: bool = False,
    ) -> None:
        self._physics, self._shape, self._rotation = physics, solid.live.shape, pose.rotation
        self._least_level = math.cos(math.radians(max_slope)) - 1e-3  # the Y of a walkable normal
        self._controller = rapier.KinematicCharacterController(
            offset=rapier.CharacterLength.absolute(_SLIDE_GAP)
        )
        self._controller.autostep = self._controller.snap_to_ground = None
        self._controller.max_slope_climb_angle = self._controller.min_slope_slide_angle = math.radians(
            max_slope
        )
        self._among, self._origin = physics.met_by(solid), origin

        bounds = grown(self._shape.compute_aabb(pose), reach + 2 * _MOST_LIFT)
        in_world = (
            grown(self._shape.compute_aabb(shifted(pose, origin)), reach + 2 * _MOST_LIFT)
            if any(origin)
            else bounds
        )
        colliders = rapier.ColliderSet()
        self._entities: dict[Any, int] = {}
        for each in physics.solids_in(in_world, self._among):
            if is_forced and physics.is_mover(each.entity):
                continue
            at = shifted(each.live.position, -origin)
            stand_in = (
                self._top_beneath(each, at, pose, bounds)
                if each.collider.one_way
                else _stand_in(each, at, bounds)
            )
            if stand_in is not None:
                self._entities[colliders.insert(stand_in)] = each.entity
        self._queries = _queries_of(colliders)

    def _top_beneath(self, solid: ColliderRecord, at: Any, pose: Any, bounds: Any) -> Any:
        """Of a one-way collider, the nearby triangles that face up and that the shape is wholly above."""
        if (triangles := solid.tops) is None:
            triangles = solid.tops = upward_triangles(solid.live.shape)
        local = at.inverse()
        centre, radius = vec(local.transform_point(bounds.center)), vec(bounds.half_extents).length
        away = triangles - np.array(centre)
        near = triangles[((away.min(axis=1) < radius) & (away.max(axis=1) > -radius)).all(axis=1)]
        kept = [each for each in near if _is_above(self._shape, local * pose, each)]
        if not kept:
            return None
        shape = triangle_mesh(np.concatenate(kept), np.arange(3 * len(kept), dtype=np.uint32).reshape(-1, 3))
        return rapier.Collider.new(shape).position(at).build()

    def is_steep(self, normal: Vec3) -> bool:
        return normal.y < self._least_level

    def slide(self, place: Vec3, by: Vec3, passing: Collection[int] = ()) -> tuple[Vec3, list[Bump]]:
        """It goes through the entities in `passing`."""
        among = rapier.QueryFilter.new()
        if passing:
            among = among.predicate(lambda handle, _: self._entities[handle] not in passing)
        end, hits = self._slide_in(self._queries, among, place, by)
        bumps = []
        for each in hits:
            then = place + vec(each.translation_applied)
            normal = self._normal(each.hit, then)
            bumps.append(Bump(self._entities[each.handle], normal, then, vec(each.translation_remaining)))
        if not hits and not passing and by.length > _SLIDE_GAP:
            # Now and then a slide misses a face that it starts beside, and ends inside it.
            missed = self._cast(place, by.normalized(), by.length)
            if missed is not None and by.dot(missed.normal) < -_SLIDE_GAP:
                gone = by * max(missed.distance / by.length + _SLIDE_GAP / by.dot(missed.normal), 0)
                return place + gone, [Bump(missed.entity, missed.normal, place + gone, by - gone)]
        return end, bumps

    def freed(self, place: Vec3) -> Vec3:
        """Out of whatever has moved into it, but for dynamic bodies: rapier moves those out of it."""
        return self.slide(place, Vec3(), set(filter(self._physics.is_dynamic, self._entities.values())))[0]

    def footing(self, place: Vec3, reach: float, is_climbing: bool = False) -> Footing | None:
        """What it would stand on, no more than `reach` lower."""
        below = self._cast(place, DOWN, reach + _MOST_LIFT)
        if below is None:
            return None
        drop = below.distance - SKIN / max(below.normal.y, SKIN / _MOST_LIFT)
        if drop > reach:
            return None
        support = below if self._is_walkable(below) else self._wedge(place + DOWN * below.distance, below)
        if support is None or (is_climbing and support is not below and self._is_walkable(support)):
            return None  # the foot of a steep slope may be landed on, but not climbed
        # Lifted clear of a steep face, it could walk a little nearer, be lifted again, and so climb it.
        lift = 0.0 if self.is_steep(below.normal) else SKIN / 2
        return Footing(support.entity, place + DOWN * max(drop, -lift), support.point.y)

    def beside(self, place: Vec3) -> list[int]:
        """The entities that it all but touches."""
        options, found = rapier.ShapeCastOptions(SKIN, 3 * SKIN, True, False), []
        among, pose = rapier.QueryFilter.new(), self._at(place)
        while hit := self._queries.cast_shape(pose, DOWN, self._shape, options, among):
            found.append(self._entities[hit[0]])
            among = among.predicate(lambda handle, _: self._entities[handle] not in found)
        return found

    def push(self, place: Vec3, by: Vec3, mass: float) -> None:
        """Shove the dynamic bodies that are in the way of a slide. These are the real ones, not copies."""
        world, queries = self._physics.world, self._physics.queries()
        among = self._among.exclude_fixed().exclude_kinematic()
        _, hits = self._slide_in(queries, among, place + self._origin, by)
        hits = [each for each in hits if not self._is_oncoming(each)]
        self._controller.solve_character_collision_impulses(
            FIXED_DT, world.rigid_bodies, world.colliders, queries, self._shape, None, mass, hits, among
        )

    def _is_oncoming(self, hit: Any) -> bool:
        """Such a body does the pushing."""
        body = self._physics.bodies.get(self._physics.by_handle[hit.handle].owner)
        velocity = Vec3() if body is None else vec(body.velocity_at_point(hit.hit.witness1))
        return velocity.dot(vec(hit.hit.normal1)) > _ONCOMING

    def _slide_in(self, queries: Any, among: Any, place: Vec3, by: Vec3) -> tuple[Vec3, list[Any]]:
        hits: list[Any] = []
        # rapier would carry it by a platform's velocity times the first argument.
        moved = self._controller.move_shape(
            1e-12, None, None, queries, self._shape, self._at(place), tuple(by), among, hits.append
        )
        return place + vec(moved.translation), hits

    def _at(self, place: Vec3) -> Any:
        return rapier.Isometry3(tuple(place), self._rotation)

    def _cast(self, place: Vec3, direction: Vec3, reach: float) -> _Contact | None:
        """To a true touch. Asked to keep a gap, rapier may miss what is already that near."""
        options = rapier.ShapeCastOptions(reach, 0.0, False, True)
        found = self._queries.cast_shape(self._at(place), tuple(direction), self._shape, options)
        if found is None:
            return None
        handle, hit = found
        normal = self._normal(hit, place + direction * hit.time_of_impact)
        return _Contact(self._entities[handle], hit.time_of_impact, vec(hit.witness1), normal)

    def _normal(self, hit: Any, place: Vec3) -> Vec3:
        """A sweep's normal is now and then far out, and a ray's is not. So on a steep face, ask rays."""

        def face_at(point: Vec3) -> Vec3 | None:
            way = point - place
            found = self._queries.cast_ray_and_get_normal(
                ray(place, way.normalized()), way.length + SKIN, True
            )
            is_there = found is not None and found[1].time_of_impact > way.length - SKIN
            return vec(found[1].normal) if is_there else None

        point, normal = vec(hit.witness1), vec(hit.normal1)
        if normal.y > 0.9999 or (face := face_at(point)) is None or not self.is_steep(face):
            return normal
        # On an edge the sweep is right, so the face must go on in the direction that the sweep leans.
        beyond = face_at(point + (normal - face * normal.dot(face)).normalized() * 2 * SKIN)
        return face if beyond is not None and beyond.dot(face) > 0.999 else normal

    def _is_walkable(self, contact: _Contact) -> bool:
        """On an edge a round foot leans, so what counts there is the surface just beyond the edge."""
        if not self.is_steep(contact.normal) or contact.normal.y < 0.05:
            return not self.is_steep(contact.normal)
        inwards = -(contact.normal * LEVEL).normalized()
        above = contact.point + inwards * 0.02 + (0, 0.05, 0)
        if self._queries.cast_ray(ray(above - inwards * 0.04, inwards), 0.04, True):
            return False  # the face goes on up, so this is no edge
        found = self._queries.cast_ray_and_get_normal(ray(above, DOWN), 0.075, True)
        return found is not None and not self.is_steep(vec(found[1].normal))

    def _wedge(self, place: Vec3, first: _Contact) -> _Contact | None:
        """What stops it from sliding down the steep face that it touches: a floor, or other steep faces."""
        contact, downhill = first, along(DOWN, first.normal)
        for _ in range(2):  # down the face, and then down the crease between two faces
            place += contact.normal * (SKIN / 10)
            found = self._cast(place, downhill.normalized(), 2 * SKIN)
            if found is None or self._is_walkable(found):
                return found
            place, contact = place + downhill.normalized() * found.distance, found
            crease = first.normal.cross(found.normal).normalized()
            is_opposite = (first.normal * LEVEL).dot(found.normal) < 0
            if is_opposite and (crease * LEVEL).length >= self._least_level:
                return first
            downhill = crease * -crease.y
        return first  # a third face closes the crease


def cast_shape(
    physics: RapierWorld, shape: Any, pose: Any, way: Vec3, reach: float, among: Any
) -> Hit | None:
    """A game's own sweep. Where it ends beside a large shape, its last part is done again on stand-ins."""
    found = physics.queries().cast_shape(pose, tuple(way), shape, cast_options(reach + _MOST_ERROR), among)
    if found is None:
        return None
    solid, hit, start = physics.by_handle[found[0]], found[1], 0.0
    bounds = grown(shape.compute_aabb(shifted(pose, way * hit.time_of_impact)), _MOST_ERROR)
    near = physics.solids_in(bounds, among) if hit.time_of_impact else []
    if any((each.collider.size * each.scale).length > _LARGE for each in near):
        colliders, back = rapier.ColliderSet(), max(hit.time_of_impact - _MOST_ERROR, 0.0)
        solids = {colliders.insert(_stand_in(each, each.live.position, bounds)): each for each in near}
        options = cast_options(2 * _MOST_ERROR)
        if again := _queries_of(colliders).cast_shape(shifted(pose, way * back), tuple(way), shape, options):
            solid, hit, start = solids[again[0]], again[1], back
    far = start + hit.time_of_impact
    return Hit(EntityId(solid.entity), vec(hit.witness1), vec(hit.normal1), far) if far <= reach else None


def _queries_of(colliders: Any) -> Any:
    bodies = rapier.RigidBodySet()
    queries = rapier.QueryPipeline(rapier.BroadPhaseBvh(), rapier.NarrowPhase(), bodies, colliders)
    queries.update(bodies, colliders)
    return queries


def along(motion: Vec3, normal: Vec3) -> Vec3:
    """Without the part that goes into a face."""
    return motion - normal * min(motion.dot(normal), 0.0)


def _is_above(shape: Any, pose: Any, triangle: Any) -> bool:
    """Whether all of a shape is on the upper side of a triangle's plane, or all but a hair."""
    a, b, c = (Vec3(*each) for each in triangle.tolist())
    turn = Quat.looking((b - a).cross(c - a))  # whose -Z is the normal
    seen = shape.compute_aabb(isometry((*a, *turn)).inverse() * pose)
    return bool(vec(seen.maxs).z < SKIN)


def _stand_in(solid: ColliderRecord, pose: Any, bounds: Any) -> Any:
    shape = solid.live.shape
    if solid.collider.shape == "box":
        shape, pose = cropped_box(shape, pose, bounds)
    elif solid.collider.shape in ("mesh", "convex"):
        shape = solid.fine_shape = solid.fine_shape or finely_cut(shape)
    return rapier.Collider.new(shape).position(pose).build()
