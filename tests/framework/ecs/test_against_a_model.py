"""Any sequence of World and bare esper calls leaves what plain dictionaries say it should."""

from dataclasses import dataclass

import esper
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, multiple, rule

from vitrail import App, ArgumentError, Camera, Columnar, Material, Mesh, MeshRenderer, Transform


class Heat(Columnar):
    value: float


@dataclass
class Note:
    value: float


pytestmark = pytest.mark.filterwarnings("ignore:Entity .* has a MeshRenderer but no Transform")

MAKERS = {
    Transform: lambda n: Transform((n, 0, 0)),
    MeshRenderer: lambda n: MeshRenderer(Mesh.cube(), layer=n),
    Material: lambda n: Material.unlit(queue=n),
    Heat: Heat,
    Note: Note,
}
FIELDS = {Transform: "x", MeshRenderer: "layer", Material: "queue", Heat: "value", Note: "value"}
numbers, kinds = st.integers(0, 9), st.sampled_from(list(MAKERS))
values = st.dictionaries(kinds, numbers).map(
    lambda some: {Transform: 1, MeshRenderer: 0} | some
) | st.dictionaries(kinds, numbers, min_size=1)


def made(held):
    return [MAKERS[kind](number) for kind, number in held.items()]


def number_in(component):
    return getattr(component, FIELDS[type(component)])


class Machine(RuleBasedStateMachine):
    ids = Bundle("ids")

    def __init__(self):
        super().__init__()
        self.app = App((8, 8), backend="none")
        self.world, self.held, self.parents = self.app.world, {}, {}
        self.eye = self.world.spawn(Transform((0, 0, 9)), Camera.orthographic(1000))

    def teardown(self):
        self.everything_agrees()
        self.app.close()

    def lineage(self, entity):
        return [] if entity is None else [entity, *self.lineage(self.parents.get(entity))]

    def forget(self, entity):
        for each in [each for each in self.held if entity in self.lineage(each)]:
            del self.held[each]
        self.parents = {child: parent for child, parent in self.parents.items() if child in self.held}

    @rule(target=ids, held=values, bare=st.booleans())
    def spawn(self, held, bare):
        entity = (esper.create_entity if bare else self.world.spawn)(*made(held))
        self.held[entity] = dict(held)
        return entity

    @rule(target=ids, held=values, count=st.integers(0, 3), parent=st.none() | ids)
    def spawn_many(self, held, count, parent):
        parent = parent if parent in self.held else None
        entities = self.world.spawn_many(*made(held), count=count, parent=parent).tolist()
        self.held |= {each: dict(held) for each in entities}
        self.parents |= dict.fromkeys(entities, parent)
        return multiple(*entities)

    @rule(entity=ids, way=st.sampled_from(["one", "many", "bare", "deferred"]))
    def despawn(self, entity, way):
        if way == "one":
            self.world.despawn(entity)
        elif way == "many":
            self.world.despawn_many([entity, entity])
        elif entity in self.held:
            esper.delete_entity(entity, immediate=way == "bare")
            if way != "bare":
                self.app.step()  # which carries out a deferred delete
        self.forget(entity)

    @rule(entity=ids, kind=kinds, number=numbers, bare=st.booleans())
    def add(self, entity, kind, number, bare):
        if entity in self.held:
            (esper.add_component if bare else self.world.add)(entity, MAKERS[kind](number))
            self.held[entity][kind] = number

    @rule(entity=ids, kind=kinds, bare=st.booleans())
    def remove(self, entity, kind, bare):
        if kind in self.held.get(entity, ()):
            removed = (esper.remove_component if bare else self.world.remove)(entity, kind)
            assert number_in(removed) == self.held[entity].pop(kind)

    @rule(entity=ids, kind=st.sampled_from([Transform, MeshRenderer, Heat, Note]), number=numbers)
    def write(self, entity, kind, number):
        if kind in self.held.get(entity, ()):
            setattr(self.world.get(entity, kind), FIELDS[kind], number)
            self.held[entity][kind] = number

    @rule(entity=ids, parent=st.none() | ids)
    def set_parent(self, entity, parent):
        if entity in self.held and (parent is None or parent in self.held):
            if entity in self.lineage(parent):
                with pytest.raises(ArgumentError):
                    self.world.set_parent(entity, parent)
            else:
                self.world.set_parent(entity, parent)
                self.parents[entity] = parent

    @rule(victim=ids)
    def change_things_inside_loops(self, victim):
        expected, seen = {each for each, held in self.held.items() if Heat in held}, []
        for (heat,) in self.world.columns(Heat):
            self.held[self.world.spawn(Heat(0))] = {Heat: 0}
            self.despawn(victim, "one")
            heat.value += 1
            seen += heat.entities.tolist()
        assert len(seen) == len(set(seen)) and expected & self.held.keys() <= set(seen) <= expected
        for entity in expected & self.held.keys():
            self.held[entity][Heat] += 1

    @rule()
    def everything_agrees(self):
        world = self.world
        assert len(world) == len(self.held) + 1
        for kind in MAKERS:
            expected = {each: held[kind] for each, held in self.held.items() if kind in held}
            assert {each: number_in(part) for each, (part,) in world.query(kind, without=Camera)} == expected
            assert {
                each: number_in(part) for each, part in esper.get_component(kind) if each != self.eye
            } == expected
        columns = [
            zip(heat.entities, heat.value, strict=True) for (heat,) in world.columns(Heat, read_only=Heat)
        ]
        assert sorted(pair for each in columns for pair in each) == [
            (each, held[Heat]) for each, held in sorted(self.held.items()) if Heat in held
        ]
        assert all(world.parent(each) == self.parents.get(each) for each in self.held)

        self.app.step()
        drawn = [x for draw in self.app.frame.buffers[0].draws for x in draw.matrices[:, 0, 3]]
        shown = [each for each, held in self.held.items() if held.keys() >= {Transform, MeshRenderer}]
        places = [sum(self.held[above].get(Transform, 0) for above in self.lineage(each)) for each in shown]
        assert np.sort(drawn).tolist() == sorted(places)


TestWorld = Machine.TestCase
TestWorld.settings = settings(max_examples=60, stateful_step_count=40)
