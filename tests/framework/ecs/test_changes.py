"""`added`, `removed` and `changed`."""

import copy
import functools
import tracemalloc
from collections import deque
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vitrail import Camera, Material, MissingError, Name, Transform, Vec3, World, load_scene, save_scene


@dataclass
class Health:
    points: int = 3


def watching(app, kind, **options):
    seen = []

    @app.add_system(**options)
    def watch(world, dt):
        seen.append([ask(kind).tolist() for ask in (world.added, world.removed, world.changed)])

    return seen


def test_each_system_has_its_own_view_since_it_last_ran(app):
    world = app.world
    often, seldom = watching(app, Health), watching(app, Health, stage="fixed")
    first = world.spawn(Health())
    app.step()
    app.time.paused = True
    second = world.spawn(Health())
    app.step()
    world.despawn(first)
    app.time.paused = False
    app.step(2)

    assert often == [[[first], [], [first]], [[second], [], [second]], [[], [first], []], [[], [], []]]
    assert seldom == [[[first], [], [first]], [[second], [first], [second]], [[], [], []]]


def test_every_way_of_writing_counts_and_reading_does_not(app):
    world = app.world
    entity = world.spawn(place := Transform(), health := Health(), camera := Camera(), Material.unlit())
    world.spawn(Transform(), Health())
    seen = {kind: watching(app, kind) for kind in (Transform, Health, Camera, Material)}

    def changed_by(write):
        app.step()
        write()
        app.step()
        return {kind: each[-1][2] for kind, each in seen.items() if each[-1][2]}

    assert changed_by(lambda: setattr(place, "x", 1)) == {Transform: [entity]}
    assert changed_by(lambda: world.scatter([entity], Transform.scale, 2)) == {Transform: [entity]}
    assert changed_by(lambda: [t.position for t, _ in world.columns(Transform, Camera)]) == {
        Transform: [entity]
    }
    assert changed_by(lambda: [t.position for (t,) in world.columns(Transform, read_only=Transform)]) == {}
    assert changed_by(lambda: setattr(health, "points", 1)) == {Health: [entity]}
    assert changed_by(lambda: world.add(entity, Health(1))) == {Health: [entity]}
    assert changed_by(lambda: setattr(camera, "fov", 30)) == {Camera: [entity]}
    assert changed_by(lambda: world.add(entity, Material.unlit("red")))[Material] == [entity]


@pytest.mark.parametrize(
    "write",
    [
        lambda world, entity: setattr(world.get(entity, Transform), "position", Vec3(1, 2, 3)),
        lambda world, entity: world.get(entity, Transform).rotate((0, 1, 0), 10),
        lambda world, entity: world.scatter([entity], Transform.scale, 2),
        lambda world, entity: world.add(entity, Transform()),
        lambda world, entity: esper.add_component(entity, Transform()),
    ],
)
def test_one_write_names_one_entity_however_the_rows_move(world, write):
    ids = world.spawn_many(Transform(), count=1000).tolist()
    world.changed(Transform)
    write(world, ids[-1])
    world.despawn_many(ids[:10])
    world.add(ids[500], Health())
    world.set_parent(ids[-1], ids[600])

    assert world.changed(Transform).tolist() == [ids[-1]]


@dataclass
class Tag:
    pass


class Model:
    """What a system should be told, kept with sets."""

    def __init__(self):
        self.alive, self.has, self.had, self.written = [], set(), set(), set()

    def answers(self):
        found = [self.has - self.had, self.had - self.has, self.written & self.has]
        self.had, self.written = set(self.has), set()
        return list(map(sorted, found))


ACTIONS = [
    "spawn",
    "many",
    "despawn",
    "give",
    "take",
    "write",
    "scatter",
    "loop",
    "tag",
    "parent",
    "settle",
    "ask",
    "checkpoint",
    "restore",
]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.sampled_from([Transform, Health]),
    st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9)), min_size=30),
)
def test_the_answers_agree_with_a_model(kind, actions):
    world, model, kept = World(), Model(), []

    def ask():
        assert [
            each(kind).tolist() for each in (world.added, world.removed, world.changed)
        ] == model.answers()

    ask()
    for action, number in actions:
        entity = model.alive[number % len(model.alive)] if model.alive else None
        written = []
        if action == "many":
            model.alive += (written := world.spawn_many(kind(), count=number).tolist())
        elif action == "spawn" or entity is None:
            model.alive += (written := [world.spawn(kind())])
        elif action == "despawn":
            world.despawn(entity)
            model.alive = [each for each in model.alive if each in world]
            model.has &= set(model.alive)
        elif action == "give":
            world.add(entity, kind())
            written = [entity]
        elif action == "take" and entity in model.has:
            world.remove(entity, kind)
            model.has.remove(entity)
        elif action in ("write", "scatter") and entity in model.has:
            if kind is Health:
                world.get(entity, Health).points += 1
            elif action == "write":
                world.get(entity, Transform).y += 1
            else:
                world.scatter([entity], Transform.scale, 2)
            written = [entity]
        elif action == "loop" and kind is Transform:
            for places, _ in world.columns(Transform, Tag):
                places.position += 1
                written += places.entities.tolist()
        elif action == "tag":
            world.remove(entity, Tag) if world.has(entity, Tag) else world.add(entity, Tag())
        elif action == "parent" and entity != model.alive[0]:
            world.set_parent(entity, model.alive[0] if number % 2 else None)
        elif action == "settle":
            list(world.query(kind))
        elif action == "ask":
            ask()
        elif action == "checkpoint":
            kept.append((world.checkpoint(), copy.deepcopy(model)))
        elif action == "restore" and kept:
            checkpoint, then = kept[number % len(kept)]
            world.restore(checkpoint)
            model = copy.deepcopy(then)
        model.has.update(written)
        model.written.update(written)
    ask()


def test_a_system_is_told_of_its_own_writes_in_its_next_run(app):
    first, second = app.world.spawn_many(Transform(), count=2).tolist()
    heard = []

    @app.add_system
    def push(world, dt):
        if len(heard) == 1:
            world.get(second, Transform).x += 1
        heard.append(world.changed(Transform).tolist())

    app.step(4)

    assert heard == [[first, second], [], [second], []]


def test_what_a_load_brings_is_added_and_changed_though_it_has_its_old_id(world, tmp_path):
    crate = world.spawn(Transform())
    save_scene(world, tmp_path / "save.json")
    world.added(Transform), world.changed(Transform)
    load_scene(world, tmp_path / "save.json", replace=True)

    assert world.added(Transform).tolist() == world.changed(Transform).tolist() == [crate]


@dataclass(slots=True)
class Purse:
    coins: list = field(default_factory=list)


@dataclass
class Bag:
    weight: object = 1.5
    items: list = field(default_factory=lambda: [["key"], "map"])
    counts: dict = field(default_factory=lambda: {"a": [1], "b": [1]})
    seen: set = field(default_factory=set)
    trail: deque = field(default_factory=deque)
    grid: np.ndarray = field(default_factory=lambda: np.full((2, 2), np.nan))
    pair: tuple = field(default_factory=lambda: (Health(), Purse()))
    dice: object = field(default_factory=lambda: np.random.default_rng(0))

    @functools.cached_property
    def size(self):
        return len(self.items)


@pytest.mark.parametrize("is_cyclic", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        lambda bag: bag.items[0].append("coin"),
        lambda bag: bag.counts["a"].clear(),
        lambda bag: bag.counts.update(a=bag.counts.pop("a")),
        lambda bag: bag.seen.add(1),
        lambda bag: bag.trail.append(1),
        lambda bag: bag.grid.fill(1),
        lambda bag: setattr(bag.pair[0], "points", 0),
        lambda bag: bag.pair[1].coins.append(1),
        lambda bag: bag.dice.random(),
        lambda bag: setattr(bag, "weight", np.ones(3)),
        lambda bag: setattr(bag, "is_torn", True),
    ],
)
def test_an_edit_inside_a_plain_component_is_found_once(world, edit, is_cyclic):
    bags = [Bag(), Bag(), Bag()]
    for bag in bags if is_cyclic else ():
        bag.items.append(bag)
    ids = [world.spawn(bag) for bag in bags]
    world.changed(Bag)
    bags[0].items, bags[0].weight = list(bags[0].items), bags[0].size * 0 + 1.5
    edit(bags[1])

    assert [world.changed(Bag).tolist() for _ in range(2)] == [[ids[1]], []]


def test_writing_whole_columns_takes_no_memory_for_each_row(world):
    world.spawn_many(Transform(), count=20_000)
    tracemalloc.start()
    for (places,) in world.columns(Transform):
        places.position = (1, 2, 3)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()

    assert held < 20_000


def test_find_follows_renaming_despawning_and_bare_esper(world):
    first, second = world.spawn(Name("door")), world.spawn(Name("door"))
    assert world.find("door") == first
    world.add(first, Name("gate"))
    assert (world.find("door"), world.find("gate")) == (second, first)
    world.despawn(second)
    with pytest.raises(MissingError):
        world.find("door")
    third = esper.create_entity(Name("door"))
    assert world.find("door") == third
