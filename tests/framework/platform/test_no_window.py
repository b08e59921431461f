"""`world.window` with no window behind it."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scenes import BLUE, RED, centre, flat_camera

from vitrail import App, ArgumentError, AssetError, CloseRequested, Quit, Screen
from vitrail.framework.platform import pacing


def test_keywords_and_properties_keep_what_is_set(app, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "icon.png")
    options = {"fullscreen": True, "vsync": False, "max_fps": 30, "title": "Go", "cursor": "hand"}
    options |= {"icon": tmp_path / "icon.png", "size": (50, 40), "resizable": False}
    with App(backend="none", **options) as other:
        assert {name: getattr(other.world.window, name) for name in options} == options

    options |= {"focused": False, "minimized": True, "clipboard": "ключ", "confirm_close": True}
    for name, value in options.items():
        setattr(app.world.window, name, value)
    app.step()

    assert {name: getattr(app.world.window, name) for name in options} == options
    assert app.world.resources[Screen].size == (50, 40)


@pytest.mark.parametrize(
    ("name", "value", "error", "words"),
    [
        ("cursor", "hnad", ArgumentError, "Did you mean 'hand'"),
        ("max_fps", 0, ArgumentError, "at least 1"),
        ("fullscreen", "yes", ArgumentError, "True or False"),
        ("size", (0, 5), ArgumentError, "from 1 to"),
        ("icon", 3, ArgumentError, "a Texture, the path"),
        ("icon", "lost.png", AssetError, "no file 'lost.png'"),
        ("clipboard", None, ArgumentError, "a str"),
    ],
)
def test_a_wrong_value_raises_and_changes_nothing(world, name, value, error, words):
    before = getattr(world.window, name)

    with pytest.raises(error, match=words):
        setattr(world.window, name, value)

    assert getattr(world.window, name) == before


@pytest.mark.parametrize(("confirm", "last_frame"), [(False, 1), (True, 5)])
def test_a_close_request_ends_the_run_unless_the_game_confirms(app, confirm, last_frame):
    seen, app.world.window.confirm_close = [], confirm
    for stage in ("fixed", "update"):
        app.add_system(lambda world, dt: seen.extend(world.events.read(CloseRequested)), stage)
    app.add_system(lambda world, dt: world.time.frame == 5 and world.events.emit(Quit()))

    app.world.window.request_close()
    app.run()

    assert (app.time.frame, seen) == (last_frame, [CloseRequested()] * 2)


@pytest.mark.parametrize(
    "lose", [lambda w: w.input.lose_focus(), lambda w: setattr(w.window, "focused", False)]
)
def test_losing_focus_shows_on_the_window_and_releases_keys(world, lose):
    world.input.press("w")

    lose(world)

    assert (world.window.focused, world.input.held("w")) == (False, False)


def test_a_size_of_zero_pauses_drawing_and_not_the_game(gl):
    flat_camera(gl.world, background="red")
    gl.step()
    frame, before = gl.frame, gl.screenshot()

    gl.resize(0, 0)
    flat_camera(gl.world, background="blue", order=1)
    gl.step(2)
    assert (gl.world.window.minimized, gl.time.frame, gl.world.resources[Screen].size) == (
        True,
        3,
        (320, 240),
    )
    assert gl.frame is frame and np.array_equal(gl.screenshot(), before) and centre(before) == RED

    gl.resize(320, 240)
    gl.step()
    assert (gl.world.window.minimized, centre(gl.screenshot())) == (False, BLUE)


def test_the_cap_makes_up_for_long_sleeps_but_not_for_a_stall(monkeypatch):
    spent, starts = [], []
    clock = SimpleNamespace(
        perf_counter=lambda: sum(spent), sleep=lambda seconds: spent.append(seconds + 0.001)
    )
    monkeypatch.setattr(pacing, "time", clock)
    limiter = pacing.FrameLimiter()
    for work in (0.005, 0.005, 0.1, 0.005, 0.005):
        limiter.wait(50)
        starts.append(sum(spent))
        spent.append(work)

    assert starts == pytest.approx([0.021, 0.041, 0.061, 0.161, 0.182])
