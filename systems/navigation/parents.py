"""Agents walk in the world's space, and their Transforms are in their parents'."""

import numpy as np

from vitrail.components.transform import matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT, Block, joined
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import product
from vitrail.systems.transforms import WorldMatrices

_FEW = 16  # parents, which are quicker to ask one by one than to bring every tree up to date for
_ROUNDING = 1e-6  # of a position in 32 bits, there and back, as a share of its size


class ParentSpaces:
    """Of the agents whose parents are moved, turned or scaled. Other rows pass through unchanged."""

    def __init__(self, world: World, blocks: list[Block]) -> None:
        self._rows = np.empty(0, np.intp)
        if not any(each.linked for each in blocks):
            return
        parents = joined(blocks, PARENT)
        if not len(rows := np.flatnonzero(parents > 0)):
            return
        parents, firsts, which = np.unique(parents[rows], return_index=True, return_inverse=True)
        children = joined(blocks, ENTITY)[rows[firsts]]
        matrices = _matrices_of(world, parents, children)
        is_moved = (matrices != np.eye(3, 4)).any(axis=(1, 2))[which]
        self._rows, which = rows[is_moved], which[is_moved]
        # Under a parent that is scaled to nothing, no position would move the agent, so it keeps its own.
        is_flat = np.abs(np.linalg.det(matrices[..., :3])) < 1e-30
        inverses = np.linalg.inv(np.where(is_flat[:, None, None], np.eye(3), matrices[..., :3]))
        self._linear, self._origins = matrices[which, :, :3], matrices[which, :, 3]
        self._inverses, self._is_flat = inverses[which], is_flat[which]
        self._tilts = _from_up_to(inverses[..., 1])[which].T

    def in_world(self, positions: Array, left_at: Array) -> Array:
        """One that is within rounding of where it was left is exactly there, or it would seem to be moved."""
        found, rows = positions.copy(order="F"), self._rows
        if len(rows):
            own = _times(self._linear, positions[rows]) + self._origins
            size = np.abs(own).max(axis=1) + np.abs(self._origins).max(axis=1) + 1
            is_there = np.abs(own - left_at[rows]).max(axis=1) < _ROUNDING * size
            found[rows] = np.where(is_there[:, None], left_at[rows], own)
        return found

    def in_parents(self, points: Array, positions: Array) -> Array:
        if len(rows := self._rows):
            points = points.copy()
            own = _times(self._inverses, points[rows] - self._origins)
            points[rows] = np.where(self._is_flat[:, None], positions[rows], own)
        return points

    def upright(self, rotations: Array, ways: Array) -> tuple[Array, Array]:
        """Rotations and ways on the ground, in each parent's space as it would be with its Y straight up."""
        if len(rows := self._rows):
            rotations, ways, back = rotations.copy(), ways.copy(), self._tilts * [[-1], [-1], [-1], [1]]
            own = _times(self._inverses, np.column_stack([ways[rows].real, 0 * rows, ways[rows].imag]))
            x, _, z, _ = product(product(back, (*own.T, 0)), self._tilts)
            rotations[rows], ways[rows] = np.column_stack(product(back, rotations[rows].T)), x + 1j * z
        return rotations, ways

    def tilted(self, rotations: Array) -> Array:
        """The reverse of `upright`."""
        if len(rows := self._rows):
            rotations = rotations.copy()
            rotations[rows] = np.column_stack(product(self._tilts, rotations[rows].T))
        return rotations


def _matrices_of(world: World, parents: Array, children: Array) -> Array:
    """(count, 3, 4)."""
    storage = world.resources[Storage]
    if len(parents) <= _FEW:
        return np.array([matrix_above(storage, each)[:3] for each in children.tolist()], float)
    matrices = resource_or_new(world.resources, WorldMatrices, storage)
    return matrices.at(parents, FrameCache()).transpose(2, 0, 1).astype(float)


def _times(matrices: Array, vectors: Array) -> Array:
    return np.asarray(np.einsum("nij,nj->ni", matrices, vectors))


def _from_up_to(ways: Array) -> Array:
    """The shortest turns, as (count, 4)."""
    x, y, z = (ways / np.linalg.norm(ways, axis=1, keepdims=True)).T
    turns = np.where((y < 1e-9 - 1)[:, None], (1, 0, 0, 0), np.column_stack([z, 0 * y, -x, 1 + y]))
    return np.asarray(turns / np.linalg.norm(turns, axis=1, keepdims=True))
