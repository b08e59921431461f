"""Every MeshRenderer as renderables. Each part is made again only when its own columns were written."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.instances import pack_properties
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.extract.batch_keys import KEY_FIELDS, BatchKeys, batch_keys
from vitrail.systems.render.extract.renderables import (
    Deformation,
    Layers,
    Renderables,
    Spheres,
    layers_of,
    spheres_around,
)
from vitrail.systems.transforms import Poses

_FILTERING: tuple[AnyField, ...] = MeshRenderer.layer, MeshRenderer.visible, MeshRenderer.cast_shadows
_SMALL_BLOCK = 1024  # rows
_GROUP_ROWS = 4096  # when any row of a group moves, all its matrices are made again


def group_blocks(blocks: list[Block], apart: frozenset[type]) -> dict[Hashable, list[Block]]:
    """Each large block alone, and then small ones together if they agree on the classes in `apart`."""
    large: dict[Hashable, list[Block]] = {}
    small: dict[Hashable, list[Block]] = {}
    totals: dict[Hashable, int] = {}
    for block in blocks:
        if (count := len(block)) >= _SMALL_BLOCK:
            large[block] = [block]
        else:
            kind = block.linked, block.types & apart
            totals[kind] = totals.get(kind, 0) + count
            small.setdefault((kind, totals[kind] // _GROUP_ROWS), []).append(block)
    return large | small


class MeshGroup:
    """Keeps the renderables of one group of blocks up to date."""

    _keys: BatchKeys
    _latest: Renderables

    def __init__(self, name: Hashable, blocks: list[Block]) -> None:
        self._name, self.rows = name, BlockGroup(blocks)
        self.posed = blocks[0] if len(blocks) == 1 else self.rows  # a lone block knows which rows moved
        self._get = Latest().get
        self._keys_tick = -1
        self.shapes: object = None
        self._made_from: object = None

    def keys(self) -> BatchKeys:
        if (tick := self.rows.changed_at(*KEY_FIELDS)) != self._keys_tick:
            self._keys, self._keys_tick = batch_keys(self.rows), tick
        if (shapes := self._keys.shapes()) != self.shapes:
            # A new one, so that the same keys always mean the same geometry.
            self._keys, self.shapes = replace(self._keys), shapes
        return self._keys

    def renderables(self, keys: BatchKeys, poses: Poses, deformation: Deformation | None) -> Renderables:
        tick = self.rows.changed_at(MeshRenderer.color, *_FILTERING, *keys.property_fields)
        if (tick, keys, poses, deformation) != self._made_from:
            placing = poses, keys, deformation
            unposed = self._get("unposed", (tick, keys), partial(self._unposed, keys))
            spheres = self._get("spheres", placing, partial(mesh_spheres, *placing))
            made = Renderables(poses, keys, spheres=spheres, mirrored=poses.mirrored, **unposed)
            if deformation is not None:
                own = False if poses.mirrored is None else poses.mirrored
                mirrored = np.where(np.isnan(deformation.boxes[0, 0]), own, deformation.mirrored)
                made.mirrored = mirrored if mirrored.any() else None
                made.inputs, made.deformation, made.place = deformation.inputs, deformation, deformation.place
            self._latest, self._made_from = made, (tick, keys, poses, deformation)
        return self._latest

    def _unposed(self, keys: BatchKeys) -> dict[str, Any]:
        """The fields of its Renderables that do not depend on where its rows are."""
        rows, get, color = self.rows, self._get, MeshRenderer.color
        entities = get("entities", rows.changed_at(), lambda: rows.read(ENTITY).copy())
        shown, casting = get("layers", rows.changed_at(*_FILTERING), partial(_layers, rows))
        pack = partial(packed_properties, len(entities), keys, lambda _, field: rows.read(field))
        return {
            "colors": get("colors", rows.changed_at(color), lambda: frozen(rows.read(color).copy())),
            "shown": shown,
            "casting": casting,
            "properties": get("properties", (keys, rows.changed_at(*keys.property_fields)), pack),
            "inputs": get("inputs", keys, partial(at_rest, len(entities), keys)),
            "entities": entities,
            "is_pickable": True,
            "source": self._name,
        }


def _layers(rows: BlockGroup) -> tuple[Layers, Layers]:
    layer, visible, casts = map(rows.read, _FILTERING)
    shown = layers_of(layer, visible)
    return shown, shown if casts.all() else layers_of(layer, visible & casts)


def packed_properties(count: int, keys: BatchKeys, read: Callable[[str, AnyField], Any]) -> Floats | None:
    if not keys.property_fields:
        return None
    packed = np.zeros((count, 4, 4), np.float32)
    for shader in keys.shaders:
        if shader.properties:
            columns = [read(*each) for each in shader.properties.items()]
            uses_it = keys.per_row([key.material.shader is shader for key in keys.distinct])
            np.copyto(packed, pack_properties(columns), where=uses_it[:, None, None] > 0)
    return frozen(packed)


def at_rest(count: int, keys: BatchKeys) -> Floats | None:
    """The shader of a mesh that has joints or morphs reads its inputs, even if nothing deforms it."""
    geometries = (key.mesh.geometry for key in keys.distinct)
    can_deform = any(each.joints is not None or each.morphs is not None for each in geometries)
    return np.zeros((count, 4), np.float32) if can_deform else None


def mesh_spheres(poses: Poses, keys: BatchKeys, deformation: Deformation | None = None) -> Spheres:
    centers, (radii, largest) = poses.origins, keys.radii(poses.stretch)
    if (offsets := keys.row_spheres[0]) is not None:
        centers = centers + np.einsum("nij,nj->in", poses.matrices.array[:, :, :3], offsets)
    if deformation is None:
        return spheres_around(centers, radii, largest)
    (low, high), rigid = deformation.boxes, np.isnan(deformation.boxes[0, 0])
    centers = np.where(rigid, centers, (low + high) / 2)
    radii = np.where(rigid, radii + poses.stretch * deformation.margins, np.hypot.reduce(high - low) / 2)
    return spheres_around(centers, radii, radii.max())
