"""A built game's icon."""

import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from vitrail.framework.errors import VitrailError

_SIDE = 256
_PANES = "#e5484d", "#f5a524", "#f2d94e", "#46a758", "#3e8ed0", "#8e5bd0"


def write_icon(source: Path | None, destination: Path) -> None:
    """As a square PNG, from which PyInstaller makes each system's own kind. With no source, a rose window."""
    try:
        picture = _rose_window() if source is None else Image.open(source).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise VitrailError(f"The icon {source} cannot be read: {error}.") from None
    side = max(_SIDE, min(max(picture.size), 1024))
    # Pixel art stays sharp when it is enlarged.
    method = Image.Resampling.NEAREST if max(picture.size) <= side // 4 else Image.Resampling.LANCZOS
    ImageOps.pad(picture, (side, side), method, color=(0, 0, 0, 0)).save(destination)


def _rose_window() -> Image.Image:
    side, lead = 4 * _SIDE, "#23202b"
    draw = ImageDraw.Draw(picture := Image.new("RGBA", (side, side)))

    def disc(x: float, y: float, radius: float, color: str) -> None:
        draw.ellipse([side * each for each in (x - radius, y - radius, x + radius, y + radius)], color)

    disc(0.5, 0.5, 0.49, lead)
    for place, color in enumerate(_PANES):
        angle = place * math.tau / len(_PANES)
        disc(0.5 + 0.3 * math.sin(angle), 0.5 - 0.3 * math.cos(angle), 0.135, color)
    disc(0.5, 0.5, 0.135, "#fff6dc")
    return picture.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
