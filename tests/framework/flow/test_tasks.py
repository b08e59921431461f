from typing import get_args

import pytest
from pytest import approx

from vitrail import Color, Label, Light, Mesh, MeshRenderer, Quat, Transform, VitrailError
from vitrail.framework.flow.easing import EASES, Ease


@pytest.mark.parametrize("dt", [1 / 60, 1 / 7, 0.5])
def test_timers_keep_time_at_any_frame_rate(app, dt):
    calls = []
    app.world.tasks.after(1, lambda: calls.append("once"))
    ticking = app.world.tasks.every(0.1, lambda: calls.append("tick"))

    app.step(round(3 / dt), dt)
    ticking.cancel()
    app.step(5, dt)

    assert (calls.count("once"), calls.count("tick"), ticking.done) == (1, 30, True)


def test_a_coroutine_waits_for_seconds_frames_tasks_and_conditions(app):
    world, frames = app.world, []

    def script():
        for wait in (
            lambda: 0.5,
            lambda: None,
            lambda: world.tasks.after(0.1, list),
            lambda: lambda: world.time.frame >= 50,
        ):
            frames.append(world.time.frame)
            yield wait()
        frames.append(world.time.frame)

    task = world.tasks.start(script())
    app.step(60)

    assert (frames, task.done) == ([0, 30, 31, 38, 50], True)


def test_tasks_follow_game_time_unless_told_otherwise(app):
    calls = []
    app.world.tasks.after(1, lambda: calls.append("game"))
    app.world.tasks.after(1, lambda: calls.append("real"), real_time=True)
    app.time.paused = True
    app.step(90)
    assert calls == ["real"]

    app.time.paused, app.time.scale = False, 2
    app.step(30)
    assert calls == ["real", "game"]


def test_tweens_move_each_kind_of_value_and_land_exactly(app):
    place, renderer, label, tasks = (
        Transform(),
        MeshRenderer(Mesh.cube(), "black"),
        Label(size=10),
        app.world.tasks,
    )
    app.world.spawn(place, renderer)
    goals = [(place, "position", (4, 0, 0)), (place, "scale", 5), (place, "rotation", Quat.euler(y=120))]
    for target, name, value in [*goals, (renderer, "color", "white"), (label, "size", 50)]:
        tasks.tween(target, name, value, 1, "linear")

    app.step(15)
    assert (place.x, place.scale.z, renderer.color.g, label.size) == approx((1, 2, 0.25, 20))
    assert place.rotation == approx(Quat.euler(y=30))

    app.step(45)
    assert (place.position, renderer.color, label.size) == ((4, 0, 0), Color("white"), 50)


def test_a_tween_ends_with_its_entity(app):
    entity = app.world.spawn(place := Transform())
    task = app.world.tasks.tween(place, "y", 1, 1, "back")
    app.step()

    app.world.despawn(entity)
    app.step()

    assert task.done


@pytest.mark.parametrize("name", get_args(Ease))
def test_each_ease_runs_from_0_to_1(name):
    assert [EASES[name](t) for t in (0, 1)] == approx([0, 1])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda tasks: tasks.start(lambda: None), "a generator"),
        (lambda tasks: tasks.start(each for each in ["soon"]), "seconds, None"),
        (lambda tasks: tasks.after(1, None), "The function"),
        (lambda tasks: tasks.tween(Transform(), "postion", (1, 1, 1), 1), "Did you mean 'position'"),
        (lambda tasks: tasks.tween(Transform(), "x", 1, 1, "bouncy"), "Did you mean 'bounce'"),
        (lambda tasks: tasks.tween(Label(), "text", "a", 1), "What is tweened"),
    ],
)
def test_mistakes_raise_at_once(world, action, message):
    with pytest.raises(VitrailError, match=message):
        action(world.tasks)


def test_a_newer_tween_replaces_an_older_one(app):
    place = Transform()
    slow, other = app.world.tasks.tween(place, "x", 5, 1), app.world.tasks.tween(place, "y", 5, 1)
    app.step(6)
    app.world.tasks.tween(place, "x", -1, 0.2)
    assert slow.done and not other.done

    app.step(60)
    assert place.position == (-1, 5, 0)


def test_a_tween_keeps_to_a_fields_range_and_to_whole_numbers(app):
    lamp, looks = Light.point(), MeshRenderer(Mesh.cube())
    app.world.tasks.tween(lamp, "intensity", 0, 1, ease="back")
    app.world.tasks.tween(looks, "layer", 10, 1, ease="linear")

    app.step(49)

    assert (lamp.intensity, looks.layer) == (0, 8)
