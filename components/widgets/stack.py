from typing import ClassVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import PartSizes, Widget
from vitrail.components.widgets.group import Across, Group, GroupOptions, check_options, shares
from vitrail.framework.reflection.registry import register_type


class _Stack(Group):
    __slots__ = ()
    _axis: ClassVar[int]
    _usual_align: ClassVar[Across] = "stretch"

    def __init__(self, *children: Widget, **options: Unpack[GroupOptions]) -> None:
        check_options(self, options)
        options.setdefault("align", self._usual_align)
        super().__init__(children, **options)

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        (gap, padding), sizes = self._spacing(style), parts.sizes.T
        length = int(sizes[self._axis].sum()) + gap * max(len(parts.sizes) - 1, 0) + 2 * padding
        breadth = int(sizes[1 - self._axis].max(initial=0)) + 2 * padding
        return (breadth, length) if self._axis else (length, breadth)

    def arrange(self, style: Style, size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        (gap, padding), along, across = self._spacing(style), self._axis, 1 - self._axis
        rects, lengths = np.empty((4, len(parts.sizes)), np.int64), parts.sizes[:, along]
        if parts.grow.any():
            spare = size[along] - 2 * padding - int((lengths + gap).sum()) + gap
            lengths = lengths + shares(spare, parts.grow)
        aside, breadths = self._aligned(size[across] - 2 * padding, parts, across)
        rects[along], rects[along + 2] = (lengths + gap).cumsum() - lengths + (padding - gap), lengths
        rects[across], rects[across + 2] = aside + padding, breadths
        return rects.T


@register_type(name="Column", role="part")
class Column(_Stack):
    """Widgets one below another."""

    __slots__ = ()
    _axis = 1


@register_type(name="Row", role="part")
class Row(_Stack):
    """Widgets side by side."""

    __slots__ = ()
    _axis = 0
    _usual_align = "center"
