"""Between Vitrail's values and rapier's. A pose is seven numbers: a position, then x, y, z, w."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.collider import LAST_LAYER, Collider, geometry_of, height_field_of
from vitrail.framework.math.hull import hull_triangles
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.math.vec3 import Vec3

QUERY_BIT = 1 << (LAST_LAYER + 1)
_THINNEST = 1e-4  # a tween may take a scale through zero
_THIN = 0.02  # a hull's thickness, as a share of its length
_WIDEST_HULL, _WIDEST_POLYGON = 500.0, 5.0  # metres
_FINE_EDGE = 16.0  # metres: a sweep against a triangle this long is good to a millimetre
_MOST_PIECES = 50_000  # roughly, of one mesh that is cut finely
_POSITION = attrgetter("position")


def isometry(pose: Iterable[float]) -> Any:
    x, y, z, i, j, k, w = map(float, pose)
    return rapier.Isometry3((x, y, z), rapier.Rotation3(w, i, j, k))


def pose_of(pose: Any) -> tuple[float, ...]:
    return *pose.translation.to_tuple(), *pose.rotation.to_tuple()


def vec(vector: Any) -> Vec3:
    return tuple.__new__(Vec3, vector.to_tuple())


def shifted(pose: Any, by: Vec3) -> Any:
    return rapier.Isometry3(tuple(vec(pose.translation) + by), pose.rotation) if any(by) else pose


def up_of(collider: Any) -> Vec3:
    return vec(collider.position.transform_vector((0, 1, 0)))


def grown(bounds: Any, margin: float) -> Any:
    corner = margin, margin, margin
    return rapier.Aabb(tuple(vec(bounds.mins) - corner), tuple(vec(bounds.maxs) + corner))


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
    if (field := height_field_of(collider)) is not None:
        return rapier.SharedShape.heightfield(
            field.heights.copy(), (factors * (field.size[0], 1, field.size[1])).tolist()
        )
    if (geometry := geometry_of(collider)) is not None:
        points = np.ascontiguousarray(geometry.positions * factors, np.float32)
        if collider.shape == "mesh":
            return triangle_mesh(points, geometry.indices.copy())
        try:
            return _hull(points)
        except rapier.MeshConversionError:  # scaled flat, so its box will do
            pass
    if collider.shape == "sphere":
        return rapier.SharedShape.ball(max(x, y, z))
    if collider.shape == "capsule":
        return rapier.SharedShape.capsule_y(max(y - max(x, z), 0), max(x, z))
    return rapier.SharedShape.cuboid(x, y, z)


def _hull(points: Floats) -> Any:
    """rapier's own search is much the quicker, but takes a thin cloud of points for a flat one."""
    spread = np.linalg.svd(points - points.mean(axis=0, dtype=float), compute_uv=False)
    if spread[2] > _THIN * spread[0]:
        return rapier.SharedShape.convex_hull(points)
    used, faces = np.unique(hull_triangles(points), return_inverse=True)
    # Bodies sink centimetres into a vast hull, or into a wide face of which rapier sees only four corners.
    # Their contacts with triangles are exact.
    is_wide = np.median(np.ptp(points, axis=0)) > (_WIDEST_HULL if len(used) <= 8 else _WIDEST_POLYGON)
    build = triangle_mesh if is_wide else rapier.SharedShape.convex_mesh
    return build(points[used], faces.reshape(-1, 3).astype(np.uint32))


def triangle_mesh(points: Floats, indices: Any) -> Any:
    flags = rapier.TriMeshFlags.DELETE_DEGENERATE_TRIANGLES | rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
    return rapier.SharedShape.trimesh(points, indices, flags)


def cropped_box(shape: Any, pose: Any, bounds: Any) -> tuple[Any, Any]:
    """The shape and the pose of a smaller box, which is the same as this one within `bounds`."""
    halves, radius = vec(shape.as_cuboid().half_extents), vec(bounds.half_extents).length
    if max(halves) <= radius:
        return shape, pose
    centre = vec(pose.inverse().transform_point(bounds.center))
    kept = [min(half, radius) for half in halves]
    middle = [
        min(max(at, own - half), half - own) for at, half, own in zip(centre, halves, kept, strict=True)
    ]
    return rapier.SharedShape.cuboid(*kept), pose * rapier.Isometry3.from_translation(*middle)


def finely_cut(shape: Any) -> Any:
    """The same mesh or hull, with each long triangle halved across its longest edge until it is short."""
    mesh, hull = shape.as_trimesh(), shape.as_convex_polyhedron()
    if mesh is None and hull is None:
        return shape
    corners, indices = hull.to_trimesh() if mesh is None else (mesh.vertices, mesh.indices)
    triangles, done = np.asarray(corners)[np.asarray(indices)], []
    lengths = _edge_lengths(triangles)
    limit = max(_FINE_EDGE, float(np.sqrt(2 * np.square(lengths.max(axis=1)).sum() / _MOST_PIECES)))
    if lengths.max(initial=0) <= limit:
        return shape
    while len(triangles):
        is_long = lengths.max(axis=1) > limit
        done.append(triangles[~is_long])
        order = (lengths[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[is_long], order[:, :, None], axis=1).swapaxes(0, 1)
        triangles = np.concatenate(
            [np.stack(each, axis=1) for each in ((a, (a + b) / 2, c), ((a + b) / 2, b, c))]
        )
        lengths = _edge_lengths(triangles)
    points = np.concatenate(done).reshape(-1, 3)
    return triangle_mesh(points, np.arange(len(points), dtype=np.uint32).reshape(-1, 3))


def upward_triangles(shape: Any) -> Floats:
    """(count, 3, 3), each wound anticlockwise from above. Of a round shape, the top of its box."""
    mesh, hull = shape.as_trimesh(), shape.as_convex_polyhedron()
    if mesh is None and hull is None:
        box = shape.compute_aabb(rapier.Isometry3.identity())
        (left, _, back), (right, top, front) = vec(box.mins), vec(box.maxs)
        corners = [(left, top, back), (left, top, front), (right, top, front), (right, top, back)]
        shape = triangle_mesh(np.array(corners, np.float32), np.array([(0, 1, 2), (0, 2, 3)], np.uint32))
    fine = finely_cut(shape).as_trimesh()
    points, indices = hull.to_trimesh() if fine is None else (fine.vertices, fine.indices)
    triangles = np.asarray(points, np.float32)[np.asarray(indices)]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return frozen(triangles[normals[:, 1] > 0.5 * np.linalg.norm(normals, axis=1)])


def _edge_lengths(triangles: Floats) -> Any:
    """From each corner to the next."""
    return np.linalg.norm(np.roll(triangles, -1, axis=1).astype(float) - triangles, axis=2)


def ray(origin: Iterable[float], direction: Iterable[float]) -> Any:
    return rapier.Ray(tuple(origin), tuple(direction))


def cast_options(reach: float) -> Any:
    return rapier.ShapeCastOptions(reach, 0.0, True, True)
