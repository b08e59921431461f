import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import AssetError, Terrain, Texture
from vitrail.framework.graphics.images import decode_image

VALUES = np.random.default_rng(1).integers(0, 65536, (9, 11, 4))
ADAM7 = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)


def png(values, is_interlaced=False):
    """Each row is stored as its difference from the row above."""
    rows = b""
    for x, y, right, down in ADAM7 if is_interlaced else [(0, 0, 1, 1)]:
        part = values[y::down, x::right].astype(">u2", order="C").view(np.uint8)
        rows += b"".join(b"\2" + row.tobytes() for row in np.diff(part, axis=0, prepend=np.uint8(0)))
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[values.shape[2]]
    header = struct.pack(">II5B", *values.shape[1::-1], 16, kind, 0, 0, is_interlaced)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def tiff(values, order, is_deflated):
    height, width, count = values.shape
    strip = (zlib.compress if is_deflated else bytes)(values.astype(order + "u2").tobytes())
    tags = {256: width, 257: height, 258: 16, 259: 8 if is_deflated else 1, 262: 2, 273: 256, 277: count}
    tags |= {278: height, 279: len(strip)} | ({338: 2} if count == 4 else {})
    start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, len(tags))
    entries = b"".join(struct.pack(order + "HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items())
    return (start + entries).ljust(256, b"\0") + strip


FILES = {
    "3.ppm": b"P6 11 9 65535\n" + VALUES[..., :3].astype(">u2").tobytes(),
    **{f"{n}{'i' * i}.png": png(VALUES[..., :n], i) for n in (1, 2, 3, 4) for i in (False, True)},
    **{
        f"{n}{name}{'z' * z}.tif": tiff(VALUES[..., :n], order, z)
        for n in (3, 4)
        for name, order in {"le": "<", "be": ">"}.items()
        for z in (False, True)
    },
}


@pytest.mark.parametrize("name", FILES)
def test_a_heightmap_keeps_its_16_bits(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])

    assert np.abs(Terrain(path, height=65535).heights - VALUES[..., 0]).max() < 0.01


def test_a_texture_of_data_keeps_them_and_one_of_colours_takes_bytes(tmp_path):
    (path := tmp_path / "a.png").write_bytes(FILES["4.png"])

    assert np.abs(Texture.load(path, srgb=False).read() * 65535 - VALUES).max() < 0.01
    assert (Texture.load(path).read() == VALUES >> 8).all()


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")  # Pillow's, of damaged tags
@given(st.sampled_from(list(FILES.values())), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused(data, place, value):
    damaged = bytearray(data)
    damaged[place % len(data)] = value

    with suppress(AssetError):
        assert decode_image(bytes(damaged), "it", lambda _: None, deep=True).size
