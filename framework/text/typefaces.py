"""Reads font files: TrueType and OpenType, their collections, and the web's WOFF and WOFF2."""

import functools
import io
import warnings
from pathlib import Path
from typing import Any

import uharfbuzz as hb

from vitrail.framework.errors import AssetError, VitrailWarning

MAX_BYTES = 256 << 20
MAX_UNPACKED_BYTES = 64 << 20  # of a WOFF or a WOFF2
_DRAWN = "glyf", "CFF ", "CFF2", "CBDT", "sbix"


@functools.lru_cache(maxsize=64)
def read_typeface(path: Path) -> Any:
    """HarfBuzz's face of a file. Of a collection it is the first."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
        data = path.read_bytes()
        typeface = hb.Face(_unpacked(data) if data[:4] in (b"wOFF", b"wOF2") else data)
        if not (typeface.glyph_count and len(typeface.unicodes)):
            raise ValueError("it is damaged, or of another format")
        if not all(each.tag.isascii() for each in typeface.axis_infos):
            raise ValueError("its axes are damaged")
        if not any(len(typeface.reference_table(tag).data) for tag in _DRAWN):
            raise ValueError("it has neither outlines nor colour bitmaps")
    except (OSError, ValueError) as error:
        raise AssetError(
            f"{path} cannot be read as a font: {error}. Use a .ttf, .otf, .woff or .woff2 file."
        ) from None
    if typeface.has_color_svg and not has_colours(typeface):
        warnings.warn(
            f"{path}: its SVG glyphs are left out, so its plain outlines or another font's are drawn. "
            "For colours, use its COLR, CBDT or sbix edition.",
            VitrailWarning,
            stacklevel=2,
        )
    return typeface


def has_colours(typeface: Any) -> bool:
    return bool(typeface.has_color_layers or typeface.has_color_paint or typeface.has_color_png)


def _unpacked(data: bytes) -> bytes:
    from fontTools.ttLib import sfnt

    def within_limit(size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")

    if data[4:8] == b"ttcf":
        raise ValueError("it is a collection in WOFF2, which is not read")
    within_limit(int.from_bytes(data[16:20]))
    try:
        reader = sfnt.SFNTReader(io.BytesIO(data))
        within_limit(sum(each.origLength for each in reader.tables.values()))  # the header may understate it
        writer = sfnt.SFNTWriter(plain := io.BytesIO(), len(reader.tables), reader.sfntVersion)
        for tag in reader.tables:
            writer[tag] = reader[tag]
        writer.close()
    except Exception as error:  # fontTools and its decompressors raise all sorts on a damaged file
        raise ValueError(str(error).rstrip(".") or "it is damaged") from None
    return plain.getvalue()
