import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import (
    Animator,
    App,
    Clip,
    ClipFinished,
    Name,
    Quat,
    Track,
    Transform,
    VitrailError,
    VitrailWarning,
)


def slide(name, start, end, target="part"):
    return Clip(name, [Track(target, "position", [0, 1], [(start, 0, 0), (end, 0, 0)])])


CLIPS = slide("walk", 0, 1), slide("run", 10, 20), Clip("grow", [Track("part", "scale", [0], [(3, 3, 3)])])


def character(world, clips=CLIPS):
    animator, part = Animator(clips), Transform(position=(-5, 0, 0))
    world.spawn(part, Name("part"), parent=world.spawn(Transform(), animator))
    return animator, part


@pytest.mark.parametrize(
    ("interpolation", "values", "expected"),
    [
        ("step", [2, 6], [2, 2, 2, 6, 6]),
        ("linear", [2, 6], [2, 2, 3, 6, 6]),
        # A quarter through 2 s: 27/32 × 2 + 9/64 × 2 s × 8 + 5/32 × 6 − 3/64 × 2 s × 16.
        ("cubic", [(99, 2, 8), (16, 6, 99)], [2, 2, 3.375, 6, 6]),
    ],
)
def test_keys_are_interpolated_and_held_beyond_their_ends(app, interpolation, values, expected):
    track = Track("part", "position", [1, 3], np.multiply.outer(values, (1, 0, 0)), interpolation)
    clip = Clip("a", [track, Track("part", "scale", [9], [(1, 1, 1)])])
    crowd = [character(app.world, [clip]) for _ in expected]
    for (animator, _), time in zip(crowd, (0.5, 1, 1.5, 3, 4), strict=True):
        animator.play("a", time=time, speed=0)

    app.step()

    assert [part.x for _, part in crowd] == pytest.approx(expected)


ANGLES = st.tuples(*[st.floats(-180, 180)] * 3)


@given(ANGLES, ANGLES, st.floats(0, 0.99), st.sampled_from([1, -1]))
def test_rotations_turn_evenly_the_short_way(first, second, share, sign):
    start, end = Quat.euler(*first), Quat.euler(*second)
    with App(backend="none") as app:
        animator, part = character(
            app.world, [Clip("a", [Track("part", "rotation", [0, 1], [start, np.multiply(end, sign)])])]
        )
        animator.play("a", time=share, speed=0)
        app.step()

    assert abs(np.dot(start, end)) < 1e-6 or abs(np.dot(part.rotation, start.slerp(end, share))) > 1 - 1e-6


@pytest.mark.parametrize(("speed", "x"), [(1, 0.25), (2, 0.5), (-1, 0.75)])
def test_a_clip_loops_at_its_speed(app, speed, x):
    animator, part = character(app.world)
    animator.play("walk", speed=speed)

    app.step(75)

    assert (part.x, animator.playing, animator.clip) == (pytest.approx(x), True, "walk")


@pytest.mark.parametrize(("speed", "x"), [(1, 1), (-1, 0)])
def test_a_clip_that_does_not_loop_holds_its_end_and_says_so_once(app, speed, x):
    animator, part = character(app.world)
    animator.play("walk", loop=False, speed=speed)
    heard = []
    app.add_system(
        lambda world, dt: heard.extend((world.time.frame, each) for each in world.events.read(ClipFinished)),
        "late",
    )

    app.step(90)

    assert (part.x, animator.playing, heard) == (x, False, [(60, ClipFinished(1, "walk"))])


def test_playing_the_current_clip_again_does_not_restart_it(app):
    animator, part = character(app.world)
    app.add_system(lambda world, dt: animator.play("walk"))

    app.step(30)

    assert part.x == pytest.approx(0.5)


def test_a_cross_fade_blends_two_running_clips(app):
    animator, part = character(app.world)
    animator.play("walk", time=0.1).play("run", fade=0.8)

    app.step(dt=0.2)
    assert part.x == pytest.approx(0.75 * 0.3 + 0.25 * 12)

    app.step(3, dt=0.2)
    assert part.x == pytest.approx(18)


def test_an_interrupted_fade_goes_on_from_the_pose_it_reached(app):
    animator, part = character(app.world)
    animator.play("walk", speed=0).play("run", fade=1, speed=0)
    app.step(dt=0.5)

    animator.play("grow", fade=1)
    app.step(2, dt=0.25)

    assert (part.x, part.scale.x) == pytest.approx((0, 2))  # half way from 5 to its rest at −5


def test_pausing_holds_the_pose_and_a_late_system_has_the_last_word(app):
    animator, part = character(app.world)
    animator.play("run")
    app.step(dt=0.5)
    app.time.paused = True
    app.step(5)
    assert part.x == 15

    animator.time = 0.1
    app.add_system(lambda world, dt: setattr(part, "y", 7), "late")
    app.step()
    assert part.position == (11, 7, 0)


def test_characters_come_and_go_without_disturbing_the_others(app):
    crowd = [character(app.world) for _ in range(5)]
    for number, (animator, _) in enumerate(crowd):
        animator.play(CLIPS[number % 2].name, time=number / 10, speed=0)
    app.step()

    app.world.despawn_many([1, 4])  # a whole character, and another's part
    app.world.add(6, Animator([]))  # moves that part to another block
    animator, part = character(app.world)
    animator.play("run", time=0.5, speed=0)
    app.step()

    assert [each.x for each in (crowd[2][1], crowd[3][1], crowd[4][1], part)] == pytest.approx(
        [0.2, 13, 0.4, 15]
    )


def test_a_track_with_no_target_warns(app):
    character(app.world, [slide("a", 0, 1, target="tail")])

    with pytest.warns(VitrailWarning, match="'tail'"):
        app.step()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Animator(CLIPS).play("wlak"), "Did you mean 'walk'"),
        (lambda: Animator(CLIPS).play("walk", fade=-1), "fade must be"),
        (lambda: Animator([CLIPS[0]] * 2), "different names"),
        (lambda: Track("a", "colour", [0], [(1, 1, 1)]), "Valid: position"),
        (lambda: Track("a", "position", [1, 0], [(1, 1, 1)] * 2), "rising"),
        (lambda: Track("a", "rotation", [0], [(1, 1, 1)]), r"shape \(1, 4\)"),
    ],
)
def test_mistakes_raise_at_once(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


def test_a_late_nudge_does_not_pile_up_while_paused(app):
    animator, part = character(app.world)
    animator.play("run")
    app.add_system(lambda world, dt: setattr(part, "y", part.y + 1), "late")
    app.time.paused = True

    app.step(5)

    assert part.y == 1


def test_a_target_that_is_replaced_is_found_again(app):
    character(app.world)[0].play("run", speed=0)
    app.step()

    app.world.despawn(2)
    part = Transform()
    app.world.spawn(part, Name("part"), parent=1)
    app.step()

    assert part.x == 10
