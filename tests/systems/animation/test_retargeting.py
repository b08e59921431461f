"""A motion from one file, on a character from another."""

import os
from pathlib import Path

import numpy as np
import pytest
from gltf import SQUARE, Gltf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vitrail import (
    Animator,
    App,
    Clip,
    Morph,
    Name,
    Quat,
    Track,
    Transform,
    Vec3,
    VitrailWarning,
    load_model,
    load_scene,
    save_scene,
)
from vitrail.framework.animation.joint_names import match_names
from vitrail.framework.animation.retargeting import Retargeting
from vitrail.framework.animation.skeleton import Bone, Skeleton

SAMPLES = Path(os.environ.get("VITRAIL_SAMPLES", "")).absolute()
# Each joint's parent, and where it is at rest.
BODY = {
    "Hips": (None, (0, 1, 0)),
    "Spine": ("Hips", (0, 1.3, 0)),
    "LeftArm": ("Spine", (0.2, 1.5, 0)),
    "LeftForeArm": ("LeftArm", (0.5, 1.5, 0)),
    "LeftHand": ("LeftForeArm", (0.8, 1.5, 0)),
    "LeftUpLeg": ("Hips", (0.1, 1, 0)),
    "LeftLeg": ("LeftUpLeg", (0.1, 0.5, 0)),
    "LeftFoot": ("LeftLeg", (0.1, 0, 0)),
    "RightUpLeg": ("Hips", (-0.1, 1, 0)),
}
# After a second, the hips have gone 2 m and sunk by 0.1, the thigh is level, and the forearm points up.
KICK = {"LeftUpLeg": Quat.euler(x=-90), "LeftLeg": Quat.euler(x=90), "LeftForeArm": Quat.euler(z=90)}
KICKED = {
    "Hips": (0, 0.9, 2),
    "LeftLeg": (0.1, 0.9, 2.5),
    "LeftFoot": (0.1, 0.4, 2.5),
    "LeftHand": (0.5, 1.7, 2),
}


def rig(name=str, axes=None, size=1, body=BODY, armature=None, kicks=False):
    """`axes` turns joints where they stand, and `armature` is the turn and the unit of a node above all."""
    file, (turn, unit), numbers = Gltf(), armature or (Quat(), 1), {}
    numbers[None] = file.add("nodes", name="Armature", rotation=[*turn], scale=[unit] * 3)
    turns = {None: turn} | {joint: (axes or {}).get(joint, Quat()) for joint in body}
    for joint, (parent, place) in body.items():
        way = (Vec3(*place) - Vec3(*(body[parent][1] if parent else (0, 0, 0)))) * size / unit
        back = turns[parent].inverse()
        numbers[joint] = file.add(
            "nodes", name=name(joint), translation=[*(back * way)], rotation=[*(back * turns[joint])]
        )
        file.json["nodes"][numbers[parent]].setdefault("children", []).append(numbers[joint])
    if kicks:
        for joint, bend in KICK.items():
            back = turns[body[joint][0]].inverse()
            keys = [[*(back * each * turns[joint])] for each in (Quat(), bend)]
            file.animate("", numbers[joint], "rotation", [0, 1], keys)
        keys = [[*(turn.inverse() * Vec3(*each) * size / unit)] for each in ((0, 1, 0), (0, 0.9, 2))]
        file.animate("", numbers["Hips"], "translation", [0, 1], keys)
        parts = file.json["animations"]
        channels = [each["channels"][0] | {"sampler": number} for number, each in enumerate(parts)]
        samplers = [each["samplers"][0] for each in parts]
        file.json["animations"] = [{"name": "kick", "channels": channels, "samplers": samplers}]
    return file


@pytest.fixture
def load(tmp_path):
    return lambda file: load_model(file.save(tmp_path / f"{len(list(tmp_path.iterdir()))}.glb"))


def kicked(app, hero, clips, name=str, **options):
    app.world.add(hero, Animator(clips, **options).play("kick", loop=False))
    app.step(61)
    return places(app.world, hero, name)


def places(world, hero, name=str):
    return np.array([world.get(world.find(name(each), hero), Transform).world_position for each in KICKED])


def expected(size=1):
    return pytest.approx(np.array([*KICKED.values()]) * size, abs=1e-3)


@pytest.mark.parametrize(
    "others",
    [
        "mixamorig1:Hips mixamorig1:LeftUpLeg mixamorig1:LeftLeg mixamorig1:RightForeArm",
        "mixamorigHips mixamorigLeftUpLeg mixamorigLeftLeg mixamorigRightForeArm",
        "mixamorig_Hips mixamorig_LeftUpLeg mixamorig_LeftLeg mixamorig_RightForeArm",
        "Hips LeftUpLeg LeftLeg RightForeArm",
        "Character1_Hips Character1_LeftUpLeg Character1_LeftLeg Character1_RightForeArm",
        "hips upperleg.l lowerleg.l lowerarm.r",
        "pelvis thigh_l calf_l lowerarm_r",
        "DEF-hips DEF-thigh.L DEF-shin.L DEF-forearm.R",
        "J_Bip_C_Hips J_Bip_L_UpperLeg J_Bip_L_LowerLeg J_Bip_R_LowerArm",
    ],
)
def test_joints_are_matched_as_a_person_would(others):
    names = [f"mixamorig:{each}" for each in ("Hips", "LeftUpLeg", "LeftLeg", "RightForeArm")]

    assert match_names(names, others.split()[::-1]) == dict(zip(names, others.split(), strict=True))


def test_an_exact_name_wins_and_a_doubtful_one_is_left_alone():
    assert match_names(["a:Hips", "Head"], ["Hips", "a:Hips", "a:Head", "b:Head"]) == {"a:Hips": "a:Hips"}


TURNS = st.builds(Quat.euler, *[st.sampled_from([0, 90, 180, -90, 33])] * 3)
AXES = st.fixed_dictionaries(dict.fromkeys(BODY, TURNS))
ARMATURES = st.tuples(TURNS, st.sampled_from([1, 0.01]))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(AXES, AXES, ARMATURES, ARMATURES, st.sampled_from([0.5, 1, 2]))
def test_a_kick_is_the_same_on_any_axes_units_and_size(load, own, theirs, above_own, above_theirs, size):
    clips = load(rig("mixamorig:{}".format, own, armature=above_own, kicks=True)).clips
    with App(backend="none") as app:
        hero = load(rig(str.lower, theirs, size, armature=above_theirs)).spawn(app.world)

        assert kicked(app, hero, clips, str.lower) == expected(size)


def test_the_stride_follows_the_legs_and_every_bone_keeps_its_length(app, load):
    stubby = {joint: (up, (x, y - 0.5 if y >= 1 else y / 2, z)) for joint, (up, (x, y, z)) in BODY.items()}

    found = kicked(app, load(rig(body=stubby)).spawn(app.world), load(rig(kicks=True)).clips)

    wanted = [(0, 0.45, 1), (0.1, 0.45, 1.25), (0.1, 0.2, 1.25), (0.5, 1.25, 1)]
    assert found == pytest.approx(np.array(wanted), abs=1e-3)


@pytest.mark.parametrize("has_the_same_axes", [True, False])
def test_arms_that_rest_in_an_a_are_lifted_to_the_motions_t(app, load, has_the_same_axes):
    drop, shoulder = Quat.euler(z=-45), Vec3(*BODY["LeftArm"][1])
    arm = {joint: BODY[joint] for joint in ("LeftForeArm", "LeftHand")}
    body = BODY | {joint: (up, shoulder + drop * (Vec3(*at) - shoulder)) for joint, (up, at) in arm.items()}
    axes = dict.fromkeys(["LeftArm", *arm], drop if has_the_same_axes else Quat.euler(y=90))
    source = rig(kicks=True)
    source.json["animations"][0]["channels"].append({"sampler": 4, "target": {"node": 3, "path": "rotation"}})
    still = {"input": source.accessor([0]), "output": source.accessor([[0, 0, 0, 1]])}
    source.json["animations"][0]["samplers"].append(still)

    assert kicked(app, load(rig(axes=axes, body=body)).spawn(app.world), load(source).clips) == expected()


def test_a_motion_that_was_exported_in_the_middle_of_a_pose_plays_as_it_was_made(app, load):
    source = rig(kicks=True)
    source.json["nodes"][1]["translation"], source.json["nodes"][6]["rotation"] = (
        [0, 0.9, 2],
        [*KICK["LeftUpLeg"]],
    )

    assert kicked(app, load(rig()).spawn(app.world), load(source).clips) == expected()


def test_a_character_that_faces_the_other_way_goes_its_own_way(app, load):
    body = {joint: (up, (-x, y, -z)) for joint, (up, (x, y, z)) in BODY.items()}

    found = kicked(app, load(rig(body=body)).spawn(app.world), load(rig(kicks=True)).clips)

    assert found * (-1, 1, -1) == expected()


@pytest.mark.parametrize("joint", ["mixamorig:Hips", "Hips"])
def test_root_motion_takes_either_name_and_the_characters_stride(app, load, joint):
    clips, hero = load(rig("mixamorig:{}".format, kicks=True)).clips, load(rig(size=2)).spawn(app.world)

    assert kicked(app, hero, clips, root_motion=joint) == expected(2)
    assert app.world.get(hero, Transform).position == pytest.approx((0, 0, 4), abs=1e-3)


def test_a_rig_made_in_code_and_a_marked_clip_go_on_after_a_load(app, load, tmp_path):
    world, flip = app.world, Quat.euler(x=180)
    joints = {None: world.spawn(Transform(), Name("hero"))}
    for joint, (up, at) in BODY.items():
        way = flip * (Vec3(*at) - Vec3(*BODY[up][1])) if up else at
        joints[joint] = world.spawn(Transform(way, Quat() if up else flip), Name(joint), parent=joints[up])
    clip = load(rig("a:{}".format, kicks=True)).clips[0].replace(marks={"hit": 0.5})
    world.add(joints[None], Animator([clip]).play("kick", loop=False))
    app.step(30)
    save_scene(world, tmp_path / "save.json")

    with App(backend="none") as fresh:
        load_scene(fresh.world, tmp_path / "save.json")
        fresh.step(31)

        assert places(fresh.world, fresh.world.find("hero")) == expected()


def test_characters_of_two_builds_share_one_list_of_clips(app, load):
    clips = [Clip("kick", load(rig(kicks=True)).clips[0].tracks)]
    heroes = {
        size: load(rig(size=size)).spawn(app.world, Animator(clips).play("kick", loop=False))
        for size in (1, 3)
    }

    app.step(61)

    assert [places(app.world, hero) for hero in heroes.values()] == [expected(size) for size in heroes]


def test_a_stepped_track_among_smooth_ones_holds_until_its_next_key(app, load):
    source = rig(kicks=True)
    source.json["animations"][0]["samplers"][3]["interpolation"] = "STEP"  # the hips' position
    hero = load(rig(size=2)).spawn(app.world, Animator(load(source).clips).play("kick", loop=False))

    app.step(55)
    assert places(app.world, hero)[0] == pytest.approx((0, 2, 0), abs=1e-3)
    app.step(6)
    assert places(app.world, hero) == expected(2)


def test_tracks_whose_keys_all_fall_apart_are_not_sampled_at_every_one():
    def chain(length):
        bones = (
            Bone(f"b{n}", n - 1 if n else None, (0, length, 0), (0, 0, 0, 1), (1, 1, 1)) for n in range(20)
        )
        return Skeleton(tuple(bones))

    times = np.arange(80_000).reshape(-1, 20).T / 1000
    tracks = [Track(f"b{n}", "rotation", own, [(0, 0, 0, 1)] * len(own)) for n, own in enumerate(times)]

    assert {len(each.times) for each in Retargeting(chain(1), chain(2)).tracks(tracks)} == {2**14}


ODD = st.sampled_from([0, 0, 1, 1, -1, 0.01, 1e-20, 1e15])
ODD_NAMES = st.permutations(["Hips", "pelvis", "LeftLeg", "LeftFoot", "foot.R", "a:Spine", "Spine", "_", "é"])


@st.composite
def odd_skeletons(draw):
    """Any tree, with joints that are flat, mirrored, huge or in one place."""
    bones = []
    for name in draw(ODD_NAMES)[: draw(st.integers(1, 9))]:
        parent = draw(st.sampled_from([*reversed(range(len(bones))), None]))
        bones.append(Bone(name, parent, *(draw(st.tuples(*[ODD] * size)) for size in (3, 4, 3))))
    return Skeleton(tuple(bones))


@settings(max_examples=60)
@given(odd_skeletons(), odd_skeletons(), st.lists(ODD, min_size=8, max_size=8))
def test_any_two_skeletons_give_finite_tracks_and_just_those_that_were_announced(source, target, numbers):
    keys = {"position": np.reshape(numbers[:6], (2, 3)), "scale": np.reshape(numbers[2:], (2, 3))}
    keys["rotation"] = [(0, 0, 0, 1), (0.6, 0, 0, 0.8)]
    tracks = [Track(bone.name, field, [0, 1], own) for bone in source.bones for field, own in keys.items()]
    fit = Retargeting(source, target)

    announced, made = fit.moved(tracks), fit.tracks(tracks)

    assert [(each.target, each.field) for each in made] == announced
    assert all(np.isfinite(each.values).all() for each in made)


def test_a_motion_that_fits_no_joint_is_reported(app, load):
    hero = load(rig(lambda joint: joint[::-1])).spawn(app.world)
    app.world.add(hero, Animator(load(rig(kicks=True)).clips).play("kick"))

    with pytest.warns(VitrailWarning, match="no entity has that Name"):
        app.step()


def test_morph_weights_go_by_name(app, load):
    def face(*names):
        file = Gltf()
        file.show(file.square(targets=[{"POSITION": file.accessor(SQUARE)} for _ in names]), name="face")
        file.json["meshes"][0]["extras"] = {"targetNames": names}
        file.animate("grin", 0, "weights", [0], [0.25 * (number + 1) for number in range(len(names))])
        return load(file)

    face("blink", "frown", "smile").spawn(app.world, Animator(face("smile", "blink").clips).play("grin"))
    app.step()

    morph = app.world.get(app.world.find("face"), Morph)
    assert [morph[each] for each in morph.names] == [0.5, 0, 0.25]


@pytest.mark.skipif(not (SAMPLES / "kaykit").is_dir(), reason="VITRAIL_SAMPLES has no folder kaykit.")
def test_a_public_characters_limbs_point_as_a_public_knights_do_in_his_walk(app):
    knight = load_model(SAMPLES / "kaykit/knight/Knight.glb")
    other = load_model(SAMPLES / "fbx/maya_kenney_character_7700_binary.fbx")
    one, two = (each.spawn(app.world, Animator(knight.clips).play("Walking_A")) for each in (knight, other))

    def ways(hero, names):
        joints = [
            app.world.get(app.world.find(each, hero), Transform).world_position for each in names.split()
        ]
        return np.array(
            [(end - start).normalized() for start, end in zip(joints[::2], joints[1::2], strict=True)]
        )

    for _ in range(5):
        app.step(11)
        own = ways(one, "upperleg.l lowerleg.l lowerleg.r foot.r upperarm.l lowerarm.l")
        assert ways(two, "LeftUpLeg LeftLeg RightLeg RightFoot LeftArm LeftForeArm") == pytest.approx(
            own, abs=0.01
        )
