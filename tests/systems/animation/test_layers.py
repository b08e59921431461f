import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import (
    Animator,
    App,
    ArgumentError,
    Character,
    Clip,
    ClipEvent,
    ClipFinished,
    Collider,
    Name,
    Quat,
    Track,
    Transform,
    VitrailWarning,
    load_scene,
    save_scene,
)


def slide(name, start, end, seconds=1, targets=("legs", "arm", "hand"), **marks):
    return Clip(
        name, [Track(each, "position", [0, seconds], [(start, 0, 0), (end, 0, 0)]) for each in targets], marks
    )


CLIPS = (
    slide("walk", 0, 1, step=[0, 0.5]),
    slide("run", 10, 20, 0.5),
    slide("swing", 100, 104, hit=0.25, done=1),
)


def character(world, clips=CLIPS, **options):
    root = world.spawn(Transform(), animator := Animator(clips, **options))
    parts = {name: Transform() for name in ("legs", "arm", "hand")}
    world.spawn(parts["legs"], Name("legs"), parent=root)
    world.spawn(parts["hand"], Name("hand"), parent=world.spawn(parts["arm"], Name("arm"), parent=root))
    return root, animator, lambda: [round(each.x, 4) for each in parts.values()]


def listen(app, kind):
    heard = []
    app.add_system(lambda world, dt: heard.extend(world.events.read(kind)), "late")
    return heard


@pytest.mark.parametrize(("weight", "arm"), [(1, 102), (0.5, 51.25), (0, 0.5)])
def test_a_layer_moves_only_the_joints_at_and_below_its_mask(app, weight, arm):
    _, animator, pose = character(app.world)
    animator.play("walk").layer("upper", mask="arm", weight=weight).play("swing")

    app.step(30)

    assert pose() == [0.5, arm, arm]


def test_an_additive_layer_adds_how_far_its_clip_has_come(app):
    _, animator, pose = character(app.world)
    animator.play("walk").layer("sway", additive=True, weight=0.5).play("swing")

    app.step(30)

    assert pose() == [1.5] * 3


def test_additive_turns_add_up(app):
    def turn(name, start, end):
        return Clip(name, [Track("arm", "rotation", [0, 1], [Quat.euler(y=start), Quat.euler(y=end)])])

    _, animator, _ = character(app.world, [turn("aim", 30, 30), turn("kick", 10, 50)])
    animator.play("aim").layer("recoil", additive=True).play("kick")

    app.step(30)

    assert app.world.get(app.world.find("arm"), Transform).rotation == pytest.approx(
        Quat.euler(y=50), abs=1e-5
    )


def test_a_layer_that_ends_says_so_and_holds_until_it_is_stopped(app):
    root, animator, pose = character(app.world)
    layer, heard = animator.play("walk", speed=0).layer("upper", "arm"), listen(app, ClipFinished)
    layer.play("swing", loop=False)
    app.step(70)
    assert (heard, pose()) == ([ClipFinished(root, "swing", "upper")], [0, 104, 104])

    layer.stop(fade=0.5)
    app.step(15)
    assert pose() == [0, 52, 52]
    app.step(16)
    assert pose() == [0, 0, 0]


def test_a_blend_keeps_clips_of_different_lengths_in_step(app):
    _, animator, pose = character(app.world)
    animator.blend({"walk": 1, "run": 3}, 2)

    app.step(15)  # a third of the mean cycle of 0.75 s

    assert pose()[0] == pytest.approx((1 / 3 + 10 + 10 / 3) / 2, abs=1e-3)


@pytest.mark.parametrize(
    ("at", "x"), [((0, 0), 0), ((1, 0), 10), ((0, 9), 100), ((0.5, 0), 5), ((0, 0.25), 25)]
)
def test_a_blend_along_two_axes(app, at, x):
    _, animator, pose = character(app.world)
    animator.blend({"walk": (0, 0), "run": (1, 0), "swing": (0, 1)}, at, speed=0)

    app.step()

    assert pose()[0] == pytest.approx(x)


@given(
    st.lists(st.sampled_from([1 / 240, 1 / 60, 0.1, 0.125, 0.25]), min_size=1, max_size=30),
    st.sampled_from([1, 2, 9.5]),
)
def test_each_mark_arrives_once_at_any_frame_rate(steps, speed):
    with App(backend="none") as app:
        heard = listen(app, ClipEvent)
        character(app.world)[1].play("walk", speed=speed)
        for dt in (*steps, 0.0013):
            app.step(dt=dt)

        assert len(heard) == int(app.time.elapsed * speed / 0.5) + 1


def test_marks_come_in_order_and_the_one_at_the_end_comes_too(app):
    root, animator, _ = character(app.world)
    heard = listen(app, ClipEvent)
    animator.layer("upper").play("swing", loop=False, speed=100)

    app.step(3)

    assert heard == [ClipEvent(root, "swing", name, "upper") for name in ("hit", "done")]


def test_root_motion_moves_the_entity_the_way_it_faces_and_not_the_pose(app):
    root, animator, pose = character(app.world, root_motion="legs")
    (place := app.world.get(root, Transform)).rotation = Quat.euler(y=90)
    animator.play("walk")

    app.step(150)

    assert place.position == pytest.approx((0, 0, -2.5), abs=1e-4) and pose()[0] == 0


def test_root_motion_drives_a_character_as_far_as_a_wall(app):
    world = app.world
    world.spawn(Transform((0, -1.5, 0)), Collider.box((40, 1, 40)))
    world.spawn(Transform((2.5, 0, 0)), Collider.box((1, 9, 9)))
    root, animator, _ = character(world, root_motion="legs")
    world.add(root, Character(), Collider.capsule())
    animator.play("walk")

    app.step(61)
    assert world.get(root, Transform).x == pytest.approx(1, abs=0.03)
    app.step(120)
    assert world.get(root, Transform).x == pytest.approx(1.5, abs=0.03)


def test_layers_and_blends_go_on_alike_after_a_save_and_after_a_checkpoint(app, tmp_path):
    def arm_later(app):
        app.step(9)
        return app.world.get(app.world.find("arm"), Transform).x

    _, animator, _ = character(app.world, root_motion="legs")
    animator.blend({"walk": 0, "run": 1}, 0.3).layer("upper", "arm", 0.5, True).play("swing", fade=0.4)
    app.step(9)
    save_scene(app.world, tmp_path / "a.json")
    before, expected = app.world.checkpoint(), arm_later(app)

    app.world.restore(before)
    assert arm_later(app) == expected
    with App(backend="none") as other:
        load_scene(other.world, tmp_path / "a.json")
        assert arm_later(other) == pytest.approx(expected, abs=1e-4)


def test_mistakes_are_named(app):
    _, animator, _ = character(app.world)
    with pytest.raises(ArgumentError, match="different places"):
        animator.blend({"walk": 1, "run": 1}, 1)
    with pytest.raises(ArgumentError, match="mark 'late'"):
        slide("a", 0, 1, late=2)
    animator.layer("upper", "arn").play("swing")
    with pytest.warns(VitrailWarning, match="masks 'arn'.*'arm'"):
        app.step()
    with pytest.raises(ArgumentError, match="may have 4 layers"):
        [animator.layer(str(number)) for number in np.arange(4)]


def test_backwards_the_marks_come_in_the_other_order(app):
    heard = listen(app, ClipEvent)
    character(app.world)[1].play("swing", loop=False, speed=-1)

    app.step(70)

    assert [each.name for each in heard] == ["done", "hit"]


def test_a_character_stops_when_its_root_motion_is_taken_away(app):
    root, animator, _ = character(app.world, root_motion="legs")
    app.world.add(root, walker := Character(gravity_scale=0), Collider.capsule())
    animator.play("walk")
    app.step(5)

    app.world.remove(root, Animator)
    app.step()

    assert walker.velocity == (0, 0, 0)
