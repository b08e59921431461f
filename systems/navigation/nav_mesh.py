"""Where agents can walk."""

import math
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.components.layers import layer_set
from vitrail.components.physics.collider import LAST_LAYER
from vitrail.framework import checks
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.data import EntityRef
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.navigation.search import Root, prepare, shortest_path
from vitrail.systems.navigation.surface import Surface, points_at
from vitrail.systems.navigation.ways import REACH, Spot, Ways, ways_of

_RISE = 0.15  # metres by which the ground may leave a path's straight line


@register_type(name="NavMesh", role="resource")
class NavMesh(checks.Strict):
    """The ground that a walker of one size can reach. Add it to `world.resources`, and Agents walk on it."""

    __slots__ = ("_closed", "_doors", "_links", "_surface")
    _internal = "ways"
    _surface: Surface
    _doors: tuple[int, ...]
    _closed: frozenset[int]  # as places in `_doors`
    _links: tuple[tuple[float, ...], ...]

    def __init__(self, *_: Any, **__: Any) -> None:
        raise ArgumentError("Make a NavMesh with NavMesh.bake(world).")

    @staticmethod
    @checks.keywords
    def bake(
        world: World,
        radius: float = 0.4,
        height: float = 1.8,
        step_height: float = 0.35,
        max_slope: float = 45.0,
        *,
        doors: Iterable[SupportsIndex] = (),
        layers: Collection[int] = range(LAST_LAYER + 1),
        bounds: ArrayLike | None = None,
        cell_size: float | None = None,
    ) -> "NavMesh":
        """From the colliders in `layers` that never move. The entities in `doors` start closed.

        `bounds` are two opposite corners of the ground to cover. A smaller `cell_size` finds narrower gaps.
        """
        from vitrail.systems.navigation.baking import bake
        from vitrail.systems.navigation.scenery import still_shapes
        from vitrail.systems.navigation.spans import Walker

        height = checks.number("height", height, 0.01, 1000)
        step = checks.number("step_height", step_height, 0, height / 2)
        slope = checks.number("max_slope", max_slope, 0, 80)
        walker = Walker(checks.number("radius", radius, 0, 1000), height, step, slope)
        storage = checks.instance("world", world, World).resources[Storage]
        listed = tuple(dict.fromkeys(map(storage.alive, checks.instance("doors", doors, Iterable))))
        shapes, by_door = still_shapes(world, layer_set("layers", layers), listed)
        for door in (each for each in listed if not by_door[each]):
            raise ArgumentError(f"Entity {door} cannot be a door: it has no Collider.")
        corners = None if bounds is None else checks.points("bounds", bounds)
        cell = None if cell_size is None else checks.positive("cell_size", cell_size)
        surface = bake(shapes, list(by_door.values()), walker, corners, cell)
        prepare(surface)
        return NavMesh._load_(surface, listed, range(len(listed)))

    @checks.keywords
    def path(self, start: VectorLike, end: VectorLike, reach: float = REACH) -> NDArray[np.float64] | None:
        """The corners of the shortest way, as (count, 3), or None if there is none.

        Each end is first moved to its nearest point, which must be within `reach`.
        """
        ways, ends = self.ways, np.array([vector("start", start), vector("end", end)])
        reach = reach if reach == math.inf else checks.number("reach", reach, 0)
        first = Spot(*(each.item() for each in self._surface.nearest(ends[:1], ways.is_open)))
        spots = first, ways.goal(ends[1], ways.islands[first.triangle], reach)
        roots = shortest_path(ways, *spots) if max(map(ways.miss, spots, ends)) <= reach else None
        if roots is None:
            return None
        corners = corners_of(self._surface, roots)
        if self._surface.is_flat:
            return corners
        points = [corners[0]]
        for leg, corner in zip(pairwise(roots), corners[1:], strict=True):
            points += [*_bends(ways, *leg), corner]
        return np.array(points)

    def nearest(self, point: VectorLike) -> Vec3 | None:
        """The nearest point to stand on. Ground below counts as nearer than ground above or beside."""
        triangles, places = self._surface.nearest(np.array([vector("point", point)]), self.ways.is_open)
        if triangles[0] < 0:
            return None
        return Vec3(places[0].real, self._surface.height(triangles, places)[0], places[0].imag)

    @checks.keywords
    def set_open(self, door: SupportsIndex, is_open: bool = True) -> None:
        """Let paths through one of the `doors` of the bake, or bar it again. It does not move the entity."""
        place = {self._doors.index(checks.option("door", checks.integer("door", door), self._doors))}
        self._closed = self._closed - place if checks.flag("is_open", is_open) else self._closed | place

    @checks.keywords
    def link(self, start: VectorLike, end: VectorLike, both_ways: bool = True) -> None:
        """Let paths jump from the ground at one point to that at another."""
        ends = vector("start", start), vector("end", end)
        ways = ways_of(self._surface, frozenset(), ())
        for point in (each for each in np.array(ends) if ways.miss(ways.goal(each, -1, 0), each) > REACH):
            raise ArgumentError(
                f"A link cannot end at {Vec3(*point)}, which is over {REACH:g} m from the ground."
            )
        added = [(*ends[0], *ends[1]), (*ends[1], *ends[0])][: 1 + checks.flag("both_ways", both_ways)]
        self._links = tuple(dict.fromkeys((*self._links, *added)))

    def unlink(self, start: VectorLike, end: VectorLike) -> None:
        """Remove the link that was made with these points, both ways."""
        ends = {tuple(vector("start", start)), tuple(vector("end", end))}
        if (kept := tuple(each for each in self._links if {each[:3], each[3:]} != ends)) == self._links:
            raise ArgumentError(f"There is no link between {start} and {end}.")
        self._links = kept

    def mesh(self) -> Mesh:
        """Its open ground, to look at. It has the true heights only at its corners."""
        triangles = np.flatnonzero(self.ways.is_open)
        places = self._surface.starts[triangles, ::-1].ravel()
        return Mesh(points_at(places, self._surface.height(triangles.repeat(3), places)), name="NavMesh")

    @property
    def ways(self) -> Ways:
        return ways_of(self._surface, self._closed, self._links)

    def _save_(self) -> dict[str, Any]:
        doors = [EntityRef(each, weak=True) for each in self._doors]
        return {
            "surface": self._surface,
            "doors": doors,
            "closed": sorted(self._closed),
            "links": list(map(list, self._links)),
        }

    @staticmethod
    def _load_(surface: Any, doors: Any = (), closed: Any = (), links: Any = ()) -> "NavMesh":
        made = object.__new__(NavMesh)
        made._surface, made._doors = checks.instance("surface", surface, Surface), tuple(doors)
        made._closed = frozenset(checks.integer("A closed door", each, 0) for each in closed)
        made._links = tuple(checks.numbers("A link", each, 6) for each in links)
        return made

    def __repr__(self) -> str:
        return f"NavMesh({len(self._surface.corners)} triangles)"


def corners_of(surface: Surface, roots: list[Root]) -> NDArray[np.float64]:
    x, z, triangles = np.array([(each[0], each[1], each[4]) for each in roots]).T
    return np.column_stack([x, surface.height(triangles.astype(np.intp), x + 1j * z), z])


def ground_between(surface: Surface, first: Root, last: Root, spacing: float) -> tuple[Array, Array]:
    """Evenly spaced places from one corner of a path to the next, and their heights."""
    start, end = complex(*first[:2]), complex(*last[:2])
    shares = np.linspace(0, 1, int(abs(end - start) / spacing) + 2)
    crossed, lefts = surface.crossed(last[4], end, start)
    places = start + (end - start) * shares
    return places, surface.height(np.take(crossed, np.searchsorted(lefts, 1 - shares), mode="clip"), places)


def _bends(ways: Ways, first: Root, last: Root) -> list[Array]:
    """Where the ground between two corners rises or falls, as at the foot of some stairs."""
    if last[6] or math.dist(first[:2], last[:2]) < 0.5:
        return []
    places, heights = ground_between(ways.surface, first, last, 0.25)
    steps, kept = np.arange(len(places)), [0, len(places) - 1]
    while (errors := np.abs(np.interp(steps, kept, heights[kept]) - heights)).max() > _RISE:
        kept = sorted([*kept, int(errors.argmax())])
    return list(points_at(places, heights)[kept[1:-1]])
