"""Scenery that appears buries nobody, and scenery that goes holds nobody up."""

import numpy as np
import pytest
from bodies import ball, block, slab, walker
from pytest import approx

from vitrail import (
    App,
    Atlas,
    Character,
    Collider,
    Mesh,
    RigidBody,
    Terrain,
    Texture,
    TileLayer,
    Transform,
    load_scene,
    raycast,
    save_scene,
)
from vitrail.extend import add_collider_source

MOVERS = {
    "character": lambda: (Collider.box((0.6, 0.9, 1)), Character(lock={"z"})),
    "round character": lambda: (Collider.capsule(0.3, 0.9), Character()),
    "body": lambda: (Collider.box((0.6, 0.9, 1)), RigidBody(lock={"z", "rotate_x", "rotate_y"})),
}


@pytest.fixture
def ground(app):
    """Its top is at −3."""
    layer = TileLayer(Atlas(Texture(np.ones((4, 4, 4)))), [[-1] * 9] * 3 + [[0] * 9] * 6, solid=True)
    app.world.spawn(Transform(), layer)
    return layer


@pytest.mark.parametrize("mover", MOVERS)
@pytest.mark.parametrize(
    ("x", "cells", "end"),
    [
        (4.5, [(4, 2)], (4.5, -1.55)),
        (4.95, [(4, 2)], (5.3, -2.55)),
        (4.6, [(4, 2), (4, 1), (4, 0)], (5.3, -2.55)),
        (4.5, [(x, y) for x in range(9) for y in range(3)], (4.5, 0.45)),
    ],
)
def test_tiles_that_are_set_on_it_put_it_beside_or_on_them(app, ground, mover, x, cells, end):
    app.world.spawn(hero := Transform((x, -2.54, 0)), *MOVERS[mover]())
    app.step(5)

    for cell in cells:
        ground[cell] = 0
    app.step(15)

    assert hero.position == approx((*end, 0), abs=0.03)


@pytest.mark.parametrize("mover", MOVERS)
def test_one_that_is_spawned_or_put_in_tiles_comes_out(app, ground, mover):
    app.world.spawn(hero := Transform((4.5, -4.5, 0)), *MOVERS[mover]())
    app.step(15)
    assert hero.y == approx(-2.55, abs=0.03)

    hero.position = 3.5, -4.2, 0
    app.step(15)
    assert hero.position == approx((3.5, -2.55, 0), abs=0.03)


@pytest.mark.parametrize("is_extruded", [True, False])
def test_another_features_mesh_is_solid_inside_if_it_says_that_it_is_extruded(app, is_extruded):
    class Cliff:
        pass

    add_collider_source(app, lambda world: None, needs=Cliff, name="cliffs", extruded=[Cliff] * is_extruded)
    app.world.spawn(Transform(scale=(20, 4, 4)), Collider.mesh(Mesh.cube()), Cliff())
    app.world.spawn(hero := Transform(), *MOVERS["body"]())

    app.step(60)

    assert hero.y == approx(2.45 if is_extruded else -1.55, abs=0.03)


@pytest.mark.parametrize("kind", ["box", "convex"])
def test_a_block_that_is_spawned_on_it_does_not_push_it_through_the_floor(app, kind):
    slab(app.world, (0, -0.05, 0), (40, 0.1, 40))
    places = walker(app.world)[1], ball(app.world, (2, 0.5, 0))[1]
    app.step(10)

    app.world.spawn(Transform((0, 1.5, 0)), block(kind, (20, 3, 20)))
    app.step(15)

    assert [each.y for each in places] == approx([3, 3.5], abs=0.03)


def test_a_hollow_room_that_is_spawned_around_it_leaves_it_there(app):
    slab(app.world)
    _, place, _ = walker(app.world)
    app.step(10)

    app.world.spawn(Transform((0, 1, 0)), block("mesh", (6, 4, 6)))
    app.step(5)

    assert place.position == approx((0, 0, 0), abs=0.02)


@pytest.mark.parametrize("others", [0, 1])
@pytest.mark.parametrize("steps", [0, 1])
def test_a_removed_terrain_is_not_solid(app, others, steps):
    entity, *_ = [
        app.world.spawn(Transform((99 * n, 0, 0)), Terrain(np.zeros((9, 9)))) for n in range(1 + others)
    ]
    _, place, _ = ball(app.world, (2, 0.5, 2))
    app.step(60)
    before = app.world.checkpoint()

    for _ in range(2):
        app.world.remove(entity, Terrain)
        app.step(steps)
        assert raycast(app.world, (0, 5, 0), (0, -1, 0)) is None and not app.world.has(entity, Collider)
        app.step(30)
        assert place.y < 0
        app.world.restore(before)
        assert raycast(app.world, (0, 5, 0), (0, -1, 0)).entity == entity


@pytest.mark.parametrize("removed", ["before the save", "after the load"])
def test_a_terrain_that_is_removed_with_no_step_near_a_save_is_not_solid(app, tmp_path, removed):
    entity = app.world.spawn(Transform(), Terrain(np.zeros((9, 9))))
    app.step()
    if removed == "before the save":
        app.world.remove(entity, Terrain)
    save_scene(app.world, tmp_path / "save.json")

    with App(backend="none") as other:
        load_scene(other.world, tmp_path / "save.json")
        if removed == "after the load":
            other.world.remove(entity, Terrain)
        assert raycast(other.world, (0, 5, 0), (0, -1, 0)) is None


def test_what_has_a_parent_also_goes_up_with_ground_that_rises(app):
    app.world.spawn(Transform(), hills := Terrain(np.zeros((33, 33))))
    level = app.world.spawn(Transform((3, -2, 0), scale=2))
    _, place, _ = ball(app.world, (-1.5, 1.5, 0), Collider.box(), parent=level)
    app.step(5)

    hills.edit(0, 0, radius=12, by=3)
    app.step(15)

    assert place.world_position == approx((0, 4, 0), abs=0.03)
