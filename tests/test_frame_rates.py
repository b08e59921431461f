"""A game written in the stage "fixed" is the same game at any frame rate."""

import itertools
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from vitrail import App, Character, Collider, CollisionEnter, RigidBody, Transform

TICKS = 90


@dataclass(frozen=True)
class Rang:
    tick: int


def build(app, plan, log):
    """`plan` says what to do in which step. `log` gets all that the game can see."""
    world, states, tasks = app.world, app.world.states, app.world.tasks
    world.spawn(Transform(position=(0, -0.5, 0)), Collider.box((40, 1, 40)))
    lift, hero = Transform(position=(6, 0.25, 0)), Character()
    world.spawn(lift, Collider.box((2, 0.5, 2)), RigidBody(kind="kinematic"))
    world.spawn(Transform(position=(6, 1.6, 0)), hero, Collider.capsule())

    def poses():
        return [(entity, place.position, place.rotation) for entity, (place,) in world.query(Transform)]

    def note(*what):
        log.append((world.time.tick, *what))

    def drop():
        place = Transform(position=world.random.uniform((-1, 1, -1), (1, 2, 1)))
        world.spawn(place, Collider.box(), RigidBody(angular_velocity=(1, 2, 3)))

    def script(wait):
        yield wait
        note("waited", poses())
        yield tasks.tween(lift, "y", world.random.uniform(0.3, 1), 0.21)
        yield lambda: world.time.tick % 7 == 0
        world.events.emit(Rang(world.time.tick))
        states.push("talk")

    def enter(world):
        note("entered", states.current, poses())
        drop()
        tasks.every(0.13, drop)
        tasks.start(script(0.11))

    actions = {
        "push": lambda: states.push("talk"),
        "pop": lambda: states.current == "talk" and states.pop(),
        "switch": lambda: states.switch("play"),
        "ring": lambda: world.events.emit(Rang(world.time.tick)),
        "script": lambda: tasks.start(script(None)),
        "timer": lambda: tasks.after(0.05, lambda: note("timer", world.time.elapsed)),
        "thin": lambda: world.despawn_many([each for each, _ in world.query(RigidBody)][1::2]),
        "slow": lambda: setattr(world.time, "scale", 1.5 - world.time.scale),
    }

    def direct(world, dt):
        hero.walk((0.2, 0, 0))
        note(states.current, world.time.elapsed, world.time.dt, poses(), world.events.read(CollisionEnter))
        actions.get(plan.get(world.time.tick), list)()

    app.add_state("play", enter, lambda world: note("left"))
    app.add_state("talk", lambda world: note("talking", poses()))
    app.add_system(direct, "fixed")
    for state in ("play", "talk"):
        app.add_system(lambda world, dt, state=state: note(state, world.events.read(Rang)), "fixed", state)
    states.switch("play")


def played(plan, frame_times):
    log = []
    with App(backend="none") as app:
        build(app, plan, log)
        times = itertools.cycle(frame_times)
        while app.time.tick <= TICKS:
            app.step(dt=next(times))
    return [each for each in log if each[0] < TICKS]


ACTIONS = st.sampled_from(["push", "pop", "switch", "ring", "script", "timer", "thin", "slow"])


@pytest.mark.slow
@settings(max_examples=8)
@given(
    plan=st.dictionaries(st.integers(1, TICKS), ACTIONS, min_size=8, max_size=30),
    uneven=st.lists(st.sampled_from([0.003, 0.011, 1 / 60, 0.029, 1 / 30, 0.2]), min_size=2, max_size=6),
)
def test_every_frame_rate_gives_the_same_game(plan, uneven):
    expected = played(plan, [1 / 60])

    for frame_times in ([1 / 20], [1 / 30], [1 / 144], uneven):
        for found, wanted in zip(played(plan, frame_times), expected, strict=True):
            assert found == wanted, frame_times


@pytest.mark.parametrize("rate", [20, 30, 60])
def test_a_change_of_state_loses_no_step_and_no_event(app, rate):
    steps, heard, updates = [], [], []

    def finish(world, dt):
        world.events.emit("won")
        world.states.switch("over")

    app.add_state("play")
    app.add_state("over")
    app.add_system(finish, "fixed", "play")
    app.add_system(lambda world, dt: steps.append(world.states.current), "fixed")
    app.add_system(lambda world, dt: heard.extend(world.events.read(str)), state="play")
    app.add_system(lambda world, dt: updates.append(dt))
    app.world.states.switch("play")
    app.step(rate // 10, 1 / rate)

    assert (steps, heard, updates) == (["play"] + ["over"] * 5, ["won"], [1 / rate] * (rate // 10))


@pytest.mark.parametrize("by_state", [True, False])
def test_a_pause_stops_the_steps_at_once(app, by_state):
    def pause(world, dt):
        world.states.push("pause") if by_state else setattr(world.time, "paused", True)

    app.add_state("pause", pauses=True)
    app.add_system(pause, "fixed")
    app.step(3, 1 / 20)

    assert app.time.tick == 1


def test_a_fixed_step_has_its_own_clock(app):
    seen = []
    app.add_system(lambda world, dt: seen.append((world.time.tick, world.time.elapsed * 60)), "fixed")
    app.step(2, 1 / 30)

    assert seen == [(tick, approx(tick)) for tick in (1, 2, 3, 4)]


def test_a_tween_is_smooth_between_steps_and_a_coroutine_may_count_frames(app):
    def count():
        while True:
            yield
            frames.append(app.time.frame)

    place, frames, shown = Transform(), [], []
    app.world.tasks.tween(place, "x", 144, 1, "linear")
    app.world.tasks.start(count())
    for _ in range(9):
        app.step(dt=1 / 144)
        shown.append(place.x)

    assert frames == list(range(1, 10)) and shown == approx(frames)
