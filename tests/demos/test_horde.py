import numpy as np
import pytest
from bots import Keeper, play

from vitrail import Transform, click, tap
from vitrail.demos import horde
from vitrail.demos._arcade.menus import Result
from vitrail.demos.horde import rules
from vitrail.demos.horde.shades import COUNT, LIGHT, Horde, Shade


@pytest.fixture
def app(start):
    return start(horde)


@pytest.fixture
def night(app):
    return app.world.resources[rules.Night]


def distances(world):
    places = world.gather(world.resources[Horde].entities, Transform.position)
    return np.hypot(*(places - rules.hero_place(world))[:, :2].T)


def test_only_those_that_charge_come_into_the_light(app):
    app.step(40, dt=0.1)

    is_charging = app.world.gather(app.world.resources[Horde].entities, Shade.is_charging)

    assert distances(app.world)[~is_charging].min() > LIGHT - 1.5
    assert distances(app.world)[is_charging].min() < LIGHT - 1.5


def test_a_bite_hurts_once(app, night):
    app.world.get(int(app.world.resources[Horde].entities[0]), Transform).position = (0.1, 0, 0)

    app.step(3)

    assert night.health == pytest.approx(1 - rules.BITE, abs=1e-3)


def test_a_flare_banishes_all_within_reach_and_the_horde_stays_whole(app, night):
    night.levels["flare"] = 5
    within = (distances(app.world) < 15.5).sum()

    tap(app, "f")

    assert night.banished == pytest.approx(within, rel=0.05)
    assert night.flare < 0.1
    assert sum(len(shades) for (shades,) in app.world.columns(Shade)) == COUNT


def test_a_gift_is_offered_and_takes_effect(app, night):
    night.banished = night.next_gift
    app.step(3)

    click(app, rules.GIFTS["wisps"])

    assert (app.world.states.current, len(list(app.world.query(rules.Wisp)))) == ("play", 3)


def test_standing_still_late_in_the_night_loses(app, night):
    night.seconds = 120

    play(app, lambda app: app.world.states.current == "gift" and tap(app, "enter"), dt=0.1)

    assert not app.world.resources[Result].has_won


def test_it_is_won_with_a_gamepad_alone(app):
    play(app, Keeper(), dt=0.1)

    assert app.world.resources[Result].has_won
