"""A Tiled map's tilesets, as one Tileset in which a tile's number is its global id less one."""

from pathlib import Path
from typing import Any

import numpy as np

from vitrail.framework.animation.timeline import Timeline
from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps import tiled_files as tiled
from vitrail.framework.formats.maps.blueprint import Pair, converted, cut, named_file, named_image
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.tileset import MAX_TILES, TileFacts, Tileset
from vitrail.framework.math.outlines import Outline, ellipse, rectangle

_MOST_SETS, _MOST_KINDS = 1024, 2**18


def keyed_image(context: LoadContext, name: str, folder: Path, clear: str | None) -> Texture:
    texture = named_image(context, name, folder)
    if not clear:
        return texture
    pixels = texture.read()
    pixels[(pixels[..., :3] == np.rint(np.multiply(tiled.color_of(clear)[:3], 255))).all(axis=2)] = 0
    return Texture(pixels, name=texture.name)


def turned(points: Any, degrees: float) -> Any:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, float) @ np.array([(cosine, sine), (-sine, cosine)])


def shape_of(thing: tiled.Object, unit: float) -> tuple[str, Pair, Outline]:
    """Its kind; its middle, or a line's start; and its outline from there, before it is turned."""
    size, line = (
        (thing.width / unit, thing.height / unit),
        thing.polyline or thing.polygon + thing.polygon[:1],
    )
    if line:
        outline = [[each.x / unit, -each.y / unit] for each in line]
        return "polyline" if thing.polyline else "polygon", (thing.x / unit, -thing.y / unit), outline
    x, y = (
        turned((size[0] / 2, -size[1] / 2), -thing.rotation) + np.array((thing.x, -thing.y)) / unit
    ).tolist()
    if thing.point or thing.text is not None:
        return "point" if thing.point else "text", (x, y), []
    outline = (ellipse if thing.ellipse else rectangle)(*size) if all(size) else []  # type: ignore[assignment]
    return "ellipse" if thing.ellipse else "rectangle", (x, y), outline


class Tiles:
    def __init__(self, context: LoadContext, unit: int, filter: Filter) -> None:
        self._context, self._unit, self._filter = context, unit, filter
        self._firsts: dict[Path, int] = {}
        self._atlases: list[Atlas] = []
        self._pictures: dict[int, tuple[int, int, float, float]] = {}  # an atlas, a frame and an offset
        self._facts: dict[int, TileFacts] = {}
        self._sets = self._count = 0
        self._files: dict[Path, tiled.Tileset] = {}
        self.alignments: dict[int, str] = {}  # for each atlas

    def add(self, tree: dict[str, Any]) -> None:
        reference, folder = converted(tree, tiled.Reference), self._context.path.parent
        if reference.source:
            self.first_of(named_file(self._context, reference.source, folder), reference.firstgid - 1)
        else:
            self._add(converted(tree, tiled.Tileset), folder, reference.firstgid - 1)

    def first_of(self, path: Path, first: int | None = None) -> int:
        """The number of the first tile of a tileset's file. A template may name one that the map does not."""
        if path not in self._firsts or first is not None:
            self._firsts[path] = max(self._pictures, default=-1) + 1 if first is None else first
            if path not in self._files:
                self._files[path] = converted(tiled.read_tree(self._context, path), tiled.Tileset)
            self._add(self._files[path], path.parent, self._firsts[path])
        return self._firsts[path]

    def finish(self) -> Tileset:
        table = np.zeros(
            (within_limit(max(self._pictures, default=0) + 1, "numbers for tiles", MAX_TILES), 4)
        )
        table[:, 0] = -1
        table[list(self._pictures)] = np.reshape(list(self._pictures.values()), (-1, 4))
        return Tileset(
            self._atlases,
            table[:, :2],
            table[:, 2:],
            {n: each for n, each in self._facts.items() if n in self._pictures},
        )

    def _add(self, tileset: tiled.Tileset, folder: Path, first: int) -> None:
        context, sheets = self._context, dict[Texture, dict[int, tuple[int, ...]]]()
        self._sets = within_limit(self._sets + 1, "or more tilesets", _MOST_SETS)
        if tileset.image:
            texture = keyed_image(context, tileset.image, folder, tileset.transparentcolor)
            sheets[texture] = dict(
                enumerate(
                    cut(texture, (tileset.tilewidth, tileset.tileheight), tileset.margin, tileset.spacing)
                )
            )
        for tile in (each for each in tileset.tiles if each.image):
            width, height = (texture := named_image(context, tile.image, folder)).size
            sheets.setdefault(texture, {})[tile.id] = (
                tile.x,
                tile.y,
                tile.width or width,
                tile.height or height,
            )
        unit, rects = None if tileset.tilerendersize == "grid" else self._unit, dict[int, Any]()
        offset = tileset.tileoffset.x / self._unit, -tileset.tileoffset.y / self._unit
        self._count += len(tileset.tiles) + sum(map(len, sheets.values()))
        within_limit(self._count, "or more kinds of tile", _MOST_KINDS)
        for texture, own in sheets.items():
            self._pictures |= {
                first + id: (len(self._atlases), frame, *offset) for frame, id in enumerate(own)
            }
            self.alignments[len(self._atlases)] = tileset.objectalignment
            self._atlases.append(Atlas(texture, None, list(own.values()), unit, filter=self._filter))
            rects |= own
        for tile in (each for each in tileset.tiles if each.id in rects):
            (width, height), shapes = rects[tile.id][2:], []
            for thing in converted(tile.objectgroup.objects if tile.objectgroup else [], list[tiled.Object]):
                _, place, outline = shape_of(thing, scale := unit or height)
                if outline:
                    shapes.append(
                        (
                            turned(outline, -thing.rotation)
                            + place
                            + (-width / 2 / scale, height / 2 / scale)
                        ).tolist()
                    )
            steps = [(first + each.tileid, max(each.duration, 1) / 1000) for each in tile.animation]
            if any(each.tileid not in rects for each in tile.animation):
                raise ValueError(
                    f"the animation of tile {tile.id} in {tileset.name[:80]!r} shows a tile that is not there"
                )
            facts = tile.type or tile.class_, tiled.properties_of(tile.properties), shapes
            if steps or any(facts):
                self._facts[first + tile.id] = (
                    TileFacts(*facts, Timeline(steps)) if steps else TileFacts(*facts)
                )
