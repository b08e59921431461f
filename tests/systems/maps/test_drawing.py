import numpy as np
import pytest
from mapfiles import CYAN, SHEET, YELLOW, aseprite, layer, ldtk, tileset, tmx
from scenes import BLACK, BLUE, GREEN, RED, WHITE, at, centre, draws, encode, flat_camera, near, picture

from vitrail import (
    App,
    AssetError,
    Atlas,
    Camera,
    Flipbook,
    Quat,
    Sprite,
    Texture,
    TileLayer,
    Transform,
    VitrailWarning,
    load_aseprite,
    load_scene,
    pick,
    save_scene,
)
from vitrail.systems.render.extract.scene import Scene


@pytest.fixture
def world(offscreen_app):
    return offscreen_app.world


@pytest.fixture
def atlas(load, tmp_path):
    return Atlas(Texture.load(tmp_path / "sheet.png"), grid=(3, 1), filter="nearest")


def corners(pixels, x=0.5, y=-0.5):
    return [at(pixels, x + right, y + up) for up in (0.25, -0.25) for right in (-0.25, 0.25)]


@pytest.mark.parametrize("bits", range(8))
def test_a_tile_is_flipped_over_its_diagonal_first(offscreen_app, world, load, bits):
    load(tmx(layer([[1 | bits << 29]]))).spawn(world)
    flat_camera(world)
    expected = np.array([[RED, GREEN], [BLUE, WHITE]])
    expected = expected.swapaxes(0, 1) if bits & 1 else expected

    assert corners(picture(offscreen_app)) == list(
        map(tuple, expected[:: -1 if bits & 2 else 1, :: -1 if bits & 4 else 1].reshape(4, 3))
    )


@pytest.mark.parametrize("filter", ["nearest", "linear"])
@pytest.mark.parametrize(("height", "turn"), [(0.9, 0), (7.3, 0), (23.17, 31), (61, 0)])
def test_no_zoom_shows_a_seam(offscreen_app, world, atlas, filter, height, turn):
    world.spawn(
        Transform(), TileLayer(Atlas(atlas.texture, grid=(3, 1), filter=filter), np.ones((128, 128), int))
    )
    world.spawn(Transform((64.013, -63.97, 5), Quat.euler(z=turn)), Camera.orthographic(height))

    assert (picture(offscreen_app) == YELLOW).all()


def test_layers_are_stacked_behind_sprites_and_an_edit_shows_and_is_saved(
    offscreen_app, world, load, atlas, tmp_path
):
    load(tmx(layer([[2, 2]]), layer([[3, 0]], "top"), layer([[1, 1]], "hidden", 'visible="0"'))).spawn(world)
    world.spawn(Transform((1.75, -0.5, 0), scale=0.5), Sprite(atlas, 2))
    flat_camera(world)
    assert [at(picture(offscreen_app), x, -0.5) for x in (0.5, 1.2, 1.75)] == [CYAN, YELLOW, CYAN]

    top = world.get(world.find("top"), TileLayer)
    top[0, 0], top[-1, -1] = None, 2
    save_scene(world, tmp_path / "a.json")
    world.despawn_many([entity for entity, _ in world.query(Transform)])
    load_scene(world, tmp_path / "a.json")

    assert [at(picture(offscreen_app), x, -x) for x in (0.5, -0.5)] == [YELLOW, CYAN]


def test_tiles_and_tile_objects_are_animated(offscreen_app, world, load):
    frames = '<tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="2" duration="200"/></animation></tile>'
    load(
        tmx(layer([[1]]), '<objectgroup><object gid="1" x="4" y="4"/></objectgroup>', tiles=tileset(frames))
    ).spawn(world)
    flat_camera(world)

    for color in (YELLOW, CYAN, CYAN, YELLOW):
        offscreen_app.step(2)
        pixels = picture(offscreen_app)
        offscreen_app.step(3)
        assert at(pixels, 0.5, -0.5) == at(pixels, 1.5, -0.5) == color


def test_a_far_layer_moves_half_as_fast_and_an_image_repeats(offscreen_app, world, load):
    sky = '<imagelayer offsety="4" repeatx="1" parallaxx="0"><image source="sheet.png" trans="ffff00"/></imagelayer>'
    load(tmx(layer([[2]], options='parallaxx="0.5"'), sky)).spawn(world)
    world.get(flat_camera(world), Transform).x = 2

    pixels = picture(offscreen_app)

    assert [at(pixels, x, -0.5) for x in (-1.1, -0.9, -0.1, 0.1)] == [BLACK, YELLOW, YELLOW, BLACK]
    assert [at(pixels, x, -1.25) for x in (-1.5, -0.5, 0.25)] == [BLACK, CYAN, RED]


def test_ldtk_stacks_flips_and_fades_tiles(offscreen_app, world, load):
    load(ldtk(), "a.ldtk").spawn(world)
    flat_camera(world)

    pixels = picture(offscreen_app)

    assert corners(pixels) == [GREEN, RED, WHITE, BLUE] and near(at(pixels, 1.5, -0.5), encode([0, 0.5, 0.5]))


def test_only_the_chunks_in_view_are_drawn(atlas):
    with App(backend="none") as app:
        app.world.spawn(Transform(), TileLayer(atlas, np.ones((1000, 1000), int)))
        app.world.spawn(Transform((496, -496, 0)), Camera.orthographic(10))
        app.step()

        assert (
            len(draws(app)) == 1
            and sum(len(each.colors) for each in app.world.resources[Scene].renderables) == 32 * 32
        )


def test_with_y_sort_the_lower_covers_the_higher_among_sprites_and_tiles(offscreen_app, world, atlas):
    world.spawn(
        Transform((-0.5, 0.5, 0)), TileLayer(atlas, [[1]], order=0, y_sort=True)
    )  # which stands at -0.5
    world.spawn(hero := Transform(scale=2), Sprite(atlas, 2, y_sort=True))
    world.spawn(Transform((0, 0.1, 0)), Sprite(atlas, 0, y_sort=True))
    flat_camera(world)
    assert centre(picture(offscreen_app)) == YELLOW

    hero.y = -0.6
    assert centre(picture(offscreen_app)) == CYAN


@pytest.mark.parametrize("alpha", ["blend", "clip"])
def test_a_debug_line_shows_over_sprites_and_tiles_in_its_plane(offscreen_app, world, atlas, alpha):
    sheet = Atlas(atlas.texture, grid=(3, 1), filter="nearest", alpha=alpha)
    world.spawn(Transform((-1, 0.5, 0)), TileLayer(sheet, [[1]]))
    world.spawn(Transform((0.5, 0, 0)), Sprite(sheet, 2, order=400))
    y = -1 / 120  # the middle of a row of pixels
    world.debug.line((-1, y, 0), (1, y, 0), color="red", seconds=1)
    flat_camera(world)

    assert [at(picture(offscreen_app), x, y) for x in (-0.5, 0.5)] == [RED, RED]


def test_an_atlas_keeps_its_frames_when_its_texture_grows_and_says_when_they_do_not_fit(offscreen_app, world):
    sheet = Atlas(texture := Texture([[YELLOW, CYAN]]), frames=[(1, 0, 1, 1)], filter="nearest")
    world.spawn(Transform((-1, 0.5, 0)), TileLayer(sheet, [[0]]))
    world.spawn(Transform((0.5, 0, 0)), Sprite(sheet))
    flat_camera(world)
    offscreen_app.step()

    texture.update([[YELLOW, RED, BLUE, BLUE]])
    assert [at(picture(offscreen_app), x, 0) for x in (-0.5, 0.5)] == [RED, RED]
    texture.update([[GREEN]])
    with pytest.warns(VitrailWarning, match="does not fit") as said:
        offscreen_app.step(2)
    assert len(said) == 1


def test_flip_y_swaps_top_and_bottom_about_the_pivot(offscreen_app, world, atlas):
    standing = Atlas(atlas.texture, grid=(3, 1), pivot=(0, 1), filter="nearest")
    entity = world.spawn(Transform(), Sprite(standing, flip_y=True))
    flat_camera(world)

    assert corners(picture(offscreen_app)) == [BLUE, WHITE, RED, GREEN]
    assert pick(world, np.divide(world.window.size, 2) + 3).entity == entity


@pytest.mark.parametrize("size", [(100, 70), (101, 75)])
@pytest.mark.parametrize("x", [2, 2.013, 2.47])
def test_a_pixel_exact_camera_gives_every_texel_the_same_whole_pixels(size, x):
    with App(size, backend="offscreen") as app:
        board = Atlas(Texture(np.indices((4, 4)).sum(axis=0) % 2 * 255), filter="nearest")
        app.world.spawn(Transform((-20, 20, 0)), TileLayer(board, np.zeros((40, 40), int)))
        app.world.spawn(Transform((x, -x, 0)), Camera.orthographic(5, pixels_per_unit=4))
        pixels = picture(app)[..., 0]

    assert set(pixels.ravel()) == {0, 255}
    assert [set(np.diff(np.flatnonzero(np.diff(line)))) for line in (pixels[0], pixels[:, 0])] == [{3}, {3}]


@pytest.fixture
def sheet(tmp_path):
    def loaded(text):
        (tmp_path / "sheet.png").write_bytes(SHEET)
        (tmp_path / "hero.json").write_text(text)
        return load_aseprite(tmp_path / "hero.json")

    return loaded


@pytest.mark.parametrize(
    ("as_list", "tag", "expected"),
    [
        (True, {}, "011222011"),
        (False, {"direction": "pingpong"}, "011222110"),
        (True, {"direction": "reverse", "repeat": "1"}, "222110000"),
    ],
)
def test_an_aseprite_tag_plays_its_frames_for_their_own_times(app, sheet, as_list, tag, expected):
    hero, shown = sheet(aseprite(as_list, **tag)), ""
    app.world.spawn(Transform(), sprite := Sprite(hero.atlas), book := hero.flipbook("run"))

    for _ in expected:
        app.step(3)
        shown += str(sprite.frame)
        app.step(3)

    assert (shown, book.finished, hero.tags) == (expected, "repeat" in tag, ("run",))


def test_a_trimmed_frame_stays_where_it_was_on_its_canvas(offscreen_app, world, sheet):
    world.spawn(Transform(), Sprite(sheet(aseprite()).atlas), Flipbook(frames=[(2, 1)]))
    flat_camera(world)

    assert corners(picture(offscreen_app), 0, 0) == [BLACK, BLACK, CYAN, BLACK]


@pytest.mark.parametrize(
    ("tag", "cause"),
    [
        ({"to": 3}, "frames that the sheet lacks"),
        ({"repeat": 10**9}, "limit"),
        ({"direction": "up"}, "direction"),
    ],
)
def test_a_bad_sheet_is_refused(sheet, tag, cause):
    with pytest.raises(AssetError, match=f"hero.json.*{cause}"):
        sheet(aseprite(**tag))
