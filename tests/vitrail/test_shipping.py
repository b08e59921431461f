import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from processes import environment, output, python, vitrail

from vitrail.freezing.building import assets_in

MORE = """
    wall = v.Material.unlit(texture=v.Texture.load("art/wall.png"), shader=v.Shader.load("art/swap.glsl"))
    world.spawn(v.Transform((0, 2, 0)), v.MeshRenderer(v.Mesh.cube()), wall, v.Collider.box(), v.RigidBody())
    world.audio.play(v.Sound.load("art/ping.wav"))
    v.load_model("art/rock.obj").spawn(world, v.Transform((-3, 0.1, 3)))
    for system in"""
SAVING = """
    if (slot := v.user_folder("test game") / "slot.json").exists():
        print("loaded", len(v.load_scene(world, slot)))
    else:
        v.save_scene(world, slot, without=v.UI)
    for system in"""


@pytest.mark.parametrize(("kind", "count"), [("3d", 4), ("2d", 3), ("multiplayer", 3)])
def test_a_new_game_passes_its_tests_and_starts(tmp_path, kind, count):
    output(vitrail("new", "my gäme", "--kind", kind, cwd=tmp_path))

    assert f"{count} passed" in output(python("-m", "pytest", cwd=tmp_path / "my gäme"))
    arguments, options = ["--port=0"] * (kind == "multiplayer"), {"VITRAIL_BACKEND": "none"}
    output(python("main.py", *arguments, cwd=tmp_path / "my gäme", VITRAIL_FRAMES="5", **options))


def test_a_build_takes_the_assets_and_no_secret_test_or_environment(tmp_path):
    shipped = ["art/build/a.png", "level.tmx"]
    for name in (*shipped, ".env", "a.PEM", "main.py", "dist/a", "tests/a.png", "env/pyvenv.cfg", ".git/a"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    assert [each.as_posix() for each in assets_in(tmp_path)] == shipped


def test_a_build_follows_a_link_to_a_folder_but_not_round_in_a_circle(tmp_path):
    for name in ("game", "art"):
        (tmp_path / name).mkdir()
    (tmp_path / "art/a.png").touch()
    (tmp_path / "game/art").symlink_to(tmp_path / "art")
    (tmp_path / "art/back").symlink_to(tmp_path / "game")

    assert [each.as_posix() for each in assets_in(tmp_path / "game")] == ["art/a.png"]


def test_a_build_replaces_no_folder_but_its_own(tmp_path):
    (tmp_path / "dist/mine").mkdir(parents=True)
    (tmp_path / "main.py").touch()

    assert "not made by this command" in vitrail("build", "--name", "mine", cwd=tmp_path).stderr
    assert "cannot be that of a file" in vitrail("build", "--name", "../a", cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_build_that_does_not_start_says_why_and_leaves_nothing(tmp_path):
    (tmp_path / "main.py").write_text("open('missing.txt')")

    result = vitrail("build", cwd=tmp_path)

    assert result.returncode == 1 and "does not start" in result.stderr and "missing.txt" in result.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["main.py"]


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "systems.py").write_text("mine")

    result = vitrail("new", tmp_path)

    assert result.returncode == 1 and "systems.py already" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("systems.py", "mine")]


@pytest.mark.usefixtures("offscreen_app")
def test_a_frozen_game_runs_from_another_folder_with_its_assets_and_saves(tmp_path, display):
    soundfile, game = pytest.importorskip("soundfile"), tmp_path / "source"
    output(vitrail("new", game))
    (game / "art").mkdir()
    Image.new("RGB", (2, 2), "red").save(game / "art/wall.png")
    (game / "art/swap.glsl").write_text("void surface(inout Surface s) { s.color.rgb = s.color.grb; }")
    (game / "art/rock.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    soundfile.write(game / "art/ping.wav", np.zeros(100), 8000)
    (game / "main.py").write_text((game / "main.py").read_text().replace("\n    for system in", MORE))
    options = {"VITRAIL_FRAMES": "5", "VITRAIL_SIZE": "320x240", **display}
    output(python("main.py", cwd=game, VITRAIL_SCREENSHOT=str(tmp_path / "plain.png"), **options))

    (game / "main.py").write_text((game / "main.py").read_text().replace("\n    for system in", SAVING))
    output(vitrail("build", "--name", "main", cwd=game, XDG_DATA_HOME=str(tmp_path / "maker")))
    shutil.move(game / "dist/main", tmp_path / "élse where")
    shutil.rmtree(game)

    def run_frozen(folder="élse where", **changes):
        variables = environment(XDG_DATA_HOME=str(tmp_path / "player"), **options, **changes)
        command = [f"{folder}/main"]
        return output(subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True))

    assert "loaded" not in run_frozen(VITRAIL_SCREENSHOT="frozen.png")
    shutil.move(tmp_path / "élse where", tmp_path / "moved")
    assert "loaded" in run_frozen("moved")

    plain, frozen = (np.asarray(Image.open(tmp_path / name)) for name in ("plain.png", "frozen.png"))
    assert np.array_equal(plain, frozen) and (frozen == (0, 255, 0)).all(axis=2).sum() > 100


LANTERN = """
from vitrail import App, click, tap
from vitrail.demos import lantern
from vitrail.demos.lantern.journey import Journey

app = App(backend="none")
lantern.build(app, high_quality=False)
app.step()
click(app, "Load")
tap(app, "enter")
if app.world.states.current == "play":
    print("loaded", *app.world.resources[Journey].bag)
else:
    app.world.states.switch("play", journey=Journey(bag=["gold"]))
    tap(app, "escape")
    click(app, "Save or load")
    tap(app, "enter")
app.run()
"""


@pytest.mark.slow
def test_lantern_frozen_keeps_its_saves_when_it_is_moved(tmp_path):
    def run_from(folder):
        variables = environment(XDG_DATA_HOME=str(tmp_path / "player"), VITRAIL_FRAMES="1")
        return output(
            subprocess.run([tmp_path / folder / "lantern"], env=variables, capture_output=True, text=True)
        )

    (tmp_path / "game").mkdir()
    (tmp_path / "game/main.py").write_text(LANTERN)
    output(
        vitrail("build", "--name", "lantern", cwd=tmp_path / "game", XDG_DATA_HOME=str(tmp_path / "maker"))
    )

    assert "loaded" not in run_from("game/dist/lantern")
    shutil.move(tmp_path / "game/dist/lantern", tmp_path / "moved")
    assert "loaded gold" in run_from("moved")
