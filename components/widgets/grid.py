from typing import Annotated, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import PartSizes, Widget
from vitrail.components.widgets.group import Group, GroupOptions, check_options, shares
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings


@settings
class _Table(Group):
    columns: Annotated[int, Range(1, 10_000)] = 1


@register_type(name="Grid", role="part")
class Grid(_Table):
    """Widgets in rows of `columns`. A column is as wide as its widest, and a row as tall as its tallest.

    Spare width goes to the columns in which a widget has `grow`, or else to all alike.
    """

    __slots__ = ()

    def __init__(self, *children: Widget, columns: int, **options: Unpack[GroupOptions]) -> None:
        check_options(self, options)
        super().__init__(children, columns=columns, **options)

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        gap, padding = self._spacing(style)
        width, height = (int(each.sum()) + gap * max(len(each) - 1, 0) for each in self._lanes(parts))
        return width + 2 * padding, height + 2 * padding

    def arrange(self, style: Style, size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        (gap, padding), (widths, heights) = self._spacing(style), self._lanes(parts)
        growing = self._cells(parts.grow).max(axis=0)[: len(widths)]
        spare = size[0] - self.measure(style, parts)[0]
        widths = widths + shares(spare, growing if growing.any() else np.ones_like(widths))
        rects, places = np.empty((len(parts.sizes), 4)), np.divmod(np.arange(len(parts.sizes)), self.columns)
        for axis, (lanes, lane) in enumerate(zip((widths, heights), places[::-1], strict=True)):
            aside, rects[:, axis + 2] = self._aligned(lanes[lane], parts, axis)
            rects[:, axis] = ((lanes + gap).cumsum() - lanes - gap)[lane] + aside + padding
        return rects

    def _cells(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.pad(values, (0, -len(values) % self.columns)).reshape(-1, self.columns)

    def _lanes(self, parts: PartSizes) -> tuple[NDArray[Any], NDArray[Any]]:
        """The width of each column that has anything in it, and the height of each row."""
        widths, heights = map(self._cells, parts.sizes.T)
        return widths.max(axis=0, initial=0)[: len(parts.sizes)], heights.max(axis=1)
