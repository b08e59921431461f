import pytest
from ui import chord, show

from vitrail import Button, Column, TextField, click, drag, tap


@pytest.fixture
def field(app):
    show(app, field := TextField("one two three"), modal=True)
    return field


def typed(app, text):
    app.input.type_text(text)
    app.step()


def selected(field):
    return field.text[slice(*field.selection)]


def test_shift_selects_and_ctrl_goes_by_words(app, field):
    chord(app, "shift", "left")
    assert selected(field) == "e"
    chord(app, "ctrl", "shift", "left")
    chord(app, "ctrl", "shift", "left")
    assert selected(field) == "two three"
    tap(app, "left")
    chord(app, "ctrl", "delete")
    typed(app, "2")
    assert field.text == "one 2 three"


def test_the_mouse_selects_by_dragging_and_by_clicking_twice_or_thrice(app, field):
    x, y = field.rect.x + 10, field.rect.center[1]

    drag(app, (x, y), (x + 30, y))
    assert selected(field) == "one"
    for expected in ("", "two", "one two three"):
        click(app, (x + 50, y))
        assert selected(field) == expected


@pytest.mark.parametrize("ctrl", ["ctrl", "super"])
def test_cut_copy_and_paste_use_the_clipboard(app, field, ctrl):
    field.selection = 4, 8
    chord(app, ctrl, "x")
    assert (field.text, app.world.window.clipboard) == ("one three", "two ")
    for key in "vacv":
        chord(app, ctrl, key)
    chord(app, ctrl, "v")

    assert field.text == "one two three" * 2


def test_shortcuts_go_by_the_caps_of_the_players_layout_even_within_one_frame(app, field):
    app.input.set_layout({"physical_q": "a", "physical_a": "q"})

    for action, key in (
        ("press", "ctrl"),
        ("press", "physical_q"),
        ("release", "physical_q"),
        ("release", "ctrl"),
    ):
        getattr(app.input, action)(key)
    app.step()

    assert selected(field) == field.text


def test_undo_goes_back_word_by_word_and_redo_forwards(app, field):
    field.text, field.on_change = "", (log := []).append
    for letter in "ab cd":
        typed(app, letter)

    for key in "zzzy":
        chord(app, "ctrl", key)
    chord(app, "ctrl", "shift", "z")

    assert log[5:] == ["ab ", "", "ab ", "ab cd"]


@pytest.mark.filterwarnings("ignore:No font has")
@pytest.mark.parametrize("letter", ["e\u0301", "👩\u200d👩\u200d👧", "🇫🇷", "कि", "한", "\u1112\u1161\u11ab"])
def test_the_caret_and_backspace_go_by_grapheme(app, field, letter):
    field.text = ""
    typed(app, f"a{letter}{letter}")

    tap(app, "left")
    assert field.selection == (1 + len(letter),) * 2
    tap(app, "backspace")
    assert field.text == f"a{letter}"


def test_in_hebrew_left_goes_forwards(app, field):
    field.text = "שלום"

    tap(app, "home", "left", "delete")

    assert field.text == "שום"


@pytest.mark.parametrize("how", ["pasted", "typed"])
def test_a_megabyte_is_cut_at_the_limit_between_graphemes(app, field, how):
    field.text, field.max_length, huge = "", 7, "e\u0301" * 500_000

    app.world.window.clipboard = huge
    chord(app, "ctrl", "v") if how == "pasted" else typed(app, huge)

    assert field.text == "e\u0301" * 3


@pytest.mark.parametrize(("lines", "expected"), [(1, "a b c d<b>"), (3, "a\nb\nc d<b>")])
def test_what_is_pasted_loses_its_control_characters(app, field, lines, expected):
    field.text, field.lines, app.world.window.clipboard = "", lines, "a\r\nb\rc\td\x00\x1b<b>"

    chord(app, "ctrl", "v")

    assert field.text == expected


def test_several_lines_take_enter_and_the_arrows_until_their_ends(app):
    sent = []
    field, after = TextField(lines=3, on_submit=sent.append), Button("OK")
    ui = show(app, Column(field, after), modal=True)
    for line in ("first", "2", "third", "fourth"):
        typed(app, line)
        tap(app, "enter")

    tap(app, "backspace", "up", "up", "end")
    typed(app, "nd")
    chord(app, "ctrl", "enter")
    tap(app, "down", "down", "down")

    assert (sent, ui.focus, field.rect.height) == (["first\n2nd\nthird\nfourth"], after, 3 * 22 + 16)


def test_a_click_finds_the_line_that_has_scrolled_under_it(app):
    show(app, field := TextField("\n".join("abcdefghij"), lines=2), modal=True)
    x, y = field.rect.x + 100, field.rect.y + 12

    click(app, (x, y))
    app.input.scroll(2)
    app.step(30)
    assert field.text[field.selection[0] - 1] == "i"
    click(app, (x, y))
    assert field.text[field.selection[0] - 1] == "e"


def test_a_checkpoint_brings_back_the_text_and_its_undo(app, field):
    typed(app, "!")
    kept = app.world.checkpoint()
    typed(app, " more")

    app.world.restore(kept)
    assert field.text == "one two three!"
    chord(app, "ctrl", "z")
    assert field.text == "one two three"


def test_the_caret_keeps_its_column_until_it_is_moved_another_way(app):
    show(app, field := TextField("00000000\n00\n\n00000000", lines=4), modal=True)
    field.selection = 6, 6

    places = []
    for key in ("down", "down", "down", "up", "up", "left", "right", "up"):
        tap(app, key)
        places.append(field.selection[0])

    assert places == [11, 12, 19, 12, 11, 10, 11, 2]


def test_typing_gives_the_caret_a_new_column(app):
    show(app, field := TextField("00000000\n00", lines=4), modal=True)
    field.selection = 6, 6
    tap(app, "down")
    typed(app, "0")

    chord(app, "shift", "up")

    assert field.selection == (3, 12)


def test_a_field_that_was_emptied_shows_its_next_text_from_the_top(app):
    show(app, field := TextField(text := "0\n" * 30, lines=2))
    app.input.move_mouse(field.rect.center)
    app.input.scroll(-10)
    app.step()

    for field.text in ("", text):
        app.step()
    click(app, field)

    assert field.selection[0] < 4


@pytest.mark.parametrize("lines", [1, 2])
def test_the_first_click_on_a_long_text_puts_the_caret_where_it_was_aimed(app, lines):
    show(app, field := TextField("0" * 150, lines=lines))
    app.input.move_mouse((field.rect.x + 11, field.rect.y + 12))

    tap(app, "mouse_left")

    assert field.selection == (0, 0)
