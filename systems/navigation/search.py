"""The shortest path between two spots, at any angle.

This is A* over cones of sight, after Cui, Harabor and Grastien's Polyanya. A cone goes from triangle to
triangle, and is split by each vertex in it. A corner that it sees starts new cones, into the shadow that
it casts. The loop is the whole cost of a query, so it works on plain floats.
"""

import functools
from heapq import heappop, heappush
from math import hypot, inf
from typing import Any

import numpy as np

from vitrail.systems.navigation.landmarks import landmarks, least_distances
from vitrail.systems.navigation.surface import Surface
from vitrail.systems.navigation.ways import Spot, Ways

_HASTE = 1.03  # it overrates the way ahead by this, which spares much work and costs little length
_HAIR = 1e-9
_GOAL, _ROOT, _CONE = range(3)
# A root is where a path turns: its x and z, the length so far, its vertex if it is at one, its triangle,
# the root before, and whether it was reached by a link.
Root = tuple[float, float, float, int, int, Any, bool]


@functools.lru_cache(8)
def _tables(surface: Surface) -> tuple[list[Any], dict[int, Any], dict[int, list[int]]]:
    """For each edge, what a cone meets that enters by it. For each corner, its two walls and its edges."""
    edges, vertices, twins = np.arange(len(surface.twins)), surface.vertices, surface.twins
    following, former = edges - edges % 3 + (edges + 1) % 3, edges - edges % 3 + (edges + 2) % 3
    starts, (rim,) = surface.starts.ravel(), np.nonzero(twins < 0)
    ways, sides = starts[following[rim]] - starts[rim], np.zeros((2, len(edges)), complex)
    sides[0, vertices[rim]] = ways / (lengths := np.abs(ways) + 1e-30)
    sides[1, vertices[following[rim]]] = -ways / lengths
    counts = np.bincount(vertices[rim], minlength=len(edges))
    is_corner = (counts > 0) & ((sides[0].conj() * sides[1]).imag < 1e-7)
    # Where walls cross, or a door may stand, a path can turn either way.
    either_way = np.r_[np.flatnonzero(counts > 1), vertices.reshape(-1, 3)[surface.doorways[:, 1]].ravel()]
    is_corner[either_way], sides[:, either_way] = True, 0
    corners = np.flatnonzero(is_corner)
    directions = np.ascontiguousarray(sides[:, corners].T).view(float)
    walls = dict(zip(corners.tolist(), directions.tolist(), strict=True))
    fans: dict[int, list[int]] = {}
    for edge in np.flatnonzero(is_corner[vertices]).tolist():
        fans.setdefault(int(vertices[edge]), []).append(edge)
    points = (part for each in (starts, starts[following], starts[former]) for part in (each.real, each.imag))
    opposite = np.where(is_corner[vertices], vertices, -1)[former]
    columns = *points, twins[former], twins[following], opposite, edges // 3
    return list(zip(*(each.tolist() for each in columns), strict=True)), walls, fans


def prepare(surface: Surface) -> None:
    """Do now what the first search would have to."""
    _tables(surface)
    surface.raycast(0, 0j, 0j, surface.twins)  # which lists the edges
    landmarks(surface, ())


def shortest_path(ways: Ways, start: Spot, goal: Spot) -> list[Root] | None:
    if min(start.triangle, goal.triangle) < 0 or ways.islands[start.triangle] != ways.islands[goal.triangle]:
        return None
    first = start.place.real, start.place.imag, 0.0, -1, start.triangle, None, False
    # In its haste the search may turn at a corner though the goal is in plain sight.
    if ways.surface.raycast(start.triangle, start.place, goal.place, ways.passes) == goal.triangle:
        length = abs(goal.place - start.place)
        return [first, (goal.place.real, goal.place.imag, length, -1, goal.triangle, first, False)]
    root = _Search(ways, goal, least_distances(ways, start, goal)).run(first)
    path = []
    while root is not None:
        path.append(root)
        root = root[5]
    return path[::-1] or None


class _Search:
    def __init__(self, ways: Ways, goal: Spot, least: Any) -> None:
        self._least = least
        self._ways, self._x, self._z, self._triangle = ways, goal.place.real, goal.place.imag, goal.triangle
        self._table, self._walls, self._fans = _tables(ways.surface)
        self._stops = {goal.triangle, *ways.links_from}
        self._best: dict[int, float] = {}  # the shortest way to each corner, and to each link's end
        self._heap: list[Any] = []
        self._count = 0

    def run(self, first: Root) -> Root | None:
        self._turn(first)
        while self._heap:
            _, _, kind, root, cone = heappop(self._heap)
            if kind == _GOAL:
                return root  # type: ignore[no-any-return]
            if root[2] <= self._best.get(root[3], inf):
                self._turn(root) if kind == _ROOT else self._follow(root, *cone)
        return None

    def _push(self, estimate: float, kind: int, root: Root, cone: Any = None) -> None:
        self._count -= 1
        heappush(self._heap, (estimate, self._count, kind, root, cone))

    def _reach(self, root: Root) -> None:
        if root[2] < self._best.get(root[3], inf) - _HAIR:
            self._best[root[3]] = root[2]
            least = self._least[root[3]] if root[3] >= 0 else 0
            ahead = max(hypot(self._x - root[0], self._z - root[1]), least)
            self._push(root[2] + _HASTE * ahead, _ROOT, root)

    def _turn(self, root: Root) -> None:
        """Start cones through the far edge of each triangle around a corner, or every edge around a point."""
        x, z, _, vertex, triangle, before, _ = root
        in_x = in_z = side = 0.0
        if vertex >= 0:
            in_x, in_z, (ax, az, bx, bz) = x - before[0], z - before[1], self._walls[vertex]
            side = in_x * (az + bz) - in_z * (ax + bx)  # the walls', which is the only way worth turning
            side = 0.0 if abs(side) < 1e-6 else side
        for edge in self._fans[vertex] if vertex >= 0 else range(3 * triangle, 3 * triangle + 3):
            _, _, right_x, right_z, left_x, left_z, _, beyond, _, triangle = self._table[edge]
            if self._ways.blocked[triangle]:
                continue
            if triangle in self._stops:
                self._stop_in(triangle, root, 0, 0, 0, 0)
            left_x, left_z, right_x, right_z = left_x - x, left_z - z, right_x - x, right_z - z
            is_left_in = side * (in_x * left_z - in_z * left_x) >= 0
            is_right_in = side * (in_x * right_z - in_z * right_x) >= 0
            if not (is_left_in if side >= 0 else is_right_in):
                continue
            if (corner := self._table[edge][8]) >= 0 and is_left_in:
                self._see(root, corner, left_x, left_z, triangle)
            if (corner := self._table[3 * triangle + (edge + 2) % 3][8]) >= 0 and is_right_in:
                self._see(root, corner, right_x, right_z, triangle)
            if beyond >= 0:
                left = (left_x, left_z) if is_left_in else (in_x, in_z)
                right = (right_x, right_z) if is_right_in else (in_x, in_z)
                self._offer(root, beyond, *left, *right)

    def _see(self, root: Root, corner: int, x: float, z: float, triangle: int) -> None:
        """A path can turn at a corner only if it grazes that, with both walls to one side."""
        ax, az, bx, bz = self._walls[corner]
        if (x * az - z * ax) * (x * bz - z * bx) > -1e-6:
            self._reach((root[0] + x, root[1] + z, root[2] + hypot(x, z), corner, triangle, root, False))

    def _stop_in(
        self, triangle: int, root: Root, left_x: float, left_z: float, right_x: float, right_z: float
    ) -> None:
        ways = self._ways
        for link in (*ways.links_from.get(triangle, ()), *[-1] * (triangle == self._triangle)):
            place = complex(self._x, self._z) if link < 0 else complex(ways.link_places[link, 0])
            x, z = place.real - root[0], place.imag - root[1]
            if left_x * z - left_z * x <= _HAIR and right_x * z - right_z * x >= -_HAIR:
                stop = place.real, place.imag, root[2] + hypot(x, z), -1, triangle, root, False
                if link < 0:
                    self._push(stop[2], _GOAL, stop)
                else:
                    end, length = complex(ways.link_places[link, 1]), stop[2] + float(ways.link_lengths[link])
                    landing = int(ways.link_triangles[link, 1])
                    self._reach((end.real, end.imag, length, -2 - link, landing, stop, True))

    def _offer(
        self, root: Root, edge: int, left_x: float, left_z: float, right_x: float, right_z: float
    ) -> None:
        """Queue a cone by the shortest that a path could be, through the part of this edge that it sees."""
        ax, az, bx, bz = self._table[edge][:4]
        along_x, along_z, x, z = bx - ax, bz - az, self._x - root[0], self._z - root[1]
        away = (az - root[1]) * along_x - (ax - root[0]) * along_z
        ahead = z * along_x - x * along_z
        if ahead < away:  # the goal is on this side of the edge, so its mirror image stands for it
            flip = 2 * (away - ahead) / (along_x * along_x + along_z * along_z + 1e-30)
            x, z, ahead = x - flip * along_z, z + flip * along_x, 2 * away - ahead
        way_x, way_z = x, z
        if left_x * z > left_z * x:
            way_x, way_z = left_x, left_z
        elif right_x * z < right_z * x:
            way_x, way_z = right_x, right_z
        share = away / (slope if (slope := way_z * along_x - way_x * along_z) > 1e-30 else inf)
        way_x, way_z = way_x * share, way_z * share
        at_x, at_z, following = root[0] + way_x, root[1] + way_z, edge - 2 if edge % 3 == 2 else edge + 1
        by_a = self._least[edge] - hypot(ax - at_x, az - at_z)
        by_b = self._least[following] - hypot(bx - at_x, bz - at_z)
        estimate = root[2] + hypot(way_x, way_z) + _HASTE * max(hypot(x - way_x, z - way_z), by_a, by_b)
        self._push(estimate, _CONE, root, (edge, left_x, left_z, right_x, right_z))

    def _follow(
        self, root: Root, edge: int, left_x: float, left_z: float, right_x: float, right_z: float
    ) -> None:
        """Until the cone splits in two, or ends."""
        table, blocked, stops = self._table, self._ways.blocked, self._stops
        for _ in table:
            _, _, _, _, x, z, left, right, corner, triangle = table[edge]
            if blocked[triangle]:
                return
            if triangle in stops:
                self._stop_in(triangle, root, left_x, left_z, right_x, right_z)
            x, z = x - root[0], z - root[1]
            past_left, past_right = left_x * z - left_z * x, right_z * x - right_x * z
            if corner >= 0 and past_left <= _HAIR and past_right <= _HAIR:
                self._see(root, corner, x, z, triangle)
            if past_left >= -_HAIR:
                edge = right
            elif past_right >= -_HAIR:
                edge = left
            else:
                if left >= 0:
                    self._offer(root, left, left_x, left_z, x, z)
                if right >= 0:
                    self._offer(root, right, x, z, right_x, right_z)
                return
            if edge < 0:
                return
