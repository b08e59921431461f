"""Which entities each player is shown, by their `range` and their `only`."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vitrail.components.net import Replicated
from vitrail.framework.ecs.block import changed_at, joined
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import equal_runs
from vitrail.systems.net.id_sets import NO_IDS, Array, are_in
from vitrail.systems.net.sending.roster import Roster

# What a player has stays until it is this much further off than its range, so that no edge flickers.
_SLACK, _MARGIN = 1.1, 1.0
_AROUND = np.array(list(itertools.product((-1, 0, 1), repeat=2))).T
_MOST_PAIRS = 1 << 20  # that are measured at once


@dataclass(eq=False)
class PlayerView:
    """Some of the roster, in its order. Players who are shown the same may share one."""

    ids: Array  # the same array for as long as the entities are the same
    rows: Array
    cache: dict[Any, Any] = field(default_factory=dict)  # it is replaced whenever the roster changes
    cuts: dict[int, Any] = field(default_factory=dict)  # into datagrams, which last as long as the ids


NOTHING = PlayerView(NO_IDS, NO_IDS)


class Interest:
    def __init__(self) -> None:
        self.views: dict[int, PlayerView] = {}
        self.owners = NO_IDS  # for each row of the roster
        self.has_ranges = False
        self.is_seen = np.empty(0, bool)  # by anybody
        self._public = NOTHING  # what has no limit, and is below nothing that has
        self._ranges = np.empty(0, np.float32)
        self._bands: list[Array] = []  # rows of about the same range
        self._lists: list[tuple[frozenset[int], Array]] = []  # the rows that have each `only`
        self._near = NO_IDS  # each player and id that were in range, as one number
        self._ticks: object = None
        self._carriers, self._has_trees = NO_IDS, False
        self._limited: dict[int, Array] = {}

    def refresh(self, roster: Roster) -> bool:
        """Whether any Replicated has changed, or what it is below."""
        fields, blocks = (Replicated.owner, Replicated.range, Replicated.only), roster.rows.blocks
        ticks = roster.rows, changed_at(blocks, *fields)
        if ticks == self._ticks and roster.carriers is self._carriers:
            return False
        self._carriers, self._has_trees = roster.carriers, bool((roster.carriers[roster.children] >= 0).any())
        self.owners, self._ranges, only = (joined(blocks, each)[roster.rows.by_id] for each in fields)
        self._ticks, ranged = ticks, np.flatnonzero(self._ranges < np.inf)
        sizes = np.frexp(self._ranges[ranged] + _MARGIN)[1] // 2
        self._bands = [ranged[each] for each in equal_runs(sizes)] if len(ranged) else []
        listed = np.flatnonzero(identities(only) != id(None))
        runs = equal_runs(identities(only)[listed]) if len(listed) else []
        self._lists = [(only[listed[each[0]]], listed[each]) for each in runs]
        is_limited, self.has_ranges = self._ranges < np.inf, bool(len(ranged))
        is_limited[listed] = True
        rows = np.flatnonzero(~roster.inherited(is_limited))
        self._public, self._limited = _view(self._public, roster, rows), {}
        return True

    def measured(self, rows: Array) -> Array:
        """Those whose places matter."""
        return np.asarray(rows[(self._ranges[rows] < np.inf) | (self.owners[rows] > 0)])

    def choose(self, roster: Roster, players: Collection[int], places: Array, anchors: Array) -> None:
        """`places` is (3, rows), in the world. The `anchors` are the rows from which ranges are measured."""
        before, self.views = self.views, dict.fromkeys(players, self._public)
        self.is_seen = np.zeros(len(roster.ids), bool)
        self.is_seen[self._public.rows] = True
        if len(self._public.rows) == len(roster.ids):
            self._near = NO_IDS
            return
        limited, self._limited = self._limited, {}
        for player, rows in self._allowed(roster, sorted(players), places, anchors):
            self.is_seen[rows], self._limited[player] = True, rows
            if player in limited and rows.tobytes() == limited[player].tobytes():
                self.views[player] = before[player]
            elif len(rows):
                rows = np.sort(np.concatenate([self._public.rows, rows]), kind="stable")
                self.views[player] = _view(before.get(player, NOTHING), roster, rows)

    def _allowed(
        self, roster: Roster, players: list[int], places: Array, anchors: Array
    ) -> Iterator[tuple[int, Array]]:
        """Each player's rows, besides the public ones."""
        owners, rows = self._in_range(roster, places, anchors[np.isin(self.owners[anchors], players)])
        starts, ends = (owners.searchsorted(players, side).tolist() for side in ("left", "right"))
        is_flat = not self._lists and not self._has_trees
        for player, start, end in zip(players, starts, ends, strict=True):
            if is_flat:
                yield player, rows[start:end]
                continue
            is_hidden = self._ranges < np.inf
            is_hidden[rows[start:end]] = False
            for only, listed in self._lists:
                if player not in only:
                    is_hidden[listed] = True
            is_hidden = roster.inherited(is_hidden)
            is_hidden[self._public.rows] = True
            yield player, np.flatnonzero(~is_hidden)

    def _in_range(self, roster: Roster, places: Array, anchors: Array) -> tuple[Array, Array]:
        """Pairs of a player and a row, sorted. What they own is in range, and so is all that carries it."""
        found, own = [NO_IDS], np.flatnonzero(self.owners)
        players = self.owners[own]
        while len(own):
            found.append((players << 32 | own)[self._ranges[own] < np.inf])
            own = roster.carriers[own]
            own, players = own[own >= 0], players[own >= 0]
        for band in self._bands if len(anchors) else ():
            ranges = self._ranges[band] if len(band) < len(self._ranges) else self._ranges
            points = places.take(band, axis=1) if len(band) < len(self._ranges) else places
            reach = ranges.max() * _SLACK + _MARGIN
            for anchor, row, distance in _neighbours(points, places.take(anchors, axis=1), reach):
                players, limit, row = self.owners[anchors[anchor]] << 32, ranges[row], band[row]
                is_near = distance <= limit
                edge = np.flatnonzero(~is_near & (distance <= limit * _SLACK + _MARGIN))
                is_near[edge] = are_in(self._near, players[edge] | roster.ids[row[edge]])
                found.append((players | row)[is_near])
        pairs = np.sort(np.concatenate(found))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        players, rows = pairs >> 32, pairs & 0xFFFFFFFF
        self._near = players << 32 | roster.ids[rows]
        return players, rows


def _neighbours(points: Array, centres: Array, reach: float) -> Iterator[tuple[Array, Array, Array]]:
    """Each centre and point that are within reach, with their distance.

    The points are sorted into a grid of 256 cells square, which repeats, over the two axes along which they
    spread most. Each centre then measures only those in the nine cells around it.
    """
    axes = np.ptp(points[:, :: len(points[0]) // 64 + 1].astype(float), axis=1).argsort()[1:]

    with np.errstate(invalid="ignore", over="ignore"):  # what is absurdly far off may land in any cell
        (across, along), own = (
            np.floor(each[axes] / np.float32(reach)).astype(np.int32).astype(np.uint16)
            for each in (points, centres)
        )
    keys = across << 8 | along & 255
    order = keys.argsort(kind="stable")  # a radix sort, for 16 bits
    across, along = own[:, :, None] + _AROUND[:, None] & 255
    keys, wanted = keys[order], (across << 8 | along).astype(np.uint16)
    starts = keys.searchsorted(wanted)
    counts = keys.searchsorted(wanted, "right") - starts
    for chosen in equal_runs(counts.sum(axis=1).cumsum() // _MOST_PAIRS):
        each, centre = counts[chosen].ravel(), chosen.repeat(counts[chosen].sum(axis=1))
        point = order[(starts[chosen].ravel() - each.cumsum() + each).repeat(each) + np.arange(len(centre))]
        with np.errstate(over="ignore"):
            offsets = points.take(point, axis=1) - centres.take(centre, axis=1)
            distance = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
        within = np.flatnonzero(distance <= reach)
        yield centre[within], point[within], distance[within]


def _view(before: PlayerView, roster: Roster, rows: Array) -> PlayerView:
    ids = roster.ids[rows]
    if ids.tobytes() == before.ids.tobytes():
        return PlayerView(before.ids, rows, {}, before.cuts)
    return PlayerView(ids, rows)
