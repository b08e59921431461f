"""A grid of heights, centred on the origin. It never changes, so checkpoints and colliders can share it."""

import functools
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import register_type

MAX_SIDE = 8193
PATCH = 32  # cells


@register_type(name="HeightField", role="asset")
class HeightField:
    """Rows run along +Z. Each cell is two triangles, which meet from its +X corner to its +Z corner."""

    def __init__(self, heights: Any, size: Any) -> None:
        with np.errstate(over="ignore"):
            values = np.array(checks.array("heights", heights), np.float32, order="C")
        if values.ndim != 2 or not 2 <= min(values.shape) <= max(values.shape) <= MAX_SIDE:
            checks.refuse("heights", f"an array of rows and columns, from 2 to {MAX_SIDE:,} of each", values)
        if not (np.abs(values) < 1e7).all():
            checks.refuse("heights", "finite, and below 10,000,000", values)
        self.heights: Floats = frozen(values)
        sides = checks.one_or_each("size", size, 2)
        self.size = tuple(checks.number("size", side, 1e-3, 1e7) for side in sides)
        self.cell = self.size[0] / (values.shape[1] - 1), self.size[1] / (values.shape[0] - 1)
        # For each patch, the tick of its last edit. Meshes of the others can be kept.
        self.versions = frozen(np.full([-(-side // PATCH) for side in values.shape], next_tick(), np.int64))

    def edited(self, row: int, column: int, values: NDArray[Any]) -> "HeightField":
        """With these heights from that row and column on."""
        heights, versions = self.heights.copy(), self.versions.copy()
        heights[row : row + len(values), column : column + values.shape[1]] = values
        rows, columns = (
            slice(max(a - 1, 0) // PATCH, (a + b) // PATCH + 1)
            for a, b in zip((row, column), values.shape, strict=True)
        )
        versions[rows, columns] = next_tick()
        other = object.__new__(HeightField)
        other.heights = frozen(heights)
        other.size = self.size
        other.cell = self.cell
        other.versions = frozen(versions)
        return other

    def at(self, x: Any, z: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The height, and the slopes along X and Z. Beyond the rim it is as at the rim."""
        heights, (rows, columns) = self.heights, self.heights.shape
        across = np.clip((x + self.size[0] / 2) / self.cell[0], 0, columns - 1)
        down = np.clip((z + self.size[1] / 2) / self.cell[1], 0, rows - 1)
        column = np.minimum(across.astype(np.intp), columns - 2)
        row = np.minimum(down.astype(np.intp), rows - 2)
        across, down = across - column, down - row
        far = (across + down > 1).astype(np.intp)
        along_x = heights[row + far, column + 1] - heights[row + far, column]
        along_z = heights[row + 1, column + far] - heights[row, column + far]
        height = heights[row + far, column + far] + along_x * (across - far) + along_z * (down - far)
        return height, along_x / self.cell[0], along_z / self.cell[1]

    def points(self, rows: NDArray[Any], columns: NDArray[Any]) -> Floats:
        """(rows × columns, 3)."""
        x, z = np.meshgrid(columns * self.cell[0] - self.size[0] / 2, rows * self.cell[1] - self.size[1] / 2)
        return np.stack([x, self.heights[np.ix_(rows, columns)], z], axis=2, dtype=np.float32).reshape(-1, 3)

    def every(self, most: int) -> list[NDArray[np.intp]]:
        """Evenly spaced rows and columns, about so many at most, with the first and the last."""
        return [np.r_[0 : side - 1 : -(-(side - 1) // most), side - 1] for side in self.heights.shape]

    def _save_(self) -> dict[str, Any]:
        return {"heights": self.heights, "size": list(self.size)}

    @functools.cached_property
    def _checksum(self) -> int:
        return zlib.crc32(self.heights.data)

    def __repr__(self) -> str:
        return f"HeightField({self.heights.shape}, {self.size}, {self._checksum:08x})"


def grid_triangles(numbers: NDArray[Any]) -> NDArray[Any]:
    """For a grid of the numbers of vertices."""
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[:-1, 1:], numbers[1:, 1:]
    return np.stack([a, b, c, b, d, c], axis=2).reshape(-1, 3)
