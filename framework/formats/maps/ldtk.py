"""An LDtk project as a blueprint. Each level stands where the project's world has it."""

import functools
from typing import Any

import numpy as np

from vitrail.framework.errors import AssetError
from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.maps import ldtk_files as ldtk
from vitrail.framework.formats.maps.blueprint import (
    MAX_LAYERS,
    Budget,
    ImageBlueprint,
    Layer,
    Level,
    MapBlueprint,
    ObjectSpec,
    Pair,
    Pixels,
    converted,
    cut,
    named_file,
    named_image,
    read_tree,
    warn_of,
    within_depth,
)
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.grid import FINE, FLIP_X, FLIP_Y, TileGrid, records
from vitrail.framework.maps.tileset import TileFacts, Tileset
from vitrail.framework.math.color import Color
from vitrail.framework.math.outlines import rectangle

_GAP = 16  # units between two worlds
_ICONS = 32 * 64  # in the tileset that is built into LDtk


def read_ldtk(context: LoadContext, filter: Filter) -> MapBlueprint:
    project = read_tree(context, context.path, ldtk.Project)
    worlds, reader = project.worlds or [project], _Reader(context, project, filter)
    within_limit(sum(len(each.levels) for each in worlds), "levels", 10_000)
    levels: list[Level] = []
    start = 0.0  # of the next world. The first stays where it is
    for world, name in zip(worlds, unique_names(each.identifier for each in worlds), strict=True):
        own = _placed([reader.level(each) for each in world.levels], world.worldLayout)
        shift = start - min((each.position[0] for each in own), default=0) if levels else 0
        for level in own:
            level.world, level.world_position = name, (shift, 0)
        start = max((shift + each.position[0] + each.size[0] + _GAP for each in own), default=start)
        levels += _stacked(own)
    for level, name in zip(levels, unique_names(each.name for each in levels), strict=True):
        level.name = name
    warn_of(context, "the tiles of {} are LDtk's built-in icons, which are not drawn.", reader.with_icons)
    warn_of(context, "the tileset of {} has no image, so its tiles are not drawn.", reader.with_no_image)
    backgrounds = (Color(each.bgColor_) for world in worlds for each in world.levels if each.bgColor_)
    return MapBlueprint(levels, project.defaultGridSize, next(backgrounds, None), {}, {})


def _placed(levels: list[Level], layout: str | None) -> list[Level]:
    """Levels in a row or a column have no places in the file."""
    way, along = {"LinearHorizontal": (1, 0), "LinearVertical": (0, -1)}.get(layout or ""), np.zeros(2)
    for level in levels if way else ():
        level.position, along = (float(along[0]), float(along[1])), along + np.multiply(level.size, way or 0)
    return levels


def _stacked(levels: list[Level]) -> list[Level]:
    """Put all the layers of each depth behind those of the next."""
    depths = sorted({each.depth for each in levels}, reverse=True)
    above = 0
    for depth in depths:
        floor = [each for each in levels if each.depth == depth]
        layers = [layer for each in floor for layer in each.layers]
        for layer in layers:
            layer.order -= above
        lowest = min((each.order for each in layers), default=-above - 1)
        above = within_limit(-lowest, "layers at all depths", MAX_LAYERS)
        for level in floor if depths != [0] else ():
            level.properties.setdefault("depth", depth)
    return levels


class _Reader:
    def __init__(self, context: LoadContext, project: ldtk.Project, filter: Filter) -> None:
        self._context, self._unit, self._filter = context, project.defaultGridSize, filter
        self._budget = Budget()
        self._kinds = {each.uid: each for each in project.defs.layers}
        self._sheets = {each.uid: each for each in project.defs.tilesets}
        self._tilesets: dict[int | None, Tileset] = {}
        self._image = functools.cache(lambda name: named_image(context, name, context.path.parent))
        self._markers: dict[tuple[ldtk.Rect, float], ImageBlueprint | None] = {}
        self.with_icons: list[str] = []  # the names of layers
        self.with_no_image: list[str] = []

    def level(self, own: ldtk.Level) -> Level:
        context, unit = self._context, self._unit
        if own.layerInstances is None and own.externalRelPath:
            path = named_file(context, own.externalRelPath, context.path.parent)
            own = read_tree(context, path, ldtk.Level)
        listed, size = own.layerInstances or [], (own.pxWid / unit, own.pxHei / unit)
        within_limit(len(listed) + 1, "layers", MAX_LAYERS)
        middle = size[0] / 2, -size[1] / 2
        layers = [
            each for n in reversed(range(len(listed))) for each in self._layers(listed[n], -1 - n, middle)
        ]
        if own.bgRelPath and own.bgPos_:
            backdrop = Layer("background", (0, 0), -1 - len(listed), Color("white"), True)
            backdrop.things = self._backdrop(own, own.bgRelPath, own.bgPos_)
            layers.insert(0, backdrop)
        properties = {"background": Color(own.bgColor)} if own.bgColor else {}
        properties |= _fields(own.fieldInstances, 1)
        position = own.worldX / unit, -own.worldY / unit
        return Level(own.identifier, position, size, layers, properties, own.worldDepth)

    def _backdrop(self, level: ldtk.Level, name: str, place: ldtk.Backdrop) -> list[ObjectSpec]:
        texture = self._image(name)
        pieces = [(place.topLeftPx, place.cropRect)]
        if level.bgPos == "Repeat":
            (width, height), sides = texture.size, (level.pxWid, level.pxHei)
            self._budget.take(objects=(sides[0] // width + 1) * (sides[1] // height + 1))
            across, down = map(_repeats, sides, texture.size, (level.bgPivotX, level.bgPivotY))
            pieces = [((x, y), (left, top, w, h)) for y, top, h in down for x, left, w in across]
        rects = list(dict.fromkeys(rect for _, rect in pieces))
        atlas = Atlas(texture, None, rects, self._unit, (0, 0), self._filter)
        pictures = {rect: ImageBlueprint(atlas, frame) for frame, rect in enumerate(rects)}
        return [
            ObjectSpec("", (x / self._unit, -y / self._unit), scale=place.scale, picture=pictures[rect])
            for (x, y), rect in pieces
        ]

    def _layers(self, own: ldtk.Layer, order: int, middle: Pair) -> list[Layer]:
        """An integer grid that also has tiles is two: its values, and then its pictures."""
        tiles, cell = own.autoLayerTiles + own.gridTiles, own.gridSize_ / self._unit
        kind = self._kinds.get(own.layerDefUid, ldtk.LayerKind(0))
        self._budget.take(len(tiles) + len(own.intGridCsv), len(own.entityInstances))
        contents: list[Any] = [self._values(own, kind)] if own.intGridCsv else []
        if own.tilesetDefUid_ is not None and (tiles or not contents):
            contents.append(self._pictures(own, kind, tiles))
        # LDtk shrinks a far layer about the level's top left. One that keeps its size lines up at the middle.
        scale = max(1 - kind.parallaxFactorX, 0.01) if kind.parallaxScaling else 1
        layers = [
            Layer(
                own.identifier_ + " tiles" * number,
                (own.pxTotalOffsetX_ * scale / self._unit, -own.pxTotalOffsetY_ * scale / self._unit),
                order,
                Color(1, 1, 1, own.opacity_),
                own.visible,
                parallax=(1 - kind.parallaxFactorX, 1 - kind.parallaxFactorY),
                tiles=each and (*each, (cell, cell)),
                parallax_origin=(0, 0) if kind.parallaxScaling else middle,
                scale=scale,
            )
            for number, each in enumerate(contents or [None])
        ]
        layers[0].things = [self._thing(each, cell) for each in own.entityInstances]
        return layers

    def _values(self, own: ldtk.Layer, kind: ldtk.LayerKind) -> tuple[Tileset, TileGrid]:
        if len(own.intGridCsv) != own.cWid_ * own.cHei_:
            raise ValueError(
                f"the layer {own.identifier_[:80]!r} does not hold {own.cWid_}×{own.cHei_} cells"
            )
        values = np.reshape(own.intGridCsv, (own.cHei_, own.cWid_))
        groups = {each.uid: {each.identifier: True} for each in kind.intGridValuesGroups if each.identifier}
        facts = {
            each.value: TileFacts(each.identifier or "", dict(groups.get(each.groupUid, {})))
            for each in kind.intGridValues
        }
        blank = np.zeros((max([values.max(), *facts]) + 1, 2))
        return Tileset([], blank - (1, 0), blank, facts), TileGrid(records(np.where(values, values, -1)))

    def _pictures(
        self, own: ldtk.Layer, kind: ldtk.LayerKind, tiles: list[ldtk.Tile]
    ) -> tuple[Tileset, TileGrid]:
        if own.tilesetDefUid_ not in self._tilesets:
            self._tilesets[own.tilesetDefUid_] = self._tileset(own)
        tileset, sheet = self._tilesets[own.tilesetDefUid_], self._sheets[own.tilesetDefUid_ or 0]
        if tiles and not sheet.relPath:
            (self.with_icons if sheet.embedAtlas else self.with_no_image).append(own.identifier_)
        listed = [(*each.px, each.t, each.f, each.a) for each in tiles]
        x, y, numbers, flips, alphas = np.reshape(listed, (-1, 5)).T
        if numbers.max(initial=0) >= len(tileset):
            raise ValueError(
                f"the layer {own.identifier_[:80]!r} has the tile {numbers.max():g}, which its tileset lacks"
            )
        (columns, rows), shifts = np.divmod([x, y], own.gridSize_)
        # LDtk hangs a tile from the top left of its cell, unless the layer has a pivot.
        pivot = (kind.tilePivotX, kind.tilePivotY) if own.gridTiles else (0, 0)
        overhang = np.subtract((0, 1), pivot)[:, None] * (sheet.tileGridSize - own.gridSize_)
        right, down = (shifts + overhang) / self._unit
        turns = flips % 2 * FLIP_X + flips // 2 * FLIP_Y
        table = np.column_stack(
            [columns, rows, numbers, turns, right * FINE, down * FINE, (1 - alphas) * FINE]
        )
        return tileset, TileGrid(np.rint(table).astype(np.int64))

    def _tileset(self, user: ldtk.Layer) -> Tileset:
        sheet = self._sheets.get(user.tilesetDefUid_ or 0)
        if sheet is None:
            raise ValueError(f"the layer {user.identifier_[:80]!r} has a tileset that the project lacks")
        if not sheet.relPath:  # its tiles still have their numbers, and can collide
            blank = np.zeros((_ICONS if sheet.embedAtlas else 65536, 2))
            return Tileset([], blank - (1, 0), blank, _tile_facts(sheet, len(blank)))
        texture = self._image(sheet.relPath)
        side = sheet.tileGridSize
        rects = cut(texture, (side, side), sheet.padding, sheet.spacing)
        atlas = Atlas(texture, None, rects, self._unit, filter=self._filter)
        # LDtk counts a cell that the image only partly fills.
        columns, rows = (-(-(whole - 2 * sheet.padding) // (side + sheet.spacing)) for whole in texture.size)
        pictures = np.tile((-1, 0), (columns * rows + 1, 1))
        across, down = ((atlas.rects[:, :2] - sheet.padding) // (side + sheet.spacing)).astype(int).T
        numbers = np.minimum(down * columns + across, columns * rows)
        pictures[numbers, 0], pictures[numbers, 1] = 0, np.arange(len(atlas))
        return Tileset([atlas], pictures, 0 * pictures, _tile_facts(sheet, len(pictures)))

    def _thing(self, own: ldtk.Entity, cell: float) -> ObjectSpec:
        size = own.width / self._unit, own.height / self._unit
        x, y = (
            at / self._unit + side * (0.5 - pivot)
            for at, side, pivot in zip(own.px, size, own.pivot_, strict=True)
        )
        facts = {
            "type": own.identifier_,
            "shape": "rectangle",
            "size": size,
            "id": own.iid,
            "properties": dict.fromkeys(own.tags_, True) | _fields(own.fieldInstances, cell),
        }
        thing = ObjectSpec(own.identifier_, (x, -y), facts, outlines=[rectangle(*size)] if all(size) else [])
        # A game seldom wants the editor's picture of a spawn point, so it is there but hidden.
        if (tile := own.tile_) is not None and min(size) > 0:
            key = tile, max(tile.w / size[0], tile.h / size[1])
            if key not in self._markers:
                self._markers[key] = self._marker(*key)
            thing.picture, thing.visible = self._markers[key], False
        return thing

    def _marker(self, tile: ldtk.Rect, pixels_per_unit: float) -> ImageBlueprint | None:
        sheet = self._sheets.get(tile.tilesetUid)
        if sheet is None or not sheet.relPath:
            return None
        try:
            texture, rect = self._image(sheet.relPath), (tile.x, tile.y, tile.w, tile.h)
            return ImageBlueprint(Atlas(texture, None, [rect], pixels_per_unit, filter=self._filter))
        except (ValueError, AssetError):  # art that only the editor shows need not come with the game
            return None


def _repeats(whole: int, side: int, pivot: float) -> list[tuple[int, int, int]]:
    """Of each copy of a background along one axis: its start, what is cut off there, and its length."""
    starts = range(round((whole - side) * pivot) % side - side, whole, side)
    pieces = [(max(at, 0), max(-at, 0), min(at + side, whole) - max(at, 0)) for at in starts]
    return [each for each in pieces if each[2] > 0]


def _tile_facts(sheet: ldtk.Sheet, count: int) -> dict[int, TileFacts]:
    facts: dict[int, TileFacts] = {}
    for tag in sheet.enumTags:
        for number in tag.tileIds:
            facts.setdefault(number, TileFacts(tag.enumValueId)).properties[tag.enumValueId] = True
    for note in sheet.customData:
        facts.setdefault(note.tileId, TileFacts()).properties["data"] = note.data
    return {number: each for number, each in facts.items() if 0 <= number < count}


def _fields(fields: list[ldtk.Field], cell: float) -> dict[str, Any]:
    def value(kind: str, given: Any, depth: int = 0) -> Any:
        if isinstance(given, list):
            return [value(kind, each, within_depth(depth + 1)) for each in given]
        if given is not None and kind == "Point":
            point = converted(given, dict[str, Pixels])
            return (point.get("cx", 0) + 0.5) * cell, -(point.get("cy", 0) + 0.5) * cell
        if given is not None and kind == "EntityRef":
            return converted(given, dict[str, str]).get("entityIid")
        return Color(given) if given is not None and kind == "Color" else given

    return {
        each.identifier_: value(each.type_.removeprefix("Array<").removesuffix(">"), each.value_)
        for each in fields
    }
