"""What Tiled's maps, tilesets and templates hold."""

import base64
import zlib
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from vitrail.framework.formats.maps.blueprint import (
    Count,
    Pixels,
    Share,
    Side,
    converted,
    read_text_file,
    within_depth,
)
from vitrail.framework.formats.maps.tiled_xml import parse_xml
from vitrail.framework.formats.stored import parse_json
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.color import Color

Gid = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Cell = Annotated[int, Meta(ge=-(2**20), le=2**20)]
_TYPES: dict[str, type] = {"int": int, "object": int, "float": float, "bool": bool}


class Property(Struct):
    name: str = ""
    type: str = "string"
    value: Any = ""


class Described(Struct, kw_only=True):
    name: str = ""
    type: str = ""
    class_: str = field(default="", name="class")  # what version 1.9 alone called a type
    properties: list[Property] = []


class Point(Struct):
    x: Pixels = 0
    y: Pixels = 0


class Object(Described):
    id: Count = 0
    gid: Gid = 0
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: Pixels = 0
    visible: bool = True
    ellipse: bool = False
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
    tintcolor: str = "#ffffff"
    offsetx: Pixels = 0
    offsety: Pixels = 0
    parallaxx: Pixels = 1
    parallaxy: Pixels = 1


class Frame(Struct):
    tileid: Count
    duration: Count


class Tile(Described):
    id: Count
    image: str = ""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    objectgroup: Layer | None = None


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
    infinite: bool = False
    backgroundcolor: str = ""
    parallaxoriginx: Pixels = 0
    parallaxoriginy: Pixels = 0
    tilesets: list[dict[str, Any]] = []
    layers: list[Layer] = []


def read_tree(context: LoadContext, path: Path) -> Any:
    parse = parse_xml if path.suffix.lower() in (".tmx", ".tsx", ".tx", ".xml") else parse_json
    try:
        return parse(read_text_file(context, path))
    except ValueError as error:
        raise error if path == context.path else ValueError(f"it needs {path.name}, and {error}") from None


def color_of(text: str) -> Color:
    """Tiled writes alpha first."""
    digits = text.removeprefix("#")
    return Color(f"#{digits[-6:]}{digits[:-6]}")


def properties_of(listed: list[Property], depth: int = 0) -> dict[str, Any]:
    return {each.name: _value(each, within_depth(depth + 1)) for each in listed}


def _value(given: Property, depth: int) -> Any:
    if given.type == "color":
        return color_of(converted(given.value, str)) if given.value else None
    if isinstance(given.value, dict):
        return properties_of([Property(name, "", each) for name, each in given.value.items()], depth)
    if given.type in ("class", "list"):
        members = converted(given.value or [], list[Property])
        return (
            properties_of(members, depth)
            if given.type == "class"
            else [_value(each, within_depth(depth + 1)) for each in members]
        )
    try:
        return converted(given.value, _TYPES[given.type]) if given.type in _TYPES else given.value
    except ValueError:
        raise ValueError(f"the property {given.name[:80]!r} is no {given.type}") from None


def gids_of(layer: Layer, chunk: Chunk) -> NDArray[np.uint32]:
    count, data = chunk.width * chunk.height, chunk.data
    if layer.compression not in ("", "zlib", "gzip"):
        raise ValueError(
            f"it is compressed with {layer.compression[:20]}. In Tiled, set its layer format to zlib"
        )
    try:
        if layer.encoding == "base64":
            data = base64.b64decode(data)
            if layer.compression:  # 47 takes either header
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
