"""One block of renderers, as immutable arrays that are ready to cull and to upload.

Each part is rebuilt only when the columns that it comes from were written.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.commands import pack_properties
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.looks import LOOK_FIELDS, Looks, looks_of
from vitrail.systems.transforms import Poses

_FILTERING: tuple[AnyField, ...] = MeshRenderer.layer, MeshRenderer.visible, MeshRenderer.cast_shadows
_DRAWN = MeshRenderer.color, *_FILTERING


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
        return self._get("looks", self._block.stamp(*LOOK_FIELDS), lambda: looks_of(self._block))

    def chunk(self, looks: Looks, poses: Poses, deformed: Deformed | None) -> Chunk:
        shapes = looks, looks.shapes
        stamp = self._block.stamp(
            *_DRAWN, *(each for each in looks.property_fields if each in self._block.writes)
        )
        return self._get(
            "chunk", (poses, deformed, stamp, shapes), lambda: self._chunk(shapes, poses, deformed)
        )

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


class _Sizes(NamedTuple):
    """What moving and turning do not change about the spheres."""

    offsets: Floats | None  # of their centres, in the mesh's space
    radii: Floats
    largest: float
    stretch: Floats


def _sizes(stretch: Floats, looks: Looks) -> _Sizes:
    local = looks.spheres()
    radii = stretch * looks.per_row(local[:, 3])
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
