"""The interface's pictures, drawn large and then shrunk so that their edges are smooth."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from vitrail import Label, NineSlice, Texture, Theme
from vitrail.demos.lantern.art.palette import BRASS, CREAM, DARK, EMBER, LIGHTS, SLATE


def _drawn(*shapes: tuple[Any, ...], side: int = 96) -> Texture:
    """Each shape is a method of ImageDraw, its points on a square of 100, and its other arguments."""
    image = Image.new("RGBA", (400, 400))
    for method, points, *more in shapes:
        getattr(ImageDraw.Draw(image), method)([4 * each for each in points], *more)
    return Texture(np.asarray(image.resize((side, side), Image.Resampling.LANCZOS)))


def _frame(edge: str, fill: str) -> NineSlice:
    def corners(inset: int) -> tuple[int, ...]:
        a, b, c, d = inset, 14 + inset // 2, 86 - inset // 2, 100 - inset
        return b, a, c, a, d, b, d, c, c, d, b, d, a, c, a, b

    return NineSlice(_drawn(("polygon", corners(0), edge), ("polygon", corners(3), fill), side=64), 14)


def _pane(color: str) -> Texture:
    outline = 50, 5, 68, 18, 78, 40, 78, 94, 22, 94, 22, 40, 32, 18
    leads = [("line", (22, y, 78, y + way), DARK, 7) for y, way in ((40, 54), (94, -54), (67, 0))]
    return _drawn(("polygon", outline, color), *leads, ("line", (*outline, *outline[:4]), BRASS, 18, "curve"))


def _lantern(color: str) -> Texture:
    return _drawn(
        ("ellipse", (39, 2, 61, 26), None, BRASS, 14),
        ("polygon", (50, 16, 80, 36, 20, 36), BRASS),
        ("polygon", (24, 36, 76, 36, 70, 88, 30, 88), BRASS),
        ("polygon", (30, 39, 70, 39, 65, 85, 35, 85), color),
        ("polygon", (50, 50, 59, 72, 50, 81, 41, 72), CREAM if color != DARK else EMBER),
        ("rectangle", (24, 87, 76, 95), BRASS),
    )


PANES = {name: _pane(LIGHTS[name]) for name in ("gold", "cyan", "rose")}
LANTERNS = {name: _lantern(color) for name, color in (*LIGHTS.items(), (None, DARK))}
PAGE = _drawn(
    ("polygon", (22, 8, 66, 8, 80, 22, 80, 92, 22, 92), CREAM),
    *(("line", (32, y, 70, y), SLATE, 12) for y in (34, 48, 62, 76)),
)
PANEL = _frame(BRASS, "#241d2ee8")


def theme() -> Theme:
    return Theme(text=CREAM, accent=BRASS, control="#4a3d5c", dim="#120d1a90", panel_skin=PANEL, radius=4)


def heading(words: str) -> Label:
    return Label(words, 26, BRASS, "center")
