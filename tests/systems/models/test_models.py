import gc
import os
import threading

import numpy as np
import pytest
from gltf import Gltf, character, image_bytes
from processes import output, python, vitrail
from scenes import BLACK, BLUE, RED, at, centre, draws, flat_camera, picture

from vitrail import (
    Animator,
    AssetError,
    Camera,
    Light,
    Material,
    MeshRenderer,
    Morph,
    Name,
    Text,
    Texture,
    Transform,
    VitrailError,
    load_model,
    preload,
    viewer,
)
from vitrail.framework.loading import LoadContext


@pytest.fixture
def path(tmp_path):
    return character().save(tmp_path / "hero.glb")


def test_a_model_is_a_tree_of_named_entities(world, path):
    first, second = (load_model(path).spawn(world, Transform(position=(x, 0, 0))) for x in (0, 5))

    head = world.find("head", within=second)

    assert world.get(head, Transform).world_position == (5, 1, 0)
    assert world.get(world.parent(head), Name).value == "hip"
    assert world.find("hero.glb") == first
    with pytest.raises(VitrailError, match="Did you mean 'head'"):
        world.find("haed", first)
    world.despawn_many([first, second])
    assert len(world) == 0


def test_copies_batch_together_even_if_nobody_kept_the_model(app, path, tmp_path):
    flat_camera(app.world)
    load_model(path).spawn(app.world)
    for number in range(40):  # more than the cache keeps unused
        load_model(character().save(tmp_path / f"{number}.glb"))
    gc.collect()
    load_model(path).spawn(app.world, color="blue")

    app.step()

    assert [draw.count for draw in draws(app)] == [2, 2]


def test_options_reach_every_part(world, path):
    load_model(path).spawn(world, Material.unlit("blue"), layer=3, color="red", lights=False)

    parts = [
        (each.layer, each.color[:3], material) for _, (each, material) in world.query(MeshRenderer, Material)
    ]

    assert parts == [(3, (1, 0, 0), Material.unlit("blue"))] * 2
    assert not list(world.query(Light))


@pytest.mark.parametrize("mistake", [{"layer": 99}, {"camera": "ear"}, {"parent": 77}, {"colour": "red"}])
def test_a_mistake_spawns_nothing(world, path, mistake):
    with pytest.raises(VitrailError):
        load_model(path).spawn(world, **mistake)

    assert len(world) == 0


def test_its_camera_takes_over_only_when_asked(gl, path):
    gl.world.spawn(Transform(position=(99, 0, 0)), Camera(background="blue", order=5))
    load_model(path).spawn(gl.world)
    assert centre(picture(gl)) == BLUE

    load_model(path).spawn(gl.world, camera=True)
    pixels = picture(gl)

    assert [at(pixels, 0.95, 0), at(pixels, 1.05, 0)] == [RED, BLACK]


def test_clips_move_the_joints_and_weights_of_every_part(gl, path):
    flat_camera(gl.world)
    root = load_model(path).spawn(gl.world)
    gl.world.get(root, Animator).play("lean", "swell", time=0.5, speed=0)

    pixels = picture(gl)

    assert gl.world.get(gl.world.find("body"), Morph)["wide"] == 1
    assert [at(pixels, x, 0) for x in (-1.05, -0.95, 1.95, 2.05)] == [BLACK, RED, RED, BLACK]


def test_repeated_names_are_numbered(tmp_path, world):
    file = Gltf()
    for name in ("wheel", "wheel", "wheel 2", ""):
        file.add("nodes", name=name)

    root = load_model(file.save(tmp_path / "cart.glb")).spawn(world)

    assert [world.get(each, Name).value for each in world.children(root)] == [
        "wheel",
        "wheel 3",
        "wheel 2",
        "node 3",
    ]


def test_a_model_is_read_again_only_when_a_file_of_it_changes(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    (tmp_path / "a.mtl").write_text("")
    first = load_model(tmp_path / "a.obj")
    assert load_model(tmp_path / "a.obj") is first

    (tmp_path / "a.mtl").write_text("newmtl a")

    assert load_model(tmp_path / "a.obj") is not first


def test_preloading_runs_beside_the_game_and_fills_the_cache(path, tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(image_bytes([[9]]))
    gate, read = threading.Event(), LoadContext.read
    monkeypatch.setattr(LoadContext, "read", lambda *given: gate.wait(60) and read(*given))

    loading = preload(path, tmp_path / "a.png")
    assert (loading.done, loading.progress) == (False, 0)
    gate.set()
    loading.wait()
    monkeypatch.setattr(LoadContext, "read", None)

    assert (loading.done, loading.progress) == (True, 1)
    assert (load_model(path).triangle_count, Texture.load(tmp_path / "a.png").size) == (4, (1, 1))


def test_a_fault_in_the_background_reaches_the_game(path):
    os.truncate(path, 100)

    with pytest.raises(AssetError, match="cut short"):
        preload(path).wait()


def test_paths_start_at_the_game_from_any_folder_and_under_pytest(path, tmp_path, tmp_path_factory):
    (tmp_path / "systems").mkdir()
    (tmp_path / "systems" / "heroes.py").write_text(
        "import vitrail\ndef load(): return vitrail.load_model('hero.glb')"
    )
    (tmp_path / "test_game.py").write_text(
        "from systems.heroes import load\ndef test_it(): assert load().triangle_count"
    )

    assert "1 passed" in output(python("-m", "pytest", tmp_path, cwd=tmp_path_factory.mktemp("elsewhere")))


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1, 5000), (1e5, 0)])
def test_the_viewer_frames_a_model_of_any_size(gl, tmp_path, scale, offset):
    file = Gltf()
    file.show(file.square(material=file.unlit((1, 0, 0, 1))), scale=[scale] * 3, translation=[offset, 0, 0])
    viewer.build(gl, load_model(file.save(tmp_path / "a.glb")))

    rows, columns = np.nonzero(picture(gl) @ (1, -1, 0) > 150)

    assert 120 < np.ptp(rows) < 230 and abs(columns.mean() - 160) < 10


def test_the_viewer_orbits_zooms_and_changes_clips(app, path):
    viewer.build(app, load_model(path))
    app.step()
    ((_, (eye, _)),) = app.world.query(Transform, Camera)
    before = eye.position

    app.input.press("mouse_left")
    app.input.move_mouse((225, 0))
    app.input.scroll(1)
    app.input.press("right")
    app.step()

    assert np.allclose(eye.position, np.multiply((-before.z, before.y, before.x), 0.88), atol=1e-4)
    assert any(text.text.startswith("lean (2 of 3)") for _, (text,) in app.world.query(Text))


def test_the_view_command_saves_a_picture_or_names_the_fault(gl, path):
    output(vitrail("view", path.name, "--size", "64x48", cwd=path.parent))
    assert Texture.load(path.parent / "vitrail-hero.png").read()[24, 32, 0] > 200

    os.truncate(path, 100)
    result = vitrail("view", path)
    assert (result.returncode, "cut short" in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_a_bone_keeps_its_name_from_a_mesh_and_from_a_model_that_rides_on_it(app, tmp_path):
    file = character()
    file.json["nodes"][2]["name"] = "head"
    horse = load_model(file.save(tmp_path / "horse.glb")).spawn(app.world)
    head, hat = app.world.find("head", horse), Gltf()
    hat.add("nodes", name="head", translation=[0, 1, 0])
    load_model(hat.save(tmp_path / "hat.glb")).spawn(app.world, parent=horse)
    app.world.get(horse, Animator).play("lean")

    app.step(30)

    assert (app.world.parent(head), app.world.get(head, Transform).x) == (
        app.world.find("hip"),
        pytest.approx(1),
    )


def test_a_link_is_known_by_its_own_name(path, tmp_path):
    (tmp_path / "link.glb").symlink_to(path.rename(tmp_path / "3fa9"))

    assert load_model(tmp_path / "link.glb").triangle_count == 4


def test_a_texture_that_one_game_changes_does_not_reach_the_next(path, world):
    load_model(path).spawn(world)
    before = load_model(path)
    next(each.texture for _, (each,) in world.query(Material) if each.texture).update([[0]])

    assert load_model(path) is not before


def test_the_viewer_dims_a_lamp_in_physical_units(app, tmp_path):
    file = character()
    file.json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] = 54351
    viewer.build(app, load_model(file.save(tmp_path / "a.glb")))

    assert app.world.get(app.world.find("lamp"), Light).intensity == pytest.approx(2)
