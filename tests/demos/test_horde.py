import numpy as np
import pytest
from bots import Keeper, gift_buttons, play

from vitrail import Transform, click, tap
from vitrail.demos import horde
from vitrail.demos._arcade.menus import Result
from vitrail.demos.horde import rules
from vitrail.demos.horde.shades import CHILL, COUNT, LIGHT, Horde, Shade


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


def test_three_gifts_are_offered_and_the_chosen_one_is_given(app, night):
    night.banished = night.next_gift
    app.step(3)
    offered = {each.text[0]: each for each in gift_buttons(app.world)}
    gift = next(name for name, words in rules.GIFTS.items() if words in offered)
    before = night.level(gift)

    click(app, offered[rules.GIFTS[gift]])

    assert (len(offered), app.world.states.current, night.level(gift)) == (3, "play", before + 1)


def test_frost_slows_a_charge_and_footprints_burn(app, night):
    def stride():
        place.position = 4.2, 0, 0
        app.step()
        return 4.2 - place.x

    shade = int(app.world.resources[Horde].entities[0])
    place, app.world.get(shade, Shade).is_charging = app.world.get(shade, Transform), True
    usual, night.levels["frost"] = stride(), 1
    assert stride() == pytest.approx(CHILL * usual, rel=0.02)

    night.levels["trail"] = 1
    app.input.press("a")
    app.step(30)
    place.position = next(
        each.position
        for _, (each, bolt) in app.world.query(Transform, rules.Bolt)
        if not bolt.velocity.length
    )
    app.step()
    assert place.position.length > 50


def test_standing_still_late_in_the_night_loses(app, night):
    night.seconds = 120

    play(app, lambda app: app.world.states.current == "gift" and tap(app, "enter"), dt=0.1)

    assert not app.world.resources[Result].has_won


@pytest.mark.slow
def test_it_is_won_with_a_gamepad_alone(app):
    play(app, Keeper(), dt=0.1)

    assert app.world.resources[Result].has_won
