"""World matrices for whole blocks, worked out again only where something was written.

Trees are combined a level at a time, or by pointer doubling if they are too deep for that to be quick.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import PARENT, AnyField, Block, joined
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.instances import Matrices, Uncomposed
from vitrail.framework.math.matrices import Floats, compose_many, interleave, is_mirrored, rotation_rows
from vitrail.framework.reflection.registry import Transient

_FIELDS: tuple[AnyField, ...] = Transform.position, Transform.rotation, Transform.scale
_ALL = slice(None)
_MAX_LEVELS = 64
_WORTH_PATCHING = 1024  # rows
_MOST_PATCHED = 512  # rows of one block
_WORTH_THE_GPU = 8192
_is_linked = attrgetter("linked")

Source: TypeAlias = Block | BlockGroup


@dataclass(eq=False, slots=True)
class Poses:
    """Where some entities are in the world. Never changed: a new one takes its place."""

    matrices: Matrices
    origins: Floats  # (3, rows)
    stretch: Floats  # the most that each matrix lengthens a vector, or a little more
    mirrored: NDArray[np.bool_] | None  # None if no row is
    _internal = "matrices mirrored origins stretch"

    @property
    def array(self) -> Floats:
        """The top three rows of each world matrix, of shape (rows, 3, 4)."""
        return self.matrices.array

    def take(self, rows: NDArray[np.intp]) -> "Poses":
        """Those of some rows, which may repeat."""
        mirrored = None if self.mirrored is None else self.mirrored[rows]
        return Poses(Matrices(self.matrices.take(rows)), self.origins[:, rows], self.stretch[rows], mirrored)


def poses_of(matrices: Floats) -> Poses:
    bounds = _bounds(np.ascontiguousarray(matrices.transpose(1, 2, 0)), np.ones(len(matrices), bool))
    return _bounded(Matrices(np.ascontiguousarray(matrices)), bounds)


def _bounded(matrices: Matrices, bounds: Floats) -> Poses:
    return Poses(matrices, bounds[:3], bounds[3], bounds[4] > 0 if bounds[4].max() else None)


class WorldMatrices(Transient):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._roots: dict[Source, _RootPoses] = {}
        self._propagation: _Propagation | None = None

    def of(self, sources: Sequence[Source]) -> list[Poses]:
        """The current poses of blocks that have a Transform."""
        if True in map(_is_linked, sources):
            linked = self._propagated()
        return [linked.poses(each) if each.linked else self._root_poses(each) for each in sources]

    def exactly(self, block: Block) -> Floats:
        """Its matrices, for the simulation. The last bits of edited ones depend on what moved before."""
        if block.linked or len(block) < _WORTH_PATCHING:
            return self.of([block])[0].matrices.array
        return _RootPoses(block).poses(block, is_restless=False).matrices.array

    def at(self, entities: NDArray[np.int64], cache: FrameCache) -> Floats:
        """(3, 4, *entities.shape). An entity that is gone has a matrix of zeros.

        The cache keeps their places for as long as it is given the same array.
        """
        linked = self._propagated()
        _, places, strays = cache.get((linked, id(entities)), lambda: (entities, *linked.places(entities)))
        matrices = linked.world.take(places, axis=2, mode="clip")
        for where in strays:  # with no parent and no child
            transform = self._storage.components(entities.item(where)).get(Transform)
            matrices.reshape(3, 4, -1)[:, :, where] = 0 if transform is None else transform.world_matrix[:3]
        return matrices

    def _propagated(self) -> "_Propagation":
        rows = self._storage.rows(linked=True)
        if self._propagation is None or self._propagation.rows is not rows:
            self._propagation = _Propagation(rows)
        self._propagation.update()
        return self._propagation

    def forget_removed(self, groups: Collection[Source] = ()) -> None:
        """Drop what is known of blocks that are gone, and of all groups but these."""

        def stays(source: Source) -> bool:
            return bool(source.places) if isinstance(source, Block) else source in groups

        self._roots = {each: known for each, known in self._roots.items() if stays(each)}
        if self._propagation is not None and not all(self._propagation.rows.blocks):
            self._propagation = None
        elif self._propagation is not None:
            linked = self._propagation
            linked.known = {each: known for each, known in linked.known.items() if stays(each)}

    def _root_poses(self, source: Source) -> Poses:
        known = self._roots.get(source)
        was_known = known is not None
        if known is None or known.scaled_at != source.changed_at(Transform.scale):
            known = self._roots[source] = _RootPoses(source)
        return known.poses(source, is_restless=was_known)


class _RootPoses:
    """The poses of entities that have no parents, for as long as their rows and their scales last."""

    _poses: Poses

    def __init__(self, source: Source) -> None:
        self.scaled_at, scale = source.changed_at(Transform.scale), source.read(Transform.scale)
        self._scale = scale[:, :1] if (scale[:, 1:] == scale[:, :1]).all() else scale
        self._stretch = np.abs(self._scale).max(axis=1)
        self._mirrored = (scale < 0).sum(axis=1) % 2 == 1 if self._scale.min() < 0 else None
        self._count, self._tick = len(scale), 0

    def poses(self, source: Source, is_restless: bool) -> Poses:
        """The matrices of many entities that keep moving are left for the GPU to compose."""
        if (tick := source.changed_at(*_FIELDS)) > self._tick:
            position, rotation = source.read(Transform.position), source.read(Transform.rotation)
            rows: Any = _rows_written(source, self._tick) if isinstance(source, Block) else _ALL
            if rows is not _ALL:
                moved = compose_many(position[rows], rotation[rows], self._scale[rows])
                matrices = self._poses.matrices.edited(rows, moved)
            elif is_restless and self._count >= _WORTH_THE_GPU:
                matrices = Matrices(Uncomposed(np.concatenate([position.T, rotation.T, self._scale.T])))
            else:
                matrices = Matrices(compose_many(position, rotation, self._scale))
            is_copied = isinstance(matrices.base, Uncomposed) and not matrices.edits
            origins = matrices.base[0][:3] if is_copied else position.T.copy()
            self._poses, self._tick = Poses(matrices, origins, self._stretch, self._mirrored), tick
        return self._poses


class _Known(NamedTuple):
    poses: Poses
    bounds: Floats
    tick: int  # of the last update that they reflect


class _Propagation:
    """Every entity that has a parent or a child, sorted by depth, with its world matrix.

    Each round multiplies some nodes by their ancestors. Usually a round is one level. Where that would
    take too many, a round doubles the length of chain that each node covers, for log2(depth) rounds.
    Sums must stay elementwise, since BLAS rounds a node differently by how many are done with it.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows, blocks = rows, rows.blocks
        # One more node, with no parent, keeps the arrays from being empty.
        above = self.rows.find(np.append(joined(blocks, PARENT), 0))
        depth = (above >= 0).astype(np.intp)
        for nodes, ancestors in _doublings(above):
            depth[nodes] += depth[ancestors]
        self._order = np.argsort(depth, kind="stable")
        self._places = np.argsort(self._order)
        above = np.where(above < 0, -1, self._places[above])[self._order]
        self._is_deep, edges = depth.max() > _MAX_LEVELS, np.cumsum(np.bincount(depth)).tolist()
        levels = ((level.start, above[level]) for level in map(slice, edges, edges[1:]))
        self._rounds = [*(((nodes[0], up) for nodes, up in _doublings(above)) if self._is_deep else levels)]
        self._sorters: list[NDArray[np.intp]] = []  # of each round's ancestors, made when first needed
        spans = zip(blocks, map(slice, self.rows.starts, self.rows.starts[1:]), strict=True)
        self._spans = {block: span for block, span in spans if Transform in block.types}
        self._locals = [np.array(each.default, np.float32)[:, None].repeat(len(above), 1) for each in _FIELDS]
        self._tick = 0  # of the last update
        self._moved_at = np.zeros(len(above), np.int64)  # for each row, the last that may have moved it
        self._uneven = np.zeros(len(above), bool)  # it or an ancestor is mirrored, or scaled unevenly
        self.known: dict[Source, _Known] = {}
        self.world = np.eye(3, 4, dtype=np.float32)[:, :, None].repeat(len(above), axis=2)

    def update(self) -> None:
        moved = []
        for block, span in self._spans.items():
            if block.changed_at(*_FIELDS) > self._tick:
                rows = _rows_written(block, self._tick)
                for field, values in zip(_FIELDS, self._locals, strict=True):
                    values[:, span][:, rows] = block.read(field)[rows].T
                moved.append(self._places[span][rows])
        if moved:
            self._propagate(self._affected(np.concatenate(moved)))

    def _affected(self, nodes: NDArray[np.intp]) -> NDArray[np.intp] | slice:
        """These nodes and their descendants, in order; or every node, where that would be quicker."""
        if len(nodes) > (most := (len(self._order) - _WORTH_PATCHING) // 16):
            return _ALL
        self._sorters = self._sorters or [ancestors.argsort() for _, ancestors in self._rounds]
        for (start, ancestors), sorter in zip(self._rounds, self._sorters, strict=True):
            ends = ancestors.searchsorted(nodes, "right", sorter)
            counts = ends - ancestors.searchsorted(nodes, "left", sorter)
            if len(nodes) + (total := counts.sum()) > most:
                return _ALL
            below = sorter[(ends - counts.cumsum()).repeat(counts) + np.arange(total)]
            nodes = np.union1d(nodes, start + below)
        # Doubling needs the partial products of ancestors, which are not kept.
        for start, ancestors in self._rounds if self._is_deep else ():
            nodes = np.union1d(nodes, ancestors[nodes[nodes >= start] - start])
        return np.sort(nodes)

    def _propagate(self, affected: NDArray[np.intp] | slice) -> None:
        world, rows = self.world, self._order[affected]
        position, rotation, scale = (each.take(rows, axis=1, mode="clip") for each in self._locals)
        for entries, turn, offset in zip(world, rotation_rows(*rotation), position, strict=True):
            entries[:3, affected], entries[3, affected] = turn * scale, offset
        self._uneven[affected] = (scale[1:] != scale[0]).any(axis=0) | (scale[0] < 0)
        self._tick = next_tick()
        self._moved_at[affected if isinstance(affected, slice) else rows] = self._tick
        for start, ancestors in self._rounds:
            nodes: Any = slice(start, start + len(ancestors))
            if not isinstance(affected, slice):
                nodes = affected[slice(*affected.searchsorted((start, nodes.stop)))]
                ancestors = ancestors[nodes - start]
            above, below = world.take(ancestors, axis=2, mode="clip"), world[:, :, nodes]
            product = above[:, :1] * below[0] + above[:, 1:2] * below[1]
            product += above[:, 2:3] * below[2]
            product[:, 3] += above[:, 3]
            world[:, :, nodes] = product
            self._uneven[nodes] |= self._uneven.take(ancestors, mode="clip")

    def places(self, entities: NDArray[np.int64]) -> tuple[NDArray[np.intp], list[int]]:
        """Where in `world` these entities are, and which of them are not there."""
        numbers = self.rows.find(entities)
        return self._places[numbers], np.flatnonzero(numbers < 0).tolist()

    def poses(self, source: Source) -> Poses:
        known = self.known.get(source)
        if known is None or known.tick != self._tick:
            known = self.known[source] = _Known(*self._fresh(source, known), self._tick)
        return known.poses

    def _fresh(self, source: Source, known: _Known | None) -> tuple[Poses, Floats]:
        spans = map(self._spans.__getitem__, [source] if isinstance(source, Block) else source.blocks)
        span: Any = next(spans) if isinstance(source, Block) else np.r_[tuple(spans)]
        rows: Any = _ALL
        if known is not None:
            if not (count := np.count_nonzero(dirty := self._moved_at[span] > known.tick)):
                return known[:2]
            if count * 8 <= len(dirty) >= _WORTH_PATCHING:
                rows = dirty.nonzero()[0]
        places = self._places[span][rows]
        entries = self.world.take(places, axis=2, mode="clip")
        values = interleave(entries.reshape(12, -1)).reshape(-1, 3, 4)
        bounds = _bounds(entries, self._uneven.take(places, mode="clip"))
        if known is not None and rows is not _ALL:
            matrices, moved, bounds = known.poses.matrices.edited(rows, values), bounds, known.bounds.copy()
            bounds[:, rows] = moved
        elif known and _are_equal(known.bounds, bounds) and _are_equal(known.poses.matrices.array, values):
            return known[:2]  # one moving tree must not make every other look changed
        else:
            matrices = Matrices(values)
        return _bounded(matrices, bounds), bounds


def _rows_written(block: Block, since: int) -> NDArray[np.intp] | slice:
    """Or all rows, where working out only those would be no quicker."""
    if len(block) < _WORTH_PATCHING or block.layout > since:
        return _ALL
    rows = block.changed_rows(since, *_FIELDS)
    return rows if len(rows) <= _MOST_PATCHED else _ALL


def _doublings(parents: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Nodes and their parents; then their grandparents; then the ancestors 4, 8, 16 ... steps up."""
    above = parents.copy()
    while len(nodes := np.flatnonzero(above >= 0)):
        yield nodes, above[nodes]
        above[nodes] = above[above[nodes]]


def _are_equal(a: Floats, b: Floats) -> bool:
    """Bit for bit. A few scattered numbers are compared first, which usually spares a look at the rest."""
    may_be = a.flat[::1021].tobytes() == b.flat[::1021].tobytes()
    return may_be and np.array_equal(a.view(np.int32), b.view(np.int32))


def _bounds(entries: Floats, uneven: NDArray[np.bool_]) -> Floats:
    """(5, count): each matrix's origin, its stretch, and whether it is mirrored."""
    x, y, z = np.square(entries[:, 0])
    squares, mirrored = x + y + z, uneven
    if uneven.any():  # No eigenvalue of MᵀM exceeds its largest row sum, and without shear one equals it.
        x, y, z = np.abs(sum(row[:, None] * row for row in entries[:, :3]))
        squares, mirrored = np.where(uneven, (x + y + z).max(axis=0), squares), uneven & is_mirrored(entries)
    return np.concatenate([entries[:, 3], np.sqrt(squares)[None], mirrored[None]], dtype=np.float32)
