from dataclasses import dataclass

import pytest

from vitrail import VitrailError

STAGES = "fixed", "update", "late"


@dataclass
class Hit:
    damage: int


def log_of(app, stage, read=lambda world, dt: [dt]):
    log = []
    app.add_system(lambda world, dt: log.extend(read(world, dt)), stage)
    return log


def test_systems_run_by_stage_then_in_the_order_added(app):
    order = []

    @app.add_system(stage="late")
    def last(world, dt):
        order.append("late")

    @app.add_system
    def second(world, dt):
        order.append("a")

    app.add_system(lambda world, dt: order.append("b"))
    app.add_system(lambda world, dt: order.append("fixed"), stage="fixed")
    app.step()
    app.remove_system(second)
    app.step()

    assert order == ["fixed", "a", "b", "late", "fixed", "b", "late"]


@pytest.mark.parametrize("rate", [7, 24, 30, 60, 75, 144, 1000])
def test_ten_seconds_are_600_fixed_steps_at_any_frame_rate(app, rate):
    steps = log_of(app, "fixed")

    app.step(10 * rate, dt=1 / rate)

    assert steps == [1 / 60] * 600


def test_catching_up_after_a_stall_is_bounded(app):
    steps = log_of(app, "fixed")

    app.step(dt=60)
    app.step()

    assert len(steps) == 16


def test_time_can_be_scaled_and_paused(app):
    fixed, update = log_of(app, "fixed"), log_of(app, "update")

    app.time.scale = 0.5
    app.step(2, dt=0.1)
    app.time.paused = True
    app.step(dt=0.1)

    assert (len(fixed), update, app.time.elapsed, app.time.real_dt) == (6, [0.05, 0.05, 0], 0.1, 0.1)


@pytest.mark.parametrize("dt", [1 / 240, 1 / 60, 1 / 15])
def test_each_stage_sees_each_press_and_each_event_once(app, dt):
    presses = [
        log_of(app, stage, lambda world, _: [1] * world.input.just_pressed("space")) for stage in STAGES
    ]
    hits = [log_of(app, stage, lambda world, _: world.events.read(Hit)) for stage in STAGES]
    app.add_system(lambda world, _: world.time.frame == 2 and world.events.emit(Hit(3)))

    app.world.events.emit(Hit(1))
    app.world.events.emit("something else")
    app.world.events.emit(Hit(2))
    app.input.press("space")
    app.input.release("space")
    app.step(12, dt)

    assert presses == [[1]] * 3
    assert hits == [[Hit(1), Hit(2), Hit(3)]] * 3


def test_an_exception_names_its_system(app):
    @app.add_system
    def explode(world, dt):
        return 1 / 0

    with pytest.raises(ZeroDivisionError, match="explode"):
        app.step()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((lambda world: None,), r"takes \(world, dt\)"),
        ((print, "updat"), "Did you mean 'update'"),
        ((3,), "function"),
    ],
)
def test_a_bad_system_is_refused_when_added(app, arguments, message):
    with pytest.raises(VitrailError, match=message):
        app.add_system(*arguments)
