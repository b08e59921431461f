"""`added`, `removed` and `changed`."""

from dataclasses import dataclass

import esper
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import App, Camera, Material, MissingError, Name, Transform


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


@given(st.lists(st.lists(st.tuples(st.sampled_from("sdarwn"), st.integers(0, 9)), max_size=5), max_size=8))
def test_the_answers_agree_with_comparing_by_hand(frames):
    with App(backend="none") as app:
        world, alive, had = app.world, [], {}
        seen = watching(app, Transform)
        for actions in frames:
            for action, number in actions:
                entity = alive[number % len(alive)] if alive else None
                if action == "s" or entity is None:
                    alive.append(world.spawn(*[Transform()] * (number % 2)))
                elif action == "d":
                    world.despawn(alive.pop(number % len(alive)))
                elif action in "an":
                    world.add(entity, Transform((number, 0, 0)) if action == "a" else Name("x"))
                elif world.has(entity, Transform) and action == "r":
                    world.remove(entity, Transform)
                elif world.has(entity, Transform):
                    world.get(entity, Transform).y += 1
            app.step()
            has = {entity: each.position for entity, (each,) in world.query(Transform)}
            added, removed, changed = seen[-1]
            assert (added, removed) == (sorted(has.keys() - had), sorted(had.keys() - has))
            assert {each for each in has if has[each] != had.get(each)} <= set(changed) <= has.keys()
            had = has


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
