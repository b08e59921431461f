"""Each game, restored from a checkpoint, plays the same again."""

import copy
import importlib

import pytest
from bots import Climber, Keeper, Marksman
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from vitrail import App, tap
from vitrail.tools.checksums import checksums

KEYS = "escape", "enter", "down", "space", "r", "mouse_left"


@pytest.mark.parametrize(("game", "player"), [("skyward", Climber), ("range", Marksman), ("horde", Keeper)])
@settings(max_examples=4, phases=[Phase.generate])
@given(
    st.integers(0, 150),
    st.sampled_from([1 / 60, 1 / 23, 0.1]),
    st.dictionaries(st.integers(0, 39), st.sampled_from(KEYS), max_size=4),
)
@pytest.mark.slow
def test_the_same_input_gives_the_same_checksums_again(game, player, lead, dt, taps):
    def play(bot, frames, dt, taps):
        for frame in range(frames):
            if frame in taps:
                tap(app, taps[frame])
            if app.world.states.current == "play":
                bot(app)
            app.step(dt=dt)
            yield checksums(app.world)

    with App(size=(320, 180), backend="none") as app:
        importlib.import_module(f"vitrail.demos.{game}").build(app, high_quality=False)
        app.step()
        tap(app, "enter")
        list(play(bot := player(), lead, 0.05, {}))

        kept, first = app.world.checkpoint(), list(play(copy.copy(bot), 40, dt, taps))
        app.world.restore(kept)

        assert list(play(bot, 40, dt, taps)) == first
        assert first[0] != first[-1] or taps
