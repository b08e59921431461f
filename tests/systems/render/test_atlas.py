"""A frame of an atlas shows nothing of the frames around it, however small it is drawn."""

import numpy as np
import pytest
from scenes import decode, flat_camera, picture

from vitrail import (
    UI,
    Atlas,
    Flipbook,
    Particles,
    Picture,
    Row,
    Sprite,
    Texture,
    Transform,
    WorldLabel,
    burst,
)

CUTS = {  # the sheet's size, how it is cut, and the frame that is red: its number and its pixels
    "even grid": ((192, 192), {"grid": (3, 3)}, 4, np.s_[64:128, 64:128]),
    "odd grid": ((141, 111), {"grid": (3, 3)}, 4, np.s_[37:74, 47:94]),
    "uneven grid": ((100, 100), {"grid": (3, 3)}, 4, np.s_[33:67, 33:67]),
    "packed": ((256, 256), {"frames": [(0, 0, 256, 256), (37, 71, 150, 93)]}, 1, np.s_[71:164, 37:187]),
    "packed, odd": ((511, 383), {"frames": [(0, 0, 9, 9), (95, 63, 321, 290)]}, 1, np.s_[63:353, 95:416]),
    "alone": ((64, 64), {"frames": [(5, 7, 30, 30)]}, 0, np.s_[7:37, 5:35]),
    "thin": ((64, 64), {"frames": [(31, 3, 1, 50)]}, 0, np.s_[3:53, 31:32]),
}


def red_among_green(cut, **options):
    size, cutting, frame, pixels = CUTS[cut]
    sheet = np.full((*size[::-1], 3), (0, 255, 0))
    sheet[pixels] = 255, 0, 0
    return Atlas(Texture(sheet), **cutting, **options), frame


def scatter(world):
    """300 places, from a third of a pixel across to 100, turned and squashed."""
    flat_camera(world, 240, background="black")
    random = np.random.default_rng(0)
    turns = random.normal(size=(300, 4))
    return Transform.many(
        position=random.uniform(-110, 110, (300, 3)) * (1, 1, 0) - (0, 0, 200),
        rotation=turns / np.linalg.norm(turns, axis=1, keepdims=True),
        scale=np.geomspace(0.3, 100, 300)[:, None].repeat(3, axis=1),
    )


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize(("filter", "alpha"), [("linear", "blend"), ("linear", "clip"), ("nearest", "blend")])
def test_a_sprite_of_any_size_takes_nothing_from_its_neighbours(offscreen_app, cut, filter, alpha):
    atlas, frame = red_among_green(cut, filter=filter, alpha=alpha)
    offscreen_app.world.spawn_many(scatter(offscreen_app.world), Sprite.many(atlas, frame=[frame] * 300))

    assert picture(offscreen_app).max(axis=(0, 1)).tolist() == [255, 0, 0]


@pytest.mark.parametrize("cut", CUTS)
def test_nor_does_a_small_picture_in_the_ui(gl, cut):
    atlas, frame = red_among_green(cut)
    flat_camera(gl.world, background="black")
    gl.world.spawn(UI(Row(*(Picture(atlas, frame=frame, width=n, height=n) for n in (2, 3, 5, 9, 20, 70)))))

    assert picture(gl).max(axis=(0, 1)).tolist() == [255, 0, 0]


def test_each_frame_of_a_small_flip_book_is_pure(either):
    flat_camera(either.world, 80, background="black")
    sheet = Texture(np.eye(3)[None].repeat(47, axis=0).repeat(47, axis=1))
    either.world.spawn(Transform(), Sprite(Atlas(sheet, grid=(3, 1))), Flipbook(count=3, fps=60))

    brightest = [picture(either).max(axis=(0, 1)).tolist() for _ in range(3)]

    assert sorted(brightest) == [[0, 0, 255], [0, 255, 0], [255, 0, 0]]


def test_a_small_particle_does_not_wrap_around_its_texture(gl):
    flat_camera(gl.world, 240, background="black")
    halves = Texture(np.eye(3)[None, :2].repeat(64, axis=0).repeat(32, axis=1))
    burst(gl.world, Particles(texture=halves, speed=0, colors=["white"], sizes=[8]), (0, 0, 0), count=1)
    gl.step()

    assert picture(gl)[120, [156, 163]].tolist() == [[255, 0, 0], [0, 255, 0]]


def test_a_tiny_label_takes_nothing_from_other_letters(gl):
    flat_camera(gl.world, 240, background="black")
    gl.world.spawn(Transform(), WorldLabel("?.", visible=False))
    for n in range(40):
        gl.world.spawn(Transform((n * 5.13 - 100, n * 0.37, 0)), WorldLabel(".", size=0.5 + n / 20))
    alone = picture(gl)

    gl.world.spawn(Transform(), WorldLabel("WM@#", visible=False))

    assert alone.any() and np.array_equal(picture(gl), alone)


@pytest.mark.parametrize("pixels", [3, 7, 16, 23, 29, 37])
def test_fine_detail_shrinks_to_its_average_and_does_not_sparkle(gl, pixels):
    flat_camera(gl.world, 240, background="black")
    checks = np.indices((90, 270)).sum(axis=0) % 2 * 255
    gl.world.spawn(
        Transform((0.3, 0.2, 0), scale=pixels), Sprite(Atlas(Texture(checks), grid=(3, 1)), frame=1)
    )

    light = decode(picture(gl)[..., 0] / 255)

    assert np.count_nonzero(light) == pixels**2 and light[light > 0] == pytest.approx(0.5, abs=0.12)


def test_pixel_art_stays_sharp_as_it_shrinks(gl):
    flat_camera(gl.world, 240, background="black")
    checks = Texture(np.indices((90, 270)).sum(axis=0) % 2 * 255)
    gl.world.spawn(Transform(scale=29), Sprite(Atlas(checks, grid=(3, 1), filter="nearest"), frame=1))

    assert np.unique(picture(gl)).tolist() == [0, 255]
