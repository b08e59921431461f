"""Groups the rows that passed a cull into draws.

Queues run from low to high. Within one, solid rows are binned by material and mesh, and come first.
Bins are ordered by content, so neither the order of spawning nor the order of rows can show.

Nothing here depends on where things are. So while the same rows are in view, they give the same draws.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.components.material_options import LAST_OPAQUE_QUEUE
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.instances import Instances, RowList
from vitrail.framework.math.matrices import frozen
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys

Bin: TypeAlias = tuple[BatchKey, bool]  # and whether it is mirrored


class PageBatch(NamedTuple):
    """The rows of one page that are in one bin."""

    bin: Bin
    rows: RowList  # of the table
    own: NDArray[np.intp] | None  # the same, counted within the page; None for all in order


class Selection:
    """The `passing` rows of one page, or all, in batches. `shown` has their keys, if distance decides."""

    def __init__(
        self,
        keys: BatchKeys,
        span: range,
        passing: NDArray[np.bool_] | None,
        mirrored: NDArray[np.bool_] | None,
        shown: NDArray[np.intp] | None,
    ) -> None:
        rows = None if passing is None else np.flatnonzero(passing)
        codes, edges = [0], [0, len(span if rows is None else rows)]
        if keys.index is not None or mirrored is not None:
            # A mirrored transform reverses winding, so it cannot share a batch with unmirrored ones.
            taken = slice(None) if rows is None else rows
            numbers = shown if shown is not None else 0 if keys.index is None else keys.index[taken]
            chosen: Any = numbers * 2 + (0 if mirrored is None else mirrored[taken])
            order = np.argsort(chosen, kind="stable")
            rows, chosen = order if rows is None else rows[order], chosen[order]
            edges = run_edges(chosen)
            codes = chosen[edges[:-1]].tolist()
        listed = np.arange(len(span), dtype=np.int32) if rows is None else rows.astype(np.int32)
        listed += span.start
        self.batches = []
        for code, part in zip(codes, map(slice, edges, edges[1:]), strict=False):
            key = keys.distinct[code // 2], bool(code % 2)
            self.batches.append(PageBatch(key, listed[part], None if rows is None else rows[part]))


class SortedQueue:
    """The batches of one queue that must be drawn from back to front, each with its selection's number."""

    def __init__(self, batches: list[tuple[int, PageBatch]]) -> None:
        self.batches = batches


class Bins:
    """`parts` has the draws of each solid queue and, if it `sorts`, a SortedQueue for each of the others."""

    def __init__(self, selections: Sequence[Selection], sorts: bool) -> None:
        bins: dict[Bin, list[tuple[int, PageBatch]]] = {}
        for number, selection in enumerate(selections):
            for batch in selection.batches:
                bins.setdefault(batch.bin, []).append((number, batch))
        queues: dict[tuple[int, bool], list[list[tuple[int, PageBatch]]]] = {}
        for key, members in sorted(bins.items(), key=lambda each: _content_order(each[0])):
            material = key[0].material
            queues.setdefault((material.queue, sorts and needs_sorting(material)), []).append(members)
        ordered, self.materials = sorted(queues.items()), {key.material for key, _ in bins}
        solid = [members for (_, by_depth), each in ordered if not by_depth for members in each]
        rows = [batch.rows for members in solid for _, batch in members]
        self.rows = frozen(np.concatenate([np.empty(0, np.int32), *rows]))  # of the draws that are not sorted
        self.parts: list[list[DrawMesh] | SortedQueue] = []
        stop = 0
        for (_, by_depth), each in ordered:
            if by_depth:
                self.parts.append(SortedQueue([member for members in each for member in members]))
                continue
            self.parts.append(draws := [])
            for members in each:
                start, stop = stop, stop + sum([len(batch.rows) for _, batch in members])
                draws.append(draw_of(members[0][1].bin, Instances(self.rows, start, stop)))


def needs_sorting(material: Material) -> bool:
    return material.blend is not None or material.queue > LAST_OPAQUE_QUEUE


def _content_order(key: Bin) -> tuple[int, int, bool, bool]:
    (mesh, material, receives), mirrored = key
    return material.content_key, mesh.geometry.fingerprint, receives, mirrored


def draw_of(key: Bin, instances: Instances) -> DrawMesh:
    (mesh, material, receives), mirrored = key
    return DrawMesh(mesh, material, instances, mirrored, receives)


def part_of(draw: DrawMesh, start: int, stop: int, mirrored: bool | None = None) -> DrawMesh:
    """Some of its instances, counted from its first."""
    own = draw.instances
    part = Instances(own.rows, own.start + start, own.start + stop, own.table)
    mirrored = draw.mirrored if mirrored is None else mirrored
    return DrawMesh(draw.mesh, draw.material, part, mirrored, draw.receive_shadows)


def split_mirrored(draw: DrawMesh) -> list[DrawMesh]:
    """A user's draw as runs that are all mirrored or all not, in the order given."""
    mirrored = np.linalg.det(draw.matrices[:, :, :3]) < 0
    edges = pairwise(run_edges(mirrored))
    return [part_of(draw, start, stop, bool(mirrored[start])) for start, stop in edges if stop > start]


def run_edges(values: NDArray[Any]) -> list[int]:
    """Where each run of equal values starts, and then the end."""
    return [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
