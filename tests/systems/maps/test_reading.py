import base64
import gzip
import os
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from mapfiles import layer, ldtk, tileset, tmj, tmx

from vitrail import (
    ArgumentError,
    AssetError,
    Color,
    MapObject,
    Sprite,
    TileLayer,
    Transform,
    load_asset,
    load_map,
    raycast,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(os.environ.get("VITRAIL_SAMPLES", "")).absolute() / "maps"
GIDS = np.array([[1, 0], [3, 2]], "<u4")


def packed(compression, compress, cells=GIDS):
    text = base64.b64encode(compress(cells.tobytes())).decode()
    return tmx(
        f'<layer name="ground" width="2" height="2"><data encoding="base64" {compression}>\n {text}\n</data></layer>'
    )


def part(world, name, kind):
    return world.get(world.find(name), kind)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (tmx(layer(GIDS)), "a.tmx"),
        (tmx(layer(GIDS)).replace("UTF-8", "UTF-16").encode("utf-16"), "a.tmx"),
        (packed("", bytes), "a.tmx"),
        (packed('compression="zlib"', zlib.compress), "a.tmx"),
        (packed('compression="gzip"', lambda data: gzip.compress(data, mtime=0)), "a.tmx"),
        (packed('compression="zstd"', zstd.compress), "a.tmx"),
        (
            tmx(
                '<layer name="ground" width="2" height="2"><data><tile gid="1"/><tile/><tile gid="3"/><tile gid="2"/></data></layer>'
            ),
            "a.tmx",
        ),
        (tmx(layer(GIDS), tiles='<tileset firstgid="1" source="t.tsx"/>'), "a.tmx"),
        (
            tmj(
                {"type": "tilelayer", "name": "ground", "width": 2, "height": 2, "data": [1, 0, 3, 2]}
            ).encode("utf-8-sig"),
            "a.tmj",
        ),
    ],
    ids=["csv", "utf-16", "base64", "zlib", "gzip", "zstd", "tags", "external", "json"],
)
def test_every_way_of_storing_tiles_gives_the_same(world, load, tmp_path, text, name):
    (level := load(text, name, t_tsx=tileset(first=""))).spawn(world)

    ground = part(world, "ground", TileLayer)
    assert [ground[column, row] for row in range(2) for column in range(3)] == [0, None, None, 2, 1, None]
    assert level.size == (4, 4) and load_asset(tmp_path / name) is level


def test_an_infinite_map_has_tiles_left_of_its_origin(world, load):
    chunk = '<chunk x="-16" y="32" width="2" height="1">0,2</chunk>'
    load(
        tmx(f'<layer name="ground"><data encoding="csv">{chunk}</data></layer>', options='infinite="1"')
    ).spawn(world)

    ground = part(world, "ground", TileLayer)
    assert ground.cell_at((-14.5, -32.5)) == (-15, 32) and ground[-15, 32] == 1


def test_objects_have_their_places_shapes_and_properties(world, load):
    properties = """<properties><property name="hp" type="int" value="3"/><property name="says">a &lt;b&gt;
c</property><property name="tint" type="color" value="#80ff0000"/><property name="loot" type="class">
<properties><property name="rare" type="bool" value="true"/></properties></property></properties>"""
    objects = f"""<object id="5" name="chest" class="box" x="4" y="4" width="8" height="4" rotation="90">{properties}</object>
<object name="route" x="8" y="0"><polyline points="0,0 4,8"/></object>
<object name="coin" template="c.tx" x="0" y="8"><properties><property name="worth" type="int" value="9"/></properties></object>"""
    template = """<template><tileset firstgid="1" source="t.tsx"/><object type="coin" gid="2147483650" width="8" height="4">
<properties><property name="worth" type="int" value="1"/><property name="spin" type="float" value="2"/></properties></object></template>"""
    text = tmx(
        f'<group offsetx="4" opacity="0.5"><objectgroup name="things" offsety="4">{objects}</objectgroup></group>'
    )

    load(text, c_tx=template, t_tsx=tileset(first="")).spawn(world)

    chest, route, coin = (part(world, name, MapObject) for name in ("chest", "route", "coin"))
    assert (chest.id, chest.type, chest.shape, chest.size) == (5, "box", "rectangle", (2, 1))
    assert chest.properties == {
        "hp": 3,
        "says": "a <b>\nc",
        "tint": Color("#ff000080"),
        "loot": {"rare": True},
    }
    assert (route.points, coin.type, coin.properties) == ([(0, 0), (1, -2)], "coin", {"worth": 9, "spin": 2})
    places = [part(world, name, Transform).world_position[:2] for name in ("chest", "route", "coin")]
    assert np.array(places) == pytest.approx(np.array([(1.5, -3), (3, -1), (2, -2.5)]))
    sprite = part(world, "coin", Sprite)
    assert (sprite.frame, sprite.flip, sprite.color.a, part(world, "coin", Transform).scale) == (
        1,
        True,
        0.5,
        (2, 1, 1),
    )


def test_ldtk_has_levels_values_and_entities(world, load):
    project = load(ldtk(), "a.ldtk")
    project.spawn(world, solid="wall")

    walls, hero = part(world, "Walls", TileLayer), world.find("Hero", world.find("Two"))
    assert (project.levels, project.size, walls[1, 0], walls.properties_at(1, 0)) == (
        ("One", "Two"),
        (4, 1),
        2,
        {"type": "ladder"},
    )
    assert world.get(hero, Transform).world_position == (2.5, -0.5, 0) and world.get(
        hero, MapObject
    ).properties == {"route": [(1.5, -0.5)]}
    assert [raycast(world, (x, 5, 0), (0, -1, 0)) is not None for x in (0.5, 1.5, 2.5)] == [True, False, True]
    assert world.get(world.find("Hero", project.spawn(world, level="Two")), Transform).world_position.x == 0.5


def test_a_wrong_name_spawns_nothing_and_an_option_may_be_written_as_text(world, load):
    level = load(tmx(layer(GIDS, more='<properties><property name="order" value="5"/></properties>')))

    with pytest.raises(ArgumentError, match=r"'grund'.*'ground'"):
        level.spawn(world, solid="grund")
    assert len(world) == 0 and level.properties("ground") == {"order": 5}


BAD = {
    "orientation is 'round', and not one of": tmx(options='orientation="round"'),
    "cannot be 4×4 with sides of 9": tmx(options='orientation="hexagonal" hexsidelength="9"'),
    "skew flattens each cell": tmx(options='orientation="oblique" skewx="4" skewy="4"'),
    "XML entity": '<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><map>&b;</map>',
    "nested deeper than the limit of 32": tmx("<group>" * 50_000 + "</group>" * 50_000),
    "1,000,006 tags": tmx("<a/>" * 1_000_000),
    "cells.*limit": tmx('<layer width="99999" height="99999"><data/></layer>'),
    "layers.*limit": tmx("<objectgroup/>" * 401),
    "does not hold the 4 tiles": packed('compression="zlib"', zlib.compress, np.zeros(10**7, "<u4")),
    "compressed with lzma": packed('compression="lzma"', bytes),
    "not hold the 4 tiles": packed('compression="zstd"', zstd.compress, np.zeros(10**7, "<u4")),
    "hold the 4 tiles": packed('compression="zstd"', bytes),
    "'ground' has the tile 9": tmx(layer([[9]])),
    "needs 'gone.png', which is missing": tmx().replace("sheet", "gone"),
    "needs t.tsx, and it is not valid XML": tmx(tiles='<tileset firstgid="1" source="t.tsx"/>'),
    "not valid XML.*line 2": tmx()[:-4],
    "not a map, but a tileset": tileset(),
    "'ground', the property order is wrong": tmx(
        layer(GIDS, more='<properties><property name="order" value="top"/></properties>')
    ),
    "tilesets.*limit": tmx(tiles=tileset() * 1025),
    "tileheight": tmx().replace('tileheight="4"', 'tileheight="0"'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_map_is_refused_with_its_name_and_the_cause(load, cause):
    with pytest.raises(AssetError, match=f"a.tmx cannot be loaded: .*{cause}"):
        load(BAD[cause], t_tsx="<tileset")


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="VITRAIL_SAMPLES has no folder maps.")
@pytest.mark.parametrize(
    ("name", "size", "objects"),
    [
        ("tiled/orthogonal-outside.tmx", (45, 31), 29),
        ("tiled/forest/forest.tmx", (40, 16), 13),
        ("tiled/sticker-knight/map/sandbox.tmx", (79, 45), 114),
        ("ldtk/SeparateLevelFiles.ldtk", (45, 15), 0),
        ("ldtk/Typical_2D_platformer_example.ldtk", (72, 37), 15),
        ("ldtk-aseprite/WorldMap_Free_layout.ldtk", (62, 22), 26),
        ("tiled-projections/isometric_grass_and_water.tmx", (50, 25), 0),
        ("tiled-projections/hexagonal-mini.tmx", (287 / 12, 183 / 12), 0),
    ],
)
def test_public_maps(app, name, size, objects):
    (level := load_map(SAMPLES / name)).spawn(app.world)
    app.step()

    assert (level.size, len(list(app.world.query(MapObject)))) == (size, objects)
