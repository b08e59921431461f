"""Which tile is in which cell. It never changes, and an edited one shares all its other chunks."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.math.matrices import frozen
from vitrail.framework.reflection.registry import register_type

CHUNK = 32  # cells
FARTHEST = 2**20  # cells from the origin, within which single precision places a tile exactly
FINE = 1024  # parts of a unit, or of full opacity
# A tile's record. A cell may have several, from the back.
COLUMN, ROW, NUMBER, TURNS, RIGHT, DOWN, CLEAR = range(7)
# The bits of TURNS, in the order in which they apply. The last two are clockwise, and are for hexagons.
DIAGONAL, FLIP_Y, FLIP_X, TURN_60, TURN_120 = 1, 2, 4, 8, 16
FLIPS = DIAGONAL | FLIP_Y | FLIP_X
NO_TILES: NDArray[np.int32] = frozen(np.empty((0, 7), np.int32))


class Chunk(NamedTuple):
    tiles: NDArray[np.int32]
    checksum: int


def records(numbers: NDArray[Any], column: int = 0, row: int = 0) -> NDArray[np.int32]:
    """For the rows and columns of an array, where it is not negative."""
    rows, columns = np.nonzero(numbers >= 0)
    tiles = np.zeros((len(rows), 7), np.int32)
    tiles[:, COLUMN], tiles[:, ROW], tiles[:, NUMBER] = columns + column, rows + row, numbers[rows, columns]
    return tiles


@register_type(name="TileGrid", role="asset")
class TileGrid:
    def __init__(self, tiles: Any) -> None:
        tiles = checks.array("tiles", tiles)
        if tiles.shape[1:] != (7,) or tiles.dtype.kind != "i" or (np.abs(tiles[:, :2]) > FARTHEST).any():
            checks.refuse("Tiles", f"within {FARTHEST:,} cells of the origin", tiles)
        codes = (tiles[:, ROW] // CHUNK).astype(np.int64) * FARTHEST + tiles[:, COLUMN] // CHUNK
        order = codes.argsort(kind="stable")
        parts = np.split(tiles[order].astype(np.int32), np.flatnonzero(np.diff(codes[order])) + 1)
        self.chunks = {_key(*each[0, :2].tolist()): _chunk(each) for each in parts if len(each)}
        self.checksum = sum(each.checksum for each in self.chunks.values())
        self.largest_shift = int(np.abs(tiles[:, RIGHT : DOWN + 1]).max(initial=0)) / FINE

    def at(self, column: int, row: int) -> int | None:
        """The topmost tile's number."""
        tiles = self.chunks.get(_key(column, row), _EMPTY).tiles
        found = tiles[(tiles[:, COLUMN] == column) & (tiles[:, ROW] == row), NUMBER]
        return int(found[-1]) if len(found) else None

    def edited(self, column: int, row: int, number: int | None) -> "TileGrid":
        old = self.chunks.get(key := _key(column, row), _EMPTY)
        others = old.tiles[(old.tiles[:, COLUMN] != column) | (old.tiles[:, ROW] != row)]
        added = NO_TILES if number is None else records(np.array([[number]]), column, row)
        new = _chunk(np.concatenate([others, added]))
        other = object.__new__(TileGrid)
        other.chunks, other.largest_shift = self.chunks | {key: new}, self.largest_shift
        other.checksum = self.checksum - old.checksum + new.checksum
        if not len(new.tiles):
            del other.chunks[key]
        return other

    def all(self) -> NDArray[np.int32]:
        return np.concatenate([NO_TILES, *(each.tiles for each in self.chunks.values())])

    def _save_(self) -> dict[str, Any]:
        return {"tiles": self.all()}

    def __repr__(self) -> str:
        return f"TileGrid({self.checksum:x})"


def _key(column: int, row: int) -> tuple[int, int]:
    return column // CHUNK, row // CHUNK


def _chunk(tiles: NDArray[np.int32]) -> Chunk:
    return Chunk(frozen(tiles), zlib.crc32(tiles.tobytes()))


_EMPTY = _chunk(NO_TILES)
