from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import App, VitrailError
from vitrail.framework.platform import gamepads


def test_an_action_answers_to_each_of_its_keys_until_it_is_rebound(app):
    keys = app.input
    keys.bind("fire", "mouse_left", "pad_right_trigger")
    keys.press("pad2_right_trigger", 0.7)
    app.step()
    assert (keys.held("fire"), keys.just_pressed("fire"), keys.held("pad1_right_trigger")) == (
        True,
        True,
        False,
    )

    keys.bind("fire", "f")
    assert (keys.held("fire"), keys.actions) == (False, {"fire": ("f",)})
    keys.press("fire")
    app.step()
    assert keys.pressed_keys == ("f",)


def test_an_axis_takes_keys_sticks_and_the_mouse(app):
    keys = app.input
    keys.bind_axis("steer", ("a", "pad_left_stick_left", "mouse_moved_left"), ("d", "pad_left_stick_right"))

    readings = []
    for x in (0.19, 0.6, -1.4):
        keys.move_stick("left", (x, 0))
        readings.append(keys.axis("steer"))
    keys.press("d")
    readings.append(keys.axis("steer"))
    keys.lose_focus()
    keys.move_mouse((-25, 0))
    app.step()

    assert [*readings, keys.axis("steer")] == pytest.approx([0, 0.5, -1, 0, -2.5])


def test_a_trembling_trigger_is_one_press(app):
    presses = 0
    for strength in (0.51, 0.49, 0.52, 0.45):
        app.input.press("pad_left_trigger", strength)
        app.step()
        presses += app.input.just_pressed("pad_left_trigger")

    assert presses == 1


@given(st.lists(st.floats(0.001, 0.1), min_size=1, max_size=8))
def test_each_stage_sees_a_tap_and_its_text_once_at_any_frame_times(times):
    with App(backend="none") as app:
        seen = {"fixed": "", "update": "", "late": ""}
        app.input.bind("jump", "space")
        for stage in seen:

            def watch(world, dt, stage=stage):
                seen[stage] += "v" * world.input.just_pressed("jump") + "^" * world.input.just_released(
                    "jump"
                )
                seen[stage] += world.input.typed

            app.add_system(watch, stage)
        app.input.press("space")
        app.input.release("space")
        app.input.type_text("é\n")
        for dt in (*times, 0.05):
            app.step(dt=dt)

    assert set(seen.values()) == {"v^é"}


def test_pyglets_controllers_come_and_go(app, monkeypatch):
    class Pad:
        device = SimpleNamespace(is_open=True)
        open = close = remove_handlers = push_handlers = lambda *_: None

    first, second, keys = Pad(), Pad(), app.input
    manager = SimpleNamespace(push_handlers=lambda **_: None, get_controllers=lambda: [first])
    stand_in = SimpleNamespace(platform_event_loop=None, ControllerManager=lambda: manager)
    monkeypatch.setattr(gamepads, "importlib", SimpleNamespace(import_module=lambda _: stand_in))
    pads = gamepads.Gamepads(keys)

    pads.on_connect(second)
    pads.on_button_press(second, "leftshoulder")
    pads.on_dpad_motion(first, SimpleNamespace(x=0, y=1))
    pads.on_stick_motion(first, "rightstick", SimpleNamespace(x=-1, y=0))
    assert keys.gamepads == (1, 2)
    assert all(map(keys.held, ("pad2_left_shoulder", "pad1_up", "pad_right_stick_left")))

    pads.on_disconnect(first)
    assert (keys.gamepads, keys.held("pad_up"), keys.held("pad_left_shoulder")) == ((2,), False, True)
    assert keys.connect_gamepad() == 1


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda keys: keys.held("jupm"), "Did you mean 'jump'"),
        (lambda keys: keys.bind("jump", "spcae"), "Did you mean 'space'"),
        (lambda keys: keys.bind("left", "a"), "is a key"),
        (lambda keys: keys.axis("stear"), "Did you mean 'steer'"),
    ],
)
def test_a_wrong_name_suggests_the_nearest_and_changes_nothing(app, action, message):
    app.input.bind("jump", "space")
    app.input.bind_axis("steer", "a", "d")

    with pytest.raises(VitrailError, match=message):
        action(app.input)

    assert app.input.actions == {"jump": ("space",)}
