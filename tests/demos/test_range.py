import pytest
from bots import Marksman, play

from vitrail import Camera, FirstPersonController, Transform, tap
from vitrail.demos import range as shooting
from vitrail.demos._arcade.menus import Result
from vitrail.demos.range import rules
from vitrail.demos.range.targets import Crate, Pane


@pytest.fixture
def app(start):
    return start(shooting)


@pytest.fixture
def match(app):
    return app.world.resources[rules.Match]


def test_a_shot_breaks_the_pane_in_the_sights(app, match):
    pane, (_, details) = next(iter(app.world.query(Transform, Pane)))
    details.home = match.eye.world_position + match.eye.forward * 3
    app.step(3)

    tap(app, "mouse_left")

    assert pane not in app.world
    assert rules.SMASH in [each.sound for each in app.world.audio.played]


def test_an_empty_magazine_is_reloaded(app, match):
    ((_, (person,)),) = app.world.query(FirstPersonController)
    person.pitch, match.bullets = 60, 1

    tap(app, "mouse_left")
    app.step(30)
    assert match.bullets == 0

    app.step(60)
    assert (match.bullets, match.shots) == (rules.MAGAZINE, 1)


def test_stacks_stand_until_a_crate_is_knocked_off(app):
    before = rules.targets_left(app.world)
    app.step(20, dt=0.1)
    assert rules.targets_left(app.world) == before

    _, (top, _) = max(app.world.query(Transform, Crate), key=lambda found: found[1][0].y)
    top.z += 2
    app.step(10, dt=0.1)
    assert rules.targets_left(app.world) == before - 1


def test_the_monitor_is_drawn_first_and_the_weapon_last_over_cleared_depth(app):
    monitor, _, weapon = (app.world.get(each.camera, Camera) for each in app.frame.buffers if each.camera)

    assert (monitor.target is not None, weapon.clear) == (True, "depth")


def test_the_clock_running_out_loses(app, match):
    match.seconds = 0.5

    app.step(40)

    assert not app.world.resources[Result].has_won


@pytest.mark.slow
def test_it_is_won_with_mouse_and_gamepad_alone(app):
    play(app, Marksman(), dt=1 / 30, seconds=200)

    assert app.world.resources[Result].has_won
