import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from processes import environment, output, python, vitrail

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


def test_a_new_game_passes_its_tests(tmp_path):
    output(vitrail("new", "my gäme", cwd=tmp_path))

    assert "4 passed" in output(python("-m", "pytest", cwd=tmp_path / "my gäme"))
    assert {path.name for path in (tmp_path / "my gäme").glob("*.py")} == {
        "main.py",
        "components.py",
        "menus.py",
        "systems.py",
    }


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
    output(python("-m", "PyInstaller", "main.py", "--onefile", "--add-data", "art:art", cwd=game))
    shutil.move(game / "dist", tmp_path / "élse where")
    shutil.rmtree(game)

    def run_frozen(**changes):  # it unpacks into another folder each time
        variables = environment(XDG_DATA_HOME=str(tmp_path / "player"), **options, **changes)
        command = ["élse where/main"]
        return output(subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True))

    assert "loaded" not in run_frozen(VITRAIL_SCREENSHOT="frozen.png")
    assert "loaded" in run_frozen()

    plain, frozen = (np.asarray(Image.open(tmp_path / name)) for name in ("plain.png", "frozen.png"))
    assert np.array_equal(plain, frozen) and (frozen == (0, 255, 0)).all(axis=2).sum() > 100
