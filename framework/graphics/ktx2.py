"""Reads Khronos's KTX 2.0 textures. The largest level of the first image is decoded to plain pixels.

OpenGL 4.1 promises no compressed colour format, and a Texture of plain pixels can be read and edited like any
other.
"""

import struct
import sys
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics import texel_formats

MAX_LEVEL_BYTES = 2**30  # of the largest level, with all its faces and layers, once it is inflated
_MAX_METADATA = 2**20
_IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
_NOT_DEFLATED, _ZSTANDARD, _ZLIB = 0, 2, 3
_ETC1S, _UASTC = 163, 166  # colour models
# By the colour model, and the channels that the descriptor's samples name: where red and green were put.
_TWO_CHANNELS = {(_ETC1S, 3, 4): [0, 3], (_UASTC, 5): [0, 3], (_UASTC, 6): [0, 1]}


class _Header(NamedTuple):
    format: int  # Vulkan's number for it, or 0 for Basis Universal
    type_size: int
    width: int
    height: int
    depth: int
    layers: int
    faces: int
    levels: int
    scheme: int  # of supercompression
    descriptor_at: int
    descriptor_size: int
    metadata_at: int
    metadata_size: int
    global_at: int
    global_size: int
    level_at: int
    level_size: int
    inflated_size: int


class _Descriptor(NamedTuple):
    model: int
    primaries: int
    is_linear: bool
    is_premultiplied: bool
    channels: tuple[int, ...]


def is_ktx2(data: bytes) -> bool:
    return data.startswith(_IDENTIFIER)


def says_linear(data: bytes) -> bool:
    """Whether a file that has been decoded declares that its values are not sRGB."""
    return _descriptor(data, _header(data)).is_linear


def decode_ktx2(
    data: bytes, allow: Callable[[int, int], None], warn: Callable[[str], None], upright: bool
) -> NDArray[Any]:
    """(height, width, 4): bytes, float64 for 16-bit fractions, or float32 for light of any strength."""
    header = _header(data)
    allow(header.width, height := max(header.height, 1))
    descriptor, metadata = _descriptor(data, header), _metadata(data, header)
    if max(header.inflated_size, header.level_size) > MAX_LEVEL_BYTES:
        raise ValueError(f"its largest level is past the limit of {MAX_LEVEL_BYTES >> 30} GiB")
    level = _part(data, header.level_at, header.level_size)
    if header.format == 0 or header.format in texel_formats.ASTC:
        pixels: NDArray[Any] = texel_formats.library("opengl_basisu").open(data).transcode("rgba8").data
        if pair := _TWO_CHANNELS.get((descriptor.model, *descriptor.channels)):
            pixels = pixels[..., pair]
    else:
        size = texel_formats.byte_count(header.format, header.width, height)
        pixels = texel_formats.decode(header.format, _inflated(level, header, size), header.width, height)
    is_normal_map = pixels.shape[2] == 2 and header.format not in texel_formats.PLAIN
    pixels = _rgba(_with_z(pixels) if is_normal_map else pixels, metadata.get(b"KTXswizzle"))
    if descriptor.is_premultiplied:
        pixels = _straight(pixels)
    if upright:
        ways = metadata.get(b"KTXorientation", "rd")  # in which its rows and its columns run
        pixels = pixels[:: -1 if "u" in ways else 1, :: -1 if "l" in ways else 1]
    counts = {"face": header.faces, "layer": header.layers, "slice": header.depth}
    left_out = [f"all but the first {name} of {count:,}" for name, count in counts.items() if count > 1]
    if descriptor.primaries > 1:
        left_out.append("its colour primaries, which are not sRGB's")
    if left_out:
        warn(f"these are left out: {'; '.join(left_out)}.")
    return pixels


def _part(data: bytes, start: int, size: int) -> memoryview:
    if start + size > len(data):
        raise ValueError("it is cut short")
    return memoryview(data)[start : start + size]


def _header(data: bytes) -> _Header:
    return _Header(*struct.unpack("<13I5Q", _part(data, len(_IDENTIFIER), 92)))


def _descriptor(data: bytes, header: _Header) -> _Descriptor:
    if len(block := _part(data, header.descriptor_at, header.descriptor_size)) < 28:
        raise ValueError("it has no data format descriptor")
    model, primaries, transfer, flags = block[12:16]
    samples = block[28 : 4 + int.from_bytes(block[10:12], "little")]
    channels = tuple(each & 15 for each in samples[3::16])
    return _Descriptor(model, primaries, transfer == 1, bool(flags & 1), channels)


def _metadata(data: bytes, header: _Header) -> dict[bytes, str]:
    if header.metadata_size > _MAX_METADATA:
        raise ValueError(f"its metadata is past the limit of {_MAX_METADATA >> 20} MiB")
    rest, found = _part(data, header.metadata_at, header.metadata_size), {}
    while size := int.from_bytes(rest[:4], "little"):
        key, _, value = bytes(rest[4 : 4 + size]).partition(b"\0")
        found[key], rest = value.rstrip(b"\0").decode("latin-1"), rest[4 + size + -size % 4 :]
    return found


def _inflated(level: memoryview, header: _Header, size: int) -> bytes:
    """The level's first `size` bytes. No more are made, whatever the stream holds."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    if header.scheme == _NOT_DEFLATED:
        found = bytes(level[:size])
    elif header.scheme in (_ZSTANDARD, _ZLIB):
        stream = zstd.ZstdDecompressor() if header.scheme == _ZSTANDARD else zlib.decompressobj()
        found = stream.decompress(level, size)
    else:
        raise ValueError(f"its supercompression, scheme {header.scheme}, is not Zstandard or zlib")
    if len(found) < size:
        raise ValueError("it is cut short")
    return found


def _with_z(pair: NDArray[Any]) -> NDArray[Any]:
    """Two channels are compressed by themselves to hold a normal's X and Y, from which its Z follows."""
    squares = (np.linspace(-1, 1, 256) ** 2).astype(np.float32)
    blue = np.rint(127.5 + 127.5 * np.sqrt(np.maximum(1 - squares[:, None] - squares, 0))).astype(np.uint8)
    return np.dstack([pair, blue[pair[..., 0], pair[..., 1]]])


def _rgba(pixels: NDArray[Any], swizzle: str | None) -> NDArray[Any]:
    """With no swizzle, one channel is grey."""
    count = pixels.shape[2]
    swizzle = swizzle or ("rrr1" if count == 1 else "rgba")
    if len(swizzle) != 4 or swizzle.strip("rgba01"):
        raise ValueError(f"its KTXswizzle is {swizzle[:20]!r}, and not four of r, g, b, a, 0 and 1")
    if count == 4 and swizzle == "rgba":
        return pixels
    white = 255 if pixels.dtype == np.uint8 else 1
    sources: dict[str, Any] = {"g": 0, "b": 0, "a": white, "0": 0, "1": white}
    sources |= {name: pixels[..., number] for number, name in enumerate("rgba"[:count])}
    result = np.empty((*pixels.shape[:2], 4), pixels.dtype)
    for number, name in enumerate(swizzle):
        result[..., number] = sources[name]
    return result


def _straight(pixels: NDArray[Any]) -> NDArray[Any]:
    white, result = 255 if pixels.dtype == np.uint8 else 1, pixels.copy()
    color = pixels[..., :3] / np.maximum(pixels[..., 3:] / np.float32(white), 1e-6)
    if pixels.dtype != np.float32:
        color = color.clip(0, white)
    result[..., :3] = np.rint(color) if pixels.dtype == np.uint8 else color
    return result
