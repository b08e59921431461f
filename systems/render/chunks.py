"""One block of renderers, as immutable arrays that are ready to cull and to upload.

Each part is rebuilt only when the columns that it comes from were written.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.recorder import mesh_material
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.commands import pack_properties
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.transforms import Poses

_DEFAULT_MATERIAL = Material.phong()
_geometry_of, _margin_of = attrgetter("mesh._geometry"), attrgetter("_margin")
_MATERIAL = shared_field(Material)
_SORTING: tuple[AnyField, ...] = MeshRenderer.mesh, MeshRenderer.receive_shadows
_FILTERING: tuple[AnyField, ...] = MeshRenderer.layer, MeshRenderer.visible, MeshRenderer.cast_shadows
_DRAWN = MeshRenderer.color, *_FILTERING


class Look(NamedTuple):
    """What entities must have in common to be drawn together, apart from not being mirrored."""

    mesh: Mesh
    material: Material
    receive_shadows: bool


@dataclass(frozen=True, eq=False)
class Looks:
    distinct: list[Look]
    index: NDArray[np.intp] | None  # of each row's look; None if there is only one

    def of_row(self, row: int) -> Look:
        return self.distinct[0 if self.index is None else self.index[row]]

    @cached_property
    def shaders(self) -> set[Shader]:
        return {look.material.shader for look in self.distinct if look.material.shader is not None}

    @cached_property
    def property_fields(self) -> list[AnyField]:
        return [field for shader in self.shaders for field in shader._properties.values()]

    @property
    def shapes(self) -> Hashable:
        """Changes when a mesh is updated, or a shader edited."""
        return *map(_geometry_of, self.distinct), *map(_margin_of, self.shaders)

    def per_row(self, values: Any) -> NDArray[Any]:
        """A value for each look as one for each row, or as a single row that broadcasts."""
        array = np.array(values, np.float32)
        return array if self.index is None else array[self.index]


@dataclass(frozen=True, eq=False)
class Layers:
    """A bit for each row's layer, or 0 where the row is left out."""

    bits: NDArray[np.uint32]
    present: int
    complete: bool  # no row is left out

    def rows_in(self, mask: int) -> NDArray[np.bool_] | bool:
        if not self.present & mask:
            return False
        return True if self.complete and not self.present & ~mask else (self.bits & np.uint32(mask)) != 0


_ALL_IN_LAYER_0 = Layers(np.ones(1, np.uint32), 1, complete=True)
NO_LAYERS = Layers(np.zeros(1, np.uint32), 0, complete=False)


@dataclass(frozen=True, eq=False)
class Spheres:
    """A sphere in the world around each row, and a box around them all."""

    centers: Floats  # (3, rows)
    radii: Floats
    box: list[float]  # its lowest corner, and then its highest


@dataclass(frozen=True, eq=False)
class Deformed:
    """What skins and morphs do to a block."""

    poses: Floats  # as `Instances.poses`
    margins: Floats  # how far morphs move each row's vertices, in the mesh's units
    boxes: Floats  # (2, 3, rows): around each skinned row in the world, and NaN for the others
    mirrored: NDArray[np.bool_]  # by its joints, for each skinned row


@dataclass(frozen=True, eq=False)
class Chunk:
    poses: Poses
    looks: Looks
    colors: Floats
    properties: Floats | None
    shown: Layers
    casting: Layers
    spheres: Spheres
    deformed: Deformed | None = None
    inputs: Floats | None = None  # as `Instances.poses`
    entities: NDArray[np.int64] | None = None  # for what can be picked
    is_card: bool = False  # it is unlit and has no back
    ties: NDArray[np.int64] | None = None  # of rows at one depth, the higher is drawn later
    as_one: bool = False  # its rows are sorted as one thing, and not among themselves

    @cached_property
    def mirrored(self) -> NDArray[np.bool_] | None:
        """None if no row is."""
        own, deformed = self.poses.mirrored, self.deformed
        if deformed is None:
            return None if self.is_card else own
        rows = np.where(np.isnan(deformed.boxes[0, 0]), False if own is None else own, deformed.mirrored)
        return rows if rows.any() else None


class ChunkSource:
    """Keeps the chunk of one block up to date."""

    def __init__(self, block: Block) -> None:
        self._block, self._get = block, Latest().get

    def looks(self) -> Looks:
        return self._get("looks", self._block.stamp(*_SORTING), lambda: _looks(self._block))

    def chunk(self, looks: Looks, poses: Poses, deformed: Deformed | None) -> Chunk:
        shapes = looks, looks.shapes
        stamp = self._block.stamp(*_DRAWN, *(each for each in looks.property_fields if each in self._block.writes))
        return self._get("chunk", (poses, deformed, stamp, shapes), lambda: self._chunk(shapes, poses, deformed))

    def _chunk(self, shapes: tuple[Looks, object], poses: Poses, deformed: Deformed | None) -> Chunk:
        block, get, looks = self._block, self._get, shapes[0]
        colors = get(
            "colors", block.stamp(MeshRenderer.color), lambda: frozen(block.read(MeshRenderer.color).copy())
        )
        shown, casting = get("layers", block.stamp(*_FILTERING), lambda: _layers(block))
        properties = None
        if looks.property_fields:
            stamp = block.stamp(*(field for field in looks.property_fields if field in block.columns))
            properties = get("properties", (looks, stamp), lambda: _properties(block, looks))
        # The last part of `sizes` keeps the id taken.
        sizes = get("sizes", (shapes, id(poses.stretch)), lambda: _sizes(poses.stretch, looks))
        spheres = get("spheres", (shapes, poses, deformed), lambda: _spheres(poses, sizes, deformed))
        ids = get("ids", block.layout, lambda: block.read(ENTITY).copy())
        inputs = None if deformed is None else deformed.poses
        return Chunk(poses, looks, colors, properties, shown, casting, spheres, deformed, inputs, ids)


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


def _looks(block: Block) -> Looks:
    meshes, receives = map(block.read, _SORTING)
    materials = block.read(_MATERIAL) if Material in block.types else None
    firsts, index = distinct_rows(
        [identities(meshes), receives] + ([] if materials is None else [identities(materials)])
    )
    distinct = [
        Look(
            meshes[row],
            _DEFAULT_MATERIAL if materials is None else mesh_material(materials[row]),
            bool(receives[row]),
        )
        for row in firsts
    ]
    return Looks(distinct, index)


def layers_of(layer: NDArray[Any], included: NDArray[Any]) -> Layers:
    complete = bool(included.all())
    if complete and not np.bitwise_or.reduce(layer):
        return _ALL_IN_LAYER_0
    bits = (np.uint32(1) << layer.astype(np.uint32)) * included
    return Layers(bits, int(np.bitwise_or.reduce(bits)), complete)


def _layers(block: Block) -> tuple[Layers, Layers]:
    layer, visible, casts = map(block.read, _FILTERING)
    shown = layers_of(layer, visible)
    return shown, shown if casts.all() else layers_of(layer, visible & casts)


def _properties(block: Block, looks: Looks) -> Floats:
    packed = np.zeros((len(block), 4, 4), np.float32)
    for shader in looks.shaders:
        if shader._properties:
            columns = [
                block.read(field)
                if field in block.columns
                else np.full((len(block), *field.shape), field.default)
                for field in shader._properties.values()
            ]
            uses_it = looks.per_row([look.material.shader is shader for look in looks.distinct])
            np.copyto(packed, pack_properties(columns), where=uses_it[:, None, None] > 0)
    return frozen(packed)


def margin(look: Look) -> float:
    return 0.0 if look.material.shader is None else look.material.shader._margin


class _Sizes(NamedTuple):
    """What moving and turning do not change about the spheres."""

    offsets: Floats | None  # of their centres, in the mesh's space
    radii: Floats
    largest: float
    stretch: Floats


def _sizes(stretch: Floats, looks: Looks) -> _Sizes:
    local = np.array([(*look.mesh._geometry.sphere, margin(look)) for look in looks.distinct])
    radii = stretch * looks.per_row(local[:, 3] + local[:, 4])
    return _Sizes(looks.per_row(local[:, :3]) if local[:, :3].any() else None, radii, radii.max(), stretch)


def _spheres(poses: Poses, sizes: _Sizes, deformed: Deformed | None) -> Spheres:
    centers, radii = poses.origins, sizes.radii
    if sizes.offsets is not None:
        centers = centers + np.einsum("nij,nj->in", poses.matrices[:, :, :3], sizes.offsets)
    if deformed is None:
        return spheres_around(centers, radii, sizes.largest)
    (low, high), rigid = deformed.boxes, np.isnan(deformed.boxes[0, 0])
    centers = np.where(rigid, centers, (low + high) / 2)
    radii = np.where(rigid, radii + poses.stretch * deformed.margins, np.hypot.reduce(high - low) / 2)
    return spheres_around(centers, radii, radii.max())


def spheres_around(centers: Floats, radii: Floats, largest: float) -> Spheres:
    low, high, more = centers.min(axis=1).tolist(), centers.max(axis=1).tolist(), float(largest)
    return Spheres(centers, radii, [*(each - more for each in low), *(each + more for each in high)])
