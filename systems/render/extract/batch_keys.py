"""The meshes and materials of a block's rows, and which of them a row shows at each distance."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.material import Material, mesh_material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.math.matrices import Floats

KEY_FIELDS: tuple[AnyField, ...] = MeshRenderer.mesh, MeshRenderer.receive_shadows
NOTHING = -1  # in place of a key's number
DEFAULT_MATERIAL = Material.phong()
_geometry_of, _margin_of = attrgetter("mesh.geometry"), attrgetter("margin")


class BatchKey(NamedTuple):
    """What entities must have in common to be drawn together, apart from not being mirrored."""

    mesh: Mesh
    material: Material
    receive_shadows: bool

    @property
    def margin(self) -> float:
        """How far its shader may move a vertex."""
        return 0.0 if self.material.shader is None else self.material.shader.margin


class Levels(NamedTuple):
    """Each has a column for every key that rows show from close up."""

    distances: Floats  # (levels, keys): where each level begins, or infinity
    keys: NDArray[np.intp]  # (1 + levels, keys): what is shown after passing none of those, one, two ...


@dataclass(frozen=True, eq=False)
class BatchKeys:
    distinct: list[BatchKey]
    index: NDArray[np.intp] | None  # of each row's key from close up; None if there is only one key
    levels: Levels | None = None

    def of_row(self, row: int) -> BatchKey:
        return self.distinct[0 if self.index is None else self.index[row]]

    def seen_from(self, eye: NDArray[Any], origins: Floats, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The number of each of these rows' keys, or NOTHING. Only where there are levels."""
        assert self.levels is not None and self.index is not None
        offsets, own = origins.take(rows, axis=1) - eye[:, None].astype(np.float32), self.index.take(rows)
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
        passed = (distances >= self.levels.distances.take(own, axis=1)).sum(axis=0)
        shown: NDArray[np.intp] = self.levels.keys[passed, own]
        return shown

    @cached_property
    def shaders(self) -> set[Shader]:
        return {key.material.shader for key in self.distinct if key.material.shader is not None}

    @cached_property
    def property_fields(self) -> list[AnyField]:
        return [field for shader in self.shaders for field in shader.properties.values()]

    def shapes(self) -> Hashable:
        """Changes when a mesh is updated, or a shader edited."""
        return *map(_geometry_of, self.distinct), *map(_margin_of, self.shaders)

    def per_row(self, values: Any) -> NDArray[Any]:
        """A value for each key as one for each row, or as a single row that broadcasts."""
        array = np.array(values, np.float32)
        return array if self.index is None else array[self.index]

    def spheres(self) -> NDArray[Any]:
        """For each key, the centre and radius of a sphere around it at every level of detail."""
        spheres = np.array([(*key.mesh.geometry.sphere, key.margin) for key in self.distinct])
        spheres[:, 3] += spheres[:, 4]
        if self.levels is not None:
            near, shown = spheres[self.levels.keys[0]], spheres[self.levels.keys]
            reach = np.linalg.norm(shown[..., :3] - near[:, :3], axis=-1) + shown[..., 3]
            spheres[: len(near), 3] = reach.max(axis=0, where=self.levels.keys != NOTHING, initial=0)
        return spheres[:, :4]

    @cached_property
    def row_spheres(self) -> tuple[Floats | None, Floats]:
        """Those as `per_row` gives them: the centres, unless all are at the origin, and the radii."""
        spheres = self.spheres()
        return self.per_row(spheres[:, :3]) if spheres[:, :3].any() else None, self.per_row(spheres[:, 3])

    @cached_property
    def half_sizes(self) -> NDArray[Any]:
        """For each key, those of a box about the centre of its sphere."""
        if self.levels is not None:
            return self.spheres()[:, 3:].repeat(3, axis=1)
        bounds = np.array([key.mesh.bounds for key in self.distinct])
        halves: NDArray[Any] = (bounds[:, 1] - bounds[:, 0]) / 2 + [[key.margin] for key in self.distinct]
        return halves


def distinct_rows(keys: list[NDArray[Any]]) -> tuple[list[int], NDArray[np.intp] | None]:
    """A row for each combination of keys, and each row's combination, or None if there is only one."""
    index, firsts = None, [0]
    for key in keys:
        if (key != key[0]).any():
            codes = np.unique(key, return_inverse=True)[1]
            _, rows, index = np.unique(
                codes if index is None else index * len(key) + codes, return_index=True, return_inverse=True
            )
            firsts = rows.tolist()
    return firsts, index


def batch_keys(block: BlockGroup) -> BatchKeys:
    meshes, receives = map(block.read, KEY_FIELDS)
    materials = block.read(shared_field(Material))
    details = block.read(shared_field(LevelsOfDetail)) if LevelsOfDetail in block.types else None
    firsts, index = distinct_rows(
        [receives, *(identities(each) for each in (meshes, materials, details) if each is not None)]
    )
    distinct = [
        BatchKey(
            meshes[row],
            DEFAULT_MATERIAL if materials[row] is None else mesh_material(materials[row]),
            bool(receives[row]),
        )
        for row in firsts
    ]
    if details is None:
        return BatchKeys(distinct, index)
    return with_levels(distinct, index, len(block), [each.meshes for each in details[firsts]])


def with_levels(
    near: list[BatchKey], index: NDArray[np.intp] | None, rows: int, tables: list[dict[float, Mesh | None]]
) -> BatchKeys:
    """`tables` has the levels of each key, the nearest first."""
    distinct, depth = [*near], max(map(len, tables))
    levels = Levels(np.full((depth, len(near)), np.inf, np.float32), np.full((1 + depth, len(near)), NOTHING))
    for own, table in enumerate(tables):
        levels.keys[0, own] = own
        for level, (distance, mesh) in enumerate(table.items()):
            levels.distances[level, own] = distance
            if mesh is not None:
                levels.keys[1 + level, own] = len(distinct)
                distinct.append(distinct[own]._replace(mesh=mesh))
    return BatchKeys(distinct, np.zeros(rows, np.intp) if index is None else index, levels)
