"""Whose motion goes in an update, on a line that cannot carry it all.

An entity may then miss many updates, and its bends are not sent, so a straight line between two of its values
may cross a wall. It is slid only over a short time in which it was steady, and otherwise it jumps. A child's
place in the world is true only beside its parents' values of the same frame, so a *moving tree*, which is all
that is at and below the topmost entity that moves, is always sent together.
"""

import numpy as np

from vitrail.framework.ecs.storage import Storage
from vitrail.systems.net.id_sets import NO_IDS, Array, carried, in_trees_of, places_in
from vitrail.systems.net.sending.interest import PlayerView
from vitrail.systems.net.sending.watching import Watch
from vitrail.systems.net.transport.connection import MAX_DATAGRAM

_NEAR = 2.0  # metres, within which all count as equally near


def distances(watch: Watch, storage: Storage, player: int, view: PlayerView) -> Array:
    """From each to the nearest of the player's entities, or to the origin if they have none."""
    places = watch.shared.get("tree places", lambda: watch.tree_places(storage))
    own = view.rows[(watch.interest.owners[view.rows] == player) & (watch.transforms.row_of[view.rows] >= 0)]
    centres = np.unique(places[:, own].T, axis=0)[:16] if len(own) else np.zeros((1, 3))
    points = places.take(view.rows, axis=1).astype(float)
    return np.asarray(np.min([np.linalg.norm(points - each[:, None], axis=0) for each in centres], axis=0))


def by_steadiness(watch: Watch, view: PlayerView, since: float) -> list[PlayerView]:
    """Those that were steady since that time, and then the others."""
    table = watch.transforms
    bent = table.at[np.logical_or.reduce([each.bent_at > since for each in table.paths])]
    is_bent = in_trees_of(watch.trees, bent)[view.rows]
    return [PlayerView(view.ids[own], view.rows[own]) for own in (~is_bent, is_bent)]


class SendPriorities:
    """For one player. The near go often, and the far when they have waited."""

    def __init__(self) -> None:
        self._ids = self._waited = NO_IDS  # the updates that each has missed

    def choose(
        self, view: PlayerView, trees: Array, metres: Array, costs: Array, budget: float
    ) -> PlayerView:
        waited = self._waited
        waited = (waited if self._ids is view.ids else carried(waited, places_in(self._ids, view.ids), 0)) + 1
        longest, trees = np.zeros(len(trees), np.int64), trees[view.rows]
        np.maximum.at(longest, trees, waited)
        order = np.lexsort((trees, (metres + _NEAR) / longest[trees]))
        spent = costs[order].cumsum()
        last = order[min(int(spent.searchsorted(budget)), len(order) - 1)]
        # The last tree is finished, unless it is so large that the line would be held up.
        end = min(np.flatnonzero(trees[order] == trees[last])[-1], spent.searchsorted(budget + MAX_DATAGRAM))
        chosen = np.sort(order[: end + 1])
        waited[chosen] = 0
        self._ids, self._waited = view.ids, waited
        return PlayerView(view.ids[chosen], view.rows[chosen])
