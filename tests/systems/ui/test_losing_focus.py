"""What happens to the focus, and to a click or a drag, when the widgets change under them."""

import copy
import gc
import weakref

import pytest
from scenes import RED, centre, picture
from ui import show

from vitrail import (
    UI,
    App,
    Bar,
    Button,
    Camera,
    Choice,
    Column,
    Label,
    Panel,
    Row,
    Scroll,
    Tabs,
    TextField,
    Transform,
    VitrailError,
    Widget,
    click,
    load_scene,
    replay,
    save_scene,
    tap,
)


def test_in_a_list_that_is_refilled_the_focus_keeps_its_place(app):
    bought, shop = [], Column()

    def fill(item=None):
        bought.extend(item or "")
        shop.children = [Button(each, lambda each=each: fill(each)) for each in "abcde"]

    fill()
    show(app, Panel(shop), modal=True)
    tap(app, "down", "down", "down", "enter", "enter", "enter")

    assert bought == ["d"] * 3


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_list_stays_where_it_is_when_its_focused_row_goes(app, is_removed):
    rows = [Button(f"Row {n}", height=30) for n in range(60)]
    ui = show(app, scroll := Scroll(Column(*rows), height=150), modal=True)
    click(app, "Row 40")
    top = scroll.top

    rows[40].enabled, scroll.child.children = (
        False,
        [each for each in rows if each is not rows[40] or not is_removed],
    )
    app.step()

    assert scroll.top == top > 1000 and ui.focus in (rows[39], rows[41])


def test_the_focus_moves_with_the_title_when_a_shoulder_turns_the_page(app):
    ui = show(app, tabs := Tabs({"A": Label("a"), "B": Label("b")}), modal=True)

    tap(app, "pad_right_shoulder", "pad_a")

    assert tabs.current == ui.focus.text == "B"


def test_a_menu_is_saved_while_a_tabs_title_has_the_focus(app, tmp_path):
    show(app, Tabs({"A": Label("a"), "B": Label("b")}, "B", style={"size": 20}), modal=True)

    save_scene(app.world, tmp_path / "menu.json")

    loaded = app.world.get(load_scene(app.world, tmp_path / "menu.json")[0], UI).root
    assert copy.deepcopy(loaded).current == "B" and loaded.style == {"size": 20}


@pytest.mark.parametrize("by_focus", [False, True])
def test_a_wish_to_scroll_outlasts_a_click_on_nothing_and_a_checkpoint(app, by_focus):
    rows = [Button(f"Row {n}", height=30) for n in range(60)]
    ui = show(app, scroll := Scroll(Column(*rows), height=150), modal=True)
    click(app, (1, 1))
    setattr(ui, "focus", rows[50]) if by_focus else rows[50].scroll_into_view()
    before = app.world.checkpoint()

    for _ in range(2):
        app.step()
        assert scroll.top == 50 * 40 + 30 - 150
        app.world.restore(before)


def test_a_click_and_a_drag_outlast_a_list_that_is_refilled_each_frame(app):
    got, row = [], Row()

    def fill(*_):
        row.children = (
            Button("Sword", lambda: got.append("click"), drag=1),
            Button("Hand", on_drop=got.append),
        )

    fill()
    show(app, row, modal=True)
    sword, hand = (each.rect.center for each in row.children)
    app.add_system(fill)

    for end in (sword, hand):
        app.input.move_mouse(sword)
        app.input.press("mouse_left")
        app.step(2)
        app.input.move_mouse(end)
        app.step(2)
        app.input.release("mouse_left")
        app.step(30)

    assert got == ["click", 1]


def test_a_press_does_not_pass_to_another_button_that_takes_its_place(app):
    got = []
    show(app, row := Row(Button("No", width=99)), modal=True)
    app.input.move_mouse(row.rect.center)
    app.input.press("mouse_left")
    app.step()

    row.children = [Button("Yes", lambda: got.append("yes"), width=99)]
    app.input.release("mouse_left")
    app.step(2)

    assert got == []


def test_a_follower_whose_entity_is_gone_takes_no_keys(app):
    app.world.spawn(Transform(position=(0, 0, 5)), Camera())
    show(app, TextField(), follow=(orc := app.world.spawn(Transform())), modal=True)
    app.world.despawn(orc)
    app.step()

    app.input.press("w")
    app.step()

    assert app.input.just_pressed("w")


def test_a_near_follower_covers_a_far_one(offscreen_app):
    world = offscreen_app.world
    world.spawn(Transform(), Camera())
    for z, color in ((-2, "red"), (-9, "blue")):
        world.spawn(UI(Bar(1, color, width=60, height=30), follow=world.spawn(Transform(position=(0, 0, z)))))

    assert centre(picture(offscreen_app)) == RED


def test_a_widget_may_change_its_part_as_it_arranges_it(app):
    class Wrapper(Widget):
        label = Label("word " * 40)

        def parts(self):
            return (self.label,)

        def arrange(self, style, size, parts):
            self.label.width = size[0]
            return [(0, 0, *size)]

    show(app, wrapper := Wrapper(width=100))

    assert wrapper.rect.height > 200


def test_a_widget_that_skips_its_bases_init_is_told_so(app):
    class Odd(Widget):
        def __init__(self):
            self.visible = True

    with pytest.raises(VitrailError, match=r"Odd.__init__ must call super"):
        show(app, Column(Odd()))


def test_click_refuses_while_a_list_is_open(app):
    show(app, Column(Button("Other"), choice := Choice(["a", "b"])), modal=True)
    click(app, choice)

    with pytest.raises(VitrailError, match="a list is open"):
        click(app, "Other")


def test_a_click_that_had_to_scroll_is_replayed(tmp_path, monkeypatch):
    def build(app):
        rows = (Button(f"Row {n}", lambda n=n: clicks.append(n)) for n in range(60))
        app.world.spawn(UI(Scroll(Column(Widget(height=400), Scroll(Column(*rows), height=90)), height=150)))

    clicks = []
    monkeypatch.setenv("VITRAIL_RECORD", str(tmp_path / "play.jsonl"))
    with App(backend="none") as app:
        monkeypatch.delenv("VITRAIL_RECORD")
        build(app)
        click(app, "Row 30")
        click(app, "Row 2")

    replay(tmp_path / "play.jsonl", build).close()

    assert clicks == [30, 2] * 2


def test_a_menu_that_is_gone_is_freed(app):
    def callback():
        pass

    gone, menu = (
        weakref.ref(callback),
        app.world.spawn(UI(Column(Button("A", callback), Button("B")), modal=True)),
    )
    tap(app, "down")

    app.world.despawn(menu)
    app.step(2)
    del callback
    gc.collect()

    assert gone() is None


def test_another_screen_starts_at_its_first_control(app):
    ui = show(app, Panel(*(Button(each) for each in "abc")), modal=True)
    tap(app, "down", "down")

    ui.root = Panel(Label("Options"), first := Button("First"), Button("Second"), Button("Back"))
    app.step()

    assert ui.focus is first
