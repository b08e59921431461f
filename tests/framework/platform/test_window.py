"""A real window on a real X server, worked from outside with xdotool."""

import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageGrab
from processes import environment, output, python, vitrail
from puppet import puppet_of

PUPPET = """
from vitrail import *
from vitrail.demos import shadows
from vitrail.framework.input.keys import KEYS

app, log = App(size=(320, 240), title="puppet"), []
shadows.build(app)
app.pipeline.shadow_resolution, app.time.paused = 256, True

@app.add_system
def watch(world, dt):
    log.extend(f"+{key}" for key in KEYS if world.input.just_pressed(key))
    log.extend(f"-{key}" for key in KEYS if world.input.just_released(key))
    log.extend(["scroll"] * int(world.input.scroll_delta))
"""


@pytest.fixture
def puppet(display):
    with puppet_of(PUPPET, display) as puppet:
        yield puppet


def test_a_simulated_key_press_reaches_the_game_exactly_as_a_real_one_does(puppet):
    for real, key in (("w", "w"), ("space", "space"), ("Escape", "escape"), ("Left", "left"), ("1", "1")):
        for action, method in (("keydown", "press"), ("keyup", "release")):
            puppet.xdotool(f"{action} {real}")
            seen = puppet.ask(f"log, app.input.held({key!r})")
            assert seen == [[f"{'+' if method == 'press' else '-'}{key}"], method == "press"]
        puppet.ask(f"app.input.press({key!r})")
        assert puppet.ask(f"log, app.input.held({key!r}), app.input.release({key!r})")[:2] == [
            [f"+{key}"],
            True,
        ]
        puppet.ask("0")


def test_shift_does_not_rename_a_key_or_leave_it_stuck(puppet):
    puppet.xdotool("keydown 25 keydown 50 keyup 25 keydown 11 keyup 50 keyup 11")  # w, left shift and 2

    assert sorted(puppet.ask("log")) == ["+2", "+left_shift", "+w", "-2", "-left_shift", "-w"]


def test_the_mouse_is_measured_from_the_top_left(puppet):
    puppet.xdotool("mousemove 5 5 mousemove 30 50 mousedown 3 click 4")

    assert puppet.ask("app.input.mouse_position, log") == [
        [30, 50],
        ["+mouse_right", "+wheel_up", "-wheel_up", "scroll"],
    ]


def test_the_window_shows_its_screenshot_and_follows_resizing_from_either_side(puppet, tmp_path):
    def check(size):
        puppet.ask("0")
        puppet.ask(f"app.screenshot({str(tmp_path / 'a.png')!r}).shape")
        shown = ImageGrab.grab((0, 0, *size), xdisplay=puppet.display["DISPLAY"])
        assert np.array_equal(shown.convert("RGB"), Image.open(tmp_path / "a.png"))

    check((320, 240))
    puppet.xdotool(f"windowsize --sync {puppet.window} 500 301")
    check((500, 301))
    puppet.ask("app.resize(200, 400)")
    check((200, 400))


def test_window_and_offscreen_give_the_same_pixels_shadows_and_text_included(display, tmp_path):
    options = "demo", "shadows", "--frames", "2", "--size", "400x300", "--screenshot"
    output(vitrail(*options, tmp_path / "window.png", **display))
    output(vitrail(*options, tmp_path / "offscreen.png", "--offscreen"))

    window, offscreen = (
        np.asarray(Image.open(tmp_path / name), int) for name in ("window.png", "offscreen.png")
    )
    assert np.abs(window - offscreen).max() <= 1 and window.std() > 10


def test_a_hi_dpi_display_gets_more_pixels_and_text_to_match(display):
    code = """
import numpy as np
from vitrail import *
from vitrail.framework.platform.opengl import start_pyglet
screen = type(start_pyglet().display.get_display().get_default_screen())
for dpi in (96, 192):
    screen.get_dpi = lambda self: dpi
    with App(size=(100, 80)) as app:
        app.world.spawn(Text("H"))
        app.step(2)
        app.resize(120, 60)
        app.step(2)
        print(*app.world.resources[Screen].size, (app.screenshot()[..., 0] > 128).any(axis=1).sum() // 13)
"""
    assert output(python("-c", code, **display)).splitlines() == ["120 60 1", "240 120 2"]


def test_an_exception_in_a_system_closes_the_window(display):
    code = """
import subprocess, time
from vitrail import App
app = App(title="doomed")
app.add_system(lambda world, dt: 1 / (3 - world.time.frame))
try:
    app.run()
except ZeroDivisionError as error:
    time.sleep(0.2)
    print(error.__notes__, subprocess.run("xdotool search --name doomed".split()).returncode)
"""
    assert output(python("-c", code, **display)) == "['Raised in the system <lambda>, in frame 3.'] 1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_a_window_with_no_display_says_what_to_do():
    assert "--offscreen" in python("-c", "from vitrail import App; App()").stderr


def test_real_typing_reaches_a_text_field_and_not_the_game(puppet):
    puppet.ask("app.world.spawn(UI(TextField(), modal=True))")

    puppet.xdotool("type Hi,x")
    puppet.xdotool("key BackSpace")

    assert puppet.ask("next(app.world.query(UI))[1][0].root.text, log") == ["Hi,", []]


def test_a_captured_mouse_moves_without_end(puppet):
    puppet.xdotool("mousemove 30 50")
    puppet.ask("setattr(app.input, 'mouse_captured', True)")
    puppet.ask("0")
    puppet.xdotool("mousemove_relative 1 0")
    puppet.ask("app.add_system(lambda world, dt: log.append(world.input.mouse_delta[0]))")

    moved = 0
    for _ in range(6):
        puppet.xdotool("mousemove_relative 100 0")
        moved += sum(puppet.ask("log"))

    assert moved == 600


def test_losing_focus_releases_held_keys(puppet):
    puppet.xdotool("keydown w")
    assert puppet.ask("app.input.held('w')")

    puppet.xdotool(f"windowunmap --sync {puppet.window}")

    assert puppet.ask("app.input.held('w'), log") == [False, ["-w"]]


def test_a_window_that_was_minimised_or_squeezed_to_a_pixel_comes_back_whole(puppet):
    before = np.array(puppet.ask("app.screenshot().tolist()"))
    for away, back in (
        ("windowunmap --sync {}", "windowmap --sync {}"),
        ("windowsize {} 1 1", "windowsize {} 320 240"),
    ):
        for command in (away, back):
            puppet.xdotool(command.format(puppet.window))
            puppet.ask("0")
        shown = ImageGrab.grab((0, 0, 320, 240), xdisplay=puppet.display["DISPLAY"])
        assert np.array_equal(shown.convert("RGB"), before[..., :3])


def test_ctrl_c_ends_a_game_quietly_and_its_recording_replays(display, tmp_path):
    game, tape = tmp_path / "game.py", tmp_path / "tape.jsonl"
    game.write_text(
        "import vitrail\napp = vitrail.App((64, 64))\n"
        "app.add_system(lambda world, dt: world.time.frame == 3 and print(flush=True))\napp.run()"
    )
    command = [sys.executable, "-m", "vitrail", "run", game, "--record", tape]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment(**display)}
    # A shell makes its background jobs ignore the signal, and they would pass that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=heed, **options) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (b"Traceback" in process.communicate(timeout=60)[1], process.returncode) == (False, 130)
    assert "did not differ" in output(vitrail("run", game, "--replay", tape, "--offscreen"))
