"""Draws text. The default font is installed with Vitrail, so no system font is needed."""

import functools
import math
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import font_roboto
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vitrail.framework.errors import AssetError
from vitrail.framework.files import find_asset
from vitrail.framework.graphics.images import MAX_SIDE
from vitrail.framework.graphics.texture import Texture

Align: TypeAlias = Literal["left", "center", "right"]


@functools.lru_cache(maxsize=64)
def font_at(path: Any, size: float) -> ImageFont.FreeTypeFont:
    if path is None:  # the basic layout gives the same pixels whether or not the machine has libraqm
        return ImageFont.truetype(
            font_roboto.font_files["RobotoMedium"], size, layout_engine=ImageFont.Layout.BASIC
        )
    try:
        return ImageFont.FreeTypeFont(path, size)
    except OSError as error:
        raise AssetError(f"{path} cannot be read as a font: {error}. Use a .ttf or .otf file.") from None


def font_file(name: str, value: Any) -> Path | None:
    """A user's font, found and tried."""
    path = None if value is None else find_asset(value)
    if path is not None:
        font_at(path, 16)
    return path


FontFile: TypeAlias = Annotated[str | Path | None, font_file]


def line_height(size: float) -> int:
    return max(round(size * 1.25), 1)


def wrapped(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    """With line breaks between words, and within any word that is too wide by itself."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        line = ""
        for word in paragraph.split(" "):
            if line and font.getlength(f"{line} {word}") > width:
                lines, line = [*lines, line], ""
            line += " " * bool(line)
            for piece in [word] if font.getlength(word[:MAX_SIDE]) <= width else word:
                if line and piece is not word and font.getlength(line + piece) > width:
                    lines, line = [*lines, line], ""
                line += piece
        lines.append(line)
    return "\n".join(lines)


def render_text(text: str, size: float, align: Align, margin: int, path: Any = None) -> Texture:
    """A texture whose grey level is the text's coverage. What passes the largest texture is cut off."""
    font, step = font_at(path, size), line_height(size)
    fits = MAX_SIDE * 4 // math.ceil(size)  # more characters than any line can show
    lines = [line[:fits] for line in text.expandtabs(4).splitlines()[: MAX_SIDE // step]] or [""]
    lengths = [math.ceil(font.getlength(line)) for line in lines]
    width, height = max(lengths) + 2 * margin, step * len(lines) + margin
    image = Image.new("L", (min(max(width, 1), MAX_SIDE), min(height, MAX_SIDE)))
    draw = ImageDraw.Draw(image)
    for row, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        left = margin + (max(lengths) - length) * ("left", "center", "right").index(align) // 2
        draw.text((left, margin // 2 + row * step + round(size * 0.97)), line, 255, font, anchor="ls")
    return Texture(np.asarray(image), srgb=False, name="text")
