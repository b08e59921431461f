"""Grids, tabs, choices, tooltips, drag and drop, skins, styles and rich text."""

import numpy as np
import pytest
from scenes import BLUE, GREEN, RED, WHITE, decode, encode, near, picture
from ui import chord, show

from vitrail import (
    UI,
    App,
    Atlas,
    Bar,
    Button,
    Choice,
    Color,
    Column,
    Grid,
    Label,
    NineSlice,
    Panel,
    Picture,
    Row,
    Scroll,
    Span,
    Tabs,
    Texture,
    Theme,
    VitrailError,
    Widget,
    click,
    drag,
    load_scene,
    save_scene,
    tap,
)


def count(pixels, color):
    return int((pixels == color).all(axis=2).sum())


def middle(pixels, widget):
    x, y = map(int, widget.rect.center)
    return tuple(pixels[y, x].tolist())


def test_a_grid_lines_up_its_columns_and_rows_and_the_arrows_follow_them(app):
    cells = [Button(width=w, height=h) for w, h in [(30, 20), (50, 20), (40, 30), (20, 10), (10, 10)]]
    ui = show(app, Grid(*cells, columns=2, gap=4, padding=1, align="start"), anchor="top_left", modal=True)

    assert [each.rect[:2] for each in cells] == [(1, 1), (45, 1), (1, 25), (45, 25), (1, 59)]
    assert ui.root.rect.size == (96, 70)
    tap(app, "right", "down", "left")
    assert ui.focus is cells[2]


def test_an_empty_grid_and_one_with_spare_width(app):
    cells = [Widget(), Widget(grow=True)]
    show(app, Column(Grid(columns=3), Grid(*cells, columns=5, gap=0), width=100))

    assert [each.rect.width for each in cells] == [0, 100]


@pytest.fixture
def tabs():
    log = []
    pages = {"A": Column(Button("In A")), "B": Column(Button("In B"), Bar(height=60))}
    return Tabs(pages, on_change=log.append), log


def test_tabs_show_one_page_and_keep_their_size(app, tabs):
    tabs, log = tabs
    show(app, tabs, modal=True)
    size = tabs.rect.size
    with pytest.raises(VitrailError, match="Nothing on the screen says"):
        click(app, "In B")

    click(app, "B")
    click(app, "In B")
    assert (tabs.current, log, tabs.rect.size) == ("B", ["B"], size)
    tabs.current = "A"
    click(app, "In A")
    assert log == ["B"]


def test_shoulders_and_ctrl_tab_turn_the_tabs_from_anywhere_in_a_menu(app, tabs):
    tabs, log = tabs
    ui = show(app, Column(Button("Close"), tabs), modal=True)

    tap(app, "pad_right_shoulder", "down", "down")
    assert ui.focus.text == "In B"
    chord(app, "ctrl", "tab")

    assert (log, ui.focus.text) == (["B", "A"], "A")


@pytest.mark.parametrize("modal", [False, True])
def test_a_choice_opens_and_picks_by_mouse_and_a_click_beside_it_only_closes_it(app, modal):
    log = []
    choice = Choice(range(100), on_change=log.append)
    ui = show(
        app, Column(choice, Button("Under", lambda: log.append("under"))), modal=modal, anchor="top_left"
    )

    click(app, choice)
    click(app, "57")
    click(app, "57")
    app.input.move_mouse((300, 5))
    app.input.press("mouse_left")
    app.step()

    assert (log, choice.value, app.input.held("mouse_left")) == ([57], 57, False)
    assert choice.popup() is None and ui.focus is (choice if modal else None)


@pytest.mark.parametrize(
    ("ok", "down", "back", "right"),
    [("enter", "down", "escape", "right"), ("pad_a", "pad_down", "pad_b", "pad_right")],
)
def test_a_choice_is_worked_by_keys_or_gamepad(app, ok, down, back, right):
    log = []
    show(app, Choice(["Easy", "Fair", "Hard", "Cruel"], on_change=log.append), modal=True)
    app.add_system(lambda world, dt: log.extend(world.input.pressed_keys))

    tap(app, ok, down, back, ok, down, down, ok, right, right)

    assert log == ["Hard", "Cruel"]


def test_new_options_or_pages_drop_a_value_that_is_gone(tabs):
    choice, tabs = Choice(["a", "b"], value="b"), tabs[0]

    choice.options, tabs.pages = ["x", "y"], {"C": Widget()}

    assert (choice.value, tabs.current) == ("x", "C")


def test_a_tooltip_comes_after_a_rest_of_the_mouse_or_the_focus_and_stays_on_the_screen(gl):
    tip = Bar(1, "red", width=100, height=20, style={"radius": 0})
    off, other = (
        Button("Off", enabled=False, tooltip=tip),
        Button("On", tooltip=["Words ", Span("■", "lime")]),
    )
    show(gl, Row(other, off), anchor="bottom_right", modal=True)
    gl.input.move_mouse(off.rect.center)

    gl.step(10)
    assert count(picture(gl), RED) == 0
    gl.step(30)
    assert count(picture(gl), RED) == 2000
    tap(gl, "tab")
    gl.step(30)
    assert (count(pixels := picture(gl), RED), count(pixels, GREEN) > 20) == (0, True)


@pytest.fixture
def slots():
    log = []
    return [
        Button(f"Slot {n}", lambda: log.append("click"), drag=n, on_drop=lambda it, n=n: log.append((it, n)))
        for n in range(20)
    ], log


def test_a_thing_is_dragged_to_another_ui_and_through_a_scroll(app, slots):
    slots, log = slots
    bin_ = Picture(Texture([[255]]), width=30, on_drop=log.append)
    show(app, scroll := Scroll(Column(*slots), height=200), anchor="left")
    show(app, bin_, anchor="right")

    drag(app, "Slot 1", "Slot 18")
    drag(app, slots[17], bin_)
    drag(app, slots[17], (200, 5))
    click(app, slots[17])

    assert log == [(1, 18), 17, "click"] and scroll.top > 0


@pytest.mark.parametrize(
    ("take", "down", "put", "back"),
    [("space", "down", "enter", "escape"), ("pad_x", "pad_down", "pad_a", "pad_b")],
)
def test_a_thing_is_carried_by_keys_or_gamepad(app, slots, take, down, put, back):
    slots, log = slots
    show(app, Scroll(Column(*slots), height=200), modal=True)

    tap(app, take, down, down, put, take, down, back, put)

    assert log == [(0, 2), "click"]


def test_what_is_dragged_is_drawn_under_the_mouse(gl):
    show(gl, thing := Picture(Texture([[RED]]), width=20, drag="it"), anchor="left")
    gl.input.move_mouse(thing.rect.center)
    gl.input.press("mouse_left")
    gl.step()

    gl.input.move_mouse((200, 50))

    assert near(picture(gl)[50, 200], encode([0.85, 0, 0]))


def test_a_nine_slice_keeps_its_corners_at_any_size(gl):
    sheet = Texture([[RED, GREEN, RED], [GREEN, BLUE, GREEN], [RED, GREEN, RED]])
    show(gl, Panel(skin=NineSlice(Atlas(sheet, filter="nearest"), 1, scale=5), width=110, height=60))

    pixels = picture(gl)

    assert [count(pixels, each) for each in (RED, GREEN, BLUE)] == [100, 1500, 5000]


def test_a_button_has_an_icon_and_colours_of_its_own(gl):
    show(gl, Button("HH", icon=Texture([[GREEN]]), color="blue", text_color="red", style={"size": 40}))

    pixels = picture(gl)

    assert count(pixels, GREEN) == 50 * 50 and count(pixels, RED) > 300 and count(pixels, BLUE) > 3000


def test_a_style_holds_for_a_subtree_and_follows_changes_above_it(gl):
    inner, deep, outer = Bar(), Bar(style={"scale": 2}), Bar()
    group = Column(inner, deep, style={"accent": "red"})
    show(gl, Column(group, outer))
    gl.world.resources[Theme].accent = "blue"

    assert [middle(picture(gl), each) for each in (inner, deep, outer)] == [RED, RED, BLUE]
    assert (inner.rect.height, deep.rect.height) == (14, 28)
    group.style = None
    assert middle(picture(gl), deep) == BLUE


def test_the_light_theme_has_dark_words_on_a_pale_panel(gl):
    gl.world.resources.add(Theme.light(accent="red"))
    show(gl, panel := Panel(Label("Words")))

    x, y, width, height = panel.rect
    inside = picture(gl)[y + 9 : y + height - 9, x + 9 : x + width - 9]

    assert np.median(inside) > 230 and inside.min() < 50


def test_spans_have_their_own_colour_size_and_icon_and_are_revealed_in_order(gl):
    label = Label(
        ["H", Span("H", "red", size=60, bold=True), Span(icon=Texture([[GREEN]])), "e\u0301"], 20, "white"
    )
    show(gl, label)
    rect, seen = label.rect, []

    for letters in range(label.letters + 1):
        label.reveal = letters
        seen.append([count(picture(gl), each) for each in (WHITE, RED, GREEN)])

    assert (np.diff(seen, axis=0) > 0).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert (seen[-1][2], label.rect, rect.height) == (23 * 23, rect, 75)


def test_any_property_is_tweened_even_from_the_themes_value(gl):
    gl.world.resources.add(Theme(accent="black", size=20))
    bar, label = Bar(), Label("a")
    show(gl, column := Column(bar, label, align="start"), anchor="top_left")
    goals = (
        (bar, "color", "white"),
        (bar, "width", 80),
        (label, "size", 40),
        (column, "opacity", 0),
        (column, "offset", (40, 0)),
    )
    for goal in goals:
        gl.world.tasks.tween(*goal, 1, "linear")

    gl.step(30)

    assert (bar.rect, label.size, bar.color) == (
        (20, 0, 130, 14),
        pytest.approx(30),
        pytest.approx(Color(0.5, 0.5, 0.5)),
    )
    assert near(middle(gl.screenshot()[..., :3], bar), encode(0.5 * decode(0.5)), 6)  # over its track


def test_every_widget_is_saved_and_loaded(gl, tmp_path):
    dot = Texture(np.full((8, 8, 3), 200))
    rich = Label(["a", Span("b", "red", italic=True, icon=dot)], reveal=2, tooltip=Label("tip"), opacity=0.7)
    grid = Grid(
        Button(icon=dot, drag=[1, "x"]), Choice([1, "two"], value="two"), rich, columns=2, style=Theme.light()
    )
    tabs = Tabs({"A": Label(), "B": Scroll(grid, height=60, top=9)}, "B")
    show(gl, Panel(tabs, skin=NineSlice(dot, 2)))
    save_scene(gl.world, tmp_path / "ui.json")

    with App((320, 240), backend="offscreen") as other:
        load_scene(other.world, tmp_path / "ui.json")
        assert np.array_equal(picture(other), picture(gl))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Label(["a", 1]), "a list of those and Spans"),
        (lambda: Span("a", colour="red"), "Did you mean 'color'"),
        (lambda: Label(style={"acent": "red"}), "Did you mean 'accent'"),
        (lambda: Label(style={"size": -1}), "size"),
        (lambda: Grid(columns=0), "columns"),
        (lambda: Choice([]), "at least one"),
        (lambda: Choice("abc"), "a list"),
        (lambda: Choice(["easy"], value="esy"), "Did you mean 'easy'"),
        (lambda: Tabs({"A": "text"}), "must be a Widget"),
        (lambda: Tabs({"A": Label()}, "B"), "Valid: A"),
        (lambda: NineSlice(Texture(np.ones((8, 8))), 4), "leaves a middle"),
        (lambda: Button(icon=Texture([[1]]), frame=1), "Button.frame"),
        (lambda: setattr(scroll := Scroll(Label()), "child", Row(scroll)), "inside itself"),
        (lambda: UI(Label(), follow="hero"), "follow"),
    ],
)
def test_mistakes_raise_at_once(action, message):
    with pytest.raises(VitrailError, match=message):
        action()
