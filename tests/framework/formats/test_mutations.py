"""Whatever is done to a file, it either loads and draws, or raises an AssetError that names it."""

import itertools

import pytest
from fbx import arm
from gltf import character, image_bytes
from hypothesis import given, settings
from hypothesis import strategies as st
from meshfiles import ply, radiance, stl
from scenes import flat_camera

from vitrail import Animator, App, AssetError, Texture, load_model

pytestmark = pytest.mark.filterwarnings("ignore::vitrail.VitrailWarning")

OBJ = b"mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv .4 .2 0\nvt 0 1\nvn 0 0 1\n"
OBJ += b"s 1\nusemtl a\nf 1/1 2//1 -2 4\nl 1 2\np 3"
MTL = b"newmtl a\nKd 1 0 0\nKs 1 1 1\nNs 9\nKe 0 0 1\nd .5\n"
MTL += b"map_Kd -s 1 2 -o 0 1 a.png\nbump -bm 1 a.png\nmap_d a.png\nPr 1"
FILES = {
    "a.glb": character().bytes(),
    "a.fbx": arm(picture=image_bytes([[1, 2], [3, 4]])),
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
        model = load_model(folder / name)
    except AssetError as error:
        return name in str(error)
    with App(size=(8, 8), backend="none") as app:
        flat_camera(app.world)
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
