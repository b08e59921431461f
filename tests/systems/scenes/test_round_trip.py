import importlib
import json
import shutil
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NewType

import numpy as np
import pytest
from everything import Drift, Hunter, Mood, Score, Tag, fill, fill_as_first_stored
from gltf import character
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from processes import ROOT
from scenes import RED, centre, draws, flat_camera, picture, quad

import vitrail as v
from vitrail import App, Name, Transform, World, load_prefab, load_scene, save_scene
from vitrail.framework.reflection.registry import named_types


@dataclass
class Holder:
    value: Any = None


class Cell(NamedTuple):
    row: int
    who: v.Entity


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saves" / "level.json"


def reloaded(world, path, **options):
    save_scene(world, path, **options)
    other = App(backend="none").world
    other.spawn_many(Tag(), count=3)  # so that no id stays the same
    other.despawn_many([1, 2, 3])
    load_scene(other, path)
    return other


def assert_same_pixels(app, path):
    app.time.paused = True
    before = picture(app)
    save_scene(app.world, path, resources=[Score] * (Score in app.world.resources))
    with App(size=(320, 240), backend="offscreen", pipeline=app.pipeline) as other:
        other.time.paused = True
        load_scene(other.world, path)
        assert np.array_equal(picture(other), before)


def test_every_built_in_component_is_in_the_test_scene(world):
    fill(world)
    present = {kind.__name__ for held in world._storage.database.entities.values() for kind in held}
    in_components = {name for name in v.__all__ if ".components." in getattr(v, name).__module__}
    parts = (
        v.Widget,
        v.Canvas,
        v.NineSlice,
        v.PartSizes,
        v.Span,
        v.Style,
        v.UIEvent,
        v.Effect,
        v.CommandBuffer,
        v.Particles,
        v.TransformColumns,
        v.Environment,
        v.Theme,
        v.Screen,
        v.Hit,
        v.Ray,
    )
    events = v.ClipFinished, v.ClipEvent, v.CollisionEnter, v.CollisionExit, v.PlayerJoined, v.PlayerLeft

    assert {
        name for name in in_components - present if not issubclass(getattr(v, name), parts + events)
    } == set()


@pytest.mark.slow
def test_a_loaded_scene_renders_the_same_pixels(offscreen_app, path):
    fill(offscreen_app.world)
    offscreen_app.step(20)

    assert_same_pixels(offscreen_app, path)


@pytest.mark.parametrize("name", ["camera_stack", "cutouts", "effects", "pbr", "transparency", "crowd"])
def test_so_do_the_demos(offscreen_app, path, name):
    importlib.import_module(f"vitrail.demos.{name}").build(offscreen_app)
    offscreen_app.step()

    assert_same_pixels(offscreen_app, path)


def test_saving_what_was_loaded_gives_the_same_file(app, path):
    fill(app.world)
    app.step(20)
    other = reloaded(app.world, path, resources=Score)

    save_scene(other, path.with_name("again.json"), resources=Score)

    assert path.with_name("again.json").read_text("utf-8") == path.read_text("utf-8")


def assert_is_the_test_scene(world):
    ball, door, walker = map(world.find, ("café ball", "door", "walker"))
    assert world.get(walker, Hunter) == Hunter(ball, Mood.ANGRY, [v.Vec3(1, 2, 3)], {"ключ": 2})
    assert (world.get(walker, Drift).home, world.get(walker, Drift).speed) == (door, (0, 1, 0))
    assert world.get(world.find("spy"), v.FollowController).target == door
    assert world.children(walker) == [world.find("hat")]
    assert world.get(world.find("sail"), v.Skin).joints.tolist() == [world.find("mast")]
    assert world.get(ball, v.Material) is world.get(door, v.Material)
    assert (world.get(ball, v.RigidBody).velocity, world.has(ball, Tag)) == ((1, 0, 0), True)
    assert (world.resources[Score], world.resources[v.Environment].ambient) == (Score(7), 0.3)


def test_references_sharing_velocities_and_resources_survive(world, path):
    fill(world)

    assert_is_the_test_scene(reloaded(world, path, resources=Score))


def test_the_stored_file_of_version_1_opens_whole(offscreen_app):
    load_scene(offscreen_app.world, ROOT / "tests/stored/scene-v1.json")
    assert_is_the_test_scene(offscreen_app.world)

    with App(size=(320, 240), backend="offscreen") as fresh:
        fill_as_first_stored(fresh.world)
        fresh.step(10)
        offscreen_app.step(10)
        assert np.array_equal(picture(offscreen_app), picture(fresh))


def test_the_stored_file_of_version_2_opens_whole(world):
    load_scene(world, stored := ROOT / "tests/stored/save-v2.json", version=3)

    assert_is_the_test_scene(world)
    grass = world.children(world.find("meadow"))
    assert world.gather(grass, Transform.position).tolist() == [[x, 0, x % 7] for x in range(1000)]
    assert {world.get(each, Drift).home for each in grass} == {world.find("door")}
    assert world.get(grass[-1], v.Material).texture.name == "tile.png"
    info = v.read_save_info(stored)
    assert (info.name, info.version, info.picture.size) == ("The meadow", 3, (4, 2))


@pytest.mark.slow
def test_bodies_and_joints_carry_on_as_they_would_have(app, path):
    fill(app.world)
    app.step(20)
    save_scene(app.world, path)
    with App(backend="none") as other:
        load_scene(other.world, path)
        for each in (app, other):
            each.step(200)  # the motor reaches a limit that counts from before the save

        for name in ("door", "café ball", "walker"):
            ours, theirs = (each.world.get(each.world.find(name), Transform) for each in (app, other))
            assert np.allclose(ours.world_matrix, theirs.world_matrix, atol=0.02)


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
KEYS = LEAVES | st.tuples(st.integers(), st.text()) | st.sampled_from(["$entity", "$asset", *Mood])
VALUES = st.recursive(
    KEYS
    | st.frozensets(KEYS)
    | st.sets(KEYS)
    | st.sampled_from([v.Vec3(0.1, 2, 3), v.Color("teal"), v.Quat.euler(5)]),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner) | inner.map(Holder)
    ),
    max_leaves=8,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(VALUES)
def test_any_plain_value_comes_back_equal_and_of_its_type(path, value):
    world, other = World(), World()
    world.spawn(Holder(value))
    save_scene(world, path)

    back = other.get(load_scene(other, path)[0], Holder).value

    assert back == value and type(back) is type(value)


def test_arrays_queues_and_named_tuples(world, path):
    big, first = np.arange(600, dtype=np.int16).reshape(2, -1), world.spawn(Name("first"))
    world.spawn(Name("held"), Holder([big, np.float32([0.1, np.inf]), deque([1], maxlen=2), Cell(2, first)]))

    other = reloaded(world, path)
    array, floats, queue, cell = other.get(other.find("held"), Holder).value

    assert array.dtype == np.int16 and np.array_equal(array, big)
    assert floats.tolist() == [np.float32(0.1), np.inf]
    assert (queue.maxlen, cell) == (2, Cell(2, other.find("first")))


def test_a_reference_to_a_despawned_entity_names_nothing_after_loading(world, path):
    gone = world.spawn(Tag())
    world.spawn(Name("hunter"), Hunter(gone))
    world.despawn(gone)

    other = reloaded(world, path)

    assert other.get(other.find("hunter"), Hunter).prey not in other


def test_assets_are_named_by_relative_path_and_move_with_the_scene(gl, tmp_path):
    (tmp_path / "game/art").mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(tmp_path / "game/art/röd.png")
    character().save(tmp_path / "game/art/hero.glb")
    world = World()
    flat_camera(world)
    world.spawn(*quad(z=5, material=v.Material.unlit(texture=v.Texture.load(tmp_path / "game/art/röd.png"))))
    v.load_model(tmp_path / "game/art/hero.glb").spawn(world, Name("hero"))
    save_scene(world, tmp_path / "game/levels/one.json")
    shutil.move(tmp_path / "game", tmp_path / "moved")

    load_scene(gl.world, tmp_path / "moved/levels/one.json")
    gl.world.get(gl.world.find("hero"), v.Animator).play("lean")

    text = (tmp_path / "moved/levels/one.json").read_text("utf-8")
    assert (
        '"../art/röd.png"' in text and '"../art/hero.glb"' in text and "$array" not in text.split("Skin")[0]
    )
    assert centre(picture(gl)) == RED


def test_a_prefabs_copies_refer_to_their_own_parts_and_batch(app, path):
    world = World()
    tank = world.spawn(Transform(), Name("tank"), Hunter())
    world.get(tank, Hunter).prey = world.spawn(*quad(size=0.1), Name("turret"), parent=tank)
    world.spawn(Name("not part of it"))
    save_scene(world, path, root=tank)
    flat_camera(app.world)

    prefab = load_prefab(path)
    tanks = [prefab.spawn(app.world, Transform((x, 0, 0))) for x in (-1, 0, 1)]
    app.step()

    turrets = [app.world.get(each, Hunter).prey for each in tanks]
    assert [app.world.parent(each) for each in turrets] == tanks
    assert [app.world.get(each, Transform).world_position.x for each in turrets] == [-1, 0, 1]
    assert (len(app.world), [draw.count for draw in draws(app)]) == (7, [3])


def test_without_leaves_out_trees_and_omit_leaves_off_components(world, path):
    world.spawn(Name("child"), parent=world.spawn(Tag()))
    world.spawn(Name("kept"), Holder(print))

    save_scene(world, path, without=Tag, omit=Holder)

    assert json.loads(path.read_bytes())["entities"] == [{"id": 1, "components": {"Name": {"value": "kept"}}}]


def test_a_game_can_be_saved_and_loaded_in_any_frame(app, path):
    app.world.spawn(Transform(), v.Emitter(v.Particles(), rate=10), v.MeshRenderer(v.Mesh.cube()))

    @app.add_system
    def fade(world, dt):
        for (renderer,) in world.columns(v.MeshRenderer):
            renderer.color[:, 3] -= 2 * dt

    for _ in range(40):
        app.step()
        other = reloaded(app.world, path)
    assert [each.color.a for _, (each,) in other.query(v.MeshRenderer)] == [0]


class Door:
    @dataclass
    class State:
        value: int


class Lock:
    @dataclass
    class State:
        value: int


def test_nested_classes_of_one_name_stay_apart(world, path):
    world.spawn(Door.State(1), Lock.State(2))

    assert [parts for _, parts in reloaded(world, path).query(Door.State, Lock.State)] == [
        (Door.State(1), Lock.State(2))
    ]


def test_a_built_in_added_later_does_not_take_the_name_of_a_games_class(world, path, monkeypatch):
    world.spawn(Holder(3))
    save_scene(world, path)
    monkeypatch.setitem(named_types(), "Holder", named_types()["Listener"])

    assert world.get(*load_scene(world, path), Holder) == Holder(3)


@dataclass
class Notes:
    friend: NewType("Friend", v.Entity)
    lost: v.Entity | None
    level: Path
    best: dict[int, int]


def test_new_types_lost_entities_and_relative_paths_keep_their_meaning(world, path):
    friend, lost = world.spawn(Name("friend")), world.spawn(Tag())
    world.spawn(Notes(friend, lost, Path("levels/2.json"), {0: 3}))
    world.despawn(lost)

    other = reloaded(world, path)

    assert [each for _, (each,) in other.query(Notes)] == [
        Notes(other.find("friend"), None, Path("levels/2.json"), {0: 3})
    ]
    path.write_text(path.read_text("utf-8").replace("[[0, 3]]", '{"0": 3}'), "utf-8")
    with pytest.raises(v.AssetError, match="must be a whole number"):
        load_scene(other, path)


def test_what_was_saved_under_a_name_is_what_that_name_loads(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world.resources.add(Score(99))
    world.spawn(Tag())
    save_scene(world, Path(__file__).name, resources=Score, entities=False)  # a name that is also beside this
    world.resources[Score].points, world.resources[v.Theme].scale = 0, 2

    assert load_scene(world, Path(__file__).name) == []
    assert (world.resources[Score].points, world.resources[v.Theme].scale) == (99, 2)


def test_a_prefab_leaves_the_resources_alone(world, path):
    world.spawn(Transform())
    save_scene(world, path)
    world.resources[v.Environment].gravity = (0, -1, 0)

    load_prefab(path).spawn(world)

    assert world.resources[v.Environment].gravity == (0, -1, 0)


def test_an_animator_saved_within_a_clip_keeps_its_rest_pose(app, path):
    clips = [
        v.Clip(name, [v.Track(name, "position", [0, 1], [(0, 0, 0), (10, 0, 0)])]) for name in ("arm", "leg")
    ]
    root = app.world.spawn(Name("root"), Transform(), v.Animator(clips).play("arm"))
    for name in ("arm", "leg"):
        app.world.spawn(Name(name), Transform((0, 2, 0)), parent=root)
    app.step(30)
    save_scene(app.world, path)

    with App(backend="none") as other:
        other.world.get(*load_scene(other.world, path), v.Animator).play("leg")
        other.step()
        assert other.world.get(other.world.find("arm"), Transform).position == (0, 2, 0)


def holds(whole, part):
    if isinstance(part, str) and isinstance(
        whole, dict
    ):  # version 2 also names a file from the game's folder
        return whole["scene"] == part
    if isinstance(part, dict):
        return all(name in whole and holds(whole[name], each) for name, each in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == (pytest.approx(part, abs=1e-6) if isinstance(part, float) else part)


def test_the_stored_save_of_version_1_loses_nothing_of_a_game_in_motion(world, tmp_path):
    for name in ("save-v1.json", "shard.obj", "tile.png"):
        shutil.copy(ROOT / "tests/stored" / name, tmp_path)

    load_scene(world, tmp_path / "save-v1.json")
    save_scene(world, tmp_path / "again.json")

    stored, again = (json.loads((tmp_path / name).read_bytes()) for name in ("save-v1.json", "again.json"))
    assert holds(again, stored | {"version": again["version"]})
