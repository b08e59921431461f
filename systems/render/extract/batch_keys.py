"""The meshes and materials of a block's rows, and which of them a row shows at each distance."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass, field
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

LevelTable = dict[float, Mesh | None]  # as `LevelsOfDetail.meshes` gives it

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

    def shown(self, eye: NDArray[Any], origins: Floats, near: NDArray[np.intp]) -> NDArray[np.intp]:
        """The key that shows, or NOTHING, for each of some origins and the key that it has from close up."""
        offsets = origins - eye[:, None].astype(np.float32)
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
        passed = (distances >= self.distances.take(near, axis=1)).sum(axis=0)
        return np.asarray(self.keys[passed, near])


@dataclass(eq=False)
class BatchKeys:
    distinct: list[BatchKey]
    index: NDArray[np.intp] | None  # of each row's key from close up; None if there is only one key
    levels: Levels | None = None
    # The last `stretch` that `radii` was given, and what it gave.
    _stretched: tuple[Floats, tuple[Floats, float]] | None = field(default=None, init=False)

    def of_row(self, row: int) -> BatchKey:
        return self.distinct[0 if self.index is None else self.index[row]]

    @cached_property
    def shaders(self) -> set[Shader]:
        return {key.material.shader for key in self.distinct if key.material.shader is not None}

    @cached_property
    def property_fields(self) -> list[AnyField]:
        return [each for shader in self.shaders for each in shader.properties.values()]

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

    def radii(self, stretch: Floats) -> tuple[Floats, float]:
        """Of those spheres in the world, with the largest. They last while rows only move and turn."""
        if self._stretched is None or self._stretched[0] is not stretch:
            radii = stretch * self.row_spheres[1]
            self._stretched = stretch, (radii, radii.max())
        return self._stretched[1]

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
    looks = (DEFAULT_MATERIAL if each is None else mesh_material(each) for each in materials[firsts])
    distinct = list(map(BatchKey, meshes[firsts], looks, receives[firsts].tolist()))
    if details is None:
        return BatchKeys(distinct, index)
    return with_levels(distinct, index, len(block), [each.meshes for each in details[firsts]])


def numbered_levels(tables: list[LevelTable]) -> Levels:
    """Each table's key from close up has that table's number. The meshes in the tables follow, in order."""
    count, depth = len(tables), max(map(len, tables))
    levels = Levels(np.full((depth, count), np.inf, np.float32), np.full((1 + depth, count), NOTHING))
    numbers = itertools.count(count)
    for own, table in enumerate(tables):
        further = [NOTHING if mesh is None else next(numbers) for mesh in table.values()]
        levels.distances[: len(table), own], levels.keys[: 1 + len(table), own] = list(table), [own, *further]
    return levels


def with_levels(
    near: list[BatchKey], index: NDArray[np.intp] | None, rows: int, tables: list[LevelTable]
) -> BatchKeys:
    """`tables` has one for each key."""
    pairs = zip(near, tables, strict=True)
    far = [key._replace(mesh=mesh) for key, table in pairs for mesh in table.values() if mesh is not None]
    return BatchKeys(near + far, np.zeros(rows, np.intp) if index is None else index, numbered_levels(tables))
