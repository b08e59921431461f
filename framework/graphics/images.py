"""Image files as arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from vitrail.framework.errors import AssetError
from vitrail.framework.files import PathLike, output_path

MAX_SIDE = 16384


def read_image(path: Path) -> NDArray[Any]:
    """The top row first: RGBA bytes, or floats from 0 to 1 for 16-bit grey."""
    try:
        with Image.open(path) as image:
            if max(image.size) > MAX_SIDE:
                raise ValueError(f"it is {image.width}×{image.height}, and the limit is {MAX_SIDE} a side")
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # convert() would clip these to 255
                return np.asarray(np.clip(np.asarray(upright) / 65535, 0, 1))
            return np.asarray(upright.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise AssetError(f"{path} cannot be read as an image: {error}.") from error


def write_image(pixels: NDArray[np.uint8], path: PathLike) -> None:
    """In the format that the file's extension names."""
    with output_path(path) as destination:
        Image.fromarray(pixels).save(destination)
