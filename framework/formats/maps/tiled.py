"""A Tiled map as a blueprint. Groups are flattened into their layers."""

import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vitrail.framework.animation.timeline import NO_TIMELINE, Timeline
from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps import tiled_files as tiled
from vitrail.framework.formats.maps.blueprint import (
    MAX_LAYERS,
    Budget,
    ImageBlueprint,
    Layer,
    Level,
    MapBlueprint,
    ObjectSpec,
    converted,
    named_file,
    warn_of,
    within_depth,
)
from vitrail.framework.formats.maps.tiled_geometry import geometry_of, shape_of, turned
from vitrail.framework.formats.maps.tiled_properties import Classes
from vitrail.framework.formats.maps.tiled_tiles import Tiles, keyed_image
from vitrail.framework.graphics.atlas import BLEND_MODES, Atlas, BlendMode
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.grid import (
    COLUMN,
    DIAGONAL,
    NO_TILES,
    NUMBER,
    ROW,
    TURN_60,
    TURN_120,
    TURNS,
    TileGrid,
    records,
)
from vitrail.framework.maps.tileset import TileFacts, Tileset
from vitrail.framework.math.color import Color

_ID, _FLIP_X, _FLIP_Y = 2**28 - 1, 2**31, 2**30
_MARGIN = 100  # units beyond the map, over which an image repeats
_ORIENTATIONS = "orthogonal", "isometric", "staggered", "hexagonal", "oblique"
_MODES: dict[str, BlendMode] = {
    "add" if each == "plus" else each.replace("_", "-"): each for each in BLEND_MODES
}


def read_tiled(context: LoadContext, filter: Filter) -> MapBlueprint:
    tree = tiled.read_file(context, context.path, object)
    if isinstance(tree, dict) and tree.get("type", "map") != "map":
        raise ValueError(f"it is not a map, but a {str(tree['type'])[:40]}")
    whole = converted(tree, tiled.Map)
    if whole.orientation not in _ORIENTATIONS:
        raise ValueError(
            f"its orientation is {whole.orientation[:40]!r}, and not one of {', '.join(_ORIENTATIONS)}"
        )
    return _Reader(context, whole, filter).blueprint()


def _flattened(
    layers: list[tiled.Layer], groups: tuple[tiled.Layer, ...], tint: Any
) -> Iterator[tuple[tiled.Layer, Color, tuple[tiled.Layer, ...]]]:
    """Each with its colour, and the groups that it is in."""
    group = groups[within_depth(len(groups) - 1)]
    for own in layers:
        layer = msgspec.structs.replace(
            own,
            offsetx=own.offsetx + group.offsetx,
            offsety=own.offsety + group.offsety,
            parallaxx=own.parallaxx * group.parallaxx,
            parallaxy=own.parallaxy * group.parallaxy,
            visible=own.visible and group.visible,
            mode=group.mode if own.mode == "normal" else own.mode,
        )
        color = np.multiply(tint, tiled.color_of(own.tintcolor)) * (1, 1, 1, own.opacity)
        if own.type == "group":
            yield from _flattened(own.layers, (*groups, layer), color)
        else:
            yield layer, Color(*color.tolist()), groups


class _Reader:
    def __init__(self, context: LoadContext, whole: tiled.Map, filter: Filter) -> None:
        self._context, self._map, self._unit, self._filter = context, whole, whole.tileheight, filter
        self._layout, self._cell, self._size, self._projection = geometry_of(whole)
        self._layers, self._budget = list(_flattened(whole.layers, (tiled.Layer(),), 1)), Budget()
        within_limit(len(self._layers), "layers", MAX_LAYERS)
        for layer, *_ in self._layers:
            cells = sum(each.width * each.height for each in self._chunks(layer))
            self._budget.take(cells, len(layer.objects))
        self._classes = Classes(context)
        self._tiles = Tiles(context, whole, self._classes, filter)
        self._templates = dict[str, dict[str, Any]]()
        self._objects = [list(map(self._object, layer.objects)) for layer, *_ in self._layers]
        self._tileset, self._timelines = self._tiles.finish(), dict[tuple[Tileset, int], Timeline]()
        self._blended: dict[str, Tileset] = {}

    def blueprint(self) -> MapBlueprint:
        whole, unit, layers = self._map, self._unit, list[Layer]()
        origin = whole.parallaxoriginx / unit, -whole.parallaxoriginy / unit
        for (own, color, groups), objects in zip(self._layers, self._objects, strict=True):
            place, order = (own.offsetx / unit, -own.offsety / unit), len(layers) - len(self._layers)
            layer = Layer(own.name, place, order, color, own.visible, type=own.class_name)
            layer.parallax, layer.parallax_origin = (own.parallaxx, own.parallaxy), origin
            for each in (*groups, own):
                layer.properties |= self._classes.properties(each)
            if own.type == "tilelayer":
                layer.tiles = self._tileset_for(own), self._grid(own), self._cell
                layer.layout = self._layout
            elif own.image:
                self._add_image(layer, own)
            if own.draworder == "topdown":
                objects.sort(key=lambda each: -self._projection.place(each)[1])
            layer.things = [self._thing(each, own) for each in objects]
            layers.append(layer)
        background = tiled.color_of(whole.backgroundcolor) if whole.backgroundcolor else None
        properties = self._classes.properties(whole)
        self._warn()
        level = Level("", (0, 0), self._size, layers)
        return MapBlueprint([level], unit, background, properties, self._tiles.properties)

    def _warn(self) -> None:
        context, layers = self._context, [layer for layer, *_ in self._layers]
        modes = (each.mode for each in layers if each.mode != "normal" and each.mode not in _MODES)
        warn_of(context, "the blend mode {} is not known, so its layers are drawn as normal ones.", modes)
        shown = chain(*(own for layer, own in zip(layers, self._objects, strict=True) if layer.visible))
        texts = (each.name or each.id for each in shown if each.text is not None and each.visible)
        warn_of(context, "text objects are not drawn: {}. Each has its words in its property 'text'.", texts)
        warn_of(
            context,
            "the class {} is in no .tiled-project beside the map or above it, so its defaults are left out.",
            sorted(self._classes.unknown),
        )

    def _tileset_for(self, layer: tiled.Layer) -> Tileset:
        """The same tiles, in atlases that have its blend mode."""
        if layer.mode not in _MODES:
            return self._tileset
        if layer.mode not in self._blended:
            plain = self._tileset
            atlases = [each.with_blend_mode(_MODES[layer.mode]) for each in plain.atlases]
            self._blended[layer.mode] = Tileset(
                atlases, plain.pictures, plain.offsets, plain.facts, plain.fits
            )
        return self._blended[layer.mode]

    def _chunks(self, layer: tiled.Layer) -> list[tiled.Chunk]:
        is_chunked = layer.chunks or self._map.infinite or layer.type != "tilelayer"
        return layer.chunks if is_chunked else [tiled.Chunk(0, 0, layer.width, layer.height, layer.data)]

    def _grid(self, layer: tiled.Layer) -> TileGrid:
        parts = [NO_TILES]
        for chunk in self._chunks(layer):
            gids = tiled.gids_of(layer, chunk)
            parts.append(tiles := records((gids & _ID).astype(np.int32) - 1, chunk.x, chunk.y))
            turns, thirds = np.divmod(gids[tiles[:, ROW] - chunk.y, tiles[:, COLUMN] - chunk.x] >> 28, 2)
            if self._map.orientation == "hexagonal":  # where the diagonal's bit is a turn instead
                turns = turns + (turns & DIAGONAL) * (TURN_60 - DIAGONAL) + thirds * TURN_120
            tiles[:, TURNS] = turns
        self._check((tiles := np.concatenate(parts))[:, NUMBER], f"the layer {layer.name[:80]!r}")
        return TileGrid(tiles)

    def _check(self, numbers: Any, user: str) -> None:
        lacking = numbers[np.append(self._tileset.pictures[:, 0], -1).take(numbers, mode="clip") < 0]
        if len(lacking):
            raise ValueError(f"{user} has the tile {lacking[0] + 1}, which is in none of the tilesets")

    def _add_image(self, layer: Layer, own: tiled.Layer) -> None:
        texture = keyed_image(self._context, own.image, self._context.path.parent, own.transparentcolor)
        cell = texture.size[0] / self._unit, texture.size[1] / self._unit
        reach = [math.ceil((whole + _MARGIN) / side) for whole, side in zip(self._size, cell, strict=True)]
        columns = range(-reach[0], reach[0]) if own.repeatx else range(1)
        rows = range(-reach[1], reach[1]) if own.repeaty else range(1)
        self._budget.take(len(rows) * len(columns))
        mode: Any = _MODES.get(own.mode, "blend")
        atlas = Atlas(texture, pixels_per_unit=self._unit, filter=self._filter, alpha=mode)
        grid = TileGrid(records(np.zeros((len(rows), len(columns)), int), columns[0], rows[0]))
        layer.tiles = Tileset.of_atlas(atlas), grid, cell

    def _object(self, tree: dict[str, Any]) -> tiled.Object:
        if "template" not in tree:
            return converted(tree, tiled.Object)
        if (name := converted(tree["template"], str)) not in self._templates:
            self._templates[name] = self._template(named_file(self._context, name, self._context.path.parent))
        usual = self._templates[name]
        properties = [
            each for source in (usual, tree) for each in converted(source.get("properties", []), list)
        ]
        return converted(usual | tree | {"properties": properties}, tiled.Object)

    def _template(self, path: Path) -> dict[str, Any]:
        template = tiled.read_file(self._context, path, tiled.Template)
        if template.tileset is None or not (gid := converted(template.object, tiled.Object).gid):
            return template.object
        first = self._tiles.first_of(named_file(self._context, template.tileset.source, path.parent))
        return template.object | {"gid": gid - template.tileset.firstgid + first + 1}

    def _thing(self, own: tiled.Object, layer: tiled.Layer) -> ObjectSpec:
        kind, place, outline = shape_of(own, self._projection, self._unit)
        facts: dict[str, Any] = {"type": own.class_name, "shape": kind, "id": own.id}
        facts["size"] = own.width / self._unit, own.height / self._unit
        thing = ObjectSpec(own.name, place, facts, -own.rotation, visible=own.visible, opacity=own.opacity)
        # A class's defaults give way to a tile's properties, and those to the object's own.
        properties = self._classes.defaults(own.class_name)
        if own.gid & _ID:
            properties |= self._show_tile(thing, own, facts, self._tileset_for(layer))
        elif outline:
            thing.outlines = [outline]
            if own.polygon or own.polyline or self._projection.is_sheared:
                facts["points"] = outline if own.polyline else outline[:-1]
        facts["properties"] = self._classes.over(properties, own.properties)
        if own.text is not None:
            facts["properties"].setdefault("text", own.text.get("text", ""))
        return thing

    def _show_tile(
        self, thing: ObjectSpec, own: tiled.Object, facts: dict[str, Any], tileset: Tileset
    ) -> dict[str, Any]:
        """Gives the tile's properties."""
        self._check(np.array([number := (own.gid & _ID) - 1]), f"the object {own.id}")
        (atlas, frame), tile = tileset.pictures[number].tolist(), tileset.facts.get(number, TileFacts())
        natural, style = tileset.atlases[atlas].quads[frame, :2], self._tiles.styles[atlas]
        size = np.where(facts["size"], facts["size"], natural)
        scale = np.full(2, (size / natural).min()) if style.keeps_aspect else size / natural
        usual = "bottom" if self._map.orientation == "isometric" else "bottomleft"
        anchor = style.alignment.replace("unspecified", usual)
        towards = ("left" in anchor) - ("right" in anchor), ("bottom" in anchor) - ("top" in anchor)
        middle = turned(size * towards / 2 + scale * style.offset, -own.rotation)
        thing.position = tuple((self._projection.place(own) + middle).tolist())
        thing.scale, flips = tuple(scale.tolist()), (own.gid & _FLIP_X > 0, own.gid & _FLIP_Y > 0)
        thing.picture = ImageBlueprint(tileset.atlases[atlas], frame, *flips, self._timeline(tileset, number))
        thing.outlines = [(np.array(each) * np.where(flips, -1, 1)).tolist() for each in tile.shapes]
        facts |= {"shape": "tile", "size": tuple(size.tolist()), "type": facts["type"] or tile.type}
        if facts["type"] == tile.type:
            return tile.properties
        return self._tiles.own_properties.get(number, {})

    def _timeline(self, tileset: Tileset, number: int) -> Timeline:
        """With frames of atlases, where the tileset's has tiles."""
        if number in tileset.animations and (tileset, number) not in self._timelines:
            tiles, seconds = zip(*tileset.animations[number].steps, strict=True)
            atlases, frames = tileset.pictures[list(tiles)].T.tolist()
            self._timelines[tileset, number] = Timeline(
                list(zip(frames, seconds, strict=True)), [tileset.atlases[each] for each in atlases]
            )
        return self._timelines.get((tileset, number), NO_TIMELINE)
