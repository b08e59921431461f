"""A save opens whatever has happened to the art, keeps what still fits, and reports the rest."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path

import font_roboto
import numpy as np
import pytest
from gltf import SQUARE, Gltf, character, image_bytes
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from processes import ROOT
from scenes import GREEN, RED, centre, picture

import vitrail as v
from vitrail import App, MeshRenderer, Name, Transform, World, load_model, load_scene, save_scene


@dataclass
class Loot:
    what: object = None


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


def loaded(world, path):
    """Gives what the load reported."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        load_scene(world, path)
    return " ".join(str(each.message) for each in caught)


def without_outlines(path):
    tree = json.loads(path.read_bytes())
    path.write_text(
        json.dumps({name: each for name, each in tree.items() if name not in ("models", "world")})
    )


def export(path, nodes):
    """Each node is a name, the number of its parent, its x, and a size and a redness for each part."""
    file = Gltf()
    for number, (name, parent, x, parts) in enumerate(nodes):
        squares = [
            file.square(
                {"POSITION": file.accessor(SQUARE * size)},
                material=file.unlit((red, 0, 0, 1), name=f"red {red}"),
            )
            for size, red in parts
        ]
        place = {"name": name, "translation": [x, 1, 0]}
        file.show(*squares, **place) if squares else file.add("nodes", **place)
        if parent is not None:
            file.json["nodes"][parent].setdefault("children", []).append(number)
    file.json["asset"]["generator"] = "x" * (4 + (path.stat().st_size if path.exists() else 0))
    return file.save(path)


def tree(world, entity):
    """All that a copy shows, in no order."""
    held = [world.get(entity, Name).value] * bool(world.parent(entity))
    held.append(np.round(world.get(entity, Transform).position, 4).tolist())
    if world.has(entity, MeshRenderer):
        held += [world.get(entity, MeshRenderer).mesh.positions.tolist(), repr(world.get(entity, v.Material))]
    if world.has(entity, v.Skin):
        held += [world.get(each, Name).value for each in world.get(entity, v.Skin).joints]
        held.append(world.get(entity, v.Skin).inverse_binds.tolist())
    return repr([held, sorted(tree(world, each) for each in world.children(entity))])


def assert_is_as_new(world, root, file):
    fresh = World()
    assert tree(world, root) == tree(fresh, load_model(file).spawn(fresh))


@st.composite
def models(draw):
    names = draw(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=5, unique=True))
    parts = st.lists(st.tuples(st.integers(1, 3), st.sampled_from([0, 0.5, 1])), max_size=3)
    return [
        (name, draw(st.sampled_from([None, *range(number)])), draw(st.integers(0, 2)), draw(parts))
        for number, name in enumerate(names)
    ]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(models(), models())
def test_an_untouched_copy_of_any_model_becomes_a_copy_of_any_other(path, before, after):
    file = export(path.with_name("thing.gltf"), before)
    root = load_model(file).spawn(world := World())
    save_scene(world, path)
    export(file, after)

    loaded(other := World(), path)

    assert_is_as_new(other, root, file)


CHEST = [("box", None, 0, [(1, 0)]), ("lid", 0, 1, [(2, 0), (3, 1)]), ("lock", 0, 2, [(4, 0)])]


def test_what_the_game_did_to_a_copy_is_kept(world, path):
    file = export(path.with_name("chest.gltf"), [*CHEST, ("gem", 0, 3, [(5, 0)])])
    load_model(file).spawn(world, color="gold")
    lid, lock, gold = world.find("lid"), world.find("lock"), v.Material.pbr(metallic=1)
    world.get(lid, Transform).rotation = v.Quat.euler(80)
    world.add(world.find("box"), gold)
    world.add(lock, Loot(lid))
    world.despawn(world.find("gem"))
    save_scene(world, path)
    export(
        file, [CHEST[0], ("cover", 0, 7, [(3, 1), (2, 0)]), ("gem", 0, 3, [(5, 0)]), ("leg", 0, 4, [(6, 0)])]
    )

    report = loaded(other := World(), path)

    assert "'lid' is now 'cover'" in report and "'lock' is gone" in report
    assert other.get(lock, Loot).what == other.find("cover") and not other.has(lock, MeshRenderer)
    assert other.get(lid, Transform).x == 7 and other.get(lid, Transform).rotation.to_euler()[
        0
    ] == pytest.approx(80)
    assert other.get(other.find("box"), v.Material) == gold
    assert (
        other.get(other.find("leg"), MeshRenderer).color == world.get(other.find("box"), MeshRenderer).color
    )
    assert "gem" not in [name.value for _, (name,) in other.query(Name)]


@pytest.mark.parametrize("has_outlines", [True, False])
@pytest.mark.parametrize("more", [[], [{"name": "moss"}]])
def test_a_model_of_one_mesh_is_renamed_and_may_grow_a_tree(world, path, has_outlines, more):
    def rock(*nodes):
        file = Gltf()
        for node in nodes:
            file.show(file.square(), **node)
        return file.save(path.with_name("rock.glb"))

    root = load_model(rock({"name": "rock"})).spawn(world, Loot())
    save_scene(world, path)
    has_outlines or without_outlines(path)
    file = rock({"name": "great boulder"}, *more)

    loaded(other := World(), path)

    assert_is_as_new(other, root, file)


def test_properties_follow_the_file(world, path):
    def door(key):
        file = Gltf()
        file.show(file.square(), name="door", translation=[1, 0, 0], extras={"key": key})
        return file.save(path.with_name("door.glb"))

    load_model(door("red")).spawn(world)
    save_scene(world, path)
    door("ultramarine")

    load_scene(world, path, replace=True)

    assert world.get(world.find("door"), v.Properties)["key"] == "ultramarine"


def export_lamps(path, *intensities):
    file = Gltf()
    lights = [{"type": "point", "intensity": each} for each in intensities]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    for number in range(len(lights)):
        file.add("nodes", name=f"lamp {number}", extensions={"KHR_lights_punctual": {"light": number}})
    file.json["asset"]["generator"] = "x" * (4 + (path.stat().st_size if path.exists() else 0))
    return file.save(path)


def test_lights_follow_the_file_unless_the_game_changed_them_or_left_them_out(world, path):
    model = load_model(file := export_lamps(path.with_name("lamps.gltf"), 1, 1))
    lit, dark = model.spawn(world), model.spawn(world, lights=False)
    usual = world.get(world.find("lamp 0", within=lit), v.Light).intensity
    world.get(world.find("lamp 1", within=lit), v.Light).intensity = 7 * usual
    save_scene(world, path)
    export_lamps(file, 2, 2, 3)

    load_scene(world, path, replace=True)

    intensities = [world.get(each, v.Light).intensity / usual for each in world.children(lit)]
    assert intensities == pytest.approx([2, 7, 3])
    assert [world.has(each, v.Light) for each in world.children(dark)] == [False] * 3


def test_a_morph_target_that_the_game_left_alone_follows_the_file(world, path):
    model = load_model(file := character().save(path.with_name("hero.glb")))
    left, changed = (world.find("body", within=model.spawn(world)) for _ in range(2))
    world.get(changed, v.Morph)["wide"] = 0.75
    save_scene(world, path)
    (new := character()).json["meshes"][0]["weights"] = [0.125]
    new.save(file)

    load_scene(world, path, replace=True)

    assert [world.get(each, v.Morph)["wide"] for each in (left, changed)] == [0.125, 0.75]


def test_a_scene_whose_every_picture_is_gone_is_drawn(offscreen_app, path):
    (file := path.with_name("all.png")).write_bytes(image_bytes(np.zeros((8, 16, 3))))
    picture, world = v.Texture.load(file), World()
    sheet, maps = v.Atlas(picture, grid=(2, 1)), {"texture": picture, "normal_map": picture}
    world.resources.add(v.Environment(panorama=picture))
    world.resources.add(v.Theme(panel_skin=v.NineSlice(sheet, 2, frame=1)))
    world.spawn(Transform((0, 0, 5)), v.Camera(clear="skybox"), v.UI(v.Panel(v.Picture(sheet, frame=1))))
    world.spawn(Transform(), MeshRenderer(v.Mesh.cube()), v.Material.pbr(**maps))
    world.spawn(Transform(), v.TileLayer(sheet, [[0, 1]]))
    world.spawn(Transform(), v.Terrain(np.zeros((2, 2)), 1, textures=[picture]))
    save_scene(world, path)
    file.unlink()

    assert "all.png" in loaded(offscreen_app.world, path)
    offscreen_app.step()
    assert len(offscreen_app.world) == 4


def test_a_collider_made_of_a_model_follows_it(app, path):
    model = load_model(file := export(path.with_name("wall.gltf"), CHEST[:1]))
    model.spawn(world := World(), v.Collider.mesh(model, friction=0.1))
    save_scene(world, path)
    export(file, [("box", None, 9, [(1, 0)])])

    assert not loaded(app.world, path)
    assert [bool(v.raycast(app.world, (x, 1, 5), (0, 0, -1))) for x in (0.1, 9.1)] == [False, True]


@pytest.mark.parametrize("has_outlines", [True, False])
@pytest.mark.parametrize("change", ["renamed", "joints", "clips", "morph"])
def test_a_character_goes_on_after_its_export_changes(app, path, change, has_outlines):
    file = character().save(path.with_name("hero.glb"))
    hero = load_model(file).spawn(app.world)
    app.world.get(hero, v.Animator).play("lean").layer("top", mask="head").play("swell")
    save_scene(app.world, path)
    has_outlines or without_outlines(path)
    new = character()
    if change == "renamed":
        new.json["nodes"][1]["name"], new.json["nodes"][2]["name"] = "top of the neck", "torso"
    elif change == "joints":
        new.json["nodes"][1]["children"] = [new.add("nodes", name="jaw")]
        new.json["skins"][0] = {"joints": [1, 5, 0]}
    elif change == "clips":
        del new.json["animations"][1]
        new.animate("wave about", 0, "scale", [0, 1], [(1, 1, 1), (2, 2, 2)])
    else:
        new.json["meshes"][0]["extras"] = {"targetNames": ["very broad"]}
    new.save(file)

    with App(backend="none") as other:
        other.world.spawn(Transform((0, 0, 9)), v.Camera())
        report, hero = loaded(other.world, path), other.world.find("hero.glb")
        assert_is_as_new(other.world, hero, file)
        other.step(30)
        head = other.world.find(new.json["nodes"][1]["name"])
        assert other.world.get(head, Transform).x == pytest.approx(1)
        assert {"renamed": "'body' is now 'torso'", "joints": "", "clips": "swell is gone"}.get(
            change, "'wide'"
        ) in report
        if change == "clips" and has_outlines:
            other.world.get(hero, v.Animator).play("wave about")


def test_a_renamed_clip_plays_on(app, path):
    hero = load_model(file := character().save(path.with_name("hero.glb"))).spawn(app.world)
    app.world.get(hero, v.Animator).play("lean", time=0.25)
    save_scene(app.world, path)
    (new := character()).json["animations"][0]["name"] = "bow to the side"
    new.save(file)

    report = loaded(other := World(), path)

    assert "'lean' is now 'bow to the side'" in report
    assert (other.get(hero, v.Animator).clip, other.get(hero, v.Animator).time) == ("bow to the side", 0.25)


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"#include <no>")]
)
def test_files_that_are_away_for_one_session_cost_the_save_nothing(world, path, damage):
    folder = path.parent
    (folder / "sheet.png").write_bytes(image_bytes(np.zeros((8, 8, 3))))
    model, sheet = load_model(character().save(folder / "hero.glb")), v.Texture.load(folder / "sheet.png")
    hero = model.spawn(world, Loot(model))
    world.get(hero, v.Animator).blend({"lean": 0, "swell": 1}, 0.5)
    coin = world.spawn(Transform(), v.Sprite(v.Atlas(sheet, grid=(4, 2)), frame=7))
    world.spawn(Transform((0, 0, 9)), v.Camera())
    save_scene(world, path)
    files = {each: each.read_bytes() for each in (folder / "hero.glb", folder / "sheet.png")}
    for each in files:
        damage(each)

    with App(backend="none") as app:
        report = loaded(app.world, path)
        app.step(2)
        save_scene(app.world, path)
    for each, data in files.items():
        each.write_bytes(data)

    other = World()
    assert "hero.glb" in report and "sheet.png" in report and not loaded(other, path)
    assert_is_as_new(other, hero, folder / "hero.glb")
    assert (other.get(coin, v.Sprite).atlas.texture.size, other.get(coin, v.Sprite).frame) == ((8, 8), 7)


def test_a_missing_font_sound_or_shader_and_a_shrunken_sheet_are_reported(app, path):
    def file(name):
        return {"file": {"$file": name}}

    atlas = {
        "$Atlas": {
            "texture": {"$Texture": file(str(ROOT / "tests/stored/tile.png"))},
            "frames": [[90, 0, 9, 9]],
        }
    }
    components = {
        "Transform": {},
        "Sprite": {"atlas": atlas},
        "WorldLabel": {"text": "Hi", "font": {"$file": "runes.ttf"}},
        "Loot": {"what": {"$Sound": file("ping.wav")}},
        "Material": {
            "shading": "unlit",
            "color": "red",
            "shader": {"$Shader": file("glow.glsl")},
            "params": {"k": 1},
        },
    }
    entities = [{"id": 1, "components": components}]
    path.write_text(
        json.dumps(
            {"format": "vitrail-scene", "version": 1, "types": {"Loot": __name__}, "entities": entities}
        )
    )

    report = loaded(app.world, path)
    app.world.audio.play(app.world.get(1, Loot).what)
    app.step()

    assert all(name in report for name in ("tile.png", "runes.ttf", "ping.wav", "glow.glsl"))
    assert app.world.get(1, v.Material).shader is None


TINT = "uniform float green; void surface(inout Surface s) { s.color.g = green; }"
FADE = "uniform float by; vec4 effect(vec2 uv) { return texture(source, uv) * vec4(by, 1.0, 1.0, 1.0); }"


def save_shaded(path):
    """Green if both shaders work, and red if neither does."""
    tint, fade = path.with_name("tint.glsl"), path.with_name("fade.glsl")
    tint.write_text(TINT)
    fade.write_text(FADE)
    world = World()
    world.spawn(Transform((0, 0, 3)), v.Camera(effects=[v.CustomEffect(v.Shader.load(fade), {"by": 0})]))
    material = v.Material.unlit("#ff0000", shader=v.Shader.load(tint), params={"green": 1}, keywords={"A"})
    world.spawn(Transform(), MeshRenderer(v.Mesh.cube()), material)
    world.spawn(Transform((9, 0, 0)), MeshRenderer(v.Mesh.cube()), v.Material.unlit("#ff0000"))
    save_scene(world, path)
    return tint, fade


def test_shaders_that_are_away_for_one_session_cost_the_save_nothing(offscreen_app, path):
    files = {each: each.read_text() for each in save_shaded(path)}
    before = path.read_bytes()
    for each in files:
        each.unlink()

    assert "tint.glsl" in loaded(offscreen_app.world, path) and centre(picture(offscreen_app)) == RED
    save_scene(offscreen_app.world, path)
    for each, text in files.items():
        each.write_text(text)
    load_scene(offscreen_app.world, path, replace=True)

    assert json.loads(path.read_bytes())["assets"] == json.loads(before)["assets"]
    assert centre(picture(offscreen_app)) == GREEN


@pytest.mark.parametrize("text", ["vec4 effect(vec2 uv) { return texture(source, uv); }", TINT])
def test_an_effect_whose_shader_has_changed_is_loaded(offscreen_app, path, text):
    save_shaded(path)[1].write_text(text)

    assert "a CustomEffect no longer suits" in loaded(offscreen_app.world, path)
    assert centre(picture(offscreen_app)) == (255, 255, 0)


def test_a_font_that_is_away_for_one_session_costs_the_save_nothing(offscreen_app, path):
    world, data = offscreen_app.world, Path(font_roboto.font_files["RobotoThinItalic"]).read_bytes()
    (font := path.with_name("runes.ttf")).write_bytes(data)
    world.resources.add(v.Theme(font=font))
    world.spawn(Transform((0, 0, 3)), v.Camera(), v.UI(v.Label(v.Span("Span", font=font))))
    world.spawn(Transform(), v.WorldLabel("Label", font=font), v.Text("Text", font=[font, font]))
    save_scene(world, path)
    before = picture(offscreen_app)
    font.unlink()

    with pytest.warns(v.VitrailWarning, match="runes.ttf"):
        load_scene(world, path, replace=True)
    assert not np.array_equal(picture(offscreen_app), before)
    save_scene(world, path)
    font.write_bytes(data)
    load_scene(world, path, replace=True)

    assert np.array_equal(picture(offscreen_app), before)
