import numpy as np
import pytest
from meshfiles import radiance
from PIL import Image
from scenes import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    at,
    centre,
    decode,
    encode,
    flat_camera,
    near,
    picture,
    quad,
)

from vitrail import AssetError, Material, Mesh, MeshRenderer, Sampler, Texture, Transform, VitrailError

CORNERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)


def show(app, texture, size=2, **sampler):
    flat_camera(app.world)
    app.world.spawn(*quad(size=size, material=Material.unlit(texture=texture, sampler=Sampler(**sampler))))
    return picture(app)


def test_the_first_row_is_the_top_and_updates_show(gl):
    texture = Texture(CORNERS)
    pixels = show(gl, texture, filter="nearest")
    assert [at(pixels, x, y) for y in (0.5, -0.5) for x in (-0.5, 0.5)] == [RED, GREEN, BLUE, WHITE]

    texture.update([[BLUE]])
    assert centre(picture(gl)) == BLUE


@pytest.mark.parametrize(
    ("wrap", "expected"), [("repeat", [0, 255]), ("clamp", [255, 255]), ("mirror", [255, 0])]
)
def test_wrap_modes(gl, wrap, expected):
    shape = Mesh.quad()
    material = Material.unlit(texture=Texture([[0, 255]]), sampler=Sampler("nearest", wrap))
    gl.world.spawn(
        Transform(scale=4), MeshRenderer(Mesh(shape.positions, shape.indices, uvs=shape.uvs * 2)), material
    )
    flat_camera(gl.world)

    assert [at(picture(gl), x, 0)[0] for x in (0.5, 1.5)] == expected


def test_mipmaps_average_in_linear_light(gl):
    checks = Texture(np.indices((512, 512)).sum(axis=0) % 2 * 255)

    assert near(show(gl, checks, size=0.37)[115:125, 155:165], 188, 2)


def test_base_colour_is_material_times_instance_times_vertex_times_texture(either):
    shape, tints = Mesh.quad(), [(0.9, 0.8, 1), (1, 0.7, 0.9), (0.8, 1, 0.6), (0.8, 0.8, 0.8)]
    mesh = Mesh(shape.positions, shape.indices, uvs=shape.uvs, colors=[tints[2]] * 4)
    material = Material.unlit(tints[0], texture=Texture([[tints[3]]]))
    either.world.spawn(Transform(), MeshRenderer(mesh, (*tints[1], 0.1)), material)
    flat_camera(either.world)

    assert near(centre(picture(either)), encode(decode(tints).prod(axis=0)))


@pytest.mark.parametrize(
    ("mode", "color", "suffix", "expected"),
    [
        ("P", (255, 0, 0), "png", RED),
        ("L", 90, "png", (90, 90, 90)),
        ("I;16", 90 * 257, "png", (90, 90, 90)),
        ("CMYK", (255, 255, 0, 0), "tif", BLUE),
        ("1", 0, "png", BLACK),
    ],
)
def test_images_of_every_mode_load(tmp_path, mode, color, suffix, expected):
    Image.new(mode, (2, 2), color).save(tmp_path / f"é x.{suffix}")

    assert Texture.load(tmp_path / f"é x.{suffix}").read()[0, 0].tolist() == [*expected, 255]


def test_a_missing_or_broken_image_names_the_file(tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")

    with pytest.raises(AssetError, match=r"Looked for: .*nowhere\.png"):
        Texture.load("nowhere.png")
    with pytest.raises(AssetError, match=r"broken\.png cannot be read"):
        Texture.load(tmp_path / "broken.png")


@pytest.mark.parametrize(
    "array", [np.zeros(4), np.zeros((0, 4)), [[300]], [[1.5]], [[np.nan]], np.zeros((2, 2, 5))]
)
def test_bad_pixels_are_refused(array):
    with pytest.raises(VitrailError, match="texture"):
        Texture(array)


@pytest.mark.parametrize("packed", [False, True])
def test_a_radiance_picture_keeps_its_range(tmp_path, packed):
    (tmp_path / "a.hdr").write_bytes(radiance(packed))
    (tmp_path / "flipped.hdr").write_bytes(radiance(packed, "+Y 2 -X 8"))

    pixels = Texture.load(tmp_path / "a.hdr").read()

    assert pixels[0, 0].tolist() == [1002, 502, 2, 1]
    assert (pixels[1, :, 0] * 256).tolist() == [128.5 + x for x in range(8)]
    assert (Texture.load(tmp_path / "flipped.hdr").read() == pixels[::-1, ::-1]).all()


@pytest.mark.parametrize(
    ("data", "cause"), [(radiance(True)[:-3], "cut short"), (radiance(True, "-Y 99999 +X 99999"), "limit")]
)
def test_a_bad_radiance_picture_is_refused(tmp_path, data, cause):
    (tmp_path / "a.hdr").write_bytes(data)

    with pytest.raises(AssetError, match=rf"a\.hdr.*{cause}"):
        Texture.load(tmp_path / "a.hdr")


def test_a_file_gives_one_texture_until_that_is_updated(tmp_path):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "a.png")
    first = Texture.load(tmp_path / "a.png")
    assert Texture.load(tmp_path / "a.png") is first

    first.update([[0]])

    assert Texture.load(tmp_path / "a.png").read().tolist() == [[[255, 0, 0, 255]]]


def old_radiance(path, width, *lines):
    head = f"#?RADIANCE\n\n-Y {len(lines)} +X {width}\n".encode()
    path.write_bytes(head + bytes(byte for line in lines for pixel in line for byte in pixel))
    return path


def test_the_old_run_length_form_of_radiance_is_unpacked(tmp_path):
    a, b = (128, 0, 0, 136), (200, 0, 0, 136)
    lines = (
        [a, (1, 1, 1, 2), (1, 1, 1, 1), b, (1, 1, 1, 40)],  # 2 + 256 more of a
        [(1, 1, 1, 43), a, (1, 1, 1, 0), (1, 1, 1, 1)],  # b runs on from the line above
        [a, b] * 150,
    )

    reds = Texture.load(old_radiance(tmp_path / "a.hdr", 300, *lines)).read()[..., 0] - 0.5

    assert reds.tolist() == [[128] * 259 + [200] * 41, [200] * 43 + [128] * 257, [128, 200] * 150]


@pytest.mark.parametrize(
    "line", [[], [(1, 1, 1, 9)], [(128, 0, 0, 128), (1, 1, 1, 3)], [(128, 0, 0, 128), *[(1, 1, 1, 255)] * 8]]
)
def test_an_old_run_that_does_not_fit_its_line_is_refused(tmp_path, line):
    with pytest.raises(AssetError, match="cut short or damaged"):
        Texture.load(old_radiance(tmp_path / "a.hdr", 9, line))
