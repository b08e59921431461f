import numpy as np
import pytest
from scenes import BLACK, RED, at, draws, picture, sun

from vitrail import (
    ArgumentError,
    Camera,
    LevelsOfDetail,
    Material,
    Mesh,
    MeshRenderer,
    Transform,
    is_visible,
    pick,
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
