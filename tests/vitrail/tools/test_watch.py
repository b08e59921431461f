import importlib
import itertools
import os
import sys

import numpy as np
import pytest
from gltf import Gltf, character
from PIL import Image
from scenes import BLUE, GREEN, RED, at, centre, flat_camera, picture, quad

from vitrail import (
    Animator,
    App,
    Collider,
    LevelsOfDetail,
    Material,
    MeshRenderer,
    Name,
    NavMesh,
    Shader,
    Texture,
    Transform,
    load_model,
    raycast,
)
from vitrail.tools.file_watch import FileWatch

RULES = """
from dataclasses import dataclass

SPEED = 1

@dataclass
class Count:
    value: int = 0
    def add(self, amount):
        self.value += amount

def tick(world, dt, bonus=0):
    world.resources[Count].add(SPEED + bonus)
"""
_times = itertools.count(1)


def touch(path):
    """So that no test depends on how finely the disk tells time."""
    os.utime(path, (next(_times),) * 2)


@pytest.fixture
def game(offscreen_app, tmp_path, monkeypatch):
    (tmp_path / "watched_rules.py").write_text(RULES)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("VITRAIL_WATCH", str(tmp_path))
    monkeypatch.setattr(FileWatch, "take_change", lambda _: True)  # test_file_watch.py waits for real ones
    rules = importlib.import_module("watched_rules")
    with App(size=(800, 400), backend="offscreen") as app:
        app.world.resources.add(rules.Count())
        app.add_system(rules.tick)
        flat_camera(app.world)
        app.step()
        yield app
    del sys.modules["watched_rules"]


@pytest.fixture
def gain(game, tmp_path):
    """Saves the rules, and gives what one frame then adds to the count."""
    count = game.world.resources[sys.modules["watched_rules"].Count]

    def saved(text):
        (tmp_path / "watched_rules.py").write_text(text)
        touch(tmp_path / "watched_rules.py")
        game.step()
        before = count.value
        game.step()
        return count.value - before

    return saved


def shows_an_error(app):
    return (np.abs(picture(app)[-30:] - (140, 21, 21)).max(axis=2) < 12).sum() > 500


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SPEED + bonus", "5 * SPEED"),
        ("SPEED = 1", "SPEED = 5"),
        ("bonus=0", "bonus=4"),
        ("+= amount", "+= amount + 4"),
        ("SPEED + bonus)", "five())\n\nimport math\ndef five():\n    return math.isqrt(25)"),
    ],
)
def test_changed_code_takes_effect_on_the_same_world(gain, old, new):
    assert (gain(RULES.replace(old, new)), gain(RULES)) == (5, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (RULES.replace("SPEED = 1", "SPEED = 5\ndef oops("), "SyntaxError"),
        (RULES.replace("SPEED = 1", "SPEED = 5\nimport nowhere"), "No module named 'nowhere'"),
        (
            RULES.replace("SPEED = 1", "SPEED = 5").replace("+ bonus", "+ bonsu"),
            "name 'bonsu' is not defined",
        ),
        ("", "is empty"),
    ],
)
def test_a_broken_save_shows_its_error_and_keeps_the_last_good_code(game, gain, capsys, text, words):
    assert gain(text) == 1
    assert words in capsys.readouterr().err and shows_an_error(game)

    assert gain(RULES.replace("SPEED = 1", "SPEED = 2")) == 2 and not shows_an_error(game)


def test_what_needs_a_restart_is_said(gain, capsys):
    gain(RULES.replace("value: int = 0", "value: int = 0\n    other: int = 1"))

    assert "Restart for: line 9" in capsys.readouterr().err


def test_a_texture_reloads_and_outlasts_a_broken_save(game, tmp_path):
    Image.new("RGB", (2, 2), "red").save(path := tmp_path / "wall.png")
    game.world.spawn(*quad(material=Material.unlit(texture=Texture.load(path))))
    assert centre(picture(game)) == RED

    path.write_bytes(b"half a file")
    assert centre(picture(game)) == RED and shows_an_error(game)

    Image.new("RGB", (8, 4), "blue").save(path)
    touch(path)
    assert centre(picture(game)) == BLUE and not shows_an_error(game)


def test_a_broken_shader_shows_its_error(game, tmp_path):
    (path := tmp_path / "a.glsl").write_text("void surface(inout Surface s) { s.color.gb *= 0.0; }")
    game.world.spawn(*quad(material=Material.unlit(shader=Shader.load(path))))
    game.step()
    path.write_text("void surface(inout Surface s) { oops; }")

    with pytest.warns(match="oops"):
        assert centre(picture(game)) == RED and shows_an_error(game)


def export(path, *colors):
    model = Gltf()
    for number, color in enumerate(colors):
        square = model.square(material=model.unlit(color))
        model.show(square, name=f"part {number}", translation=[0, 0, number], scale=[0.5 / (number + 1)] * 3)
    model.save(path)
    touch(path)


def test_a_model_reloads_in_every_copy_and_keeps_what_rides_on_it(game, tmp_path):
    world, path = game.world, tmp_path / "sign.glb"
    export(path, (1, 0, 0, 1))
    model = load_model(path)
    left, _ = (model.spawn(world, Transform((x, 0, 0))) for x in (-1, 1))
    part = world.find("part 0", within=left)
    rider = world.spawn(Name("rider"), parent=part)

    export(path, (0, 1, 0, 1))
    assert [at(picture(game), x, 0) for x in (-1, 1)] == [GREEN] * 2 and world.parent(rider) == part

    export(path, (0, 1, 0, 1), (0, 0, 1, 1))
    assert [at(picture(game), x, 0) for x in (-1, 1)] == [BLUE] * 2
    assert world.parent(rider) == world.find("part 0", within=left) and load_model(path) is model

    path.write_bytes(path.read_bytes()[:50])
    assert at(picture(game), 1, 0) == BLUE and shows_an_error(game)


def test_a_part_that_is_added_during_a_pause_outlasts_it(game, tmp_path):
    export(path := tmp_path / "sign.glb", (1, 0, 0, 1))
    load_model(path).spawn(game.world)
    game.add_state("pause", pauses=True)
    game.world.states.push("pause")
    game.step()

    export(path, (1, 0, 0, 1), (0, 0, 1, 1))
    game.step()
    game.world.states.pop()
    game.step()

    assert centre(picture(game)) == BLUE


def test_a_character_carries_on_with_its_clip(game, tmp_path):
    character().save(path := tmp_path / "hero.glb")
    hero = load_model(path).spawn(game.world)
    game.world.get(hero, Animator).play("lean", time=0.5, speed=0)
    before, count = picture(game), len(game.world)

    touch(path)

    assert np.array_equal(picture(game), before) and len(game.world) == count
    assert game.world.get(hero, Animator).clip == "lean"


def test_a_renamed_part_keeps_its_entity_and_what_the_game_did(game, tmp_path, capsys):
    character().save(path := tmp_path / "hero.glb")
    world, hero = game.world, load_model(path).spawn(game.world)
    head, body, gold = world.find("head"), world.find("body"), Material.unlit("gold")
    world.add(body, gold)
    world.get(hero, Animator).play("lean", time=0.5, speed=0)
    game.step()
    (new := character()).json["nodes"][1]["name"] = "skull"
    new.json["animations"][0]["name"] = "bow"

    touch(new.save(path))
    game.step()

    assert (world.find("skull"), world.find("body"), world.get(body, Material)) == (head, body, gold)
    assert (world.get(hero, Animator).clip, world.get(hero, Animator).time) == ("bow", 0.5)
    assert "'head' is now 'skull'" in capsys.readouterr().err


def test_a_character_reloaded_in_mid_stride_keeps_its_rest_pose(game, tmp_path):
    character().save(path := tmp_path / "hero.glb")
    world, model = game.world, load_model(path)
    world.get(hero := model.spawn(world), Animator).play("lean", time=0.5, speed=0)
    game.step()

    touch(path)
    game.step()
    heroes = hero, model.spawn(world)
    for each in heroes:
        world.get(each, Animator).blend({"lean": 0, "swell": 1}, 0.5)
    game.step(30)

    reloaded, fresh = (world.get(world.find("head", within=each), Transform).position for each in heroes)
    assert reloaded == pytest.approx(fresh)


def test_a_constant_made_from_a_changed_one_follows_it(gain):
    derived = RULES.replace("SPEED = 1", "BASE = 1\nSPEED = 2 * BASE")

    assert [gain(derived), gain(derived.replace("BASE = 1", "BASE = 4"))] == [2, 8]


def test_a_deleted_texture_has_a_banner_for_only_as_long_as_it_is_missed(game, tmp_path):
    for name in ("wall", "unused"):
        Image.new("RGB", (2, 2), "red").save(tmp_path / f"{name}.png")
    wall = game.world.spawn(
        *quad(material=Material.unlit(texture=Texture.load(path := tmp_path / "wall.png")))
    )
    Texture.load(tmp_path / "unused.png")
    (tmp_path / "unused.png").unlink()
    assert not shows_an_error(game)

    path.rename(tmp_path / "elsewhere.png")
    assert centre(picture(game)) == RED and shows_an_error(game)
    (tmp_path / "elsewhere.png").rename(path)
    assert not shows_an_error(game)

    path.unlink()
    assert shows_an_error(game)
    game.world.despawn(wall)
    assert not shows_an_error(game)


def test_what_an_earlier_app_loaded_is_no_concern_of_this_one(tmp_path, request):
    Image.new("RGB", (2, 2), "red").save(path := tmp_path / "old.png")
    with App(backend="none"):
        kept = Texture.load(path)
    path.write_bytes(b"broken")

    assert not shows_an_error(request.getfixturevalue("game")) and kept.size == (2, 2)


def test_an_asset_that_does_not_reload_is_listed(game, tmp_path, capsys):
    Image.new("RGB", (2, 2), "red").save(path := tmp_path / "wall.png")
    (texture := Texture.load(path)).update(np.zeros((2, 2, 4), "u1"))

    touch(path)
    game.step(2)

    assert capsys.readouterr().err == "Restart for: wall.png.\n" and texture.size == (2, 2)


def export_yard(path, x, has_barrel=False):
    model = Gltf()
    for name, place in [("crate", x), ("post", -9), *[("barrel", 9)] * has_barrel]:
        model.show(model.square(), name=name, translation=[place, 0, 0])
    model.save(path)
    touch(path)


@pytest.mark.parametrize("has_barrel", [False, True], ids=["same tree", "new tree"])
@pytest.mark.parametrize("shape", ["model", "saved model", "mesh", "box"])
def test_a_moved_crate_is_solid_at_its_new_place(game, tmp_path, capsys, shape, has_barrel):
    export_yard(path := tmp_path / "yard.glb", 0)
    world, model = game.world, load_model(path)
    root = model.spawn(world)
    crate = world.find("crate")
    if shape.endswith("model"):
        whole = Collider.mesh(model, layer=3)
        world.add(root, whole if shape == "model" else Collider._load_(**whole._save_()))
    else:
        mesh = world.get(crate, MeshRenderer).mesh
        world.add(crate, Collider.mesh(mesh, layer=3) if shape == "mesh" else Collider.box(layer=3))

    def solid():
        game.step()
        return [x for x in (0, 4) if raycast(world, (x + 0.1, 0.2, 5), (0, 0, -1), layers={3})]

    assert solid() == [0]
    export_yard(path, 4, has_barrel)
    assert solid() == [4] and capsys.readouterr().err == "Reloaded yard.glb.\n"


def test_what_else_was_made_of_a_model_is_listed(game, tmp_path, capsys):
    export_yard(path := tmp_path / "yard.glb", 0)
    world, model = game.world, load_model(path)
    model.spawn(world, Collider.mesh(model))
    world.spawn(Transform(), LevelsOfDetail({5: world.get(world.find("crate"), MeshRenderer).mesh}))
    world.spawn(Transform((0, -2, 0)), Collider.box((4, 1, 4)))
    world.resources.add(NavMesh.bake(world))

    export_yard(path, 4)
    game.step()

    assert "Restart for: what else the game has made of yard.glb; the NavMesh" in capsys.readouterr().err


def test_a_pure_pass_is_recorded_again_when_what_it_calls_is_reloaded(tmp_path, monkeypatch):
    text = "from vitrail import pure\ndef shade(): return 'red'\n@pure\ndef paint(c): c.clear(shade())\n"
    (path := tmp_path / "watched_paint.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("VITRAIL_WATCH", str(tmp_path))
    monkeypatch.setattr(FileWatch, "take_change", iter([True, False, True]).__next__)
    paint = importlib.import_module("watched_paint").paint
    with App(backend="none") as game:
        flat_camera(game.world)
        game.pipeline.insert("paint", paint)
        game.step(2)
        path.write_text(text.replace("red", "blue"))
        touch(path)
        game.step()
        assert "#0000ff" in str(game.frame)
    del sys.modules["watched_paint"]
