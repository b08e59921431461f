import esper
import pytest
from scenes import draws, flat_camera, quad

from vitrail import App, Material, MeshRenderer, Transform, VitrailError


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
