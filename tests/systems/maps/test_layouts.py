"""Isometric, staggered, hexagonal and oblique maps."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import CYAN, YELLOW, layer, tileset, tmx
from scenes import BLACK, BLUE, GREEN, RED, WHITE, at, flat_camera, picture

from vitrail import Camera, MapObject, TileLayer, Transform, load_scene, raycast, save_scene
from vitrail.framework.maps.layout import TileLayout

HEX = 'orientation="hexagonal" hexsidelength="2"'
# The size of a map of 4×4 cells, and the middles of its cells (0, 0), (1, 0) and (0, 1).
KINDS = {
    'orientation="isometric"': ((4, 4), [(2, -0.5), (2.5, -1), (1.5, -1)]),
    'orientation="staggered"': ((4.5, 2.5), [(0.5, -0.5), (1.5, -0.5), (1, -1)]),
    'orientation="staggered" staggeraxis="x" staggerindex="even"': (
        (2.5, 4.5),
        [(0.5, -1), (1, -0.5), (0.5, -2)],
    ),
    f'{HEX} staggerindex="even"': ((4.5, 3.25), [(1, -0.5), (2, -0.5), (0.5, -1.25)]),
    f'{HEX} staggeraxis="x"': ((3.25, 4.5), [(0.5, -0.5), (1.25, -1), (0.5, -1.5)]),
    'orientation="oblique" skewx="2"': ((6, 4), [(0.75, -0.5), (1.75, -0.5), (1.25, -1.5)]),
}


def ground(world):
    return world.get(world.find("ground"), TileLayer)


@pytest.mark.parametrize("kind", KINDS)
def test_cells_lie_where_tiled_has_them_and_a_save_keeps_that(world, load, tmp_path, kind):
    (level := load(tmx(layer([[1]]), options=kind))).spawn(world, Transform((10, 0, 0)))
    save_scene(world, tmp_path / "a.json")
    world.despawn_many([entity for entity, _ in world.query(Transform)])
    load_scene(world, tmp_path / "a.json")

    middles = [ground(world).cell_center(*each)[:2] for each in ((0, 0), (1, 0), (0, 1))]
    assert level.size == KINDS[kind][0] and middles == [(x + 10, y) for x, y in KINDS[kind][1]]


@pytest.mark.parametrize("kind", KINDS)
def test_what_collides_is_what_cell_at_says_is_solid(world, load, kind):
    random = np.random.default_rng(1)
    load(tmx(layer(random.integers(0, 2, (4, 4))), options=kind)).spawn(world, solid="ground")
    tiles, points = ground(world), random.uniform((0, -4.5), (6, 0), (120, 2))

    solid = [tiles[tiles.cell_at(each)] is not None for each in points]

    assert [raycast(world, (x, y, 9), (0, 0, -1)) is not None for x, y in points] == solid and any(solid)
    for x in np.linspace(0.01, 5.9, 24):
        if hit := raycast(world, (x, 1, 0), (0, -1, 0)):
            inside, outside = (tiles[tiles.cell_at(hit.point + hit.normal * way)] for way in (-1e-3, 1e-3))
            assert (inside, outside) == (0, None)


def test_neighbouring_hexagons_have_no_wall_between_them(world, load):
    load(tmx(layer([[1, 1, 1]]), options=HEX)).spawn(world, solid="ground")

    assert raycast(world, (0.5, -0.5, 0), (1, 0, 0)).point.x == pytest.approx(3)


@settings(max_examples=100)
@given(
    st.sampled_from(["orthogonal", "isometric", "staggered_rows", "staggered_columns"]),
    st.sampled_from([0, 0.2, 0.5, 1]),
    st.booleans(),
    st.tuples(st.integers(-(2**20), 2**20), st.integers(-99, 99)),
)
def test_every_corner_of_a_cell_is_in_it(orientation, side, even, cell):
    layout = TileLayout(orientation, side=side * ("staggered" in orientation), shifts_even=even)
    corners, (middle,) = layout.corners(np.array([cell])) + layout.outline, layout.middles(np.array([cell]))

    assert {layout.cell_at(each + (middle - each) * 0.01) for each in corners} == {cell}


def test_a_nearer_diamond_covers_a_farther_one_whatever_the_draw_order(offscreen_app, load):
    world, rows = offscreen_app.world, np.zeros((34, 34), int)
    rows[31, 32], rows[32, 32], rows[31, 33] = 2, 3, 3
    load(tmx(layer(rows), options='orientation="isometric" renderorder="left-up"')).spawn(world)
    world.spawn(Transform((2.5, -32, 5)), Camera.orthographic(4))

    assert [at(picture(offscreen_app), x, y) for y in (0.25, -0.25) for x in (-0.25, 0.25)] == [
        YELLOW,
        YELLOW,
        CYAN,
        CYAN,
    ]


@pytest.mark.parametrize(
    ("order", "color"), [("right-down", RED), ("left-down", GREEN), ("right-up", BLUE), ("left-up", WHITE)]
)
def test_tiles_overlap_in_the_maps_draw_order(offscreen_app, load, order, color):
    # Four tiles twice the size of their cells each have another corner on the cell (1, 0).
    text = tmx(layer([[1, 1], [1, 1]]), options=f'renderorder="{order}"')
    load(text.replace('tilewidth="4" tileheight="4"', 'tilewidth="2" tileheight="2"', 1)).spawn(
        offscreen_app.world
    )
    flat_camera(offscreen_app.world)

    assert at(picture(offscreen_app), 1.5, -0.5) == color


@pytest.mark.parametrize(("bits", "color"), [(0, RED), (2, BLUE), (1, WHITE), (3, WHITE), (10, WHITE)])
def test_a_hexagon_turns_by_sixths_after_it_is_flipped(offscreen_app, load, bits, color):
    load(tmx(layer([[1 | bits << 28]]), options=HEX)).spawn(offscreen_app.world)
    flat_camera(offscreen_app.world)

    assert at(picture(offscreen_app), 0.5 - 0.28, -0.5 + 0.075) == color


@pytest.mark.parametrize(
    ("fill", "left", "colors"),
    [("stretch", 0, [RED, RED, GREEN, GREEN]), ("preserve-aspect-fit", 0.5, [BLACK, RED, GREEN, BLACK])],
)
def test_a_tile_is_drawn_and_collides_at_the_size_of_the_grid(offscreen_app, load, fill, left, colors):
    shape = '<tile id="0"><objectgroup><object width="4" height="4"/></objectgroup></tile>'
    text = tmx(layer([[1]]), tiles=tileset(shape, f'firstgid="1" tilerendersize="grid" fillmode="{fill}"'))
    load(text.replace('tilewidth="4" tileheight="4"', 'tilewidth="16" tileheight="8"', 1)).spawn(
        offscreen_app.world
    )
    flat_camera(offscreen_app.world)

    pixels = picture(offscreen_app)

    assert [at(pixels, x, -0.1) for x in (0.25, 0.75, 1.25, 1.75)] == colors
    assert raycast(offscreen_app.world, (-5, -0.9, 0), (1, 0, 0)).point.x == pytest.approx(left)


def test_objects_and_collision_shapes_run_along_isometric_cells(world, load):
    shape = '<grid orientation="isometric" width="4" height="2"/>'
    shape += '<tile id="0"><objectgroup><object width="2" height="2"/></objectgroup></tile>'
    things = '<object name="pen" x="4" y="0" width="8" height="4"/><object name="tree" gid="2" x="16" y="8"/>'
    text = tmx(
        layer([[1]]),
        f"<objectgroup>{things}</objectgroup>",
        tiles=tileset(shape),
        options='orientation="isometric"',
    )

    load(text.replace('name="pen"', 'name="pen" type="pen"')).spawn(world, solid="pen")

    pen, tree = (world.get(world.find(name), Transform).position[:2] for name in ("pen", "tree"))
    assert (pen, tree) == ((2.75, -1.25), (3, -2.5))
    assert set(world.get(world.find("pen"), MapObject).points) == {
        (-0.25, 0.75),
        (0.75, -0.25),
        (0.25, -0.75),
        (-0.75, 0.25),
    }
    tops = [raycast(world, (x, 5, 0), (0, -1, 0)).point.y for x in (1.75, 3)]
    assert tops == pytest.approx([-0.625, -1], abs=1e-3)
