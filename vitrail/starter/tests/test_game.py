"""The `app` fixture comes with Vitrail. It needs no display, and time passes only when it is stepped."""

from main import build

from components import Gem, Player, Score
from systems import EDGE
from vitrail import App, Transform, is_visible, step_until


def test_walking_right_takes_a_gem(app: App) -> None:
    build(app)
    score = app.world.resources[Score]

    app.input.press("d")
    step_until(app, lambda: score.gems > 0)

    assert score.label.text == "Gems: 1"


def test_the_player_stays_on_the_floor(app: App) -> None:
    build(app)

    app.input.press("a")
    app.step(120)

    assert [transform.x for _, (transform, _) in app.world.query(Transform, Player)] == [-EDGE]


def test_every_gem_can_be_seen(app: App) -> None:
    build(app)

    assert [is_visible(app.world, gem) for gem, _ in app.world.query(Gem)] == [True] * 3
