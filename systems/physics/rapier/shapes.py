"""rapier's shape for each Collider, and the smaller pieces of it that sweeps meet."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.collider import Collider
from vitrail.framework.math.hull import hull_triangles
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.physics.rapier.values import vec

_THINNEST = 1e-4  # a tween may take a scale through zero
_THIN = 0.02  # a hull's thickness, as a share of its length
_WIDEST_HULL, _WIDEST_POLYGON = 500.0, 5.0  # metres
_FINE_EDGE = 16.0  # metres: a sweep against a triangle this long is good to a millimetre
_MOST_PIECES = 50_000  # roughly, of one mesh that is cut finely


def shape_of(collider: Collider, scale: Iterable[float]) -> Any:
    """A sphere or a capsule stays round, and takes the largest scale across it."""
    factors = np.array([each if abs(each) > _THINNEST else _THINNEST for each in scale], np.float32)
    x, y, z = np.abs(factors * collider.size / 2).tolist()
    if (field := collider.height_field) is not None:
        return rapier.SharedShape.heightfield(
            field.heights.copy(), (factors * (field.size[0], 1, field.size[1])).tolist()
        )
    if (geometry := collider.geometry) is not None:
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
