"""A loaded game hears of collisions just as the saved one would have."""

import pytest
from bodies import ball, listen, slab, walker

from vitrail import App, Collider, Transform, load_prefab, load_scene, save_scene


class Scenery:
    pass


def build(world):
    """Things at rest on a floor, against a wall and in a trigger, and two that come and go."""
    slab(world, (0, -0.5, 0), (40, 1, 40), Scenery())
    slab(world, (0, 1, 0), (10, 2, 10), Scenery(), trigger=True)
    slab(world, (0, 1, -3), (3, 2, 1), Scenery())
    ball(world, (2, 0.5, 0), Collider.box())
    ball(world, (2, 1.5, 0), Collider.box())
    cart, _, _ = ball(world, (-3, 0.5, 0))
    world.spawn(Transform((0, 0, 2)), Collider.box(), parent=cart)
    walker(world, (0, 0.05, -2))[2].walk((0, 0, -1))
    walker(world, (4, 0.05, 3))[2].walk((4, 0, 0))
    ball(world, (-8, 1.5, 0))


def story(app, heard, steps=20):
    return [heard.clear() or app.step() or sorted(word for word, _ in heard) for _ in range(steps)]


@pytest.mark.parametrize("frames", [0, 12, 21, 22, 27])
@pytest.mark.parametrize("is_fresh", [False, True])
def test_a_load_repeats_no_event_and_loses_none(app, tmp_path, frames, is_fresh):
    build(app.world)
    heard = listen(app)
    app.step(frames)
    save_scene(app.world, tmp_path / "a.json")
    expected = story(app, heard)
    assert any(expected) or frames == 27

    with App(backend="none") as fresh:
        game, heard = (fresh, listen(fresh)) if is_fresh else (app, heard)
        load_scene(game.world, tmp_path / "a.json", replace=True)
        save_scene(game.world, tmp_path / "b.json")  # before physics has seen it
        load_scene(game.world, tmp_path / "b.json", replace=True)
        assert story(game, heard) == expected


@pytest.mark.parametrize("is_fresh", [False, True])
def test_nor_with_scenery_that_the_save_left_out(app, tmp_path, is_fresh):
    def scenery(world):
        slab(world, (0, -0.5, 0), (40, 1, 40), Scenery())
        slab(world, (0, 1, 0), (10, 2, 10), Scenery(), trigger=True)

    scenery(app.world)
    walker(app.world), ball(app.world, (2, 0.5, 0))
    heard = listen(app)
    app.step(10)
    save_scene(app.world, tmp_path / "a.json", without=Scenery)

    with App(backend="none") as fresh:
        scenery(fresh.world)
        game, heard = (fresh, listen(fresh)) if is_fresh else (app, heard)
        load_scene(game.world, tmp_path / "a.json", replace=True)
        assert not any(story(game, heard, 5)) and len(game.world) == 4


def test_a_prefab_that_was_saved_at_rest_lands_anew(app, tmp_path):
    floor = slab(app.world)
    entity, _, _ = ball(app.world, (0, 0.5, 0))
    app.step(5)
    save_scene(app.world, tmp_path / "ball.json", root=entity)
    heard = listen(app)
    app.step(2)
    heard.clear()

    copy = load_prefab(tmp_path / "ball.json").spawn(app.world, Transform((5, 0.5, 0)))
    app.step(2)

    assert heard == [("enter", {floor, copy})]


def test_a_save_in_mid_landing_stays_on_a_one_way_platform(app, tmp_path):
    slab(app.world, (0, -0.1, 0), (4, 0.2, 4), one_way=True)
    _, _, body = ball(app.world, (0, 2.3, 0), Collider.sphere(0.3))
    while app.step() or body.velocity.y < -0.1:
        pass
    save_scene(app.world, tmp_path / "a.json")

    _, entity = load_scene(app.world, tmp_path / "a.json", replace=True)
    app.step(30)

    assert app.world.get(entity, Transform).y == pytest.approx(0.3, abs=0.01)
