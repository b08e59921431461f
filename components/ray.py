"""Rays, and what they meet."""

from dataclasses import dataclass
from typing import NamedTuple

from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import register_type


class Ray(NamedTuple):
    origin: Vec3
    direction: Vec3  # of length 1

    def at(self, distance: float) -> Vec3:
        return self.origin + self.direction * distance


@register_type(role="runtime")
@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray or a moving shape met something."""

    entity: int
    point: Vec3
    normal: Vec3  # of length 1, facing what came
    distance: float
