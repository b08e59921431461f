"""The order of draws.

Queues run from low to high. Within one, solid draws are binned by material and mesh, and come
first. Those that blend, and everything after the sky, go instance by instance from back to front.
Ties between meshes are broken by content, so neither the order of spawning nor the order of rows
can show. Between sprites, the newer is drawn later.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import LAST_OPAQUE_QUEUE, Material
from vitrail.framework.graphics.commands import DrawMesh, Instances
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.culling import Batch, run_edges
from vitrail.systems.render.looks import Look

Bin = tuple[Look, bool]


def needs_sorting(material: Material) -> bool:
    return material.blend is not None or material.queue > LAST_OPAQUE_QUEUE


def ordered_draws(batches: Iterable[Batch], backwards: Floats | None) -> list[DrawMesh]:
    """`backwards` points from the scene to the eye. With None, everything is binned."""
    bins: dict[Bin, list[Batch]] = {}
    for batch in batches:
        bins.setdefault((batch.look, batch.mirrored), []).append(batch)
    groups: dict[tuple[int, bool], list[Bin]] = {}
    for key in sorted(bins, key=_content_order):
        material = key[0].material
        groups.setdefault((material.queue, backwards is not None and needs_sorting(material)), []).append(key)
    draws = []
    for (_, by_depth), keys in sorted(groups.items()):
        if by_depth and backwards is not None:
            draws += _back_to_front(keys, [bins[key] for key in keys], backwards)
        else:
            draws += [_draw(key, tuple(batch.instances for batch in bins[key])) for key in keys]
    return draws


def _content_order(key: Bin) -> tuple[int, int, bool, bool]:
    (mesh, material, receives), mirrored = key
    return material._order, mesh._geometry.fingerprint, receives, mirrored


def _draw(key: Bin, instances: tuple[Instances, ...]) -> DrawMesh:
    (mesh, material, receives), mirrored = key
    return DrawMesh(mesh, material, instances, mirrored, receives)


def _back_to_front(keys: list[Bin], bins: list[list[Batch]], backwards: Floats) -> list[DrawMesh]:
    listed = [(key, batch) for key, each in zip(keys, bins, strict=True) for batch in each]
    wholes = [
        (_ranks(batch.centers.mean(axis=1, keepdims=True), None, backwards)[0], key, batch)
        for key, batch in listed
        if batch.as_one
    ]
    loose = [(key, batch) for key, batch in listed if not batch.as_one]
    ranks, draws = _one_by_one(loose, backwards) if loose else (np.empty(0, np.int64), [])
    merged: list[DrawMesh] = []
    waiting, done = deque(draws), 0
    wholes.reverse()
    for rank, key, batch in sorted(wholes, key=lambda each: each[0]):
        place = int(np.searchsorted(ranks, rank))  # how many of the loose instances are farther
        while done < place:
            if done + waiting[0].count > place:
                waiting.extendleft(reversed(_cut(waiting.popleft(), place - done)))
            done += waiting[0].count
            merged.append(waiting.popleft())
        merged.append(_draw(key, (batch.instances,)))
    return [*merged, *waiting]


def _ranks(centers: Floats, ties: NDArray[np.int64] | None, backwards: Floats) -> NDArray[np.int64]:
    """Integers that rise with nearness, and then with `ties`."""
    # Not a matrix product, whose rounding could depend on where in the array a row stands.
    nearness = centers[0] * backwards[0] + centers[1] * backwards[1] + centers[2] * backwards[2]
    bits = np.add(nearness, 0, dtype=np.float32).view(np.int32)  # adding 0 turns -0 into 0
    ranks: NDArray[np.int64] = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) << 32
    return ranks if ties is None else ranks + ties


def _one_by_one(
    listed: list[tuple[Bin, Batch]], backwards: Floats
) -> tuple[NDArray[np.int64], list[DrawMesh]]:
    """The sorted ranks, and the draws."""
    keys, runs = list(dict.fromkeys(key for key, _ in listed)), [batch.instances for _, batch in listed]
    ranks = _joined([_ranks(batch.centers, batch.ties, backwards) for _, batch in listed])
    if len(keys) == 1 and (ranks[1:] > ranks[:-1]).all():  # as the sprites of a flat game often are
        return ranks, [_draw(keys[0], tuple(runs))]
    matrices = _joined([run.matrices[run.start : run.stop] for run in runs])
    colors = _joined([run.colors[run.start : run.stop] for run in runs])
    numbers = {key: number for number, key in enumerate(keys)}
    which = np.repeat([numbers[key] for key, _ in listed], list(map(len, runs)))
    order = np.argsort(ranks)
    ranks = ranks[order]
    if len(equal := np.flatnonzero(ranks[1:] == ranks[:-1])):
        places = np.union1d(equal, equal + 1)
        tied, centers = order[places], _joined([batch.centers for _, batch in listed], axis=1)
        # Colour before position, so that two panes that slide past each other do not swap.
        ties = (
            *matrices[tied, :, :3].sum(axis=1).T,
            *centers[:, tied],
            *colors[tied].T,
            which[tied],
            ranks[places],
        )
        order[places] = tied[np.lexsort(ties)]

    properties, poses = (_reordered(runs, name, order) for name in ("properties", "poses"))
    matrices, colors = frozen(matrices.take(order, axis=0)), frozen(colors.take(order, axis=0))
    edges = run_edges(which[order]) if len(keys) > 1 else [0, len(order)]
    return ranks, [
        _draw(keys[which[order[start]]], (Instances(matrices, colors, properties, start, stop, poses),))
        for start, stop in pairwise(edges)
    ]


def _cut(draw: DrawMesh, count: int) -> tuple[DrawMesh, DrawMesh]:
    """Its first `count` instances, and the rest."""
    cuts = []
    for run in draw.instances:
        cuts.append((run, run.start + min(max(count, 0), len(run))))
        count -= len(run)
    before = tuple(replace(run, stop=cut) for run, cut in cuts if cut > run.start)
    after = tuple(replace(run, start=cut) for run, cut in cuts if cut < run.stop)
    return replace(draw, instances=before), replace(draw, instances=after)


def _reordered(runs: list[Instances], name: str, order: NDArray[np.intp]) -> Floats | None:
    """An array that only some of the runs may have. The others get zeros."""
    arrays = [getattr(run, name) for run in runs]
    some = next((each for each in arrays if each is not None), None)
    if some is None:
        return None
    parts = [
        np.zeros((len(run), *some.shape[1:]), np.float32) if each is None else each[run.start : run.stop]
        for run, each in zip(runs, arrays, strict=True)
    ]
    return frozen(_joined(parts).take(order, axis=0))


def _joined(arrays: list[NDArray[Any]], axis: int = 0) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=axis)


def split_mirrored(draw: DrawMesh) -> list[DrawMesh]:
    """A user's draw as runs that are all mirrored or all not, in the order given."""
    (run,) = draw.instances
    mirrored = np.linalg.det(run.matrices[:, :, :3]) < 0
    return [
        DrawMesh(draw.mesh, draw.material, (replace(run, start=start, stop=stop),), bool(mirrored[start]))
        for start, stop in pairwise(run_edges(mirrored))
        if stop > start
    ]
