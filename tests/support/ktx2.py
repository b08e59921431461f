"""Writes KTX2 files. Those in ktx2_files are QUARTERS, as Basis Universal's encoder wrote them."""

import struct
import zlib
from pathlib import Path

import numpy as np

try:
    from compression import zstd
except ImportError:
    from backports import zstd

ENCODED = {path.stem: path.read_bytes() for path in sorted((Path(__file__).parent / "ktx2_files").iterdir())}
QUARTERS = (
    np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (128,) * 4]]).repeat(8, 0).repeat(8, 1)
)
ASTC, UASTC = 162, 166


def ktx2(format, size, level, scheme=0, model=1, channel=0, linear=False, flags=0, primaries=1, **more):
    """`more` has `depth`, `layers` and `faces`, and the metadata."""
    level = bytes(level)
    stored = {2: zstd.compress, 3: zlib.compress}.get(scheme, bytes)(level)
    shape = *size, more.pop("depth", 0), more.pop("layers", 0), more.pop("faces", 1)
    descriptor = struct.pack("<IIHH4B", 44, 0, 2, 40, model, primaries, 1 if linear else 2, flags)
    descriptor += struct.pack("<4B8BHBB4BII", 3, 3, 0, 0, 16, *[0] * 7, 0, 127, channel, *[0] * 5, 2**32 - 1)
    entries = [f"{key}\0{value}\0".encode() for key, value in sorted(more.items())]
    metadata = b"".join(struct.pack("<I", len(each)) + each + bytes(-len(each) % 4) for each in entries)
    padding = bytes(-(148 + len(metadata)) % 16)
    places = 104, 44, 148 * bool(metadata), len(metadata), 0, 0, 148 + len(metadata + padding)
    header = struct.pack("<13I5Q", format, 1, *shape, 1, scheme, *places, len(stored), len(level))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + descriptor + metadata + padding + stored


def uastc_block(*rgba):
    """Of one colour, which is mode 8."""
    return (0x17 | int.from_bytes(bytes(rgba), "little") << 5).to_bytes(16, "little")
