"""Icons and frames, drawn large and then shrunk so that their edges are smooth."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from vitrail import Atlas, NineSlice, Texture, Theme

GOLD, PALE, STEEL, SHADE, WOOD = "#e9bd62", "#f6ead0", "#dde6f0", "#93a3ba", "#8a5632"


def _flask(color: str, light: str) -> list[tuple[Any, ...]]:
    return [
        ("rectangle", (41, 20, 59, 46), "#c9e2ea"),
        ("ellipse", (22, 36, 78, 92), "#c9e2ea"),
        ("chord", (26, 40, 74, 88), -20, 200, color),
        ("ellipse", (33, 62, 43, 74), light),
        ("rectangle", (38, 9, 62, 22), WOOD),
    ]


# Each shape is a method of ImageDraw with its arguments, on a square of 100.
_SHAPES: dict[str, list[tuple[Any, ...]]] = {
    "Sword": [
        ("polygon", (90, 10, 86, 28, 42, 70, 30, 58, 72, 14), STEEL),
        ("polygon", (90, 10, 86, 28, 42, 70, 36, 64), SHADE),
        ("polygon", (28, 64, 36, 72, 20, 88, 12, 80), WOOD),
        ("polygon", (24, 46, 54, 76, 47, 83, 17, 53), GOLD),
        ("ellipse", (8, 78, 22, 92), GOLD),
    ],
    "Shield": [
        ("polygon", (50, 8, 86, 20, 82, 60, 68, 80, 50, 93, 32, 80, 18, 60, 14, 20), GOLD),
        ("polygon", (50, 16, 78, 26, 75, 58, 63, 75, 50, 84, 37, 75, 25, 58, 22, 26), "#3d6fd0"),
        ("polygon", (50, 16, 78, 26, 75, 58, 63, 75, 50, 84), "#2c53a6"),
        ("polygon", (50, 30, 62, 48, 50, 68, 38, 48), PALE),
    ],
    "Helmet": [
        ("polygon", (50, 24, 44, 8, 72, 6, 62, 16), "#dd4a4a"),
        ("pieslice", (18, 20, 82, 88), 180, 360, STEEL),
        ("polygon", (18, 54, 82, 54, 80, 84, 60, 92, 40, 92, 20, 84), SHADE),
        ("rectangle", (18, 47, 82, 55), GOLD),
        ("polygon", (27, 60, 73, 60, 71, 69, 55, 71, 55, 92, 45, 92, 45, 71, 29, 69), "#20222e"),
    ],
    "Ring": [
        ("ellipse", (22, 34, 78, 90), GOLD),
        ("ellipse", (32, 44, 68, 80), "#0000"),
        ("polygon", (40, 12, 60, 12, 68, 24, 50, 44, 32, 24), "#c05bea"),
        ("polygon", (40, 12, 52, 12, 44, 24, 32, 24), "#eec2ff"),
    ],
    "Red potion": _flask("#e8404f", "#ffb0b0"),
    "Blue potion": _flask("#3f86f0", "#b8dcff"),
    "Key": [
        (
            "polygon",
            (38, 46, 46, 38, 90, 82, 82, 90, 76, 84, 68, 92, 62, 86, 70, 78, 65, 73, 58, 80, 52, 74, 59, 67),
            GOLD,
        ),
        ("ellipse", (10, 10, 52, 52), GOLD),
        ("ellipse", (21, 21, 41, 41), "#0000"),
    ],
    "Emerald": [
        ("polygon", (30, 18, 70, 18, 90, 42, 50, 88, 10, 42), "#23a866"),
        ("polygon", (30, 18, 70, 18, 90, 42, 10, 42), "#55dc98"),
        ("polygon", (50, 18, 66, 42, 34, 42), "#bdf7d8"),
        ("polygon", (66, 42, 90, 42, 50, 88), "#157a49"),
    ],
    "Apple": [
        ("rectangle", (47, 14, 53, 36), WOOD),
        ("ellipse", (16, 28, 62, 88), "#e2483c"),
        ("ellipse", (38, 28, 84, 88), "#e2483c"),
        ("ellipse", (26, 40, 38, 56), "#ffb3a0"),
        ("polygon", (53, 24, 62, 11, 78, 10, 70, 23), "#6cc04e"),
    ],
    "Scroll": [
        ("rectangle", (24, 18, 76, 82), PALE),
        *[("rectangle", (33, y, 67, y + 3), WOOD) for y in (36, 46, 56)],
        *[("rounded_rectangle", (16, y, 84, y + 14), 7, "#cfae7c") for y in (12, 74)],
    ],
    "Coin": [
        ("ellipse", (12, 12, 88, 88), GOLD),
        ("ellipse", (24, 24, 76, 76), "#c9922f"),
        ("polygon", (50, 30, 64, 50, 50, 70, 36, 50), "#ffe9a8"),
    ],
    "Talk": [
        ("rounded_rectangle", (10, 18, 90, 70), 18, PALE),
        ("polygon", (28, 66, 52, 66, 24, 90), PALE),
        *[("ellipse", (x, 39, x + 10, 49), WOOD) for x in (27, 45, 63)],
    ],
    "Bag": [
        ("polygon", (32, 10, 68, 10, 58, 34, 42, 34), "#c98d54"),
        ("ellipse", (14, 30, 86, 92), "#b4763f"),
        ("rectangle", (36, 28, 64, 36), GOLD),
    ],
    "Options": [
        *[("regular_polygon", (50, 50, 42), 4, turn, SHADE) for turn in (0, 45)],
        ("ellipse", (24, 24, 76, 76), STEEL),
        ("ellipse", (38, 38, 62, 62), "#0000"),
    ],
}
FRAMES = {name: number for number, name in enumerate(_SHAPES)}


def _drawn(shapes: list[tuple[Any, ...]], side: int, outline: int = 0) -> Any:
    image = Image.new("RGBA", (300, 300))
    for method, points, *rest in shapes:
        getattr(ImageDraw.Draw(image), method)([3 * each for each in points], *rest)
    if outline:
        edge = (
            image.getchannel("A")
            .filter(ImageFilter.BoxBlur(outline))
            .point(lambda alpha: min(alpha * 12, 255))
        )
        image = Image.composite(
            image, Image.merge("RGBA", [*Image.new("RGB", image.size, "#17101c").split(), edge]), image
        )
    return np.asarray(image.resize((side, side), Image.Resampling.LANCZOS))


def _frame(fill: str, trim: str, has_corners: bool) -> Texture:
    shapes: list[tuple[Any, ...]] = [
        ("rounded_rectangle", (1, 1, 99, 99), 30, "#0d0a12"),
        ("rounded_rectangle", (3, 3, 97, 97), 25, trim),
        ("rounded_rectangle", (5, 5, 95, 95), 20, fill),
    ]
    for x, y in [(x, y) for x in (12, 88) for y in (12, 88)] * has_corners:
        shapes.append(("polygon", (x - 3, y, x, y - 3, x + 3, y, x, y + 3), GOLD))
    return Texture(_drawn(shapes, 100), name="frame")


ICONS = Atlas(
    Texture(np.hstack([_drawn(each, 96, 7) for each in _SHAPES.values()]), name="icons"), (len(FRAMES), 1)
)
PANEL = NineSlice(_frame("#221a2b", "#a8823f", True), 24, scale=0.9)
BUTTON = NineSlice(_frame("#3b2c47", "#6d5578", False), 16, scale=0.7)
SLOT = NineSlice(_frame("#161019", "#4a3a55", False), 16, scale=0.7)


def theme() -> Theme:
    colors: dict[str, Any] = {"text": PALE, "accent": GOLD, "control": "#4a3959", "panel": "#221a2bfa"}
    return Theme(**colors, dim="#0a0612b8", radius=7, panel_skin=PANEL, button_skin=BUTTON)
