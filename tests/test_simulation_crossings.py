"""Whichever features meet, a game goes on the same way after a restore, and after a save and a load."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mapfiles import SHEET, layer, tmx

import vitrail as v
from vitrail.tools.checksums import checksums


def hills(world, folder):
    land = v.Terrain(world.random.random((9, 9)), 8)
    world.spawn(v.Transform((20, 0, 0)), land)
    land.edit(20, 0, radius=3, by=-1)
    world.spawn(v.Name("boulder"), v.Transform((19, 2, 0)), v.Collider.sphere(), v.RigidBody(lock={"z"}))


def agents(world, folder):
    gate = world.spawn(v.Transform((0, 1, 0)), v.Collider.box((0.3, 2, 3)))
    ground = world.resources.add(
        v.NavMesh.bake(world, doors=[gate], bounds=((-5, -1, -5), (5, 3, 5)), cell_size=0.2)
    )
    ground.set_open(gate, bool(world.random.integers(2)))
    for number, z in enumerate(world.random.uniform(-3, 3, 3)):
        world.spawn(v.Name(f"wolf {number}"), v.Transform((-3, 0, z)), v.Agent(target=(4, 0, -z)))


def dancer(world, folder):
    def clip(name, joint, degrees):
        return v.Clip(name, [v.Track(joint, "rotation", [0, 0.7], [v.Quat(), v.Quat.euler(*degrees)])])

    clips = [clip("walk", "hip", (40, 0, 0)), clip("run", "hip", (0, 0, 70)), clip("wave", "arm", (0, 90, 0))]
    parent = root = world.spawn(v.Transform((0, 0, -8)), animator := v.Animator(clips))
    for name in ("hip", "arm", "elbow", "hand", "finger"):
        parent = world.spawn(v.Name(name), v.Transform((0.1, 0.4, 0)), parent=parent)
    world.add(world.find("finger"), v.Reach((0.5, 1, 0), entity=root, weight=0.7))
    animator.blend({"walk": 0, "run": 1}, at=world.random.random())
    animator.layer("upper", mask="arm", weight=0.6).play("wave")


def ropes(world, folder):
    for number, joint in enumerate(
        (v.Joint.rope(None, other_anchor=(-11, 5, 0)), v.Joint.slider(None, (1, -1, 0)))
    ):
        world.spawn(
            v.Name(f"weight {number}"),
            v.Transform((-10, 4, 3 * number)),
            v.Collider.box(),
            v.RigidBody(),
            joint,
        )


def tiles(world, folder):
    (folder / "sheet.png").write_bytes(SHEET)
    (folder / "level.tmx").write_text(tmx(layer([[1, 2]])))
    root = v.load_map(folder / "level.tmx").spawn(world, one_way="ground")
    world.get(root, v.Transform).position = -1, 2, 9
    world.spawn(v.Name("jumper"), v.Transform((0, 3.3, 9)), v.Character(lock={"z"}), v.Collider.capsule())


def interface(world, folder):
    rows = v.Scroll(v.Column(*(v.Checkbox(f"{number}") for number in range(30))), height=90)
    world.spawn(v.UI(rows, modal=True))
    world.spawn(v.Transform(), v.Emitter(v.Particles(), 30))


FEATURES = hills, agents, dancer, ropes, tiles, interface


def places(world):
    return {name.value: place.world_position for _, (name, place) in world.query(v.Name, v.Transform)}


def play(app, dt):
    for frame in range(12):
        (app.input.press if frame % 2 else app.input.release)("down")
        app.step(dt=dt)
        yield checksums(app.world)


@settings(max_examples=12, phases=[Phase.generate])
@given(
    features=st.lists(st.sampled_from(FEATURES), min_size=2, unique=True),
    seed=st.integers(0, 99),
    lead=st.integers(1, 15),
    dt=st.sampled_from([1 / 60, 1 / 20]),
)
def test_restored_is_uninterrupted_and_saved_is_live(tmp_path_factory, features, seed, lead, dt):
    folder = tmp_path_factory.mktemp("game")
    with v.App((160, 120), backend="none", seed=seed) as app, v.App((160, 120), backend="none") as loaded:
        app.world.spawn(v.Name("floor"), v.Transform((0, -0.5, 0)), v.Collider.box((30, 1, 30)))
        for feature in features:
            feature(app.world, folder)
        app.step(lead, dt=dt)
        v.save_scene(app.world, folder / "save.json", resources=[v.NavMesh] * (agents in features))
        kept, first = app.world.checkpoint(), list(play(app, dt))

        app.world.restore(kept)
        assert list(play(app, dt)) == first and first[0] != first[-1]

        v.load_scene(loaded.world, folder / "save.json")
        list(play(loaded, dt))
        live, again = places(app.world), places(loaded.world)
        assert live.keys() == again.keys()
        for name, place in live.items():  # a save does not hold physics' contacts or an agent's path
            assert np.array(again[name]) == pytest.approx(place, abs=0.05), name


@pytest.mark.parametrize(
    ("order", "is_emptied"),
    [(-1, False), *(pytest.param(*each, marks=pytest.mark.slow) for each in [(1, False), (-1, True)])],
    ids=["another game", "its own later self", "a world that was just emptied"],
)
def test_a_save_goes_on_the_same_way_whatever_it_replaces(tmp_path, order, is_emptied):
    def game(features):
        app = v.App((160, 120), backend="none")
        app.world.spawn(v.Name("floor"), v.Transform((0, -0.5, 0)), v.Collider.box((30, 1, 30)))
        for feature in features:
            feature(app.world, tmp_path)
        app.step(5)
        return app

    with game(FEATURES) as app:
        v.save_scene(app.world, tmp_path / "save.json", resources=v.NavMesh)
    with game(FEATURES[::order]) as used, v.App((160, 120), backend="none") as fresh:
        used.step(25)
        used.world.despawn_many(range(1, 1000 * is_emptied))
        for each in (used, fresh):
            v.load_scene(each.world, tmp_path / "save.json", replace=not is_emptied)
            list(play(each, 1 / 30))

        expected, found = places(fresh.world), places(used.world)
        assert (len(used.world), found.keys()) == (len(fresh.world), expected.keys())
        for name, place in expected.items():
            assert np.array(found[name]) == pytest.approx(place, abs=1e-3), name
