"""Pixels from the layouts in which GPUs keep them, which are known by Vulkan's numbers."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# The type of each channel, and which of those are red, green, blue and alpha.
PLAIN: dict[int, tuple[str, list[int]]] = {
    number: (kind, order)
    for order, bytewise, wider in (
        ([0], (9, 15), (70, 76, 100)),
        ([0, 1], (16, 22), (77, 83, 103)),
        ([0, 1, 2], (23, 29), (84, 90, 106)),
        ([0, 1, 2, 3], (37, 43), (91, 97, 109)),
        ([2, 1, 0], (30, 36), ()),
        ([2, 1, 0, 3], (44, 50), ()),
    )
    for number, kind in zip((*bytewise, *wider), ("u1", "u1", "<u2", "<f2", "<f4"), strict=False)
}
_PACKED_FLOATS, _SHARED_EXPONENT = 122, 123  # B10G11R11 and E5B9G9R9
# For blocks of 4×4: their bytes and channels, and Pillow's arguments or a function of texture2ddecoder.
_BLOCKS: dict[int, tuple[int, int, tuple[str, int] | str]] = {
    **dict.fromkeys((131, 132), (8, 3, ("RGBA", 1))),
    **dict.fromkeys((133, 134), (8, 4, ("RGBA", 1))),
    **dict.fromkeys((135, 136), (16, 4, ("RGBA", 2))),
    **dict.fromkeys((137, 138), (16, 4, ("RGBA", 3))),
    139: (8, 1, ("L", 4)),
    141: (16, 2, ("RGB", 5)),
    **dict.fromkeys((145, 146), (16, 4, ("RGBA", 7))),
    **dict.fromkeys((147, 148), (8, 3, "decode_etc2")),
    **dict.fromkeys((149, 150), (8, 4, "decode_etc2a1")),
    **dict.fromkeys((151, 152), (16, 4, "decode_etc2a8")),
    153: (8, 1, "decode_eacr"),
    155: (16, 2, "decode_eacrg"),
}
ASTC = range(157, 185)  # which the Basis Universal transcoder reads
_REFUSED = {
    **dict.fromkeys((143, 144), "BC6H"),
    **dict.fromkeys(range(1000066000, 1000066014), "HDR ASTC"),
    **dict.fromkeys((10, 17, 24, 38, 71, 78, 85, 92, 140, 142, 154, 156), "signed"),
}


def library(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError('it is compressed, which needs: pip install "vitrail[compressed]"') from None


def byte_count(format: int, width: int, height: int) -> int:
    if format in PLAIN:
        return np.dtype(PLAIN[format][0]).itemsize * len(PLAIN[format][1]) * width * height
    if format in (_PACKED_FLOATS, _SHARED_EXPONENT):
        return 4 * width * height
    if format in _BLOCKS:
        return _BLOCKS[format][0] * -(-width // 4) * -(-height // 4)
    name = f" ({_REFUSED[format]})" if format in _REFUSED else ""
    raise ValueError(
        f"its pixels are of VkFormat {format}{name}, which is not read. "
        "Save it as UASTC or R8G8B8A8_SRGB, or for HDR as R16G16B16A16_SFLOAT"
    )


def decode(format: int, data: bytes, width: int, height: int) -> NDArray[Any]:
    """(height, width, channels), from exactly as many bytes as `byte_count` gives."""
    if format in _BLOCKS:
        _, channels, decoder = _BLOCKS[format]
        if isinstance(decoder, str):
            bgra = getattr(library("texture2ddecoder"), decoder)(data, width, height)
            return np.frombuffer(bgra, np.uint8).reshape(height, width, 4)[..., [2, 1, 0, 3][:channels]]
        image = Image.frombytes(decoder[0], (width, height), data, "bcn", decoder[1], "")
        return np.atleast_3d(np.asarray(image))[..., :channels]
    if format not in PLAIN:
        return _unpacked(format, np.frombuffer(data, "<u4").reshape(height, width, 1))
    kind, order = PLAIN[format]
    values = np.frombuffer(data, kind).reshape(height, width, -1)[..., order]
    if "f" in kind:  # a half float overflows at the sun
        return np.asarray(np.nan_to_num(values), np.float32)
    return values if kind == "u1" else values / 65535


def _unpacked(format: int, words: NDArray[np.uint32]) -> NDArray[np.float32]:
    if format == _SHARED_EXPONENT:
        mantissas = (words >> np.array([0, 9, 18], np.uint32)) & 511
        return np.asarray(np.ldexp(mantissas.astype(np.float32), (words >> 27).astype(np.int32) - 24))
    # Each of the three is a half float with no sign, and with its lowest bits left off.
    halves = np.dstack([(words & 2047) << 4, (words >> 11 & 2047) << 4, words >> 22 << 5])
    return np.nan_to_num(halves.astype(np.uint16).view(np.float16)).astype(np.float32)
