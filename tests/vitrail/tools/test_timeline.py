import numpy as np
import pytest

from vitrail import Collider, RigidBody, Transform, host
from vitrail.tools import timeline as module
from vitrail.tools.checksums import checksums
from vitrail.tools.timeline import Rewinder


@pytest.fixture
def game(app):
    """The key D walks at the `speed`, which stands for the game's code."""
    app.world.spawn(place := Transform())
    app.world.spawn(Transform((0, 9, 0)), Collider.box(), RigidBody(angular_velocity=(9, 9, 9)))
    code = {"speed": 1}
    app.add_system(lambda world, dt: setattr(place, "x", place.x + code["speed"] * world.input.held("d")))
    app.tools.add(timeline := Rewinder(app.world, app._loop))
    return timeline, place, code


def play(app):
    """D is down in frames 21 to 70, of 100."""
    sums = [None]
    for frame in range(100):
        (app.input.press if 20 <= frame < 70 else app.input.release)("d")
        app.step(dt=(1 / 60, 1 / 45)[frame % 2])
        sums.append(checksums(app.world))
    return sums


def test_any_frame_comes_back_exactly_in_any_order(app, game):
    sums = play(app)

    for frame in (50, 1, 100, 33, 34, 71, 21):
        game[0].seek(frame)
        assert checksums(app.world) == sums[frame]


def test_a_replay_gives_the_same_input_to_changed_code_and_then_hands_back(app, game):
    timeline, place, code = game
    play(app)
    timeline.seek(60)
    code["speed"] = 10

    timeline.replay()
    app.input.press("d")
    app.step(40)
    assert place.x == 40 + 10 * 10
    app.step()
    assert place.x == 150


def test_playing_on_forgets_the_future_and_takes_the_keys_as_they_now_are(app, game):
    timeline, place, _ = game
    play(app)
    timeline.seek(40)
    place.y = 5

    app.step(10)

    timeline.seek(45)
    assert (place.x, place.y, timeline.span) == (20, 5, (1, 50))


def test_it_keeps_half_a_minute_within_its_memory(app, game, monkeypatch):
    timeline = game[0]
    app.step(400, dt=0.1)
    assert 300 <= timeline.span[1] - timeline.span[0] <= 310

    monkeypatch.setattr(module, "MAX_BYTES", 2 << 20)
    crowd = app.world.spawn_many(Transform(), count=10_000)
    app.add_system(lambda world, dt: world.scatter(crowd, Transform.position, np.full(3, world.time.frame)))
    app.step(150, dt=0.1)
    assert 1 << 20 < timeline.size <= 2 << 20 and 10 < timeline.span[1] - timeline.span[0] < 80


def test_an_edit_is_still_there_after_going_back_and_forth(app, game):
    timeline, place, _ = game
    play(app)
    place.y = 7

    timeline.seek(90)
    timeline.seek(100)

    assert place.y == 7


def test_a_game_on_a_network_cannot_be_rewound(app, game):
    play(app)

    host(app, port=0)
    app.step(31)

    assert game[0].span is None and "network" in game[0].fault
