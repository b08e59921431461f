"""What Tiled's maps, tilesets and templates hold."""

import base64
import sys
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from vitrail.framework.formats.maps.blueprint import Count, Pixels, Share, Side, T, read_tree
from vitrail.framework.formats.maps.tiled_xml import parse_xml
from vitrail.framework.formats.stored import parse_json
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.color import Color

Gid = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Cell = Annotated[int, Meta(ge=-(2**20), le=2**20)]


class Property(Struct):
    name: str = ""
    type: str = "string"
    value: Any = ""
    propertytype: str = ""


class Described(Struct, kw_only=True):
    name: str = ""
    type: str = ""
    class_: str = field(default="", name="class")  # objects and tiles have it as `type`, except in 1.9
    properties: list[Property] = []

    @property
    def class_name(self) -> str:
        return self.class_


class Typed(Described):
    @property
    def class_name(self) -> str:
        return self.type or self.class_


class Point(Struct):
    x: Pixels = 0
    y: Pixels = 0


class Object(Typed):
    id: Count = 0
    gid: Gid = 0
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: Pixels = 0
    visible: bool = True
    opacity: Share = 1
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] = []
    polyline: list[Point] = []
    text: dict[str, Any] | None = None


class Chunk(Struct):
    x: Cell
    y: Cell
    width: Count
    height: Count
    data: Any


class Layer(Described):
    width: Count = 0
    height: Count = 0
    data: Any = None
    chunks: list[Chunk] = []
    encoding: str = "csv"
    compression: str = ""
    objects: list[dict[str, Any]] = []  # each may lack what its template has
    draworder: str = "topdown"
    layers: list["Layer"] = []
    image: str = ""
    transparentcolor: str | None = None
    repeatx: bool = False
    repeaty: bool = False
    visible: bool = True
    opacity: Share = 1
    mode: str = "normal"
    tintcolor: str = "#ffffff"
    offsetx: Pixels = 0
    offsety: Pixels = 0
    parallaxx: Pixels = 1
    parallaxy: Pixels = 1


class Frame(Struct):
    tileid: Count
    duration: Count


class Tile(Typed):
    id: Count
    image: str = ""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    objectgroup: Layer | None = None


class Grid(Struct):
    width: Side
    height: Side
    orientation: str = "orthogonal"


class Tileset(Described):
    tilewidth: Side
    tileheight: Side
    image: str = ""
    transparentcolor: str | None = None
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = field(default_factory=Point)
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    grid: Grid | None = None
    tiles: list[Tile] = []


class Reference(Struct):
    firstgid: Annotated[int, Meta(ge=1)]
    source: str = ""


class Template(Struct):
    object: dict[str, Any]
    tileset: Reference | None = None


class Map(Described):
    tilewidth: Side
    tileheight: Side
    width: Count = 0
    height: Count = 0
    orientation: str = "orthogonal"
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    hexsidelength: Count = 0
    skewx: Pixels = 0
    skewy: Pixels = 0
    infinite: bool = False
    backgroundcolor: str = ""
    parallaxoriginx: Pixels = 0
    parallaxoriginy: Pixels = 0
    tilesets: list[dict[str, Any]] = []
    layers: list[Layer] = []


def read_file(context: LoadContext, path: Path, kind: type[T]) -> T:
    is_xml = path.suffix.lower() in (".tmx", ".tsx", ".tx", ".xml")
    return read_tree(context, path, kind, parse_xml if is_xml else parse_json)


def color_of(text: str) -> Color:
    """Tiled writes alpha first."""
    digits = text.removeprefix("#")
    return Color(f"#{digits[-6:]}{digits[:-6]}")


def gids_of(layer: Layer, chunk: Chunk) -> NDArray[np.uint32]:
    count, data = chunk.width * chunk.height, chunk.data
    if layer.compression not in ("", "zlib", "gzip", "zstd"):
        raise ValueError(
            f"it is compressed with {layer.compression[:20]}. In Tiled, set its layer format to zlib"
        )
    try:
        if layer.encoding == "base64":
            data = base64.b64decode(data)
            if layer.compression == "zstd":
                data = _from_zstandard(data, 4 * count + 4)
            elif layer.compression:  # 47 takes either header
                data = zlib.decompressobj(47).decompress(data, 4 * count + 4)
            gids = np.frombuffer(data, "<u4")
        else:
            listed = data.strip().rstrip(",").split(",", count) if isinstance(data, str) else data
            gids = np.array(listed, np.int64)
        return gids.astype(np.uint32).reshape(chunk.height, chunk.width)
    except (ValueError, TypeError, OverflowError, zlib.error):
        raise ValueError(
            f"the layer {layer.name[:80]!r} does not hold the {count:,} tiles that it should"
        ) from None


def _from_zstandard(data: bytes, most: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        return zstd.ZstdDecompressor().decompress(data, most)
    except zstd.ZstdError as error:
        raise ValueError(error) from None
