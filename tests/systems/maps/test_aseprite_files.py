import json
import struct
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import ase, ase_cel, ase_layer, ase_tags, ase_tiles, aseprite, chunk, layer, ldtk, tmx

from vitrail import (
    AssetError,
    Sprite,
    Texture,
    TileLayer,
    Transform,
    VitrailWarning,
    load_aseprite,
    load_scene,
    save_scene,
)
from vitrail.framework.graphics.images import decode_image

R, G, B, W, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4, [0] * 4
LINK = chunk(0x2005, "HhhBHh5xH", 0, 0, 0, 255, 1, 0, 0)
PALETTE = chunk(0x2019, "III8x" + "H4B" * 2, 2, 0, 1, 0, *R, 0, *G)
GROUPED = [ase_layer(), ase_layer(kind=1, opacity=51), ase_layer(level=1), ase_layer(level=1)]
GROUPED += [ase_cel([[R, R]]), ase_cel([[G]], 2), ase_cel([[B]], 3)]


def pixels(data):
    return decode_image(data, "a.ase", lambda size: None).tolist()


CASES = {
    "raw and cropped": (ase([ase_layer(), ase_cel([[R, G], [B, W]], x=-1, y=-1, raw=True)]), [W, CLEAR]),
    "off the canvas": (ase([ase_layer(), ase_cel([[R]], x=9)]), [CLEAR, CLEAR]),
    "opacities": (
        ase([ase_layer(), ase_layer(opacity=102), ase_cel([[R]]), ase_cel([[G, G]], 1, opacity=128)]),
        [[204, 51, 0, 255], [0, 255, 0, 51]],
    ),
    "hidden group and reference layer": (
        ase([ase_layer(0, 1), ase_layer(level=1), ase_layer(65), ase_cel([[R]], 1), ase_cel([[R]], 2, x=1)]),
        [CLEAR, CLEAR],
    ),
    "z-index": (ase([ase_layer(), ase_layer(), ase_cel([[R]], z=1), ase_cel([[G, G]], 1)]), [R, G]),
    "group as a folder": (ase(GROUPED), [B, R]),
    "group as one picture": (ase(GROUPED, flags=3), [[204, 0, 51, 255], R]),
    "linked": (ase([ase_layer(), ase_cel([[R, G]])], [], [LINK]), [R, G, CLEAR, CLEAR, R, G]),
    "grey": (ase([ase_layer(), ase_cel([[(9, 255), (7, 99)]])], bits=16), [[9, 9, 9, 255], [7, 7, 7, 99]]),
    "indexed": (ase([PALETTE, ase_layer(), ase_cel([[0, 1]])], bits=8, clear=1), [R, CLEAR]),
    "indexed background": (ase([PALETTE, ase_layer(9), ase_cel([[0, 1]])], bits=8), [R, G]),
    "old palette": (
        ase([chunk(4, "HBB6B", 1, 1, 2, *B[:3], *G[:3]), ase_layer(), ase_cel([[1, 2]])], bits=8),
        [B, G],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_visible_layers_are_merged_as_the_editor_shows_them(name):
    assert pixels(CASES[name][0]) == [CASES[name][1]]


def test_a_tilemap_layer_is_drawn_with_its_flips():
    tiles, codes = [[[CLEAR] * 2] * 2, [[R, G], [B, W]]], [[0, 1, 1 | 2**31, 1 | 2**30 | 2**29]]

    assert pixels(ase([ase_layer(kind=2), *ase_tiles(tiles, codes)], size=(8, 2))) == [
        [CLEAR, CLEAR, R, G, G, R, G, W],
        [CLEAR, CLEAR, B, W, W, B, R, B],
    ]


# (0.2, 0.4, 0.8) under (0.6, 0.4, 0.2), whose luminosities are 0.384 and 0.438.
MIXED = [
    (0.6, 0.4, 0.2),
    (0.12, 0.16, 0.16),
    (0.68, 0.64, 0.84),
    (0.24, 0.32, 0.68),
    (0.2, 0.4, 0.2),
    (0.6, 0.4, 0.8),
    (0.5, 0.667, 1),
    (0, 0, 0),
    (0.36, 0.32, 0.32),
    (0.25, 0.352, 0.704),
    (0.4, 0, 0.6),
    (0.56, 0.48, 0.68),
    (0.627, 0.327, 0.027),
    (0.261, 0.395, 0.661),
    (0.546, 0.346, 0.146),
    (0.254, 0.454, 0.854),
    (0.8, 0.8, 1),
    (0, 0, 0.6),
    (0.333, 1, 1),
]


@pytest.mark.parametrize("mode", range(19))
def test_a_blend_mode_mixes_with_what_is_under_it_and_is_normal_over_nothing(mode):
    under, over = [51, 102, 204, 255], [153, 102, 51, 255]
    chunks = [ase_layer(), ase_layer(mode=mode), ase_cel([[under]]), ase_cel([[over, over]], 1)]

    ((mixed, alone),) = pixels(ase(chunks))

    assert mixed[:3] == pytest.approx(np.multiply(MIXED[mode], 255), abs=1) and alone == over


def test_load_aseprite_plays_its_tags_and_a_save_links_to_the_file(app, tmp_path):
    tags = ase_tags(("run", 0, 2, 2, 0), ("run", 1, 2, 1, 1))
    (path := tmp_path / "hero.ase").write_bytes(ase([ase_layer(), tags, ase_cel([[R, G]])], [], [LINK]))
    hero, shown = load_aseprite(path), ""
    app.world.spawn(Transform(), sprite := Sprite(hero.atlas), hero.flipbook("run"))
    for _ in range(9):
        app.step(3)
        shown += str(sprite.frame)
        app.step(3)
    assert (shown, hero.tags, hero.flipbook("run 2").loop) == ("011222110", ("run", "run 2"), False)

    save_scene(app.world, tmp_path / "a.json")
    path.write_bytes(ase([ase_layer(), ase_cel([[B, B]])], [], [], []))
    (loaded,) = load_scene(app.world, tmp_path / "a.json")
    assert app.world.get(loaded, Sprite).atlas.texture.read()[0, 0].tolist() == B


@pytest.mark.parametrize(("text", "name"), [(ldtk(), "a.ldtk"), (tmx(layer([[3]], "Walls tiles")), "a.tmx")])
def test_a_tileset_is_its_first_frame(world, load, text, name):
    art = ase([ase_layer(), ase_cel([[G] * 12] * 4)], [], size=(12, 4))
    load(text.replace("sheet.png", "art.aseprite"), name, art_aseprite=art).spawn(world)

    (atlas,) = world.get(world.find("Walls tiles"), TileLayer)._tileset.atlases
    assert len(atlas) == 3 and atlas.texture.read().tolist() == [[G] * 12] * 4


def test_what_is_left_out_is_named(load, tmp_path):
    others = [chunk(0x2022, ""), chunk(0x2022, ""), chunk(0x2020, "I", 1), chunk(0x2007, "HH", 2, 0)]
    (tmp_path / "a.ase").write_bytes(ase([ase_layer(), *others, chunk(0x3000, "")]))
    tree = json.loads(aseprite())
    (tmp_path / "a.json").write_text(json.dumps(tree | {"meta": tree["meta"] | {"slices": [{}]}}))

    with pytest.warns(VitrailWarning) as said:
        load_aseprite(tmp_path / "a.ase"), load_aseprite(tmp_path / "a.json")

    assert [str(each.message).split(": ", 1)[1] for each in said] == [
        "it has what is not read: a colour profile, chunks of type 0x3000.",
        "its slices and user data are not read.",
        "its slices are not read.",
    ]


HUGE_CEL = chunk(0x2005, "HhhBHh5xHH", 0, 0, 0, 255, 2, 0, 2**14, 2**14)
BAD = {
    "not an Aseprite file": b"GIF89a" * 40,
    "cut short": ase([ase_layer(), ase_cel([[R]])])[:-3],
    "limit is 16384 a side": ase([], size=(20_000, 1)),
    "134,217,728 pixels": ase(*[[]] * 200, size=(1024, 1024)),
    "limit of 268,435,456": ase([ase_layer(), HUGE_CEL], [LINK]),
    "limit of 50,000": ase([])[:140] + struct.pack("<I", 10**9),
    "deeper than the limit of 32": ase([ase_layer(kind=1, level=n) for n in range(40)]),
    "pixels are missing": ase([ase_layer(), HUGE_CEL]),
    "linked to one that does not exist": ase([ase_layer(), LINK]),
    "tileset of the layer 'L' is not in the file": ase([ase_layer(kind=2), ase_tiles([[[R]]], [[0]])[1]]),
    "unknown blend mode 19": ase([ase_layer(mode=19)]),
    "frames that the sheet lacks": ase([ase_tags(("run", 0, 1, 0, 0))]),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    (tmp_path / "a.ase").write_bytes(BAD[cause])

    with pytest.raises(AssetError, match=f"a.ase .*{cause}"):
        load_aseprite(tmp_path / "a.ase")


WHOLE = [
    ase([PALETTE, ase_layer(kind=2), *ase_tiles([[[0]], [[1]]], [[1, 0]])], [LINK], bits=8),
    ase([*GROUPED, ase_tags(("run", 0, 1, 3, 2)), chunk(0x2020, "I", 2)], [LINK], flags=3),
]


@settings(max_examples=150)
@given(data=st.data())
def test_a_changed_file_loads_or_is_refused_by_our_own_checks(tmp_path_factory, data):
    content = bytearray(data.draw(st.sampled_from(WHOLE)))
    places = st.sampled_from([*range(4, 36), *range(128, len(content))])
    for place, value in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), min_size=1, max_size=3)):
        content[place] = value % 8 if place in (9, 11) else value  # a vast canvas is only slow
    (path := tmp_path_factory.mktemp("changed") / "a.ase").write_bytes(content)

    try:
        with warnings.catch_warnings(action="ignore", category=VitrailWarning):
            assert load_aseprite(path).atlas.texture.size == Texture.load(path).size
    except AssetError as error:
        assert "a.ase" in str(error) and type(error.__cause__) in (ValueError, type(None))
