"""The order of draws.

Queues run from low to high. Within one, solid draws are binned by material and mesh, and come
first. Those that blend, and everything after the sky, go instance by instance from back to front.
Ties are broken by content, so neither the order of spawning nor the order of rows can show.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import LAST_OPAQUE_QUEUE, Material
from vitrail.framework.graphics.commands import DrawMesh, Instances
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.chunks import Look
from vitrail.systems.render.culling import Batch, run_edges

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
    batches = [batch for each in bins for batch in each]
    runs = [batch.instances for batch in batches]
    centers = _joined([batch.centers for batch in batches], axis=1)
    matrices = _joined([run.matrices[run.start : run.stop] for run in runs])
    colors = _joined([run.colors[run.start : run.stop] for run in runs])
    which = np.repeat(np.arange(len(keys)), [sum(len(batch.instances) for batch in each) for each in bins])

    # Not a matrix product, whose rounding could depend on where in the array a row stands.
    nearness = centers[0] * backwards[0] + centers[1] * backwards[1] + centers[2] * backwards[2]
    order = np.argsort(nearness)
    ranked = nearness[order]
    if len(equal := np.flatnonzero(ranked[1:] == ranked[:-1])):
        places = np.union1d(equal, equal + 1)
        tied = order[places]
        # Colour before position, so that two sprites that slide past each other do not swap.
        ties = (
            *matrices[tied, :, :3].sum(axis=1).T,
            *centers[:, tied],
            *colors[tied].T,
            which[tied],
            ranked[places],
        )
        order[places] = tied[np.lexsort(ties)]

    properties, poses = (_reordered(runs, name, order) for name in ("properties", "poses"))
    matrices, colors = frozen(matrices.take(order, axis=0)), frozen(colors.take(order, axis=0))
    edges = run_edges(which[order]) if len(keys) > 1 else [0, len(order)]
    return [
        _draw(keys[which[order[start]]], (Instances(matrices, colors, properties, start, stop, poses),))
        for start, stop in pairwise(edges)
    ]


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
