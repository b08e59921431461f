"""`replace=True` takes the place of what the same call would save now, and of nothing else."""

import json
from dataclasses import dataclass
from functools import partial

import pytest

import vitrail as v
from vitrail import UI, App, Label, Name, Transform, World, load_scene, save_scene


@dataclass
class Quest:
    stage: int = 0


class Socket:
    def __init__(self):
        self.port = 1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


def names(world):
    return sorted(name.value for _, (name,) in world.query(Name))


def test_nothing_is_doubled_and_what_was_left_out_stays(world, path):
    quest, hero = world.spawn(Name("quest"), Quest(1)), world.spawn(Name("hero"), Transform())
    world.spawn(Name("hud"), UI(Label("hi"), follow=hero))
    world.spawn(Name("link"), Socket(), parent=hero)
    save_scene(world, path, without=(UI, Socket))
    world.get(quest, Quest).stage = 2
    world.spawn(Name("wire"), Socket(), parent=world.spawn(Name("later")))

    for _ in range(2):
        assert load_scene(world, path, replace=True) == [quest, hero]

    assert names(world) == ["hero", "hud", "link", "quest"]
    assert (world.get(quest, Quest).stage, world.children(hero)) == (1, [world.find("link")])


def test_an_omitted_component_stays_on_its_entity(world, path):
    hero = world.spawn(Transform(), socket := Socket())
    save_scene(world, path, omit=Socket)
    world.get(hero, Transform).x = 5

    load_scene(world, path, replace=True)

    assert (world.get(hero, Transform).x, world.get(hero, Socket), len(world)) == (0, socket, 1)


def test_a_saved_tree_replaces_that_tree_and_saved_resources_no_entity(world, path):
    ship = world.spawn(Name("ship"), parent=(sea := world.spawn(Name("sea"))))
    save_scene(world, path, root=ship)
    world.spawn(Name("hole"), parent=ship)
    load_scene(world, path, replace=True)
    assert (names(world), world.parent(ship)) == (["sea", "ship"], sea)

    (other := World()).spawn_many(Name("rock"), count=3)
    load_scene(other, path, replace=True)
    assert names(other) == ["rock", "rock", "rock", "ship"]

    save_scene(world, path, entities=False, resources=v.Environment)
    load_scene(world, path, replace=True)
    assert len(world) == 2


def test_an_entity_whose_id_is_taken_by_one_that_stays_gets_another(world, path):
    hero = world.spawn(Name("hero"))
    world.spawn(Name("wolf"), Quest(hero))
    save_scene(world, path, without=UI)
    menu = (other := World()).spawn(UI(Label("Title")))

    load_scene(other, path, replace=True)

    assert other.get(other.find("wolf"), Quest).stage == other.find("hero") != menu and other.has(menu, UI)


def test_a_damaged_file_or_a_doomed_parent_replaces_nothing(world, path):
    quest = world.spawn(held := Quest(1))
    save_scene(world, path)
    with pytest.raises(v.ArgumentError, match="the file would replace it"):
        load_scene(world, path, replace=True, parent=quest)
    path.write_text(path.read_text().replace('"stage": 1', '"stage": "one"'))
    with pytest.raises(v.AssetError, match="stage"):
        load_scene(world, path, replace=True)

    assert world.get(quest, Quest) is held


@pytest.mark.parametrize(
    ("facts", "words"),
    [({"ids": [[3, 1]]}, "must rise"), ({"ids": [[1, 2**50]]}, "limit"), ({"next_id": 0}, ">= 1")],
)
def test_damaged_ids_are_refused(world, path, facts, words):
    path.write_text(json.dumps({"format": "vitrail-scene", "version": 2, "world": facts}))
    with pytest.raises(v.AssetError, match=words):
        load_scene(world, path, replace=True)


def test_a_file_that_does_not_say_what_it_left_out_keeps_what_it_cannot_have_held(world, path):
    tree = {"format": "vitrail-scene", "version": 1}
    path.write_text(json.dumps(tree | {"entities": [{"id": 1, "components": {"Name": {"value": "new"}}}]}))
    for name, component in [("hud", UI(Label("hi"))), ("link", Socket()), ("old", Quest())]:
        world.spawn(Name(name), component)

    load_scene(world, path, replace=True)

    assert names(world) == ["hud", "link", "new"]


def test_loaded_from_a_menu_each_entity_goes_back_to_its_own_state(app, path):
    def start(world):
        world.spawn(Name("level"), place := Transform())
        world.tasks.tween(place, "y", 1, 1)
        world.states.keep(world.spawn(Name("pet")))

    def enter(app, *states):
        app.world.spawn(Name("camera"))
        app.add_state("title", lambda world: world.spawn_many(UI(Label("Hi")), count=1))
        app.add_state("play", start)
        app.add_state("pause", lambda world: world.spawn(Name("menu"), UI(Label("Wait"))), pauses=True)
        for each in states:
            (app.world.states.push if each == "pause" else app.world.states.switch)(each)
            app.step()

    enter(app, "play", "pause")
    save_scene(app.world, path, without=UI)
    with App(backend="none") as later:
        later.world.spawn_many(Quest(), count=9)
        enter(later, "title", "play", "pause")
        for each in (app, later):
            load_scene(each.world, path, replace=True)
            each.world.states.pop()
            each.step(70)
            assert names(each.world) == ["camera", "level", "pet"]
            assert each.world.get(each.world.find("level"), Transform).y == 1
            each.world.states.switch("title")
            each.step()
            assert names(each.world) == ["camera", "pet"]


def test_a_timer_about_a_replaced_entity_ends_and_others_go_on(app, path):
    world, rung = app.world, []
    crate, barrel = world.spawn(), world.spawn()
    save_scene(world, path)
    world.tasks.after(0.1, lambda: world.despawn(crate))
    world.tasks.after(0.1, partial(world.despawn_many, [barrel]))
    world.tasks.after(0.1, lambda: rung.append(1))

    load_scene(world, path, replace=True)
    app.step(10)

    assert (len(world), rung) == (2, [1])


def test_a_loop_that_is_started_for_each_new_torch_is_not_doubled(app, path):
    world, crackle, loops = app.world, v.Sound([0.1] * 48_000), []
    torch = world.spawn(Transform((1, 0, 0)), Quest())

    @app.add_system
    def light_torches(world, dt):
        loops.extend(world.audio.play(crackle, loop=True, entity=each) for each in world.added(Quest))

    save_scene(world, path)
    world.get(torch, Transform).x = 5
    hiss = world.audio.play(crackle, entity=torch)
    app.step()

    load_scene(world, path, replace=True)
    app.step()

    assert [each.playing for each in loops] == [False, True]
    assert hiss.playing and hiss.position == (5, 0, 0)


def test_what_is_loaded_is_reported_as_added_and_a_checkpoint_undoes_it(app, path):
    world, heard = app.world, []
    app.add_system(
        lambda world, dt: heard.append((world.added(Quest).tolist(), world.removed(Quest).tolist()))
    )
    old = world.spawn(Quest(1))
    save_scene(world, path)
    new = world.spawn(Quest(2))
    world.get(old, Quest).stage = 3
    app.step()
    before = world.checkpoint()

    load_scene(world, path, replace=True)
    app.step(2)
    world.restore(before)

    assert heard == [([old, new], []), ([old], [new]), ([], [])]
    assert [world.get(each, Quest).stage for each in (old, new)] == [3, 2]
