"""The rounded values of what keeps changing. They are rounded once, and each client is sent its share.

They go in datagrams, which need no answer: the exact value goes on the stream once it stops changing.
"""

import functools
from typing import NamedTuple

import numpy as np
from msgspec import Raw

from vitrail.systems.net.id_sets import Array, alike
from vitrail.systems.net.packing import WIDE_GAP, pack_ids, rounded
from vitrail.systems.net.protocol import Ids, Motion, encode
from vitrail.systems.net.sending.columns import FloatColumn
from vitrail.systems.net.sending.interest import PlayerView
from vitrail.systems.net.sending.paths import SHORT_LEVER, PathColumn
from vitrail.systems.net.sending.tables import Table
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

    def __init__(self, watch: Watch, interval: float) -> None:
        self._watch, self.interval = watch, interval

    @functools.cached_property
    def widest(self) -> int:
        """The most that one entity may cost."""
        return sum(each.width + 2 for each in self._groups)

    @functools.cached_property
    def _groups(self) -> list[_Group]:
        """They are not rounded while every line is full."""
        groups, count = [], len(self._watch.roster.ids)
        for table, moving in self._watch.moving:
            is_moving = np.logical_or.reduce([each.is_moving for each in moving])
            rows = np.flatnonzero(is_moving & self._watch.interest.is_seen[table.at])
            for some, is_fine in _by_lever(rows, moving):
                flags = np.array([each.is_moving[some] for each in moving])
                for own in [some] if flags.all() else [some[each] for each in alike(flags)]:
                    if len(own):
                        columns = [each for each in moving if each.is_moving[own[0]]]
                        groups.append(_group(table, count, own, columns, is_fine))
        # A row that is wider than a datagram goes only when it stops.
        return [each for each in groups if each.width + each.overhead + 5 <= ROOM]

    def costs(self, view: PlayerView) -> Array:
        """About how many bytes each of its entities takes."""
        return sum(((each.places[view.rows] >= 0) * (each.width + 2) for each in self._groups), 0 * view.rows)

    def packed(self, view: PlayerView, used: int, since: float = 0.0) -> list[list[Raw]]:
        """The Motions of each datagram. So many bytes of the first are `used`."""
        datagrams: list[list[Raw]] = [[]]
        for number, group in enumerate(self._groups):
            places = group.places.take(view.rows)
            is_moving = places >= 0
            # The same entities mostly move in one update as in the last, and are then cut up in the same way.
            key = is_moving.tobytes(), group.width, group.overhead, used
            if (known := view.cuts.get(number)) is None or known[0] != key:
                known = view.cuts[number] = key, *_slices(view.ids[is_moving], group, used)
            (_, slices, used), places = known, places[is_moving]
            columns = [(field, head, items.take(places, axis=0)) for field, head, items in group.columns]
            for is_first, rows, ids in slices:
                datagrams += [[]] if is_first else []
                data = [(field, head + items[rows].tobytes()) for field, head, items in columns]
                datagrams[-1].append(Raw(encode(Motion(group.kind, ids, data, since or None))))
        return datagrams


def _slices(ids: Array, group: _Group, used: int) -> tuple[list[tuple[bool, slice, Ids]], int]:
    """Each says whether it begins a datagram. It also gives the bytes that are used of the last."""
    ends, start, before, slices = _ends(ids, group.width) if len(ids) else ids, 0, 0, []
    while start < len(ids):
        is_first = used + group.overhead + int(ends[start]) - before > ROOM
        used = group.overhead + (0 if is_first else used)
        stop = int(ends.searchsorted(before + ROOM - used, "right"))
        slices.append((is_first, slice(start, stop), pack_ids(ids[start:stop])))
        used, before, start = used + int(ends[stop - 1]) - before, int(ends[stop - 1]), stop
    return slices, used


def _by_lever(rows: Array, moving: list[FloatColumn]) -> list[tuple[Array, bool]]:
    """Each with whether its rotations must go finely."""
    for each in moving:
        if isinstance(each, PathColumn) and each.levers is not None:
            is_long = each.levers[rows] > SHORT_LEVER
            return [(rows[~is_long], False), (rows[is_long], True)]
    return [(rows, False)]


def _group(table: Table, count: int, rows: Array, moving: list[FloatColumn], is_fine: bool) -> _Group:
    columns = [
        (each.number, *rounded(each.field, each.values.take(rows, axis=-1).T, is_fine)) for each in moving
    ]
    places = np.full(count, -1, np.int32)
    places[table.at[rows]] = np.arange(len(rows))
    width = sum(items[:1].nbytes for _, _, items in columns)
    return _Group(table.number, places, columns, width, 33 + sum(len(head) + 6 for _, head, _ in columns))


def _ends(ids: Array, width: int) -> Array:
    """The bytes that these rows take, up to and with each."""
    if ids[-1] - ids[0] == len(ids) - 1:
        return np.arange(width, width * len(ids) + 1, width)
    sizes = np.full(len(ids), width + 1)
    sizes[1:][ids[1:] - ids[:-1] >= WIDE_GAP] = width + 5
    return sizes.cumsum()
