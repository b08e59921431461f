"""World matrices for whole blocks, worked out again only where something was written."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.math.matrices import Floats, compose_many, frozen

_FIELDS: tuple[AnyField, ...] = Transform.position, Transform.rotation, Transform.scale


@dataclass(frozen=True, eq=False)
class Poses:
    """Where a block's entities are in the world. Never changed: a new one takes its place."""

    matrices: Floats  # (rows, 3, 4)
    origins: Floats  # (3, rows)
    stretch: Floats  # the most that each matrix lengthens a vector, or a little more
    mirrored: NDArray[np.bool_] | None  # None if no row is


class WorldMatrices:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._alone: dict[Block, tuple[int, Poses]] = {}
        self._forest: _Forest | None = None

    def of(self, blocks: list[Block]) -> list[Poses]:
        """The current poses of blocks that have a Transform."""
        if any(block.linked for block in blocks):
            linked = [block for block in self._storage.blocks() if block.linked]
            if self._forest is None or not self._forest.fits(linked):
                self._forest = _Forest(linked)
            in_forest = self._forest.poses()
        return [in_forest[block] if block.linked else self._unlinked(block) for block in blocks]

    def forget_removed(self) -> None:
        self._alone = {block: known for block, known in self._alone.items() if block.places}
        if self._forest is not None and not all(self._forest.blocks):
            self._forest = None

    def _unlinked(self, block: Block) -> Poses:
        stamp = block.stamp(*_FIELDS)
        if block not in self._alone or self._alone[block][0] != stamp:
            position, rotation, scale = map(block.read, _FIELDS)
            mirrored = None
            if scale.min() < 0:
                mirrored, size = (scale < 0).sum(axis=1) % 2 == 1, np.abs(scale)
            else:
                size = scale
            matrices = frozen(compose_many(position, rotation, scale))
            self._alone[block] = stamp, Poses(matrices, position.T.copy(), size.max(axis=1), mirrored)
        return self._alone[block][1]


class _Forest:
    """Every entity that has a parent or a child, and the order in which to combine their matrices.

    Each round multiplies a node by its nearest ancestor not yet included, which doubles the length of
    chain that it covers. A tree of any depth therefore takes about log2(depth) array operations.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self._layouts = [block.layout for block in blocks]
        self._starts = np.cumsum([0, *map(len, blocks)]).tolist()
        entities = np.concatenate([block.read(ENTITY) for block in blocks])
        parents = np.concatenate([block.read(PARENT) for block in blocks])
        by_id = np.argsort(entities)
        above = np.where(parents > 0, by_id[np.searchsorted(entities, parents, sorter=by_id)], -1)
        self._rounds = []
        while len(nodes := np.flatnonzero(above >= 0)):
            self._rounds.append((nodes, above[nodes]))
            above[nodes] = above[above[nodes]]
        self._stamp = -1
        self._poses: dict[Block, Poses] = {}

    def fits(self, blocks: list[Block]) -> bool:
        return blocks == self.blocks and [block.layout for block in blocks] == self._layouts

    def poses(self) -> dict[Block, Poses]:
        spans = zip(self.blocks, map(slice, self._starts, self._starts[1:]), strict=True)
        placed = {block: rows for block, rows in spans if Transform in block.types}
        stamp = sum(block.stamp(*_FIELDS) for block in placed)
        if stamp != self._stamp:
            matrices = np.tile(np.eye(4, dtype=np.float32), (self._starts[-1], 1, 1))
            for block, rows in placed.items():
                matrices[rows, :3] = compose_many(*map(block.read, _FIELDS))
            for nodes, ancestors in self._rounds:
                matrices[nodes] = matrices[ancestors] @ matrices[nodes]
            fresh = {block: np.ascontiguousarray(matrices[rows, :3]) for block, rows in placed.items()}
            self._poses = {block: self._kept_or_new(block, each) for block, each in fresh.items()}
            self._stamp = stamp
        return self._poses

    def _kept_or_new(self, block: Block, matrices: Floats) -> Poses:
        """One moving tree must not make every other look changed."""
        known = self._poses.get(block)
        return known if known is not None and np.array_equal(known.matrices, matrices) else poses_of(matrices)


def poses_of(matrices: Floats) -> Poses:
    """Poses from any (rows, 3, 4) matrices, sheared ones too."""
    parts = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    (a, b, c), (d, e, f), (g, h, i) = linear = parts[:, :3]
    mirrored = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
    # No eigenvalue of MᵀM exceeds its largest row sum, and without shear one equals it.
    stretch = np.sqrt(np.abs(np.einsum("kin,kjn->ijn", linear, linear)).sum(axis=1).max(axis=0))
    return Poses(frozen(matrices), parts[:, 3], stretch, mirrored if mirrored.any() else None)
