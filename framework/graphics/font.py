"""Draws text with the font that is installed with Vitrail, so no system font is needed."""

import functools
import math
from typing import Literal

import font_roboto
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vitrail.framework.graphics.images import MAX_SIDE
from vitrail.framework.graphics.texture import Texture


@functools.lru_cache(maxsize=32)
def _font(size: float) -> ImageFont.FreeTypeFont:
    # The basic layout gives the same pixels whether or not the machine has libraqm.
    return ImageFont.truetype(
        font_roboto.font_files["RobotoMedium"], size, layout_engine=ImageFont.Layout.BASIC
    )


def render_text(text: str, size: float, align: Literal["left", "center", "right"], margin: int) -> Texture:
    """A texture whose grey level is the text's coverage. What passes the largest texture is cut off."""
    font, line_height = _font(size), round(size * 1.25)
    fits = MAX_SIDE * 4 // math.ceil(size)  # more characters than any line can show
    lines = [line[:fits] for line in text.expandtabs(4).splitlines()[: MAX_SIDE // line_height]]
    lengths = [math.ceil(font.getlength(line)) for line in lines]
    width, height = max(lengths) + 2 * margin, line_height * len(lines) + margin
    image = Image.new("L", (min(width, MAX_SIDE), min(height, MAX_SIDE)))
    draw = ImageDraw.Draw(image)
    for row, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        left = margin + (max(lengths) - length) * ("left", "center", "right").index(align) // 2
        draw.text((left, margin // 2 + row * line_height + round(size * 0.97)), line, 255, font, anchor="ls")
    return Texture(np.asarray(image), srgb=False, name="text")
