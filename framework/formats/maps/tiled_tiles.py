"""A Tiled map's tilesets, as one Tileset in which a tile's number is its global id less one."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.animation.timeline import NO_TIMELINE, Timeline
from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps import tiled_files as tiled
from vitrail.framework.formats.maps.blueprint import converted, cut, named_file, named_image
from vitrail.framework.formats.maps.tiled_geometry import shape_of, tile_projection, turned
from vitrail.framework.formats.maps.tiled_properties import Classes
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.images import decode_image
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.tileset import MAX_TILES, TileFacts, Tileset
from vitrail.framework.math.outlines import Outline

_MOST_SETS, _MOST_KINDS = 1024, 2**18


def keyed_image(context: LoadContext, name: str, folder: Path, clear: str | None) -> Texture:
    if name.startswith("data:"):
        data = base64.b64decode(name.partition(",")[2])
        pixels = decode_image(data, f"An image in {context.path}", context.spend)
        texture = Texture(pixels, name=context.path.stem)
    else:
        texture = named_image(context, name, folder)
    if not clear:
        return texture
    pixels = texture.read()
    pixels[(pixels[..., :3] == np.rint(np.multiply(tiled.color_of(clear)[:3], 255))).all(axis=2)] = 0
    return Texture(pixels, name=texture.name)


class ObjectStyle(NamedTuple):
    """How a tileset's tiles are shown as objects."""

    alignment: str
    keeps_aspect: bool
    offset: tuple[float, float]


class Tiles:
    def __init__(self, context: LoadContext, whole: tiled.Map, classes: Classes, filter: Filter) -> None:
        self._context, self._classes, self._unit, self._filter = context, classes, whole.tileheight, filter
        within_limit(len(whole.tilesets), "tilesets", _MOST_SETS)
        self._cell = whole.tilewidth / self._unit, 1.0
        self._firsts: dict[Path, int] = {}
        self._atlases: list[Atlas] = []
        self._pictures: dict[int, tuple[float, ...]] = {}  # an atlas, a frame, an offset, a box and a scale
        self._facts: dict[int, TileFacts] = {}
        self._sets = self._count = 0
        self._files: dict[Path, tiled.Tileset] = {}
        self.styles: list[ObjectStyle] = []  # for each atlas
        self.properties: dict[str, dict[str, Any]] = {}  # of each tileset
        self.own_properties: dict[int, dict[str, Any]] = {}  # of each tile, without its class's defaults
        self._fits_grid = False
        for tree in whole.tilesets:
            reference, folder = converted(tree, tiled.Reference), context.path.parent
            if reference.source:
                self.first_of(named_file(context, reference.source, folder), reference.firstgid - 1)
            else:
                self._add(converted(tree, tiled.Tileset), folder, reference.firstgid - 1)

    def first_of(self, path: Path, first: int | None = None) -> int:
        """The number of the first tile of a tileset's file. A template may name one that the map does not."""
        if path not in self._firsts or first is not None:
            self._firsts[path] = max(self._pictures, default=-1) + 1 if first is None else first
            if path not in self._files:
                self._files[path] = tiled.read_file(self._context, path, tiled.Tileset)
            self._add(self._files[path], path.parent, self._firsts[path])
        return self._firsts[path]

    def finish(self) -> Tileset:
        count = within_limit(max(self._pictures, default=0) + 1, "numbers for tiles", MAX_TILES)
        table = np.tile((-1.0, 0, 0, 0, 1, 1, 1, 1), (count, 1))
        table[list(self._pictures)] = np.reshape(list(self._pictures.values()), (-1, 8))
        facts = {n: each for n, each in self._facts.items() if n in self._pictures}
        fits = table[:, 4:] if self._fits_grid else None
        return Tileset(self._atlases, table[:, :2], table[:, 2:4], facts, fits)

    def _add(self, tileset: tiled.Tileset, folder: Path, first: int) -> None:
        context, sheets = self._context, dict[Texture, dict[int, tuple[int, ...]]]()
        self._sets = within_limit(self._sets + 1, "or more tilesets", _MOST_SETS)
        if tileset.image:
            texture = keyed_image(context, tileset.image, folder, tileset.transparentcolor)
            size = tileset.tilewidth, tileset.tileheight
            sheets[texture] = dict(enumerate(cut(texture, size, tileset.margin, tileset.spacing)))
        for tile in (each for each in tileset.tiles if each.image):
            texture = keyed_image(context, tile.image, folder, None)
            size = tile.width or texture.size[0], tile.height or texture.size[1]
            sheets.setdefault(texture, {})[tile.id] = tile.x, tile.y, *size
        rects, keeps_aspect = dict[int, Any](), tileset.fillmode == "preserve-aspect-fit"
        offset = tileset.tileoffset.x / self._unit, -tileset.tileoffset.y / self._unit
        self.properties[tileset.name] = self._classes.properties(tileset)
        self._count += len(tileset.tiles) + sum(map(len, sheets.values()))
        within_limit(self._count, "or more kinds of tile", _MOST_KINDS)
        for texture, own in sheets.items():
            atlas = Atlas(texture, None, list(own.values()), self._unit, filter=self._filter)
            boxes = sizes = atlas.quads[:, :2]
            if tileset.tilerendersize == "grid":
                boxes, self._fits_grid = np.broadcast_to(self._cell, sizes.shape), True
            scales = boxes / sizes
            scales = scales.min(axis=1, keepdims=True).repeat(2, axis=1) if keeps_aspect else scales
            rows = np.hstack([scales * offset, boxes, scales]).tolist()
            self._pictures |= {
                first + id: (len(self._atlases), frame, *rows[frame]) for frame, id in enumerate(own)
            }
            self.styles.append(ObjectStyle(tileset.objectalignment, keeps_aspect, offset))
            self._atlases.append(atlas)
            rects |= own
        for tile in (each for each in tileset.tiles if each.id in rects):
            steps = [(first + each.tileid, max(each.duration, 1) / 1000) for each in tile.animation]
            if any(each.tileid not in rects for each in tile.animation):
                raise ValueError(
                    f"the animation of tile {tile.id} in {tileset.name[:80]!r} shows a tile that is not there"
                )
            self.own_properties[first + tile.id] = self._classes.over({}, tile.properties)
            properties, shapes = self._classes.properties(tile), self._shapes(tile, tileset, rects[tile.id])
            if steps or tile.class_name or properties or shapes:
                timeline = Timeline(steps) if steps else NO_TIMELINE
                self._facts[first + tile.id] = TileFacts(tile.class_name, properties, shapes, timeline)

    def _shapes(self, tile: tiled.Tile, tileset: tiled.Tileset, rect: tuple[int, ...]) -> list[Outline]:
        projection, shapes = tile_projection(tileset.grid, rect[2], rect[3], self._unit), []
        for thing in converted(tile.objectgroup.objects if tile.objectgroup else [], list[tiled.Object]):
            _, place, outline = shape_of(thing, projection, self._unit)
            shapes += [(turned(outline, -thing.rotation) + place).tolist()] if outline else []
        return shapes
