"""A map as its file describes it, in units and with Y up, and what its readers share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta

from vitrail.framework.animation.timeline import NO_TIMELINE, Timeline
from vitrail.framework.files import file_stamp
from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.stored import parse_json
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.aseprite.document import canvas_size, is_aseprite
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.grid import TileGrid
from vitrail.framework.maps.layout import SQUARES, TileLayout
from vitrail.framework.maps.tileset import Tileset
from vitrail.framework.math.color import Color
from vitrail.framework.math.outlines import Outline

T = TypeVar("T")
Pair = tuple[float, float]
Pixels = Annotated[float, Meta(ge=-1e9, le=1e9)]
Side = Annotated[int, Meta(ge=1, le=16384)]
Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Share = Annotated[float, Meta(ge=0, le=1)]

ASEPRITE_SUFFIXES = ".ase", ".aseprite"
MAX_FILE_BYTES, MAX_CELLS, MAX_OBJECTS, MAX_LAYERS, MAX_DEPTH = 2**26, 2**23, 100_000, 400, 32


class ImageBlueprint(NamedTuple):
    atlas: Atlas
    frame: int = 0
    flip_x: bool = False
    flip_y: bool = False
    timeline: Timeline = NO_TIMELINE


@dataclass
class ObjectSpec:
    """An object. Its `outlines` are before its `scale`, and it always collides if they came with its tile."""

    name: str
    position: Pair
    facts: dict[str, Any] | None = None  # a MapObject's
    degrees: float = 0.0
    scale: Pair = 1.0, 1.0
    picture: ImageBlueprint | None = None
    outlines: list[Outline] = field(default_factory=list)
    visible: bool = True
    opacity: float = 1.0


@dataclass
class Layer:
    name: str
    position: Pair
    order: int
    color: Color
    visible: bool
    properties: dict[str, Any] = field(default_factory=dict)
    parallax: Pair = 1.0, 1.0
    tiles: tuple[Tileset, TileGrid, Pair] | None = None  # with the size of a cell
    things: list[ObjectSpec] = field(default_factory=list)
    layout: TileLayout = SQUARES
    type: str = ""
    parallax_origin: Pair = 0.0, 0.0
    scale: float = 1.0


@dataclass
class Level:
    name: str
    position: Pair
    size: Pair
    layers: list[Layer]
    properties: dict[str, Any] = field(default_factory=dict)
    depth: int = 0  # its floor, which is drawn over those that have a lower one
    world: str = ""
    world_position: Pair = 0.0, 0.0  # where its world begins among the others. `position` is from there


class MapBlueprint(NamedTuple):
    levels: list[Level]
    pixels_per_unit: int
    background: Color | None
    properties: dict[str, Any]
    tileset_properties: dict[str, dict[str, Any]]


class Budget:
    """Counts what a map declares, before any of that is made."""

    def __init__(self) -> None:
        self._cells = self._objects = 0

    def take(self, cells: int = 0, objects: int = 0) -> None:
        self._cells = within_limit(self._cells + cells, "or more cells", MAX_CELLS)
        self._objects = within_limit(self._objects + objects, "or more objects", MAX_OBJECTS)


def read_tree(
    context: LoadContext, path: Path, kind: type[T], parse: Callable[[bytes], Any] = parse_json
) -> T:
    """The map's own file, or one that it needs, which a fault then names."""
    try:
        if (file_stamp(path) or (0, 0))[1] > MAX_FILE_BYTES:
            raise ValueError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return converted(parse(context.read(path)), kind)
    except ValueError as error:
        raise error if path == context.path else ValueError(f"it needs {path.name}, and {error}") from None


def converted(tree: Any, kind: type[T]) -> T:
    return msgspec.convert(tree, kind, strict=False)


def warn_of(context: LoadContext, what: str, names: Iterable[object]) -> None:
    """One warning for all that are left out in one way. `what` has {} where their names go."""
    if distinct := [repr(each)[:80] for each in dict.fromkeys(names)]:
        more = f" and {len(distinct) - 5} more" if len(distinct) > 5 else ""
        context.warn(what.format(", ".join(distinct[:5]) + more))


def within_depth(depth: int) -> int:
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    return depth


def named_file(context: LoadContext, name: str, folder: Path) -> Path:
    try:
        return context.find(name, folder).resolve()
    except FileNotFoundError as where:
        raise ValueError(f"it needs {name[:200]!r}, which is missing. {where}") from None


def named_image(context: LoadContext, name: str, folder: Path) -> Texture:
    path = named_file(context, name, folder)
    texture = texture_file(context, path.name, path.parent)
    assert texture is not None
    if path.suffix.lower() in ASEPRITE_SUFFIXES and is_aseprite(data := context.read(path)):
        width, height = canvas_size(data)
        if texture.size != (width, height):  # Tiled and LDtk show its first frame
            return Texture(texture.pixels[:height, :width], name=texture.name)
    return texture


def cut(texture: Texture, size: tuple[int, int], margin: int, spacing: int) -> list[tuple[int, ...]]:
    """The rectangles of a sheet's tiles, along each row."""
    across, down = (
        range(margin, whole - own + 1, own + spacing) for whole, own in zip(texture.size, size, strict=True)
    )
    if not within_limit(len(across) * len(down), "tiles in one image", 65536):
        raise ValueError(f"{texture.name} is smaller than one of its tiles")
    return [(x, y, *size) for y in down for x in across]
