"""Orders what blends, and everything after the sky, instance by instance from back to front.

Ties between meshes are broken by content, so the order of rows cannot show. Between sprites, the newer
is drawn later.
"""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.instances import Instances, InstanceTable, RowList
from vitrail.framework.math.matrices import Floats, Matrix, frozen
from vitrail.systems.render.extract.renderables import Renderables
from vitrail.systems.render.queue.batching import Bin, PageBatch, SortedQueue, draw_of, part_of, run_edges

_WORTH_A_RADIX = 2048  # rows


class _Loose(NamedTuple):
    """The rows of a queue that are sorted one by one."""

    batches: list[tuple[int, PageBatch]]
    bins: list[Bin]
    rows: RowList
    which: NDArray[np.intp]  # each row's bin


def back_to_front(
    queue: SortedQueue,
    sources: Sequence[Renderables],
    table: InstanceTable,
    backwards: Matrix,
    cache: FrameCache,
) -> list[DrawMesh]:
    """`backwards` points from the scene to the eye. The same order gives the same draws as before."""
    loose = cache.get((queue, "loose"), lambda: _loose(queue, sources))
    backwards, ranks, draws = backwards.astype(np.float32), np.empty(0, np.int64), []
    if loose is not None:
        ranks, order = _sorted(loose, sources, table, backwards)
        rows = loose.rows if order is None else frozen(loose.rows.take(order))
        key = queue, None if order is None else rows.tobytes()
        draws = cache.get(key, lambda: _runs(loose, rows, order))
    wholes = [
        (_ranks(_centers(sources[number], batch).mean(axis=1, keepdims=True), None, backwards)[0], batch)
        for number, batch in reversed(queue.batches)
        if sources[number].as_one
    ]
    merged: list[DrawMesh] = []
    waiting, done = deque(draws), 0
    for rank, batch in sorted(wholes, key=lambda each: each[0]):
        place = int(np.searchsorted(ranks, rank))  # how many of the loose instances are farther
        while done < place:
            draw = waiting.popleft()
            if (cut := place - done) < draw.count:
                waiting.appendleft(part_of(draw, cut, draw.count))
                draw = part_of(draw, 0, cut)
            done += draw.count
            merged.append(draw)
        merged.append(draw_of(batch.bin, Instances(batch.rows, 0, len(batch.rows))))
    return [*merged, *waiting]


def _loose(queue: SortedQueue, sources: Sequence[Renderables]) -> _Loose | None:
    batches = [(number, batch) for number, batch in queue.batches if not sources[number].as_one]
    if not batches:
        return None
    numbers = {key: number for number, key in enumerate(dict.fromkeys(batch.bin for _, batch in batches))}
    which = np.repeat([numbers[batch.bin] for _, batch in batches], [len(batch.rows) for _, batch in batches])
    rows = frozen(np.concatenate([batch.rows for _, batch in batches]))
    return _Loose(batches, list(numbers), rows, which)


def _centers(source: Renderables, batch: PageBatch) -> Floats:
    return source.spheres.centers if batch.own is None else source.spheres.centers.take(batch.own, axis=1)


def _depths(batch: PageBatch, table: InstanceTable, backwards: Floats) -> Floats:
    """How far each box reaches towards the eye. Solid glass counts from there, to cover what it holds."""
    low, high = batch.bin[0].mesh.bounds
    along = (table.matrices(batch.rows)[:, :, :3] * backwards[:3, None]).sum(axis=1)
    return np.asarray((np.abs(along) * (high - low) / 2).sum(axis=1), np.float32)


def _ranks(centers: Floats, ties: NDArray[np.int64] | None, backwards: Floats) -> NDArray[np.int64]:
    """Integers that rise with nearness, which is in their high half, and then with `ties`."""
    # Not a matrix product, whose rounding could depend on where in the array a row stands.
    nearness = centers[0] * backwards[0] + centers[1] * backwards[1] + centers[2] * backwards[2]
    bits = np.add(nearness, 0, dtype=np.float32).view(np.int32)  # adding 0 turns -0 into 0
    ranks: NDArray[np.int64] = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) << 32
    return ranks if ties is None else ranks + ties


def _sorted(
    loose: _Loose, sources: Sequence[Renderables], table: InstanceTable, backwards: Floats
) -> tuple[NDArray[np.int64], NDArray[np.int64] | None]:
    """The ranks in order, and that order, or None if they were in it already."""
    centers, parts = [], []
    for number, batch in loose.batches:
        if (ties := sources[number].ties) is not None and batch.own is not None:
            ties = ties[batch.own]
        centers.append(_centers(sources[number], batch))
        if (material := batch.bin[0].material).is_glass and material.thickness > 0:
            centers[-1] = centers[-1] + backwards[:3, None] * _depths(batch, table, backwards)
        parts.append(_ranks(centers[-1], ties, backwards))
    ranks = np.concatenate(parts)
    if (ranks[1:] > ranks[:-1]).all():  # as the sprites of a flat game often are
        return ranks, None
    order = _by_depth(ranks)
    ranks = ranks.take(order)
    if (ranks[1:] < ranks[:-1]).any():  # rows at one depth whose ties are in another order
        again = ranks.argsort(kind="stable")
        order, ranks = order[again], ranks[again]
    if len(equal := np.flatnonzero(ranks[1:] == ranks[:-1])):
        places = np.union1d(equal, equal + 1)
        tied = order[places]
        # Colour before position, so that two panes that slide past each other do not swap.
        contents = (
            *table.matrices(loose.rows[tied])[:, :, :3].sum(axis=1).T,
            *np.concatenate(centers, axis=1)[:, tied],
            *table.colors(loose.rows[tied]).T,
        )
        order[places] = tied[np.lexsort((*contents, loose.which[tied], ranks[places]))]
    return ranks, order


def _by_depth(ranks: NDArray[np.int64]) -> Any:
    """Their order by their high halves at least.

    numpy sorts 16-bit numbers by radix, and twice doing that is several times quicker than comparing.
    """
    if len(ranks) < _WORTH_A_RADIX:
        return ranks.argsort()
    order = (ranks >> 32).astype(np.uint16).argsort(kind="stable")
    return order.take((ranks >> 48).astype(np.int16).take(order).argsort(kind="stable"))


def _runs(loose: _Loose, rows: RowList, order: NDArray[np.int64] | None) -> list[DrawMesh]:
    if len(loose.bins) == 1:
        return [draw_of(loose.bins[0], Instances(rows, 0, len(rows)))]
    which = loose.which if order is None else loose.which[order]
    runs = pairwise(run_edges(which))
    return [draw_of(loose.bins[which[start]], Instances(rows, start, stop)) for start, stop in runs]
