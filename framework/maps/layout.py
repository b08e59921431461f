"""Where a grid's cells lie: in rows of rectangles, as diamonds, or as hexagons."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from vitrail.framework import checks
from vitrail.framework.math.matrices import Array
from vitrail.framework.reflection.registry import register_type

Orientation: TypeAlias = Literal["orthogonal", "isometric", "staggered_rows", "staggered_columns"]


@register_type(name="TileLayout")
@dataclass(frozen=True)
class TileLayout:
    """All lengths are in widths and heights of the box around one cell, with Y up.

    Staggered cells are hexagons, and with a `side` of 0 they are diamonds.
    """

    orientation: Orientation = "orthogonal"
    left: float = 0.0  # of the first cell's box
    skew_x: float = 0.0  # how far right each row of an oblique grid is of the last
    skew_y: float = 0.0  # and how far down each column
    side: float = 0.0  # of a hexagon, along the axis on which cells interlock
    shifts_even: bool = False  # or else the odd rows or columns stand out by half a cell
    draws_leftwards: bool = False
    draws_upwards: bool = False

    def __post_init__(self) -> None:
        checks.option("orientation", self.orientation, Orientation)
        checks.number("A hexagon's side", self.side, 0, 1)
        if not abs(1 - self.skew_x * self.skew_y) > 1e-6:
            raise ValueError("its skew flattens each cell to a line")

    @property
    def is_staggered(self) -> bool:
        return self.orientation.startswith("staggered")

    @property
    def is_square(self) -> bool:
        """Whether each cell fills its box."""
        return self.orientation == "orthogonal" and not (self.skew_x or self.skew_y)

    @property
    def steps(self) -> Array:
        """To the next column and to the next row, before any stagger."""
        pitch = (1 + self.side) / 2
        steps = {
            "orthogonal": [(1, -self.skew_y), (self.skew_x, -1)],
            "isometric": [(0.5, -0.5), (-0.5, -0.5)],
            "staggered_rows": [(1, 0), (0, -pitch)],
            "staggered_columns": [(pitch, 0), (0, -1)],
        }
        return np.array(steps[self.orientation], float)

    @property
    def outline(self) -> Array:
        """Of a cell, from its corner: closed, and anticlockwise."""
        if self.orientation == "orthogonal":
            return np.asarray(np.array([(0, 0), (1, 0), (1, -1), (0, -1), (0, 0)]) @ self.steps)
        low, high = (1 - self.side) / 2, (1 + self.side) / 2
        points = np.array([(0.5, 0), (1, low), (1, high), (0.5, 1), (0, high), (0, low), (0.5, 0)])
        points = points if self.side else np.delete(points, (2, 5), axis=0)
        return points[::-1, ::-1] if self.orientation == "staggered_columns" else points

    def corners(self, cells: Array) -> Array:
        """For each column and row, where the bottom left of a tile stands."""
        first = self.left + self.skew_x, -1
        corners: Array = cells @ self.steps + first
        if self.orientation == "staggered_rows":
            corners[:, 0] += (cells[:, 1] + self.shifts_even) % 2 / 2
        elif self.orientation == "staggered_columns":
            corners[:, 1] -= (cells[:, 0] + self.shifts_even) % 2 / 2
        return corners

    def middles(self, cells: Array) -> Array:
        return np.asarray(self.corners(cells) + self.outline[:-1].mean(axis=0))

    def cell_at(self, point: Array) -> tuple[int, int]:
        first = self.middles(np.zeros((1, 2), int))[0]
        cell = np.floor(np.linalg.solve(self.steps.T, point - first) + 0.5)
        if self.is_staggered:
            # That is at most one cell out. Of those around it, take the one that the point is deepest in.
            near = cell + np.indices((3, 3)).reshape(2, -1).T - 1
            outline = self.outline - 0.5
            normals = np.diff(outline, axis=0)[:, ::-1] * (1, -1)
            reaches = (normals * outline[:-1]).sum(axis=1)
            outward = (point - self.middles(near)) @ normals.T / np.maximum(reaches, 1e-9)
            cell = near[outward.max(axis=1).argmin()]
        return int(cell[0]), int(cell[1])

    def back_to_front(self, cells: Array) -> Array:
        """Their order for drawing. The tiles of one cell keep theirs."""
        if self.orientation == "orthogonal":
            across, down = (cells * np.where((self.draws_leftwards, self.draws_upwards), -1, 1)).T
        else:
            across, down = (self.corners(cells) * (1, -1)).T
        return np.lexsort((across, down))


SQUARES = TileLayout()
