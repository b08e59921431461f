"""The way from every triangle to one, for a crowd with one target.

A wave spreads from the target. Each triangle learns the edge to leave by, and the last corner that the wave
came round, which is what to aim at. A target that moves needs a new wave only near itself: farther off,
agents follow one from the middle of its piece of ground.
"""

import functools
from typing import NamedTuple

import numpy as np

from vitrail.framework.math.matrices import Array
from vitrail.framework.math.runs import least_of_each
from vitrail.systems.navigation.ways import Ways

THERE, NO_WAY, BY_LINK = -1, -2, -3  # in place of an edge. Link n is BY_LINK - n
_NEAR = 20.0  # metres


class Flow(NamedTuple):
    exits: Array
    aims: Array  # NaN for the target itself
    beyond: Array  # how far it is from there


@functools.lru_cache(64)
def flow_to(ways: Ways, triangle: int, margin: float) -> Flow:
    """It knows how far is left only near the triangle, and `margin` metres more."""
    piece = int(ways.pieces[triangle])
    is_near = np.abs(ways.surface.middles - ways.surface.middles[triangle]) < _NEAR + margin
    allowed = is_near | (ways.pieces == piece)
    near, far = wave(ways, triangle, allowed), _far_flow(ways, piece)
    far = far._replace(beyond=np.full(len(allowed), np.inf))
    return Flow(*(np.where(near.exits != NO_WAY, *each) for each in zip(near, far, strict=True)))


@functools.lru_cache(32)
def _far_flow(ways: Ways, piece: int) -> Flow:
    middles = ways.surface.middles[own := np.flatnonzero(ways.pieces == piece)]
    return wave(ways, int(own[np.abs(middles - middles.mean()).argmin()]), ways.is_open)


def wave(ways: Ways, source: int, allowed: Array) -> Flow:
    surface, count = ways.surface, len(allowed)
    starts, ends, middle = surface.starts.ravel(), surface.ends.ravel(), surface.middles[source]
    passes = np.where(allowed[ways.passes // 3], ways.passes, -1).reshape(-1, 3)
    costs, behind, exits = np.full(count, np.inf), np.zeros(count), np.full(count, NO_WAY)
    # The corner, how far that is from the source, and the two vertices that bound the view from it.
    roots, lefts, rights = np.full((3, count), middle)
    costs[source], exits[source], front = 0, THERE, np.array([source])
    usable = np.flatnonzero(allowed[ways.link_triangles[:, 0]])  # links
    while len(front):
        rows, sides = np.nonzero(passes[front] >= 0)
        here, entries = front[rows], passes[front[rows], sides]
        a, b, root, left, right = starts[entries], ends[entries], roots[here], lefts[here], rights[here]
        to_left, to_right, to_a, to_b = (left - root).conj(), (right - root).conj(), a - root, b - root
        turns_left, turns_right = (to_left * (to_a + to_b)).imag > 0, (to_right * (to_a + to_b)).imag < 0
        new = np.where(turns_left, left, np.where(turns_right, right, root))
        turns, gone, there = turns_left | turns_right, behind[here] + np.abs(new - root), entries // 3
        # It keeps one corner of the many on a round wall. If that is behind the edge, it bends at an end.
        is_behind = ((b - a).conj() * (new - a)).imag > 1e-9
        bend = np.where(is_behind, np.where(np.abs(a - new) < np.abs(b - new), a, b), new)
        turns, gone, new = turns | is_behind, gone + np.abs(bend - new), bend
        left = np.where(turns | ((to_left * to_a).imag <= 0), a, left)
        right = np.where(turns | ((to_right * to_b).imag >= 0), b, right)
        cost = gone + np.abs((a + b) / 2 - new) + np.abs(surface.middles[there] - (a + b) / 2)
        offers = [here, there, entries, cost, gone, new, left, right]
        if len(usable) and len(links := usable[np.isin(ways.link_triangles[usable, 1], front)]):
            (there, here), (start, end) = ways.link_triangles[links].T, ways.link_places[links].T
            gone = behind[here] + np.abs(end - roots[here]) + ways.link_lengths[links]
            cost = gone + np.abs(surface.middles[there] - start)
            jumps = [here, there, BY_LINK - links, cost, gone, start, start, start]
            offers = list(map(np.concatenate, zip(offers, jumps, strict=True)))
        here, there, entries, cost, gone, new, left, right = offers
        # Costs must rise along the wave, or following it back could go round in a circle.
        cost = np.maximum(cost, costs[here] + 1e-3)
        better = np.flatnonzero(cost < costs[there] * 0.995)
        better = better[least_of_each(there[better], cost[better])]
        front = there[better]
        costs[front], exits[front], behind[front] = cost[better], entries[better], gone[better]
        roots[front], lefts[front], rights[front] = new[better], left[better], right[better]
    return Flow(exits, np.where(behind == 0, np.nan, roots), behind)
