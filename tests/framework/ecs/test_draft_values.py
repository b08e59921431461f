"""A component reads the same before and after its entity is given a row."""

import copy

import pytest

from vitrail import App, Character, Color, Columnar, Quat, Transform, Vec3


class Mixed(Columnar):
    weight: float = 0.1
    place: Vec3 = Vec3(0.1, 0.2, 0.3)
    turn: Quat = Quat.euler(10, 20, 30)
    tint: Color = Color("tan")


@pytest.mark.parametrize(
    "component",
    [
        Transform((0.1, 1e-3, 9999.9), Quat.euler(1, 2, 3), 0.7),
        Transform().look_at((1, 2, 3)).rotate((1, 1, 0), 17),
        Character(velocity=(0.1, 0, 0)),
        Mixed(),
    ],
    ids=repr,
)
def test_a_query_changes_no_value(world, component):
    def values():
        return [getattr(component, name) for name in component._public]

    before = values()
    world.spawn(component := copy.copy(component))
    spawned = values()

    list(world.query(type(component)))

    assert values() == spawned
    assert repr(before) == repr(spawned)


def test_arithmetic_does_not_depend_on_whether_a_query_has_looked():
    def played(is_watched):
        with App(backend="none") as app:
            app.world.spawn(place := Transform((0.1, 0, 0), Quat.euler(5, 6, 7)))
            for _ in range(50):
                if is_watched:
                    list(app.world.query(Transform))
                place.x += 0.1
                place.rotate((0, 1, 1), 3)
            return place.position, place.rotation

    assert played(True) == played(False)
