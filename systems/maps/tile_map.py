"""A map from a file, and the entities that it becomes."""

import copy
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from msgspec import Meta

from vitrail import (
    Collider,
    Color,
    Flipbook,
    MapObject,
    Name,
    Parallax,
    Quat,
    Sprite,
    Transform,
    World,
    load_asset,
)
from vitrail.components.maps.tile_layer import made_up
from vitrail.extend import Transient, checks
from vitrail.framework.formats.maps.blueprint import Layer, Level, MapBlueprint, ObjectSpec, converted
from vitrail.framework.maps.tileset import TileFacts
from vitrail.framework.math.outlines import DEPTH, edges_and_triangles
from vitrail.systems.maps import read_map
from vitrail.systems.maps.colliders import outline_collider

# A layer's or an object's properties that are options.
_PASSED_ON: dict[str, Any] = {
    "order": Annotated[int, Meta(ge=-400, le=400)],
    "y_sort": bool,
    "collides": bool,
    "friction": Annotated[float, Meta(ge=0, le=1e6)],
    "collider_layer": Annotated[int, Meta(ge=0, le=30)],
}


@checks.keywords
def load_map(path: str | PathLike[str], filter: Literal["linear", "nearest"] = "nearest") -> "TileMap":
    """Read a map from Tiled or LDtk. A relative path starts beside the file that makes this call.

    A file gives the same TileMap each time, until it changes. A bad one raises AssetError.
    """
    options = (checks.option("filter", filter, ("linear", "nearest")),)
    tile_map: TileMap = load_asset(path, reader=read_map, options=options)
    return tile_map


class _Names(NamedTuple):
    """Of the layers, types and true properties that collide."""

    solid: frozenset[str]
    one_way: frozenset[str]


class TileMap(checks.Strict, Transient):
    """What `load_map` gives. One tile is one unit tall, and Y is up, so the map lies below its origin."""

    __slots__ = ("__weakref__", "_blueprint", "_name")

    def __init__(self, path: Path, blueprint: MapBlueprint) -> None:
        self._name, self._blueprint = path.stem, blueprint
        for layer in (each for level in blueprint.levels for each in level.layers):
            _convert(layer, layer.properties, _PASSED_ON)
            for thing in layer.things:
                _convert(layer, _facts(thing).properties, ("collides", "friction", "collider_layer"))

    @property
    def size(self) -> tuple[float, float]:
        """From the origin to its bottom right, in units."""
        corners = [
            (each.world_position[0] + each.position[0] + each.size[0], each.size[1] - each.position[1])
            for each in self._blueprint.levels
        ]
        width, height = map(max, zip((0.0, 0.0), *corners, strict=True))
        return width, height

    @property
    def pixels_per_unit(self) -> int:
        return self._blueprint.pixels_per_unit

    @property
    def background(self) -> Color | None:
        return self._blueprint.background

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of an LDtk project's."""
        return tuple(each.name for each in self._blueprint.levels if each.name)

    @property
    def worlds(self) -> tuple[str, ...]:
        """Their names, if an LDtk project has worlds."""
        return tuple(dict.fromkeys(each.world for each in self._blueprint.levels if each.world))

    def properties(self, of: str | None = None) -> dict[str, Any]:
        """The map's own, or those of the layer, the level or the Tiled tileset with this name."""
        blueprint = self._blueprint
        parts: list[Any] = [each for level in blueprint.levels for each in (*level.layers, level)]
        named = blueprint.tileset_properties | {each.name: each.properties for each in parts if each.name}
        return copy.deepcopy(blueprint.properties if of is None else named[checks.option("of", of, named)])

    @checks.keywords
    def spawn(
        self,
        world: World,
        *components: object,
        solid: str | Collection[str] = (),
        one_way: str | Collection[str] = (),
        level: str | None = None,
        depth: int | None = None,
        parent: SupportsIndex | None = None,
    ) -> int:
        """Make an entity for each layer and each object, and return their root, which gets the `components`.

        `solid` and `one_way` name what collides besides the tiles with collision shapes: layers, types of
        tiles or objects, or properties that are true. With a `level`, only that one is made, at the origin.
        It may also name one of the `worlds`. With a `depth`, only the levels at that depth are made.
        """
        levels = self._chosen(level, depth)
        names = _Names(self._known("solid", solid), self._known("one_way", one_way))
        # All the components come first, so that an error leaves nothing behind in the world.
        made = [_layers(own, names, solid) for own, solid in zip(levels, _are_solid(levels), strict=True)]
        by_type = {type(each): each for each in (Transform(), Name(self._name), *components)}
        root = checks.instance("world", world, World).spawn(*by_type.values(), parent=parent)
        for own, layers in zip(levels, made, strict=True):
            x, y = np.add(own.position, (0, 0) if level else own.world_position) * (level != own.name)
            holder = world.spawn(Transform((x, y, 0)), Name(own.name), parent=root) if own.name else root
            for layer, things in layers:
                entity = world.spawn(*layer, parent=holder)
                for thing in things:
                    world.spawn(*thing, parent=entity)
        return root

    def _chosen(self, name: str | None, depth: int | None) -> list[Level]:
        levels = self._blueprint.levels
        if name is not None:
            checks.option("level", name, self.levels + self.worlds)
            levels = [each for each in levels if name == (each.name if name in self.levels else each.world)]
        if depth is None:
            return levels
        if checks.integer("depth", depth) not in (depths := sorted({each.depth for each in levels})):
            checks.refuse("depth", f"one of {depths}", depth)
        return [each for each in levels if each.depth == depth]

    def _known(self, option: str, given: str | Collection[str]) -> frozenset[str]:
        layers = [each for level in self._blueprint.levels for each in level.layers]
        tilesets = {each.tiles[0] for each in layers if each.tiles}
        facts = [each for tileset in tilesets for each in tileset.facts.values()]
        facts += map(_layer_facts, layers)
        facts += [_facts(thing) for each in layers for thing in each.things]
        true = {name for each in facts for name, value in each.properties.items() if value is True}
        valid = sorted(filter(None, true | {each.type for each in facts}))
        if not isinstance(listed := [given] if isinstance(given, str) else given, Collection):
            checks.refuse(option, f"a name, or a list of them, such as {valid[:3]}", given)
        return frozenset([option, *(checks.option(f"Each of {option}", each, valid) for each in listed)])

    def __repr__(self) -> str:
        return f"TileMap({self._name!r}, {self.size[0]:g}×{self.size[1]:g})"


def _convert(layer: Layer, properties: dict[str, Any], names: Collection[str]) -> None:
    for name in properties.keys() & names:
        try:
            properties[name] = converted(properties[name], _PASSED_ON[name])
        except ValueError as error:
            where = f"in the layer {layer.name[:80]!r}"
            raise ValueError(f"{where}, the property {name} is wrong: {error}") from None


def _facts(thing: ObjectSpec) -> TileFacts:
    return TileFacts() if thing.facts is None else TileFacts(thing.facts["type"], thing.facts["properties"])


def _layer_facts(layer: Layer) -> TileFacts:
    """It answers to its name and to its class."""
    return TileFacts(layer.name, {layer.type: True} | layer.properties)


def _are_solid(levels: list[Level]) -> list[bool]:
    """All depths are in one plane, so where levels overlap, only the one that is nearest to 0 may collide.

    Stacked along Z, they would be behind the camera of a flat game, which stands a few units away.
    """
    if len({each.depth for each in levels}) < 2:
        return [True] * len(levels)
    low = np.array([np.add(each.position, each.world_position) * (1, -1) for each in levels])
    high = low + [each.size for each in levels] - 1e-6
    ranks = np.array([2 * abs(each.depth) + (each.depth < 0) for each in levels])
    return [
        not ((ranks < rank) & (low < end).all(axis=1) & (start < high).all(axis=1)).any()
        for start, end, rank in zip(low, high, ranks, strict=True)
    ]


def _layers(level: Level, names: _Names, collides: bool) -> list[tuple[list[object], list[list[object]]]]:
    """The components of each layer, with those of each of its objects."""
    return [
        (_layer(each, names, collides), [_thing(thing, each, names, collides) for thing in each.things])
        for each in level.layers
    ]


def _layer(layer: Layer, names: _Names, collides: bool) -> list[object]:
    place = Transform((*layer.position, 0), scale=(layer.scale, layer.scale, 1))
    components: list[object] = [place, Name(layer.name)]
    if layer.parallax != (1, 1):
        components.append(Parallax(*layer.parallax, (*layer.parallax_origin, 0)))
    if layer.tiles is not None:
        (tileset, grid, (width, height)), own = layer.tiles, _layer_facts(layer)
        options = {
            "color": layer.color,
            "order": layer.order,
            "visible": layer.visible,
            "collides": collides and layer.parallax == (1, 1),
        }
        for option, chosen in names._asdict().items():
            options[option] = own.is_any_of(chosen) or chosen - {option}
        options |= {name: layer.properties[name] for name in _PASSED_ON if name in layer.properties}
        components.append(made_up((tileset, grid, width, height, layer.layout), options))
    return components


def _thing(thing: ObjectSpec, layer: Layer, names: _Names, collides: bool) -> list[object]:
    place = Transform((*thing.position, 0), Quat.euler(z=thing.degrees), (*thing.scale, 1))
    components: list[object] = [place]
    components += [Name(thing.name)] if thing.name else []
    components += [] if thing.facts is None else [MapObject(**copy.deepcopy(thing.facts))]
    options, outlines = layer.properties | _facts(thing).properties, thing.outlines
    if (picture := thing.picture) is not None:
        order, is_shown = layer.properties.get("order", layer.order), layer.visible and thing.visible
        color = Color(*layer.color[:3], layer.color.a * thing.opacity)
        sprite = Sprite(picture.atlas, picture.frame, color, order, picture.flip_x, visible=is_shown)
        sprite.flip_y, sprite.y_sort = picture.flip_y, layer.properties.get("y_sort", False)
        components += [sprite, Flipbook(frames=picture.timeline)] if picture.timeline.steps else [sprite]
    own, of_layer = _facts(thing), _layer_facts(layer)
    is_solid, is_one_way = (own.is_any_of(each) or of_layer.is_any_of(each) for each in names)
    has_shapes = bool(outlines) and thing.facts is not None and thing.facts["shape"] == "tile"
    is_chosen = is_solid or is_one_way or (has_shapes and layer.parallax == (1, 1))
    if not (is_chosen and options.get("collides", collides)):
        return components
    surface: Any = {
        "one_way": is_one_way,
        "friction": options.get("friction", 0.5),
        "layer": options.get("collider_layer", 0),
    }
    if thing.facts is not None and not has_shapes and "points" not in thing.facts:
        width, height = (
            abs(side / scale) for side, scale in zip(thing.facts["size"], thing.scale, strict=True)
        )
        if thing.facts["shape"] in ("rectangle", "tile") and min(width, height) > 1e-4:
            return [*components, Collider.box((width, height, DEPTH), **surface)]
    return [*components, *filter(None, [outline_collider(*edges_and_triangles(outlines), surface)])]
