"""Keeps Transforms and simulated poses in step, whichever of the two moved."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.animation.curves import unit
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.rows import RowSelection
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.math import quat
from vitrail.framework.math.matrices import Floats, Matrix, decompose
from vitrail.systems.physics.body_table import CHARACTER, DYNAMIC, NO_BODY, BodyTable
from vitrail.systems.transforms import WorldMatrices

_PARTS: dict[AnyField, slice] = {
    Transform.position: slice(0, 3),
    Transform.rotation: slice(3, 7),
    Transform.scale: slice(7, 10),
}
_HALF_TURNS = np.eye(4)[
    [3, 1, 2, 0]
]  # for a scale that is negative in neither of Y and Z, in Z, in Y, in both


class Placement:
    """Each array has a row for each of the table's."""

    def __init__(self, storage: Storage, table: BodyTable) -> None:
        self._storage, self._table = storage, table
        self._matrices, self._cache = WorldMatrices(storage), FrameCache()
        # A pose and a scale in the world; or, for a collider on another entity's body, in that body's space.
        self.current: Floats = np.empty((0, 10), np.float32)
        self.previous: Floats = self.current.copy()  # a fixed step earlier
        self.remainders: Floats = np.empty((0, 3), np.float32)  # what rounding has dropped from far positions
        self._shown: Floats = self.current.copy()  # each Transform as it was last seen or written
        self._frames: NDArray[Any] = np.empty((0, 3, 4))  # with a parent: the matrix behind `current`
        self._stamp = -1
        self._tree_stamp: object = None
        self._hung = self._anchors = np.empty(0, np.intp)
        self._lookup = np.empty((2, 0), np.int64)

    def adopt(self, table: BodyTable, old: NDArray[np.intp]) -> None:
        """A row of -1 in `old` is new, and will be found to have moved."""
        before, self._table = self._table, table
        same_place = np.append(before.parents, -1)[old] == table.parents
        old = np.where(same_place & (np.append(before.owners, -1)[old] == table.owners), old, -1)
        self.current, self.previous, self._shown, self._frames = (
            np.concatenate([each, np.full((1, *each.shape[1:]), np.nan, each.dtype)])[old]
            for each in (self.current, self.previous, self._shown, self._frames)
        )
        self.remainders = np.concatenate([self.remainders, np.zeros((1, 3), np.float32)])[old]
        self._stamp, self._tree_stamp = -1, None
        # What physics moves goes its own way once it is placed. The rest follows its ancestors.
        self._hung = np.flatnonzero(
            (table.parents > 0) & (table.kinds != DYNAMIC) & (table.kinds != CHARACTER)
        )
        self._anchors = np.flatnonzero((table.kinds[self._hung] == NO_BODY) & (table.owners[self._hung] > 0))
        self._lookup = np.concatenate([table.entities[self._hung], table.owners[self._hung[self._anchors]]])

    def take_changes(self) -> tuple[NDArray[np.intp], Floats]:
        """Bring `current` up to date with what the game wrote. Gives those rows, and their old values."""
        found = [self._written(), self._carried()]
        rows = np.concatenate([each[0] for each in found])
        values = np.concatenate([each[1] for each in found])
        before = self.current[rows]
        self.current[rows] = values
        return rows, before

    def show(self, rows: NDArray[np.intp], share: float = 1.0) -> None:
        """Write poses into Transforms, this share of the way through the last step."""
        poses = self.current[rows, :7].T
        if share < 1:
            start = self.previous[rows, :7].T
            start[3:] *= np.where((start[3:] * poses[3:]).sum(axis=0) < 0, -1, 1)
            poses = start + (poses - start) * np.float32(share)
            poses[3:] = unit(poses[3:])
        parents = self._table.parents[rows]
        if not parents.any():
            self._write(rows, poses)
            return
        depth = self._storage.hierarchy.ancestors
        for parent in sorted(
            np.unique(parents).tolist(), key=lambda each: len(list(depth(each))) + (each > 0)
        ):
            (own,) = np.nonzero(parents == parent)
            matrix = matrix_above(self._storage, int(self._table.entities[rows[own[0]]]))
            inverse, turn = np.linalg.pinv(matrix), quat.from_axes(*decompose(matrix)[1].T).inverse()
            positions = inverse[:3, :3] @ poses[:3, own] + inverse[:3, 3:]
            turns = np.array(quat.product(turn, poses[3:, own]))
            # `decompose` moves every mirror to X, so both the parent's and its own have to be moved back.
            if np.linalg.det(matrix) < 0:
                turns[1:3] *= -1
            if parent and (is_mirrored := self._shown[rows[own], 8:] < 0).any():
                turns = np.array(quat.product(turns, _HALF_TURNS[is_mirrored @ (2, 1)].T))
            self._write(rows[own], np.concatenate([positions, turns]))

    def _write(self, rows: NDArray[np.intp], poses: NDArray[Any]) -> None:
        was_current, spots = self._stamp == self._transform_stamp(), RowSelection(self._table.rows, rows)
        spots.write(Transform.position, poses[:3])
        spots.write(Transform.rotation, poses[3:])
        self._shown[rows, :7] = poses.T
        self._stamp = self._transform_stamp() if was_current else -1

    def _transform_stamp(self) -> int:
        return sum(block.changed_at(*_PARTS) for block in self._table.rows.blocks)

    def _written(self) -> tuple[NDArray[np.intp], Floats]:
        """A field that the game left alone keeps its simulated value, and not the one that was shown."""
        table, stamp = self._table, self._transform_stamp()
        if stamp == self._stamp:
            return self._hung[:0], self.current[:0]
        local, self._stamp = np.hstack([table.column(field, 0) for field in _PARTS]), stamp
        differs, self._shown = local != self._shown, local
        differs[self._hung] = False
        (rows,) = np.nonzero(differs.any(axis=1))
        values, changed = local[rows], differs[rows]
        for number in np.flatnonzero(table.parents[rows]).tolist():
            transform = self._storage.components(table.entities[rows[number]]).get(Transform)
            values[number] = _numbers(np.eye(4) if transform is None else transform.world_matrix)
        for part in _PARTS.values():
            changed[:, part] = changed[:, part].any(axis=1, keepdims=True)
        return rows, np.where(changed, values, self.current[rows])

    def _carried(self) -> tuple[NDArray[np.intp], Floats]:
        hung, anchors = self._hung, self._anchors
        if not len(hung) or (stamp := self._matrices.tree_stamp()) == self._tree_stamp:
            return hung[:0], self.current[:0]
        found = self._matrices.at(self._lookup, self._cache).transpose(2, 0, 1).astype(float)
        self._tree_stamp = stamp
        self._cache.end_frame()
        frames, bodies = found[: len(hung)], found[len(hung) :]
        slack = np.zeros((len(hung), 1, 1))
        if len(anchors):
            turns = bodies[:, :, :3] / np.maximum(
                np.linalg.norm(bodies[:, :, :3], axis=1, keepdims=True), 1e-30
            )
            turns[:, :, 0] *= np.where(np.linalg.det(turns) < 0, -1, 1)[:, None]  # as `decompose` does
            frames[anchors, :, 3] -= bodies[:, :, 3]
            frames[anchors] = turns.swapaxes(1, 2) @ frames[anchors]
            # Rounding must not make a part seem to shift on its body, which would never sleep.
            slack[anchors, 0, 0] = 1e-4 + 1e-6 * np.abs(bodies[:, :, 3]).max(axis=1)
        (moved,) = np.nonzero(~(np.abs(frames - self._frames[hung]) <= slack).all(axis=(1, 2)))
        self._frames[hung[moved]] = frames[moved]
        return hung[moved], np.array([_numbers(each) for each in frames[moved]], np.float32).reshape(-1, 10)


def _numbers(matrix: Matrix) -> list[float]:
    position, turn, scale = decompose(matrix)
    return [*position, *quat.from_axes(*turn.T), *scale]
