"""Tile maps: their files, their colliders, their parallax and their pictures."""

from typing import TYPE_CHECKING, Any, Literal

from vitrail import LoadContext, Parallax, TileLayer, World, register_reader
from vitrail.components.maps.tile_layer import TileCollider
from vitrail.extend import Extraction, add_collider_source, add_renderables

if TYPE_CHECKING:
    from vitrail import App


def install(app: "App") -> None:
    add_collider_source(
        app, _fit_colliders, needs=(TileLayer, TileCollider), name="tiles", extruded=TileCollider
    )
    app.add_system(_shift_layers, "last", after="game", needs=Parallax, name="parallax")
    add_renderables(app, _batches, needs=TileLayer)


def _fit_colliders(world: World) -> None:
    from vitrail.systems.maps.colliders import TileColliders

    (world.resources.get(TileColliders) or world.resources.add(TileColliders())).fit(world)


def _shift_layers(world: World, dt: float) -> None:
    from vitrail.systems.maps.parallax import follow_camera

    follow_camera(world)


def _batches(world: World, extraction: Extraction) -> Any:
    from vitrail.systems.maps.drawing import visible_tiles

    return visible_tiles(world, extraction)


def read_map(context: LoadContext, filter: Literal["linear", "nearest"]) -> Any:
    from vitrail.framework.formats.maps import ldtk, tiled
    from vitrail.systems.maps.tile_map import TileMap

    if (suffix := context.path.suffix.lower()) not in (".tmx", ".tmj", ".json", ".ldtk"):
        raise context.error("a map's name must end in one of .tmx, .tmj, .json, .ldtk")
    return TileMap(context.path, (ldtk.read_ldtk if suffix == ".ldtk" else tiled.read_tiled)(context, filter))


register_reader(read_map, ".tmx", ".tmj", ".ldtk", options=("nearest",))
