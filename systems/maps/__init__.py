"""Tile maps: their files, their colliders, their parallax and their pictures."""

from pathlib import Path
from typing import Any

from vitrail.components.maps.parallax import Parallax
from vitrail.components.maps.tile_layer import TileCollider, TileLayer
from vitrail.components.physics.collider import ColliderSources
from vitrail.framework.assets import register_reader
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.systems.render.extract.scene import Scene


def install(app: BaseApp) -> None:
    app.add_system(
        fit_colliders, "fixed", after="game", before="physics", needs=(TileLayer, TileCollider), name="tiles"
    )
    app.add_system(shift_layers, "last", after="game", needs=Parallax, name="parallax")
    app.world.resources[ColliderSources].update(dict.fromkeys((TileLayer, TileCollider), fit_colliders))
    app.world.resources[Scene].extractors[TileLayer] = _extract


def fit_colliders(world: World, dt: float = 0.0) -> None:
    from vitrail.systems.maps.colliders import TileColliders

    resource_or_new(world.resources, TileColliders).fit(world)


def shift_layers(world: World, dt: float) -> None:
    from vitrail.systems.maps.parallax import follow_camera

    follow_camera(world)


def _extract(world: World, scene: Any) -> Any:
    from vitrail.systems.maps.drawing import visible_tiles

    return visible_tiles(world, scene)


def read_map(context: LoadContext, filter: Filter) -> Any:
    from vitrail.framework.formats.maps import ldtk, tiled
    from vitrail.systems.maps.tile_map import TileMap

    read = ldtk.read_ldtk if context.path.suffix.lower() == ".ldtk" else tiled.read_tiled
    return TileMap(Path(context.path), read(context, filter))


register_reader(read_map, ".tmx", ".tmj", ".ldtk", options=("nearest",))
