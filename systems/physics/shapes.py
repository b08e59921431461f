"""Between Vitrail's values and rapier's. A pose is seven numbers: a position, then x, y, z, w."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.collider import LAST_LAYER, Collider
from vitrail.framework.math.matrices import Floats

QUERY_BIT = 1 << (LAST_LAYER + 1)
_THINNEST = 1e-4  # a tween may take a scale through zero
_POSITION = attrgetter("position")


def isometry(pose: Iterable[float]) -> Any:
    x, y, z, i, j, k, w = map(float, pose)
    return rapier.Isometry3((x, y, z), rapier.Rotation3(w, i, j, k))


def poses_of(bodies: Iterable[Any]) -> Floats:
    """rapier has no bulk access, and its serialised poses are three times as quick to get as its tuples."""
    data = b"".join(map(rapier.Isometry3.to_bytes, map(_POSITION, bodies)))
    return np.frombuffer(data, "<f4").reshape(-1, 9)[:, [6, 7, 8, 2, 3, 4, 5]]  # after two words of header


def groups(memberships: int, layers: Iterable[int], extra: int = 0) -> Any:
    return rapier.InteractionGroups(
        rapier.Group(memberships), rapier.Group(sum(1 << each for each in layers) | extra)
    )


def shape_of(collider: Collider, scale: Iterable[float] = (1, 1, 1)) -> Any:
    """A sphere or a capsule stays round, and takes the largest scale across it."""
    factors = np.array([each if abs(each) > _THINNEST else _THINNEST for each in scale], np.float32)
    x, y, z = np.abs(factors * collider.size / 2).tolist()
    if collider._geometry is not None:
        points = np.ascontiguousarray(collider._geometry.positions * factors, np.float32)
        if collider.shape == "mesh":
            flags = (
                rapier.TriMeshFlags.DELETE_DEGENERATE_TRIANGLES
                | rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
            )
            return rapier.SharedShape.trimesh(points, collider._geometry.indices.copy(), flags)
        try:
            return rapier.SharedShape.convex_hull(points)
        except rapier.MeshConversionError:  # scaled flat, so its box will do
            pass
    if collider.shape == "sphere":
        return rapier.SharedShape.ball(max(x, y, z))
    if collider.shape == "capsule":
        return rapier.SharedShape.capsule_y(max(y - max(x, z), 0), max(x, z))
    return rapier.SharedShape.cuboid(x, y, z)


def ray(origin: Iterable[float], direction: Iterable[float]) -> Any:
    return rapier.Ray(tuple(origin), tuple(direction))


def cast_options(reach: float) -> Any:
    return rapier.ShapeCastOptions(reach, 0.0, True, True)
