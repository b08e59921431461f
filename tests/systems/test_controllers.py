import math

import pytest
from bodies import slab
from pytest import approx

from vitrail import (
    UI,
    Character,
    Collider,
    Environment,
    FirstPersonController,
    FlyController,
    FollowController,
    Label,
    OrbitController,
    Quat,
    RigidBody,
    Transform,
    VitrailError,
    World,
    load_scene,
    save_scene,
)


def test_orbit_turns_zooms_and_slides(app):
    app.world.spawn(eye := Transform(), orbit := OrbitController((1, 0, 0), 10))
    app.input.move_mouse((50, 0))
    app.step()
    assert eye.position == (1, 0, 10)

    app.input.press("mouse_left")
    app.input.move_mouse((500, 0))
    app.input.scroll(1)
    app.step()
    assert eye.position == approx((-7.8, 0, 0), abs=1e-5)

    app.input.release("mouse_left")
    app.input.press("mouse_right")
    app.input.move_mouse((500, 24))
    app.step()
    assert orbit.focus == approx((1, 0.88, 0))


def test_fly_goes_where_it_looks_with_the_games_own_keys(app):
    app.input.bind_axis("move_forward", "k", "i")
    app.world.spawn(eye := Transform(), FlyController(speed=2, pitch=30))
    app.input.press("i")
    app.input.press("s")
    app.step(60)
    assert eye.position == approx((0, 1, -(3**0.5)), abs=1e-4)

    app.input.move_stick("right", (0, 1))
    app.step(60)
    assert eye.forward.y == approx(1, abs=0.001)


def test_follow_trails_its_target_and_ducks_in_front_of_walls(app):
    hero = app.world.spawn(place := Transform(), Collider.capsule())
    app.world.spawn(eye := Transform(), FollowController(hero, 6))
    app.step()
    place.x = 10
    app.step()
    assert 0 < eye.x < 5
    app.step(120)
    assert eye.position == approx((10, 1, 6), abs=0.01)

    slab(app.world, (10, 0, 4), (9, 9, 1))
    app.step()
    assert eye.z == approx(3.25, abs=0.01)


def test_first_person_looks_walks_and_jumps_but_not_under_a_menu(app):
    slab(app.world)
    body = app.world.spawn(place := Transform(position=(0, 1, 0)), Character(), Collider.capsule())
    app.world.spawn(Transform(), person := FirstPersonController(speed=3), parent=body)
    app.step(5)
    app.input.move_mouse((450, -200))
    app.input.press("w")
    app.step(61)
    assert place.position == approx((3, 1, 0), abs=0.02)

    app.input.press("space")
    app.step(20)
    assert place.y > 2 and app.input.mouse_captured

    app.world.spawn(UI(Label("Menu"), modal=True))
    app.input.move_mouse((0, 0))
    app.step()
    assert (person.yaw, app.input.mouse_captured) == (270, False)


def test_a_chasing_camera_swings_behind_its_target_and_ignores_the_stick(app):
    car, eye = Transform(), Transform()
    app.world.spawn(eye, FollowController(app.world.spawn(car), offset=(0, 0, 0), chase=True))
    app.step()
    app.input.move_stick("right", (1, 0))
    car.rotation = Quat.euler(y=-90)

    app.step(2)
    assert 0 < eye.forward.x < 0.7
    app.step(120)
    assert eye.position == approx((-6, 0, 0), abs=1e-3)


def test_the_mouse_is_freed_with_the_last_first_person_controller(app):
    person = app.world.spawn(Transform(), FirstPersonController())
    app.step()
    assert app.input.mouse_captured

    app.world.despawn(person)
    app.step()
    assert not app.input.mouse_captured


@pytest.mark.parametrize("rate", [30, 144])
@pytest.mark.parametrize("more", [None, Character, RigidBody])
def test_follow_eases_in_and_out_for_a_passer_by(app, rate, more):
    app.world.resources[Environment].gravity = (0, 0, 0)
    app.world.spawn(eye := Transform(), FollowController(app.world.spawn(Transform()), 6))
    app.step()
    enemy = app.world.spawn(Transform((0, 1, 2.25)), Collider.capsule(), *[more()] if more else [])

    app.step(rate // 2, dt=1 / rate)
    closest = eye.z
    assert closest == approx(1.5 + 4.5 * math.exp(-0.5 / 0.3), abs=0.01)

    app.world.despawn(enemy)
    app.step(rate // 2, dt=1 / rate)
    assert eye.z == approx(6 - (6 - closest) * math.exp(-0.5 / 0.3), abs=0.01)


def test_follow_stays_before_a_wall_that_is_behind_a_passer_by(app):
    app.world.spawn(eye := Transform(), FollowController(app.world.spawn(Transform()), 6))
    app.step()
    app.world.spawn(Transform((0, 1, 2)), Collider.capsule())
    slab(app.world, (0, 0, 4), (9, 9, 1))

    app.step()

    assert eye.z == approx(3.25, abs=0.01)


def test_follow_minds_only_its_layers_and_saves_them(app, tmp_path):
    app.world.spawn(eye := Transform(), FollowController(app.world.spawn(Transform()), layers={0, 2}))
    slab(app.world, (0, 0, 2), (9, 9, 1), layer=1)
    slab(app.world, (0, 0, 5), (9, 9, 1), layer=2)
    app.step(30)
    assert eye.z == approx(4.25, abs=0.01)

    save_scene(app.world, tmp_path / "save.json")
    load_scene(other := World(), tmp_path / "save.json")
    assert [each.layers for _, (each,) in other.query(FollowController)] == [{0, 2}]
    with pytest.raises(VitrailError, match="a set of layers"):
        FollowController(1, layers=3)
