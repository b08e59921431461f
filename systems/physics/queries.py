"""Asking physics what is where. Each query sees what was spawned or moved just before it."""

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, SupportsIndex, TypedDict, Unpack

from vitrail.components.layers import layer_set
from vitrail.components.physics.availability import has_physics, require_physics
from vitrail.components.physics.collider import LAST_LAYER, Collider
from vitrail.components.physics.rigid_body import Simulated
from vitrail.components.ray import Hit
from vitrail.extend import update_colliders
from vitrail.framework import checks
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.schedule import Vacancies
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.math import vec3
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.systems.physics import NEEDS, simulation_of

if TYPE_CHECKING:
    from vitrail.components.physics.backend import Filter, Queries

_FARTHEST = 1e30


class Among(TypedDict, total=False):
    layers: Collection[int]
    ignore: SupportsIndex | Iterable[SupportsIndex]  # with every collider on their bodies
    triggers: bool


def raycast(
    world: World,
    origin: VectorLike,
    direction: VectorLike,
    distance: float = math.inf,
    **among: Unpack[Among],
) -> Hit | None:
    """The first collider along a ray. One that holds the origin is hit at distance 0."""
    start, way, reach = vector("origin", origin), vec3.direction("direction", direction), _reach(distance)
    if (found := _prepared(world, "raycast", among)) is None:
        return None
    return found[0].ray(start, way, reach, found[1])


def shape_cast(
    world: World,
    shape: Collider,
    origin: VectorLike,
    direction: VectorLike,
    distance: float = math.inf,
    rotation: Quat | None = None,
    **among: Unpack[Among],
) -> Hit | None:
    """The first collider that a shape would touch on its way. `distance` is how far the shape got."""
    pose = _pose(shape, origin, rotation)
    way = vec3.direction("direction", direction)
    reach = _reach(distance)
    if (found := _prepared(world, "shape_cast", among)) is None:
        return None
    return found[0].probe(shape, (1, 1, 1)).cast(pose, way, reach, found[1])


def overlap(
    world: World, shape: Collider, position: VectorLike, rotation: Quat | None = None, **among: Unpack[Among]
) -> list[int]:
    """The entities whose colliders a shape would touch there, oldest first."""
    pose = _pose(shape, position, rotation)
    if (found := _prepared(world, "overlap", among)) is None:
        return []
    return sorted(EntityId(each.entity) for each in found[0].probe(shape, (1, 1, 1)).overlap(pose, found[1]))


def can_query(world: World) -> bool:
    return has_physics() and "physics" not in (world.resources.get(Vacancies) or ())


def _reach(distance: float) -> float:
    return _FARTHEST if distance == math.inf else min(checks.number("distance", distance, 0), _FARTHEST)


def _pose(shape: Collider, position: VectorLike, rotation: Quat | None) -> tuple[float, ...]:
    turn = checks.instance("rotation", rotation or Quat(), Quat)
    offset = checks.instance("The shape", shape, Collider).offset
    return *(vector("The shape's place", position) + turn * offset), *turn


def _prepared(world: World, name: str, among: Among) -> "tuple[Queries, Filter] | None":
    if not can_query(checks.instance("world", world, World)):
        require_physics(f"{name}()")
        raise VitrailError(f'{name}() needs the built-in physics. Take "physics" out of App(without=...).')
    checks.known_keywords(f"{name}()", among, Among.__annotations__)
    layers = layer_set("layers", among.get("layers", range(LAST_LAYER + 1)))
    ignore = among.get("ignore", ())
    ignored = {
        checks.integer("ignore", each) for each in (ignore if isinstance(ignore, Iterable) else [ignore])
    }
    triggers = checks.flag("triggers", among.get("triggers", False))
    storage = world.resources[Storage]
    update_colliders(world)
    if not storage.database.classes & NEEDS and Simulated not in world.resources:
        return None
    from vitrail.components.physics.backend import Filter, Solid

    def accepts(solid: Solid) -> bool:
        return all(each not in ignored and each in world for each in (solid.entity, solid.owner) if each)

    simulation = simulation_of(world)
    simulation.mirror.sync(world)
    # Inside a loop over columns, what was despawned still has its row, and so its collider.
    is_needed = ignored or storage.tables.holes
    return simulation.physics.queries, Filter(layers, triggers, accepts=accepts if is_needed else None)
