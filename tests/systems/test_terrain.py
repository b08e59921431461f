import numpy as np
import pytest
from bodies import ball, walker
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import BLUE, GREEN, RED, WHITE, at, draws, near, picture, sun

from vitrail import (
    App,
    ArgumentError,
    Camera,
    Collider,
    DeferredPipeline,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Terrain,
    Texture,
    Transform,
    load_scene,
    pick,
    raycast,
    save_scene,
)
from vitrail.framework.maps.height_field import HeightField
from vitrail.systems.terrain.chunks import choose_chunks, chunk_mesh

BUMPS = np.random.default_rng(0).random((5, 9)) * 3


def from_above(world, height=4):
    world.spawn(Transform((0, 50, 0), Quat.euler(x=-90)), Camera.orthographic(height))


def test_rows_run_along_z_and_it_is_centred_on_its_entity(world):
    world.spawn(Transform((10, 1, 20)), terrain := Terrain([[0, 2], [4, 6]], size=(8, 4)))

    assert terrain.height_at([6, 14, 6, 14, 99], [18, 18, 22, 22, 99]).tolist() == [1, 3, 5, 7, 7]
    assert terrain.height_at(10, 20) == 4


def test_the_collider_the_picture_and_height_at_agree(app):
    world = app.world
    ground = world.spawn(
        Transform((1, 2, 3), Quat.euler(y=30), (1, 2, 1)), terrain := Terrain(BUMPS, size=(16, 12))
    )
    from_above(world, 8)
    app.step()

    for pixel in world.random.uniform(0.3, 0.7, (30, 2)) * app.world.window.size:
        seen = pick(world, pixel)
        hit = raycast(world, (seen.point.x, 40, seen.point.z), (0, -1, 0))
        assert hit.entity == seen.entity == ground
        assert [hit.point.y, seen.point.y] == pytest.approx(
            [terrain.height_at(hit.point.x, hit.point.z)] * 2, abs=1e-3
        )


def test_a_ball_rests_and_a_character_walks_on_it(app):
    x = np.linspace(-20, 20, 41)
    app.world.spawn(Transform(), terrain := Terrain(np.tile(np.maximum(x, 0) * 0.3, (41, 1)), size=40))
    (_, round_one, _), (_, place, character) = ball(app.world, (-9, 2, 0)), walker(app.world, (-3, 0.1, 0.3))
    character.walk((4, 0, 0))

    app.step(180)

    assert round_one.y == pytest.approx(0.5, abs=0.02)
    assert place.x > 7 and place.y == pytest.approx(terrain.height_at(place.x, place.z), abs=0.06)


def test_a_16_bit_image_keeps_its_fine_steps(tmp_path):
    Image.fromarray(np.array([[0, 1], [40000, 65535]], np.uint16)).save(tmp_path / "hills.png")

    assert Terrain(tmp_path / "hills.png", size=10, height=655.35).heights.ravel() == pytest.approx(
        [0, 0.01, 400, 655.35]
    )


def test_an_edit_reaches_the_collider_and_the_picture_and_a_checkpoint_undoes_it(app):
    world = app.world
    ground = world.spawn(
        Transform(), terrain := Terrain(np.zeros((129, 129)), size=64), Collider.box(friction=0.9)
    )
    from_above(world)
    app.step()
    before = world.checkpoint()

    def tops():
        return [
            raycast(world, (0, 9, 0), (0, -1, 0)).point.y,
            pick(world, np.divide(world.window.size, 2)).point.y,
        ]

    terrain.edit(0, 0, 4, by=2)
    terrain.edit(20, 10, 2, to=-1)
    assert tops() == pytest.approx([2, 2], abs=1e-4) and world.get(ground, Collider).friction == 0.9
    assert terrain.height_at([2, 3, 4, 20], [0, 0, 0, 10]) == pytest.approx([2, 1, 0, -1])
    world.restore(before)
    assert tops() == pytest.approx([0, 0], abs=1e-4)


@given(
    st.integers(2, 400),
    st.integers(2, 400),
    st.lists(st.tuples(st.floats(0, 400), st.floats(0, 400), st.floats(0, 30)), max_size=2),
)
def test_chunks_of_any_levels_meet_with_no_crack(rows, columns, eyes):
    """Every edge has a triangle on each side, but those of the rim."""
    field = HeightField(np.zeros((rows, columns)), (columns - 1, rows - 1))
    meshes = [chunk_mesh(field, each) for each in choose_chunks(field, eyes)]

    corners = np.concatenate([each.positions[each.indices] for each in meshes])[:, :, ::2] * 2
    codes = (corners + 1000).astype(np.int64) @ (1, 4096)
    following = np.roll(codes, -1, axis=1)
    is_single = ~np.isin(codes << 32 | following, following << 32 | codes)
    middles = (corners + np.roll(corners, -1, axis=1))[is_single] / 2
    assert (np.abs(middles) == (columns - 1, rows - 1)).any(axis=1).all()


def test_a_huge_terrain_draws_few_more_triangles_than_a_small_one():
    counts = []
    for side in (257, 2049):
        with App(backend="none") as app:
            app.world.spawn(Transform(), Terrain(np.zeros((side, side)), solid=False))
            app.world.spawn(Transform((0, 2, 0)), Camera(far=5000))
            app.step()
            counts.append(sum(each.mesh.triangle_count for each in draws(app)))

    assert counts[1] < 3 * counts[0]


@pytest.mark.parametrize("is_deferred", [False, True])
def test_four_textures_are_blended_by_their_weights(offscreen_app, is_deferred, tmp_path):
    world, colors = offscreen_app.world, (RED, GREEN, BLUE, WHITE)
    if is_deferred:
        offscreen_app.pipeline = DeferredPipeline()
    blend = np.eye(4).reshape(2, 2, 4).repeat(2, axis=0).repeat(2, axis=1) * 7
    terrain = Terrain(np.zeros((9, 9)), 4, textures=[Texture([[each]]) for each in colors], blend=blend)
    ground = world.spawn(Transform(), terrain, Material.unlit())
    save_scene(world, tmp_path / "a.json")
    world.despawn(ground)
    load_scene(world, tmp_path / "a.json")
    from_above(world)

    pixels = picture(offscreen_app)

    assert [at(pixels, x, y) for y in (1.5, -1.5) for x in (-1.5, 1.5)] == list(colors)
    assert near(at(pixels, 0, 1.5), (188, 188, 0), 6)


def test_a_hill_casts_a_shadow(offscreen_app):
    world = offscreen_app.world
    world.spawn(Transform(), terrain := Terrain(np.zeros((65, 65)), 8, textures=[Texture([[WHITE]])]))
    sun(world, (1, -1, 0), shadows=True)
    from_above(world)
    lit = at(picture(offscreen_app), 1.2, 0)

    terrain.edit(0, 0, 0.6, by=2)

    assert at(picture(offscreen_app), 1.2, 0)[0] < lit[0] / 2


def test_scatter_stands_things_on_the_ground_that_is_allowed(world):
    x = np.linspace(-10, 10, 21)
    world.spawn(Transform((0, 1, 0)), terrain := Terrain(np.tile(np.maximum(x, 0), (21, 1)), 20))

    grass = world.spawn_many(
        terrain.scatter(500, where=lambda x, z: z > 0, max_slope=30, scale=(1, 2)), MeshRenderer(Mesh.cone())
    )

    (x, y, z), scales = world.gather(grass, Transform.position).T, world.gather(grass, Transform.scale)
    assert (
        len(x) == 500
        and (y == 1).all()
        and x.max() <= 0 < z.min()
        and 1 <= scales.min() < 1.1 < 1.9 < scales.max() <= 2
    )
    with pytest.raises(ArgumentError, match="Only 0 of 5"):
        terrain.scatter(5, where=lambda x, z: x > 99)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Terrain([1, 2, 3]), "rows and columns"),
        (lambda: Terrain([[0, np.nan], [0, 0]]), "finite"),
        (lambda: Terrain(BUMPS, textures=[Texture([[RED]])] * 5), "up to four"),
        (lambda: Terrain(BUMPS, textures=[Texture([[RED]])] * 2), "takes a blend"),
        (lambda: Terrain(BUMPS, textures=[Texture([[RED]])] * 2, blend=np.ones((2, 2, 3))), "columns, 2"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(ArgumentError, match=cause):
        make()


def test_a_character_goes_up_with_the_ground(app):
    app.world.spawn(Transform(), terrain := Terrain(np.zeros((33, 33))))
    _, place, _ = walker(app.world)
    app.step(10)

    terrain.edit(0, 0, 6, by=3)
    app.step(30)

    assert place.position == pytest.approx((0, 3, 0), abs=0.03)
