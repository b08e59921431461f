"""The rounded values of what keeps changing. They are rounded once, and each client is sent its share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vitrail.framework.ecs.rows import equal_runs
from vitrail.systems.net.id_sets import Array
from vitrail.systems.net.packing import WIDE_GAP, pack_ids, rounded
from vitrail.systems.net.protocol import Motion
from vitrail.systems.net.sending.columns import FloatColumn
from vitrail.systems.net.sending.interest import View
from vitrail.systems.net.sending.watching import Watch
from vitrail.systems.net.transport.connection import MAX_DATAGRAM

ROOM = MAX_DATAGRAM - 24  # for what is in an Update


class _Group(NamedTuple):
    """The entities of which the same fields of one class are moving."""

    kind: int
    places: Array  # each row of the roster's place in the items, or -1
    columns: list[tuple[int, bytes, Array]]  # a field, and what `rounded` gives
    width: int  # the bytes of a row
    overhead: int  # the most that a Motion has besides its rows and its ids


class Movers:
    """Those of one update."""

    def __init__(self, watch: Watch) -> None:
        self._groups: list[_Group] = []
        for table, moving in watch.moving:
            is_moving = np.logical_or.reduce([each.is_moving for each in moving])
            rows = np.flatnonzero(is_moving & watch.interest.is_seen[table.at])
            flags = np.array([each.is_moving[rows] for each in moving])
            for own, fields in _alike(flags):
                self._add(watch, table.number, table.at, rows[own], [moving[each] for each in fields])
        self.widest = sum(each.width + 2 for each in self._groups)  # the most that one entity may cost

    def _add(self, watch: Watch, kind: int, at: Array, rows: Array, moving: list[FloatColumn]) -> None:
        columns = [(each.number, *rounded(each.field, each.values.take(rows, axis=-1).T)) for each in moving]
        width = sum(items[:1].nbytes for _, _, items in columns)
        overhead = 24 + sum(len(head) + 6 for _, head, _ in columns)
        if width + overhead + 5 <= ROOM:  # or else it goes only when it stops
            places = np.full(len(watch.roster.ids), -1, np.int32)
            places[at[rows]] = np.arange(len(rows))
            self._groups.append(_Group(kind, places, columns, width, overhead))

    def costs(self, view: View) -> Array:
        """About how many bytes each of its entities takes."""
        return sum(((each.places[view.rows] >= 0) * (each.width + 2) for each in self._groups), 0 * view.rows)

    def packed(self, ids: Array, rows: Array, used: int) -> Iterator[list[Motion]]:
        """Those of some of the roster, a datagram at a time. So many bytes of the first are `used`."""
        motions: list[Motion] = []
        for group in self._groups:
            places, own = group.places[rows], ids
            if len(places) and places.min() < 0:
                places, own = places[places >= 0], ids[places >= 0]
            if not len(own):
                continue
            columns = [(number, head, items.take(places, axis=0)) for number, head, items in group.columns]
            ends, start = _ends(own, group.width), 0
            while start < len(own):
                before = int(ends[start - 1]) if start else 0
                stop = int(ends.searchsorted(before + ROOM - used - group.overhead, "right"))
                if stop > start:
                    data = [(number, head + items[start:stop].tobytes()) for number, head, items in columns]
                    motions.append(Motion(group.kind, pack_ids(own[start:stop]), data))
                    used, start = used + group.overhead + int(ends[stop - 1]) - before, stop
                if start < len(own):
                    yield motions
                    motions, used = [], 0
        yield motions


def _ends(ids: Array, width: int) -> Array:
    """The bytes that these rows take, up to and with each."""
    if ids[-1] - ids[0] == len(ids) - 1:
        return np.arange(width, width * len(ids) + 1, width)
    sizes = np.full(len(ids), width + 1)
    sizes[1:][ids[1:] - ids[:-1] >= WIDE_GAP] = width + 5
    return sizes.cumsum()


def _alike(flags: Array) -> Iterator[tuple[Array | slice, list[int]]]:
    """For (fields, rows): the rows that have the same fields, with those."""
    if flags.all():
        yield from [(slice(None), list(range(len(flags))))] if flags.size else []
        return
    codes = np.zeros(flags.shape[1], np.int64)
    for each in flags:
        codes = 2 * (np.unique(codes, return_inverse=True)[1] if codes.max() > 2**61 else codes) + each
    for rows in equal_runs(codes):
        yield rows, np.flatnonzero(flags[:, rows[0]]).tolist()
