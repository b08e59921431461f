import numpy as np
import pytest
from scenes import BLACK, RED, at, draws, picture, sun

from vitrail import (
    ArgumentError,
    Camera,
    LevelsOfDetail,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Transform,
    WorldLabel,
    is_visible,
    pick,
    set_visible,
)

FINE, COARSE, CUBE = Mesh.sphere(), Mesh.sphere(segments=6), Mesh.cube()
LEVELS = LevelsOfDetail({30: CUBE, 10: COARSE, 50: None})


def counts(buffer):
    return {draw.mesh: draw.count for draw in buffer.draws}


def row_of_spheres(world):
    places = Transform.many(position=[(0, 0, -z - 0.5) for z in range(100)])
    return world.spawn_many(places, MeshRenderer.many(FINE), LEVELS)


def test_each_camera_chooses_by_its_own_distance(app):
    row_of_spheres(app.world)
    world = app.world
    world.spawn(eye := Transform(), Camera())
    world.spawn(Transform((0, 0, 25)), Camera(order=1))
    app.step()
    assert list(map(counts, app.frame.buffers)) == [{FINE: 10, COARSE: 20, CUBE: 20}, {COARSE: 5, CUBE: 20}]
    eye.z = 49
    app.step()
    assert counts(app.frame.buffers[0]) == {CUBE: 1}


def test_entities_of_one_block_keep_their_own_levels_colours_and_mirroring(app):
    world = app.world
    world.spawn(Transform(), Camera())
    world.spawn(Transform((0, 0, -20)), MeshRenderer(FINE, "red"), LEVELS)
    world.spawn(Transform((0, 0, -20), scale=(-1, 1, 1)), MeshRenderer(FINE, "lime"), LEVELS)
    other = world.spawn(Transform((0, 0, -20)), MeshRenderer(FINE, "blue"), LevelsOfDetail({5: CUBE}))
    world.spawn(Transform((0, 0, -60)), MeshRenderer(FINE), LEVELS)

    def seen():
        app.step()
        return {(draw.mesh, draw.mirrored, *map(tuple, draw.colors[:, :3])) for draw in draws(app)}

    both = {(COARSE, False, (1, 0, 0)), (COARSE, True, (0, 1, 0))}
    assert seen() == {*both, (CUBE, False, (0, 0, 1))}
    world.add(other, LevelsOfDetail({25: CUBE}))
    assert seen() == {*both, (FINE, False, (0, 0, 1))}


def test_a_level_larger_than_its_mesh_is_not_culled(gl):
    wide = Mesh(Mesh.quad().positions * 8, Mesh.quad().indices)
    gl.world.spawn(Transform((0, 0, 10)), Camera.orthographic(4))
    gl.world.spawn(
        Transform((0, 5, 0)), MeshRenderer(CUBE, "red"), Material.unlit(), LevelsOfDetail({1: wide})
    )
    pixels = picture(gl)
    assert (at(pixels, 0, 1.5), at(pixels, 0, 0.5)) == (RED, BLACK)


@pytest.mark.parametrize("height, shown", [(5, FINE), (35, CUBE), (60, None)])
def test_the_picture_and_its_shadows_are_those_of_the_level(either, height, shown):
    world = either.world
    world.spawn(Transform((0, height, 0)).look_at((0, 0, 0)), Camera.orthographic(5))
    sun(world, (1, -1, 0), shadows=True)
    world.spawn(Transform((0, -1.2, 0)), MeshRenderer(Mesh.plane(9)))
    ball = world.spawn(Transform(), renderer := MeshRenderer(FINE, "red"), LEVELS)
    with_levels = picture(either)
    assert is_visible(world, ball) == (shown is not None)
    assert (pick(world, np.divide(with_levels.shape[1::-1], 2)).entity == ball) == (shown is not None)
    world.remove(ball, LevelsOfDetail)
    renderer.mesh, renderer.visible = shown or FINE, shown is not None
    assert (np.abs(picture(either) - with_levels) > 8).mean() < 0.002


@pytest.mark.parametrize(
    "meshes, message",
    [({}, "number of levels"), ([CUBE], "meshes"), ({-1: CUBE}, "distance"), ({1: "cube"}, "Each level")],
)
def test_bad_levels_are_refused(meshes, message):
    with pytest.raises(ArgumentError, match=message):
        LevelsOfDetail(meshes)


def cart(world, levels, x=0, **more):
    """Its root has no mesh, and its parts are at different distances."""
    root = world.spawn(Transform((x, 0, 0)), levels, **more)
    world.spawn(Transform((0, 0, 3)), MeshRenderer(CUBE, "blue"), parent=root)
    axle = world.spawn(Transform((0, 0, -3)), parent=root)
    return root, world.spawn(Transform(), MeshRenderer(FINE, "red"), parent=axle)


def drawn_from(app, eye, z):
    eye.z = z
    app.step()
    return counts(app.frame.buffers[0])


def test_the_parts_of_a_model_change_together_by_the_distance_to_its_root(app):
    world = app.world
    world.spawn(eye := Transform(), Camera())
    root, _ = cart(world, LevelsOfDetail({20: COARSE, 40: None}))
    assert drawn_from(app, eye, 19.9) == {CUBE: 1, FINE: 1}
    assert drawn_from(app, eye, 20.1) == {COARSE: 1}
    (draw,) = draws(app)
    assert draw.colors.tolist() == [[1, 0, 0, 1]] and np.array_equal(draw.matrices[0], np.eye(3, 4))
    assert is_visible(world, root)
    assert drawn_from(app, eye, 40.1) == {} and not is_visible(world, root)
    world.get(root, Transform).z = 30
    assert drawn_from(app, eye, 40.1) == {CUBE: 1, FINE: 1}
    world.add(root, LevelsOfDetail({5: None}))
    assert drawn_from(app, eye, 40.1) == {}
    world.remove(root, LevelsOfDetail)
    assert drawn_from(app, eye, 40.1) == {CUBE: 1, FINE: 1}


def test_copies_of_a_model_share_a_draw_and_are_hidden_one_by_one(app):
    app.world.spawn(eye := Transform(), Camera())
    carts = [cart(app.world, LevelsOfDetail({20: COARSE}), x) for x in range(5)]
    assert drawn_from(app, eye, 30) == {COARSE: 5} and len(draws(app)) == 1
    set_visible(app.world, carts[0][0], False)
    set_visible(app.world, carts[1][1], False)
    assert drawn_from(app, eye, 30) == {COARSE: 4}


def test_levels_within_levels_all_count(app):
    world = app.world
    world.spawn(eye := Transform(), Camera())
    train = world.spawn(Transform(), LevelsOfDetail({60: None}))
    _, wheel = cart(world, LevelsOfDetail({40: COARSE}), parent=train)
    world.add(wheel, LevelsOfDetail({20: CUBE}))
    seen = [drawn_from(app, eye, z) for z in (10, 30, 50, 70)]
    assert seen == [{CUBE: 1, FINE: 1}, {CUBE: 2}, {COARSE: 1}, {}]


def test_an_entity_with_its_own_mesh_keeps_its_children_until_it_vanishes(app):
    world = app.world
    world.spawn(eye := Transform(), Camera())
    trunk = world.spawn(Transform(), MeshRenderer(FINE), LevelsOfDetail({20: COARSE, 40: None}))
    world.spawn(Transform(), MeshRenderer(CUBE), parent=trunk)
    assert [drawn_from(app, eye, z) for z in (30, 50)] == [{COARSE: 1, CUBE: 1}, {}]


def test_a_models_label_outlasts_its_parts(app):
    app.world.spawn(eye := Transform(), Camera())
    root, _ = cart(app.world, LevelsOfDetail({20: COARSE, 40: None}))
    app.world.spawn(Transform(), WorldLabel("A"), parent=root)
    assert [len(drawn_from(app, eye, z)) for z in (10, 30, 50)] == [3, 2, 0]


def test_a_models_level_and_its_shadow_look_like_that_mesh_alone(offscreen_app):
    world = offscreen_app.world
    world.spawn(Transform((0, 5, 5)).look_at((0, 0, 0)), Camera())
    world.spawn(Transform().look_at((1, -1, 0)), Light.directional(shadows=True))
    world.spawn(Transform((0, -1, 0)), MeshRenderer(Mesh.plane(12)))
    root, _ = cart(world, LevelsOfDetail({2: COARSE}))
    world.get(root, Transform).scale = (-2, 2, 2)
    levelled = picture(offscreen_app).astype(int)
    world.despawn(root)
    world.spawn(Transform(scale=(-2, 2, 2)), MeshRenderer(COARSE, "red"))
    assert np.abs(picture(offscreen_app) - levelled).mean() < 0.2
