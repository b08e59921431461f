"""Ids, shared objects and tweens come back as what they were."""

import copy
import json
import pickle
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from processes import ROOT

import vitrail as v
from vitrail import App, Entity, Name, Transform, World, load_prefab, load_scene, save_scene


@dataclass
class Holder:
    value: Any = None


@dataclass
class Chase:
    target: int
    health: int = 0


class Follows(v.Columnar):
    target: int
    rank: int


@dataclass
class Grudges:
    against: dict[Entity, int] = field(default_factory=dict)
    seen: set[tuple[Entity, str]] = field(default_factory=set)
    squad: list[Entity | None] = field(default_factory=list)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


@pytest.fixture(params=["fresh", "crowded", "replaced"])
def reopen(request, path):
    """Gives another world that has loaded the save, with the saved ids or with new ones."""

    def reopen(world, **options):
        save_scene(world, path, **options)
        other = World()
        if request.param != "fresh":
            other.spawn_many(Transform(), count=7)
        load_scene(other, path, replace=request.param == "replaced")
        return other

    return reopen


def held(world, name="holder"):
    return world.get(world.find(name), Holder).value


def test_an_id_from_any_call_follows_its_entity_and_an_equal_number_does_not(world, reopen):
    world.despawn_many(world.spawn_many(Transform(), count=3))
    (hero,) = heroes = world.spawn_many(Name("hero"), Transform(), count=1)
    hat = world.spawn(Name("hat"), Follows(hero, 4), parent=hero)
    sources = [
        hero,
        heroes[0].item(),
        *heroes.tolist(),
        *world.added(Transform),
        world.find("hero"),
        world.parent(hat),
        world.get(hat, Follows).target,
        copy.deepcopy(world.find("hero")),
        *(entity for entity, _ in world.query(Transform)),
        *[view.entities[0] for (view,) in world.columns(Transform)],
    ]
    shapes = sources, {hat: hero}, {(hero, 4)}, deque([hat]), list(range(9))
    world.spawn(Name("holder"), Holder(shapes), Chase(hero, health=4))
    world.resources.add(Chase(hat, 5))

    other = reopen(world, resources=Chase)

    hero, hat = other.find("hero"), other.find("hat")
    assert held(other) == ([hero] * len(sources), {hat: hero}, {(hero, 4)}, deque([hat]), list(range(9)))
    assert (other.get(other.find("holder"), Chase), other.resources[Chase]) == (Chase(hero, 4), Chase(hat, 5))
    assert (other.get(hat, Follows).target, other.get(hat, Follows).rank) == (hero, 4)


def test_arrays_of_ids_follow_and_what_is_worked_out_from_them_does_not(world, reopen):
    flock = world.spawn_many(Transform.many(position=[(x, 0, 0) for x in range(1000)]), Follows())
    world.scatter(flock, Follows.target, flock[::-1])
    counts = np.zeros_like(flock[:3])
    counts += 2
    picked = np.concatenate([flock[:1], flock[flock % 500 == 0]]).copy()
    world.spawn(Name("holder"), Holder([picked, flock[:4].reshape(2, 2), counts, flock[2::-1].argsort()]))

    other = reopen(world)

    picked, square, counts, order = held(other)
    assert other.gather(picked, Transform.position)[:, 0].tolist() == [0, 499, 999]
    assert other.get(other.get(square[1, 0], Follows).target, Transform).x == 997
    assert (counts.tolist(), order.tolist()) == ([2, 2, 2], [2, 1, 0])


def test_what_an_arrays_own_methods_pick_from_ids_follows(world, reopen):
    pair = world.spawn_many(Transform.many(position=[(1, 0, 0), (2, 0, 0)]))
    picks = [pair.ravel(), pair.flatten(), pair.astype(int), pair.take([0, 1]), [np.min(pair), pair.max()]]
    world.spawn(Name("holder"), Holder([*picks, pair.astype(float)]))

    *picks, numbers = held(other := reopen(world))

    assert [other.gather(each, Transform.position)[:, 0].tolist() for each in picks] == [[1, 2]] * 5
    assert numbers.tolist() == pair.tolist()


@pytest.mark.parametrize("replace", [False, True])
def test_with_the_saved_ids_back_even_a_bare_number_names_its_entity(world, path, replace):
    gone, hero = world.spawn(), world.spawn(Name("hero"))
    world.spawn(Name("holder"), Holder(np.array([int(hero), gone, last := world.spawn()])))
    world.despawn_many([gone, last, late := world.spawn()])
    save_scene(world, path)
    (other := World()).despawn(other.spawn())

    load_scene(other, path, replace=replace)

    assert [each in other for each in held(other)] == [True, False, False]
    assert held(other)[0] == other.find("hero") and other.spawn() > late


def test_adding_a_level_gives_no_old_id_to_a_new_entity(world, path):
    world.spawn(Name("wall"))
    save_scene(world, path)
    other = World()
    ball, _ = other.spawn(), other.spawn(Name("hero"))
    other.despawn(ball)

    assert load_scene(other, path) != [ball]


def test_each_copy_of_a_prefab_names_its_own_parts_and_the_same_outsider(world, path):
    king, tank = world.spawn(), world.spawn()
    wheels = world.spawn_many(Transform(), count=2, parent=tank)
    world.add(tank, Holder([wheels, king]), Chase(wheels[1], 3), Follows(wheels[0], 3))
    save_scene(world, path, root=tank)

    for each in map(load_prefab(path).spawn, [world] * 2):
        first, second = world.children(each)
        own, outsider = world.get(each, Holder).value
        assert (own.tolist(), outsider, world.get(each, Chase)) == ([first, second], king, Chase(second, 3))
        assert (world.get(each, Follows).target, world.get(each, Follows).rank) == (first, 3)


def test_despawned_keys_stay_apart_and_never_name_anything(world, reopen):
    a, b = world.spawn(), int(world.spawn())
    world.spawn(Name("holder"), Holder({a: 1}), Grudges({a: 1, b: 2}, {(a, "x"), (b, "x")}, [a]), Chase(a))
    world.despawn_many([a, b])

    other = reopen(world)
    other.spawn_many(Transform(), count=20)

    grudges = other.get(other.find("holder"), Grudges)
    a, b = grudges.against
    assert (
        grudges == Grudges({a: 1, b: 2}, {(a, "x"), (b, "x")}, [None]) and a not in other and b not in other
    )
    assert held(other) == {a: 1} and other.get(other.find("holder"), Chase).target == a


def test_so_do_those_of_a_file_that_has_a_null_for_each(world, path):
    entry = {
        "id": 1,
        "components": {"Grudges": {"against": {"$dict": [[{"$entity": None}, n] for n in (1, 2)]}}},
    }
    path.write_text(json.dumps({"format": "vitrail-scene", "version": 2, "entities": [entry]}))

    assert list(world.get(*load_scene(world, path), Grudges).against.values()) == [1, 2]


@dataclass(eq=False)
class Room:
    name: str
    doors: Any = None

    def __hash__(self):
        return hash(self.name)


class Purse:
    def __init__(self, coins):
        self.coins = coins


v.register_type(Purse, save=lambda purse: [purse.coins], load=lambda data: Purse(*data))


@pytest.mark.parametrize(
    "make",
    [
        list,
        dict,
        set,
        lambda: deque([1], 3),
        lambda: np.arange(3),
        Holder,
        lambda: Room("a"),
        lambda: Purse(1),
    ],
)
def test_one_object_is_still_one_and_two_equal_ones_are_two(world, reopen, make):
    one = make()
    world.spawn(Name("holder"), Holder((one, make())))
    world.resources.add(Holder({"deep": [one]}))

    other = reopen(world, resources=Holder)

    assert held(other)[0] is other.resources[Holder].value["deep"][0] is not held(other)[1]
    assert type(held(other)[0]) is type(one)


def test_components_and_resources_are_themselves_shared(world, reopen):
    team, squad = world.resources.add(Chase(0, 7)), [int(world.spawn(Name("scout")))]
    world.spawn(Name("a"), team, Grudges(squad=squad), place := Transform((1, 2, 3)))
    crowd = world.spawn_many(Transform.many(position=[(x, 0, 0) for x in range(1000)]), Name("extra"))
    for each in crowd:
        world.add(each, team)
    world.despawn(world.spawn(lost := Transform()))
    world.spawn(Name("holder"), Holder([team, squad, place, world.get(crowd[5], Transform), lost]))

    other = reopen(world, resources=Chase)

    team, squad, place, fifth, lost = held(other)
    assert {id(each) for _, (each,) in other.query(Chase)} == {id(team)} == {id(other.resources[Chase])}
    assert squad is other.get(other.find("a"), Grudges).squad == [other.find("scout")]
    assert place is other.get(other.find("a"), Transform)
    assert (fifth.x, repr(lost)) == (5, "Transform(<gone>)")


def test_cycles_and_long_chains_come_back(world, reopen):
    hall, yard, chain, purse = Room("hall"), Room("yard"), None, Purse([])
    hall.doors, yard.doors = {yard: 1}, {hall}
    purse.coins.append(purse)
    for _ in range(2000):
        chain = Holder(chain)
    world.spawn(Name("holder"), holder := Holder())
    holder.value = [holder, hall, chain, purse]

    other = reopen(world)

    holder, hall, chain, purse = held(other)
    (yard,) = hall.doors
    assert (
        holder is other.get(other.find("holder"), Holder) and hall in yard.doors and purse.coins[0] is purse
    )
    for _ in range(2000):
        chain = chain.value
    assert chain is None


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.booleans(), st.lists(st.integers(0, 59), max_size=3)), min_size=1, max_size=60))
def test_any_graph_keeps_its_shape(path, nodes):
    def shape(first):
        order, edges = [first], []
        for each in order:
            for other in each.value if isinstance(each, Holder) else each:
                order += [other] * all(other is not known for known in order)
                edges.append((type(each), [id(known) for known in order].index(id(other))))
        return edges

    lists = [[] for _ in nodes]
    objects = [Holder(own) if is_record else own for (is_record, _), own in zip(nodes, lists, strict=True)]
    for number, (_, targets) in enumerate(nodes):
        lists[number] += [objects[each % len(nodes)] for each in (number + 1, *targets)]
    (world := World()).spawn(Name("holder"), Holder(objects[0]))
    save_scene(world, path)
    load_scene(other := World(), path)

    assert shape(held(other)) == shape(objects[0])


def test_copies_of_a_prefab_share_within_themselves_alone(world, path):
    bag = []
    save_scene(world, path, root=world.spawn(Holder([bag, bag])))
    prefab = load_prefab(path)

    (a, b), (c, _) = (world.get(prefab.spawn(world), Holder).value for _ in range(2))

    assert a is b is not c


def test_tweens_go_on_as_they_would_have(app, path):
    def values(world):
        door = world.find("door")
        place, layer = world.get(door, Transform), world.get(door, v.Animator).layer("arms")
        shown = world.get(door, v.UI).root.value, world.get(door, v.Camera).fov, layer.weight
        own = world.get(door, Holder).value.value, world.resources[Holder].value
        return [place.y, *place.rotation, *shown, *own, *world.resources[v.Environment].sky]

    world = app.world
    parts = place, inner, bar, camera, animator = (
        Transform(),
        Holder(0.0),
        v.Bar(0),
        v.Camera(),
        v.Animator([]),
    )
    world.spawn(Name("door"), place, Holder(inner), v.UI(bar), camera, animator)
    world.tasks.tween(parts[0], "y", 3, 1, "bounce")
    world.tasks.tween(place, "rotation", v.Quat.euler(0, 90, 0), 2, lambda share: share**2)
    world.tasks.tween(world.resources[v.Environment], "sky", "red", 1, real_time=True)
    for target, name in [(inner, "value"), (bar, "value"), (world.resources.add(Holder(5)), "value")]:
        world.tasks.tween(target, name, 1, 1)
    world.tasks.tween(camera, "fov", 20, 1)
    world.tasks.tween(animator.layer("arms"), "weight", 0, 1)
    world.tasks.tween(Holder(0), "value", 1, 1)  # which is in no component, and is not saved
    app.step(20)
    save_scene(world, path, resources=Holder)

    with App(backend="none") as other:
        load_scene(other.world, path)
        for _ in range(4):
            app.step(30)
            other.step(30)
            assert values(other.world) == pytest.approx(values(world), abs=1e-4)


def test_a_tween_of_a_field_that_the_game_has_dropped_is_reported(app, path):
    app.world.spawn(chase := Chase(0))
    app.world.tasks.tween(chase, "health", 9, 1)
    save_scene(app.world, path)

    with pytest.warns(v.VitrailWarning, match="the tween of 'health' cannot go on"):
        load_scene(World(), path, types={"Chase": Holder}, migrations={Holder: lambda old, _: old.clear()})


def test_the_stored_save_with_ids_objects_a_tween_and_an_outline_opens_whole(app):
    world = app.world
    load_scene(world, ROOT / "tests/stored/save-v2-identities.json", types={"Holder": Holder})
    app.step(30)

    door, (bag, again, flock, gone, place) = world.find("door"), held(world)
    assert (door, bag, flock.tolist(), gone) == (2, [door], [3, 4], 1) and bag is again
    assert place is world.get(door, Transform) and place.y == 3
    assert world.get(door, v.Lifetime).seconds == pytest.approx(8)
    assert world.get(door, v.MeshRenderer).mesh.triangle_count


def test_a_pickle_of_ids_holds_ordinary_numbers_and_a_copy_holds_ids(world, tmp_path):
    ids = [world.spawn(), world.spawn_many(Transform.many(position=np.zeros((2, 3))))]
    world.spawn(Name("holder"), Holder(copy.deepcopy(ids)))
    save_scene(world, tmp_path / "save.json")

    one, *others, holder = load_scene(world, tmp_path / "save.json")

    assert b"vitrail" not in pickle.dumps(ids) and repr(pickle.loads(pickle.dumps(ids))) == repr(ids)
    assert repr(world.get(holder, Holder).value) == repr([one, np.array(others)])
