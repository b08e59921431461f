"""Builds PLY, STL and Radiance files in code."""

import struct

import numpy as np

HOUSE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (0, 2, 0)]
FACES = [(0, 1, 2, 3), (3, 2, 4)]


def ply(form, faces=FACES):
    lines = ["ply", f"format {form} 1.0", "comment a house", f"element vertex {len(HOUSE)}"]
    lines += [f"property float {name}" for name in "xyz"] + [
        f"property uchar {n}" for n in ("red", "green", "blue")
    ]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header", ""]
    rows = [("3f3B", (*point, 255, 0, 0)) for point in HOUSE] + [
        (f"B{len(face)}i", (len(face), *face)) for face in faces
    ]
    if form == "ascii":
        return "\r\n".join(lines[:-1] + [" ".join(map(str, values)) for _, values in rows]).encode()
    order = "<" if "little" in form else ">"
    return "\n".join(lines).encode() + b"".join(
        struct.pack(order + layout, *values) for layout, values in rows
    )


def stl(binary):
    triangles = np.array(HOUSE, "<f4")[[(0, 1, 2), (0, 2, 3), (3, 2, 4)],]
    if binary:
        return (
            b"solid, as some programs write".ljust(80)
            + struct.pack("<I", 3)
            + b"".join(bytes(12) + each.tobytes() + bytes(2) for each in triangles)
        )
    loops = ("".join(f"  vertex {x:e} {y:e} {z:e}\n" for x, y, z in each) for each in triangles)
    return (
        "solid house\n"
        + "".join(f"facet normal 0 0 0\n outer loop\n{each} endloop\nendfacet\n" for each in loops)
        + "endsolid\n"
    ).encode()


def radiance(packed, size="-Y 2 +X 8"):
    """A row of about (1000, 500, 0) above one whose red rises."""
    rows = [[(250, 125, 0, 138)] * 8, [(128 + x, 0, 0, 128) for x in range(8)]]
    body = bytes(np.array(rows, "u1"))
    if packed:
        body = bytes([2, 2, 0, 8, 136, 250, 136, 125, 136, 0, 136, 138])
        body += bytes([2, 2, 0, 8, 8, *range(128, 136), 136, 0, 136, 0, 136, 128])
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n".encode() + body
