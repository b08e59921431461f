"""Games that are really frozen, and then run as a player runs them."""

import shutil
import subprocess
import sys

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
SHIPPED = """
    if (slot := v.user_folder(NAME) / "slot.json").exists():
        v.save_scene(world, slot.with_name(f"loaded {len(v.load_scene(world, slot)) > 0}.json"), without=v.UI)
    else:
        v.save_scene(world, slot, without=v.UI)
    app.input.press("f12")
    if slot.with_name("crash").exists():
        app.add_system(lambda world, dt: 1 / 0)
    for system in"""


def play(program, player, **variables):
    variables = environment(VITRAIL_USER_FOLDER=str(player), **variables)
    return subprocess.run([program], cwd=player.parent, env=variables, capture_output=True, text=True)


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


@pytest.mark.slow
@pytest.mark.usefixtures("offscreen_app")
def test_a_frozen_starter_is_fit_to_give_to_a_player(tmp_path, request):
    display = request.getfixturevalue("display") if sys.platform == "linux" else {}
    soundfile, game, player = pytest.importorskip("soundfile"), tmp_path / "source", tmp_path / "player"
    output(vitrail("new", game))
    (game / "art").mkdir()
    Image.new("RGB", (2, 2), "red").save(game / "art/wall.png")
    (game / "art/swap.glsl").write_text("void surface(inout Surface s) { s.color.rgb = s.color.grb; }")
    (game / "art/rock.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    (game / "secrets.toml").write_text("token = 'mine'")
    soundfile.write(game / "art/ping.wav", np.zeros(100), 8000)
    (game / "main.py").write_text((game / "main.py").read_text().replace("\n    for system in", MORE))
    options = {"VITRAIL_FRAMES": "5", "VITRAIL_SIZE": "320x240", **display}
    output(python("main.py", cwd=game, VITRAIL_SCREENSHOT=str(tmp_path / "plain.png"), **options))

    (game / "main.py").write_text((game / "main.py").read_text().replace("\n    for system in", SHIPPED))
    said = output(vitrail("build", "--name", "Gems", cwd=game, VITRAIL_USER_FOLDER=str(tmp_path / "maker")))
    built = shutil.move(game / "dist/Gems", tmp_path / "élse where")
    shutil.rmtree(game)

    assert "secrets.toml" in said.partition("leaves these out")[2] and not (tmp_path / "maker").exists()
    names = " ".join(each.name for each in built.rglob("*"))
    unwanted = "secrets", "slimgui", "geos", "readline", "libstdc++", "watchfiles"
    assert not [each for each in unwanted if each in names]
    notices = (built / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    assert all(each in notices for each in ("\nnumpy ", "\nfont-roboto ", "\nrapier3d ", "Open Font License"))

    program = {"darwin": "Gems.app/Contents/MacOS/Gems", "win32": "Gems.exe"}.get(sys.platform, "Gems")
    if sys.platform == "win32":
        assert (
            pytest.importorskip("pefile").PE(data=(built / program).read_bytes()).OPTIONAL_HEADER.Subsystem
            == 2
        )
    output(play(built / program, player, VITRAIL_SCREENSHOT="frozen.png", **options))
    plain, frozen = (np.asarray(Image.open(tmp_path / name)) for name in ("plain.png", "frozen.png"))
    assert np.array_equal(plain, frozen) and (frozen == (0, 255, 0)).all(axis=2).sum() > 100

    [saves] = player.iterdir()
    (saves / "crash").touch()
    crashed = play(shutil.move(built, tmp_path / "moved") / program, player, **options)
    assert (saves / "loaded True.json").exists()
    assert crashed.returncode == 1 and "ZeroDivisionError" in (saves / "game.log").read_text("utf-8")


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
@pytest.mark.skipif(sys.platform != "linux", reason="The starter covers the other systems.")
def test_lantern_frozen_keeps_its_saves_when_it_is_moved(tmp_path):
    def run_from(folder):
        return output(play(tmp_path / folder / "lantern", tmp_path / "player", VITRAIL_FRAMES="1"))

    (tmp_path / "game").mkdir()
    (tmp_path / "game/main.py").write_text(LANTERN)
    output(vitrail("build", "--name", "lantern", cwd=tmp_path / "game"))

    assert "loaded" not in run_from("game/dist/lantern")
    shutil.move(tmp_path / "game/dist/lantern", tmp_path / "moved")
    assert "loaded gold" in run_from("moved")
