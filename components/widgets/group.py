"""What rows, columns and grids have in common."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.options import Length, Tint
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import NineSlice, Skin, Theme
from vitrail.components.ui.widget import PartSizes, Widget, WidgetOptions, refuse_loop
from vitrail.framework import checks
from vitrail.framework.math.color import ColorLike
from vitrail.framework.reflection.fields import rare
from vitrail.framework.settings import one_of, settings

Across: TypeAlias = Literal["start", "center", "end", "stretch"]
_SHARES = {"start": 0.0, "center": 0.5, "end": 1.0, "stretch": 0.5}


def _widgets(name: str, value: Any) -> tuple[Widget, ...]:
    given = checks.instance(name, value, Sequence)
    return tuple(checks.instance(f"Each of {name}", each, Widget) for each in given)


class GroupOptions(WidgetOptions, total=False):
    gap: float | None
    padding: float | None
    align: Across
    color: ColorLike | None
    skin: NineSlice | None


@settings
class Group(Widget):
    """`align` places the children across the way in which they are lined up."""

    children: Annotated[Sequence[Widget], _widgets] = ()
    gap: Length = None
    padding: Length = None
    align: Annotated[Across, one_of(Across)] = "stretch"
    color: Tint = None
    skin: Skin = rare(None)
    _checked: object = field(default=None, init=False, repr=False)
    _usual_padding: ClassVar[float] = 0

    def __post_init__(self) -> None:
        if self._checked is not None and self._checked is not self.children:  # a new one is in nothing yet
            refuse_loop(self, self.children)
        self._checked = self.children

    @classmethod
    def _load_(cls, children: Any = (), **fields: Any) -> "Group":
        return cls(*children, **fields)

    def parts(self) -> Sequence[Widget]:
        return self.children

    def paint(self, canvas: Canvas) -> None:
        if self.skin is not None:
            canvas.nine_slice(self.skin, canvas.rect, self.color or "white")
        elif self.color is not None:
            canvas.box(canvas.rect, self.color, canvas.style.px(canvas.style.theme.radius))

    def default(self, name: str, theme: Theme) -> object:
        color = "white" if self.skin else "transparent"
        return {"gap": 10, "padding": self._usual_padding, "color": color}.get(name)

    @property
    def stops_clicks(self) -> bool:
        return any(each is not None for each in (self.color, self.skin, self.drag, self.on_drop))

    def _spacing(self, style: Style) -> tuple[int, int]:
        padding = self._usual_padding if self.padding is None else self.padding
        return style.px(10 if self.gap is None else self.gap), style.px(padding)

    def _aligned(self, room: Any, parts: PartSizes, axis: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Where each starts within its room along an axis, and its size."""
        wanted = parts.sizes[:, axis]
        sizes = np.where(parts.stretch[:, axis], room, wanted) if self.align == "stretch" else wanted
        return np.rint((room - sizes) * _SHARES[self.align]), sizes


def check_options(group: Group, options: GroupOptions) -> None:
    """Group's own check would offer `children` as a keyword, which its subclasses do not take."""
    checks.known_keywords(f"{type(group).__name__}()", options, GroupOptions.__annotations__)


def shares(spare: int, takers: NDArray[Any]) -> NDArray[Any]:
    """Whole pixels for each of those marked with 1, of which the later get any odd ones."""
    count = max(int(takers.sum()), 1)
    each, odd = divmod(max(spare, 0), count)
    return np.asarray(takers * (each + (takers.cumsum() > count - odd)))
