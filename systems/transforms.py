"""World matrices for whole blocks, worked out again only where something was written."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import PARENT, AnyField, Block
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.math.matrices import (
    Floats,
    compose_entries,
    compose_many,
    frozen,
    interleave,
    is_mirrored,
)

_FIELDS: tuple[AnyField, ...] = Transform.position, Transform.rotation, Transform.scale
_NO_TRANSFORM = np.concatenate([field.default for field in _FIELDS], dtype=np.float32)
_MAX_LEVELS = 64
_MOVING = _FIELDS[:2]
_moves = itemgetter(*_MOVING)
_WORTH_PATCHING = 1024  # rows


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
        self._alone: dict[Block, _Alone] = {}
        self._forest: _Forest | None = None

    def of(self, blocks: list[Block]) -> list[Poses]:
        """The current poses of blocks that have a Transform."""
        if any(block.linked for block in blocks):
            forest = self._current_forest()
        return [forest.poses(block) if block.linked else self._unlinked(block) for block in blocks]

    def at(self, entities: NDArray[np.int64], cache: FrameCache) -> Floats:
        """(3, 4, *entities.shape). An entity that is gone has a matrix of zeros.

        The cache keeps their places for as long as it is given the same array.
        """
        forest = self._current_forest()
        _, places, strays = cache.get((forest, id(entities)), lambda: (entities, *forest.places(entities)))
        matrices = forest.world.take(places, axis=2, mode="clip")
        for where in strays:  # with no parent and no child
            transform = self._storage.components(entities.item(where)).get(Transform)
            matrices.reshape(3, 4, -1)[:, :, where] = 0 if transform is None else transform.world_matrix[:3]
        return matrices

    def tree_stamp(self) -> object:
        """Differs whenever any entity with a parent or a child may have moved."""
        linked = [block for block in self._storage.blocks(Transform) if block.linked]
        return [(block, block.stamp(*_FIELDS)) for block in linked]

    def _current_forest(self) -> "_Forest":
        linked = [block for block in self._storage.blocks() if block.linked]
        if self._forest is None or not self._forest.rows.fits(linked):
            self._forest = _Forest(linked)
        self._forest.update()
        return self._forest

    def forget_removed(self) -> None:
        self._alone = {block: known for block, known in self._alone.items() if block.places}
        if self._forest is not None and not all(self._forest.rows.blocks):
            self._forest = None

    def _unlinked(self, block: Block) -> Poses:
        known = self._alone.get(block)
        if known is None or known.scale_stamp != block.layout + block.writes[Transform.scale]:
            known = self._alone[block] = _Alone(block)
        return known.poses(block)


class _Alone:
    """The poses of a block whose entities have no parents, for as long as its rows and their scales last."""

    def __init__(self, block: Block) -> None:
        self.scale_stamp, scale = block.stamp(Transform.scale), block.read(Transform.scale)
        self._scale = scale[:, :1] if (scale[:, 1:] == scale[:, :1]).all() else scale
        self._stretch = np.abs(self._scale).max(axis=1)
        self._mirrored = (scale < 0).sum(axis=1) % 2 == 1 if self._scale.min() < 0 else None
        self._writes = -1, -1
        self._poses: Poses | None = None
        self._spare: Floats | None = None  # the matrices before the last, which differ in the stale rows
        self._stale: set[int] = set()
        self._unshared = object()

    def poses(self, block: Block) -> Poses:
        writes = _moves(block.writes)
        if self._poses is None or writes != self._writes:
            position, rotation = map(block.read, _MOVING)
            moved = self._few_moved(block)
            if self._poses is None or moved is None:
                matrices, self._spare = compose_many(position, rotation, self._scale), None
            else:
                matrices, rows = self._to_patch(self._poses.matrices, moved)
                matrices[rows] = compose_many(position[rows], rotation[rows], self._scale[rows])
            self._poses = Poses(frozen(matrices), position.T.copy(), self._stretch, self._mirrored)
            self._writes = writes
        return self._poses

    def _to_patch(self, last: Floats, moved: set[int]) -> tuple[Floats, NDArray[np.intp]]:
        """An array that may be written, and its stale rows. Copying would cost more than all the rest."""
        if self._spare is not None and sys.getrefcount(self._spare) == sys.getrefcount(self._unshared):
            matrices, rows = self._spare, moved | self._stale
            matrices.flags.writeable = True
        else:
            matrices, rows = last.copy(), moved
        # Whoever holds a slice holds its base, so only an array that is its own base can be known unused.
        self._spare, self._stale = last if last.base is None else None, moved
        return matrices, np.fromiter(rows, np.intp)

    def _few_moved(self, block: Block) -> set[int] | None:
        if self._poses is None or len(block) < _WORTH_PATCHING:
            return None
        moved, turned = map(block.rows_written, _MOVING, self._writes)
        return None if moved is None or turned is None else {*moved, *turned}


class _Forest:
    """Every entity that has a parent or a child, sorted by depth, with its world matrix.

    Each round multiplies some nodes by their ancestors. Usually a round is one level. Where that would
    take too many, a round doubles the length of chain that each node covers, for log2(depth) rounds.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.rows = Rows(blocks)
        # One more node, with no parent, keeps the arrays from being empty.
        above = self.rows.find(np.concatenate([*(block.read(PARENT) for block in blocks), [0]]))
        depth = (above >= 0).astype(np.intp)
        for nodes, ancestors in _doublings(above):
            depth[nodes] += depth[ancestors]
        self._order = np.argsort(depth, kind="stable")
        self._places = np.argsort(self._order)
        above = np.where(above < 0, -1, self._places[above])[self._order]
        self._rounds: list[tuple[Any, NDArray[np.intp]]] = []
        if depth.max() > _MAX_LEVELS:
            self._rounds += _doublings(above)
        else:
            edges = np.cumsum(np.bincount(depth)).tolist()
            self._rounds += [(level, above[level]) for level in map(slice, edges, edges[1:])]
        spans = map(slice, self.rows.starts, self.rows.starts[1:])
        self._placed = {
            block: rows for block, rows in zip(blocks, spans, strict=True) if Transform in block.types
        }
        self._fields = np.repeat(_NO_TRANSFORM[:, None], len(above), axis=1)
        self._stamp = -1
        self._keeps_shapes = False  # nothing is mirrored, or scaled unevenly
        self._poses: dict[Block, tuple[int, Poses]] = {}
        self.world: Floats  # (3, 4, nodes)

    def update(self) -> None:
        stamp = sum(block.stamp(*_FIELDS) for block in self._placed)
        if stamp == self._stamp:
            return
        for block, rows in self._placed.items():
            np.concatenate([block.read(field).T for field in _FIELDS], out=self._fields[:, rows])
        fields = self._fields.take(self._order, axis=1, mode="clip")
        self._keeps_shapes = bool((fields[8:] == fields[7]).all() and fields[7].min() >= 0)
        world = compose_entries(fields[:3].T, fields[3:7].T, fields[7:].T)
        for nodes, ancestors in self._rounds:
            above = world.take(ancestors, axis=2, mode="clip")
            product = np.einsum("ikn,kjn->ijn", above[:, :3], world[:, :, nodes])
            product[:, 3] += above[:, 3]
            world[:, :, nodes] = product
        self.world, self._stamp = world, stamp

    def places(self, entities: NDArray[np.int64]) -> tuple[NDArray[np.intp], list[int]]:
        """Where in `world` these entities are, and which of them are not there."""
        numbers = self.rows.find(entities)
        return self._places[numbers], np.flatnonzero(numbers < 0).tolist()

    def poses(self, block: Block) -> Poses:
        stamp, poses = self._poses.get(block, (-1, None))
        if poses is None or stamp != self._stamp:
            entries = self.world.take(self._places[self._placed[block]], axis=2, mode="clip")
            matrices = interleave(entries.reshape(12, -1)).reshape(-1, 3, 4)
            # One moving tree must not make every other look changed.
            if poses is None or not _are_equal(poses.matrices, matrices):
                poses = (_even_poses if self._keeps_shapes else _sheared_poses)(entries, matrices)
            self._poses[block] = self._stamp, poses
        return poses


def _doublings(parents: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Nodes and their parents; then their grandparents; then the ancestors 4, 8, 16 ... steps up."""
    above = parents.copy()
    while len(nodes := np.flatnonzero(above >= 0)):
        yield nodes, above[nodes]
        above[nodes] = above[above[nodes]]


def _are_equal(a: Floats, b: Floats) -> bool:
    return np.array_equal(a[::256], b[::256]) and np.array_equal(a, b)


def _even_poses(entries: Floats, matrices: Floats) -> Poses:
    stretch = np.sqrt(np.einsum("in,in->n", entries[:, 0], entries[:, 0]))
    return Poses(frozen(matrices), entries[:, 3], stretch, None)


def _sheared_poses(entries: Floats, matrices: Floats) -> Poses:
    linear, mirrored = entries[:, :3], is_mirrored(entries)
    # No eigenvalue of MᵀM exceeds its largest row sum, and without shear one equals it.
    stretch = np.sqrt(np.abs(np.einsum("kin,kjn->ijn", linear, linear)).sum(axis=1).max(axis=0))
    return Poses(frozen(matrices), entries[:, 3], stretch, mirrored if mirrored.any() else None)
