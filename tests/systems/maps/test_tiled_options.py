"""Classes, blend modes, and the rest of what Tiled has besides tiles."""

import base64
import json

import numpy as np
import pytest
from gltf import image_bytes
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import SHEET, layer, tileset, tmj, tmx
from scenes import at, flat_camera, near, picture

from vitrail import (
    AssetError,
    Color,
    ForwardPipeline,
    MapObject,
    Sprite,
    TileLayer,
    Transform,
    VitrailWarning,
    load_map,
    load_scene,
    raycast,
    save_scene,
)


def member(name, kind, value, of=""):
    return {"name": name, "type": kind, "value": value, "propertyType": of}


def project(folders=(".",), **classes):
    kinds = [{"name": name, "type": "class", "members": members} for name, members in classes.items()]
    return json.dumps({"folders": folders, "propertyTypes": [{"name": "Mood", "values": ["a"]}, *kinds]})


PROJECT = project(
    Loot=[member("gold", "int", 1), member("tint", "color", "#ffff0000"), member("rare", "bool", False)],
    Mob=[member("hp", "int", 5), member("speed", "float", 2), member("loot", "class", {"gold": 3}, "Loot")],
    Floor=[member("solid", "bool", True)],
)
LOOT = {"gold": 3, "tint": Color("red"), "rare": False}


def properties(world, name):
    return world.get(world.find(name), MapObject).properties


def test_a_classs_defaults_lie_under_a_tiles_properties_and_an_objects(world, load):
    tile = (
        '<tile id="0" type="Mob"><properties><property name="hp" type="int" value="7"/></properties></tile>'
    )
    loot = '<properties><property name="rare" type="bool" value="true"/></properties>'
    loot = (
        f'<properties><property name="loot" type="class" propertytype="Loot">{loot}</property></properties>'
    )
    things = f'<object name="it" type="Mob">{loot}</object><object name="b" gid="1"/><object name="c" gid="1" type="Floor"/>'
    text = tmx(
        layer([[1]], options='class="Floor"'),
        f"<objectgroup>{things}</objectgroup>",
        tiles=tileset(tile),
        options='class="Loot"',
    )

    (level := load(text, **{"game.tiled-project": PROJECT})).spawn(world)

    ground = world.get(world.find("ground"), TileLayer)
    assert properties(world, "it") == {
        "hp": 5,
        "speed": 2,
        "loot": LOOT | {"rare": True},
    }
    assert properties(world, "b") == {"hp": 7, "speed": 2, "loot": LOOT}
    assert properties(world, "c") == {"hp": 7, "solid": True}
    assert ground.properties_at(0, 0) == {"type": "Mob"} | properties(world, "b") and ground.solid is True
    assert level.properties()["gold"] == 1


def test_the_project_is_the_nearest_above_that_has_the_map_and_types_its_json(world, load, tmp_path):
    (folder := tmp_path / "art" / "maps").mkdir(parents=True)
    (tmp_path / "game.tiled-project").write_text(PROJECT)
    (tmp_path / "art" / "other.tiled-project").write_text(project(["icons"], Loot=[]))
    given = {"name": "loot", "type": "class", "propertytype": "Loot", "value": {"tint": "#ff0000ff"}}
    (folder / "a.tmj").write_text(tmj(properties=[given], tilesets=[]))
    assert load_map(folder / "a.tmj").properties()["loot"] == {
        "gold": 1,
        "tint": Color("blue"),
        "rare": False,
    }

    (tmp_path / "game.tiled-project").write_text(project(Loot=[]))
    assert load_map(folder / "a.tmj").properties()["loot"] == {"tint": "#ff0000ff"}


def test_an_older_project_has_its_classes_in_a_file_of_object_types(world, load):
    types = '<objecttypes><objecttype name="Mob"><property name="hp" type="int" default="4"/><property name="x" type="int"/></objecttype></objecttypes>'
    files = {"a.tiled-project": '{"objectTypesFile": "types.xml"}', "types_xml": types}
    load(tmx('<objectgroup><object name="it" type="Mob"/></objectgroup>'), **files).spawn(world)

    assert properties(world, "it") == {"hp": 4}


DOUBLING = {f"C{n}": [member(name, "class", {}, f"C{n + 1}") for name in "ab"] for n in range(25)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (project(C0=[member("a", "class", {}, "C0")]), "nested deeper than the limit"),
        (project(**DOUBLING), "values from classes, and the limit is 1,000,000"),
        ("{", "needs a.tiled-project, and it is not valid JSON"),
        ('{"propertyTypes": 3}', "needs a.tiled-project.*propertyTypes"),
    ],
    ids=["circle", "doubling", "syntax", "shape"],
)
def test_a_bad_project_is_refused(load, text, cause):
    with pytest.raises(AssetError, match=cause):
        load(tmx(options='class="C0"'), **{"a.tiled-project": text})


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from places(child) if isinstance(child, dict | list) else ()


@pytest.mark.filterwarnings("ignore::vitrail.VitrailWarning")
@settings(max_examples=80)
@given(data=st.data())
def test_a_changed_project_loads_or_is_refused(tmp_path_factory, data):
    owner, key = (listed := list(places(tree := json.loads(PROJECT))))[
        data.draw(st.integers(0, len(listed) - 1))
    ]
    owner[key] = data.draw(
        st.sampled_from([None, -1, 1e300, "", "\0", "Mob", "class", "list", [], [0], {}, {"a": {}}])
    )
    ((folder := tmp_path_factory.mktemp("changed")) / "a.tiled-project").write_text(json.dumps(tree))
    (folder / "a.tmx").write_text(tmx(tiles="", options='class="Mob"'))

    try:
        assert len(load_map(folder / "a.tmx").properties()) <= 3
    except AssetError as error:
        assert "a.tmx" in str(error)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (layer([[1]], options='mode="dissolve"') * 2, "blend mode 'dissolve'"),
        (
            '<objectgroup><object name="it"><text/></object><object id="4"><text/></object></objectgroup>',
            "not drawn: 'it', 4",
        ),
        (
            '<properties><property name="a" type="class" propertytype="Loot"/></properties>',
            "class 'Loot' is in no",
        ),
    ],
    ids=["mode", "text", "class"],
)
def test_what_is_left_out_gets_one_warning(load, part, words):
    with pytest.warns(VitrailWarning, match=words) as said:
        load(tmx(part))
    assert len(said) == 1


def test_capsules_opacity_embedded_images_and_a_tilesets_properties(world, load):
    things = '<object name="it" type="pill" width="12" height="4"><capsule/></object><object name="b" gid="1" opacity="0.5"/>'
    image = f'<image format="png"><data encoding="base64">\n{base64.b64encode(SHEET).decode()}</data></image>'
    tiles = tileset('<properties><property name="by" value="me"/></properties>').replace(
        '<image source="sheet.png"/>', image
    )

    (level := load(tmx(f'<objectgroup opacity="0.5">{things}</objectgroup>', tiles=tiles))).spawn(
        world, solid="pill"
    )

    tops = [raycast(world, (x, 5, 0), (0, -1, 0)).point.y for x in (0.25, 0.6, 2.4)]
    assert tops == pytest.approx([0.75**0.5 / 2 - 0.5, 0, 0], abs=1e-3)
    assert world.get(world.find("it"), MapObject).shape == "capsule" and level.properties("t") == {"by": "me"}
    assert world.get(world.find("b"), Sprite).color.a == 0.25


UNDER, OVER = (0.2, 0.4, 0.8), (0.6, 0.4, 0.2)
MIXED = {
    "add": (0.8, 0.8, 1),
    "multiply": (0.12, 0.16, 0.16),
    "screen": (0.68, 0.64, 0.84),
    "overlay": (0.24, 0.32, 0.68),
    "darken": (0.2, 0.4, 0.2),
    "lighten": (0.6, 0.4, 0.8),
    "color-dodge": (0.5, 0.667, 1),
    "color-burn": (0, 0, 0),
    "hard-light": (0.36, 0.32, 0.32),
    "soft-light": (0.25, 0.352, 0.704),
    "difference": (0.4, 0, 0.6),
    "exclusion": (0.56, 0.48, 0.68),
}
PAINTS = image_bytes(np.rint(np.array([[UNDER, OVER]]) * 255).astype(np.uint8).repeat(4, 0).repeat(4, 1))


def test_each_blend_mode_gives_what_tiled_shows(offscreen_app, load, tmp_path):
    world, parts = offscreen_app.world, [layer([[1] * 12] * 2)]
    for n, mode in enumerate(MIXED):
        parts.append(layer([[0] * n + [2]], options=f'mode="{mode}"'))
        parts.append(
            f'<objectgroup mode="{mode}"><object gid="2" x="{4 * n}" y="8" opacity="0.5"/></objectgroup>'
        )
    load(tmx(*parts), sheet_png=PAINTS).spawn(world, Transform((-6, 0, 0)))
    save_scene(world, tmp_path / "a.json")
    world.despawn_many([entity for entity, _ in world.query(Transform)])
    load_scene(world, tmp_path / "a.json")
    flat_camera(world, 12)

    pixels = picture(offscreen_app)

    for n, (mode, color) in enumerate(MIXED.items()):
        assert near(at(pixels, n - 5.5, -0.5, 12), np.multiply(color, 255), 2), mode
        halfway = np.add(np.add(UNDER, OVER) if mode == "add" else color, UNDER) / 2
        assert near(at(pixels, n - 5.5, -1.5, 12), halfway * 255, 2), mode


@pytest.mark.parametrize("transparency", ["sorted", "weighted", "peeled"])
def test_a_blended_layer_mixes_with_the_blended_layer_under_it(offscreen_app, load, transparency):
    parts = layer([[1]]), layer([[2]], options='mode="multiply"'), layer([[2]], options='mode="add"')
    load(tmx(*parts), sheet_png=PAINTS).spawn(offscreen_app.world)
    offscreen_app.pipeline = ForwardPipeline(transparency=transparency)
    flat_camera(offscreen_app.world)

    assert near(at(picture(offscreen_app), 0.5, -0.5), np.add(MIXED["multiply"], OVER) * 255, 2)
