"""Turns one glyph into pixels, from its outline, its coloured layers (COLR) or its bitmap (CBDT and sbix).

HarfBuzz draws the first two. It uses no hints and nothing of the system's, so text is the same everywhere.
"""

import io
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray
from PIL import Image

MAX_INK = 4096  # pixels each way, for one glyph as it is drawn
MAX_BITMAP = 2048  # and as a font holds it


class Ink(NamedTuple):
    coverage: NDArray[np.uint8] | None  # of what takes the text's colour
    picture: NDArray[np.uint8] | None  # RGBA of the same size, which keeps its colours and lies beneath that
    left: int  # from the pen
    top: int

    @property
    def size(self) -> tuple[int, int]:
        layer = self.picture if self.coverage is None else self.coverage
        return (0, 0) if layer is None else (layer.shape[1], layer.shape[0])


NO_INK = Ink(None, None, 0, 0)


def draw_glyph(font: Any, glyph: int, scale: float, shift: float, has_colours: bool) -> Ink:
    """`scale` is in pixels for each of the font's units, and `shift` moves it right by part of a pixel."""
    extents = font.get_glyph_extents(glyph)
    if extents is None or not 0 < max(abs(extents.width), abs(extents.height)) * scale <= MAX_INK:
        return NO_INK
    transform = scale, 0, 0, -scale, shift, 0
    if has_colours:
        if png := font.get_glyph_color_png(glyph).data:
            return _bitmap(png, extents, scale, shift)
        if font.face.glyph_has_color_paint(glyph) or font.face.get_glyph_color_layers(glyph):
            return _layers(font, glyph, extents, transform)
    draw = hb.RasterDraw()
    draw.transform = transform
    draw.draw_glyph(font, glyph)
    if (image := draw.render()) is None or not (box := image.extents).height or not box.width:
        return NO_INK
    rows = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)
    return Ink(rows[:, : box.width], None, box.x_origin, box.y_origin)


def _bitmap(png: bytes, extents: Any, scale: float, shift: float) -> Ink:
    size = max(round(extents.width * scale), 1), max(round(-extents.height * scale), 1)
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            if max(image.size) > MAX_BITMAP:
                return NO_INK
            picture = np.asarray(image.convert("RGBA").resize(size, Image.Resampling.LANCZOS))
    except Exception:  # Pillow raises all sorts on a damaged picture. With no ink, the next font draws it
        return NO_INK
    return Ink(None, picture, round(extents.x_bearing * scale + shift), round(-extents.y_bearing * scale))


def _layers(font: Any, glyph: int, extents: Any, transform: tuple[float, ...]) -> Ink:
    """Some layers may take the text's colour. Painting with black and then with white shows how much does."""
    paint, paintings = hb.RasterPaint(), []
    paint.transform = transform
    for grey in (0, 255):
        paint.foreground = hb.Color(grey, grey, grey, 255)
        paint.set_glyph_extents(extents)
        paint.paint_glyph(font, glyph)
        if (image := paint.render()) is None or not (box := image.extents).height or not box.width:
            return NO_INK
        bgra = np.frombuffer(image.buffer, np.uint8).reshape(box.height, -1, 4)[:, : box.width]
        paintings.append(bgra[..., [2, 1, 0, 3]].astype(np.float32))
    dark, light = paintings
    coverage = np.maximum(light[..., 1:2] - dark[..., 1:2], 0)
    # This is the picture that gives the painting back when the coverage is laid over it.
    own = np.maximum(dark[..., 3:] - coverage, 0)
    parts = [dark[..., :3] / np.maximum(own, 1), own / np.maximum(255 - coverage, 1)]
    picture = np.rint(255 * np.dstack(parts).clip(0, 1)).astype(np.uint8)
    tinted = coverage[..., 0].astype(np.uint8) if coverage.any() else None
    return Ink(tinted, picture if own.any() else None, box.x_origin, box.y_origin)
