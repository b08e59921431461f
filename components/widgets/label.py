from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.options import Size, Tint
from vitrail.components.ui.span import Span, Wording
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import Theme
from vitrail.components.ui.widget import PartSizes, Widget
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import one_of, settings
from vitrail.framework.text.font_files import Align, FontFile, Weight

if TYPE_CHECKING:
    from vitrail.framework.text.layout import TextLayout


@register_type(name="Label", role="part")
@settings
class Label(Widget):
    """`text` is a string, or a list of strings and Spans. With a `width`, its lines wrap.

    With `reveal`, only so many letters show. Tween that from 0 to `letters` for dialogue.
    """

    text: Wording = ""
    size: Size = None
    color: Tint = None
    align: Annotated[Align, one_of(Align)] = "left"
    font: FontFile = None
    _: KW_ONLY
    weight: Weight = rare(None)
    reveal: Annotated[float | None, Range(0)] = rare(None)

    @property
    def letters(self) -> int:
        """How many a reader sees. A letter with its accents is one, and so is an icon."""
        from vitrail.framework.text.segments import grapheme_edges

        spans = [self.text] if isinstance(self.text, str | Span) else self.text
        parts = (
            each if isinstance(each, str) else "?" * (each.icon is not None) + each.text for each in spans
        )
        return len(grapheme_edges("".join(parts))) - 1

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        return self._layout(style).size

    def paint(self, canvas: Canvas) -> None:
        layout, theme, rect = self._layout(canvas.style), canvas.style.theme, canvas.rect
        across = {"left": 0, "center": 0.5, "right": 1, "start": layout.is_right_to_left()}[self.align]
        place = (rect.width - layout.size[0]) * across, (rect.height - layout.size[1]) // 2
        canvas.text(layout, place, self.color or theme.text, theme.shadow, self.reveal)

    def default(self, name: str, theme: Theme) -> object:
        weight = theme.weight or (400 if self.font or theme.font else 500)
        return {"color": theme.text, "size": theme.size, "weight": weight, "reveal": self.letters}.get(name)

    def _layout(self, style: Style) -> "TextLayout":
        text = self.text.removesuffix("\n") if isinstance(self.text, str) else self.text
        width = None if self.width is None else style.px(self.width)
        return style.layout(text, self.size, width, self.align, self.font, self.weight)
