import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import App, FlyController, Transform, VitrailError, tap
from vitrail.framework.input.keys import US_CAPS

PLACES = {cap: place for place, cap in US_CAPS.items()}
FRENCH = {PLACES[us]: cap for us, cap in zip("qwaz;m,./'146-", "azqwm,;:!ù&'-)", strict=True)}


@pytest.mark.parametrize(
    ("pressed", "bound"), [("w", "physical_w"), ("physical_w", "w"), ("space", "physical_space")]
)
def test_with_no_window_the_keyboard_is_a_us_one(app, pressed, bound):
    keys = app.input
    keys.bind_axis("ahead", positive=bound)

    keys.press(pressed)
    app.step()
    assert (keys.axis("ahead"), keys.just_pressed(bound)) == (1, True)
    assert keys.pressed_keys == (pressed.removeprefix("physical_"),)

    keys.release(bound)
    assert not keys.held(pressed)


def test_labels(app):
    app.input.bind("jump", "space", "pad_a")
    app.input.bind("nothing")
    labels = {"physical_w": "W", "w": "W", "1": "1", "slash": "/", "jump": "Space", "nothing": "", "f5": "F5"}
    labels |= {"left_shift": "Left Shift", "shift": "Shift", "physical_tab": "Tab", "pad_a": "Pad A"}

    assert {key: app.input.label(key) for key in labels} == labels
    with pytest.raises(VitrailError, match="Did you mean 'physical_w'"):
        app.input.label("physicl_w")


def test_a_test_can_play_on_a_french_keyboard(app):
    keys = app.input
    keys.set_layout(FRENCH)
    places = [f"physical_{name}" for name in ("w", "m", "semicolon", "1", "4", "6", "apostrophe")]
    for place in places:
        keys.press(place)
    app.step()

    assert keys.pressed_keys == ("z", "comma", "m", "1", "4", "6", "apostrophe")
    assert "".join(map(keys.label, places)) == "Z,M146Ù" and not keys.held("w")


@given(st.permutations([*US_CAPS.values(), *"éß^ж", "", "لا"]))
def test_on_any_layout_each_key_has_a_name_that_means_it_alone(caps):
    with App(backend="none") as app:
        app.input.set_layout(dict(zip(US_CAPS, caps, strict=False)))
        for place in US_CAPS:
            app.input.press(place)
        app.step()
        for place, name in zip(US_CAPS, app.input.pressed_keys, strict=True):
            assert app.input.held(place) and app.input.label(name)
            app.input.release(name)
            assert not app.input.held(place)


@pytest.mark.parametrize(("caps", "letters"), [({}, "wasdqe"), (FRENCH, "zqsdae")])
def test_default_bindings_go_by_place(app, caps, letters):
    keys, seen = app.input, []
    keys.set_layout(caps)
    app.world.spawn(Transform(), FlyController())
    app.step()

    for letter in letters:
        keys.press(letter)
        seen.append(tuple(map(keys.axis, ("move_right", "move_up", "move_forward"))))
        keys.release(letter)

    assert seen == [(0, 0, 1), (-1, 0, 0), (0, 0, -1), (1, 0, 0), (0, -1, 0), (0, 1, 0)]


def test_an_axis_follows_its_actions_when_they_are_rebound(app):
    keys = app.input
    keys.bind("brake", "s")
    keys.bind("speed", "w", "pad_right_trigger")
    keys.bind_axis("throttle", "brake", ("speed", "up"))

    keys.press("pad_right_trigger", 0.25)
    assert keys.axis("throttle") == 0.25
    keys.bind("brake", "b")
    keys.press("b")
    assert keys.axis("throttle") == -0.75
    with pytest.raises(VitrailError, match="Did you mean 'brake'"):
        keys.bind_axis("throttle", "brak")


def test_a_capture_can_be_cancelled_by_the_player_or_the_game(app):
    log = []
    app.add_system(lambda world, dt: log.extend(f"game: {key}" for key in world.input.pressed_keys))

    app.input.capture_key(log.append, cancel=("escape", "pad_b"), on_cancel=lambda: log.append("cancelled"))
    tap(app, "pad2_b", "x")
    app.input.capture_key(log.append)
    app.input.capture_key(None)
    tap(app, "y")
    app.input.capture_key(log.append, cancel="escape")
    tap(app, "z")
    app.input.capture_key(log.append)
    tap(app, "escape")

    assert log == ["cancelled", "game: x", "game: y", "z", "escape"]


@pytest.mark.parametrize(
    ("steps", "is_caught"),
    [
        ("capture", True),
        ("capture pop", False),
        ("capture restart", False),
        ("capture push", True),
        ("capture push step pop", True),
        ("restart capture", True),
        ("push capture step pop", False),
    ],
)
def test_a_capture_ends_with_its_state(app, steps, is_caught):
    caught, states = [], app.world.states
    actions = {"capture": lambda: app.input.capture_key(caught.append), "pop": states.pop, "step": app.step}
    actions |= {"push": lambda: states.push("options"), "restart": lambda: states.switch("options")}
    app.add_state("options")
    for step in ("push", "step", *steps.split()):
        actions[step]()

    tap(app, "k")

    assert caught == ["k"] * is_caught
