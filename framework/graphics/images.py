"""Image files as arrays."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from vitrail.framework.errors import AssetError
from vitrail.framework.files import PathLike, output_path
from vitrail.framework.graphics.radiance import decode_radiance

MAX_SIDE = 16384
MAX_PIXELS = 2**27  # 16,384 × 8,192, which is below the size that Pillow itself refuses


def is_radiance(data: bytes) -> bool:
    return data.startswith(b"#?")


def decode_image(data: bytes, name: str, spend: Callable[[int], None], upright: bool = True) -> NDArray[Any]:
    """The top row first: RGBA bytes, floats from 0 to 1 for deep grey, or linear light for Radiance.

    `spend` is told the bytes needed before they are allocated. `upright` obeys a photo's EXIF turn.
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
        with Image.open(io.BytesIO(data)) as image:
            allow(*image.size)
            if image.format == "EPS":
                raise ValueError("it is PostScript, which is a program")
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


def write_image(pixels: NDArray[np.uint8], path: PathLike) -> None:
    """In the format that the file's extension names."""
    with output_path(path) as destination:
        Image.fromarray(pixels).save(destination)
