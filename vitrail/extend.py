"""What the author of a feature needs, and a game does not. The manual's page "Extend Vitrail" tells of it.

Vitrail's own particles, terrain, sprites and maps are written on these names and on those of `vitrail`.
"""

import importlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.collider import ExtrudedMarkers
from vitrail.components.transform import matrix_above
from vitrail.framework import checks
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.randomness import RandomGenerators
from vitrail.framework.ecs.resources import Closeable, resource_or_new
from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.data import SettleHooks
from vitrail.framework.reflection.fields import FieldFlags
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.systems.render.extract.scene import Extraction, Scene, Source
from vitrail.systems.transforms import Poses, WorldMatrices

__all__ = [
    "Block",
    "Closeable",
    "Extraction",
    "FieldFlags",
    "MeshBatch",
    "Poses",
    "SettleHooks",
    "SpriteBatch",
    "Transient",
    "add_collider_source",
    "add_renderables",
    "blocks",
    "checks",
    "collider_triangles",
    "describe",
    "effects_random",
    "group_rows",
    "next_tick",
    "parent_matrix",
    "update_colliders",
    "world_matrices",
]

if TYPE_CHECKING:
    from vitrail.components.physics.triangles import collider_triangles
    from vitrail.systems.render.extract.batches import MeshBatch, SpriteBatch
else:  # every App imports this module, and most never need these
    _LATER = dict.fromkeys(("MeshBatch", "SpriteBatch"), "systems.render.extract.batches")
    _LATER["collider_triangles"] = "components.physics.triangles"

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module 'vitrail.extend' has no attribute {name!r}")
        return getattr(importlib.import_module(f"vitrail.{_LATER[name]}"), name)


class _ColliderSources(list[tuple[frozenset[type], Callable[[World], object]]], Transient):
    """A resource. Each comes with the classes that it needs."""


def add_renderables(app: BaseApp, source: Source, *, needs: type | Iterable[type]) -> None:
    """Draw the batches that `source(world, extraction)` gives. `needs` is as for a system."""
    checks.instance("A source of renderables", source, Callable)
    scene = app.world.resources[Scene]
    scene.sources.append((_classes(needs), source, Extraction(app.world, scene.cache, scene.matrices)))


def add_collider_source(
    app: BaseApp,
    source: Callable[[World], object],
    *,
    needs: type | Iterable[type],
    name: str,
    extruded: type | Iterable[type] = (),
) -> None:
    """Have `source(world)` bring some Colliders up to date before each physics step, query and bake.

    It runs as a fixed system, with this `name` and these `needs`. A component of a class in `extruded` says
    that its entity's mesh collider is an outline drawn out along Z, and is solid inside.
    """
    checks.function("A collider source", source, "world")
    kinds, markers = _classes(needs), _classes(extruded, "extruded")
    app.add_system(
        lambda world, _: source(world), "fixed", after="game", before="physics", needs=kinds, name=name
    )
    resource_or_new(app.world.resources, _ColliderSources).append((kinds, source))
    resource_or_new(app.world.resources, ExtrudedMarkers).update(markers)


def update_colliders(world: World) -> None:
    """Run the collider sources. Call it before you read Colliders outside a fixed step."""
    present, resources = world.resources[Storage].database.classes, world.resources.by_class
    for needs, source in resources.get(_ColliderSources, ()):
        if not (needs.isdisjoint(present) and resources.keys().isdisjoint(needs)):
            source(world)


def blocks(world: World, *kinds: type) -> list[Block]:
    """Those whose entities have all of these components. They are good until an entity is next changed."""
    return world.resources[Storage].blocks(*kinds)


def group_rows(column: NDArray[Any]) -> list[NDArray[np.intp]]:
    """The numbers of the rows that hold each distinct number, or each distinct object."""
    return equal_runs(identities(column) if column.dtype == object else column) if len(column) else []


def world_matrices(world: World, block: Block) -> NDArray[np.float32]:
    """For a system, the top three rows of each entity's world matrix. The block must have Transforms."""
    matrices = resource_or_new(world.resources, WorldMatrices, world.resources[Storage])
    matrices.forget_removed()
    return matrices.exactly(block)


def parent_matrix(world: World, entity: int) -> NDArray[Any]:
    """The 4×4 matrix from the space in which an entity's `position` is given to the world."""
    return matrix_above(world.resources[Storage], entity)


def effects_random(world: World) -> "np.random.Generator":
    """A new generator that follows the App's seed, and leaves the luck of `world.random` alone."""
    return world.resources[RandomGenerators].for_effects()


def _classes(given: Any, name: str = "needs") -> frozenset[type]:
    listed = given if isinstance(given, Iterable) else [given]
    return frozenset(checks.instance(f"Each of {name}", each, type) for each in listed)
