"""What a Character can stand on, and what it runs into, among the colliders that are near it."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from vitrail.components.physics.backend import SKIN, SLIDE_GAP, Bump, Sweeper
from vitrail.components.ray import Hit
from vitrail.framework.math.vec3 import Vec3

LEVEL, UP, DOWN, ZERO = Vec3(1, 0, 1), Vec3(0, 1, 0), Vec3(0, -1, 0), Vec3()
MOST_LIFT = 10 * SKIN  # how far above a steep face it may be while it keeps SKIN from it


class Footing(NamedTuple):
    ground: int  # an entity
    place: Vec3  # of the character, standing there
    height: float  # of the point that it stands on


class NearbyGeometry:
    def __init__(self, sweeper: Sweeper, max_slope: float) -> None:
        self.sweeper = sweeper
        self._least_level = math.cos(max_slope) - 1e-3  # the Y of a walkable normal

    def is_steep(self, normal: Vec3) -> bool:
        return normal.y < self._least_level

    def slide(self, place: Vec3, by: Vec3, passing: Collection[int] = ()) -> tuple[Vec3, list[Bump]]:
        """It goes through the entities in `passing`."""
        end, bumps = self.sweeper.slide(place, by, passing)
        if bumps:
            return end, [each._replace(normal=self._normal(each, each.place)) for each in bumps]
        if not passing and (length := by.length) > SLIDE_GAP:
            # Now and then a slide misses a face that it starts beside, and ends inside it.
            missed = self._cast(place, by / length, length)
            if missed is not None and by.dot(missed.normal) < -SLIDE_GAP:
                gone = by * max(missed.distance / length + SLIDE_GAP / by.dot(missed.normal), 0)
                return place + gone, [
                    Bump(missed.entity, missed.point, missed.normal, place + gone, by - gone)
                ]
        return end, bumps

    def freed(self, place: Vec3) -> Vec3:
        """Out of whatever has moved into it, but for dynamic bodies: a step moves those out of it."""
        passing = {each.entity for each in self.sweeper.solids if each.kind == "dynamic"}
        return self.sweeper.slide(place, ZERO, passing)[0]

    def footing(self, place: Vec3, reach: float, is_climbing: bool = False) -> Footing | None:
        """What it would stand on, no more than `reach` lower."""
        below = self._cast(place, DOWN, reach + MOST_LIFT)
        if below is None:
            return None
        drop = below.distance - SKIN / max(below.normal.y, SKIN / MOST_LIFT)
        if drop > reach:
            return None
        support = below if self._is_walkable(below) else self._wedge(place + DOWN * below.distance, below)
        if support is None or (is_climbing and support is not below and self._is_walkable(support)):
            return None  # the foot of a steep slope may be landed on, but not climbed
        # Lifted clear of a steep face, it could walk a little nearer, be lifted again, and so climb it.
        lift = 0.0 if self.is_steep(below.normal) else SKIN / 2
        return Footing(support.entity, place + DOWN * max(drop, -lift), support.point.y)

    def _cast(self, place: Vec3, way: Vec3, reach: float) -> Hit | None:
        if (hit := self.sweeper.cast(place, way, reach)) is None:
            return None
        normal = self._normal(hit, place + way * hit.distance)
        return hit if normal is hit.normal else replace(hit, normal=normal)

    def _normal(self, hit: Hit | Bump, place: Vec3) -> Vec3:
        """A sweep's normal is now and then far out, and a ray's is not. So on a steep face, ask rays."""

        def face_at(point: Vec3) -> Vec3 | None:
            way = point - place
            found = self.sweeper.ray(place, way.normalized(), way.length + SKIN)
            return found[1] if found is not None and found[0] > way.length - SKIN else None

        point, normal = hit.point, hit.normal
        if normal.y > 0.9999 or (face := face_at(point)) is None or not self.is_steep(face):
            return normal
        # On an edge the sweep is right, so the face must go on in the direction that the sweep leans.
        beyond = face_at(point + (normal - face * normal.dot(face)).normalized() * 2 * SKIN)
        return face if beyond is not None and beyond.dot(face) > 0.999 else normal

    def _is_walkable(self, contact: Hit) -> bool:
        """On an edge a round foot leans, so what counts there is the surface just beyond the edge."""
        if not self.is_steep(contact.normal) or contact.normal.y < 0.05:
            return not self.is_steep(contact.normal)
        inwards = -(contact.normal * LEVEL).normalized()
        above = contact.point + inwards * 0.02 + (0, 0.05, 0)
        if self.sweeper.ray(above - inwards * 0.04, inwards, 0.04):
            return False  # the face goes on up, so this is no edge
        found = self.sweeper.ray(above, DOWN, 0.075)
        return found is not None and not self.is_steep(found[1])

    def _wedge(self, place: Vec3, first: Hit) -> Hit | None:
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


def along(motion: Vec3, normal: Vec3) -> Vec3:
    """Without the part that goes into a face."""
    return motion - normal * min(motion.dot(normal), 0.0)
