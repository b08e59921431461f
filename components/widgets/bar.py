from typing import Annotated

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.options import Tint
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import Theme
from vitrail.components.ui.widget import PartSizes, Widget
from vitrail.framework import checks
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings


@register_type(name="Bar", role="part")
@settings
class Bar(Widget):
    """Filled from the left, by `value` from 0 to 1."""

    value: Annotated[float, checks.number] = 1.0
    color: Tint = None

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        return style.px(180), style.px(14)

    def paint(self, canvas: Canvas) -> None:
        theme, rect = canvas.style.theme, canvas.rect
        radius, filled = canvas.style.px(theme.radius), round(rect.width * min(max(self.value, 0), 1))
        canvas.box(rect, Color(theme.panel).lerp(theme.control, 0.5), radius)
        canvas.box(rect, self.color or theme.accent, radius, clip=rect._replace(width=filled))

    def default(self, name: str, theme: Theme) -> object:
        return theme.accent if name == "color" else None
