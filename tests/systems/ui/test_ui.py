import font_roboto
import numpy as np
import pytest
from scenes import BLACK, GREEN, RED, near, picture
from ui import show

from vitrail import (
    AssetError,
    Atlas,
    Bar,
    Button,
    Checkbox,
    Column,
    Label,
    Panel,
    Picture,
    Row,
    Screen,
    Slider,
    TextField,
    Texture,
    Theme,
    VitrailError,
    Widget,
    click,
    tap,
)


@pytest.fixture
def game(app):
    """What reaches the game, in any stage."""
    seen = []

    def watch(world, dt):
        keys = world.input
        seen.extend([*keys.pressed_keys, *keys.typed, *["scroll"] * bool(keys.scroll_delta)])
        seen.extend(key for key in ("mouse_left", "space") if keys.held(key) or keys.just_released(key))

    for stage in ("fixed", "update", "late"):
        app.add_system(watch, stage)
    return seen


@pytest.mark.parametrize(
    ("anchor", "corner"), [("top_left", (-3, 4)), ("center", (107, 114)), ("bottom_right", (217, 224))]
)
def test_a_ui_keeps_to_its_anchor(app, anchor, corner):
    bar = Bar(width=100, height=20)
    show(app, bar, anchor=anchor, offset=(-3, 4))

    assert bar.rect == (*corner, 100, 20)


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_rows_and_columns_share_out_their_room(app, ratio):
    app.world.resources.add(Screen((640, 480), ratio))
    first, second, third = Bar(width=40, height=10), Bar(width=20, height=30, grow=True), Bar(height=8)
    show(
        app,
        Panel(Row(first, Bar(visible=False), second, gap=4), third, width=200, padding=10, gap=6),
        anchor="top_left",
    )

    expected = [(10, 20, 40, 10), (54, 10, 136, 30), (10, 46, 180, 8)]

    assert [list(each.rect) for each in (first, second, third)] == np.multiply(expected, ratio).tolist()


def test_a_label_wraps_to_its_width(app):
    one, many = Label("word"), Label("word " * 8 + "x" * 30, width=100)
    show(app, Column(one, many, align="start"))

    assert (many.rect.width, many.rect.height // one.rect.height) == (100, 7)


def test_what_does_not_change_is_not_laid_out_again(app, monkeypatch):
    score, measured = Label("0"), []
    show(app, Panel(Row(score), Label("Score")))
    show(app, Label("Other"), anchor="top")
    measure = Label.measure
    monkeypatch.setattr(Label, "measure", lambda self, *rest: measured.append(self) or measure(self, *rest))
    app.add_system(lambda world, dt: setattr(score, "text", str(world.time.frame // 10)))

    app.step(15)

    assert measured == [score]


def test_a_click_on_the_ui_works_it_and_never_reaches_the_game(app, game):
    clicks = []
    button, off = (
        Button("Go", lambda: clicks.append("go")),
        Button("No", lambda: clicks.append("no"), enabled=False),
    )
    panel = Panel(button, off)
    show(app, panel)

    for target in (button, off.rect.center, (panel.rect.x + 5, panel.rect.y + 5)):
        click(app, target)
    app.input.move_mouse(button.rect.center)
    app.input.press("mouse_left")
    app.input.release("mouse_left")  # within one frame
    app.step()
    assert (clicks, game) == (["go", "go"], [])

    click(app, (1, 1))
    tap(app, "space")
    assert clicks == ["go", "go"] and {"mouse_left", "space"} == set(game)


@pytest.mark.parametrize("modal", [False, True])
def test_the_wheel_reaches_the_game_through_a_ui(app, modal):
    panel = Panel(Button("Go"))
    show(app, panel, modal=modal)
    app.input.move_mouse(panel.rect.center)

    app.input.scroll(2)
    app.step()

    assert (app.input.scroll_delta, app.input.just_pressed("wheel_up")) == (2, True)


def test_dragging_off_a_button_cancels_and_a_slider_follows_the_drag(app):
    log = []
    button, slider = Button("Go", lambda: log.append("go")), Slider(0, 0, 10, step=2, on_change=log.append)
    show(app, Column(button, slider))

    for start in (button, slider):
        app.input.move_mouse(np.add(start.rect.center, (14, 0)))
        app.input.press("mouse_left")
        app.step()
        app.input.move_mouse((319, 0))
        app.step()
        app.input.release("mouse_left")
        app.step()

    assert log == [6, 10]


@pytest.mark.parametrize(
    ("down", "right", "confirm"),
    [
        ("down", "right", "enter"),
        ("pad_down", "pad_right", "pad_a"),
        ("pad_left_stick_down", "pad2_right", "space"),
    ],
)
def test_a_menu_is_worked_by_keyboard_or_gamepad(app, game, down, right, confirm):
    log = []
    box, slider = Checkbox("On", on_change=log.append), Slider(0.5, on_change=log.append)
    row = Row(Button("A", lambda: log.append("a"), width=150), Button("B", lambda: log.append("b")))
    ui = show(app, Panel(box, Button(enabled=False), slider, row), modal=True)

    tap(app, confirm, down, right, down, right, confirm, down)

    assert (log, ui.focus, game) == ([True, 0.55, "b"], box, [])
    tap(app, "escape")
    assert set(game) == {"escape"}


def test_a_hud_takes_keys_only_after_tab_and_a_menu_blocks_it(app, game):
    log = []
    button = Button("Go", lambda: log.append("go"))
    show(app, button, anchor="top_left")
    tap(app, "enter", "tab", "enter", "escape", "enter")
    assert (log, game) == (["go"], ["enter"] * 6)

    show(app, Label("Paused"), modal=True)
    click(app, button.rect.center)
    assert (log, len(game)) == (["go"], 6)


def test_a_text_field_edits_and_keeps_the_keys_from_the_game(app, game):
    log = []
    field = TextField(
        "ac", max_length=5, on_change=log.append, on_submit=lambda text: log.append(f"[{text}]")
    )
    show(app, field)
    click(app, field)

    tap(app, "left", "w", "space")
    app.input.type_text("бγdef")
    tap(app, "backspace", "home", "delete", "enter")
    assert (log, game) == (["aбγdc", "aбγc", "бγc", "[бγc]"], [])

    tap(app, "end")
    app.input.press("backspace")
    app.step(40)
    assert field.text == ""


def test_bars_and_pictures_fill_exactly_their_pixels(offscreen_app):
    offscreen_app.world.resources[Theme].radius = 0
    bar, image = Bar(0.25, "red", width=200, height=10), Picture(Texture([[RED, RED]]), width=60)
    show(offscreen_app, Column(bar, image, gap=0, align="start"), anchor="top_left")

    is_red = (picture(offscreen_app) == RED).all(axis=2)

    assert (is_red[:10, :50].all(), is_red[10:40, :60].all(), is_red.sum()) == (True, True, 500 + 1800)


def test_text_is_as_sharp_at_any_pixel_ratio(gl):
    show(gl, Label("HIH", size=30, color="white"))
    for ratio in (1, 1.25, 2):
        gl.world.resources.add(Screen((320, 240), ratio))
        pixels = picture(gl)[..., 0]
        stem = pixels[:, pixels.sum(axis=0).argmax()]

        assert (stem == 255).sum() == pytest.approx(21.3 * ratio, abs=1.5) and (
            (stem > 0) & (stem < 255)
        ).sum() <= 2


def test_a_panel_is_rounded_and_wears_the_theme(gl):
    gl.world.resources.add(Theme(panel="red"))
    panel = Panel(width=100, height=100)
    show(gl, panel)

    pixels = picture(gl)

    assert near(pixels[120, 160], RED) and near(pixels[panel.rect.y, panel.rect.x], BLACK)


def test_a_font_can_be_named_for_one_label_or_for_all(gl, tmp_path):
    thin, label = font_roboto.font_files["RobotoThin"], Label("Ωж")
    show(gl, label)
    usual = picture(gl).sum()
    label.font = thin
    own = picture(gl).sum()
    label.font, gl.world.resources[Theme].font = None, thin

    assert picture(gl).sum() == own < 0.8 * usual
    (tmp_path / "a.ttf").write_text("no font")
    with pytest.raises(AssetError, match="cannot be read as a font"):
        label.font = tmp_path / "a.ttf"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Panel("text"), "must be a Widget"),
        (lambda: Row(algin="end"), "Did you mean 'align'"),
        (lambda: Button("Go", on_click="start"), "on_click"),
        (lambda: Slider(low=1, high=1), "less than its high"),
        (lambda: setattr(panel := Panel(), "children", [Row(panel)]), "inside itself"),
    ],
)
def test_mistakes_raise_at_once(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


def test_a_menu_too_large_for_the_screen_shrinks_and_a_hud_does_not(app):
    clicks = []
    panel = Panel(*(Button(str(number), lambda n=number: clicks.append(n)) for number in range(12)))
    ui = show(app, panel, modal=True)
    assert 200 < panel.rect.height <= 240
    click(app, "11")

    ui.modal = False
    with pytest.raises(VitrailError, match="past the screen's edge"):
        click(app, "11")
    assert clicks == [11]


def test_a_viewport_stands_for_the_screen(app):
    space = Widget(width=20, height=10)
    show(app, space, anchor="top", viewport=(0.5, 0, 0.5, 0.5))

    assert space.rect == (230, 120, 20, 10)


def test_changes_reach_every_tree_that_a_widget_is_in(app):
    label, image = Label("a"), Picture(Texture(np.ones((8, 32))))
    show(app, Row(label, image))
    before = label.rect.width
    Panel(label)

    label.text = "a longer text"
    app.step()
    assert label.rect.width > before
    image.texture.update(np.ones((32, 8)))
    app.step()
    assert image.rect.size == (8, 32)


def test_a_picture_shows_one_frame_of_an_atlas_with_its_filter(offscreen_app):
    sheet = Atlas(Texture([[BLACK, BLACK, RED, GREEN]]), grid=(2, 1), filter="nearest")
    show(offscreen_app, Picture(sheet, frame=1, width=64), anchor="top_left")

    assert picture(offscreen_app)[16, :64].tolist() == [list(RED)] * 32 + [list(GREEN)] * 32


def test_a_captured_key_reaches_neither_the_menu_nor_the_game(app, game):
    caught = []
    show(app, Button("Go", lambda: caught.append("clicked")), modal=True)
    for key in ("space", "mouse_left", "down"):
        app.input.capture_key(caught.append)
        tap(app, key)

    assert (caught, game) == (["space", "mouse_left", "down"], [])


def test_a_way_held_in_a_menu_steers_once_it_closes(app):
    ui = show(app, Button("Go"), modal=True)
    for key in ("up", "enter"):
        app.input.press(key)
    app.step()
    assert not app.input.held("up")

    ui.visible = False
    app.step()
    assert app.input.held("up") and not app.input.held("enter")


def test_typing_goes_after_the_text_of_a_field_that_starts_with_the_focus(app):
    show(app, field := TextField("Ada"), modal=True)
    app.input.type_text("m")
    app.step()

    assert field.text == "Adam"


def test_a_callback_that_cannot_be_called_is_refused_at_once():
    with pytest.raises(VitrailError, match=r"Button\.on_click must be a function that takes \(\)"):
        Button("Go", lambda world: None)
