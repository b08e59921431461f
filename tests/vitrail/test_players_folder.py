"""Only real play may write to the player's folder."""

import builtins
import os
import subprocess
import sys

import pytest
from processes import environment, output, python, real_play, vitrail

from vitrail import App, Counterexample, explore, replay, user_folder
from vitrail.framework import files
from vitrail.framework.files import write_whole

CONSTANTS = """
import os, shutil, sqlite3, subprocess, sys, threading
from os import replace
from pathlib import Path
import numpy as np
import vitrail as v

FOLDER = v.user_folder("Quay")
SLOT, TEXT, DEEP = FOLDER / "slot1.json", os.path.join(FOLDER, "slot1.json"), FOLDER / "deep"
DEEP.mkdir(exist_ok=True)

def save_in_every_way(world):
    (DEEP / "more").write_text("lost")
    v.save_scene(world, SLOT, entities=False)
    Path(SLOT).resolve().write_text("lost")
    with open(file=TEXT, mode="w") as file:
        file.write("lost")
    shutil.copy(DEEP / "more", TEXT)
    replace(DEEP / "more", TEXT)
    sqlite3.connect(FOLDER / "scores").execute("create table if not exists best (points)").connection.close()
    sqlite3.connect(f"{FOLDER.as_uri()}/times?mode=rwc", uri=True).close()
    np.savetxt(SLOT, [7])
    assert np.loadtxt(SLOT) == 7 and (FOLDER / "times").exists()
    worker = threading.Thread(target=lambda: (v.user_folder("Quay") / "slot1.json").write_text("new"))
    worker.start()
    worker.join()
    assert SLOT.read_text() == "new" and "slot1.json" in os.listdir(FOLDER)

def build(app):
    print("found", SLOT.read_text() if SLOT.exists() else None)
    app.add_system(lambda world, dt: world.time.frame == 1 and save_in_every_way(world))
"""
CHILD = "import vitrail; (vitrail.user_folder('Quay') / 'slot1.json').write_text('child')"


@pytest.fixture
def real(tmp_path):
    """Variables for real play, by a player whose save must be as it was when the test ends."""
    (slot := tmp_path / "home/Quay/slot1.json").parent.mkdir(parents=True)
    slot.write_text("forty hours")
    (tmp_path / "quay.py").write_text(CONSTANTS)
    (tmp_path / "temporary").mkdir()
    yield real_play(tmp_path / "home") | {"cwd": tmp_path, "TMPDIR": str(tmp_path / "temporary")}
    assert [each for each in slot.parent.rglob("*") if each.is_file()] == [slot]
    assert slot.read_text() == "forty hours" and not list(tmp_path.glob("temporary/vitrail-saves*"))


@pytest.fixture
def recording(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("VITRAIL_RECORD", str(tmp_path / "bug.jsonl"))
        with App(backend="none") as app:
            app.step(3)
    return tmp_path / "bug.jsonl"


def test_real_play_gets_the_systems_folder(tmp_path):
    output(python("-c", "import pytest;" + CHILD, **real_play(tmp_path)))

    assert (tmp_path / "Quay/slot1.json").read_text() == "child"


def test_each_test_has_a_scratch_folder_that_its_children_share(real, tmp_path):
    (tmp_path / "conftest.py").write_text("import quay\n(quay.FOLDER / 'for all').touch()")
    (tmp_path / "test_game.py").write_text(f"""
import pytest
from quay import *
@pytest.mark.parametrize("turn", range(2))
def test_it(app, turn):
    assert sorted(os.listdir(FOLDER)) == ["deep", "for all"]
    save_in_every_way(app.world)
    subprocess.run([sys.executable, "-c", {CHILD!r}], check=True)
    assert SLOT.read_text() == "child"
def test_with_the_fixture(app, temporary_user_folder):
    assert os.listdir(FOLDER) == []
    save_in_every_way(app.world)
""")

    assert "3 passed" in output(python("-m", "pytest", **real))


@pytest.mark.slow
@pytest.mark.parametrize("options", [("-n", "2"), ("-p", "no:vitrail")])
def test_pytests_workers_and_a_run_without_the_plugin_spare_real_saves(real, tmp_path, options):
    (tmp_path / "test_game.py").write_text("from quay import *\ndef test_it(): save_in_every_way(v.World())")

    assert "1 passed" in output(python("-m", "pytest", *options, **real))


def test_explore_and_replay_redirect_constants_for_as_long_as_they_last(real, recording):
    script = f"""
from quay import *
usual = open
v.explore(build, runs=2, frames=5)
with v.replay("bug.jsonl", build, check=False):
    subprocess.run([sys.executable, "-c", {CHILD!r}], check=True)
    print(SLOT.read_text())
print(SLOT.read_text(), open is usual, v.user_folder("Quay") == FOLDER)
"""

    said = output(python("-c", script, **real)).splitlines()

    assert said == ["found None", "found forty hours", "child", "forty hours True True"]


def test_a_replay_from_the_command_line_has_copies_from_first_to_last(real, recording, tmp_path):
    (tmp_path / "main.py").write_text(
        "import atexit\nfrom quay import *\natexit.register(SLOT.write_text, 'at exit')\n"
        "print(SLOT.read_text())\nSLOT.unlink()\n"
        "app = v.App(backend='none')\napp.run()\nsave_in_every_way(app.world)"
    )

    done = vitrail("run", "main.py", "--replay", recording, **real)

    assert output(done).startswith("forty hours") and not done.stderr


@pytest.mark.slow
def test_the_explore_command_spares_real_saves_in_its_workers(real, tmp_path):
    (tmp_path / "main.py").write_text("from quay import *\nbuild(app := v.App())\napp.run()")

    assert "Nothing went wrong" in output(vitrail("explore", "main.py", "--seconds", 1, "--jobs", 2, **real))


def test_a_write_that_cannot_be_led_to_the_scratch_folder_is_refused(real, recording):
    script = "import io\nfrom quay import *\nwith v.replay('bug.jsonl', print): io.FileIO(SLOT, 'w')"

    assert "is among the real saves" in python("-c", script, **real).stderr


@pytest.mark.parametrize(
    "run", ["v.explore(build, runs=1, frames=2)", "pytest.main(['-q', '-p', 'no:cacheprovider'])"]
)
def test_a_game_that_saves_on_its_way_out_spares_real_saves(real, tmp_path, run):
    (tmp_path / "leaving.py").write_text(
        "import atexit\nfrom quay import *\natexit.register(lambda: print(SLOT.write_text('lost')))\n"
        "atexit.register(lambda: (v.user_folder('Quay') / 'slot1.json').write_text('lost'))"
    )
    (tmp_path / "test_game.py").write_text("import leaving\ndef test_it(app): pass")
    first = "import pytest" if "pytest" in run else "from leaving import *"

    assert output(python("-c", f"{first}\n{run}", **real)).splitlines()[-1] == "4"


def test_real_play_that_shows_a_replay_still_saves_on_its_way_out(tmp_path, recording):
    script = f"""
import atexit, vitrail as v
atexit.register((v.user_folder("Quay") / "slot1.json").write_text, "saved")
with v.App(backend="none"):
    v.replay({str(recording)!r}, print).close()
"""
    output(python("-c", script, **real_play(tmp_path)))

    assert (tmp_path / "Quay/slot1.json").read_text() == "saved"


def test_the_variable_names_the_folder(real, tmp_path):
    output(python("-c", CHILD, **real | {"VITRAIL_USER_FOLDER": "trial"}))

    assert (tmp_path / "trial/Quay/slot1.json").exists()


def test_a_replay_in_a_test_has_copies_of_that_tests_saves(recording):
    (slot := user_folder("Quay") / "slot1.json").write_text("mine")
    usual = builtins.open

    with replay(recording, lambda app: slot.write_text(slot.read_text() + " and more")):
        assert (user_folder("Quay") / "slot1.json").read_text() == "mine and more"
    explore(lambda app: slot.write_text("explored"), runs=1, frames=2)

    assert slot.read_text() == "mine" and builtins.open is usual


def test_a_counterexample_replays_with_no_saves_as_it_was_found(tmp_path, monkeypatch):
    (user_folder("Quay") / "slot1.json").touch()
    found = []

    def look(app):
        found.append(list(user_folder("Quay").iterdir()))

    with pytest.raises(Counterexample) as fault:
        explore(look, lambda world: False, record=tmp_path / "a.jsonl")
    replay(fault.value.recording, look).close()
    monkeypatch.setenv("VITRAIL_REPLAY", str(fault.value.recording))
    look(None)

    assert len(found) > 2 and not any(found)


def test_the_next_save_removes_what_a_killed_one_left(tmp_path):
    (slot := tmp_path / "slot.json").write_bytes(b"old")
    (tmp_path / ".mine.tmp").touch()
    script = "import os, sys; from vitrail.framework.files import write_whole\n"
    script += "os.fsync = lambda _: (print(flush=True), input()); write_whole(sys.argv[1], b'half')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, slot], env=environment(), **pipes) as saver:
        saver.stdout.readline()
        write_whole(tmp_path / "other.json", b"")
        count_while_saving = len(list(tmp_path.iterdir()))
        saver.kill()
    assert slot.read_bytes() == b"old" and count_while_saving == 4

    write_whole(slot, b"new")

    assert sorted(each.name for each in tmp_path.iterdir()) == [".mine.tmp", "other.json", "slot.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete an open file.")
def test_a_save_whose_draft_another_writer_removes_is_written_again(tmp_path, monkeypatch):
    mishaps = [os.unlink]
    monkeypatch.setattr(files, "_lock", lambda file: mishaps and mishaps.pop()(file.name))

    write_whole(tmp_path / "slot.json", b"new")

    assert (tmp_path / "slot.json").read_bytes() == b"new" and not mishaps
