"""A Tiled map as a blueprint. Groups are flattened into their layers."""

import math
from collections.abc import Iterator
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
    Layer,
    Level,
    MapBlueprint,
    Picture,
    Thing,
    converted,
    named_file,
    within_depth,
)
from vitrail.framework.formats.maps.tiled_tiles import Tiles, keyed_image, shape_of, turned
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.grid import COLUMN, NO_TILES, NUMBER, ROW, TURNS, TileGrid, records
from vitrail.framework.maps.tileset import TileFacts, Tileset
from vitrail.framework.math.color import Color

_ID, _FLIP_X, _FLIP_Y = 2**28 - 1, 2**31, 2**30
_MARGIN = 100  # units beyond the map, over which an image repeats


def read_tiled(context: LoadContext, filter: Filter) -> MapBlueprint:
    tree = tiled.read_tree(context, context.path)
    if isinstance(tree, dict) and tree.get("type", "map") != "map":
        raise ValueError(f"it is not a map, but a {str(tree['type'])[:40]}")
    whole = converted(tree, tiled.Map)
    if whole.orientation != "orthogonal":
        raise ValueError(f"it is {whole.orientation[:40]}, and only orthogonal maps are drawn")
    return _Reader(context, whole, filter).blueprint()


def _flattened(
    layers: list[tiled.Layer], group: tiled.Layer, tint: Any, depth: int = 0
) -> Iterator[tuple[tiled.Layer, Color]]:
    for own in layers:
        layer = msgspec.structs.replace(
            own,
            offsetx=own.offsetx + group.offsetx,
            offsety=own.offsety + group.offsety,
            parallaxx=own.parallaxx * group.parallaxx,
            parallaxy=own.parallaxy * group.parallaxy,
            visible=own.visible and group.visible,
            properties=group.properties + own.properties,
        )
        color = np.multiply(tint, tiled.color_of(own.tintcolor)) * (1, 1, 1, own.opacity)
        if own.type == "group":
            yield from _flattened(own.layers, layer, color, within_depth(depth + 1))
        else:
            yield layer, Color(*color.tolist())


class _Reader:
    def __init__(self, context: LoadContext, whole: tiled.Map, filter: Filter) -> None:
        self._context, self._map, self._unit, self._filter = context, whole, whole.tileheight, filter
        self._size = whole.width * whole.tilewidth / self._unit, float(whole.height)
        self._layers, self._budget = list(_flattened(whole.layers, tiled.Layer(), 1)), Budget()
        within_limit(len(self._layers), "layers", MAX_LAYERS)
        for layer, _ in self._layers:
            self._budget.take(
                sum(each.width * each.height for each in self._chunks(layer)), len(layer.objects)
            )
        self._tiles, self._templates = Tiles(context, self._unit, filter), dict[str, dict[str, Any]]()
        for each in whole.tilesets:
            self._tiles.add(each)
        self._objects = [list(map(self._object, layer.objects)) for layer, _ in self._layers]
        self._tileset, self._timelines = self._tiles.finish(), dict[int, Timeline]()

    def blueprint(self) -> MapBlueprint:
        whole, unit, layers = self._map, self._unit, list[Layer]()
        for (own, color), objects in zip(self._layers, self._objects, strict=True):
            place, order = (own.offsetx / unit, -own.offsety / unit), len(layers) - len(self._layers)
            layer = Layer(
                own.name,
                place,
                order,
                color,
                own.visible,
                tiled.properties_of(own.properties),
                (own.parallaxx, own.parallaxy),
            )
            if own.type == "tilelayer":
                layer.tiles = self._tileset, self._grid(own), (whole.tilewidth / unit, 1)
            elif own.image:
                self._add_image(layer, own)
            layer.things = list(
                map(self._thing, sorted(objects, key=lambda each: each.y * (own.draworder == "topdown")))
            )
            layers.append(layer)
        origin = whole.parallaxoriginx / unit, -whole.parallaxoriginy / unit
        background = tiled.color_of(whole.backgroundcolor) if whole.backgroundcolor else None
        return MapBlueprint(
            [Level("", (0, 0), self._size, layers, origin)],
            unit,
            background,
            tiled.properties_of(whole.properties),
        )

    def _chunks(self, layer: tiled.Layer) -> list[tiled.Chunk]:
        is_chunked = layer.chunks or self._map.infinite or layer.type != "tilelayer"
        return layer.chunks if is_chunked else [tiled.Chunk(0, 0, layer.width, layer.height, layer.data)]

    def _grid(self, layer: tiled.Layer) -> TileGrid:
        parts = [NO_TILES]
        for chunk in self._chunks(layer):
            gids = tiled.gids_of(layer, chunk)
            parts.append(tiles := records((gids & _ID).astype(np.int32) - 1, chunk.x, chunk.y))
            tiles[:, TURNS] = gids[tiles[:, ROW] - chunk.y, tiles[:, COLUMN] - chunk.x] >> 29
        self._check((tiles := np.concatenate(parts))[:, NUMBER], f"the layer {layer.name[:80]!r}")
        return TileGrid(tiles)

    def _check(self, numbers: Any, user: str) -> None:
        lacking = numbers[np.append(self._tileset.pictures[:, 0], -1).take(numbers, mode="clip") < 0]
        if len(lacking):
            raise ValueError(f"{user} has the tile {lacking[0] + 1}, which is in none of the tilesets")

    def _add_image(self, layer: Layer, own: tiled.Layer) -> None:
        texture = keyed_image(self._context, own.image, self._context.path.parent, own.transparentcolor)
        cell = texture.size[0] / self._unit, texture.size[1] / self._unit
        columns, rows = (
            range(-math.ceil((whole + _MARGIN) / side), math.ceil((whole + _MARGIN) / side))
            if repeats
            else range(1)
            for whole, side, repeats in zip(self._size, cell, (own.repeatx, own.repeaty), strict=True)
        )
        self._budget.take(len(rows) * len(columns))
        tileset = Tileset.of_atlas(Atlas(texture, pixels_per_unit=self._unit, filter=self._filter))
        layer.tiles = (
            tileset,
            TileGrid(records(np.zeros((len(rows), len(columns)), int), columns[0], rows[0])),
            cell,
        )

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
        template = converted(tiled.read_tree(self._context, path), tiled.Template)
        if template.tileset is None or not (gid := converted(template.object, tiled.Object).gid):
            return template.object
        first = self._tiles.first_of(named_file(self._context, template.tileset.source, path.parent))
        return template.object | {"gid": gid - template.tileset.firstgid + first + 1}

    def _thing(self, own: tiled.Object) -> Thing:
        kind, place, outline = shape_of(own, self._unit)
        facts: dict[str, Any] = {
            "type": own.type or own.class_,
            "shape": kind,
            "id": own.id,
            "properties": tiled.properties_of(own.properties),
        }
        facts["size"] = own.width / self._unit, own.height / self._unit
        if own.text is not None:
            facts["properties"].setdefault("text", own.text.get("text", ""))
        if own.polygon or own.polyline:
            facts["points"] = outline[: len(own.polyline or own.polygon)]
        thing = Thing(
            own.name, place, facts, -own.rotation, outlines=[outline] if outline else [], visible=own.visible
        )
        if own.gid & _ID:
            self._show_tile(thing, own, facts)
        return thing

    def _show_tile(self, thing: Thing, own: tiled.Object, facts: dict[str, Any]) -> None:
        tileset, number = self._tileset, (own.gid & _ID) - 1
        self._check(np.array([number]), f"the object {own.id}")
        (atlas, frame), natural, tile = (
            tileset.pictures[number].tolist(),
            tileset.sizes[number],
            tileset.facts.get(number, TileFacts()),
        )
        size = np.where(facts["size"], facts["size"], natural)
        anchor = self._tiles.alignments[atlas].replace("unspecified", "bottomleft")
        towards = ("left" in anchor) - ("right" in anchor), ("bottom" in anchor) - ("top" in anchor)
        middle = turned(size * towards / 2 + tileset.offsets[number] * size / natural, -own.rotation)
        thing.position = own.x / self._unit + float(middle[0]), -own.y / self._unit + float(middle[1])
        thing.scale, flips = tuple((size / natural).tolist()), (own.gid & _FLIP_X > 0, own.gid & _FLIP_Y > 0)
        thing.picture = Picture(tileset.atlases[atlas], frame, *flips, self._timeline(number))
        thing.outlines = [(np.array(each) * np.where(flips, -1, 1)).tolist() for each in tile.shapes]
        facts |= {"shape": "tile", "size": tuple(size.tolist()), "type": facts["type"] or tile.type}
        facts["properties"] = tile.properties | facts["properties"]

    def _timeline(self, number: int) -> Timeline:
        """With frames of atlases, where the tileset's has tiles."""
        if number in self._tileset.animations and number not in self._timelines:
            tiles, seconds = zip(*self._tileset.animations[number].steps, strict=True)
            atlases, frames = self._tileset.pictures[list(tiles)].T.tolist()
            self._timelines[number] = Timeline(
                list(zip(frames, seconds, strict=True)), [self._tileset.atlases[each] for each in atlases]
            )
        return self._timelines.get(number, NO_TIMELINE)
