import numpy as np
import pytest

from vitrail import Color, Columnar, Quat, Transform, Vec3, VitrailError


class Everything(Columnar):
    mass: float = 2.5
    count: int
    alive: bool = True
    velocity: Vec3
    spin: Quat
    tint: Color = "red"


def test_every_kind_of_field_is_a_value_alone_and_an_array_in_bulk(world):
    entity = world.spawn(Everything(count=3, velocity=(1, 2, 3), spin=Quat.euler(0, 180, 0)))

    for (view,) in world.columns(Everything):
        view.mass *= 2
        view.count += 1
        view.alive = ~view.alive
        view.velocity[:, 1] = 9
        view.tint = "#0000ff"
        assert view.spin.shape == (1, 4)

    each = world.get(entity, Everything)
    assert (each.mass, each.count, each.alive, each.velocity, each.tint) == (
        5,
        4,
        False,
        (1, 9, 3),
        (0, 0, 1, 1),
    )
    assert each.spin == pytest.approx((0, 1, 0, 0), abs=1e-6)


def test_a_subclass_has_columns_of_its_own(world):
    class More(Everything):
        mass = 7
        extra: int = 1

    entity = world.spawn(Everything(), More())
    for (view,) in world.columns(More):
        view.count += view.extra

    assert (world.get(entity, More).count, world.get(entity, Everything).count) == (1, 0)
    assert world.get(entity, More).mass == 7


def test_a_field_of_another_type_is_refused():
    with pytest.raises(VitrailError, match="Keep other data in a dataclass"):

        class Named(Columnar):
            name: str


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Everything(mas=1), "Did you mean 'mass'"),
        (lambda: setattr(Everything(), "mas", 1), "Did you mean 'mass'"),
        (lambda: Everything().mas, "Did you mean 'mass'"),
        (lambda: Everything(mass=float("nan")), "finite"),
        (lambda: Everything(count=1.5), "whole number"),
        (lambda: Everything.many(count=[1.5, 2]), "whole number"),
        (lambda: Everything(velocity=(1, 2)), "3 finite numbers"),
        (lambda: Everything(tint=(255, 0, 0)), "divide bytes by 255"),
        (lambda: setattr(Everything().velocity, "x", 1), "would be lost"),
    ],
)
def test_a_mistake_raises_at_once(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


@pytest.mark.parametrize("write", ["position += np.nan", "position[0, 1] = np.inf"])
def test_a_column_left_invalid_raises_and_is_restored(world, write):
    entity = world.spawn(Transform(position=(1, 2, 3)))

    with pytest.raises(VitrailError, match=r"Transform\.position"):
        for (view,) in world.columns(Transform):
            exec(f"view.{write}", {"view": view, "np": np})

    assert world.get(entity, Transform).position == (1, 2, 3)


def test_a_view_expires_with_its_iteration(world):
    world.spawn(Transform())
    for (view,) in world.columns(Transform):
        array = view.position

    with pytest.raises(VitrailError, match="expired"):
        view.position += 1
    with pytest.raises(ValueError, match="read-only"):
        array += 1


def test_a_read_only_view_cannot_be_written(world):
    world.spawn(Transform())

    with pytest.raises(VitrailError, match="read_only"):
        for (view,) in world.columns(Transform, read_only=Transform):
            view.position = (1, 1, 1)
