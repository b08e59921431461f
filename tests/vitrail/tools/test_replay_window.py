"""Recordings hold the keyboard's layout and all that a player does to the window."""

import subprocess

import pytest
import typist
from processes import ROOT, environment
from puppet import puppet_of

from vitrail import App, AssetError, replay

STORED = ROOT / "tests/stored/recording-v2.jsonl"
SEEN = [
    "",
    ["Z", True, "z", (320, 240), "focused"],
    ["Z", False, "v", (320, 240), "focused", "ключ"],
    ["Z", False, (320, 240), "focused"],
    ["Z", False, (200, 100), "fullscreen"],
    ["Z", False, (200, 100), "fullscreen", "minimized", "close"],
]


def seen(app):
    return app.world.resources[typist.Notes].seen


def test_a_replay_sees_what_the_game_saw(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("VITRAIL_RECORD", str(tmp_path / "play.jsonl"))
        with App(size=(320, 240), backend="none") as app:
            typist.build(app)
            typist.play(app)

    with replay(tmp_path / "play.jsonl", typist.build) as again:
        assert seen(again) == seen(app) == SEEN


def test_the_stored_recording_of_version_2_plays_whole():
    with replay(STORED, typist.build) as app:
        assert seen(app) == SEEN


def test_a_layout_with_an_unknown_key_is_refused_by_line(tmp_path):
    (tmp_path / "bad.jsonl").write_bytes(STORED.read_bytes().replace(b"physical_z", b"physical_zz"))

    with pytest.raises(AssetError, match="in line 3, there is no key called 'physical_zz'"):
        replay(tmp_path / "bad.jsonl", typist.build)


def test_the_letters_of_version_1_drive_physical_keys(tmp_path):
    (tmp_path / "old.jsonl").write_text(
        '{"format":"vitrail-recording","version":1,"seed":0,"global_seed":7,"screen":[640,480,2.0]}\n'
        '{"frame":1,"dt":0.02,"input":[["key","w",1.0]]}\n'
        '{"frame":2,"dt":0.02,"input":[["key","w",0.0]],"screen":[400,200,2.0]}\n'
    )

    with replay(tmp_path / "old.jsonl", typist.build) as app:
        assert seen(app)[1:] == [["W", True, "w", (320, 240), "focused"], ["W", False, (200, 100), "focused"]]


def test_play_on_a_french_desktop_replays_with_no_window(desktop, tmp_path):
    script = "import typist, vitrail\napp, log = vitrail.App((64, 48), 'puppet'), []\n"
    script += "app.world.window.clipboard = 'clé'\ntypist.build(app)\n"
    subprocess.run(["setxkbmap", "fr"], env=environment(**desktop), check=True)
    script = f"import sys\nsys.path.append({str(ROOT / 'tests/support')!r})\n{script}"
    with puppet_of(script, desktop | {"VITRAIL_RECORD": str(tmp_path / "play.jsonl")}) as puppet:
        puppet.xdotool("key 25 55")
        puppet.run("wmctrl", "-ic", puppet.window)
        puppet.run("wmctrl", "-ir", puppet.window, "-b", "add,fullscreen")
        puppet.until("app.world.window.size", [1024, 768])
        puppet.xdotool(f"windowminimize {puppet.window}")
        puppet.until("app.world.window.minimized", True)

    with replay(tmp_path / "play.jsonl", typist.build) as app:  # which compares the notes in every frame
        assert {"Z", "z", "clé", "close", "fullscreen", "minimized"} <= {
            x for note in seen(app) for x in note
        }


def test_whoever_records_is_told_once_that_the_file_holds_their_clipboard(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VITRAIL_RECORD", str(tmp_path / "play.jsonl"))
    with App(backend="none") as app:
        app.world.window.clipboard = "a password"
        app.add_system(lambda world, dt: world.window.clipboard)
        app.step(2)

    assert capsys.readouterr().err.count("play.jsonl now holds text from your clipboard") == 1
