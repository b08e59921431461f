"""Writes small maps and sheets."""

import json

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
