"""Keeps Transforms and simulated poses in step, whichever of the two moved."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import AnyField, changed_at
from vitrail.framework.ecs.rows import RowSelection
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.errors import VitrailWarning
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
# For a scale that is negative in neither Y nor Z, in Z, in Y, and in both.
_HALF_TURNS = np.eye(4)[[3, 1, 2, 0]]
_LIMIT = 16_384.0  # metres. Beyond this, positions are coarser than a millimetre


class Placement:
    """Each array has a row for each of the table's."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self.table = storage, BodyTable(storage, [])
        self._matrices, self._cache = WorldMatrices(storage), FrameCache()
        # A pose and a scale in the world; or, for a collider on another entity's body, in that body's space.
        self.current: Floats = np.empty((0, 10), np.float32)
        self.previous: Floats = self.current.copy()  # a fixed step earlier
        self.remainders: Floats = np.empty((0, 3), np.float32)  # what rounding has dropped from far positions
        self._shown: Floats = self.current.copy()  # each Transform as it was last seen or written
        self._frames: NDArray[Any] = np.empty((0, 3, 4))  # with a parent: the matrix behind `current`
        self.moving = np.empty(0, np.intp)  # the rows whose last two poses differ
        self._tick = -1  # up to which it has seen what was written
        self._trees: object = None
        self._hung = self._anchors = np.empty(0, np.intp)
        self._lookup, self._is_hung = np.empty((2, 0), np.int64), np.empty(0, bool)
        self._has_passed_limit = False

    def adopt(self, table: BodyTable, old: NDArray[np.intp], new: NDArray[np.intp]) -> None:
        """Each row's old number, and each old row's new one, or -1. A new row is found to have moved."""
        before, self.table = self.table, table
        same_place = np.append(before.parents, -1)[old] == table.parents
        old = np.where(same_place & (np.append(before.owners, -1)[old] == table.owners), old, -1)
        self.current, self.previous, self._shown, self._frames = (
            np.concatenate([each, np.full((1, *each.shape[1:]), np.nan, each.dtype)])[old]
            for each in (self.current, self.previous, self._shown, self._frames)
        )
        self.remainders = np.concatenate([self.remainders, np.zeros((1, 3), np.float32)])[old]
        self.moving, self._tick, self._trees = new[self.moving][new[self.moving] >= 0], -1, None
        # What physics moves goes its own way once it is placed. The rest follows its ancestors.
        self._is_hung = (table.parents > 0) & (table.kinds != DYNAMIC) & (table.kinds != CHARACTER)
        self._hung = np.flatnonzero(self._is_hung)
        self._anchors = np.flatnonzero((table.kinds[self._hung] == NO_BODY) & (table.owners[self._hung] > 0))
        self._lookup = np.concatenate([table.entities[self._hung], table.owners[self._hung[self._anchors]]])

    def take_changes(self) -> tuple[NDArray[np.intp], Floats] | None:
        """Bring `current` up to date with what the game wrote. Gives those rows, and their old values."""
        found = self._written() + self._carried() if len(self._hung) else self._written()
        if not found or not len(rows := np.concatenate([each[0] for each in found])):
            return None
        before, self.current[rows] = self.current[rows], np.concatenate([each[1] for each in found])
        return rows, before

    def show(self, rows: NDArray[np.intp], share: float = 1.0) -> None:
        """Write poses into Transforms, this share of the way through the last step.

        `take_changes` must come first, since all that was written up to now counts as seen.
        """
        poses = self.current[rows, :7].T
        if share < 1:
            start = self.previous[rows, :7].T
            start[3:] *= np.where((start[3:] * poses[3:]).sum(axis=0) < 0, -1, 1)
            poses = start + (poses - start) * np.float32(share)
            poses[3:] = quat.unit(poses[3:])
        parents = self.table.parents[rows]
        if not parents.any():
            self._write(rows, poses)
            return
        depth = self._storage.hierarchy.ancestors
        for parent in sorted(
            np.unique(parents).tolist(), key=lambda each: len(list(depth(each))) + (each > 0)
        ):
            (own,) = np.nonzero(parents == parent)
            matrix = matrix_above(self._storage, int(self.table.entities[rows[own[0]]]))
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
        spots = RowSelection(self.table.rows, rows)
        spots.write(Transform.position, poses[:3])
        spots.write(Transform.rotation, poses[3:])
        self._shown[rows, :7], self._tick = poses.T, next_tick()

    def check_limit(self, rows: NDArray[np.intp]) -> None:
        """What goes a metre a step, as after falling off the level, has no use for millimetres."""
        now = self.current[rows, :3]
        if self._has_passed_limit or np.abs(now).max() <= _LIMIT:
            return
        distances, travels = np.abs(now).max(axis=1), np.linalg.norm(now - self.previous[rows, :3], axis=1)
        for number in np.flatnonzero((distances > _LIMIT) & (travels <= 1))[:1].tolist():
            self._has_passed_limit = True
            warnings.warn(
                f"Entity {self.table.entities[rows[number]]} is {distances[number] / 1000:,.1f} km from the "
                f"origin, and physics is accurate only within {_LIMIT // 1000:.0f} km. "
                "Build the level around the origin, or move everything back towards it.",
                VitrailWarning,
                stacklevel=2,
            )

    def _written(self) -> list[tuple[NDArray[np.intp], Floats]]:
        """A field that the game left alone keeps its simulated value, and not the one that was shown."""
        table, since, self._tick = self.table, self._tick, next_tick()
        numbers, parts = [], []
        for block, start in zip(table.rows.blocks, table.rows.starts, strict=False):
            if block.changed_at(*_PARTS) > since:
                own = block.changed_rows(since, *_PARTS)
                numbers.append(own + start)
                parts.append(np.concatenate([block.columns[field][own] for field in _PARTS], axis=1))
        if not numbers:
            return []
        rows, local = np.concatenate(numbers), np.concatenate(parts)
        differs, self._shown[rows] = local != self._shown[rows], local
        is_kept = differs.any(axis=1) & ~self._is_hung[rows]
        rows, values, changed = rows[is_kept], local[is_kept], differs[is_kept]
        for number in np.flatnonzero(table.parents[rows]).tolist():
            transform = self._storage.components(table.entities[rows[number]]).get(Transform)
            values[number] = _numbers(np.eye(4) if transform is None else transform.world_matrix)
        for part in _PARTS.values():
            changed[:, part] = changed[:, part].any(axis=1, keepdims=True)
        return [(rows, np.where(changed, values, self.current[rows]))]

    def _carried(self) -> list[tuple[NDArray[np.intp], Floats]]:
        hung, anchors = self._hung, self._anchors
        linked = self._storage.rows(linked=True)
        if (trees := (linked, changed_at(linked.blocks, *_PARTS))) == self._trees:
            return []
        found = self._matrices.at(self._lookup, self._cache).transpose(2, 0, 1).astype(float)
        self._trees = trees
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
        return [(hung[moved], np.array([*map(_numbers, frames[moved])], np.float32).reshape(-1, 10))]


def _numbers(matrix: Matrix) -> list[float]:
    position, turn, scale = decompose(matrix)
    return [*position, *quat.from_axes(*turn.T), *scale]
