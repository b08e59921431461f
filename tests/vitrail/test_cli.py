import sys

import numpy as np
import pytest
from PIL import Image
from processes import ROOT, output, python, vitrail

GAME = """
import sys
from components import COLOR
from vitrail import App, Camera, Transform

app = App(size=(50, 50))
app.world.spawn(Transform(), Camera(background=COLOR))
app.run()
print(app.time.frame, sys.argv[1:])
"""
NO_OPENGL = """
import ctypes.util, pyglet.lib
def load_library(*names, **more):
    raise ImportError(f"Library {names[0]} not found")
pyglet.lib.load_library = load_library
if hasattr(ctypes, "windll"):  # where pyglet looks on Windows
    ctypes.windll.opengl32 = None
"""


def test_the_list_has_one_demo_a_line_name_first():
    names = [line.split()[0] for line in output(vitrail("demo", "--list")).splitlines()]

    assert sorted(names) == sorted({path.stem for path in (ROOT / "demos").glob("[a-z]*")})


@pytest.mark.slow
@pytest.mark.usefixtures("offscreen_app")
@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "stale"}])
def test_with_no_display_the_best_demo_is_saved_as_a_picture(tmp_path, variables):
    said = output(vitrail("demo", "--size", "160x90", cwd=tmp_path, **variables))

    assert str(tmp_path / "vitrail-stained_glass.png") in said
    assert np.asarray(Image.open(tmp_path / "vitrail-stained_glass.png")).std() > 20


@pytest.mark.usefixtures("offscreen_app")
def test_any_script_runs_unchanged_offscreen(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "components.py").write_text("COLOR = 'red'")
    options = "--offscreen --frames 3 --size 20x10 --screenshot out/a.png --capture a.html --level 2"

    said = output(vitrail("run", "game.py", *options.split(), cwd=tmp_path))

    assert said.startswith("3 ['--level', '2']")
    assert np.array_equal(Image.open(tmp_path / "out/a.png"), np.full((10, 20, 3), (255, 0, 0)))
    assert "clear colour to #ff0000ff" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("demo shadow", "Did you mean 'shadows'"),
        ("demo shading --size 5", "WIDTHxHEIGHT"),
        ("demo shading --frames 0", "at least 1"),
        ("demo shading --ofscreen", "does not take --ofscreen"),
        ("run nowhere.py", "no script"),
        ("demo shading --offscreen --frames 1 --size 9x9 --screenshot a.unknown", "cannot be written"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(offscreen_app, tmp_path, arguments, message):
    result = vitrail(*arguments.split(), cwd=tmp_path)

    assert result.returncode != 0 and message in result.stderr and "Traceback" not in result.stderr


@pytest.mark.usefixtures("offscreen_app")
def test_the_doctor_draws_a_picture():
    assert "Drawing   works" in output(vitrail("doctor"))


@pytest.mark.parametrize("command", ["doctor", "demo"])
def test_missing_opengl_names_the_packages_to_install(command):
    result = python("-c", f"{NO_OPENGL}\nfrom vitrail.cli import main\nraise SystemExit(main([{command!r}]))")

    assert result.returncode == 1 and "libegl1 libgl1 libgl1-mesa-dri" in result.stdout + result.stderr


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 passed, 1 skipped"), ("true", "1 passed, 1 error")])
def test_without_opengl_picture_tests_skip_but_fail_in_ci(tmp_path, ci, outcome):
    tests = "def test_logic(app):\n    app.step()\ndef test_picture(offscreen_app):\n    offscreen_app.step()"
    (tmp_path / "test_game.py").write_text(NO_OPENGL + tests)

    said = python("-m", "pytest", "-ra", cwd=tmp_path, CI=ci).stdout

    assert outcome in said and "OpenGL 4.1 is not available" in said


@pytest.mark.parametrize(
    ("code", "module"),
    [
        ("import vitrail.pytest_plugin", "numpy"),
        ("from vitrail import *; App(backend='none').step()", "pyglet"),
    ],
)
def test_nothing_heavy_is_loaded_before_it_is_needed(code, module):
    assert output(python("-c", f"{code}; import sys; print({module!r} in sys.modules)")) == "False\n"
