from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import Flag, Report
from vitrail.components.ui.span import Wording
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes
from vitrail.components.widgets.faces import face_color, ring_width
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings


@register_type(name="Checkbox", role="part")
@settings
class Checkbox(Control):
    text: Wording = ""
    checked: Flag = False
    on_change: Report = None

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        width, height = style.layout(self.text).size
        return style.line + style.px(10) + width, height + style.px(6)

    def paint(self, canvas: Canvas) -> None:
        style, theme, line = canvas.style, canvas.style.theme, canvas.style.line
        square, radius = Rect(0, (canvas.rect.height - line) // 2, line, line), style.px(theme.radius)
        canvas.box(square, face_color(canvas), radius * 0.7, ring_width(canvas), theme.accent)
        if self.checked:
            canvas.box(square.grown(-round(line / 4)), theme.accent, radius * 0.35)
        layout = style.layout(self.text)
        canvas.text(layout, (line + style.px(10), (canvas.rect.height - layout.size[1]) // 2), theme.text)

    def handle(self, event: UIEvent) -> bool:
        if event.kind == "click":
            self.change("checked", not self.checked)
        return event.kind == "click"
