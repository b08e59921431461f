import json
import random
import subprocess
import sys
import time

import numpy as np
import pytest
import toy
from PIL import Image, ImageSequence
from processes import ROOT, environment, output, vitrail

from vitrail import App, AssetError, Camera, ReplayError, Screen, Transform, click, replay, tap
from vitrail.framework.ecs import tables

STORED = ROOT / "tests/stored/recording-v1.jsonl"


def play(app):
    app.step(3, dt=0.011)
    tap(app, "space")
    for _ in range(3):
        click(app, "Drop")
        app.step(10, dt=0.037)
    app.resize(200, 100)
    app.input.connect_gamepad()
    app.input.move_stick("left", (0.7, 0))
    app.input.type_text("é")
    app.input.scroll(1)
    tap(app, "space")


def state(world):
    places = [transform.world_matrix.tobytes() for _, (transform,) in sorted(world.query(Transform))]
    return places, world.resources[toy.Tally], world.time.elapsed, world.resources[Screen].size


@pytest.fixture
def path(tmp_path):
    return tmp_path / "play.jsonl"


@pytest.fixture
def recording(path, monkeypatch):
    """The toy, being recorded."""
    with monkeypatch.context() as patch:
        patch.setenv("VITRAIL_RECORD", str(path))
        app = App(size=(320, 240), backend="none", seed=None)
    with app:
        toy.build(app)
        yield app


@pytest.mark.parametrize("backend", ["none", "offscreen"])
def test_a_replay_is_the_same_bit_for_bit_on_any_backend(offscreen_app, recording, path, backend):
    play(recording)

    with replay(path, toy.build, backend) as again:
        assert state(again.world) == state(recording.world)
        assert (again.world.resources[toy.Tally].crates, again.input.gamepads) == (3, (1,))
        tap(again, "space")
        assert again.world.resources[toy.Tally].kicks == 3


def test_the_first_frame_that_differs_is_named(recording, path):
    def changed(app):
        def nudge(world, dt):
            world.get(world.find("ball"), Transform).z += 1e-6 * (world.time.frame >= 12)

        toy.build(app)
        app.add_system(nudge)

    play(recording)

    with pytest.raises(ReplayError, match=r"first differs in frame \d+, in Transform.position") as caught:
        replay(path, changed)

    with replay(path, changed, check=False) as unchecked:
        assert unchecked.time.frame == recording.time.frame and caught.value.frame <= 12


def test_a_crash_leaves_a_recording_that_crashes_the_same_way(recording, path):
    play(recording)
    with pytest.raises(ZeroDivisionError):
        tap(recording, "x")

    with pytest.raises(ZeroDivisionError, match="the bug") as caught:
        replay(path, toy.build)

    assert f"in frame {recording.time.frame}." in caught.value.__notes__[0]


def test_input_that_a_system_makes_is_not_given_twice(recording, path):
    def pusher(world, dt):
        world.input.scroll(1)
        world.resources[toy.Tally].travel += world.input.scroll_delta

    recording.add_system(pusher)
    recording.step(4)

    with replay(path, lambda app: (toy.build(app), app.add_system(pusher))) as again:
        assert state(again.world) == state(recording.world)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n",
        lambda data: data[:-9],
    ],
    ids=["as stored", "saved on Windows", "cut short"],
)
def test_the_stored_recording_of_version_1_plays_whole(path, change):
    path.write_bytes(change(STORED.read_bytes()))

    with replay(path, toy.build, check=False) as app:  # its checksums are those of another machine
        tally = app.world.resources[toy.Tally]
        assert (tally.kicks, tally.crates, app.time.frame) == (2, 3, 43)
        assert (app.world.resources[Screen].size, app.input.gamepads) == ((200, 100), (1,))
        assert app.time.elapsed == pytest.approx(3 * 0.011 + 30 * 0.037 + 10 / 60)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version":1', '"version":3', "version 3.*Upgrade"),
        ("vitrail-recording", "vitrail-scene", "not a vitrail recording"),
        ('"space"', '"spcae"', "in line 8, there is no key called 'spcae'"),
        ('"dt":0.011', '"dt":"short"', r"in line 2, .*\$.dt"),
        ('"frame":2,"dt"', '"frame":5,"dt"', "frame 5 is out of order"),
    ],
)
def test_a_bad_recording_is_refused_by_line(path, old, new, words):
    path.write_text(STORED.read_text("utf-8").replace(old, new, 1), "utf-8")

    with pytest.raises(AssetError, match=words):
        replay(path, toy.build)


def test_play_in_a_real_window_survives_a_kill_and_replays_offscreen(display, path):
    def wait_for(words):
        deadline = time.monotonic() + 60
        while words not in (path.read_text() if path.exists() else ""):
            assert time.monotonic() < deadline and game.poll() is None
            time.sleep(0.05)

    def xdotool(command):
        return subprocess.check_output(["xdotool", *command.split()], env=environment(**display), text=True)

    command = [sys.executable, "-m", "vitrail", "run", toy.__file__, "--record", path]
    with subprocess.Popen(command, env=environment(**display)) as game:
        try:
            wait_for('"frame":3')
            window = xdotool("search --name toy").split()[0]
            xdotool(f"windowfocus --sync {window} mousemove --window {window} 20 15 click 1 key space")
            wait_for('"space",0.0')
            wait_for(f'"frame":{path.read_text().count("dt") + 20}')
        finally:
            game.kill()

    assert "did not differ" in output(vitrail("run", toy.__file__, "--replay", path, "--offscreen"))
    with replay(path, toy.build) as app:
        assert (app.world.resources[toy.Tally].kicks, app.world.resources[toy.Tally].crates) == (1, 1)
    header, *lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([json.dumps(json.loads(header) | {"seed": 1}), "\n", *lines]))
    result = vitrail("run", toy.__file__, "--replay", path, "--offscreen")
    assert (
        result.returncode == 1
        and "in frame 1, in random" in result.stderr
        and "Traceback" not in result.stderr
    )


@pytest.mark.usefixtures("offscreen_app")
@pytest.mark.parametrize("name", ["film.gif", "film.webp"])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_video_shows_the_frames_for_as_long_as_they_lasted(tmp_path, monkeypatch, capsys, name):
    monkeypatch.setenv("VITRAIL_VIDEO", str(tmp_path / name))
    with App(size=(32, 24), backend="offscreen") as app:
        app.world.spawn(Transform(), camera := Camera())
        for color, frames in (("red", 30), ("blue", 12)):
            camera.background = color
            app.step(frames)

    shown = {(255, 0, 0): 0, (0, 0, 255): 0}
    with Image.open(tmp_path / name) as film:
        for frame in ImageSequence.Iterator(film):
            color = np.round(np.divide(frame.convert("RGB").getpixel((16, 12)), 255)) * 255
            shown[tuple(color)] += frame.info["duration"]
    assert list(shown.values()) == [500, 200] and "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--video a.mp4", "must end in .gif or .webp"),
        ("--replay lost.jsonl", "lost.jsonl cannot be"),
    ],
)
def test_a_wrong_option_gets_a_message(tmp_path, arguments, words):
    result = vitrail("run", toy.__file__, "--offscreen", *arguments.split(), cwd=tmp_path)

    assert result.returncode != 0 and words in result.stderr and "Traceback" not in result.stderr


def test_checksums_see_parents_and_not_how_entities_are_stored(path, monkeypatch):
    def build(app, parent=1):
        for number in range(9):
            app.world.spawn(Transform((number, 0, 0)), parent=1 if number == 5 else None)
        app.world.spawn(Transform(), parent=parent)
        app.world.spawn(Transform(), parent=2)

    with monkeypatch.context() as patch:
        patch.setenv("VITRAIL_RECORD", str(path))
        with App(backend="none") as app:
            build(app)
            app.step()
            App(backend="none").close()  # a second App leaves the recording alone
            app.step()
    monkeypatch.setattr(tables, "BLOCK_ROWS", 4)
    dice = random.getstate()

    with replay(path, build) as again:
        assert again.time.frame == 2
    assert random.getstate() == dice
    with pytest.raises(ReplayError, match="in parents"):
        replay(path, lambda app: build(app, parent=2))
