"""A grid of tiles."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar, handle_with, hidden_fields, with_values
from vitrail.framework.ecs.fields import BoolField, ColorField, FloatField, IntField, ObjectField
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.maps.grid import FARTHEST, NO_TILES, NUMBER, TileGrid, records
from vitrail.framework.maps.layout import SQUARES, TileLayout
from vitrail.framework.maps.tileset import TileFacts, Tileset
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.framework.reflection.registry import register_type


class _ChoiceOfTiles(ObjectField[Any]):
    """All of them, none, or those with some numbers, types or true properties."""

    def parse(self, value: Any) -> Any:
        if isinstance(value, str) or not isinstance(value, Collection):
            return (value,) if isinstance(value, str) else checks.flag(self.label, value)
        choices = (each if isinstance(each, str) else checks.integer(self.label, each) for each in value)
        return tuple(sorted(choices, key=str))


@register_type(name="TileLayer", role="component")
class TileLayer(Columnar):
    """Tiles in its entity's XY plane, right and down from its origin. `layer[column, row]` is a number.

    `tiles` has rows of the atlas's frames, with -1 for none. A tile with collision shapes collides.
    `solid` and `one_way` make others collide: True for all, or a list of tiles' numbers or types.
    """

    color: ColorField = ColorField("white")
    order: IntField = IntField(-1, -400, 400)
    y_sort: BoolField = BoolField(False)
    layer: IntField = IntField(0, 0, 31)
    visible: BoolField = BoolField(True)
    solid: _ChoiceOfTiles = _ChoiceOfTiles(tuple, False)
    one_way: _ChoiceOfTiles = _ChoiceOfTiles(tuple, False)
    collides: BoolField = BoolField(True)
    friction: FloatField = FloatField(0.5, 0, 1e6)
    collider_layer: IntField = IntField(0, 0, 30)
    _tileset = ObjectField(Tileset, Tileset((), (), (), {})).flagged(saved=True)
    _grid = ObjectField(TileGrid, TileGrid(NO_TILES)).flagged(saved=True)
    _cell_width = FloatField(1.0, 1e-6, 1e6).flagged(saved=True)
    _cell_height = FloatField(1.0, 1e-6, 1e6).flagged(saved=True)
    _layout = ObjectField(TileLayout, SQUARES).flagged(saved=True)
    _needs_transform, _has_many = True, False

    def __init__(self, atlas: Atlas, tiles: ArrayLike = ((-1,),), **options: Any) -> None:
        numbers = checks.array("tiles", tiles)
        last = len(checks.instance("atlas", atlas, Atlas)) - 1
        are_rows = numbers.ndim == 2 and numbers.dtype.kind in "iu"
        if not (are_rows and -1 <= int(numbers.min()) <= numbers.max() <= last):
            checks.refuse("tiles", f"rows of whole numbers from -1 to {last}", tiles)
        checks.known_keywords("TileLayer()", options, self._public)
        width, height = atlas.quads[0, :2].tolist()
        super().__init__(
            **options,
            _tileset=Tileset.of_atlas(atlas),
            _grid=TileGrid(records(numbers)),
            _cell_width=width,
            _cell_height=height,
        )

    if not TYPE_CHECKING:
        __iter__ = None  # or Python would count through __getitem__

    def __getitem__(self, cell: tuple[int, int]) -> int | None:
        return self._grid.at(*_cell(cell))

    def __setitem__(self, cell: tuple[int, int], number: int | None) -> None:
        last = len(self._tileset) - 1
        number = None if number in (None, -1) else checks.integer("A tile's number", number, 0, last)
        self._grid = self._grid.edited(*_cell(cell), number)

    def cell_at(self, point: VectorLike) -> tuple[int, int]:
        """The column and the row at a point in the world."""
        x, y, _, _ = np.linalg.solve(self._to_world(), (*(*checks.numbers("point", point, 2, 3), 0)[:3], 1))
        return self._layout.cell_at(np.array([x / self._cell_width, y / self._cell_height]))

    def cell_center(self, column: int, row: int) -> Vec3:
        """The middle of a cell, in the world."""
        ((x, y),) = self._layout.middles(np.array([_cell((column, row))]))
        return Vec3(*(self._to_world() @ (x * self._cell_width, y * self._cell_height, 0, 1))[:3])

    def _to_world(self) -> NDArray[Any]:
        home = self.storage_place.locate()
        return np.eye(4) if home is None else np.asarray(home[0].components(home[1])[Transform].world_matrix)

    def properties_at(self, column: int, row: int) -> dict[str, Any]:
        """Those of the tile there, with its `"type"` if it has one."""
        facts = self._tileset.facts.get(self[column, row], TileFacts())  # type: ignore[arg-type]
        return ({"type": facts.type} if facts.type else {}) | facts.properties

    @classmethod
    def _load_(cls, **options: Any) -> Self:
        layer = with_values(handle_with(cls, {}), options)
        tileset, grid, *_ = (each.stored(layer) for each in MAKE_UP)
        numbers = grid.all()[:, NUMBER]
        if len(numbers) and not 0 <= numbers.min() <= numbers.max() < len(tileset):
            raise ValueError("it has a tile that its tileset lacks")
        return layer


MAKE_UP = tuple(vars(hidden_fields(TileLayer)).values())  # its private fields, in their order


def made_up(parts: tuple[Tileset, TileGrid, float, float, TileLayout], options: Any) -> TileLayer:
    values = {each.name: part for each, part in zip(MAKE_UP, parts, strict=True)}
    return with_values(handle_with(TileLayer, values), options)


@register_type(name="TileCollider", role="component")
class TileCollider(Columnar):
    """On a child of a TileLayer, whose Collider has one region's tiles. `made_from` is their checksum."""

    column: IntField = IntField(0)
    row: IntField = IntField(0)
    made_from: IntField = IntField(0)


def _cell(cell: Any) -> tuple[int, int]:
    if not isinstance(cell, tuple) or len(cell) != 2:
        checks.refuse("A cell", "a column and a row", cell)
    column = checks.integer("A column", cell[0], -FARTHEST, FARTHEST)
    return column, checks.integer("A row", cell[1], -FARTHEST, FARTHEST)
