import struct
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from gltf import Gltf, image_bytes
from hypothesis import given, settings
from hypothesis import strategies as st
from ktx2 import ASTC, ENCODED, QUARTERS, UASTC, ktx2, uastc_block
from scenes import BLUE, GREEN, RED, at, centre, encode, flat_camera, near, picture, quad

from vitrail import AssetError, Material, Terrain, Texture, VitrailWarning, load_model
from vitrail.framework.graphics.images import decode_image

PIXELS = np.arange(24, dtype=np.uint8).reshape(2, 3, 4) * 10
BC1_RED = struct.pack("<HHI", 0xF800, 0, 0)
BC1_CLEAR = struct.pack("<HHI", 0, 0xF800, 2**32 - 1)
ETC_ORANGE = bytes([0xCC, 0x66, 0x11, 0]) + bytes(4)  # and 2 is added to each
# Mode 6, with both ends at (100, 60, 20, 254).
BC7 = (64 | sum(c << 7 * n for n, c in enumerate([50, 50, 30, 30, 10, 10, 127, 127], 1))).to_bytes(
    16, "little"
)


def flat(value):
    """A block of BC4, or of the alpha of BC3."""
    return bytes([value, value]) + bytes(6)


def eac(value):
    return bytes([value, 0x1D]) + int("100" * 16, 2).to_bytes(6)  # entry 4 of table 13 adds nothing


BLOCKS = {
    "BC1": (132, BC1_RED, (255, 0, 0, 255)),
    "BC1 with no alpha": (132, BC1_CLEAR, (0, 0, 0, 255)),
    "BC1 with alpha": (134, BC1_CLEAR, (0, 0, 0, 0)),
    "BC2": (136, b"\x88" * 8 + BC1_RED, (255, 0, 0, 136)),
    "BC3": (138, flat(77) + BC1_RED, (255, 0, 0, 77)),
    "BC4": (139, flat(77), (77, 77, 77, 255)),
    "BC5": (141, flat(204) + flat(128), (204, 128, 229, 255)),  # a normal of (0.6, 0, 0.8)
    "BC7": (146, BC7, (100, 60, 20, 254)),
    "ETC2": (148, ETC_ORANGE, (206, 104, 19, 255)),
    "ETC2 with holes": (150, bytes([0x80, 0x80, 0x80, 2]) + bytes(4), (134, 134, 134, 255)),
    "ETC2 with alpha": (152, eac(77) + ETC_ORANGE, (206, 104, 19, 77)),
    "EAC R": (153, eac(77), (77, 77, 77, 255)),
    "EAC RG": (155, eac(204) + eac(128), (204, 128, 229, 255)),
    "ASTC": (158, b"\xfc\xfd" + b"\xff" * 6 + bytes([9, 9, 80, 80, 200, 200, 99, 99]), (9, 80, 200, 99)),
    "UASTC": (0, uastc_block(9, 80, 200, 99), (9, 80, 200, 99)),
}


def of_blocks(format, block, scheme=0):
    return ktx2(
        format, (7, 5), block * 4, scheme, {0: UASTC, 158: ASTC}.get(format, 1), channel=3 * (not format)
    )


@pytest.fixture
def load(tmp_path):
    def load(data):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.ktx2").write_bytes(data)
        return Texture.load(path)

    return load


@pytest.mark.parametrize("scheme", [0, 2, 3])
@pytest.mark.parametrize(("format", "order"), [(43, [0, 1, 2, 3]), (50, [2, 1, 0, 3])])
def test_plain_pixels_may_be_deflated(load, scheme, format, order):
    assert (load(ktx2(format, (3, 2), PIXELS[..., order].tobytes(), scheme)).read() == PIXELS).all()


@pytest.mark.parametrize(
    ("format", "stored", "wanted"),
    [
        (9, b"\7", (7, 7, 7, 255)),
        (16, b"\7\3", (7, 3, 0, 255)),
        (29, b"\7\3\1", (7, 3, 1, 255)),
        (70, struct.pack("<H", 1000), [1000 / 65535] * 3 + [1]),
        (97, struct.pack("<4e", 90, 0.5, np.inf, 1), (90, 0.5, 65504, 1)),
        (106, struct.pack("<3f", 1e6, 2, 3), (1e6, 2, 3, 1)),
        (122, struct.pack("<I", 15 << 6 | 16 << 17 | 17 << 27), (1, 2, 4, 1)),
        (123, struct.pack("<I", 1 | 2 << 9 | 300 << 18 | 25 << 27), (2, 4, 600, 1)),
    ],
)
def test_other_channels_and_depths(load, format, stored, wanted):
    assert load(ktx2(format, (1, 0), stored, linear=True)).read()[0, 0].tolist() == pytest.approx(wanted)


@pytest.mark.parametrize("scheme", [0, 2])
@pytest.mark.parametrize("name", BLOCKS)
def test_block_formats_at_a_size_that_cuts_blocks(load, name, scheme):
    format, block, wanted = BLOCKS[name]

    pixels = load(of_blocks(format, block, scheme)).read()

    assert pixels.shape == (5, 7, 4) and (pixels == wanted).all()


@pytest.mark.parametrize(("name", "loss"), [("etc1s", 8), ("uastc", 0)])
def test_what_the_encoder_wrote(load, name, loss):
    assert np.abs(load(ENCODED[name]).read() - QUARTERS).max() <= loss


def test_a_normal_map_in_red_and_alpha_gets_its_z(load):
    data = ktx2(0, (4, 4), uastc_block(204, 204, 204, 128), model=UASTC, channel=5)
    assert (load(data).read() == (204, 128, 229, 255)).all()


def test_orientation_swizzle_and_premultiplied_alpha_are_obeyed(load):
    assert (load(ktx2(43, (3, 2), PIXELS, KTXorientation="lu")).read() == PIXELS[::-1, ::-1]).all()
    assert load(ktx2(22, (1, 1), [7, 3], KTXswizzle="rrrg")).read().tolist() == [[[7, 7, 7, 3]]]
    assert load(ktx2(43, (1, 1), [10, 20, 51, 51], flags=1)).read().tolist() == [[[50, 100, 255, 51]]]


@pytest.mark.parametrize(("linear", "wanted"), [(False, (51,) * 3), (True, encode((0.2,) * 3))])
def test_it_is_drawn_as_srgb_or_linear_as_it_says(gl, load, linear, wanted):
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=Material.unlit(texture=load(ktx2(23, (1, 1), [51] * 3, linear=linear)))))

    assert near(centre(picture(gl)), wanted)


def test_it_may_be_a_heightmap(tmp_path):
    (path := tmp_path / "hills.ktx2").write_bytes(ktx2(70, (2, 2), struct.pack("<4H", 1, 2, 3, 4)))
    assert Terrain(path, height=65535).heights == pytest.approx(np.array([[1, 2], [3, 4]]))


def test_one_warning_names_what_is_left_out(load):
    with pytest.warns(
        VitrailWarning, match="first face of 6; .* first layer of 2; its colour prim"
    ) as caught:
        texture = load(ktx2(43, (1, 1), range(48), 2, faces=6, layers=2, primaries=4))

    assert len(caught) == 1 and texture.read().tolist() == [[[0, 1, 2, 3]]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ktx2(43, (16385, 1), b""), "limit is 16384"),
        (ktx2(43, (16384, 8192), bytes(99), 2), "cut short"),
        (ktx2(43, (1, 1), bytes(4))[:90], "cut short"),
        (ktx2(143, (4, 4), bytes(16)), "BC6H"),
        (ktx2(43, (1, 1), bytes(4), 7), "scheme 7"),
        (ktx2(43, (1, 1), bytes(4), KTXswizzle="rgbx"), "KTXswizzle"),
        (ktx2(43, (1, 1), bytes(4), note="." * 2**20), "metadata is past the limit"),
        (ENCODED["uastc"][:96] + struct.pack("<Q", 2**31) + ENCODED["uastc"][104:], "limit of 1 GiB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_named(load, data, cause):
    with pytest.raises(AssetError, match=rf"0\.ktx2 .*{cause}"):
        load(data)


def test_no_more_is_inflated_than_the_picture_needs(load):
    data = ktx2(43, (1, 1), bytes(2**25), 2)
    tracemalloc.start()
    load(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 2**22


def test_the_extra_is_named_only_where_it_is_needed(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    monkeypatch.setitem(sys.modules, "texture2ddecoder", None)

    assert load(of_blocks(146, BC7, 2)).size == (7, 5)
    for data in (ENCODED["etc1s"], of_blocks(148, ETC_ORANGE)):
        with pytest.raises(AssetError, match=r"vitrail\[compressed\]"):
            load(data)


@settings(max_examples=400)
@given(
    st.sampled_from([*ENCODED.values(), *(of_blocks(*each[:2]) for each in BLOCKS.values())]),
    st.lists(st.tuples(st.integers(12, 900), st.integers(0, 255)), min_size=1, max_size=4),
    st.integers(0, 2000),
)
def test_a_damaged_file_is_read_or_refused(data, changes, length):
    damaged = bytearray(data)
    for place, value in changes:
        damaged[place % len(data)] = value

    with suppress(AssetError):
        assert decode_image(bytes(damaged[: length or None]), "it", lambda _: None).shape[2] == 4


def basisu_model(path, image, fallback=None):
    file = Gltf()
    if isinstance(image, str):
        source = file.add("images", uri=image)
    else:
        source = file.add("images", bufferView=file.view(image), mimeType="image/ktx2")
    plain = {"source": file.add("images", bufferView=file.view(image_bytes(fallback)))} if fallback else {}
    texture = file.add("textures", extensions={"KHR_texture_basisu": {"source": source}}, **plain)
    base = {"baseColorTexture": {"index": texture}}
    material = file.add("materials", pbrMetallicRoughness=base, extensions={"KHR_materials_unlit": {}})
    file.json["extensionsUsed" if fallback else "extensionsRequired"] = ["KHR_texture_basisu"]
    file.show(file.square(material=material))
    return file.save(path / "model.glb")


@pytest.mark.parametrize("is_embedded", [True, False])
@pytest.mark.parametrize("name", ENCODED)
def test_gltf_wears_it(gl, tmp_path, name, is_embedded):
    (tmp_path / "skin.ktx2").write_bytes(ENCODED[name])
    flat_camera(gl.world)
    load_model(basisu_model(tmp_path, ENCODED[name] if is_embedded else "skin.ktx2")).spawn(gl.world)

    pixels = picture(gl)

    shown = np.array([at(pixels, x, y) for y in (0.5, -0.5) for x in (-0.5, 0.5)], int)
    assert np.abs(shown - [RED, GREEN, BLUE, (128,) * 3]).max() <= 8  # which is what ETC1S loses


def test_without_the_extra_gltf_takes_its_other_image_or_says_what_to_install(app, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    with pytest.raises(AssetError, match=r"vitrail\[compressed\]"):
        load_model(basisu_model(tmp_path, ENCODED["etc1s"]))

    load_model(basisu_model(tmp_path, ENCODED["etc1s"], [[BLUE]])).spawn(app.world)

    assert next(app.world.query(Material))[1][0].texture.size == (1, 1)
