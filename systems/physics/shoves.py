"""What happens when a body runs into a Character: they share their momentum."""

from typing import NamedTuple

from vitrail.framework.math.vec3 import Vec3

BRAKING = 10.0  # metres a second that a Character loses of a knock in each second
_LEAST_KNOCK = 0.5  # metres a second. It stands firm against a lighter body that would give it less
_LEAST_SHARE = 0.3  # of a push that must lie along a way in which it is free to move


class Shove(NamedTuple):
    """A body's contact with a Character, which rapier was kept from solving."""

    character: int
    collider: int
    body: int
    point: Vec3
    normal: Vec3  # towards the Character
    depth: float  # of their overlap, once the body has made its step
    bounce: float


class Stance(NamedTuple):
    """How a Character meets bodies in one step."""

    mass: float
    knockback: Vec3
    free: Vec3  # 1 for each axis that is not locked
    is_grounded: bool
    ground: int  # the body that it rides, which it never holds back; or 0
    pinned_by: list[int]  # the bodies that have driven it into scenery, and so are stopped by it

    def way(self, normal: Vec3) -> Vec3:
        """The part of a push that can move it."""
        return normal * self.free * (1, not (self.is_grounded and normal.y < 0.7), 1)

    def gives_way(self, body: int, mass: float, normal: Vec3, speed: float) -> bool:
        if body in self.pinned_by or self.way(normal).length < _LEAST_SHARE:
            return False
        is_hard = speed * mass > _LEAST_KNOCK * (mass + self.mass)
        return mass >= self.mass or is_hard or (speed > 0 and self.knockback.dot(normal) > 0)
