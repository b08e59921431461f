import importlib.util
from dataclasses import dataclass

import esper
import pytest
from hypothesis import given
from hypothesis import strategies as st
from processes import output, python
from scenes import draws, flat_camera, quad

from vitrail import App, Material, MeshRenderer, Transform, VitrailError, World


def test_esper_sees_every_component(world):
    entities = [
        world.spawn(Transform(), Material.unlit()),
        *world.spawn_many(Transform(), Material.unlit(), count=2),
    ]

    assert sorted(entity for entity, _ in esper.get_components(Transform, Material)) == entities
    assert esper.component_for_entity(entities[1], Transform) is world.get(entities[1], Transform)


def test_plain_esper_calls_change_what_is_drawn(app):
    flat_camera(app.world)

    def counts():
        app.step()
        return [(draw.count, draw.material.shading) for draw in draws(app)]

    entity = esper.create_entity(*quad())
    assert counts() == [(1, "unlit")]
    esper.add_component(entity, Material.phong())
    assert counts() == [(1, "phong")]
    esper.add_component(entity, Transform(position=(99, 0, 0)))
    assert counts() == []
    esper.component_for_entity(entity, Transform).x = 0
    assert counts() == [(1, "phong")]
    esper.remove_component(entity, MeshRenderer)
    assert counts() == []


@pytest.mark.parametrize("immediate", [False, True])
def test_deleting_through_esper_takes_children_and_is_harmless_twice(app, immediate):
    parent = app.world.spawn(Transform())
    app.world.spawn(Transform(), parent=parent)

    esper.delete_entity(parent, immediate=immediate)
    assert parent not in app.world
    app.step()
    esper.delete_entity(parent)
    app.world.despawn(parent)
    app.step(2)

    assert len(app.world) == 0


def test_processors_run_whichever_way_they_are_added(app):
    seen = []

    class Note(esper.Processor):
        def process(self, dt):
            seen.append(dt)

    app.add_system(Note())
    esper.add_processor(Note())
    app.step(dt=0.1)

    assert seen == [0.1, 0.1]


def test_bare_calls_act_on_the_app_created_or_stepped_last():
    with App(backend="none") as first, App(backend="none") as second:
        first.world.spawn(Transform())
        esper.create_entity(Transform())
        assert (len(first.world), len(second.world)) == (1, 1)

        first.step()
        esper.create_entity(Transform())
        assert (len(first.world), len(second.world)) == (2, 1)


def test_one_handle_given_to_two_entities_through_esper_is_an_error(app):
    transform = Transform()
    app.world.spawn(transform)
    app.step()
    esper.create_entity(transform)

    with pytest.raises(VitrailError, match="Give each entity its own"):
        app.step()


def test_clearing_the_database_forgets_parents_too(world):
    world.spawn(Transform(), parent=world.spawn(Transform()))
    esper.clear_database()
    first, second = world.spawn(Transform()), world.spawn(Transform())

    world.despawn(first)

    assert [entity for entity, _ in world.query(Transform)] == [second]


@dataclass(frozen=True)
class Gold:
    amount: int


@dataclass(frozen=True)
class Coins(Gold):
    pass


def call(module, name, entity, kind):
    arguments = {
        "create_entity": [kind(entity)],
        "add_component": [entity, Coins(entity), kind],
        "delete_entity": [entity, kind is Gold],
        "clear_dead_entities": [],
        "clear_database": [],
    }
    return getattr(module, name)(*arguments.get(name, [entity, kind]))


CHANGES = (
    "add_component delete_entity remove_component try_remove_component clear_dead_entities clear_database"
)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["create_entity"] * 6 + CHANGES.split()),
            st.integers(0, 30),
            st.sampled_from([Gold, Coins]),
        ),
        max_size=60,
    )
)
def test_any_calls_give_what_they_give_in_esper_alone(calls):
    spec = importlib.util.find_spec("esper")
    spec.loader.exec_module(alone := importlib.util.module_from_spec(spec))
    world = World()

    def state(module):
        rows = [(e, module.components_for_entity(e), module.entity_exists(e)) for e in module.get_entities()]
        return rows, module.get_component(Gold), module.get_components(Coins, Gold)

    for name, number, kind in calls:
        living = list(filter(alone.entity_exists, alone.get_entities()))
        entity = living[number % len(living)] if living else 0
        name = name if living else "create_entity"
        if name == "remove_component" and not alone.has_component(entity, kind):
            with pytest.raises(KeyError):
                call(esper, name, entity, kind)
        else:
            assert call(esper, name, entity, kind) == call(alone, name, entity, kind)
        assert state(esper) == state(alone)
        seen = {each: gold for each, (gold,) in world.query(Gold)}
        assert seen == {each: gold for each, gold in alone.get_component(Gold) if alone.entity_exists(each)}


def test_functions_and_worlds_from_before_vitrail_was_imported_still_work():
    script = """
import esper
from esper import create_entity, get_component, switch_world
create_entity("old")
switch_world("menu")
create_entity("menu")
from vitrail import World
world, name = World(), esper.current_world
print(create_entity("new") in world)
for each in ("default", "menu", name, "empty"):
    switch_world(each)
    print(esper.current_world == each, get_component(str))
esper.delete_world("menu")
print(esper.list_worlds() == ["default", name, "empty"])
"""
    assert output(python("-c", script)).splitlines() == [
        "True",
        *(f"True [(1, {each!r})]" for each in ("old", "menu", "new")),
        "True []",
        "True",
    ]


def test_the_current_world_cannot_be_deleted_and_a_closed_one_gives_way_to_the_default():
    with App(backend="none"), pytest.raises(PermissionError):
        esper.delete_world(esper.current_world)

    assert esper.current_world == "default"


def test_each_app_has_its_own_processors_and_their_times():
    class Idle(esper.Processor):
        def process(self):
            pass

    with App(backend="none"):
        esper.add_processor(idle := Idle())
        esper.timed_process()
        assert (esper.get_processor(Idle), list(esper.process_times)) == (idle, ["Idle"])
        with App(backend="none"):
            assert (esper.get_processor(Idle), esper.process_times) == (None, {})


@pytest.mark.parametrize("has_rows", [False, True])
def test_handles_can_be_swapped_and_outlive_their_entity(world, has_rows):
    a, b = Transform((1, 0, 0)), Transform((2, 0, 0))
    first, second = world.spawn(a), world.spawn(b)
    if has_rows:
        list(world.columns(Transform))

    esper.add_component(first, b)
    esper.add_component(second, a)
    assert esper.component_for_entity(first, Transform) is b
    esper.delete_entity(second, immediate=True)
    third = esper.create_entity(a)

    assert world.gather([first, third], Transform.position)[:, 0].tolist() == [2, 1]


def test_a_loop_can_delete_a_parent_and_then_its_children(world):
    parent = world.spawn(Transform(), Gold(1))
    world.spawn(Transform(), parent=world.spawn(Transform(), Gold(2), parent=parent))

    for entity, _ in esper.get_component(Gold):
        esper.delete_entity(entity, immediate=True)

    assert (len(world), list(world.columns(Transform)), list(esper.get_entities())) == (0, [], [])


def test_a_columnar_under_an_alias_is_an_error(world):
    esper.add_component(world.spawn(), Transform(), Gold)

    with pytest.raises(VitrailError, match="type alias"):
        list(world.query(Gold))
