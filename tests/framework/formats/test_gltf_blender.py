"""Levels as Blender exports them."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from gltf import Gltf
from hypothesis import given, settings
from hypothesis import strategies as st

from vitrail import (
    App,
    AssetError,
    Light,
    MeshRenderer,
    Name,
    Properties,
    Visibility,
    World,
    load_model,
    load_scene,
    save_scene,
)

LEVEL = Path(os.environ.get("VITRAIL_SAMPLES", "")).absolute() / "blender/StartLevel.glb"
BLENDER = "Khronos glTF Blender I/O v4.2.60"
SLID = float(np.float32(37.61829))  # what a slider leaves


def lit(world, path, generator, lights):
    file = Gltf()
    file.json["asset"]["generator"] = generator
    listed = [{"type": kind, "intensity": intensity} for kind, intensity in lights]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": listed}}
    for number in range(len(lights)):
        file.add("nodes", name=str(number), extensions={"KHR_lights_punctual": {"light": number}})
    load_model(file.save(path / "level.glb")).spawn(world)
    return [world.get(world.find(str(number)), Light).intensity for number in range(len(lights))]


@pytest.mark.parametrize("factor", [683, 1], ids=["standard", "unitless"])
@pytest.mark.parametrize(
    "lamps",
    [
        [("directional", 1)],
        [("directional", 0.02)],
        [("directional", 50)],
        [("point", 0.5)],
        [("point", 50_000)],
        [("spot", SLID)],
        [("point", 100 * 2**0.3)],  # with an exposure
        [("directional", 3), ("point", 0), ("spot", 1000)],
    ],
)
def test_lights_are_as_bright_as_in_blender_in_either_mode(world, tmp_path, lamps, factor):
    watts = [(kind, each if kind == "directional" else each / (4 * math.pi)) for kind, each in lamps]

    found = lit(world, tmp_path, BLENDER, [(kind, each * factor) for kind, each in watts])

    assert found == pytest.approx([each / math.pi for _, each in watts], rel=1e-5)


@pytest.mark.parametrize(
    ("generator", "intensity", "wanted"),
    [
        ("Khronos glTF Blender I/O v1.8.19", 1000, 1000 / (4 * math.pi)),
        ("glTF-Transform v4.1", 54351.41306588226, 1000 / (4 * math.pi)),
        ("Another program", 5000, 5000),
    ],
)
def test_old_optimised_and_other_files_have_their_own_units(world, tmp_path, generator, intensity, wanted):
    assert lit(world, tmp_path, generator, [("point", intensity)]) == pytest.approx([wanted / math.pi])


def test_custom_properties_are_kept_shared_safely_and_saved(app, tmp_path):
    file, own = Gltf(), {"key": "brass", "hinges": [1, 2], "$type": {"deep": None}, "wood": "oak"}
    file.show(
        file.square(material=file.unlit(extras={"wood": "ash", "step": "creak"})), name="door", extras=own
    )
    file.add("scenes", nodes=[0, file.add("nodes", name="bare")], extras={"music": "calm"})
    model = load_model(file.save(tmp_path / "level.glb"))
    root = model.spawn(app.world)
    app.world.get(app.world.find("door"), Properties)["hinges"].append(3)
    app.step()
    checkpoint = app.world.checkpoint()
    app.world.restore(checkpoint)
    save_scene(app.world, tmp_path / "save.json")

    with App(backend="none") as fresh:
        load_scene(fresh.world, tmp_path / "save.json")
        assert fresh.world.get(fresh.world.find("door"), Properties) == own | {"step": "creak"}
    assert app.world.get(root, Properties) == {"music": "calm"}
    assert not app.world.has(app.world.find("bare"), Properties)


def test_a_model_of_one_mesh_has_its_properties_on_its_one_entity(world, tmp_path):
    (file := Gltf()).show(file.square(), extras={"mass": 3})

    root = load_model(file.save(tmp_path / "rock.glb")).spawn(world)

    assert world.has(root, MeshRenderer) and world.get(root, Properties)["mass"] == 3


def test_properties_that_nest_without_end_are_refused(tmp_path):
    deep = []
    for _ in range(50):
        deep = [deep]
    (file := Gltf()).add("nodes", extras={"deep": deep})

    with pytest.raises(AssetError, match="levels in a custom property, and the limit is 16"):
        load_model(file.save(tmp_path / "deep.glb"))


def test_properties_that_many_nodes_share_are_counted_for_each(tmp_path):
    mesh = (file := Gltf()).square(material=file.unlit(extras={"heights": [0] * 100_000}))
    for _ in range(5000):
        file.show(mesh)

    with pytest.raises(AssetError, match="values in custom properties, and the limit is 2,000,000"):
        load_model(file.save(tmp_path / "many.glb"))


PLAIN = (
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(-1e300, 1e300) | st.text(max_size=3)
)
KEYS = st.sampled_from(["a", "", "$type", "$ref", "type", "values", "entity", "é"])
EXTRAS = st.recursive(PLAIN, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)


@settings(max_examples=30)
@given(st.dictionaries(KEYS, EXTRAS, min_size=1))
def test_any_properties_come_back_from_a_file_and_from_a_save(tmp_path_factory, extras):
    folder, world, fresh = tmp_path_factory.mktemp("extras"), World(), World()
    (file := Gltf()).add("nodes", name="door", extras=extras)
    load_model(file.save(folder / "a.glb")).spawn(world)
    world.spawn(Name("copy"), world.get(world.find("door"), Properties))

    save_scene(world, folder / "save.json")
    load_scene(fresh, folder / "save.json")

    assert [fresh.get(fresh.find(each), Properties) for each in ("door", "copy")] == [extras] * 2


def test_a_hidden_node_stays_hidden(world, tmp_path):
    (file := Gltf()).show(file.square(), name="ghost", extensions={"KHR_node_visibility": {"visible": False}})

    load_model(file.save(tmp_path / "a.glb")).spawn(world)

    assert not world.get(world.find("ghost"), Visibility).visible


@pytest.mark.skipif(not LEVEL.exists(), reason="VITRAIL_SAMPLES has no folder blender.")
def test_a_public_level_has_its_sun_and_its_properties(world):
    load_model(LEVEL).spawn(world)

    assert world.get(world.find("Light"), Light).intensity == pytest.approx(2 / math.pi)
    assert world.get(world.find("Ground"), Properties) == {"Collider": "Mesh"}
