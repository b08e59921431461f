from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated

from numpy.typing import ArrayLike

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.event import UIEvent
from vitrail.components.ui.options import Flag, FrameNumber, Image, Notice, Tint, frame_size, image
from vitrail.components.ui.span import Wording
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import Skin, Theme
from vitrail.components.ui.widget import Control, PartSizes, Widget, refuse_loop
from vitrail.components.widgets.faces import paint_face
from vitrail.framework.reflection.fields import rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import a, optional, settings


@register_type(name="Button", role="part")
@settings
class Button(Control):
    """An `icon` stands before the text, or with no text fills it. `content` takes the place of both."""

    text: Wording = ""
    on_click: Notice = None
    _: KW_ONLY
    icon: Annotated[Image | None, optional(image)] = rare(None)
    frame: FrameNumber = rare(0)
    color: Tint = rare(None)
    text_color: Tint = rare(None)
    skin: Skin = rare(None)
    selected: Flag = rare(False)
    content: Annotated[Widget | None, optional(a(Widget))] = rare(None)

    def __post_init__(self) -> None:
        if self.icon is not None:
            frame_size(self.icon, self.frame, "Button.frame")
        refuse_loop(self, self.parts())

    def parts(self) -> Sequence[Widget]:
        return () if self.content is None else (self.content,)

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        if len(parts.sizes):
            return int(parts.sizes[0, 0]) + style.px(16), int(parts.sizes[0, 1]) + style.px(12)
        width, height = style.layout(self.text, align="center").size
        if self.icon is not None:
            width += self._icon_size(style, style.line)[0] + (style.px(8) if self.text else -style.px(22))
        return width + style.px(40), height + style.px(18)

    def arrange(self, style: Style, size: tuple[int, int], parts: PartSizes) -> ArrayLike:
        return [(style.px(8), style.px(6), size[0] - style.px(16), size[1] - style.px(12))]

    def paint(self, canvas: Canvas) -> None:
        style, rect = canvas.style, canvas.rect
        paint_face(canvas, rect, self.color, self.skin or style.theme.button_skin, self.selected)
        if self.content is not None:
            return
        layout = style.layout(self.text, align="center")
        x = (rect.width - layout.size[0]) / 2
        if self.icon is not None:
            width, height = self._icon_size(style, style.line if self.text else min(rect.size) - style.px(14))
            room = width + style.px(8) * bool(self.text)
            place = round(x - room / 2), (rect.height - height) // 2, width, height
            canvas.picture(self.icon, place, frame=self.frame)
            x += room / 2
        if x < 0:  # it does not fit, and its start says more than its middle
            x = style.px(4) if not layout.is_right_to_left() else 2 * x - style.px(4)
        y = (rect.height - layout.size[1]) // 2
        canvas.text(layout, (x, y), self.text_color or style.theme.text, clip=rect)

    def handle(self, event: UIEvent) -> bool:
        if event.kind == "click" and self.on_click is not None:
            self.on_click()
        return event.kind == "click"

    def default(self, name: str, theme: Theme) -> object:
        color = "white" if self.skin or theme.button_skin else theme.control
        return {"color": color, "text_color": theme.text}.get(name)

    def _icon_size(self, style: Style, side: int) -> tuple[int, int]:
        assert self.icon is not None
        width, height = style.size_of(self.icon, self.frame)
        return round(side * width / max(width, height)), round(side * height / max(width, height))
