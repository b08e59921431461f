"""A way round agents that stand on a path, of which the NavMesh knows nothing.

A wave spreads from the one that is held up, over a grid of cells about its own size, until it meets the path
again beyond them. Each of its steps is made as an agent's is, so it keeps to the mesh and to its own floor.

Steering by neighbours alone is cheap but cannot leave a dead end, which is why this exists. It is dear, so at
most one agent searches in a step, and a queue never does.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vitrail.framework.math.matrices import Array
from vitrail.systems.navigation.avoidance import Avoidance
from vitrail.systems.navigation.crowd import STOREY, Crowd
from vitrail.systems.navigation.nav_mesh import ground_between
from vitrail.systems.navigation.search import Root
from vitrail.systems.navigation.steering import follow, route
from vitrail.systems.navigation.ways import Ways

_HESITATES = 0.1  # seconds of impatience
_SMALLEST_CELL = 0.15  # metres
_SHORT, _LONG = 20, 160  # steps of the wave: round those that could be pushed, and those that could not
_MOST_CELLS = 12_000
_REST, _REST_FOR_EACH_CELL = 1.0, 5e-4  # seconds before one agent searches again
_STEPS = np.array([1, 1j, -1, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])


class _Discs(NamedTuple):
    """Where an agent's middle may not be."""

    places: Array
    heights: Array
    radii: Array

    def cover(self, places: Array, heights: Array) -> Array:
        spread = np.abs(places - places[0]).max()
        (near,) = np.nonzero(np.abs(self.places - places[0]) < spread + self.radii)
        is_within = np.abs(places[:, None] - self.places[near]) < self.radii[near]
        return np.asarray((is_within & (np.abs(heights[:, None] - self.heights[near]) < STOREY)).any(axis=1))


def plan_detour(
    crowd: Crowd, ways: Ways, places: Array, is_standing: Array, avoidance: Avoidance, dt: float
) -> None:
    """For at most one agent in a step."""
    if len(resting := np.flatnonzero(crowd["rest"] > 0)):
        crowd.set(resting, rest=np.maximum(crowd["rest"][resting] - dt, 0))
    if not len(rows := np.flatnonzero(avoidance.meets_standing)):
        return
    is_stuck = (crowd["impatience"][rows] > _HESITATES) & (crowd["rest"][rows] == 0) & ~is_standing[rows]
    if not len(rows := rows[is_stuck]):
        return
    row = int(rows[np.lexsort((crowd["entity"][rows], -crowd["impatience"][rows]))[0]])
    roots, misses = route(crowd, ways, row, complex(places[row]))
    tries = [(is_standing, _SHORT), (crowd["speed"] == 0, _LONG)][: 1 + int(avoidance.meets_fixed[row])]
    cell, visited = max(float(crowd["radius"][row]), _SMALLEST_CELL), 0
    for is_in_way, steps in tries if len(roots) > 1 else ():
        (others,) = np.nonzero(is_in_way & (crowd["radius"] > 0))
        away, touching = np.abs(places[others] - places[row]), crowd["radius"][others] + crowd["radius"][row]
        # It must be able to step away from one that it is already too near.
        discs = _Discs(places[others], crowd.feet[others], np.minimum(touching, away - 1e-3))
        detour, rest, count = _search(ways, roots, discs, cell, steps)
        visited += count
        if detour:
            follow(crowd, ways, row, [*detour, *rest], misses, len(detour) - 1)
            crowd.set(row, left_flow=True)  # which might lead it straight back
            break
    crowd.set(row, rest=_REST + _REST_FOR_EACH_CELL * visited)


def _search(
    ways: Ways, roots: list[Root], discs: _Discs, cell: float, steps: int
) -> tuple[list[Root], list[Root], int]:
    """The detour, or none; the rest of the path; and how many cells were visited."""
    surface, start = ways.surface, complex(*roots[0][:2])

    def keys(places: Array, heights: Array) -> Array:
        away = places - start
        x, z = np.rint(away.real / cell).astype(np.int64), np.rint(away.imag / cell).astype(np.int64)
        return np.asarray((np.floor(heights / STOREY + 0.37).astype(np.int64) << 42) + (x << 21) + z)

    goals, goal_heights, legs = _beyond(ways, roots, discs, cell, steps)
    if not len(goals):
        return [], [], 0
    goal_keys = keys(goals, goal_heights)
    waves = [(np.array([start]), np.array([roots[0][4]]), np.array([0]))]  # places, triangles, where from
    seen = keys(waves[0][0], surface.height(waves[0][1], waves[0][0]))
    while len(waves) <= steps and len(seen) < _MOST_CELLS:
        here, triangles, _ = waves[-1]
        sources, wanted = np.tile(np.arange(len(here)), len(_STEPS)), (here + cell * _STEPS[:, None]).ravel()
        triangles, places = surface.slide(triangles[sources], here[sources], wanted, ways.passes)
        heights = surface.height(triangles, places)
        own = keys(places, heights)
        (new,) = np.nonzero(seen.take(seen.searchsorted(own), mode="clip") != own)
        if not len(new) or not len(new := new[~discs.cover(places[new], heights[new])]):
            break
        own, firsts = np.unique(own[new], return_index=True)
        new, seen = new[firsts], np.insert(seen, seen.searchsorted(own), own)
        waves.append((places[new], triangles[new], sources[new]))
        nodes = own.searchsorted(goal_keys).clip(0, len(own) - 1)
        if len(met := np.flatnonzero(own[nodes] == goal_keys)):
            detour, rest = _traced(waves, int(nodes[met[-1]])), roots[legs[met[-1]] + 1 :]
            more = detour[-1][2] + abs(complex(*rest[0][:2]) - complex(*detour[-1][:2])) - rest[0][2]
            return detour, [(*each[:2], each[2] + more, *each[3:]) for each in rest], len(seen)
    return [], [], len(seen)


def _beyond(ways: Ways, roots: list[Root], discs: _Discs, cell: float, steps: int) -> list[Array]:
    """The free places on the path that are past the first that is taken, as far as the wave might get.

    With them come their heights, and the number of the corner before each.
    """
    parts = [
        (*(ground := ground_between(ways.surface, first, last, cell / 2)), np.full(len(ground[0]), leg))
        for leg, (first, last) in enumerate(pairwise(roots))
        if not last[6] and first[2] < cell * steps
    ]
    places, heights, legs = (np.concatenate(each)[: 2 * steps] for each in zip(*parts, strict=True))
    is_taken = discs.cover(places, heights)
    is_goal = np.logical_or.accumulate(is_taken) & ~is_taken & (np.abs(places - places[0]) > 2 * cell)
    return [places[is_goal], heights[is_goal], legs[is_goal]]


def _traced(waves: list[tuple[Array, Array, Array]], node: int) -> list[Root]:
    spots = []
    for places, triangles, sources in reversed(waves):
        spots.append((complex(places[node]), int(triangles[node])))
        node = sources[node]
    spots.reverse()
    lengths = np.cumsum([0, *np.abs(np.diff([place for place, _ in spots]))]).tolist()
    return [
        (place.real, place.imag, length, -1, triangle, None, False)
        for (place, triangle), length in zip(spots, lengths, strict=True)
    ]
