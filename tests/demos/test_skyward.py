import pytest
from bots import Climber, play

from vitrail import Character, Collider, Transform, Vec3, tap
from vitrail.demos import skyward
from vitrail.demos._arcade.menus import Result
from vitrail.demos.skyward import rules
from vitrail.demos.skyward.level import COURSE


@pytest.fixture
def app(start):
    app = start(skyward)
    app.step(15)
    return app


@pytest.fixture
def run(app):
    return app.world.resources[rules.Run]


def put_on(app, run, kind, last=False):
    platform = run.course.platforms[COURSE.rindex(kind) if last else COURSE.index(kind, 1)]
    hero = app.world.get(run.hero, Transform)
    hero.position = app.world.get(platform, Transform).position + Vec3(0, 0.1, 0)
    app.step(12)
    return platform, hero


def test_a_jump_rises_as_high_as_its_speed_allows(app, run):
    hero = app.world.get(run.hero, Transform)
    tap(app, "space")

    highest = max((app.step(), hero.y)[1] for _ in range(30))

    assert highest == pytest.approx(rules.JUMP_SPEED**2 / (2 * 2.5 * 9.81), abs=0.05)


def test_a_gem_is_taken_once_with_a_sound(app, run):
    put_on(app, run, "s")

    assert run.gems == 1
    assert [each.sound for each in app.world.audio.played].count(rules.PING) == 1


def test_a_ferry_carries_the_hero(app, run):
    ferry, hero = put_on(app, run, "f")
    before = hero.position

    app.step(30, dt=1 / 20)

    assert (hero.position - before).length > 2
    assert app.world.get(run.hero, Character).ground == ferry


def test_glass_breaks_and_grows_back_and_a_fall_returns_to_the_checkpoint(app, run):
    island, _ = put_on(app, run, "o")
    glass, _ = put_on(app, run, "g")

    app.step(12, dt=0.1)
    assert not app.world.has(glass, Collider)

    app.step(26, dt=0.1)
    assert app.world.has(glass, Collider)
    assert (run.lives, app.world.get(run.hero, Character).ground) == (rules.LIVES - 1, island)


def test_the_beacon_is_no_win_without_the_gems(app, run):
    put_on(app, run, "o", last=True)
    assert app.world.states.current == "play"

    run.gems = run.needed
    put_on(app, run, "o")
    put_on(app, run, "o", last=True)
    assert app.world.resources[Result].has_won


def test_running_off_the_edge_with_the_last_life_loses(app, run):
    run.lives = 1
    app.input.press("s")

    app.step(30, dt=0.1)

    assert not app.world.resources[Result].has_won


@pytest.mark.slow
def test_it_is_won_with_a_gamepad_alone(app):
    play(app, Climber(), dt=1 / 30, seconds=200)

    assert app.world.resources[Result].has_won
