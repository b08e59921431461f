"""An FBX geometry, with its skin and its blend shapes, as a mesh for each of its materials."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.records import Record, text_of
from vitrail.framework.formats.polygons import Picked, Polygons, welded
from vitrail.framework.graphics.geometry import MAX_MORPHS, morphs_of
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.texture import MAX_TABLE_ROWS
from vitrail.framework.math.matrices import Array


class MeshData(NamedTuple):
    meshes: dict[int, Mesh]  # by the number of the material
    joints: list[Element | None]  # None stands for the mesh's own node
    inverse_binds: Array


def channels_of(geometry: Element) -> list[Element]:
    """Each is one morph target."""
    deformers = geometry.parts("Deformer", "BlendShape")
    return [each for deformer in deformers for each in deformer.parts("Deformer") if each.parts("Geometry")]


def read_shape(document: Document, geometry: Element, placing: Array, name: str) -> MeshData:
    record, linear = geometry.record, placing[:3, :3]
    points = document.points(record.array(b"Vertices").reshape(-1, 3)) @ linear.T + placing[:3, 3]
    listed = record.array(b"PolygonVertexIndex", np.intp)
    ends = np.flatnonzero(listed < 0)  # the last corner of a face is stored with its bits flipped
    counts = np.diff(ends, prepend=-1)
    faces = np.repeat(np.arange(len(counts)), counts)
    kept = np.flatnonzero(counts[faces] > 2)  # the rest are lines and points
    if not len(kept):
        return MeshData({}, [], np.empty((0, 4, 4)))
    vertices = np.where(listed < 0, ~listed, listed)[kept]
    polygons = Polygons(points, vertices, counts[counts > 2])
    ways = {"ByPolygonVertex": kept, "ByPolygon": faces[kept], "AllSame": np.zeros_like(kept)}
    ways |= dict.fromkeys(("ByVertex", "ByVertice", "ByControlPoint"), vertices)

    arrays: dict[str, Any] = {"positions": (points, vertices)}
    if layers := _layers(record, b"Normal", b"Normals", b"NormalsIndex", 3, ways):
        normals, rows = layers[0]
        turned = normals @ document.axes.T @ np.linalg.pinv(linear)
        arrays["normals"] = turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-30), rows
    else:
        arrays["normals"] = polygons.creased_normals(40)
    for number, (uvs, rows) in enumerate(_layers(record, b"UV", b"UV", b"UVIndex", 2, ways)):
        arrays["second_uvs" if number else "uvs"] = uvs * (1, -1) + (0, 1), rows
    for colors, rows in _layers(record, b"Color", b"Colors", b"ColorIndex", 4, ways)[:1]:
        arrays["colors"] = np.nan_to_num(colors).clip(0, 1), rows
    joints, binds, influences = _skin(document, geometry, len(points))
    arrays |= {key: (table, vertices) for key, table in influences.items()}

    numbers = np.zeros(len(kept), int)
    for materials, rows in _layers(record, b"Material", b"Materials", b"", 1, ways)[:1]:
        numbers = materials[rows, 0].astype(int)
    triangles = polygons.triangles()[:, :: int(np.sign(np.linalg.det(linear)) or 1) * document.handedness]
    names, offsets = _morphs(document, geometry, len(points), linear)
    meshes = {}
    within_limit(len(used := np.unique(numbers).tolist()), "materials on one mesh", 1024)
    for number in used:
        own = triangles[numbers[triangles[:, 0]] == number]
        piece = welded(own, **arrays)
        if names and len(own):
            sources = np.zeros(len(piece.positions), np.intp)
            sources[piece.indices] = vertices[own]
            piece = replace(piece, morphs=morphs_of(names, offsets[:, sources], piece))
        if piece.triangle_count:
            meshes[number] = Mesh.of(piece, name, is_shared=True)
    return MeshData(meshes, joints, binds)


def _layers(
    record: Record, kind: bytes, values: bytes, indices: bytes, width: int, ways: dict[str, Array]
) -> list[Picked]:
    """Each set of these, as a table with no row twice, and every corner's row in it."""
    found = []
    for layer in record.all(b"LayerElement" + kind)[:2]:
        table = layer.array(values).reshape(-1, width)
        rows = ways.get(text_of(layer.value(b"MappingInformationType")))
        if rows is None or not len(table):
            continue
        is_direct = text_of(layer.value(b"ReferenceInformationType")) == "Direct"
        if not is_direct and len(index := layer.array(indices, np.intp)):
            rows = index.take(rows, mode="clip")
        whole = np.ascontiguousarray(table + 0.0).view(f"V{8 * width}")[:, 0]
        _, firsts, same = np.unique(whole, return_index=True, return_inverse=True)
        found.append((table[firsts], same.take(rows, mode="clip")))
    return found


def _skin(
    document: Document, geometry: Element, count: int
) -> tuple[list[Element | None], Array, dict[str, Array]]:
    skins = geometry.parts("Deformer", "Skin")[:1]
    clusters = [each for skin in skins for each in skin.parts("Deformer") if each.parts("Model")]
    clusters = [each for each in clusters if len(each.record.array(b"Indexes", np.intp))]
    if not clusters:
        return [], np.empty((0, 4, 4)), {}
    listed = [(each.record.array(b"Indexes", np.intp), each.record.array(b"Weights")) for each in clusters]
    if any(len(indexes) != len(weights) for indexes, weights in listed):
        raise ValueError(f"a joint of {geometry.name!r} has more or fewer weights than vertices")
    vertices, weights = map(np.concatenate, zip(*listed, strict=True))
    numbers = np.repeat(np.arange(len(listed)), [len(each) for each, _ in listed])
    usable = np.flatnonzero((vertices >= 0) & (vertices < count) & (weights > 0))
    order = usable[np.lexsort((-weights[usable], vertices[usable]))]
    ranks = np.arange(len(order)) - np.searchsorted(vertices[order], vertices[order])
    order, ranks = order[ranks < 4], ranks[ranks < 4]
    joints, shares = np.zeros((2, count, 4))
    joints[vertices[order], ranks], shares[vertices[order], ranks] = numbers[order], weights[order]
    # A cluster's Transform leads from the mesh's node to the joint, and the vertices are that node's.
    binds = [document.matrix(each.record.array(b"Transform")) for each in clusters]
    bones: list[Element | None] = [each.parts("Model")[0] for each in clusters]
    if (is_loose := shares[:, 0] == 0).any():
        joints[is_loose, 0], bones, binds = len(bones), [*bones, None], [*binds, np.eye(4)]
    return bones, np.array(binds), {"joints": joints, "weights": shares}


def _morphs(
    document: Document, geometry: Element, count: int, linear: Array
) -> tuple[tuple[str, ...], Array]:
    """Of a channel that passes through several shapes, the last."""
    channels = channels_of(geometry)
    within_limit(len(channels), "blend shapes on one mesh", MAX_MORPHS)
    within_limit(len(channels) * count, "offsets of blend shapes on one mesh", MAX_TABLE_ROWS)
    offsets = np.zeros((len(channels), count, 3), np.float32)
    for moves, channel in zip(offsets, channels, strict=True):
        shape = channel.parts("Geometry")[-1].record
        shifts = document.points(shape.array(b"Vertices").reshape(-1, 3))
        moves[shape.array(b"Indexes", np.intp)] = shifts @ linear.T
    return tuple(unique_names(each.name.rpartition(".")[2] for each in channels)), offsets
