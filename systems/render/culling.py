"""Which rows of a chunk a view can see, grouped into batches."""

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.commands import Instances
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.chunks import Chunk, Layers
from vitrail.systems.render.looks import Look


class Batch(NamedTuple):
    look: Look
    mirrored: bool
    instances: Instances
    centers: Floats  # (3, instances)
    ties: NDArray[np.int64] | None
    as_one: bool


def boxes_in_view(boxes: Floats, planes: Floats) -> list[tuple[int, Floats | None]]:
    """The number of each box that reaches into a frustum, with the planes that cut it, if any do."""
    towards, away = np.maximum(planes[:, :3], 0), np.minimum(planes[:, :3], 0)
    low, high = boxes[:, :3], boxes[:, 3:]
    reaching: Any = (high @ towards.T + low @ away.T >= -planes[:, 3]).all(axis=1)
    cut = low @ towards.T + high @ away.T < -planes[:, 3]
    is_cut: Any = cut.any(axis=1).tolist()
    return [(each, planes[cut[each]] if is_cut[each] else None) for each in reaching.nonzero()[0].tolist()]


def rows_in_view(chunk: Chunk, layers: Layers, mask: int, cutting: Floats | None) -> NDArray[np.intp] | bool:
    """The rows that pass, or True for all and False for none."""
    passing: Any = layers.rows_in(mask)
    if passing is not False and cutting is not None:
        distances = cutting[:, :3] @ chunk.spheres.centers
        distances += cutting[:, 3:]
        inside = distances.min(axis=0) + chunk.spheres.radii >= 0
        passing = inside if passing is True else passing & inside
    if isinstance(passing, bool):
        return passing
    rows = np.flatnonzero(passing)
    return rows if 0 < len(rows) < len(passing) else len(rows) > 0


@dataclass(frozen=True, eq=False)
class Selection:
    """Some rows of a chunk."""

    chunk: Chunk
    rows: NDArray[np.intp] | None  # None for all
    shown: NDArray[np.intp] | None = None  # each of those rows' looks, where distance decides them

    @cached_property
    def batches(self) -> list[Batch]:
        chunk, rows = self.chunk, self.rows
        count = len(chunk.colors if rows is None else rows)
        index, mirrored = chunk.looks.index, chunk.mirrored
        codes, edges = [0], [0, count]
        if index is not None or mirrored is not None:
            # A mirrored transform reverses winding, so it cannot share a batch with unmirrored ones.
            taken = slice(None) if rows is None else rows
            shown = self.shown if self.shown is not None else 0 if index is None else index[taken]
            chosen: Any = shown * 2 + (0 if mirrored is None else mirrored[taken])
            order = np.argsort(chosen, kind="stable")
            rows, chosen = order if rows is None else rows[order], chosen[order]
            edges = run_edges(chosen)
            codes = chosen[edges[:-1]].tolist()
        matrices, colors, properties, poses = (
            each if each is None or rows is None else frozen(each.take(rows, axis=0))
            for each in (chunk.poses.matrices, chunk.colors, chunk.properties, chunk.inputs)
        )
        assert matrices is not None and colors is not None
        centers = chunk.spheres.centers if rows is None else chunk.spheres.centers.take(rows, axis=1)
        ties = chunk.ties if chunk.ties is None or rows is None else chunk.ties.take(rows)
        return [
            Batch(
                chunk.looks.distinct[code // 2],
                bool(code % 2),
                Instances(matrices, colors, properties, start, stop, poses),
                centers[:, start:stop],
                None if ties is None else ties[start:stop],
                chunk.as_one,
            )
            for code, start, stop in zip(codes, edges, edges[1:], strict=False)
        ]

    @cached_property
    def box(self) -> Floats:
        """The lowest and highest corner around these rows."""
        chunk = self.chunk
        rows = np.arange(len(chunk.colors)) if self.rows is None else self.rows
        centers, radii = chunk.spheres.centers[:, rows], chunk.spheres.radii[rows]
        reach, around = np.array([radii] * 3), chunk.spheres.box
        # A sphere is a poor fit for a floor, so the rows large enough to matter get their mesh's own box.
        large = np.flatnonzero(radii > 0.01 * max(map(operator.sub, around[3:], around)))
        if chunk.deformed is not None:
            large = large[~chunk.deformed.poses[rows[large], 1::2].any(axis=1)]
        halves = chunk.looks.half_sizes()
        half = halves if chunk.looks.index is None else halves[chunk.looks.index[rows[large]]]
        reach[:, large] = (np.abs(chunk.poses.matrices[rows[large], :, :3]) @ half[:, :, None])[:, :, 0].T
        return np.array([(centers - reach).min(axis=1), (centers + reach).max(axis=1)])


def run_edges(values: NDArray[Any]) -> list[int]:
    """Where each run of equal values starts, and then the end."""
    return [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
