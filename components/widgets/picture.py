from dataclasses import KW_ONLY
from typing import Annotated, ClassVar

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.options import FrameNumber, Image, Tint, frame_size, image
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import Theme
from vitrail.components.ui.widget import PartSizes, Widget
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import settings


@register_type(name="Picture", role="part")
@settings
class Picture(Widget):
    """Given only a width or a height, it keeps its shape. A RenderTexture shows live.

    Of an Atlas it shows one `frame`, with that atlas's filter.
    """

    texture: Annotated[Image, image]
    color: Tint = None
    _: KW_ONLY
    frame: FrameNumber = 0
    stretches: ClassVar[bool] = False

    def __post_init__(self) -> None:
        frame_size(self.texture, self.frame, "Picture.frame")

    def measure(self, style: Style, parts: PartSizes) -> tuple[int, int]:
        width, height = style.size_of(self.texture, self.frame)
        scale = self.width / width if self.width else self.height / height if self.height else 1
        return style.px(width * scale), style.px(height * scale)

    def paint(self, canvas: Canvas) -> None:
        canvas.picture(self.texture, canvas.rect, self.color or "white", self.frame)

    def default(self, name: str, theme: Theme) -> object:
        return "white" if name == "color" else None
