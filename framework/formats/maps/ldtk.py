"""An LDtk project as a blueprint. Each level stands where the project's world has it."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps.blueprint import (
    MAX_LAYERS,
    Budget,
    Count,
    Layer,
    Level,
    MapBlueprint,
    Picture,
    Pixels,
    Share,
    Side,
    Thing,
    converted,
    cut,
    named_file,
    named_image,
    read_text_file,
    within_depth,
)
from vitrail.framework.formats.stored import parse_json
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.grid import FINE, FLIP_X, FLIP_Y, TileGrid, records
from vitrail.framework.maps.tileset import TileFacts, Tileset
from vitrail.framework.math.color import Color
from vitrail.framework.math.outlines import rectangle

_Pair = tuple[Pixels, Pixels]
_Value = Annotated[int, Meta(ge=0, le=65535)]


def _computed(name: str) -> str:
    """LDtk marks so what it has worked out for readers."""
    return f"__{name[:-1]}" if name.endswith("_") else name


class _Field(Struct, rename=_computed):
    identifier_: str
    type_: str
    value_: Any


class _Entity(Struct, rename=_computed):
    identifier_: str
    pivot_: _Pair
    px: _Pair
    width: Pixels
    height: Pixels
    iid: str = ""
    fieldInstances: list[_Field] = []


class _Tile(Struct):
    px: _Pair
    t: _Value
    f: Annotated[int, Meta(ge=0, le=3)] = 0
    a: Share = 1


class _Layer(Struct, rename=_computed):
    identifier_: str
    cWid_: Count
    cHei_: Count
    gridSize_: Side
    layerDefUid: int
    opacity_: Share = 1
    pxTotalOffsetX_: Pixels = 0
    pxTotalOffsetY_: Pixels = 0
    tilesetDefUid_: int | None = None
    visible: bool = True
    intGridCsv: list[_Value] = []
    autoLayerTiles: list[_Tile] = []
    gridTiles: list[_Tile] = []
    entityInstances: list[_Entity] = []


class _Backdrop(Struct):
    topLeftPx: _Pair
    scale: _Pair
    cropRect: tuple[Pixels, Pixels, Pixels, Pixels]


class _Level(Struct, rename=_computed):
    identifier: str
    worldX: Pixels
    worldY: Pixels
    pxWid: Count
    pxHei: Count
    bgColor_: str | None = None
    bgRelPath: str | None = None
    bgPos_: _Backdrop | None = None
    externalRelPath: str | None = None
    fieldInstances: list[_Field] = []
    layerInstances: list[_Layer] | None = None


class _GridValue(Struct):
    value: _Value
    identifier: str | None = None


class _LayerKind(Struct):
    uid: int
    parallaxFactorX: Pixels = 0
    parallaxFactorY: Pixels = 0
    intGridValues: list[_GridValue] = []


class _Tag(Struct):
    enumValueId: str
    tileIds: list[int]


class _Note(Struct):
    tileId: int
    data: str


class _Sheet(Struct):
    uid: int
    tileGridSize: Side
    relPath: str | None = None
    spacing: Count = 0
    padding: Count = 0
    enumTags: list[_Tag] = []
    customData: list[_Note] = []


class _Definitions(Struct):
    layers: list[_LayerKind] = []
    tilesets: list[_Sheet] = []


class _World(Struct, kw_only=True):
    levels: list[_Level] = []
    worldLayout: str | None = None


class _Project(_World):
    defaultGridSize: Side
    defs: _Definitions = field(default_factory=_Definitions)
    worlds: list[_World] = []


def read_ldtk(context: LoadContext, filter: Filter) -> MapBlueprint:
    project = converted(parse_json(read_text_file(context, context.path)), _Project)
    world, reader, levels, along = (
        next(iter(project.worlds), project),
        _Reader(context, project, filter),
        [],
        np.zeros(2),
    )
    if len(project.worlds) > 1:
        context.warn(f"it has {len(project.worlds)} worlds, of which only the first is read.")
    way = {"LinearHorizontal": (1, 0), "LinearVertical": (0, -1)}.get(world.worldLayout or "")
    for own in world.levels[: within_limit(len(world.levels), "levels", 10_000)]:
        levels.append(level := reader.level(own))
        if way is not None:
            level.position, along = (float(along[0]), float(along[1])), along + np.multiply(level.size, way)
    background = next((Color(each.bgColor_) for each in world.levels if each.bgColor_), None)
    return MapBlueprint(levels, project.defaultGridSize, background, {})


class _Reader:
    def __init__(self, context: LoadContext, project: _Project, filter: Filter) -> None:
        self._context, self._unit, self._filter, self._budget = (
            context,
            project.defaultGridSize,
            filter,
            Budget(),
        )
        self._kinds = {each.uid: each for each in project.defs.layers}
        self._sheets = {each.uid: each for each in project.defs.tilesets}
        self._tilesets: dict[int | None, Tileset] = {}

    def level(self, own: _Level) -> Level:
        context, unit = self._context, self._unit
        if own.layerInstances is None and own.externalRelPath:
            path = named_file(context, own.externalRelPath, context.path.parent)
            try:
                own = converted(parse_json(read_text_file(context, path)), _Level)
            except ValueError as error:
                raise ValueError(f"it needs {path.name}, and {error}") from None
        listed, size = own.layerInstances or [], (own.pxWid / unit, own.pxHei / unit)
        within_limit(len(listed) + 1, "layers", MAX_LAYERS)
        layers = [
            each for depth in reversed(range(len(listed))) for each in self._layers(listed[depth], -1 - depth)
        ]
        if own.bgRelPath and own.bgPos_:
            layers.insert(
                0,
                Layer(
                    "background",
                    (0, 0),
                    -1 - len(listed),
                    Color("white"),
                    True,
                    things=[self._backdrop(own.bgRelPath, own.bgPos_)],
                ),
            )
        place, middle = (own.worldX / unit, -own.worldY / unit), (size[0] / 2, -size[1] / 2)
        return Level(own.identifier, place, size, layers, middle, _fields(own.fieldInstances, 1))

    def _backdrop(self, name: str, place: _Backdrop) -> Thing:
        texture = named_image(self._context, name, self._context.path.parent)
        atlas = Atlas(texture, None, [place.cropRect], self._unit, (0, 0), self._filter)
        return Thing(
            "",
            (place.topLeftPx[0] / self._unit, -place.topLeftPx[1] / self._unit),
            scale=place.scale,
            picture=Picture(atlas),
        )

    def _layers(self, own: _Layer, order: int) -> list[Layer]:
        """An integer grid that also has tiles is two: its values, and then its pictures."""
        tiles, kind, cell = (
            own.autoLayerTiles + own.gridTiles,
            self._kinds.get(own.layerDefUid, _LayerKind(0)),
            own.gridSize_ / self._unit,
        )
        self._budget.take(len(tiles) + len(own.intGridCsv), len(own.entityInstances))
        contents: list[Any] = [self._values(own, kind)] if own.intGridCsv else []
        if own.tilesetDefUid_ is not None and (tiles or not contents):
            contents.append(self._pictures(own, tiles))
        place, parallax = (
            (own.pxTotalOffsetX_ / self._unit, -own.pxTotalOffsetY_ / self._unit),
            (1 - kind.parallaxFactorX, 1 - kind.parallaxFactorY),
        )
        layers = [
            Layer(
                own.identifier_ + " tiles" * number,
                place,
                order,
                Color(1, 1, 1, own.opacity_),
                own.visible,
                {},
                parallax,
                each and (*each, (cell, cell)),
            )
            for number, each in enumerate(contents or [None])
        ]
        layers[0].things = [self._thing(each, cell) for each in own.entityInstances]
        return layers

    def _values(self, own: _Layer, kind: _LayerKind) -> tuple[Tileset, TileGrid]:
        if len(own.intGridCsv) != own.cWid_ * own.cHei_:
            raise ValueError(
                f"the layer {own.identifier_[:80]!r} does not hold {own.cWid_}×{own.cHei_} cells"
            )
        values, facts = (
            np.reshape(own.intGridCsv, (own.cHei_, own.cWid_)),
            {each.value: TileFacts(each.identifier or "") for each in kind.intGridValues},
        )
        blank = np.zeros((max([values.max(), *facts]) + 1, 2))
        return Tileset([], blank - (1, 0), blank, facts), TileGrid(records(np.where(values, values, -1)))

    def _pictures(self, own: _Layer, tiles: list[_Tile]) -> tuple[Tileset, TileGrid]:
        if own.tilesetDefUid_ not in self._tilesets:
            self._tilesets[own.tilesetDefUid_] = self._tileset(own)
        tileset = self._tilesets[own.tilesetDefUid_]
        x, y, numbers, flips, alphas = np.reshape(
            [(*each.px, each.t, each.f, each.a) for each in tiles], (-1, 5)
        ).T
        if numbers.max(initial=0) >= len(tileset):
            raise ValueError(
                f"the layer {own.identifier_[:80]!r} has the tile {numbers.max():g}, which its tileset lacks"
            )
        (columns, rows), shifts = np.divmod([x, y], own.gridSize_)
        right, down = shifts / self._unit + [
            [0],
            [tileset.sizes[0, 1] - own.gridSize_ / self._unit],
        ]  # LDtk hangs a tile from its top
        turns = flips % 2 * FLIP_X + flips // 2 * FLIP_Y
        table = np.column_stack(
            [columns, rows, numbers, turns, right * FINE, down * FINE, (1 - alphas) * FINE]
        )
        return tileset, TileGrid(np.rint(table).astype(np.int64))

    def _tileset(self, user: _Layer) -> Tileset:
        sheet = self._sheets.get(user.tilesetDefUid_ or 0)
        if sheet is None or not sheet.relPath:
            raise ValueError(f"the layer {user.identifier_[:80]!r} has a tileset with no image file")
        texture, side = (
            named_image(self._context, sheet.relPath, self._context.path.parent),
            sheet.tileGridSize,
        )
        atlas = Atlas(
            texture,
            None,
            cut(texture, (side, side), sheet.padding, sheet.spacing),
            self._unit,
            filter=self._filter,
        )
        # LDtk counts a cell that the image only partly fills.
        columns, rows = (-(-(whole - 2 * sheet.padding) // (side + sheet.spacing)) for whole in texture.size)
        pictures, facts = np.tile((-1, 0), (columns * rows + 1, 1)), dict[int, TileFacts]()
        across, down = ((atlas._rects[:, :2] - sheet.padding) // (side + sheet.spacing)).astype(int).T
        pictures[np.minimum(down * columns + across, columns * rows)] = np.column_stack(
            [0 * down, np.arange(len(atlas))]
        )
        for tag in sheet.enumTags:
            for number in tag.tileIds:
                facts.setdefault(number, TileFacts(tag.enumValueId)).properties[tag.enumValueId] = True
        for note in sheet.customData:
            facts.setdefault(note.tileId, TileFacts()).properties["data"] = note.data
        return Tileset(
            [atlas], pictures, 0 * pictures, {n: each for n, each in facts.items() if 0 <= n < len(pictures)}
        )

    def _thing(self, own: _Entity, cell: float) -> Thing:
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
            "properties": _fields(own.fieldInstances, cell),
        }
        return Thing(own.identifier_, (x, -y), facts, outlines=[rectangle(*size)] if all(size) else [])


def _fields(fields: list[_Field], cell: float) -> dict[str, Any]:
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
