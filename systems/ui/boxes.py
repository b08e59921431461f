"""What a UI is drawn with, and the theme at the screen's own scale."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

from vitrail.components.ui import Theme
from vitrail.components.widgets import Label
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.font import Align, font_at, line_height, render_text, wrapped
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import ColorLike
from vitrail.framework.math.rect import Rect

MARGIN = 4  # around a mask of text, for letters that lean out


class Box(NamedTuple):
    what: str
    rect: Rect
    color: ColorLike
    radius: float = 0.0
    edge: float = 0.0
    edge_color: ColorLike = "transparent"
    blur: float = 0.0
    mask: Texture | None = None
    picture: Texture | Atlas | None = None
    clip: Rect | None = None
    frame: int = 0


_mask = functools.lru_cache(maxsize=512)(render_text)


@dataclass(frozen=True)
class Style:
    theme: Theme
    ratio: float

    def px(self, nominal: float) -> int:
        """Whole pixels, so that edges and letters are sharp at any ratio."""
        return round(nominal * self.ratio * self.theme.scale)

    @property
    def font(self) -> Any:
        return font_at(self.theme.font, self._size(None))

    @property
    def line(self) -> int:
        return line_height(self._size(None))

    def text(self, text: str, size: float | None = None, align: Align = "left", font: Any = None) -> Texture:
        return _mask(text, self._size(size), align, MARGIN, font or self.theme.font)

    def label(self, label: Label) -> Texture:
        text = label.text
        if label.width is not None:
            text = wrapped(
                text, font_at(label.font or self.theme.font, self._size(label.size)), self.px(label.width)
            )
        return self.text(text, label.size, label.align, label.font)

    def _size(self, size: float | None) -> float:
        return max((size or self.theme.size) * self.ratio * self.theme.scale, 1)


def ink_size(mask: Texture) -> tuple[int, int]:
    return mask.size[0] - 2 * MARGIN, mask.size[1] - MARGIN
