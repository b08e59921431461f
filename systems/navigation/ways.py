"""A surface with some doors closed and some links laid: all that a search may cross."""

import functools
import zlib
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.math.runs import components
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.navigation.surface import Surface, points_at

REACH = 2.0  # metres from the ground, within which a point counts as on it
Links = tuple[tuple[float, ...], ...]  # each is its start and its end


class Spot(NamedTuple):
    triangle: int
    place: complex  # x and z


class Ways(Transient):
    def __init__(self, surface: Surface, closed: frozenset[int], links: Links) -> None:
        self.surface, self.links, twins = surface, links, surface.twins
        self.checksum = zlib.crc32(repr((sorted(closed), links)).encode(), surface.checksum) >> 1
        self.is_open = np.ones(len(surface.corners), bool)
        self.is_open[surface.doorways[np.isin(surface.doorways[:, 0], list(closed)), 1]] = False
        self.passes = np.where((twins >= 0) & self.is_open[twins // 3], twins, -1)
        # Each link's start and end, unless a closed door stands on one of them.
        triangles, places = surface.nearest(np.reshape(links, (-1, 3)), np.ones_like(self.is_open))
        usable = self.is_open[triangles].reshape(-1, 2).all(axis=1)
        self.link_triangles = triangles.reshape(-1, 2)[usable]
        self.link_places = places.reshape(-1, 2)[usable]
        heights = surface.height(triangles, places).reshape(-1, 2)[usable]
        self.link_landings = points_at(self.link_places[:, 1], heights[:, 1])
        self.link_lengths = np.hypot(np.abs(np.diff(self.link_places)), np.diff(heights))[:, 0]
        self.links_from: dict[int, list[int]] = {}
        for number, triangle in enumerate(self.link_triangles[:, 0].tolist()):
            self.links_from.setdefault(triangle, []).append(number)

        (edges,) = np.nonzero((self.passes >= 0) & self.is_open.repeat(3))
        pairs = np.stack([edges, self.passes[edges]]) // 3
        self.islands = components(len(self.is_open), *np.hstack([pairs, self.link_triangles.T]))
        in_one_region = np.equal(*surface.regions[pairs])
        self.pieces = components(len(self.is_open), *pairs[:, in_one_region])
        self.blocked: bytes = (~self.is_open).tobytes()

    def goal(self, point: Any, island: int, reach: float) -> Spot:
        """The nearest spot. For a point inside a crate that is on the walker's ground, and not on the lid."""
        (triangle,), (place,) = found = self.surface.nearest(point[None], self.is_open)
        is_cut_off = triangle >= 0 and self.islands[triangle] != island
        if is_cut_off and self.surface.height(*found)[0] > point[1] + 0.2:
            (other,), (beside,) = self.surface.nearest(point[None], self.is_open & (self.islands == island))
            if other >= 0 and abs(beside - complex(*point[::2])) <= reach:
                return Spot(int(other), complex(beside))
        return Spot(int(triangle), complex(place))

    def miss(self, spot: Spot, point: Any) -> float:
        """How far apart the two are."""
        height = self.surface.height(np.array([spot.triangle]), np.array([spot.place]))[0]
        return float(np.hypot(abs(spot.place - complex(*point[::2])), height - point[1]))


ways_of = functools.lru_cache(8)(Ways)
