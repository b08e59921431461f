"""The background that most controls share."""

from collections.abc import Sequence

from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.theme import NineSlice
from vitrail.framework.math.color import Color, ColorLike


def face_color(canvas: Canvas, color: ColorLike | None = None, is_selected: bool = False) -> Color:
    """Nearer to the accent while it is hovered, focused or pressed."""
    share = 0.55 if canvas.pressed or is_selected else 0.22 * (canvas.hovered or canvas.focused)
    return Color(color or canvas.style.theme.control).lerp(canvas.style.theme.accent, share)


def ring_width(canvas: Canvas) -> int:
    return max(canvas.style.px(2), 1) * canvas.focused


def paint_face(
    canvas: Canvas,
    rect: Sequence[float],
    color: ColorLike | None = None,
    skin: NineSlice | None = None,
    is_selected: bool = False,
) -> None:
    theme = canvas.style.theme
    radius, face = canvas.style.px(theme.radius), face_color(canvas, color, is_selected)
    if skin is not None:
        canvas.nine_slice(skin, rect, color or "white")
        glow = 0.16 if canvas.pressed or is_selected else 0.06 * (canvas.hovered or canvas.focused)
        face = Color(theme.accent).with_alpha(glow)
    canvas.box(rect, face, radius, ring_width(canvas), theme.accent)
