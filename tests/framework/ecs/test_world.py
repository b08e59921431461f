import copy
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import App, Columnar, Label, Material, Mesh, Particles, Transform, VitrailError, World, burst


class Serial(Columnar):
    number: int


@dataclass
class Health:
    points: int = 10


class Enemy:
    pass


def ids(rows):
    return sorted(entity for entity, _ in rows)


def test_columnar_dataclass_and_tag_components_live_side_by_side(world):
    entity = world.spawn(Transform(position=(1, 2, 3)), Health(7), Enemy())

    ((found, (transform, health, _)),) = world.query(Transform, Health, Enemy)

    assert (found, transform.position, health) == (entity, (1, 2, 3), Health(7))


def test_queries_exclude(world):
    friend, _ = world.spawn(Transform()), world.spawn(Transform(), Enemy())

    assert ids(world.query(Transform, without=Enemy)) == [friend]
    assert [view.entities.tolist() for (view,) in world.columns(Transform, without=[Enemy])] == [[friend]]


def test_despawning_twice_is_harmless(world):
    entity, other = world.spawn(Transform()), world.spawn(Transform())

    world.despawn(entity)
    world.despawn(np.int64(entity))
    world.despawn_many([entity, entity])

    assert ids(world.query(Transform)) == [other]
    assert (entity in world, len(world)) == (False, 1)


def test_a_handle_follows_its_row_and_raises_once_its_entity_is_gone(world):
    entities = world.spawn_many(Serial.many(number=range(10)))
    last = world.get(entities[-1], Serial)

    world.despawn_many(entities[:5])
    world.add(entities[-1], Enemy())
    list(world.columns(Serial))
    last.number += 100

    assert [view.number.tolist() for view, _ in world.columns(Serial, Enemy)] == [[109]]
    world.despawn(entities[-1])
    with pytest.raises(VitrailError, match="despawned"):
        last.number = 1


def test_a_handle_serves_one_entity(world):
    transform = Transform(position=(1, 0, 0))
    world.spawn(transform)

    with pytest.raises(VitrailError, match="spawned before"):
        world.spawn(transform)

    assert len(world) == 1
    assert world.get(world.spawn(copy.copy(transform)), Transform).x == 1


def test_a_removed_component_keeps_its_values_and_can_be_added_again(world):
    first, second = world.spawn(Serial(5)), world.spawn()
    list(world.columns(Serial))

    world.add(second, world.remove(first, Serial))

    assert [(entity, serial.number) for entity, (serial,) in world.query(Serial)] == [(second, 5)]


@pytest.mark.parametrize("loop", ["query", "columns"])
def test_spawning_and_despawning_in_a_loop_skips_and_repeats_no_other_entity(world, loop):
    entities = world.spawn_many(Serial.many(number=range(20_000))).tolist()
    visited = []

    def visit(entity):
        visited.append(entity)
        if entity % 100 == 0:
            world.despawn(entity)
            assert entity not in world
            assert world.get(world.spawn(Serial(-1)), Serial).number == -1

    if loop == "query":
        for entity, _ in world.query(Serial):
            visit(entity)
    else:
        for (view,) in world.columns(Serial):
            for entity in view.entities.tolist():
                visit(entity)

    assert sorted(visited) == entities
    assert len(world) == 20_000


def test_a_query_skips_what_the_loop_despawned_ahead_of_it(world):
    entities = world.spawn_many(Transform(), count=4)
    visits = 0

    for _ in world.query(Transform):
        visits += 1
        world.despawn_many(entities)

    assert visits == 1


def test_spawn_many_gives_each_entity_its_own_mutable_component(world):
    first, second = world.spawn_many(Transform.many(position=[(0, 0, 0), (1, 0, 0)], scale=0.5), Health())

    world.get(first, Health).points -= 3

    assert world.get(second, Health) == Health(10)
    assert world.get(second, Transform).scale == (0.5, 0.5, 0.5)


def test_spawn_many_of_nothing(world):
    assert world.spawn_many(Transform.many(position=np.empty((0, 3)))).tolist() == []


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda w: w.spawn(Transform(), Transform()), "two were given"),
        (lambda w: w.spawn(Enemy), "an instance"),
        (lambda w: w.spawn(Transform(), parent=99), "not in the world"),
        (lambda w: w.spawn(Transform(), parnet=1), "Did you mean 'parent'"),
        (lambda w: w.spawn_many(Transform.many(position=np.zeros((3, 2)))), r"shape \(count, 3\)"),
        (lambda w: w.spawn_many(Transform.many(position=[(0, 0, 0), (0, np.nan, 0)])), "row 1"),
        (
            lambda w: w.spawn_many(Transform.many(position=np.zeros((3, 3))), Serial.many([1, 2])),
            "same number",
        ),
        (lambda w: w.spawn_many(Transform()), "how many"),
        (lambda w: w.get(99, Transform), "not in the world"),
        (lambda w: w.get(1, Health), "has no Health. It has Transform"),
        (lambda w: w.add(1, Health(), Health()), "two were given"),
        (lambda w: w.despawn_many([1, "two"]), "the id that spawn"),
        (lambda w: w.query(Transform()), "component classes"),
        (lambda w: w.spwan(), "Did you mean 'spawn'"),
    ],
)
def test_bad_input_raises_and_leaves_the_world_as_it_was(world, action, message):
    entity = world.spawn(Transform())

    with pytest.raises(VitrailError, match=message):
        action(world)

    assert (len(world), ids(world.query(Transform)), world.has(entity, Health)) == (1, [entity], False)


def test_two_apps_share_no_state():
    with App(backend="none") as first, App(backend="none") as second:
        first.world.spawn(Transform(), Material.unlit())
        first.input.press("w")
        first.step(3)

        assert (len(second.world), second.time.frame, second.input.held("w")) == (0, 0, False)
        assert first.world.random.random() == second.world.random.random()
        assert World(seed=1).random.random() != World(seed=2).random.random()


def test_resources_are_found_by_type(world):
    health = world.resources.add(Health(3))

    assert world.resources[Health] is health
    assert world.resources.remove(Health) is health
    with pytest.raises(VitrailError, match="no Health resource"):
        world.resources[Health]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["spawn", "many", "despawn", "tag", "untag", "set", "look"]), st.integers(0, 50)
        )
    )
)
def test_the_world_agrees_with_a_dictionary(actions):
    world, numbers, tagged = World(), {}, set()
    for action, value in actions:
        chosen = sorted(numbers)[value % len(numbers)] if numbers else None
        if action == "spawn":
            numbers[world.spawn(Serial(value))] = value
        elif action == "many":
            numbers.update(
                zip(world.spawn_many(Serial.many(range(value))).tolist(), range(value), strict=True)
            )
        elif action == "look":
            list(world.columns(Serial))
        elif chosen is None:
            continue
        elif action == "despawn":
            world.despawn(chosen)
            del numbers[chosen]
        elif action == "set":
            world.get(chosen, Serial).number = numbers[chosen] = -value
        elif action == "tag":
            world.add(chosen, Enemy())
            tagged.add(chosen)
        elif chosen in tagged:
            world.remove(chosen, Enemy)
            tagged.remove(chosen)

    rows = [
        pair for (view,) in world.columns(Serial) for pair in zip(view.entities, view.number, strict=True)
    ]
    assert sorted(rows) == sorted(numbers.items())
    assert ids(world.query(Enemy)) == sorted(tagged & numbers.keys())


@dataclass(slots=True)
class Armour:
    points: int = 0


@dataclass(slots=True)
class Plate(Armour):
    pass


class Bag(dict):
    pass


@pytest.mark.parametrize("component", [Health(), Plate(), Bag()])
def test_spawn_many_shares_nothing_that_can_change(world, component):
    first, second = (world.get(each, type(component)) for each in world.spawn_many(component, count=2))

    assert first == second and first is not second


@pytest.mark.parametrize(
    ("thing", "advice"), [(Mesh.cube(), "MeshRenderer"), (Label(), "UI"), (Particles(), "Emitter")]
)
def test_what_only_looks_like_a_component_is_refused_with_advice(world, thing, advice):
    with pytest.raises(VitrailError, match=f"Spawn {advice}"):
        world.spawn(Transform(), thing)


def test_a_bare_world_says_when_an_app_is_needed():
    with pytest.raises(VitrailError, match=r"Use app\.world"):
        burst(World(), Particles(), (0, 0, 0))
