import pytest

from vitrail import Name, VitrailError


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
