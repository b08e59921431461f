"""The instance table: a row for each thing that can be drawn. A draw is a list of its rows.

Nothing here ever changes. When something moves there is a new table, which shares all that was not
written with the one before. So a device sees by identity what to upload, and an old frame stays true.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.math.matrices import Floats, compose_many, frozen

RowList: TypeAlias = NDArray[np.int32]

_MAX_EDITS = 32  # after so many, they are folded into a copy of the whole array


class Uncomposed(NamedTuple):
    """Transforms as they are stored, for the GPU to make matrices of."""

    parts: Floats  # (8 or 10, rows): position, rotation, and one scale for all three axes or one for each

    def composed(self, rows: Any = slice(None)) -> Floats:
        parts = self.parts[:, rows].T
        return compose_many(parts[:, :3], parts[:, 3:7], parts[:, 7:])


class RowEdit(NamedTuple):
    rows: NDArray[np.intp]
    values: Floats


class Matrices:
    """The top three rows of some world matrices: an array, and the edits that were made since."""

    __slots__ = ("_array", "base", "edits")

    def __init__(self, base: Floats | Uncomposed, edits: tuple[RowEdit, ...] = ()) -> None:
        self.base, self.edits = base, edits
        self._array = None if edits or isinstance(base, Uncomposed) else frozen(base)

    @property
    def array(self) -> Floats:
        """(rows, 3, 4), worked out when it is first needed."""
        if self._array is None:
            array = self.base.composed() if isinstance(self.base, Uncomposed) else self.base.copy()
            for rows, values in self.edits:
                array[rows] = values
            self._array = frozen(array)
        return self._array

    def take(self, rows: NDArray[Any]) -> Floats:
        if self._array is None and not self.edits and isinstance(self.base, Uncomposed):
            return self.base.composed(rows)
        return self.array.take(rows, axis=0)

    def edited(self, rows: NDArray[np.intp], values: Floats) -> "Matrices":
        base, edits = (self.base, self.edits) if len(self.edits) < _MAX_EDITS else (self.array, ())
        return Matrices(base, (*edits, RowEdit(rows, values)))

    def edits_since(self, before: "Matrices") -> tuple[RowEdit, ...] | None:
        """None unless these are `before` with more edits."""
        count = len(before.edits)
        follows = before.base is self.base and count <= len(self.edits)
        if follows and (not count or self.edits[count - 1] is before.edits[-1]):
            return self.edits[count:]
        return None


class Page(NamedTuple):
    """Consecutive rows of a table. shaders/inputs.glsl reads each column from a buffer texture."""

    start: int
    matrices: Matrices
    colors: Floats  # (rows, 4), sRGB
    properties: Floats | None = None  # (rows, 4, 4): a vec4 for each of a shader's properties
    # (rows, 4), for a skin's or a billboard's part of the vertex shader. It may run on to a power of two.
    inputs: Floats | None = None


@dataclass(eq=False, slots=True)
class InstanceTable:
    pages: list[Page]  # in order, perhaps with gaps between them
    series: object = None  # the same for tables that follow one another, and so can share GPU memory

    def matrices(self, rows: RowList) -> Floats:
        found = np.empty((len(rows), 3, 4), np.float32)
        for page, here, own in self._split(rows):
            found[here] = page.matrices.take(own)
        return frozen(found)

    def colors(self, rows: RowList) -> Floats:
        found = np.empty((len(rows), 4), np.float32)
        for page, here, own in self._split(rows):
            found[here] = page.colors[own]
        return frozen(found)

    def _split(self, rows: RowList) -> list[tuple[Page, NDArray[np.bool_], RowList]]:
        numbers = np.searchsorted([page.start for page in self.pages], rows, "right") - 1
        parts = [(self.pages[number], numbers == number) for number in np.unique(numbers).tolist()]
        return [(page, here, rows[here] - page.start) for page, here in parts]


@dataclass(eq=False, slots=True)
class Instances:
    """A stretch of a read-only list of rows. A device uploads a list once, however many draws share it."""

    rows: RowList
    start: int
    stop: int
    table: InstanceTable | None = None  # None for the scene's table, so that a draw can outlast a frame

    @property
    def listed(self) -> RowList:
        return self.rows[self.start : self.stop]


def own_instances(matrices: Floats, colors: Floats, properties: Floats | None = None) -> Instances:
    """For a draw of what is not in the scene. A skinned mesh is at rest in it."""
    count = len(matrices)
    page = Page(0, Matrices(matrices), frozen(colors), properties, np.zeros((count, 4), np.float32))
    return Instances(frozen(np.arange(count, dtype=np.int32)), 0, count, InstanceTable([page]))


def pack_properties(columns: list[NDArray[Any]]) -> Floats:
    """Up to four columns of up to four numbers a row, as `Page.properties`."""
    packed = np.zeros((len(columns[0]), 4, 4), np.float32)
    for slot, column in enumerate(columns):
        values = column if column.ndim == 2 else column[:, None]
        packed[:, slot, : values.shape[1]] = values
    return packed
