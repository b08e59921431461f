"""Changes are reported, and drawn, however late a system asks or writes."""

from vitrail import Transform
from vitrail.framework.ecs.storage import Storage


class Enemy:
    pass


def test_a_system_that_needs_enemies_hears_that_the_last_one_went_and_then_sleeps(app):
    heard = []
    app.add_system(lambda world, dt: heard.append(world.removed(Enemy).tolist()), needs=Enemy)
    orc = app.world.spawn(Enemy())
    app.step()
    app.world.despawn(orc)
    app.step(5)

    assert heard == [[], [orc]]


def test_a_question_covers_the_runs_that_did_not_ask_it(app):
    heard = []

    @app.add_system
    def now_and_then(world, dt):
        world.removed(Enemy)
        if dt > 0.02:
            heard.append(world.added(Enemy).tolist())

    app.step(dt=0.03)
    orcs = []
    for _ in range(3):
        orcs.append(app.world.spawn(Enemy()))
        app.step()
    app.step(2, dt=0.03)

    assert heard == [[], orcs, []]


def test_a_write_to_a_slice_that_outlived_its_loop_is_a_change(app):
    world, heard = app.world, []
    crate = world.spawn(Transform())
    app.add_system(lambda world, dt: heard.append(world.changed(Transform).tolist()))
    (heights,) = [places.position[:, 1] for (places,) in world.columns(Transform)]
    app.step(3)
    heights += 2
    app.step(2)
    heights += 1
    del heights
    app.step()

    assert heard == [[crate], [], [], [crate], [], [crate]]
    assert world.get(crate, Transform).world_position.y == 3 and not world.resources[Storage].loans


def test_a_slice_that_is_kept_does_not_make_one_write_look_like_many(app):
    world = app.world
    crates = world.spawn_many(Transform(), count=3).tolist()
    (heights,) = [places.position[:, 1] for (places,) in world.columns(Transform)]
    app.add_system(lambda world, dt: None)
    app.step()
    world.changed(Transform)
    heights[1] = 2
    app.step()

    assert world.changed(Transform).tolist() == [crates[1]]
