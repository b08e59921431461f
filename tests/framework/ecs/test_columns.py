from dataclasses import dataclass

import numpy as np
import pytest

from vitrail import (
    Camera,
    Color,
    Columnar,
    CommandBuffer,
    Mesh,
    MeshRenderer,
    Quat,
    Transform,
    Vec3,
    VitrailError,
)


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


def test_a_nan_left_before_a_break_still_raises_in_that_system(app):
    entity = app.world.spawn(Transform(position=(1, 2, 3)))

    @app.add_system
    def careless(world, dt):
        for (transform,) in world.columns(Transform):
            transform.position[:] = np.nan
            break

    with pytest.raises(VitrailError, match="finite") as raised:
        app.step()
    assert "careless" in raised.value.__notes__[0]
    assert app.world.get(entity, Transform).position == (1, 2, 3)


def test_a_write_after_drawing_in_mid_loop_is_drawn(app):
    app.world.spawn(Transform(), Camera())
    app.world.spawn(Transform(), MeshRenderer(Mesh.cube()))
    for transform, _ in app.world.columns(Transform, MeshRenderer):
        transform.position[:, 2] = -4
        app.execute(CommandBuffer())
        transform.position[:, 2] = -5

    app.step()

    assert app.frame.buffers[0].draws[0].matrices[0, 2, 3] == -5


def test_columns_know_which_way_is_forward(world):
    world.spawn(Transform(scale=3).look_at((1, 0, 0)))

    for (transform,) in world.columns(Transform):
        assert np.allclose(transform.forward, [(1, 0, 0)], atol=1e-6)


def test_a_columnar_dataclass_is_told_to_drop_the_decorator():
    with pytest.raises(VitrailError, match="Remove @dataclass"):

        @dataclass
        class Both(Columnar):
            value: float


def test_gather_and_scatter_reach_any_entities_across_blocks(world):
    many = world.spawn_many(Transform.many(position=np.arange(60_000).reshape(-1, 3)))
    chosen = [many[-1], world.spawn(Transform(position=(7, 7, 7)), MeshRenderer(Mesh.cube())), many[1]]

    world.scatter(chosen, Transform.position, world.gather(chosen, Transform.position) + 1)
    world.scatter(chosen[1:2], MeshRenderer.color, "red")

    assert [world.get(each, Transform).x for each in chosen] == [59_998, 8, 4]
    assert world.gather(chosen[1:2], MeshRenderer.color).tolist() == [[1, 0, 0, 1]]
    with pytest.raises(VitrailError, match="no row of MeshRenderer"):
        world.gather(chosen, MeshRenderer.layer)
    with pytest.raises(VitrailError, match="finite"):
        world.scatter(chosen, Transform.position, np.full((3, 3), np.nan))
