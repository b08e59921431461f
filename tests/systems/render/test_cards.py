import numpy as np
import pytest
from scenes import BLACK, BLUE, GREEN, RED, WHITE, at, centre, draws, encode, flat_camera, near, picture, quad

from vitrail import (
    Atlas,
    Camera,
    Flipbook,
    Material,
    Particles,
    Sprite,
    Texture,
    Transform,
    VitrailError,
    WorldLabel,
    burst,
)

SHEET = Texture([[RED, GREEN], [BLUE, WHITE]])
PLAIN = Texture([[255]])


def extent(pixels):
    """Left, bottom, right and top of what is drawn, in metres."""
    rows, columns = np.nonzero(pixels.max(axis=2))
    return np.array([columns.min() - 160, 119 - rows.max(), columns.max() - 159, 120 - rows.min()]) / 60


@pytest.mark.parametrize("filter", ["linear", "nearest"])
def test_frames_of_one_atlas_are_one_draw_and_do_not_bleed(either, filter):
    flat_camera(either.world)
    places = Transform.many(position=[(x - 1.5, 0, 0) for x in range(4)])
    either.world.spawn_many(places, Sprite.many(Atlas(SHEET, grid=(2, 2), filter=filter), frame=range(4)))

    row = picture(either)[120, 40:280].reshape(4, 60, 3)

    assert (row == np.array([RED, GREEN, BLUE, WHITE])[:, None]).all()
    assert [draw.count for draw in draws(either)] == [4]


@pytest.mark.parametrize(("flip", "box", "left"), [(False, (0, 0, 2, 1), RED), (True, (-2, 0, 0, 1), GREEN)])
def test_size_pivot_and_flip(gl, flip, box, left):
    flat_camera(gl.world)
    atlas = Atlas(SHEET, frames=[(0, 0, 2, 1)], pixels_per_unit=2, pivot=(0, 1), filter="nearest")
    gl.world.spawn(Transform(scale=2), Sprite(atlas, flip=flip))

    pixels = picture(gl)

    assert extent(pixels) == pytest.approx(box) and at(pixels, box[0] + 0.5, 0.5) == left


def test_order_comes_before_depth_and_depth_before_age(gl):
    flat_camera(gl.world)
    gone = gl.world.spawn(Transform(), Sprite(PLAIN))
    sprites = [(Transform(), Sprite(PLAIN, color=color)) for color in ("red", "lime", "blue")]
    for each in sprites:
        gl.world.spawn(*each)
    gl.step()
    gl.world.despawn(gone)  # which moves the newest to the first row
    assert centre(picture(gl)) == BLUE

    sprites[1][0].z = 1
    assert centre(picture(gl)) == GREEN

    sprites[0][1].order = 1
    assert centre(picture(gl)) == RED


def test_sprites_glass_and_particles_sort_together(gl):
    flat_camera(gl.world)
    for z, color in ((-1, "blue"), (2, (0, 0, 0, 0.5))):
        gl.world.spawn(Transform(position=(0, 0, z)), Sprite(PLAIN, color=color))
    burst(gl.world, Particles(colors=["red"], sizes=[1], texture=PLAIN), (0, 0, 1))
    gl.world.spawn(*quad((0, 1, 0, 0.5), material=Material.unlit(alpha="blend")))

    assert near(centre(picture(gl)), encode((0.5, 0.25, 0.25)))


@pytest.mark.parametrize(("upright", "height"), [(False, 2), (True, 2**0.5)])
def test_a_billboard_faces_the_camera(gl, upright, height):
    gl.world.spawn(Transform(position=(5, 5, 0)).look_at((0, 0, 0)), Camera.orthographic(4))
    gl.world.spawn(Transform(scale=2), Sprite(PLAIN, billboard=True, upright=upright))

    assert extent(picture(gl)) == pytest.approx((-1, -height / 2, 1, height / 2), abs=0.02)


@pytest.mark.parametrize(("loop", "frames"), [(True, [1, 2, 3, 1, 2]), (False, [1, 2, 3, 3, 3])])
def test_a_flipbook_turns_its_pages(app, loop, frames):
    sprite, book = Sprite(Atlas(SHEET, (2, 2))), Flipbook(first=1, count=3, fps=10, loop=loop)
    app.world.spawn(Transform(), sprite, book)
    app.step(dt=0)

    assert [sprite.frame, *(app.step(6) or sprite.frame for _ in range(4))] == frames
    assert book.finished != loop


def test_labels_are_centred_outlined_and_one_draw(gl):
    flat_camera(gl.world, background="blue")
    label = WorldLabel("HH", size=1, color="red")
    gl.world.spawn(Transform(), label)
    gl.world.spawn(Transform(position=(0, 1.5, 0)), WorldLabel("Ωж é", color="lime"))

    pixels = picture(gl)
    left, bottom, right, top = extent(pixels[..., :1] > 200)

    assert (left + right, bottom + top, top - bottom) == pytest.approx((0, 0, 0.71), abs=0.05)
    assert (pixels.max(axis=2) < 40).any() and [draw.count for draw in draws(gl)] == [5]
    label.text = "Hi\nthere"
    assert np.ptp(extent(picture(gl)[..., :1] > 200)[1::2]) > 1.8


def test_debug_shapes_last_until_their_stage_runs_again(gl):
    flat_camera(gl.world)

    @gl.add_system(stage="fixed")
    def once(world, dt):
        if world.time.elapsed < 0.02:
            world.debug.box((0, 0, 0), (2, 1, 1), "red")
            world.debug.sphere([(0, 0, 0)], 1.5, "blue", seconds=0.1)
            world.debug.line((0, 0, 0), [(2, 0.5, 0), (0.5, 1.9, 0)])

    gl.step()
    gl.step(dt=0.001)
    pixels = gl.screenshot()[..., :3]
    assert [draw.count for draw in draws(gl)] == [12 + 96 + 2]
    for channel, box in enumerate([(-1, -0.5, 1, 0.5), (0, 0, 2, 1.9), (-1.5, -1.5, 1.5, 1.5)]):
        assert extent(pixels[..., channel, None]) == pytest.approx(box, abs=0.04)

    assert picture(gl).max(axis=(0, 1)).tolist() == list(BLUE)
    gl.step(8)
    assert (picture(gl) == BLACK).all()


def test_mistakes_are_named(app):
    with pytest.raises(VitrailError, match="within the texture's 2×2"):
        Atlas(SHEET, frames=[(1, 1, 2, 2)])
    with pytest.raises(VitrailError, match="from 0 to 3, not 4"):
        Sprite(Atlas(SHEET, (2, 2)), frame=4)
    app.world.spawn(Transform(), sprite := Sprite(Atlas(SHEET, (2, 2))))
    sprite.frame = 4
    with pytest.warns(UserWarning, match="entity 1 asks for a frame past the end"):
        app.step()


def test_tiles_show_nothing_of_the_next_frame_with_msaa_and_a_camera_among_them(offscreen_app):
    sheet = Atlas(Texture([[GREEN] * 8 + [RED] * 8] * 8), grid=(2, 1), filter="nearest", alpha="clip")
    offscreen_app.world.spawn(Transform(), Camera.orthographic(7))
    places = [(x, y, 0) for x in range(-6, 7) for y in range(-5, 6)]
    offscreen_app.world.spawn_many(Transform.many(position=places), Sprite(sheet))

    assert (picture(offscreen_app) == GREEN).all()


def test_lines_drawn_between_frames_show_once_or_for_their_seconds(app):
    flat_camera(app.world)
    for _ in range(2):
        app.world.debug.line((0, 0, 0), (1, 0, 0))
        app.world.debug.line((0, 0, 0), (0, 1, 0), seconds=0.5)
        counts = []
        for frames in (1, 1, 30):
            app.step(frames)
            counts.append(sum(draw.count for draw in draws(app)))
        assert counts == [2, 1, 0]
