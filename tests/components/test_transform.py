import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import draws, flat_camera

from vitrail import App, Mesh, MeshRenderer, Quat, Transform, VitrailError, World

numbers = st.floats(-2, 2, width=32)
triples = st.tuples(numbers, numbers, numbers)
transforms = st.builds(
    Transform, triples, triples.map(lambda each: Quat.euler(*np.multiply(each, 90))), triples
)


def test_writes_to_one_entity_never_vanish(world):
    transform = world.get(world.spawn(Transform()), Transform)

    transform.position += (1, 0, 0)
    transform.y += 2

    assert transform.position == (1, 2, 0)
    with pytest.raises(VitrailError):
        transform.position.x = 5


@pytest.mark.parametrize("point", [(3, 1, -2), (0, 5, 0), (0, -5, 0)])
def test_look_at_points_forward_at_the_point(point):
    assert Transform().look_at(point).forward == pytest.approx(
        np.divide(point, np.linalg.norm(point)), abs=1e-6
    )


def test_look_at_takes_a_point_in_the_world_under_any_parent(world):
    parent = world.spawn(Transform((5, 0, 0), Quat.euler(20, 70, 10), 2))
    child = world.get(world.spawn(Transform(), parent=parent), Transform)

    assert child.look_at((5, 0, -9)).forward == pytest.approx((0, 0, -1), abs=1e-5)


def test_rotate_is_local_unless_told_otherwise():
    def pitched():
        return Transform(rotation=Quat.euler(90))

    assert pitched().rotate((0, 1, 0), 90).forward == pytest.approx((-1, 0, 0), abs=1e-6)
    assert pitched().rotate((0, 1, 0), 90, space="world").forward == pytest.approx((0, 1, 0), abs=1e-6)


@pytest.mark.parametrize("space", ["local", "world"])
@pytest.mark.parametrize("degrees", [30, [30]])
def test_columns_turn_as_handles_do(space, degrees):
    results = []
    for in_bulk in (False, True):
        world = World()
        parent = world.spawn(Transform(rotation=Quat.euler(10, 50, 0)))
        child = world.get(
            world.spawn(Transform(rotation=Quat.euler(40, 0, 20)), MeshRenderer(Mesh.cube()), parent=parent),
            Transform,
        )
        if in_bulk:
            for view, _ in world.columns(Transform, MeshRenderer):
                view.rotate((1, 2, 3), degrees, space)
        else:
            child.rotate((1, 2, 3), 30, space)
        results.append(child.world_matrix)

    assert np.allclose(*results, atol=1e-5)


@given(st.lists(transforms, min_size=1, max_size=6))
def test_what_is_drawn_is_the_product_of_a_chain_of_parents(chain):
    expected, entity = np.eye(4), None
    with App(backend="none") as app:
        flat_camera(app.world, height=1e5, near=-1e5, far=1e5)
        for transform in chain:
            expected = expected @ transform.world_matrix
            entity = app.world.spawn(transform, parent=entity)
        app.world.add(entity, MeshRenderer(Mesh.cube()))
        app.step()

        assert np.allclose(chain[-1].world_matrix, expected, atol=1e-3)
        assert np.allclose(draws(app)[0].matrices[0], expected[:3], atol=1e-3)


def test_a_chain_thousands_deep_follows_its_root_and_goes_with_it(app):
    world = app.world
    root = entity = world.spawn(Transform())
    for _ in range(3000):
        entity = world.spawn(Transform(position=(1, 0, 0)), parent=entity)
    world.add(entity, MeshRenderer(Mesh.cube()))
    flat_camera(world)
    app.step()

    world.get(root, Transform).x = -3000
    app.step()
    assert draws(app)[0].matrices[0, :, 3].tolist() == [0, 0, 0]

    world.despawn(root)
    assert len(world) == 1


def test_a_cycle_is_refused_and_a_child_can_be_detached(world):
    top = world.spawn(Transform(position=(1, 0, 0)))
    bottom = world.spawn(Transform(), parent=world.spawn(parent=top))

    for parent in (top, bottom):
        with pytest.raises(VitrailError, match="cycle"):
            world.set_parent(top, parent)
    assert world.get(bottom, Transform).world_position == (1, 0, 0)

    world.set_parent(bottom, None)
    assert (world.parent(bottom), world.get(bottom, Transform).world_position) == (None, (0, 0, 0))
