"""Writes small maps and sheets."""

import json
import struct
import zlib

import numpy as np
from gltf import image_bytes
from scenes import BLUE, GREEN, RED, WHITE

YELLOW, CYAN = (255, 255, 0), (0, 255, 255)
# Tiles of 4×4 pixels: one with a colour in each corner, a yellow one, and a cyan one.
CORNERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(2, axis=0).repeat(2, axis=1)
SHEET = image_bytes(np.hstack([CORNERS, np.full_like(CORNERS, YELLOW), np.full_like(CORNERS, CYAN)]))


def tileset(more="", first='firstgid="1"'):
    return (
        f'<tileset {first} name="t" tilewidth="4" tileheight="4"><image source="sheet.png"/>{more}</tileset>'
    )


def layer(rows, name="ground", options="", more=""):
    cells = ",\n".join(",".join(map(str, each)) for each in rows)
    return f'<layer name="{name}" width="{len(rows[0])}" height="{len(rows)}" {options}>{more}<data encoding="csv">\n{cells}\n</data></layer>'


def tmx(*parts, tiles=None, options='orientation="orthogonal"'):
    inside = "".join([tileset() if tiles is None else tiles, *parts])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<map width="4" height="4" tilewidth="4" tileheight="4" {options}>{inside}</map>'


def tmj(*layers, **options):
    tiles = {"firstgid": 1, "tilewidth": 4, "tileheight": 4, "image": "sheet.png"}
    return json.dumps(
        {"width": 4, "height": 4, "tilewidth": 4, "tileheight": 4, "tilesets": [tiles], "layers": layers}
        | options
    )


def ldtk():
    """Two levels in a row. Each has a wall and a ladder, a flipped tile over a yellow one, and a hero."""
    common = {"__cWid": 2, "__cHei": 1, "__gridSize": 4, "layerDefUid": 1}
    tiles = [{"px": [0, 0], "t": 1}, {"px": [0, 0], "t": 0, "f": 1}, {"px": [4, 0], "t": 2, "a": 0.5}]
    fields = [{"__identifier": "route", "__type": "Array<Point>", "__value": [{"cx": 1, "cy": 0}]}]
    hero = {
        "__identifier": "Hero",
        "__pivot": [0.5, 1],
        "px": [2, 4],
        "width": 4,
        "height": 4,
        "fieldInstances": fields,
    }
    layers = [
        common | {"__identifier": "Things", "entityInstances": [hero]},
        common
        | {"__identifier": "Walls", "__tilesetDefUid": 7, "intGridCsv": [1, 2], "autoLayerTiles": tiles},
    ]
    levels = [
        {"identifier": each, "worldX": -1, "worldY": -1, "pxWid": 8, "pxHei": 4, "layerInstances": layers}
        for each in ("One", "Two")
    ]
    kinds = [
        {
            "uid": 1,
            "intGridValues": [{"value": 1, "identifier": "wall"}, {"value": 2, "identifier": "ladder"}],
        }
    ]
    definitions = {"layers": kinds, "tilesets": [{"uid": 7, "tileGridSize": 4, "relPath": "sheet.png"}]}
    return json.dumps(
        {"defaultGridSize": 4, "worldLayout": "LinearHorizontal", "defs": definitions, "levels": levels}
    )


def aseprite(as_list=True, **tag):
    """The last frame was trimmed to the bottom left of its canvas."""
    whole = {"sourceSize": {"w": 4, "h": 4}}
    frames = [
        whole | {"frame": {"x": 4 * n, "y": 0, "w": 4, "h": 4}, "duration": 100 * (n + 1)} for n in range(3)
    ]
    frames[2] |= {
        "frame": {"x": 8, "y": 0, "w": 2, "h": 2},
        "spriteSourceSize": {"x": 0, "y": 2, "w": 2, "h": 2},
    }
    meta = {"image": "sheet.png", "frameTags": [{"name": "run", "from": 0, "to": 2} | tag]}
    return json.dumps(
        {"frames": frames if as_list else {f"a {9 + n}": each for n, each in enumerate(frames)}, "meta": meta}
    )


def chunk(kind, layout, *values, name=None, tail=b""):
    body = struct.pack(f"<{layout}", *values)
    body += b"" if name is None else struct.pack("<H", len(name.encode())) + name.encode()
    return struct.pack("<IH", len(body + tail) + 6, kind) + body + tail


def ase_layer(flags=1, kind=0, level=0, mode=0, opacity=255):
    return chunk(
        0x2004, "HHH4xHB3x", flags, kind, level, mode, opacity, name="L", tail=bytes(4 * (kind == 2))
    )


def ase_cel(pixels, layer=0, x=0, y=0, opacity=255, z=0, raw=False):
    data, size = np.array(pixels, np.uint8).tobytes(), np.shape(pixels)[1::-1]
    tail = data if raw else zlib.compress(data)
    return chunk(0x2005, "HhhBHh5xHH", layer, x, y, opacity, 0 if raw else 2, z, *size, tail=tail)


def ase_tags(*tags):
    """Each is a name, its first and last frames, a direction and a count of repeats."""
    listed = b"".join(chunk(0, "HHBH10x", *values, name=name)[6:] for name, *values in tags)
    return chunk(0x2018, "H8x", len(tags), tail=listed)


def ase_tiles(tiles, codes, layer=0):
    """A tileset, and a cel of its tiles."""
    packed, masks = zlib.compress(np.array(tiles, np.uint8).tobytes()), (2**29 - 1, 2**31, 2**30, 2**29)
    head = 0, 6, len(tiles), *np.shape(tiles)[2:0:-1]
    cells = zlib.compress(np.array(codes, "<u4").tobytes())
    return [
        chunk(0x2023, "IIIHH16x", *head, name="T", tail=struct.pack("<I", len(packed)) + packed),
        chunk(
            0x2005, "HhhBHh5xHHH4I10x", layer, 0, 0, 255, 3, 0, *np.shape(codes)[::-1], 32, *masks, tail=cells
        ),
    ]


def ase(*frames, size=(2, 1), bits=32, flags=1, clear=0):
    """An .aseprite file. Each frame is a list of chunks, and lasts a tenth of a second more than the last."""
    body = b"".join(
        struct.pack("<IHHH2xI", sum(map(len, each)) + 16, 0xF1FA, 0, 100 * (n % 9 + 1), len(each))
        + b"".join(each)
        for n, each in enumerate(frames)
    )
    head = struct.pack("<IHHHHHIH8xB", len(body) + 128, 0xA5E0, len(frames), *size, bits, flags, 100, clear)
    return head.ljust(128, b"\0") + body
