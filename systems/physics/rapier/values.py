"""Between Vitrail's values and rapier's."""

from collections.abc import Iterable
from typing import Any

import rapier3d as rapier

from vitrail.framework.math.vec3 import Vec3


def isometry(pose: Iterable[float]) -> Any:
    x, y, z, i, j, k, w = map(float, pose)
    return rapier.Isometry3((x, y, z), rapier.Rotation3(w, i, j, k))


def pose_of(pose: Any) -> tuple[float, ...]:
    return *pose.translation.to_tuple(), *pose.rotation.to_tuple()


def vec(vector: Any) -> Vec3:
    return tuple.__new__(Vec3, vector.to_tuple())


def shifted(pose: Any, by: Vec3) -> Any:
    return rapier.Isometry3(tuple(vec(pose.translation) + by), pose.rotation) if any(by) else pose


def grown(bounds: Any, margin: float) -> Any:
    (a, b, c), (x, y, z) = bounds.mins.to_tuple(), bounds.maxs.to_tuple()
    return rapier.Aabb((a - margin, b - margin, c - margin), (x + margin, y + margin, z + margin))


def groups(layer: int, met: Iterable[int]) -> Any:
    return rapier.InteractionGroups(rapier.Group(1 << layer), rapier.Group(sum(map((1).__lshift__, met))))


def ray(origin: Iterable[float], direction: Iterable[float]) -> Any:
    return rapier.Ray(tuple(origin), tuple(direction))
