import numpy as np
import pytest

from vitrail import App, Lifetime, Transform, load_scene, save_scene


@pytest.mark.parametrize("rate", [20, 60, 240])
def test_an_entity_goes_with_its_children_when_its_time_is_up(app, rate):
    spark = app.world.spawn(Lifetime(0.5))
    app.world.spawn(Transform(), parent=spark)

    app.step(rate // 2 - 1, dt=1 / rate)
    assert len(app.world) == 2
    app.step(dt=1 / rate)
    assert len(app.world) == 0


def test_each_of_many_has_its_own_time_which_a_pause_holds(app):
    sparks = app.world.spawn_many(Lifetime.many(np.arange(1, 121) / 60))
    app.step(60)
    app.time.paused = True
    app.step(60)

    assert sorted(entity for entity, _ in app.world.query(Lifetime)) == sparks[60:].tolist()


def test_what_is_left_of_it_is_saved(app, tmp_path):
    app.world.spawn(Lifetime(1))
    app.step(45)
    save_scene(app.world, tmp_path / "save.json")

    with App(backend="none") as other:
        (spark,) = load_scene(other.world, tmp_path / "save.json")
        assert other.world.get(spark, Lifetime).seconds == pytest.approx(0.25)
        other.step(15)
        assert spark not in other.world
