"""A model's shape at rest: skinned, with its morphs at their first weights."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform
from vitrail.framework.formats.blueprint import Node
from vitrail.framework.graphics.geometry import Geometry, box_around, make_geometry
from vitrail.framework.math.matrices import Floats, Matrix, compose_many

_POINTS_AT_ONCE = 2**20


def copies_of(node: Node) -> int:
    return 1 if node.instances is None else len(next(iter(node.instances.values())))


def rest_bounds(nodes: list[Node]) -> Floats:
    boxes = [box_around(points) for _, points in _all_placed(nodes)]
    return box_around(np.concatenate([np.empty((0, 3)), *boxes]))


def rest_triangles(nodes: list[Node]) -> Geometry:
    """All of them as one geometry, for a collider."""
    positions, indices, count = [np.empty((0, 3))], [np.empty((0, 3), np.intp)], 0
    for geometry, points in _all_placed(nodes):
        if geometry.triangle_count:
            used, faces = np.unique(geometry.indices, return_inverse=True)
            copies = len(points) // len(used)
            firsts = count + np.arange(copies)[:, None, None]
            indices.append((firsts + faces.reshape(1, -1, 3) * copies).reshape(-1, 3))
            positions.append(points)
            count += len(points)
    return make_geometry(np.concatenate(positions), np.concatenate(indices))


def _all_placed(nodes: list[Node]) -> Iterator[tuple[Geometry, NDArray[Any]]]:
    """Each geometry's used vertices. With instances, each vertex comes once for each copy in turn."""
    matrices: list[Matrix] = []
    for node in nodes:
        local = Transform(**node.transform).world_matrix
        matrices.append(local if node.parent is None else matrices[node.parent] @ local)
    for node, matrix in zip(nodes, matrices, strict=True):
        for geometry in (part.mesh.geometry for part in node.parts):
            yield from ((geometry, points) for points in _placed(node, geometry, matrix, matrices))


def _placed(node: Node, geometry: Geometry, matrix: Matrix, matrices: list[Matrix]) -> Iterator[NDArray[Any]]:
    used = np.flatnonzero(np.bincount(geometry.indices.ravel()))  # primitives may share one array of vertices
    points = np.column_stack([geometry.positions[used], np.ones(len(used))])
    if geometry.morphs is not None:
        points[:, :3] += np.tensordot(node.weights, geometry.morphs.offsets[:, 0, used], 1)
    if node.rig is not None and geometry.joints is not None and geometry.weights is not None:
        palette = (np.array([matrices[joint] for joint in node.rig.joints]) @ node.rig.inverse_binds)[:, :3]
        influences = zip(geometry.joints[used].T.astype(np.intp), geometry.weights[used].T, strict=True)
        moved = [np.einsum("nij,nj,n->ni", palette[joints], points, shares) for joints, shares in influences]
        yield np.sum(moved, axis=0)
    elif node.instances is None:
        yield points @ matrix[:3].T
    elif count := copies_of(node):
        fields = Transform.many(**node.instances).values.values()
        columns = (np.broadcast_to(each, (count, each.shape[-1])) for each in fields)
        rows = matrix[:3, :3] @ compose_many(*columns)
        rows[:, :, 3] += matrix[:3, 3]
        for some in np.array_split(rows, min(count * len(points) // _POINTS_AT_ONCE + 1, count)):
            yield (points @ some.reshape(-1, 4).T).reshape(-1, 3)
