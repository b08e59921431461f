"""Moves Characters and bodies out of scenery that has appeared where they are.

rapier alone pushes them whichever way is shortest, which may be through the floor. A mesh is hollow to it,
so what is wholly inside a block of tiles is not pushed at all, and falls through the block. A collider source
therefore says which of its meshes are `extruded`, and so filled between their front and back.
"""

from collections.abc import Callable, Collection, Container, Iterator

from vitrail.components.physics.backend import Backend, Filter, Solid
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import ExtrudedMarkers
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.extend import blocks
from vitrail.framework.engine.world import World
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.moves import Moves

_SHALLOW = 0.03  # metres. A smaller overlap is an ordinary contact
_GAP = 0.01  # left between it and the scenery
# Each way out, with what a metre along it counts as. Up is the least surprising, and down the most.
_WAYS = {(0, 1, 0): 1, (-1, 0, 0): 1.5, (1, 0, 0): 1.5, (0, 0, -1): 1.5, (0, 0, 1): 1.5, (0, -1, 0): 6}
_TRIES, _HALVINGS = 48, 8


def ways_out(
    world: World, physics: Backend, moves: Moves, jointed: Container[int]
) -> Iterator[tuple[int, Vec3]]:
    """Each buried body or Character, and the move that frees it.

    One that was itself just spawned or teleported is where the game meant it to be, unless it is in a
    filled mesh.
    """
    markers = world.resources.get(ExtrudedMarkers) or ()
    filled = {each for kind in markers for block in blocks(world, kind) for each in block.entities.tolist()}
    known = physics.colliders.solids
    solids = [known[each] for each in (moves.fresh | moves.teleported) & known.keys()]
    scenery = {each.entity for each in solids if each.is_scenery and each.collider.shape != "terrain"}
    movers = {each.owner for each in solids if filled and each.is_mover}
    for entity in sorted(movers.union(*map(physics.queries.movers_near, scenery))):
        among = filled if entity in moves.teleported else scenery
        if among and entity in world and entity not in jointed:
            is_character = physics.bodies.kinds[entity] == "character"
            mover = world.get(entity, Character) if is_character else world.get(entity, RigidBody)
            if (by := _Burial(physics, entity, among, filled).way_out(mover.lock)) is not None:
                yield entity, by


class _Burial:
    """One body among some scenery."""

    def __init__(
        self, physics: Backend, body: int, scenery: Collection[int], filled: Collection[int]
    ) -> None:
        self._colliders, self._queries = physics.colliders, physics.queries
        self._scenery, self._filled = scenery, filled
        solids = map(self._colliders.solids.__getitem__, self._colliders.of(body))
        self._probes = {
            each.entity: self._queries.probe(each.collider, _shrunk(each))
            for each in solids
            if not each.collider.trigger
        }

    def way_out(self, lock: Collection[str]) -> Vec3 | None:
        """The least move that frees it; or None, if it is not buried or has nowhere to go."""
        if not (around := self._overlapped(Vec3()).intersection(self._scenery)):
            return None
        # An extruded mesh is a flat world, and before or behind it there is nothing to stand on.
        depths = [self._depth_axis(each) for each in around.intersection(self._filled)]
        best, least = None, float("inf")
        for numbers, cost in _WAYS.items():
            way = Vec3(*numbers)
            if way.dot([axis in lock for axis in "xyz"]) or any(abs(way.dot(each)) > 0.7 for each in depths):
                continue
            if (far := self._clear_along(way, least / cost)) is not None:
                best, least = way * (far + _SHALLOW + _GAP), far * cost
        return best

    def _clear_along(self, way: Vec3, limit: float) -> float | None:
        centre, halves = self._colliders.bounds(first := next(iter(self._probes)))
        if wall := self._queries.ray(centre, way, 1e9, _among(first, lambda each: each not in self._scenery)):
            limit = min(limit, wall.distance)
        near, stride = 0.0, max(abs(halves.dot(way)) / 2, _SHALLOW)
        for _ in range(_TRIES):
            if near >= limit:
                break
            if not self._overlapped(way * (far := near + stride)):
                for _ in range(_HALVINGS):
                    middle = (near + far) / 2
                    near, far = (middle, far) if self._overlapped(way * middle) else (near, middle)
                return far if far < limit else None
            near, stride = far, max(stride, far / 8)
        return None

    def _overlapped(self, by: Vec3) -> set[int]:
        found: set[int] = set()
        for part, probe in self._probes.items():
            now, among = self._colliders.pose(part), _among(part, lambda each: True)
            pose = *(by + now[:3]), *now[3:]
            found.update(each.entity for each in probe.overlap(pose, among))
            centre, near = probe.near(pose, among)
            filled = (each.entity for each in near if each.entity in self._filled)
            found.update(each for each in filled if self._holds(part, each, centre))
        return found

    def _holds(self, part: int, mesh: int, point: Vec3) -> bool:
        axis, only = self._depth_axis(mesh), _among(part, mesh.__eq__)
        return all(self._queries.ray(point, way, 1e9, only) for way in (axis, -axis))

    def _depth_axis(self, mesh: int) -> Vec3:
        return Quat(*self._colliders.pose(mesh)[3:]) * (0, 0, 1)


def _among(part: int, is_wanted: Callable[[int], bool]) -> Filter:
    return Filter(met_by=part, accepts=lambda solid: solid.is_scenery and is_wanted(solid.entity))


def _shrunk(part: Solid) -> list[float]:
    """A scale at which it is smaller by _SHALLOW on every side, and at least half its size."""
    return [
        scale * max(1 - 2 * _SHALLOW / max(abs(scale * size), 1e-9), 0.5)
        for scale, size in zip(part.scale, part.collider.size, strict=True)
    ]
