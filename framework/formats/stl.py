"""STL, binary or text."""

import re

import numpy as np

from vitrail.framework.formats.blueprint import Blueprint, Node, Part, within_limit
from vitrail.framework.formats.mtl import PLAIN
from vitrail.framework.formats.text import not_numbers, statements
from vitrail.framework.graphics.geometry import make_geometry
from vitrail.framework.loading import LoadContext

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])


def read_stl(context: LoadContext, data: bytes) -> Blueprint:
    """Normals come from the corners, since many programs write zeros for them."""
    # Binary files may start with "solid" too, but any count within the limit has a byte below a tab.
    if re.match(rb"(?i)(\xef\xbb\xbf)?\s*solid", data) and min(data[80:84], default=9) >= 9:
        positions = _text_corners(data)
    elif data[:2] in (b"\xff\xfe", b"\xfe\xff") and b"s\0o\0l\0i\0d" in data[:80]:
        raise ValueError("it is UTF-16 text. Save it as UTF-8")
    else:
        count = within_limit(int.from_bytes(data[80:84], "little"), "triangles")
        if len(data) < 84 + count * _FACET.itemsize:
            raise ValueError(
                f"it is cut short: {len(data):,} bytes cannot hold a header and {count:,} triangles"
            )
        positions = np.frombuffer(data, _FACET, count, 84)["corners"].reshape(-1, 3)
    if not len(positions):
        raise ValueError("it has no triangles")
    name = context.path.stem
    return Blueprint([Node(name, parts=[Part.of(make_geometry(positions), name, PLAIN)])])


def _text_corners(data: bytes) -> np.ndarray:
    corners, is_closed = [], False
    for number, key, rest in statements(data, "it"):
        is_closed = key.startswith("endsolid") or (is_closed and key != "solid")
        if key == "vertex":
            try:
                x, y, z = map(float, rest.split())
            except ValueError:
                raise not_numbers(f"line {number}", rest, "3 numbers") from None
            corners.append((x, y, z))
    if not is_closed or len(corners) % 3:
        raise ValueError("it is cut short: it needs three vertices for each facet, and then `endsolid`")
    return np.array(corners)
