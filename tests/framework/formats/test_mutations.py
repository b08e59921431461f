"""Whatever is done to a file, it either loads and draws, or raises an AssetError that names it."""

import itertools
import json

import pytest
from fbx import arm
from gltf import character, image_bytes
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import SHEET, aseprite, layer, ldtk, tileset, tmj, tmx
from meshfiles import ply, radiance, stl
from scenes import flat_camera

from vitrail import Animator, App, AssetError, Texture, TileMap, load_aseprite, load_asset

pytestmark = pytest.mark.filterwarnings("ignore::vitrail.VitrailWarning")

OBJ = b"mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv .4 .2 0\nvt 0 1\nvn 0 0 1\n"
OBJ += b"s 1\nusemtl a\nf 1/1 2//1 -2 4\nl 1 2\np 3"
MTL = b"newmtl a\nKd 1 0 0\nKs 1 1 1\nNs 9\nKe 0 0 1\nd .5\n"
MTL += b"map_Kd -s 1 2 -o 0 1 a.png\nbump -bm 1 a.png\nmap_d a.png\nPr 1"
THINGS = '<object gid="1" x="1" width="2"/><object><polygon points="0,0 1,2 3,0"/></object>'
THINGS = f"<objectgroup>{THINGS}</objectgroup>"
TILE = f'<tile id="0">{THINGS}<animation><frame tileid="1" duration="5"/></animation></tile>'
FILES = {
    "a.glb": character().bytes(),
    "a.fbx": arm(picture=image_bytes([[1, 2], [3, 4]])),
    "a.tmx": tmx(layer([[1, 2]]), THINGS, tiles=tileset(TILE)).encode(),
    "a.tmj": tmj({"type": "tilelayer", "width": 2, "height": 1, "data": [1, 2]}).encode(),
    "hex.tmj": tmj(
        {"type": "tilelayer", "width": 2, "height": 1, "data": [2**29 + 1, 2], "mode": "add"},
        {
            "type": "objectgroup",
            "objects": [{"gid": 1, "opacity": 1}, {"capsule": True, "width": 2, "height": 1}],
        },
        orientation="hexagonal",
        hexsidelength=2,
        staggeraxis="x",
    ).encode(),
    "a.ldtk": ldtk().encode(),
    "a.json": aseprite().encode(),
    "sheet.png": SHEET,
    "a.obj": OBJ,
    "a.mtl": MTL,
    "text.ply": ply("ascii"),
    "binary.ply": ply("binary_little_endian"),
    "text.stl": stl(binary=False),
    "binary.stl": stl(binary=True),
    "a.hdr": radiance(packed=True),
    "a.png": image_bytes([[1, 2], [3, 4]]),
}
WORDS = st.sampled_from(
    [b"", b"-1", b"0", b" ", b"\n", b"nan", b"1e99", b"9" * 30, b"/", b"\xff\xff\xff\x7f"]
)
VALUES = st.sampled_from(
    [None, -1, 0, 1, 2, 3, 7, 2**31, 10**30, 0.5, 1e38, 1e300, "", "VEC4", [], [0], [1, 1], {}, True]
)

_serials = itertools.count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mutations")


def survives(folder, files, name):
    folder = folder / str(next(_serials))
    folder.mkdir()
    for each, data in files.items():
        (folder / each).write_bytes(data)
    try:
        if name.endswith(("hdr", "png")):
            return Texture.load(folder / name).read().ndim == 3
        if name.endswith("json"):
            return len(load_aseprite(folder / name).atlas) > 0
        model = load_asset(folder / name)
    except AssetError as error:
        return name in str(error)
    with App(size=(8, 8), backend="none") as app:
        flat_camera(app.world)
        if isinstance(model, TileMap):
            model.spawn(app.world)
            app.step()
            return True
        root = model.spawn(app.world, camera=bool(model.cameras))
        for clip in model.clips:
            app.world.get(root, Animator).play(clip.name, fade=0.1)
            app.step()
        app.step()
    return model.bounds.shape == (2, 3)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=80)
@given(data=st.data())
def test_changed_bytes(folder, name, data):
    content = FILES[name]
    for _ in range(data.draw(st.integers(1, 2))):
        start = data.draw(st.integers(0, len(content)))
        new = data.draw(WORDS | st.binary(max_size=4))
        content = (
            content[:start] + new + content[start + data.draw(st.sampled_from([len(new), 0, 3, 9999])) :]
        )

    assert survives(folder, FILES | {name: content}, "a.obj" if name == "a.mtl" else name)


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


@settings(max_examples=300)
@given(data=st.data())
def test_changed_json(folder, data):
    file = character()
    listed = list(places(file.json))
    owner, key = listed[data.draw(st.integers(0, len(listed) - 1))]
    owner[key] = data.draw(VALUES)
    if owner[key] is None:
        del owner[key]

    assert survives(folder, {"a.glb": file.bytes()}, "a.glb")


@pytest.mark.parametrize("name", ["a.tmj", "hex.tmj", "a.ldtk", "a.json"])
@settings(max_examples=80)
@given(data=st.data())
def test_changed_values_in_maps_and_sheets(folder, name, data):
    listed = list(places(tree := json.loads(FILES[name])))
    owner, key = listed[data.draw(st.integers(0, len(listed) - 1))]
    owner[key] = data.draw(VALUES)

    assert survives(folder, {name: json.dumps(tree).encode(), "sheet.png": SHEET}, name)
