"""FBX takes of several layers, and what else a node may say of itself."""

import numpy as np
import pytest
from fbx import SECOND, properties, scene
from hypothesis import given, settings
from hypothesis import strategies as st

from vitrail import (
    Animator,
    AssetError,
    Properties,
    Quat,
    Transform,
    Visibility,
    VitrailWarning,
    World,
    load_model,
    save_scene,
)
from vitrail.framework.formats.fbx.transforms import euler_angles, euler_turn


@pytest.fixture
def spawn(app, tmp_path):
    def spawn(*records, objects=(), links=()):
        (tmp_path / "a.fbx").write_bytes(scene([("Model", [1, "Box", "Null"], *records), *objects], links))
        return load_model(tmp_path / "a.fbx").spawn(app.world), app.world.find("Box")

    return spawn


def take(name, *layers):
    """Each layer is its options, an axis and the value that it reaches, from 0, after a second."""
    objects, links = [("AnimationStack", [2, "go", ""])], []
    for number, (options, axis, value) in enumerate(layers, 1):
        layer, node, curve = 10 * number, 10 * number + 1, 10 * number + 2
        keys = ("KeyTime", [np.int64([0, SECOND])]), ("KeyValueFloat", [np.float32([0, value])])
        objects += [("AnimationLayer", [layer, "", ""], properties(**options))]
        objects += [("AnimationCurveNode", [node, "", ""]), ("AnimationCurve", [curve, "", ""], *keys)]
        links += [(layer, 2), (node, layer), (node, 1, name), (curve, node, f"d|{axis}")]
    return {"objects": objects, "links": links}


@pytest.fixture
def ended(app, spawn):
    def ended(name, *layers):
        root, box = spawn(**take(name, *layers))
        app.world.get(root, Animator).play("go", time=1, speed=0, loop=False)
        app.step()
        return app.world.get(box, Transform)

    return ended


@pytest.mark.parametrize(
    ("options", "metres"),
    [
        ({}, 4),
        ({"Weight": 50}, 2.5),
        ({"Mute": 1}, 1),
        ({"BlendMode": 1}, 3),
        ({"BlendMode": 2, "Weight": 25}, 1.5),
    ],
)
def test_a_layer_adds_to_the_first_or_takes_its_place(ended, options, metres):
    assert ended("Lcl Translation", ({}, "X", 100), (options, "X", 300)).position == pytest.approx(
        (metres, 0, 0)
    )


def test_a_solo_layer_silences_the_others(ended):
    moved = ended("Lcl Translation", ({}, "X", 100), ({}, "Y", 100), ({"Solo": 1}, "Z", 100))

    assert moved.position == pytest.approx((1, 0, 1))


@pytest.mark.parametrize(("mode", "size"), [(0, 6), (1, 5)])
def test_layers_multiply_scales_or_add_them(ended, mode, size):
    grown = ended("Lcl Scaling", ({}, "X", 2), ({"ScaleAccumulationMode": mode}, "X", 3))

    assert grown.scale == pytest.approx((size, 1, 1))


@pytest.mark.parametrize(
    ("mode", "wanted"), [(0, Quat.euler(x=90) * Quat.euler(y=45)), (1, Quat.euler(y=45) * Quat.euler(x=90))]
)
def test_layers_turn_one_after_the_other_or_add_their_angles(ended, mode, wanted):
    turned = ended("Lcl Rotation", ({}, "X", 90), ({"RotationAccumulationMode": mode, "Weight": 50}, "Y", 90))

    assert abs(np.dot(turned.rotation, wanted)) == pytest.approx(1)


@given(st.tuples(*[st.sampled_from([0, 90, -90, 180, 17, -130])] * 3), st.permutations([0, 1, 2]))
def test_euler_angles_give_back_their_turn(angles, order):
    turn = np.array(euler_turn(np.array(angles, float)[:, None], order))

    assert abs((turn * euler_turn(euler_angles(turn, order), order)).sum()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("flags", "degrees"),
    [({"RotationActive": 1}, 75), ({"RotationActive": 0}, 30), ({"RotationSpaceForLimitOnly": 1}, 30)],
)
def test_a_pre_rotation_counts_only_while_it_is_active(world, spawn, flags, degrees):
    _, box = spawn(properties(PreRotation=(0, 0, 45), Lcl_Rotation=(0, 0, 30), **flags))

    assert world.get(box, Transform).rotation == pytest.approx(Quat.euler(z=degrees))


def test_a_hidden_node_stays_hidden(world, spawn):
    assert not world.get(spawn(properties(Visibility=0))[1], Visibility).visible


def test_the_artists_properties_are_kept_and_the_programs_are_not(world, spawn):
    listed = [
        ["key", "KString", "", "U", "brass"],
        ["locked", "Bool", "", "A+U", 1],
        ["weight", "Number", "", "A+U", 2.5, 0.0, 10.0],
        ["tint", "Color", "", "U", 1.0, 0.5, 0.0],
        ["kind", "Enum", "", "A+U", 1, "wood~iron"],
        ["UDP3DSMAX", "KString", "", "U", "hp = 5\r\nboss\r\n"],
        ["currentUVSet", "KString", "", "U", "map1"],
        ["InheritType", "enum", "", "", 1],
    ]

    _, box = spawn(("Properties70", [], *(("P", each) for each in listed)))

    wanted = {"key": "brass", "locked": True, "weight": 2.5, "tint": [1, 0.5, 0], "kind": "iron"}
    assert world.get(box, Properties) == wanted | {"hp": "5", "boss": ""}


NUMBERS = st.sampled_from([0.0, 1.0, 2.0, -1.0, 50.0, 1e-30, 1e30, np.inf, np.nan])
OPTIONS = "Weight", "Mute", "Solo", "BlendMode", "RotationAccumulationMode", "ScaleAccumulationMode"
LAYERS = st.tuples(st.dictionaries(st.sampled_from(OPTIONS), NUMBERS), st.sampled_from("XYZW"), NUMBERS)
CUSTOM = st.tuples(
    st.sampled_from(["a", "", "UDP3DSMAX"]),
    st.sampled_from(["Bool", "Enum", "Color", "KString", "Blob"]),
    st.lists(NUMBERS | st.sampled_from([1, "", "a~b", "x=1", b"\xff", np.zeros(2)]), max_size=3),
)


@pytest.mark.filterwarnings("ignore::vitrail.VitrailWarning")
@settings(max_examples=60)
@given(
    st.sampled_from(["Lcl Translation", "Lcl Rotation", "Lcl Scaling", "Visibility"]),
    st.lists(LAYERS, max_size=3),
    st.lists(CUSTOM, max_size=2),
)
def test_any_layers_and_properties_load_or_are_refused(tmp_path_factory, name, layers, custom):
    listed = "Properties70", [], *(("P", [key, kind, "", "U", *values]) for key, kind, values in custom)
    parts, path = take(name, *layers), tmp_path_factory.mktemp("layers") / "a.fbx"
    path.write_bytes(scene([("Model", [1, "Box", "Null"], listed), *parts["objects"]], parts["links"]))

    try:
        model = load_model(path)
    except AssetError as error:
        assert "a.fbx" in str(error)
    else:
        model.spawn(world := World())
        save_scene(world, path.with_suffix(".json"))
        assert all(np.isfinite(track.values).all() for clip in model.clips for track in clip.tracks)


def test_one_warning_names_all_that_is_left_out(spawn):
    parts = take("Visibility", ({}, "Visibility", 1))
    parts["objects"] += [("Audio", [5, "", "Clip"]), ("NodeAttribute", [6, "", "Light"])]

    with pytest.warns(VitrailWarning, match="audio; lights; the animation of Visibility") as said:
        spawn(**parts)

    assert len(said) == 1
