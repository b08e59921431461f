"""Image files as arrays."""

import io
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from vitrail.framework.errors import AssetError
from vitrail.framework.files import PathLike, output_path
from vitrail.framework.graphics.aseprite.document import is_aseprite
from vitrail.framework.graphics.aseprite.sheet import decode_aseprite
from vitrail.framework.graphics.ktx2 import decode_ktx2, is_ktx2
from vitrail.framework.graphics.radiance import decode_radiance

MAX_SIDE = 16384
MAX_PIXELS = 2**27  # 16,384 × 8,192, which is below the size that Pillow itself refuses
# Each layout of 16-bit colour, and the one with its bytes the other way round. N is the machine's order.
_DEEP_LAYOUTS = {"LA;16B": ""} | {
    f"{channels};16{order}": f"{channels};16{other}"
    for channels in ("RGB", "RGBA", "RGBX")
    for order, other in ("BL", "LB", "NB" if sys.byteorder == "little" else "NL")
}


def is_radiance(data: bytes) -> bool:
    return data.startswith(b"#?")


def decode_image(
    data: bytes,
    name: str,
    spend: Callable[[int], None],
    upright: bool = True,
    *,
    deep: bool = False,
    warn: Callable[[str], None] = lambda _: None,
) -> NDArray[Any]:
    """The top row first: RGBA bytes, floats from 0 to 1 for deep pixels, or linear light for HDR formats.

    `spend` is told the bytes needed before they are allocated, and `warn` what is left out. `upright` obeys
    a turn that the file asks for, as a photo's EXIF does. `deep` keeps every bit of 16-bit colour.
    """

    def allow(width: int, height: int) -> None:
        if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE or width * height > MAX_PIXELS:
            raise ValueError(
                f"it is {width}×{height}, and the limit is {MAX_SIDE} a side and {MAX_PIXELS:,} pixels"
            )
        spend(4 * width * height)

    try:
        if is_radiance(data):
            return decode_radiance(data, allow)
        if is_aseprite(data):
            return decode_aseprite(data, allow, warn)
        if is_ktx2(data):
            return decode_ktx2(data, allow, warn, upright)
        with Image.open(io.BytesIO(data)) as image:
            allow(*image.size)
            if image.format == "EPS":
                raise ValueError("it is PostScript, which is a program")
            if deep and _layout(image) in _DEEP_LAYOUTS:
                spend(16 * image.width * image.height)
                return _deep_colour(data, _layout(image), upright)
            if deep and data.startswith(b"P6") and (white := _ppm_white(image)) > 255:
                spend(16 * image.width * image.height)
                values = np.frombuffer(data, ">u2", 3 * image.width * image.height, image.tile[0][2])
                return np.asarray(np.minimum(values.reshape(image.height, -1, 3) / np.float32(white), 1))
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            if image.mode[0] in "IF":  # convert() would clip these to 255
                return np.asarray(np.clip(np.asarray(image) / (1 if image.mode == "F" else 65535), 0, 1))
            return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))
    except UnidentifiedImageError:
        raise AssetError(
            f"{name} cannot be read as an image: its format is not one that Pillow knows."
        ) from None
    except AssetError:
        raise
    except Exception as error:  # Pillow's decoders raise all sorts on a damaged file
        raise AssetError(f"{name} cannot be read as an image: {error}.") from error


def _layout(image: Any) -> str:
    """Pillow's name for how the pixels of a PNG or a TIFF are stored."""
    if image.format not in ("PNG", "TIFF") or not image.tile:
        return ""
    arguments = image.tile[0][3]
    return str(arguments if isinstance(arguments, str) else arguments[0])


def _ppm_white(image: Any) -> int:
    decoder, _, _, arguments = image.tile[0]
    return int(arguments[-1]) if decoder == "ppm" else 255


def _deep_colour(data: bytes, layout: str, upright: bool) -> NDArray[np.float32]:
    """Pillow unpacks only the high byte of each colour. Told the other byte order, it gives the low one.

    The alternative is a decoder in pure Python, which takes minutes over a large heightmap.
    """

    def unpacked(as_layout: str) -> NDArray[np.uint8]:
        image: Any
        with Image.open(io.BytesIO(data)) as image:
            for number, tile in enumerate(image.tile):
                parts = *tile[:3], as_layout if isinstance(tile[3], str) else (as_layout, *tile[3][1:])
                image.tile[number] = tile._make(parts) if hasattr(tile, "_make") else parts
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(image)

    if layout == "LA;16B":  # its four bytes fit in one pixel
        values = unpacked("RGBA").view(">u2")[..., [0, 0, 0, 1]]
    else:
        values = unpacked(layout).astype(np.uint16) << 8 | unpacked(_DEEP_LAYOUTS[layout])
    return np.asarray(values / np.float32(65535), np.float32)


def write_image(pixels: NDArray[np.uint8], path: PathLike) -> None:
    """In the format that the file's extension names."""
    with output_path(path) as destination:
        Image.fromarray(pixels).save(destination)
