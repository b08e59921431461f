import numpy as np
import pytest

from vitrail import Name, Sound, VitrailError


@pytest.fixture
def log(app):
    """Three states, each of which spawns an entity of its name and notes what it does."""
    log = []
    for name in ("menu", "play", "pause"):
        app.add_state(
            name,
            enter=lambda world, name=name: world.spawn(Name(name)),
            leave=lambda world, name=name: log.append(f"left {name}"),
            pauses=name == "pause",
        )
        app.add_system(lambda world, dt, name=name: log.append(name), state=name)
    return log


def names(world):
    return sorted(name.value for _, (name,) in world.query(Name))


def test_a_state_owns_its_systems_and_whatever_is_spawned_under_it(app, log):
    world = app.world
    world.spawn(Name("always"))
    world.states.switch("menu")
    app.step()
    world.spawn(Name("spark"))
    world.states.keep(world.spawn(Name("score"), parent=world.find("menu")))

    world.states.switch("play")
    app.step()

    assert (log, names(world), world.states.current) == (
        ["menu", "left menu", "play"],
        ["always", "play", "score"],
        "play",
    )


def test_a_pause_covers_play_and_gives_it_back(app, log):
    world = app.world
    world.states.switch("play")
    app.step()
    world.tasks.after(0.1, lambda: log.append("timer"), real_time=True)

    world.states.push("pause")
    app.step(20)
    assert (set(log[1:]), names(world), app.time.paused) == ({"pause"}, ["pause", "play"], True)

    world.states.pop()
    app.step(6)
    assert (log[-2:], names(world), app.time.paused) == (["play", "timer"], ["play"], False)


def test_restarting_from_a_pause_ends_its_tasks_and_the_pause(app, log):
    world = app.world
    world.states.switch("play")
    app.step()
    task, before = world.tasks.every(1, list), world.find("play")
    world.states.push("pause")
    world.states.switch("play")

    app.step()

    assert (log[1:], task.done, app.time.paused) == (["left pause", "left play", "play"], True, False)
    assert world.find("play") != before


def test_one_key_press_changes_state_once(app, log):
    states = app.world.states
    app.add_system(lambda world, dt: world.input.just_pressed("p") and states.push("pause"), state="play")
    app.add_system(lambda world, dt: world.input.just_pressed("p") and states.pop(), "late", "pause")
    states.switch("play")

    app.input.press("p")
    app.step(3)

    assert states.current == "pause"


def test_a_state_does_not_read_events_from_before_it_was_entered(app, log):
    app.add_system(lambda world, dt: log.extend(world.events.read(int)), state="play")
    app.world.events.emit(1)
    app.step(2)

    app.world.states.switch("play")
    app.step()
    app.world.events.emit(2)
    app.step()

    assert log == ["play", "play", 2]


def test_mistakes_are_named(app, log):
    with pytest.raises(VitrailError, match="Did you mean 'play'"):
        app.world.states.switch("paly")
    with pytest.raises(VitrailError, match="add_state"):
        app.add_system(print, state="credits")

    app.add_state("dizzy", lambda world: world.states.switch("dizzy"))
    app.world.states.switch("dizzy")
    with pytest.raises(VitrailError, match="'dizzy' loop"):
        app.step()


def test_an_entity_can_be_handed_to_a_state_below(app, log):
    world = app.world
    world.states.switch("play")
    world.states.push("pause")
    app.step()
    world.states.keep(world.spawn(Name("loaded")), state="play")

    world.states.pop()
    app.step()
    assert names(world) == ["loaded", "play"]
    world.states.switch("menu")
    app.step()
    assert names(world) == ["menu"]


def test_a_restart_drops_the_old_rounds_events_and_loops(app):
    def enter(world):
        world.events.emit(f"began in {world.time.frame}")
        world.audio.play(Sound(np.zeros(99)), loop=True)

    seen = []
    app.add_state("race", enter)
    app.add_state("won")
    app.add_system(lambda world, dt: seen.extend(world.events.read(str)), state="race")
    app.world.audio.play_music(Sound(np.zeros(99)))
    for _ in range(2):
        app.world.states.switch("race")
        app.step()
        app.world.events.emit("finished")
        app.world.states.push("won")
        app.step(9)

    assert seen == ["began in 0", "began in 10"]
    assert [voice.playing for voice in app.world.audio.played] == [True, False, True]


def test_a_system_may_belong_to_several_states(app, log):
    seen = []
    app.add_system(lambda world, dt: seen.append(world.states.current), state=("menu", "pause"))
    for name in ("menu", "play", "pause"):
        app.world.states.switch(name)
        app.step()

    assert seen == ["menu", "pause"]


def test_the_tasks_of_a_pause_run_in_real_time(app, log):
    app.world.states.switch("pause")
    app.step()
    task = app.world.tasks.after(0.1, lambda: None)
    app.step(6)

    assert task.done and app.time.paused


def test_a_function_of_the_wrong_kind_is_refused_at_once(app):
    def countdown(world):
        yield 3

    with pytest.raises(VitrailError, match="state 'race' cannot yield"):
        app.add_state("race", countdown)
    with pytest.raises(VitrailError, match=r"takes \(world\)"):
        app.add_state("race", lambda world, dt: None)
    with pytest.raises(VitrailError, match=r"takes \(\)"):
        app.world.tasks.after(1, lambda world: None)


def test_arguments_go_to_enter_and_wrong_ones_raise_at_the_call(app):
    log, states = [], app.world.states
    app.add_state("talk", lambda world, name="nobody", *, mood: log.append((name, mood)))
    app.add_state("bare")

    states.switch("talk", name="Ada", mood=1)
    states.push(name="talk", mood=2)
    app.step()

    assert log == [("Ada", 1), ("nobody", 2)]
    for state, arguments, message in (
        ("talk", {}, "'mood'"),
        ("talk", {"mood": 1, "mod": 2}, "'mod'"),
        ("bare", {"a": 1}, "no enter"),
    ):
        with pytest.raises(VitrailError, match=message):
            states.push(state, **arguments)
