"""Gathers the joints and morph weights of every renderer into one table, for the vertex shader.

A row's `inputs` are: the first texel of its joints, and how far apart the rows of their matrices lie
(0 if it has no skin); then the first texel of its morph weights, and 1 if it has any.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.morph import Morph
from vitrail.components.skin import Skin
from vitrail.framework.ecs.block import ENTITY, PARENT
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows, RowSelection
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import ArgumentError
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.texture import Texture, lookup_table
from vitrail.framework.math.matrices import Floats, frozen, is_mirrored
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys
from vitrail.systems.render.extract.renderables import Deformation, Renderables
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.view import View
from vitrail.systems.transforms import WorldMatrices

_SKELETON, _WEIGHTS = hidden_fields(Skin).skeleton, hidden_fields(Morph).weights


@dataclass(frozen=True, eq=False)
class _Crowd:
    """The skeletons of one block that have the same rig."""

    rows: NDArray[np.intp]  # the block's rows that they bend
    which: NDArray[np.intp]  # each of those rows' skeleton
    joints: NDArray[np.int64]  # (joints, skeletons)
    inverse_binds: Floats
    used: NDArray[np.intp]  # the joints that move any vertex
    boxes: Floats  # (used, 2, 4): the middle and the half size of what each moves


@dataclass(frozen=True, eq=False)
class _Plan:
    inputs: Floats  # with texels counted from the group's first
    crowds: list[_Crowd]
    morphed: NDArray[np.intp]
    weights: RowSelection
    reach: Floats  # (weights, morphed rows)


class Skinning(Transient):
    """A resource."""

    def __init__(self, storage: Storage, matrices: WorldMatrices) -> None:
        self._storage, self._matrices, self._cache = storage, matrices, FrameCache()
        self._known: dict[_Plan, tuple[int, Floats, Deformation]] = {}
        self._table: Texture | None = None

    def deform(self, scene: Scene, keys: Mapping[BlockGroup, BatchKeys]) -> dict[BlockGroup, Deformation]:
        """How each group that has skins or morphs is deformed now. What has not changed is kept."""
        self._morphs = self._storage.rows(Morph)
        plans = {block: self._plan(block, each) for block, each in keys.items() if self._may_deform(block)}
        known, result, start = {}, {}, 0
        for block, plan in plans.items():
            if plan.crowds or len(plan.morphed):
                known[plan] = _, texels, result[block] = self._pose(plan, start)
                start += len(texels)
        if [each[2] for each in known.values()] != [each[2] for each in self._known.values()]:
            parts = [texels for _, texels, _ in known.values()]
            self._table = lookup_table(np.concatenate(parts), "poses") if parts else None
        self._known, scene.values["u_poses"] = known, self._table
        self._cache.end_frame()
        return result

    def _may_deform(self, block: BlockGroup) -> bool:
        return Skin in block.types or Morph in block.types or (block.linked and bool(self._morphs.blocks))

    def _plan(self, block: BlockGroup, keys: BatchKeys) -> _Plan:
        key = keys, self._morphs, Skin in block.types and block.changed_at(_SKELETON)
        return self._cache.get(key, lambda: _plan(block, keys, self._morphs))

    def _pose(self, plan: _Plan, start: int) -> tuple[int, Floats, Deformation]:
        weights = plan.weights.read(_WEIGHTS, len(plan.reach))
        palettes = [self._palette(crowd) for crowd in plan.crowds]
        texels = np.concatenate([each.reshape(-1, 4) for each in (weights.T, *palettes)])
        before = self._known.get(plan)
        if before is None or before[0] != start:
            inputs = frozen(plan.inputs + np.array([start, 0, start, 0], np.float32))
        elif np.array_equal(before[1], texels):
            return before
        else:
            inputs = before[2].inputs
        count = len(plan.inputs)
        margins, boxes = np.zeros(count, np.float32), np.full((2, 3, count), np.nan, np.float32)
        margins[plan.morphed] = (np.abs(weights) * plan.reach).sum(axis=0)
        mirrored = np.zeros(count, bool)
        for crowd, palette in zip(plan.crowds, palettes, strict=True):
            first_joints = palette[crowd.used[0]].reshape(3, -1, 4).swapaxes(1, 2)
            mirrored[crowd.rows] = is_mirrored(first_joints)[crowd.which]
            boxes[:, :, crowd.rows] = _boxes(crowd, palette, margins[crowd.rows].max())[:, :, crowd.which]
        is_bent = plan.inputs[:, 1] + plan.inputs[:, 3] > 0
        place = partial(_vertices, plan.inputs, texels)
        return start, texels, Deformation(inputs, is_bent, margins, boxes, mirrored, place)

    def _palette(self, crowd: _Crowd) -> Floats:
        """(joints, 3 × skeletons, 4): the rows of the matrices from the mesh's space to the world's."""
        world = self._matrices.at(crowd.joints, self._cache)
        rows = world.transpose(2, 1, 0, 3).reshape(len(crowd.joints), 4, -1).swapaxes(1, 2)
        return rows @ crowd.inverse_binds


def _vertices(
    inputs: Floats, texels: Floats, source: Renderables, row: int, geometry: Geometry, _: View
) -> tuple[NDArray[Any], Any]:
    """In the world, as render/shaders/inputs.glsl places them."""
    points = np.column_stack([geometry.positions, np.ones(len(geometry.positions))])
    matrices = source.poses.matrices.take(np.array([row]))[0]
    first, stride, weights, is_morphed = inputs[row].astype(int)
    if is_morphed and geometry.morphs is not None:
        shares = texels[weights:].ravel()[: len(geometry.morphs.names)]
        points[:, :3] += np.tensordot(shares, geometry.morphs.offsets[:, 0], 1)
    if stride and geometry.joints is not None and geometry.weights is not None:
        rows = texels[first + stride * (3 * geometry.joints.astype(int)[..., None] + np.arange(3))]
        matrices = np.einsum("vj,vjrc->vrc", geometry.weights, rows)
    return np.asarray(matrices @ points[..., None])[..., 0], geometry.uvs


def _boxes(crowd: _Crowd, palette: Floats, extra: float) -> Floats:
    """(2, 3, skeletons). A vertex is a blend of points that each lie in their own joint's box."""
    moving = palette[crowd.used]
    middles = moving @ crowd.boxes[:, 0, :, None]
    sizes = crowd.boxes[:, 1] + np.array([extra, extra, extra, 0], np.float32)
    halves = np.abs(moving, out=moving) @ sizes[..., None]
    return np.array([(middles - halves).min(axis=0), (middles + halves).max(axis=0)]).reshape(2, 3, -1)


def _plan(block: BlockGroup, keys: BatchKeys, morphs: Rows) -> _Plan:
    inputs = np.zeros((len(block), 4), np.float32)
    targets = [key.mesh.geometry.morphs for key in keys.distinct]
    width = max(math.ceil(len(each.names) / 4) if each else 0 for each in targets)  # in texels
    reach = np.zeros((len(targets), 4 * width), np.float32)
    for row, each in zip(reach, targets, strict=True):
        row[: len(each.names) if each else 0] = each.reach if each else 0
    source = morphs.find(block.read(ENTITY))
    if block.linked:
        source = np.where(source < 0, morphs.find(block.read(PARENT)), source)
    index = np.zeros(len(block), np.intp) if keys.index is None else keys.index
    morphed = np.flatnonzero((source >= 0) & np.array([each is not None for each in targets])[index])
    inputs[morphed, 2], inputs[morphed, 3] = np.arange(len(morphed)) * width, 1

    crowds, start = _crowds(block, keys, index) if Skin in block.types else [], len(morphed) * width
    for crowd in crowds:
        inputs[crowd.rows, 0], inputs[crowd.rows, 1] = start + crowd.which, crowd.joints.shape[1]
        start += 3 * crowd.joints.size
    return _Plan(inputs, crowds, morphed, RowSelection(morphs, source[morphed]), reach[index[morphed]].T)


def _crowds(block: BlockGroup, keys: BatchKeys, index: NDArray[np.intp]) -> list[_Crowd]:
    skinned = np.flatnonzero(np.array([key.mesh.geometry.joints is not None for key in keys.distinct])[index])
    column = block.read(_SKELETON)[skinned]
    _, firsts, which = np.unique(identities(column), return_index=True, return_inverse=True)
    skeletons = column[firsts]  # the parts of one character share one
    rigs: NDArray[Any] = np.array([id(each.inverse_binds) for each in skeletons])
    crowds = []
    for rig in dict.fromkeys(rigs[np.argsort(firsts)].tolist()):
        members, rows = skeletons[rigs == rig], skinned[rigs[which] == rig]
        worn = [keys.distinct[each] for each in np.unique(index[rows])]
        joints = np.array([each.joints for each in members]).T
        numbers = (np.cumsum(rigs == rig) - 1)[which[rigs[which] == rig]]
        used, boxes = _joint_boxes(worn, len(joints))
        crowds.append(_Crowd(rows, numbers, joints, members[0].inverse_binds, used, boxes))
    return crowds


def _joint_boxes(keys: list[BatchKey], joints: int) -> tuple[NDArray[np.intp], Floats]:
    low, high = np.full((joints, 3), np.inf), np.full((joints, 3), -np.inf)
    for key in keys:
        own = key.mesh.geometry.joint_boxes
        if len(own) > joints:
            raise ArgumentError(
                f"{key.mesh!r} uses joint {len(own) - 1}, "
                f"but its entity's Skin has only {joints}, counted from 0."
            )
        np.minimum(low[: len(own)], own[:, 0] - key.margin, out=low[: len(own)])
        np.maximum(high[: len(own)], own[:, 1] + key.margin, out=high[: len(own)])
    used = np.flatnonzero(low[:, 0] <= high[:, 0])
    if not len(used):  # a mesh with no vertices
        used, low[0], high[0] = np.array([0]), 0, 0
    boxes = np.zeros((len(used), 2, 4), np.float32)
    boxes[:, 0, :3] = (low[used] + high[used]) / 2
    boxes[:, 1, :3] = (high[used] - low[used]) / 2
    boxes[:, 0, 3] = 1
    return used, boxes
