"""What the three games have in common."""

import pytest
from stills import PIXELS, without_words

from vitrail import click, tap
from vitrail.demos import horde, skyward
from vitrail.demos import range as shooting
from vitrail.demos._arcade.menus import finish

CLOCKS = {skyward: skyward.Run, shooting: shooting.Match, horde: horde.Night}

each_game = pytest.mark.parametrize("game", CLOCKS, ids=lambda game: game.__name__.split(".")[-1])


@each_game
def test_pause_stops_the_game_and_resume_goes_on(start, game):
    app = start(game)
    clock = app.world.resources[CLOCKS[game]]
    tap(app, "escape")
    stopped = clock.seconds

    app.step(10)
    assert (app.world.states.current, clock.seconds, app.input.mouse_captured) == ("pause", stopped, False)

    click(app, "Resume")
    app.step(2)
    assert clock.seconds != stopped
    assert app.input.mouse_captured == (game is not horde)


@each_game
def test_playing_again_starts_afresh_and_leaves_nothing_behind(start, game):
    app = start(game)
    first, count = app.world.resources[CLOCKS[game]], len(app.world)
    app.step(5)
    finish(app.world, False, "Gone.")
    app.step(2)

    click(app, "Play again")

    assert app.world.resources[CLOCKS[game]] is not first
    assert (app.world.states.current, len(app.world)) == ("play", count)


@pytest.mark.slow
@each_game
@pytest.mark.parametrize("is_fine", [True, False], ids=["high", "low"])
def test_the_title_and_the_game_are_drawn_and_heard(offscreen_app, snapshot, game, is_fine):
    app = offscreen_app
    app.resize(640, 480)
    game.build(app, is_fine)
    app.step(2)
    title = app.screenshot()

    click(app, "Play")

    assert (app.screenshot() != title).any(axis=2).mean() > 0.5
    assert game.MUSIC in [each.sound for each in app.world.audio.played]
    app.resize(320, 240)
    snapshot(without_words(app), pixels=PIXELS)


@each_game
def test_a_saved_game_is_loaded_from_the_title(start, game):
    app = start(game)
    app.step(30)
    if game is skyward:
        run = app.world.resources[skyward.Run]
        app.world.despawn(run.all_gems[2])
        run.gems += 1
    tap(app, "escape")
    saved = game.remember(app.world)
    click(app, "Save or load")
    tap(app, "enter", "escape")
    click(app, "Title screen")

    click(app, "Load")
    tap(app, "enter")

    loaded = game.remember(app.world)
    assert loaded.facts.pop("seconds") == pytest.approx(saved.facts.pop("seconds"), abs=0.05)
    assert loaded.facts.keys() == saved.facts.keys() and loaded.summary == saved.summary
    assert app.world.states.current == "play" and loaded.facts.get("taken", [2]) == [2]


@each_game
def test_a_key_for_walking_can_be_changed(start, game):
    app = start(game)
    tap(app, "escape")
    for target in ("Options", "Controls", "W"):
        click(app, target)
    tap(app, "i", "escape", "escape")

    app.input.press("i")
    app.step()

    assert (app.world.states.current, app.input.axis("move_forward")) == ("play", 1)
