"""A Transform's place in the world can be set, and kept through a change of parent."""

import json

import numpy as np
import pytest
from bodies import ball, slab, walker

from vitrail import Collider, Quat, Transform, VitrailError, save_scene

SCALES = [2, (-2, 2, 2), (2, -2, 2), -0.5]
TURN = Quat.euler(25, -70, 40)


def near(values):
    return pytest.approx(values, abs=1e-4)


def axes(turn):
    return np.array([turn * each for each in np.eye(3)])


def tree(world, scale):
    """A parent that is itself below a turned one, with an entity that has no Transform between them."""
    top = world.spawn(Transform((1, 2, 3), Quat.euler(10, 50, 0), 3))
    return world.spawn(Transform((0, 1, -2), Quat.euler(0, 20, 75), scale), parent=world.spawn(parent=top))


def test_a_place_in_the_world_is_turned_into_one_under_the_parent(world):
    parent = world.spawn(Transform((10, 0, 0), Quat.euler(y=90), 2))
    world.spawn(child := Transform(), parent=parent)

    child.world_position, child.world_rotation = (10, 4, -6), Quat.euler(y=120)

    assert child.position == near((3, 2, 0))
    assert child.rotation == near(Quat.euler(y=30))


def test_with_no_parent_they_are_the_position_and_the_rotation():
    transform = Transform(scale=(1, -2, 0))

    transform.world_position, transform.world_rotation = (1, 2, 3), TURN

    assert transform.position == transform.world_position == (1, 2, 3)
    assert transform.rotation == transform.world_rotation == near(TURN)


@pytest.mark.parametrize("scale", [*SCALES, (1, 3, -0.5)])
def test_what_is_set_is_read_back_and_is_the_way_that_it_faces(world, scale):
    world.spawn(child := Transform(), parent=tree(world, scale))

    child.world_position, child.world_rotation = (4, -5, 6), TURN

    assert child.world_position == near((4, -5, 6))
    assert axes(child.world_rotation) == near(axes(TURN))
    assert child.forward == near(TURN * (0, 0, -1))
    assert child.scale == (1, 1, 1)


@pytest.mark.parametrize("own", [(1, 2, 3), (1, -2, 3), (0, 1, -1)])
@pytest.mark.parametrize("scale", SCALES)
def test_keep_world_keeps_the_whole_matrix_there_and_back(world, scale, own):
    entity = world.spawn(child := Transform((4, 5, 6), TURN, own))
    matrix = child.world_matrix

    for parent in (tree(world, scale), tree(world, 0.25), None):
        world.set_parent(entity, parent, keep_world=True)
        assert world.parent(entity) == parent and child.world_matrix == near(matrix)

    assert child.scale == near(own)


def test_under_an_uneven_scale_keep_world_keeps_the_place_and_the_facing(world):
    entity = world.spawn(child := Transform((4, 5, 6), TURN))

    world.set_parent(entity, tree(world, (1, 3, 0.5)), keep_world=True)

    assert child.world_position == near((4, 5, 6)) and axes(child.world_rotation) == near(axes(TURN))


def test_keep_world_on_a_group_with_no_transform_keeps_what_is_in_it(world):
    group = world.spawn()
    world.spawn(inner := Transform((0, 1, 0)), parent=world.spawn(Transform((4, 5, 6), TURN), parent=group))
    matrix = inner.world_matrix

    world.set_parent(group, tree(world, 2), keep_world=True)

    assert inner.world_matrix == near(matrix) and inner.position == (0, 1, 0)


@pytest.mark.parametrize("scale", [0, (1, 0, 1)])
def test_a_parent_with_a_scale_of_0_is_refused_and_nothing_changes(world, scale):
    flat = tree(world, scale)
    world.spawn(child := Transform((1, 2, 3)), parent=flat)
    other = world.spawn(place := Transform((1, 2, 3)))

    with pytest.raises(VitrailError, match=r"world_position.*scale of 0"):
        child.world_position = 0, 0, 0
    with pytest.raises(VitrailError, match=r"world_rotation.*scale of 0"):
        child.world_rotation = TURN
    with pytest.raises(VitrailError, match=r"keep_world.*scale of 0"):
        world.set_parent(other, flat, keep_world=True)

    assert child.position == place.position == (1, 2, 3) and world.parent(other) is None


def test_a_cycle_or_a_wrong_value_changes_nothing(world):
    top = world.spawn(place := Transform((1, 2, 3)))

    with pytest.raises(VitrailError, match="cycle"):
        world.set_parent(top, world.spawn(Transform((5, 0, 0)), parent=top), keep_world=True)
    with pytest.raises(VitrailError, match="world_rotation"):
        place.world_rotation = 90
    with pytest.raises(VitrailError, match="world_position"):
        place.world_position = 1, float("nan"), 3

    assert place.position == (1, 2, 3)


def test_they_are_not_saved(world, tmp_path):
    world.spawn(Transform((1, 2, 3)), parent=tree(world, 2))

    save_scene(world, tmp_path / "scene.json")

    assert "world_" not in json.dumps(json.loads((tmp_path / "scene.json").read_text())["entities"])


@pytest.mark.parametrize("own", [1, (1, -1, 1), (1, 1, -1), -1])
@pytest.mark.parametrize("scale", SCALES)
def test_a_body_goes_where_it_is_put_and_flies_on_under_a_new_parent(app, scale, own):
    entity, place, _ = ball(app.world, (0, 0, 0), Collider.box(), gravity_scale=0, velocity=(6, 0, 0))
    place.scale = own
    app.step(10)

    app.world.set_parent(entity, tree(app.world, scale), keep_world=True)
    app.step(10)
    assert place.world_position == near((2, 0, 0)) and axes(place.world_rotation) == near(np.eye(3))

    place.world_position, place.world_rotation = (0, 7, 0), TURN
    app.step(10)
    assert place.world_position == near((1, 7, 0)) and axes(place.world_rotation) == near(axes(TURN))


def test_a_character_walks_on_under_a_new_parent_and_goes_where_it_is_put(app):
    slab(app.world)
    entity, place, character = walker(app.world)
    app.step(20)
    height = place.y

    app.world.set_parent(entity, tree(app.world, (-2, 2, 2)), keep_world=True)
    character.walk((3, 0, 0))
    app.step(20)
    assert place.world_position == pytest.approx((1, height, 0), abs=1e-3) and character.grounded

    place.world_position = -5, height, 4
    app.step(20)
    assert place.world_position == pytest.approx((-4, height, 4), abs=1e-3)
