"""Where Tiled shows a map's cells and its objects, in each of its orientations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.maps import tiled_files as tiled
from vitrail.framework.formats.maps.blueprint import Pair
from vitrail.framework.maps.layout import TileLayout
from vitrail.framework.math.outlines import Outline, capsule, ellipse, rectangle


class Projection(NamedTuple):
    """From an object's pixels to units, with Y up. On an isometric map, its pixels run along the cells."""

    axes: NDArray[Any]
    origin: Pair = 0.0, 0.0

    @property
    def is_sheared(self) -> bool:
        return bool(self.axes[0, 1] or self.axes[1, 0])

    def place(self, thing: tiled.Object) -> NDArray[Any]:
        return np.asarray((thing.x, thing.y) @ self.axes + self.origin)


class MapGeometry(NamedTuple):
    layout: TileLayout
    cell: Pair
    size: Pair
    projection: Projection


def geometry_of(whole: tiled.Map) -> MapGeometry:
    unit, counts = whole.tileheight, np.array([whole.width, whole.height])
    width, flat = whole.tilewidth / unit, Projection(np.diag([1, -1]) / unit)
    if whole.orientation == "isometric":
        side = (whole.width + whole.height) / 2
        projection = _isometric(whole.tilewidth, unit, unit, (whole.height * width / 2, 0))
        layout = TileLayout("isometric", (whole.height - 1) / 2)
        return MapGeometry(layout, (width, 1), (side * width, side), projection)
    if whole.orientation in ("staggered", "hexagonal"):
        axis = int(whole.staggeraxis == "y")
        sides = np.eye(2, dtype=int)[axis] * whole.hexsidelength * (whole.orientation == "hexagonal")
        # Tiled keeps a cell's corners on whole pixels, and so may make it one smaller.
        box = np.trunc(((whole.tilewidth, unit) - sides) / 2) * 2 + sides
        if box.min() < 1 or (sides > box).any():
            raise ValueError(f"its cells cannot be {whole.tilewidth}×{unit} with sides of {sides.max()}")
        layout = TileLayout(
            "staggered_rows" if axis else "staggered_columns",
            side=float(sides[axis] / box[axis]),
            shifts_even=whole.staggerindex == "even",
        )
        cells = counts + 0.5 * (counts[axis] > 1)
        cells[axis] = counts[axis] * (1 + layout.side) / 2 + (1 - layout.side) / 2
        return MapGeometry(layout, _pair(box / unit), _pair(cells * box / unit), flat)
    right, down = (whole.skewx, whole.skewy) if whole.orientation == "oblique" else (0, 0)
    layout = TileLayout(
        skew_x=right / whole.tilewidth,
        skew_y=down / unit,
        draws_leftwards=whole.renderorder.startswith("left"),
        draws_upwards=whole.renderorder.endswith("up"),
    )
    steps = layout.steps * (width, 1)
    size = counts @ np.maximum(steps * (1, -1), 0)
    return MapGeometry(layout, (width, 1), _pair(size), Projection(steps / [[whole.tilewidth], [unit]]))


def tile_projection(grid: tiled.Grid | None, width: int, height: int, unit: int) -> Projection:
    """For the collision shapes of a tile of this size, from the middle of its picture."""
    if grid is None or grid.orientation != "isometric":
        return Projection(np.diag([1, -1]) / unit, (-width / 2 / unit, height / 2 / unit))
    top = (grid.width - width) / 2 / unit, (grid.height - height / 2) / unit
    return _isometric(grid.width, grid.height, unit, top)


def _isometric(width: int, height: int, unit: int, top: Pair) -> Projection:
    return Projection(np.array([(width / height, -1), (-width / height, -1)]) / 2 / unit, top)


def _pair(values: Any) -> Pair:
    return float(values[0]), float(values[1])


def turned(points: Any, degrees: float) -> Any:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, float) @ np.array([(cosine, sine), (-sine, cosine)])


def shape_of(thing: tiled.Object, projection: Projection, unit: int) -> tuple[str, Pair, Outline]:
    """Its kind; its middle, or a line's start; and its outline from there, before it is turned."""
    start, size = projection.place(thing), (thing.width, thing.height)
    if line := thing.polyline or thing.polygon + thing.polygon[:1]:
        points = np.array([(each.x, each.y) for each in line]) @ projection.axes
        return "polyline" if thing.polyline else "polygon", _pair(start), points.tolist()
    if thing.point or thing.text is not None:  # text is upright on any map
        half = np.multiply(size, (1, -1)) / unit / 2
        return "point" if thing.point else "text", _pair(start + turned(half, -thing.rotation)), []
    make = ellipse if thing.ellipse else capsule if thing.capsule else rectangle
    outline = (np.array(make(*size)) * (1, -1) @ projection.axes).tolist() if all(size) else []
    return make.__name__, _pair(start + turned(size @ projection.axes / 2, -thing.rotation)), outline
