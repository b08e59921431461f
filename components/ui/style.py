"""The theme as it applies to one widget, at the screen's own scale."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from vitrail.components.ui.options import Image, frame_size
from vitrail.components.ui.span import RichText, Span
from vitrail.components.ui.theme import Theme
from vitrail.framework import checks
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.text.font_files import Align, FontFile, Fonts

if TYPE_CHECKING:
    from vitrail.framework.text.layout import TextLayout


class Style(checks.Guarded, Transient):
    """A widget's methods are given one. Its `theme` has every `style` above that widget worked in."""

    _internal = "changed scaled"
    theme: Theme
    factor: float
    """The screen's pixels for each nominal one."""
    _ratio: float
    _used: list[Any]

    def __init__(self, theme: Theme, ratio: float, used: list[Any]) -> None:
        # `used` has the layouts and pictures asked about lately, for the widget's node to collect.
        self._set(theme=theme, factor=ratio * theme.scale, _ratio=ratio, _used=used)

    @property
    def line(self) -> int:
        """The height of a line of text, in pixels."""
        return round(self._size(None) * 1.25)

    def px(self, nominal: float) -> int:
        """Whole pixels, so that edges and letters are sharp at any ratio."""
        return round(nominal * self.factor)

    def size_of(self, source: Image, frame: int = 0) -> tuple[float, float]:
        """Of a Texture or a frame of an Atlas, in texels. The widget is measured again if that changes."""
        self._used.append(source)
        return frame_size(source, frame)

    def layout(
        self,
        text: RichText,
        size: float | None = None,
        width: float | None = None,
        align: Align = "left",
        font: FontFile = None,
        weight: float | None = None,
    ) -> "TextLayout":
        """Set text in lines of at most `width` pixels. Asking again costs little."""
        from vitrail.framework.text.layout import lay_out
        from vitrail.framework.text.shaping import ICON, TextStyle

        weight = weight or self.theme.weight
        usual = TextStyle(self._size(size), cast(Fonts, font or self.theme.font), weight=weight)
        pieces = []
        for part in [text] if isinstance(text, str | Span) else text or [""]:
            if isinstance(part, str):
                pieces.append((part, usual))
                continue
            own = self._size(part.size or size), part.font or usual.font, part.bold, part.italic
            style = TextStyle(*own, part.weight or weight, part.color)  # type: ignore[arg-type]
            if part.icon is not None:
                across, down = frame_size(part.icon, part.frame)
                room = 1.15 * style.size * across / down
                pieces.append((ICON, style._replace(icon=(part.icon, part.frame), icon_width=room)))
            pieces.append((part.text, style))
        self._used.append(layout := lay_out(tuple(pieces), width, align))
        return layout

    def _size(self, size: float | None) -> float:
        return min(max((size or self.theme.size) * self.factor, 1), 2000)

    def changed(self, changes: Mapping[str, Any] | None) -> "Style":
        theme = dataclasses.replace(self.theme, **changes) if changes else None
        return self if theme is None else Style(theme, self._ratio, self._used)

    def scaled(self, share: float) -> "Style":
        return Style(self.theme, self._ratio * share, self._used)
