"""The `app` fixture comes with Vitrail. It needs no display, and time passes only when it is stepped."""

import pytest
from main import build

from components import Gem, Hud, Player, Score
from systems import EDGE
from vitrail import App, Transform, click, is_visible, step_until, tap


def test_walking_right_takes_a_gem(app: App) -> None:
    build(app)
    score = app.world.resources[Score]

    app.input.press("d")
    step_until(app, lambda: score.gems > 0)

    assert app.world.resources[Hud].score.text == "Gems: 1"


def test_the_player_stays_on_the_floor(app: App) -> None:
    build(app)

    app.input.press("a")
    app.step(120)

    assert [transform.x for _, (transform, _) in app.world.query(Transform, Player)] == [-EDGE]


def test_every_gem_can_be_seen(app: App) -> None:
    build(app)

    assert [is_visible(app.world, gem) for gem, _ in app.world.query(Gem)] == [True] * 3


@pytest.mark.usefixtures("temporary_user_folder")
def test_a_saved_game_is_loaded(app: App) -> None:
    build(app)
    app.world.resources[Score].gems = 7
    tap(app, "escape")
    click(app, "Save or load")
    tap(app, "enter")

    app.world.resources[Score].gems = 0
    tap(app, "right", "enter")

    assert (app.world.resources[Score].gems, len(list(app.world.query(Player)))) == (7, 1)
