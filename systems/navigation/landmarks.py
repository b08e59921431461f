"""How far each vertex is from a few landmarks, which tells a search of detours that a straight line hides.

By the triangle inequality, a place is at least as far from the goal as the difference of their distances from
any landmark. A wave's distances are a little long, so they are trusted only far from the goal.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.systems.navigation.flow import NO_WAY, wave
from vitrail.systems.navigation.surface import Surface
from vitrail.systems.navigation.ways import Links, Spot, Ways

_COUNT, _WORTH_IT = 12, 1000  # landmarks, and triangles
_SLACK, _TRUSTED = 3.0, 30.0  # metres


@functools.lru_cache(8)
def landmarks(surface: Surface, links: Links) -> NDArray[np.float32]:
    """(landmarks, edges), for each edge's start. Doors count as open, and links as going both ways."""
    ways = Ways(surface, frozenset(), links + tuple(each[3:] + each[:3] for each in links))
    found = list[Any]()
    apart = 1.0 * (ways.islands == np.bincount(ways.islands).argmax())
    for number in range(_COUNT + 1 if apart.sum() > _WORTH_IT else 0):
        flow = wave(ways, source := int(apart.argmax()), ways.is_open)
        aims = np.where(np.isnan(flow.aims), surface.middles[source], flow.aims)
        distances = flow.beyond[:, None] + np.abs(surface.starts - aims[:, None])
        distances[flow.exits == NO_WAY] = 0
        least = np.full(distances.size, np.inf)
        np.minimum.at(least, surface.vertices, distances.ravel())
        found.append(least[surface.vertices])
        # The next is the farthest from all so far.
        apart = np.minimum(apart if number > 1 else np.inf, distances[:, 0])
    return np.array(found[1:], np.float32).reshape(-1, len(surface.twins))


def least_distances(ways: Ways, start: Spot, goal: Spot) -> Any:
    """From each edge's start to the goal, by the landmarks that say most about this journey."""
    marks, surface = landmarks(ways.surface, ways.links), ways.surface
    own = marks[:, 3 * goal.triangle : 3 * goal.triangle + 3]
    away = np.abs(surface.starts[goal.triangle] - goal.place)
    low, high = (own - away).max(axis=1), (own + away).min(axis=1)
    found = np.zeros(len(surface.twins), np.float32)
    for best in np.argsort(-np.abs(marks[:, 3 * start.triangle] - low))[:6].tolist():
        np.maximum(found, np.abs(marks[best] - float(low[best] + high[best]) / 2) - _SLACK, out=found)
    found *= found > _TRUSTED
    return found.data
