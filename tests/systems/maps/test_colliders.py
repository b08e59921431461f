import numpy as np
import pytest
from bodies import ball, walker
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from mapfiles import layer, tileset, tmx

from vitrail import App, Atlas, Collider, Texture, TileLayer, Transform, load_scene, raycast, save_scene

BLOCK = Atlas(Texture([[255]]))
FLAT = {"z", "rotate_x", "rotate_y"}
SHAPES = tileset(
    '<tile id="0"><objectgroup><object x="0" y="4"><polygon points="0,0 4,0 4,-4"/></object></objectgroup></tile>'
    '<tile id="1"><objectgroup><object width="4" height="1"/></objectgroup></tile><tile id="2" type="plank"/>'
)


def top_at(world, x):
    hit = raycast(world, (x, 9, 0), (0, -1, 0))
    return hit and round(hit.point.y, 3)


@given(arrays(np.int8, (4, 5), elements=st.integers(-1, 0)))
def test_exactly_the_filled_cells_are_solid_and_nothing_stands_between_two(tiles):
    with App(backend="none") as app:
        app.world.spawn(Transform(), TileLayer(BLOCK, tiles, solid=True))
        for (row, column), tile in np.ndenumerate(tiles):
            x, y = column + 0.4, -row - 0.3
            assert (raycast(app.world, (x, y, 9), (0, 0, -1)) is not None) == (tile == 0)
            if hit := raycast(app.world, (x, y, 0.1), (1, 0, 0)):
                assert hit.point.x == pytest.approx(
                    column + np.argmax(np.append(tiles[row], -1)[column:] != tile)
                )


@pytest.mark.parametrize("lock", [FLAT, FLAT | {"rotate_z"}])
@pytest.mark.parametrize(
    "shape", [Collider.box(0.9, friction=0), Collider.sphere(0.45, friction=0)], ids=["box", "ball"]
)
def test_nothing_snags_on_whole_tiles_thin_ones_or_the_seam_between_regions(app, load, shape, lock):
    load(
        tmx(
            layer(
                [[3, 2, 2, 3] * 80],
                more='<properties><property name="friction" type="float" value="0"/></properties>',
            ),
            tiles=SHAPES,
        )
    ).spawn(app.world, solid="ground")
    _, place, body = ball(app.world, (270, 0.45, 0), shape, lock=lock, velocity=(11, 0, 0))

    for _ in range(150):
        app.step()
        assert place.y == pytest.approx(0.45, abs=0.021)

    assert body.velocity.x == pytest.approx(11, abs=0.05)


def test_collision_shapes_collide_and_turn_with_their_tiles(world, load):
    load(tmx(layer([[1, 1 | 1 << 31, 2 | 1 << 30, 2 | 1 << 29, 3]]), tiles=SHAPES)).spawn(world)

    assert [top_at(world, x) for x in (0.25, 1.25, 2.5, 3.1, 3.5, 4.5)] == [
        -0.75,
        -0.25,
        -0.75,
        0,
        None,
        None,
    ]


def test_a_character_jumps_through_planks_and_walks_on_from_them(app, load):
    load(tmx(layer([[0] * 5, [3, 3, 3, 2, 2], [0] * 5, [2] * 5]), tiles=SHAPES)).spawn(
        app.world, one_way="plank"
    )
    _, place, character = walker(app.world, (0.5, -2.95, 0))
    app.step(10)

    character.jump(7)
    app.step(90)
    assert place.y == pytest.approx(-1, abs=0.03)
    character.walk((2, 0, 0))
    app.step(120)
    assert place.x > 4 and place.y == pytest.approx(-1, abs=0.03)


def test_objects_collide_if_their_layer_is_named_or_they_say_so(world, load):
    walls = '<object y="4" width="4" height="4"/><object x="4" width="4" height="8"><ellipse/></object><object x="8" y="8"><polyline points="0,0 4,-4"/></object>'
    others = '<object x="12" width="4" height="4"/><object x="16" width="4" height="4"><properties><property name="solid" type="bool" value="true"/></properties></object>'
    load(tmx(f'<objectgroup name="walls">{walls}</objectgroup><objectgroup>{others}</objectgroup>')).spawn(
        world, solid=["walls"]
    )

    assert [top_at(world, x + 0.5) for x in range(5)] == [-1, 0, -1.5, None, 0]


def test_colliders_follow_edits_checkpoints_and_saves(app, tmp_path):
    world = app.world
    entity = world.spawn(Transform(), ground := TileLayer(BLOCK, [[0], [0]], solid=[0]))
    app.step()
    before = world.checkpoint()

    ground[0, 0] = None
    assert top_at(world, 0.5) == -1
    save_scene(world, tmp_path / "a.json")
    world.restore(before)
    assert top_at(world, 0.5) == 0
    ground.collides = False
    assert top_at(world, 0.5) is None

    world.despawn(entity)
    load_scene(world, tmp_path / "a.json")
    assert top_at(world, 0.5) == -1 and len(world) == 2


def test_an_edit_that_a_checkpoint_holds_and_a_removed_layer_both_reach_the_colliders(app):
    entity = app.world.spawn(Transform(), ground := TileLayer(BLOCK, [[0], [0]], solid=True))
    app.step()
    ground[0, 0] = None
    edited = app.world.checkpoint()

    for _ in range(2):
        assert top_at(app.world, 0.5) == -1
        app.world.restore(edited)
    app.world.remove(entity, TileLayer)
    assert top_at(app.world, 0.5) is None


def test_a_collider_that_is_despawned_or_restored_to_an_older_one_is_made_again(world):
    def tops():
        return [raycast(world, (x, 5, 0), (0, -1, 0)) is not None for x in (0.5, 1.5)]

    entity = world.spawn(Transform(), layer := TileLayer(BLOCK, [[0, -1]], solid=True))
    assert tops() == [True, False]
    layer[1, 0] = 0
    edited_but_not_fitted = world.checkpoint()
    assert tops() == [True, True]

    world.restore(edited_but_not_fitted)
    assert tops() == [True, True]
    world.despawn_many(world.children(entity))
    assert tops() == [True, True]
