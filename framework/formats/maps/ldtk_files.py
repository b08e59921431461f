"""What an LDtk project and its levels hold."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from vitrail.framework.formats.maps.blueprint import Count, Pixels, Share, Side

_Pair = tuple[Pixels, Pixels]
_Value = Annotated[int, Meta(ge=0, le=65535)]


def _computed(name: str) -> str:
    """LDtk marks so what it has worked out for readers."""
    return f"__{name[:-1]}" if name.endswith("_") else name


class Field(Struct, rename=_computed):
    identifier_: str
    type_: str
    value_: Any


class Rect(Struct, frozen=True):
    tilesetUid: int
    x: Count
    y: Count
    w: Count
    h: Count


class Entity(Struct, rename=_computed):
    identifier_: str
    pivot_: _Pair
    px: _Pair
    width: Pixels
    height: Pixels
    iid: str = ""
    tags_: list[str] = []
    tile_: Rect | None = None
    fieldInstances: list[Field] = []


class Tile(Struct):
    px: _Pair
    t: _Value
    f: Annotated[int, Meta(ge=0, le=3)] = 0
    a: Share = 1


class Layer(Struct, rename=_computed):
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
    autoLayerTiles: list[Tile] = []
    gridTiles: list[Tile] = []
    entityInstances: list[Entity] = []


class Backdrop(Struct):
    topLeftPx: _Pair
    scale: _Pair
    cropRect: tuple[Pixels, Pixels, Pixels, Pixels]


class Level(Struct, rename=_computed):
    identifier: str
    worldX: Pixels
    worldY: Pixels
    pxWid: Count
    pxHei: Count
    worldDepth: int = 0
    bgColor_: str | None = None
    bgColor: str | None = None  # if it is not the project's
    bgPos: str | None = None
    bgPivotX: Share = 0.5
    bgPivotY: Share = 0.5
    bgRelPath: str | None = None
    bgPos_: Backdrop | None = None
    externalRelPath: str | None = None
    fieldInstances: list[Field] = []
    layerInstances: list[Layer] | None = None


class GridValue(Struct):
    value: _Value
    identifier: str | None = None
    groupUid: int = 0


class Group(Struct):
    uid: int
    identifier: str | None = None


class LayerKind(Struct):
    uid: int
    parallaxFactorX: Pixels = 0
    parallaxFactorY: Pixels = 0
    parallaxScaling: bool = True
    tilePivotX: Share = 0
    tilePivotY: Share = 0
    intGridValues: list[GridValue] = []
    intGridValuesGroups: list[Group] = []


class Tag(Struct):
    enumValueId: str
    tileIds: list[int]


class Note(Struct):
    tileId: int
    data: str


class Sheet(Struct):
    uid: int
    tileGridSize: Side
    relPath: str | None = None
    embedAtlas: str | None = None
    spacing: Count = 0
    padding: Count = 0
    enumTags: list[Tag] = []
    customData: list[Note] = []


class Definitions(Struct):
    layers: list[LayerKind] = []
    tilesets: list[Sheet] = []


class World(Struct, kw_only=True):
    identifier: str = ""
    levels: list[Level] = []
    worldLayout: str | None = None


class Project(World):
    defaultGridSize: Side
    defs: Definitions = field(default_factory=Definitions)
    worlds: list[World] = []
