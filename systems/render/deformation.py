"""Gathers the joints and morph weights of every renderer into one table, for the vertex shader.

A row's `poses` are: the first texel of its joints, and how far apart the rows of their matrices lie
(0 if it has no skin); then the first texel of its morph weights, and 1 if it has any.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.morph import Morph
from vitrail.components.skin import Skin
from vitrail.framework.ecs.block import ENTITY, PARENT, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows, RowSelection
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import ArgumentError
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.texture import Texture, lookup_table
from vitrail.framework.math.matrices import Floats, frozen, is_mirrored
from vitrail.systems.render.chunks import Deformed
from vitrail.systems.render.looks import Look, Looks
from vitrail.systems.transforms import WorldMatrices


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
    poses: Floats  # with texels counted from the block's first
    crowds: list[_Crowd]
    morphed: NDArray[np.intp]
    weights: RowSelection
    reach: Floats  # (weights, morphed rows)


class Deformer:
    def __init__(self, storage: Storage, matrices: WorldMatrices, cache: FrameCache) -> None:
        self._storage, self._matrices, self._cache = storage, matrices, cache
        self._morphs = Rows([])
        self._known: dict[_Plan, tuple[int, Floats, Deformed]] = {}
        self.table: Texture | None = None

    def update(self, looks: dict[Block, Looks]) -> dict[Block, Deformed]:
        """How each block that has skins or morphs is deformed now. What has not changed is kept."""
        self._morphs = self._morphs.refitted(self._storage.blocks(Morph))
        plans = {block: self._plan(block, each) for block, each in looks.items() if self._may_deform(block)}
        known, result, start = {}, {}, 0
        for block, plan in plans.items():
            if plan.crowds or len(plan.morphed):
                known[plan] = _, texels, result[block] = self._pose(plan, start)
                start += len(texels)
        if [each[2] for each in known.values()] != [each[2] for each in self._known.values()]:
            parts = [texels for _, texels, _ in known.values()]
            self.table = lookup_table(np.concatenate(parts), "poses") if parts else None
        self._known = known
        return result

    def _may_deform(self, block: Block) -> bool:
        return Skin in block.types or Morph in block.types or (block.linked and bool(self._morphs.blocks))

    def _plan(self, block: Block, looks: Looks) -> _Plan:
        key = "deform", looks, looks.shapes, self._morphs, Skin in block.types and block.stamp(Skin._skeleton)
        return self._cache.get(key, lambda: _plan(block, looks, self._morphs))

    def _pose(self, plan: _Plan, start: int) -> tuple[int, Floats, Deformed]:
        weights = plan.weights.read(Morph._weights, len(plan.reach))
        palettes = [self._palette(crowd) for crowd in plan.crowds]
        texels = np.concatenate([each.reshape(-1, 4) for each in (weights.T, *palettes)])
        before = self._known.get(plan)
        if before is not None and before[0] == start and np.array_equal(before[1], texels):
            return before
        count = len(plan.poses)
        margins, boxes = np.zeros(count, np.float32), np.full((2, 3, count), np.nan, np.float32)
        margins[plan.morphed] = (np.abs(weights) * plan.reach).sum(axis=0)
        mirrored = np.zeros(count, bool)
        for crowd, palette in zip(plan.crowds, palettes, strict=True):
            first_joints = palette[crowd.used[0]].reshape(3, -1, 4).swapaxes(1, 2)
            mirrored[crowd.rows] = is_mirrored(first_joints)[crowd.which]
            boxes[:, :, crowd.rows] = _boxes(crowd, palette, margins[crowd.rows].max())[:, :, crowd.which]
        poses = plan.poses + np.array([start, 0, start, 0], np.float32)
        return start, texels, Deformed(frozen(poses), margins, boxes, mirrored)

    def _palette(self, crowd: _Crowd) -> Floats:
        """(joints, 3 × skeletons, 4): the rows of the matrices from the mesh's space to the world's."""
        world = self._matrices.at(crowd.joints, self._cache)
        palette: Floats = (
            world.transpose(2, 1, 0, 3).reshape(len(crowd.joints), 4, -1).swapaxes(1, 2) @ crowd.inverse_binds
        )
        return palette


def _boxes(crowd: _Crowd, palette: Floats, extra: float) -> Floats:
    """(2, 3, skeletons). A vertex is a blend of points that each lie in their own joint's box."""
    moving = palette[crowd.used]
    middles = moving @ crowd.boxes[:, 0, :, None]
    halves = (
        np.abs(moving, out=moving)
        @ (crowd.boxes[:, 1] + np.array([extra, extra, extra, 0], np.float32))[..., None]
    )
    return np.array([(middles - halves).min(axis=0), (middles + halves).max(axis=0)]).reshape(2, 3, -1)


def _plan(block: Block, looks: Looks, morphs: Rows) -> _Plan:
    poses = np.zeros((len(block), 4), np.float32)
    targets = [look.mesh._geometry.morphs for look in looks.distinct]
    reach = np.zeros(
        (len(targets), max(-(-len(each.names) // 4) * 4 if each else 0 for each in targets)), np.float32
    )
    for row, each in zip(reach, targets, strict=True):
        row[: len(each.names) if each else 0] = each.reach if each else 0
    source = morphs.find(block.read(ENTITY))
    if block.linked:
        source = np.where(source < 0, morphs.find(block.read(PARENT)), source)
    index = np.zeros(len(block), np.intp) if looks.index is None else looks.index
    morphed = np.flatnonzero((source >= 0) & np.array([each is not None for each in targets])[index])
    width = reach.shape[1] // 4
    poses[morphed, 2], poses[morphed, 3] = np.arange(len(morphed)) * width, 1

    crowds, start = _crowds(block, looks, index) if Skin in block.types else [], len(morphed) * width
    for crowd in crowds:
        poses[crowd.rows, 0], poses[crowd.rows, 1] = start + crowd.which, crowd.joints.shape[1]
        start += 3 * crowd.joints.size
    return _Plan(poses, crowds, morphed, RowSelection(morphs, source[morphed]), reach[index[morphed]].T)


def _crowds(block: Block, looks: Looks, index: NDArray[np.intp]) -> list[_Crowd]:
    skinned = np.flatnonzero(
        np.array([look.mesh._geometry.joints is not None for look in looks.distinct])[index]
    )
    column = block.read(Skin._skeleton)[skinned]
    _, firsts, which = np.unique(identities(column), return_index=True, return_inverse=True)
    skeletons = column[firsts]  # the parts of one character share one
    rigs: NDArray[Any] = np.array([id(each.inverse_binds) for each in skeletons])
    crowds = []
    for rig in dict.fromkeys(rigs[np.argsort(firsts)].tolist()):
        members, rows = skeletons[rigs == rig], skinned[rigs[which] == rig]
        worn = [looks.distinct[each] for each in np.unique(index[rows])]
        joints = np.array([each.joints for each in members]).T
        numbers = (np.cumsum(rigs == rig) - 1)[which[rigs[which] == rig]]
        crowds.append(
            _Crowd(rows, numbers, joints, members[0].inverse_binds, *_joint_boxes(worn, len(joints)))
        )
    return crowds


def _joint_boxes(looks: list[Look], joints: int) -> tuple[NDArray[np.intp], Floats]:
    low, high = np.full((joints, 3), np.inf), np.full((joints, 3), -np.inf)
    for look in looks:
        own = look.mesh._geometry.joint_boxes
        if len(own) > joints:
            raise ArgumentError(
                f"{look.mesh!r} uses joint {len(own) - 1}, "
                f"but its entity's Skin has only {joints}, counted from 0."
            )
        np.minimum(low[: len(own)], own[:, 0] - look.margin, out=low[: len(own)])
        np.maximum(high[: len(own)], own[:, 1] + look.margin, out=high[: len(own)])
    used = np.flatnonzero(low[:, 0] <= high[:, 0])
    if not len(used):  # a mesh with no vertices
        used, low[0], high[0] = np.array([0]), 0, 0
    boxes = np.zeros((len(used), 2, 4), np.float32)
    boxes[:, 0, :3] = (low[used] + high[used]) / 2
    boxes[:, 1, :3] = (high[used] - low[used]) / 2
    boxes[:, 0, 3] = 1
    return used, boxes
