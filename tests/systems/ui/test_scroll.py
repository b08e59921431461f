import pytest
from scenes import BLACK, RED, picture
from ui import chord, show

from vitrail import (
    Bar,
    Button,
    Column,
    Label,
    Panel,
    Row,
    Screen,
    Scroll,
    Slider,
    Theme,
    Widget,
    click,
    drag,
    tap,
)


@pytest.fixture
def clicks():
    return []


@pytest.fixture
def rows(clicks):
    """Each takes 40 pixels, with its gap."""
    return [Button(f"Row {n}", lambda n=n: clicks.append(n), height=30) for n in range(60)]


@pytest.fixture
def scroll(rows):
    return Scroll(Column(*rows), height=150)


def is_in_view(widget, scroll):
    return widget.rect.within(scroll.rect) == widget.rect


@pytest.mark.parametrize("ratio", [1, 1.5])
def test_sixty_buttons_keep_their_size_and_click_scrolls_to_any(app, scroll, rows, clicks, ratio):
    app.world.resources.add(Screen((480, 360), ratio))
    show(app, Panel(scroll), modal=True)

    for target in ("Row 59", rows[3], "Row 30"):
        click(app, target)

    assert (clicks, rows[0].rect.height, is_in_view(rows[30], scroll)) == ([59, 3, 30], 30 * ratio, True)


def test_the_wheel_scrolls_and_does_not_reach_the_game_even_at_the_end(app, scroll, rows):
    show(app, scroll)
    app.input.move_mouse(scroll.rect.center)
    seen = []
    app.add_system(lambda world, dt: seen.append(world.input.scroll_delta))

    for notches, top in ((1, 0), (-2, 108), (0.5, 81), (-999, 2390 - 150)):
        app.input.scroll(notches)
        app.step()
        assert (scroll.top, rows[0].rect.y) == (top, scroll.rect.y - top)
    assert not any(seen)


def test_a_list_that_fits_leaves_the_wheel_to_the_game(app):
    show(app, scroll := Scroll(Label("Short"), height=100))
    app.input.move_mouse(scroll.rect.center)

    app.input.scroll(1)
    app.step()

    assert app.input.scroll_delta == 1


def test_dragging_a_row_scrolls_and_does_not_click_it(app, scroll, rows, clicks):
    show(app, scroll)
    x, y = rows[2].rect.center

    drag(app, (x, y), (x, y - 70))

    assert (scroll.top, clicks) == (70, [])


def test_dragging_a_slider_in_a_list_moves_the_slider_alone(app):
    slider = Slider()
    show(app, scroll := Scroll(Column(Widget(height=50), slider, Widget(height=500)), height=150))

    drag(app, slider, (319, 0))

    assert (slider.value, scroll.top) == (1, 0)


def test_the_bar_is_dragged_and_clicked(app, scroll):
    show(app, scroll)
    x, y = scroll.rect.x + scroll.rect.width - 4, scroll.rect.y

    drag(app, (x, y + 5), (x - 90, y + 500))
    assert scroll.top == 2240
    click(app, (x, y + 75))
    assert scroll.top == pytest.approx(1120, abs=10)


@pytest.mark.parametrize(("down", "up"), [("down", "up"), ("pad_down", "pad_left_stick_up")])
def test_it_follows_the_focus_through_every_row_and_out_at_each_end(app, scroll, rows, down, up):
    first, last = Button("First", height=20), Button("Last", height=20)
    ui = show(app, Column(first, scroll, last), modal=True)

    for row in rows:
        tap(app, down)
        assert ui.focus is row and is_in_view(row, scroll)
    for key, expected in ((down, last), (down, first), (up, last), (up, rows[-1])):
        tap(app, key)
        assert ui.focus is expected
    ui.focus = rows[7]
    app.step()
    assert is_in_view(rows[7], scroll)


def test_a_long_text_takes_the_focus_and_scrolls_by_keys_and_by_the_right_stick(app):
    scroll, close = Scroll(Widget(width=50, height=300), height=100), Button("Close")
    ui = show(app, Column(scroll, close), modal=True)

    tap(app, "down", "page_down")
    assert (ui.focus, scroll.top) == (scroll, 54 + 90)
    tap(app, "down", "down", "down")
    assert (ui.focus, scroll.top) == (close, 200)
    app.input.move_stick("right", (0, 1))
    app.step(60)
    assert scroll.top == 0


def test_a_wide_child_scrolls_sideways(app, rows):
    show(app, scroll := Scroll(Row(*rows), width=200))
    app.input.move_mouse(scroll.rect.center)

    app.input.press("shift")
    app.input.scroll(-1)
    app.step()
    assert (scroll.left, scroll.top) == (54, 0)
    click(app, "Row 40")
    assert is_in_view(rows[40], scroll)


def test_an_inner_list_scrolls_first_and_click_scrolls_both(app, scroll, clicks):
    show(app, outer := Scroll(Column(scroll, Widget(height=400)), height=200))
    app.input.move_mouse(scroll.rect.center)

    for _ in range(2):
        app.input.scroll(-50)
        app.step()
    assert (scroll.top, outer.top) == (2240, 360)
    click(app, "Row 1")
    assert clicks == [1]


def test_what_is_scrolled_away_is_neither_drawn_nor_clicked(gl, clicks):
    gl.world.resources[Theme].radius = 0
    hidden = Button("No", lambda: clicks.append(1), height=40, color="red")
    show(
        gl,
        scroll := Scroll(Column(Bar(1, "red", height=100), hidden, gap=0), height=60, top=20),
        anchor="left",
    )

    column = picture(gl)[:, 5].tolist()
    click(gl, hidden.rect.center)

    assert column == [list(BLACK)] * 90 + [list(RED)] * 60 + [list(BLACK)] * 90
    assert (clicks, scroll.top) == ([], 20)


def test_a_new_last_row_can_ask_to_be_shown(app, scroll):
    show(app, scroll)
    scroll.child.children += (line := Label("New"),)

    line.scroll_into_view()
    app.step()

    assert is_in_view(line, scroll)


def test_tab_goes_through_the_rows_backwards_with_shift(app, scroll, rows):
    ui = show(app, scroll, modal=True)

    chord(app, "shift", "tab")

    assert ui.focus is rows[-1] and is_in_view(rows[-1], scroll)


def test_a_list_that_shrinks_and_grows_again_stays_where_it_was_last_seen(app, scroll, rows):
    show(app, scroll)
    scroll.top = 2000

    scroll.child.children = rows[:10]
    app.step()
    end = scroll.child.rect.height - scroll.rect.height
    assert scroll.top == end

    scroll.child.children = rows
    app.step()
    assert (scroll.top, rows[0].rect.y) == (end, scroll.rect.y - end)


def test_a_window_that_grows_pulls_the_place_back_both_ways(app):
    app.world.resources[Theme].scale = 2
    show(app, scroll := Scroll(Widget(width=200, height=200), width=50, height=50, top=150, left=150))
    assert (scroll.left, scroll.top) == (150, 150)

    scroll.width = scroll.height = 200
    app.step()

    assert (scroll.left, scroll.top) == (0, 0)
