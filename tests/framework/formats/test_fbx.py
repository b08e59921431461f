import os
import struct
from pathlib import Path

import numpy as np
import pytest
from fbx import arm, fbx, properties, scene
from gltf import image_bytes
from scenes import BLUE, RED, picture

from vitrail import (
    Animator,
    AssetError,
    Camera,
    Environment,
    MeshRenderer,
    Morph,
    Skin,
    Transform,
    Visibility,
    VitrailWarning,
    load_model,
)

SAMPLES = Path(os.environ.get("VITRAIL_SAMPLES", "")).absolute() / "fbx"


@pytest.fixture
def load(tmp_path):
    def loaded(data, name="a.fbx"):
        (tmp_path / name).write_bytes(data)
        return load_model(tmp_path / name)

    return loaded


def vertices(world):
    found = []
    for entity, (place, renderer) in world.query(Transform, MeshRenderer):
        mesh, matrices = renderer.mesh.geometry, place.world_matrix[None]
        if world.has(entity, Skin):
            skin = world.get(entity, Skin)
            joints = (
                np.array([world.get(each, Transform).world_matrix for each in skin.joints])
                @ skin.inverse_binds
            )
            matrices = (joints[mesh.joints.astype(int)] * mesh.weights[:, :, None, None]).sum(axis=1)
        found.append((matrices[:, :3, :3] @ mesh.positions[:, :, None])[..., 0] + matrices[:, :3, 3])
    return np.concatenate(found)


@pytest.mark.parametrize("version", [7400, 7700])
def test_a_skinned_mesh_plays_its_take_in_metres_and_an_empty_take_is_skipped(app, load, version):
    model = load(arm(version=version))
    app.world.get(model.spawn(app.world), Animator).play("swing", time=0.5, speed=0)

    app.step()

    assert [each.name for each in model.clips] == ["swing"]
    assert sorted(vertices(app.world)[:, 1]) == pytest.approx([0, 0, 1.5, 1.5])
    assert [morph.names for _, (morph,) in app.world.query(Morph)] == [("wide",)]


def test_axes_and_units_are_converted(load):
    model = load(arm(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54))

    assert model.bounds == pytest.approx(np.array([(0, 0, -2.54), (2.54, 0, 0)]))


def test_a_pivot_and_a_pre_rotation_place_a_node(app, load):
    turned = properties(PreRotation=(0, 0, 45), Lcl_Rotation=(0, 0, 45), RotationPivot=(100, 0, 0))
    root = load(scene([("Model", [1, "Door", "Null"], turned)], [(1, 0)])).spawn(app.world)

    assert app.world.get(app.world.find("Door", root), Transform).world_position == pytest.approx(
        (1, -1, 0), abs=1e-6
    )


def test_a_mixamo_clip_is_named_after_its_file_and_plays_on_another_files_skeleton(app, load):
    root, clips = load(arm()).spawn(app.world), load(arm("mixamo.com"), "Jump.fbx").clips
    app.world.add(root, Animator(clips).play("Jump", time=0.25, speed=0))

    app.step()

    assert vertices(app.world)[:, 1].max() == pytest.approx(1.25)


def test_an_embedded_texture_is_the_right_way_up(offscreen_app, load):
    world = offscreen_app.world
    load(arm(picture=image_bytes([[RED]] * 8 + [[BLUE]] * 8))).spawn(world)
    world.resources[Environment].ambient = 1
    world.spawn(Transform((0.5, 0.5, 1)), Camera.orthographic(1))

    pixels = picture(offscreen_app)

    rows, columns = pixels.shape[:2]
    assert [tuple(pixels[rows * share // 4, columns // 2, :3]) for share in (1, 3)] == [RED, BLUE]


BOMB = fbx(
    ("Objects", [], ("Model", [1, "", "Mesh"]), ("Geometry", [2, "", "Mesh"], ("Vertices", [np.zeros(777)]))),
    ("Connections", [], ("C", ["OO", 2, 1])),
)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"; FBX 7.4.0 project file\n" * 9, "text FBX file.*Export it as binary"),
        (fbx(version=6100), "old FBX version 6.1"),
        (b"PNG", "not an FBX file"),
        (arm()[:900], "cut short"),
        (BOMB.replace(struct.pack("<I", 777), struct.pack("<I", 2**32 - 1)), "limit"),
        (BOMB.replace(struct.pack("<I", 777), struct.pack("<I", 3)), "not as long as it says"),
        (scene([("Model", [1, "a", ""]), ("Model", [2, "b", ""])], [(1, 2), (2, 1)]), "its own ancestor"),
    ],
    ids=["text", "old", "empty", "cut", "huge", "longer", "loop"],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, data, cause):
    with pytest.raises(AssetError, match=f"a.fbx.*{cause}"):
        load(data)


Z_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="VITRAIL_SAMPLES has no folder fbx.")
@pytest.mark.parametrize(
    ("name", "reference", "take", "seconds", "to_metres"),
    [
        (
            "../fbx-more/casegen_rotation_space_7500_binary",
            "../fbx-more/casegen_rotation_space",
            None,
            0,
            0.01,
        ),
        ("maya_pivots_7500_binary", "maya_pivots", None, 0, 0.01),
        ("maya_rotation_order_7500_binary", "maya_rotation_order", None, 0, 0.01),
        ("max_geometry_transform_7700_binary", "max_geometry_transform", None, 0, Z_UP * 0.0254),
        ("max_transformed_skin_7500_binary", "max_transformed_skin_5", "", 5 / 30, Z_UP * 0.01),
        ("max_transformed_skin_7500_binary", "max_transformed_skin_15", "", 15 / 30, Z_UP * 0.01),
        ("maya_kenney_character_7700_binary", "maya_kenney_character_4", "", 4 / 24, 0.01),
        ("maya_kenney_character_7700_binary", "maya_kenney_character_9", "", 9 / 24, 0.01),
        ("blender_279_sausage_7400_binary", "blender_279_sausage_spin_15", "Spin", 15 / 24, 1),
        ("blender_279_sausage_7400_binary", "blender_279_sausage_wiggle_20", "Wiggle", 19 / 24, 1),
    ],
)
def test_public_files_match_what_their_own_programs_exported(app, name, reference, take, seconds, to_metres):
    model = load_model(SAMPLES / f"{name}.fbx")
    root = model.spawn(app.world)
    if take is not None:
        clip = next(each for each in model.clips if take in each.name)
        app.world.get(root, Animator).play(clip.name, time=seconds, speed=0, loop=False)
    app.step()

    lines = (SAMPLES / f"{reference}.obj").read_text("utf-8").splitlines()
    expected = np.dot(
        to_metres, np.array([each.split()[1:4] for each in lines if each[:2] == "v "], float).T
    ).T
    distances = np.linalg.norm(vertices(app.world)[:, None] - expected, axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-4 * np.ptp(expected)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="VITRAIL_SAMPLES has no folder fbx.")
def test_a_public_file_with_audio_opens_and_a_hidden_cube_is_hidden(world):
    with pytest.warns(VitrailWarning, match="audio"):
        load_model(SAMPLES / "../fbx-more/maya_audio_7500_binary.fbx")
    load_model(SAMPLES / "../fbx-more/maya_cube_hidden_7500_binary.fbx").spawn(world)

    assert [each.visible for _, (each, _) in world.query(Visibility, MeshRenderer)] == [False]
