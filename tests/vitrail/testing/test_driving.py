import pytest
from scenes import flat_camera, quad

from vitrail import (
    UI,
    Button,
    Camera,
    Checkbox,
    Label,
    Material,
    Mesh,
    MeshRenderer,
    Panel,
    TextField,
    Transform,
    VitrailError,
    click,
    is_visible,
    pick,
    step_until,
    tap,
)


def test_step_until_stops_at_the_first_true_value(app):
    assert step_until(app, lambda: app.time.frame >= 7 and "there") == "there"
    assert step_until(app, lambda: True) and app.time.frame == 7


def test_its_failure_shows_the_condition_and_where_the_game_stands(app):
    app.add_state("menu", pauses=True)
    app.world.states.switch("menu")

    with pytest.raises(AssertionError) as failure:
        step_until(app, lambda: app.time.elapsed > 1, limit=30)

    for words in (
        "After 30 frames (0.5 s)",
        "app.time.elapsed > 1",
        "in the state 'menu', and time is paused",
    ):
        assert words in str(failure.value)


def test_a_condition_that_was_already_worked_out_is_refused(app):
    with pytest.raises(VitrailError, match="lambda"):
        step_until(app, app.time.frame > 3)


def test_a_tap_is_one_press_and_one_release(app):
    log, keys = [], app.input
    app.add_system(lambda world, dt: log.append((keys.just_pressed("e"), keys.just_released("e"))))

    tap(app, "e")

    assert log == [(True, False), (False, True)]


def test_clicking_by_label_needs_no_step_first(app):
    log, box, name = [], Checkbox("Sound"), TextField(placeholder="Name")
    app.world.spawn(UI(Panel(Label("Play"), Button("Play", lambda: log.append("played")), box, name)))

    for label in ("Play", "Sound", "Name"):
        click(app, label)
    app.input.type_text("Ann")
    app.step()

    assert (log, box.checked, name.text) == (["played"], True, "Ann")


def test_what_a_player_could_not_click_raises_and_says_why(app):
    app.world.spawn(UI(Panel(Button("Play"), Button("Load", enabled=False), Button("OK"), Button("OK"))))
    for target, words in [
        ("Plya", "Did you mean 'Play'"),
        ("Load", "disabled"),
        ("OK", "2 controls"),
        (Button("Loose"), "not on the screen"),
    ]:
        with pytest.raises(VitrailError, match=words):
            click(app, target)

    app.world.spawn(UI(Label("Paused"), anchor="top", modal=True))
    with pytest.raises(VitrailError, match="another UI covers it"):
        click(app, "Play")


def test_an_entity_is_clicked_where_it_shows(app):
    world, clicked = app.world, []
    flat_camera(world)
    ring = world.spawn(Transform().rotate((1, 0, 0), 90), MeshRenderer(Mesh.torus()))  # its middle is a hole
    world.spawn(*quad(x=-0.9, z=1))
    app.add_system(
        lambda world, dt: world.input.just_pressed("mouse_right") and clicked.append(pick(world).entity)
    )

    click(app, ring, button="right")

    assert clicked == [ring]
    world.spawn(UI(Panel(width=320, height=240)))
    with pytest.raises(VitrailError, match="a UI covers it"):
        click(app, ring)


@pytest.mark.parametrize(
    ("target", "cover", "expected"),
    [
        ({}, None, True),
        ({"x": 9}, None, False),
        ({"x": 3.1}, None, True),
        ({"z": 11}, None, False),
        ({"layer": 1}, None, False),
        ({"visible": False}, None, False),
        ({}, {}, False),
        ({}, {"x": 0.7}, True),
        ({}, {"material": Material.unlit("#fff8", alpha="blend")}, True),
    ],
)
def test_visibility(world, target, cover, expected):
    flat_camera(world, layers={0})
    root = world.spawn(Transform())
    world.spawn(*quad(size=1, **target), parent=root)
    if cover is not None:
        world.spawn(*quad(z=1, **cover))

    assert is_visible(world, root) is expected


def test_a_floor_that_reaches_behind_the_camera_is_visible_until_a_later_camera_clears_it(world):
    world.spawn(Transform((0, 1, 0)), Camera())
    floor = world.spawn(Transform(), MeshRenderer(Mesh.plane(1000)))
    assert is_visible(world, floor)

    world.spawn(Transform(), Camera(order=1, layers={1}))
    assert not is_visible(world, floor)


def test_a_click_waits_for_a_state_that_was_asked_for(app):
    clicks = []
    app.add_state("title", lambda world: world.spawn(UI(Button("Play", lambda: clicks.append(1)))))
    app.world.states.switch("title")

    click(app, "Play")

    assert clicks == [1]
