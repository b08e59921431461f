"""Asking physics what is where. Each query sees what was spawned or moved just before it."""

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypedDict, Unpack

from vitrail.components.layers import layer_set
from vitrail.components.physics.availability import require_physics
from vitrail.components.physics.collider import LAST_LAYER, Collider, ColliderSources
from vitrail.components.physics.rigid_body import Bodies
from vitrail.framework import checks
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math import vec3
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.ray import Hit
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.systems.physics import NEEDS, simulation_of

if TYPE_CHECKING:
    from vitrail.systems.physics.rapier_world import RapierWorld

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
    physics, chosen = _prepared(world, "raycast", among)
    return None if physics is None else physics.cast_ray(start, way, reach, chosen)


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
    physics, chosen = _prepared(world, "shape_cast", among)
    if physics is None:
        return None
    from vitrail.systems.physics.shapes import isometry, shape_of
    from vitrail.systems.physics.surroundings import cast_shape

    return cast_shape(physics, shape_of(shape), isometry(pose), way, reach, chosen)


def overlap(
    world: World, shape: Collider, position: VectorLike, rotation: Quat | None = None, **among: Unpack[Among]
) -> list[int]:
    """The entities whose colliders a shape would touch there, oldest first."""
    pose = _pose(shape, position, rotation)
    physics, chosen = _prepared(world, "overlap", among)
    if physics is None:
        return []
    from vitrail.systems.physics.shapes import isometry, shape_of

    handles: list[Any] = []
    physics.queries().intersect_shape(isometry(pose), shape_of(shape), handles.append, chosen)
    return sorted(EntityId(physics.by_handle[each].entity) for each in handles)


def _reach(distance: float) -> float:
    return _FARTHEST if distance == math.inf else min(checks.number("distance", distance, 0), _FARTHEST)


def _pose(shape: Collider, position: VectorLike, rotation: Quat | None) -> tuple[float, ...]:
    turn = checks.instance("rotation", rotation or Quat(), Quat)
    offset = checks.instance("The shape", shape, Collider).offset
    return *(vector("The shape's place", position) + turn * offset), *turn


def _prepared(world: World, name: str, among: Among) -> "tuple[RapierWorld | None, Any]":
    require_physics(f"{name}()")
    checks.known_keywords(f"{name}()", among, Among.__annotations__)
    layers = layer_set("layers", among.get("layers", range(LAST_LAYER + 1)))
    ignore = among.get("ignore", ())
    ignored = {
        checks.integer("ignore", each) for each in (ignore if isinstance(ignore, Iterable) else [ignore])
    }
    triggers = checks.flag("triggers", among.get("triggers", False))
    storage = checks.instance("world", world, World).resources[Storage]
    if ColliderSources in world.resources:
        world.resources[ColliderSources].update_all(world, storage.database.classes)
    if not storage.database.classes & NEEDS and Bodies not in world.resources:
        return None, None
    simulation = simulation_of(world)
    simulation.sync(world)
    # Inside a loop over columns, what was despawned still has its row, and so its collider.
    is_needed = ignored or storage.tables.holes
    is_ignored = (lambda entity: entity in ignored or entity not in world) if is_needed else None
    return simulation.physics, simulation.physics.filter(layers, is_ignored, triggers)
