"""Primitives as geometry."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.container import Container, normalized
from vitrail.framework.graphics.geometry import MAX_MORPHS, Geometry, Morphs, make_geometry
from vitrail.framework.graphics.texture import MAX_TABLE_ROWS
from vitrail.framework.math.color import to_srgb

_PLANES = "POSITION", "NORMAL", "TANGENT"


class _Attributes:
    """A primitive's arrays, whether they lie in accessors or in Draco's data."""

    def __init__(self, container: Container, primitive: schema.Primitive) -> None:
        self._container, self._primitive = container, primitive
        self.count = container.accessor(primitive.attributes["POSITION"], "positions", "VEC3").count
        self._draco = primitive.extensions.draco
        self._decoded: Any = None
        if self._draco and (library := container.decoder("DracoPy", "KHR_draco_mesh_compression")):
            data = bytes(container.view(self._draco.buffer_view))
            try:
                self._decoded = library.decode(data)
                count = len(self._decoded.points)
            except Exception as error:  # its own kinds, and those of the C++ below it
                raise ValueError(f"its Draco data is damaged ({error})") from None
            self.count = within_limit(count, "compressed vertices")
        else:  # before anything is made to that size
            container.read(primitive.attributes["POSITION"], "positions", "VEC3")

    def get(self, name: str, *types: str) -> Any:
        index = self._primitive.attributes.get(name)
        if index is None:
            return None
        if self._decoded is None or self._draco is None or name not in self._draco.attributes:
            return self._container.read(index, name, *types, count=self.count)
        found = self._decoded.get_attribute_by_unique_id(self._draco.attributes[name])
        if found is None or found["data"] is None:
            raise ValueError(f"its Draco data lacks {name}")
        return normalized(found["data"], self._container.accessor(index, name, *types))

    def indices(self) -> NDArray[Any]:
        if hasattr(self._decoded, "faces"):
            return np.ravel(self._decoded.faces)
        if (accessor := self._primitive.indices) is None:
            return np.arange(self.count)
        indices = self._container.read(accessor, "indices", "SCALAR")[:, 0]
        if indices.dtype.kind not in "iu":
            raise ValueError(f"accessor {accessor} holds indices, so it must hold whole numbers")
        return indices


def read_geometry(
    container: Container, mesh: schema.Mesh, primitive: schema.Primitive, uv_sets: list[int]
) -> Geometry | None:
    """None for a primitive with no positions, which the specification says to skip."""
    if "POSITION" not in primitive.attributes:
        return None
    given = _Attributes(container, primitive)
    faces = _faces(given.indices(), primitive.mode)
    colors, normals = given.get("COLOR_0", "VEC3", "VEC4"), given.get("NORMAL", "VEC3")
    tangents = given.get("TANGENT", "VEC4")
    sets = [number for number in range(8) if f"JOINTS_{number}" in primitive.attributes]
    joints, weights = (
        [each for number in sets if (each := given.get(f"{name}_{number}", "VEC4")) is not None]
        for name in ("JOINTS", "WEIGHTS")
    )
    geometry = make_geometry(
        given.get("POSITION", "VEC3"),
        faces,
        normals,
        given.get(f"TEXCOORD_{uv_sets[0]}", "VEC2"),
        None if colors is None else to_srgb(np.nan_to_num(colors)).clip(0, 1),
        second_uvs=given.get(f"TEXCOORD_{uv_sets[1]}", "VEC2"),
        tangents=tangents if tangents is not None and np.isfinite(tangents).all() else None,
        joints=np.hstack(joints) if joints else None,
        weights=np.hstack(weights) if weights else None,
        morphs=_morphs(container, mesh, primitive, given.count),
        corners=faces.shape[1],
    )
    if normals is not None or not geometry.triangle_count:
        return geometry
    container.context.spend(faces.size * (64 + 24 * len(primitive.targets)))
    return geometry.faceted()


def _faces(indices: NDArray[Any], mode: int) -> NDArray[Any]:
    """Any of the seven modes as rows of points, lines or triangles."""
    if mode in (0, 1, 4):
        size = {0: 1, 1: 2, 4: 3}[mode]
        return indices[: len(indices) // size * size].reshape(-1, size)
    if mode in (2, 3):  # a loop, and a strip of lines
        return np.column_stack([indices, np.roll(indices, -1)])[: None if mode == 2 else -1]
    first = np.arange(max(len(indices) - 2, 0))
    if mode == 5:  # a strip, every other triangle of which is wound the other way
        corners = first, first + 1 + first % 2, first + 2 - first % 2
    else:
        corners = first + 1, first + 2, first * 0
    return indices[np.column_stack(corners)]


def _morphs(
    container: Container, mesh: schema.Mesh, primitive: schema.Primitive, count: int
) -> Morphs | None:
    targets = primitive.targets
    if not targets:
        return None
    if any(len(other.targets) not in (0, len(targets)) for other in mesh.primitives):
        raise ValueError("the primitives of a mesh differ in their number of morph targets")
    planes = [max([0, *(plane for plane, name in enumerate(_PLANES) if name in each)]) for each in targets]
    shape = within_limit(len(targets), "morph targets", MAX_MORPHS), max(planes) + 1, count, 3
    container.context.spend(24 * within_limit(shape[0] * shape[1] * count, "morph offsets", MAX_TABLE_ROWS))
    offsets = np.zeros(shape, np.float32)
    for moves, target in zip(offsets, targets, strict=True):
        for plane, name in enumerate(_PLANES):
            if name in target:
                moves[plane] = container.read(target[name], f"a morph of {name}", "VEC3", count=count)
    names = mesh.extras.get("targetNames") if isinstance(mesh.extras, dict) else None
    if not isinstance(names, list) or len(names) != len(targets):
        names = [f"target {number}" for number in range(len(targets))]
    return Morphs(tuple(unique_names(map(str, names))), offsets)
