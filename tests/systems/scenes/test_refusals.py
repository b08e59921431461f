import errno
import json
import os
import sys
import warnings
from dataclasses import dataclass

import pytest
from everything import Hunter, Tag
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from processes import ROOT

import vitrail as v
from vitrail import AssetError, Name, Transform, World, load_prefab, load_scene, save_scene

STORED = (ROOT / "tests/stored/scene-v1.json").read_text("utf-8")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.json"


def scene(*components, **top):
    entities = [{"id": number, "components": each} for number, each in enumerate(components, 1)]
    return json.dumps({"format": "vitrail-scene", "version": 1, "entities": entities} | top)


class Handle:
    def __init__(self):
        self.file = sys.stdout


@dataclass
class Brain:
    think: object


@pytest.mark.parametrize(
    ("component", "words"),
    [
        (Handle(), "entity 2's Handle: Handle is not a type that can be saved"),
        (Brain({"plan": [print]}), r"Brain.think.plan\[0\]: it is a function"),
        (Brain(Transform()), "Keep its Entity here"),
        (v.UI(v.Button("Go", print)), "UI.root.on_click: it is a function"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(world, path, component, words):
    world.spawn(Tag())
    world.spawn(component)
    path.write_text("old")

    with pytest.raises(AssetError, match=words):
        save_scene(world, path)

    assert path.read_text() == "old"


def test_a_prefab_cannot_point_outside_itself(world, path):
    with pytest.raises(AssetError, match=r"Hunter\.prey: it refers to entity 1"):
        save_scene(world, path, root=world.spawn(Hunter(world.spawn(Tag()))))


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_a_crash_leaves_the_old_file_whole(world, path, monkeypatch, failure):
    def fail(_):
        raise failure

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises((AssetError, KeyboardInterrupt)):
        save_scene(world, path)

    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not valid JSON"),
        ("[]", "not a vitrail scene"),
        (scene(version=3), "version 3, and this Vitrail reads up to 2"),
        (scene(entites=[]), "entites"),
        (scene({}, {"Transform": {"postion": [0, 0, 0]}}), "entity 2's Transform: .*Did you mean 'position'"),
        (scene({"Transform": {"position": "here"}}), "entity 1's Transform.*position"),
        (scene({"Transfrom": {}}), "Did you mean 'Transform'"),
        (
            scene({"Hunter": {"bag": {"keys": "two"}}}),
            r"Hunter.bag.keys: it must be a whole number, not 'two'",
        ),
        (scene({"Hunter": {"mood": "SAD"}}), "Hunter.mood.*CALM"),
        (scene({"Hunter": {"prey": {"$entity": 9}}}), "no entity has the id 9"),
        (scene({"Material": {"$asset": "gold"}}), "no asset 'gold'"),
        (scene({"Brain": {"think": {"$object": "list 1"}}}), "no object 'list 1'"),
        (scene({"Brain": {"$object": "list 1"}}, objects={"list 1": []}), "must be a Brain, not a list"),
        (scene({"Transform": {"position": {"$component": [1, "Transform"]}}}), "holds itself"),
        (
            STORED.replace(
                '"values": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]',
                '"values": [3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]',
            ),
            "Skin: it has 1 joints, and its mesh names 4",
        ),
        (scene({"Text": {"offset": [1e30, 0]}}), "Text.offset"),
        (scene(entities=[{"id": 1, "children": [2]}, {"id": 2, "children": [1]}]), "cycle"),
        (scene(entities=[{"id": 1}, {"id": 1}]), "two entities have the id 1"),
        (scene().replace('"version": 1', '"version": 1, "version": 1'), "'version' twice"),
        (scene({"Brain": {"think": "DEEP"}}).replace('"DEEP"', "[" * 200 + "]" * 200), "limit of 64"),
        ("[" * 100_000, "nested too deeply"),
        (scene({"Brain": {"think": {"$array": {"dtype": "int64", "shape": [2**40], "zlib": ""}}}}), "limit"),
        (scene({"Popen": {"args": "true"}}, types={"Popen": "subprocess"}), "no class 'Popen'"),
        (scene({"Handle": {}}), "no class 'Handle'"),
    ],
    ids=lambda each: each[-30:],
)
def test_a_bad_file_is_named_and_changes_nothing(world, path, text, words):
    path.write_text(text, "utf-8")
    world.spawn(Name("mine"))

    with pytest.raises(AssetError, match=f"level.json.*{words}"):
        load_scene(world, path)

    assert len(world) == 1


def test_loading_imports_nothing(world, path, monkeypatch):
    (path.parent / "trap.py").write_text("class Trap: pass")
    monkeypatch.syspath_prepend(path.parent)
    path.write_text(scene({"Trap": {}}, types={"Trap": "trap"}))

    with pytest.raises(AssetError, match="Import it before loading"):
        load_scene(world, path)

    assert "trap" not in sys.modules


def test_a_class_that_was_renamed_or_gained_a_field_loads(world, path):
    path.write_text(scene({"Stalker": {"mood": "ANGRY"}}))

    (entity,) = load_scene(world, path, types={"Stalker": Hunter})

    assert (world.get(entity, Hunter).mood.name, world.get(entity, Hunter).route) == ("ANGRY", [])


def test_a_prefab_has_one_root(path):
    path.write_text(scene({}, {}))

    with pytest.raises(AssetError, match="one root, and it has 2"):
        load_prefab(path)


def reversed_keys(text):
    return json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(pairs[::-1])), indent="\t")


@pytest.mark.parametrize(
    "data",
    [
        STORED.replace("\n", "\r\n").encode("utf-8-sig"),
        STORED.encode("utf-16"),
        reversed_keys(STORED).encode(),
    ],
    ids=["notepad", "powershell", "reordered and escaped"],
)
def test_a_file_saved_another_way_loads_the_same(tmp_path, path, data):
    results = []
    for content in (STORED.encode(), data):
        path.write_bytes(content)
        world = World()
        load_scene(world, path)
        save_scene(world, tmp_path / "again.json")
        saved = json.loads((tmp_path / "again.json").read_bytes())
        names = [
            (each["components"].get("Name"), each["components"].get("Transform"))
            for each in saved["entities"]
        ]
        results.append((names, len(saved["assets"]), saved["resources"]))

    assert results[0] == results[1]


def test_a_file_in_a_legacy_encoding_is_refused_by_line(world, path):
    path.write_bytes(scene({"Name": {"value": "CAFE"}}).replace("CAFE", "café").encode("cp1252"))

    with pytest.raises(AssetError, match="line 1 is not UTF-8"):
        load_scene(world, path)


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree[:20]):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=False))
def test_any_wrong_value_is_refused_or_gives_a_world_that_runs(path, random):
    tree = json.loads(STORED)
    holder, key = random.choice(list(places(tree)))
    holder[key] = random.choice(
        [None, -1, 0, 1e30, 2**70, "x", [], {}, [1], True, {"$entity": 1}, {"$float": "nan"}]
    )
    path.write_text(json.dumps(tree))

    with v.App(backend="none") as app, warnings.catch_warnings(action="ignore"):
        try:
            load_scene(app.world, path)
        except AssetError:
            assert len(app.world) == 0
        else:
            app.step(2)
