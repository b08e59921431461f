from typing import Annotated

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import Report
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes
from vitrail.components.widgets.faces import face_color
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import optional, settings


@register_type(name="Slider", role="part")
@settings
class Slider(Control):
    """With a `step`, the player's values are whole steps from `low`."""

    value: Annotated[float, checks.number] = 0.0
    low: Annotated[float, checks.number] = 0.0
    high: Annotated[float, checks.number] = 1.0
    step: Annotated[float | None, optional(checks.positive)] = None
    on_change: Report = None

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ArgumentError(f"A Slider's low ({self.low:g}) must be less than its high ({self.high:g}).")

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        return style.px(180), style.line + style.px(6)

    def paint(self, canvas: Canvas) -> None:
        theme, px, line, rect = canvas.style.theme, canvas.style.px, canvas.style.line, canvas.rect
        share = min(max((self.value - self.low) / (self.high - self.low), 0), 1)
        x = round(max(rect.width - line, 1) * share)
        track = Rect(0, (rect.height - px(6)) // 2, rect.width, px(6))
        canvas.box(track, face_color(canvas), px(3))
        canvas.box(track._replace(width=x + line // 2), theme.accent, px(3))
        knob = Rect(x, (rect.height - line) // 2, line, line).grown(0 if canvas.focused else -px(2))
        canvas.box(knob, theme.text, line, px(4) * canvas.focused, theme.accent)

    def handle(self, event: UIEvent) -> bool:
        line, span = event.style.line, self.high - self.low
        if event.kind in ("press", "drag", "release"):
            value = self.low + (event.position[0] - line // 2) / max(event.size[0] - line, 1) * span
        elif event.kind == "key" and event.key in ("left", "right"):
            value = self.value + (self.step or span / 20) * (1 if event.key == "right" else -1)
        else:
            return False
        if self.step is not None:
            value = self.low + round((value - self.low) / self.step) * self.step
        self.change("value", min(max(round(value, 12), self.low), self.high))
        return True
