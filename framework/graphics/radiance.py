"""Radiance .hdr pictures, which Pillow cannot open."""

import re
from collections.abc import Callable

import numpy as np

from vitrail.framework.math.matrices import Floats

_SIZE = re.compile(rb"\n\r?\n([-+])([XY]) (\d{1,9}) ([-+])([XY]) (\d{1,9})\r?\n")
_MAX_HEADER = 65536


def decode_radiance(data: bytes, allow: Callable[[int, int], None]) -> Floats:
    """Linear light, as (height, width, 3). `allow` may refuse the size. A bad file raises ValueError."""
    found = _SIZE.search(data, 0, _MAX_HEADER)
    if found is None or found[2] == found[5]:
        raise ValueError("its header gives no size")
    if b"FORMAT=32-bit_rle_xyze" in data[: found.start()]:
        raise ValueError("it holds XYZ, and only RGB is supported")
    lines, length = int(found[3]), int(found[6])
    allow(length, lines)
    texels, at = bytearray(), found.end()
    for _ in range(lines):
        line, at = _scanline(data, at, length, bytes(texels[-3 * length - 1 :: length]))
        texels += line
    *color, exponent = np.frombuffer(texels, np.uint8).reshape(lines, 4, length).swapaxes(0, 1)
    # A byte stands for the middle of its step. EXPOSURE lines are left alone, as other programs leave them.
    step = np.ldexp(np.float32(exponent > 0), exponent.astype(np.int32) - 136)
    pixels: Floats = np.stack([(channel + np.float32(0.5)) * step for channel in color], axis=-1)
    signs = {found[2]: found[1], found[5]: found[4]}
    pixels = pixels if found[2] == b"Y" else pixels.swapaxes(0, 1)
    return pixels[:: 1 if signs[b"Y"] == b"-" else -1, :: 1 if signs[b"X"] == b"+" else -1]


def _scanline(data: bytes, at: int, length: int, previous: bytes) -> tuple[bytes | bytearray, int]:
    """One line as four planes of bytes, and where the next starts. `previous` is the pixel before it."""
    if not 8 <= length < 32768 or data[at : at + 4] != bytes((2, 2, *divmod(length, 256))):
        return _old_scanline(data, at, length, previous)
    line, wanted = bytearray(), 4 * length
    at += 4
    while len(line) < wanted and at < len(data) and (count := data[at]):
        if count > 128:
            line += data[at + 1 : at + 2] * (count - 128)
            at += 2
        else:
            line += data[at + 1 : at + 1 + count]
            at += 1 + count
    if len(line) != wanted:
        raise ValueError("it is cut short or damaged")
    return line, at


def _old_scanline(data: bytes, at: int, length: int, previous: bytes) -> tuple[bytes, int]:
    """Whole pixels, among which (1, 1, 1, n) repeats the one before it n times.

    Such markers in a row are the digits of one count in base 256, from the lowest.
    """
    records = np.frombuffer(data, np.uint8, min(length, (len(data) - at) // 4) * 4, at).reshape(-1, 4)
    is_marker = (records[:, 0] == 1) & (records[:, 1] == 1) & (records[:, 2] == 1)
    if len(records) == length and not is_marker.any():
        return records.T.tobytes(), at + 4 * length
    places = np.arange(len(records))
    repeated = np.maximum.accumulate(np.where(is_marker, -1, places))  # -1 stands for `previous`
    digits = (places - repeated - 1).clip(0, 3)
    counts = np.where(is_marker, records[:, 3].astype(np.int64) << 8 * digits, 1)
    used = int(np.searchsorted(np.cumsum(counts), length)) + 1
    if counts[:used].sum() != length or (is_marker[0] and not previous):
        raise ValueError("it is cut short or damaged")
    pixels = np.frombuffer(records[:used].tobytes() + previous, np.uint8).reshape(-1, 4)
    return pixels[np.repeat(repeated[:used], counts[:used])].T.tobytes(), at + 4 * used
