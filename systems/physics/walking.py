"""Moves one Character for one fixed step, after everything else has moved.

rapier slides the shape. Steps, footing and platforms are done here: its own miss steps under a
capsule, and carry a character only some of the time.
"""

import math
from typing import Any, NamedTuple

import rapier3d as rapier

from vitrail.components.character import Character
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.mirror import Mirror, Solid

_SKIN = 0.01  # the gap that it keeps from everything
_NO_TIME = 1e-12  # rapier moves a character by its platform's velocity times this
_LEVEL = Vec3(1, 0, 1)


class _Footing(NamedTuple):
    ground: Solid
    pose: Any  # of the ground, then
    place: Vec3  # of the character, standing there
    height: float  # of the point that it stands on


class _Sweeps:
    """A character's shape, tried at places in the world."""

    def __init__(self, mirror: Mirror, solid: Solid, rotation: Any, max_slope: float) -> None:
        self._mirror, self._shape, self._rotation = mirror, solid.live.shape, rotation
        self._queries, self._level = mirror.queries(), math.cos(math.radians(max_slope)) - 1e-3
        among = rapier.QueryFilter.new().exclude_sensors().exclude_rigid_body(mirror.handles[solid.entity])
        self._among = among.groups(solid.live.collision_groups)
        self._controller = rapier.KinematicCharacterController(offset=rapier.CharacterLength.absolute(_SKIN))
        self._controller.autostep = self._controller.snap_to_ground = None
        self._controller.max_slope_climb_angle = self._controller.min_slope_slide_angle = math.radians(
            max_slope
        )

    def slide(self, place: Vec3, by: Vec3, hits: list[Any], passing: Solid | None = None) -> Vec3:
        """A slide by nothing moves it out of whatever has moved into it."""
        among = self._among if passing is None else self._among.exclude_collider(passing.handle)
        moved = self._controller.move_shape(
            _NO_TIME, None, None, self._queries, self._shape, self._at(place), tuple(by), among, hits.append
        )
        return place + Vec3(*moved.translation.to_tuple())

    def footing(self, place: Vec3, reach: float) -> _Footing | None:
        options = rapier.ShapeCastOptions(reach, _SKIN, False, True)
        found = self._queries.cast_shape(self._at(place), (0, -1, 0), self._shape, options, self._among)
        if found is None or not self._is_walkable(found[1]):
            return None
        ground, hit = self._mirror.by_handle[found[0]], found[1]
        return _Footing(ground, ground.live.position, place - (0, hit.time_of_impact, 0), hit.witness1.y)

    def is_beside(self, place: Vec3, other: Solid) -> bool:
        among = self._among.predicate(lambda handle, _: handle == other.handle)
        options = rapier.ShapeCastOptions(_SKIN, 3 * _SKIN, True, False)
        return self._queries.cast_shape(self._at(place), (0, -1, 0), self._shape, options, among) is not None

    def push(self, hits: list[Any], mass: float) -> None:
        world = self._mirror.world
        self._controller.solve_character_collision_impulses(
            FIXED_DT,
            world.rigid_bodies,
            world.colliders,
            self._queries,
            self._shape,
            None,
            mass,
            hits,
            self._among,
        )

    def _at(self, place: Vec3) -> Any:
        return rapier.Isometry3(tuple(place), self._rotation)

    def _is_walkable(self, hit: Any) -> bool:
        """On an edge a round foot leans, so what counts there is the surface just beyond the edge."""
        normal = Vec3(*hit.normal1.to_tuple())
        if normal.y >= self._level or normal.y < 0.05:
            return normal.y >= self._level
        above = hit.witness1.to_tuple() - (normal * _LEVEL).normalized() * 0.02 + (0, 0.05, 0)
        found = self._queries.cast_ray_and_get_normal(
            rapier.Ray(tuple(above), (0, -1, 0)), 0.1, True, self._among
        )
        return found is not None and found[1].normal.y >= self._level


class Walker:
    def __init__(self) -> None:
        self._footing: _Footing | None = None
        self.touching: dict[int, None] = {}

    def move(self, mirror: Mirror, solid: Solid, pose: Any, character: Character, gravity: Vec3) -> Vec3:
        """Gives how far it went. `pose` is its collider's."""
        sweeps, velocity = _Sweeps(mirror, solid, pose.rotation, character.max_slope), character.velocity
        start = place = Vec3(*pose.translation.to_tuple())
        hits: list[Any] = []
        before = self._footing
        if before is not None and mirror.solids.get(before.ground.entity) is before.ground:
            now = before.ground.live.position
            if not before.pose.bitwise_equal(now):
                carried = (now * before.pose.inverse()).transform_point(tuple(place)).to_tuple() - place
                place = sweeps.slide(place, carried, [], passing=before.ground)
        place = sweeps.slide(place, Vec3(), [])

        if before is not None and character.grounded and velocity.y <= 0:
            sole = before.height - before.place.y
            place, self._footing = _stride(
                sweeps, place, velocity * _LEVEL * FIXED_DT, sole, character.step_height, hits
            )
        else:
            fall = gravity * (character.gravity_scale * FIXED_DT)
            place, velocity = sweeps.slide(place, (velocity + fall / 2) * FIXED_DT, hits), velocity + fall
            if velocity.y > 0 and any(each.hit.normal1.y < -0.5 for each in hits):
                velocity *= _LEVEL
            self._footing = sweeps.footing(place, 2 * _SKIN) if velocity.y <= 0 else None
        if self._footing is not None:
            place, velocity = self._footing.place, velocity * _LEVEL
        if hits and character.mass:
            sweeps.push(hits, character.mass)

        character.velocity, character._ground = velocity, self._footing.ground.entity if self._footing else 0
        met = [mirror.by_handle[each.handle].entity for each in hits]
        if character.grounded:
            met.append(character._ground)
        # Sliding along a wall does not hit it at every step.
        kept = (each for each in self.touching if each not in met and each in mirror.solids)
        self.touching = dict.fromkeys(
            [*met, *(each for each in kept if sweeps.is_beside(place, mirror.solids[each]))]
        )
        return place - start


def _stride(
    sweeps: _Sweeps, place: Vec3, by: Vec3, sole: float, step: float, hits: list[Any]
) -> tuple[Vec3, _Footing | None]:
    """Along the ground, and over what is in the way if that is no higher than a step."""

    def progress(end: Vec3) -> float:
        return (end - place).dot(by)

    end = sweeps.slide(place, by, hits) if by.length else place
    if step and progress(end) < 0.9 * by.dot(by):
        raised = sweeps.slide(place, Vec3(0, step, 0), [])
        top = sweeps.footing(sweeps.slide(raised, by, []), raised.y - place.y)
        is_low = top is not None and top.height <= place.y + sole + step + 1e-3
        if top is not None and is_low and progress(top.place) > progress(end) + 0.05 * by.dot(by):
            return top.place, top
    return end, sweeps.footing(end, max(step, 2 * by.length, 2 * _SKIN))
