import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import centre, flat_camera, picture

from vitrail import (
    App,
    LookAt,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Reach,
    Transform,
    Vec3,
    VitrailWarning,
    flash,
    set_visible,
    tint,
)

POINTS = st.tuples(*[st.floats(-3, 3)] * 3).map(lambda each: Vec3(*each))


def arm(world, reach, scale=1):
    """Two bones of a metre each, from the origin."""
    parts = Transform(), Transform((1 / scale, 0, 0)), Transform((1 / scale, 0, 0))
    parent = world.spawn(Transform(rotation=Quat.euler(20, 40, 60), scale=scale))
    for each in parts:
        parent = world.spawn(each, parent=parent)
    world.add(parent, reach)
    return parts


@given(POINTS.filter(lambda each: each.length > 0.05), st.sampled_from([1, 0.01]))
def test_a_hand_gets_to_its_target_or_as_near_as_it_can(target, scale):
    with App(backend="none") as app:
        hand = arm(app.world, Reach(target=target), scale)[2]
        app.step()

        assert hand.world_position == pytest.approx(target * min(1, 2 / target.length), abs=2e-3)


def test_the_elbow_bends_towards_the_pole_and_the_target_may_be_on_an_entity(app):
    handle = app.world.spawn(Transform((0, 0, -1)))
    _, elbow, _ = arm(app.world, Reach(entity=handle, target=(0, 0, -0.6), pole=(0, -1, 0)))

    app.step()

    assert elbow.world_position == pytest.approx((0, -0.6, -0.8), abs=1e-4)


def test_half_a_weight_stays_half_way(app):
    app.world.spawn(head := Transform(), LookAt(target=(-5, 0, 0), weight=0.5))

    app.step(20)

    assert head.rotation == pytest.approx(Quat.euler(y=45), abs=1e-5)


def test_a_head_turns_no_farther_than_its_limit_and_lets_go_of_what_is_gone(app):
    bird = app.world.spawn(Transform((-5, 0, 0)))
    app.world.spawn(head := Transform(), LookAt(entity=bird, max_angle=30))
    app.step(3)
    assert head.rotation == pytest.approx(Quat.euler(y=30), abs=1e-5)

    app.world.despawn(bird)
    app.step()
    assert head.rotation == pytest.approx(Quat(), abs=1e-5)


def test_a_reach_with_no_arm_warns(app):
    app.world.spawn(Transform(), Reach())

    with pytest.warns(VitrailWarning, match="a parent and a grandparent"):
        app.step()


def test_a_whole_model_is_tinted_flashed_and_hidden(offscreen_app):
    world = offscreen_app.world
    flat_camera(world)
    root = world.spawn(Transform())
    part = world.spawn(
        Transform((0, 0, -1)), MeshRenderer(Mesh.quad()), usual := Material.unlit(), parent=root
    )
    behind = set_visible(world, root, False) or centre(picture(offscreen_app))
    set_visible(world, root, True)

    tint(world, root, "red")
    assert centre(picture(offscreen_app)) == (255, 0, 0) != behind
    flash(world, root, "blue", seconds=0.05)
    assert centre(picture(offscreen_app)) == (255, 0, 255)
    offscreen_app.step(4)
    assert world.get(part, Material) == usual


def test_an_arm_goes_back_when_its_reach_is_removed(app):
    hand = arm(app.world, Reach(target=(0, 1, 0)))[2]
    at_rest = hand.world_position
    app.step(3)

    app.world.remove(next(app.world.query(Reach))[0], Reach)
    app.step()

    assert hand.world_position == pytest.approx(at_rest, abs=1e-5)
