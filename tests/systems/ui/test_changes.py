"""A tree that has been changed bit by bit must be just as one that is laid out afresh."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vitrail import (
    UI,
    App,
    Bar,
    Button,
    Checkbox,
    Choice,
    Column,
    Grid,
    Label,
    Panel,
    Row,
    Scroll,
    Tabs,
    TextField,
    Theme,
)
from vitrail.systems.ui.drawing import UIDrawing
from vitrail.systems.ui.interface import Interface

VALUES = {
    "width": [None, 0, 30, 200],
    "height": [None, 0, 25, 90],
    "visible": [True, False],
    "grow": [True, False],
    "opacity": [1, 0.5],
    "offset": [(0, 0), (70, -30)],
    "style": [None, {"size": 30}, {"accent": "red"}],
    "tooltip": [None, "Tip"],
    "drag": [None, 1],
    "text": ["", "a", "a longer text", "two\nlines"],
    "enabled": [True, False],
    "top": [0, 35, 9999],
    "current": ["A", "B"],
    "gap": [None, 0],
}
KEYS = "down", "right", "tab", "enter", "space", "escape", "pad_right_shoulder", "page_down", "mouse_left"
STEPS = st.one_of(
    st.tuples(st.just("set"), st.integers(0, 99), st.sampled_from(list(VALUES)), st.integers(0, 3)),
    st.tuples(st.just("move"), st.integers(0, 99), st.integers(0, 99)),
    st.tuples(st.just("key"), st.sampled_from(KEYS)),
    st.tuples(st.just("mouse"), st.integers(0, 319), st.integers(0, 239)),
    st.tuples(st.sampled_from(["wheel", "step", "keep", "restore", "theme"])),
)


def drawn(app):
    world = app.world
    app.step(dt=0)
    commands = world.resources[UIDrawing]._commands
    rows = (
        commands[1].program.values["u_quads"].pixels.reshape(-1)[: 24 * sum(c.tiles for c in commands[1:])]
        if commands
        else np.empty(0)
    )
    rows = rows.reshape(-1, 24)
    low, high = (
        np.maximum(rows[:, :2], rows[:, 4:6]).clip(0),
        np.minimum(rows[:, 2:4], rows[:, 6:8]).clip(None, (320, 240)),
    )
    return np.hstack([low, high, rows[:, 8:19]])[(high > low).all(axis=1)].tolist()


@settings(max_examples=150)
@given(st.lists(STEPS, max_size=30), st.booleans())
def test_any_changes_leave_what_a_fresh_layout_gives(steps, is_modal):
    leaves = [
        Label("a"),
        Button("b"),
        Bar(),
        Checkbox("c"),
        TextField("d", lines=2),
        Choice([1, 2]),
        Label("e"),
        Button("f"),
    ]
    groups = [Row(*leaves[:2]), Column(*leaves[2:5]), Grid(*leaves[5:], columns=2)]
    scroll = Scroll(groups[1], height=60)
    tabs = Tabs({"A": scroll, "B": groups[2]})
    everything = [*leaves, *groups, scroll, tabs, root := Panel(groups[0], tabs)]
    with App((320, 240), backend="none") as app:
        app.world.spawn(UI(root, modal=is_modal))
        kept = app.world.checkpoint()
        for kind, *rest in steps:
            if kind == "set" and hasattr(widget := everything[rest[0] % len(everything)], rest[1]):
                if not (isinstance(widget, Choice) and rest[1] == "text"):
                    setattr(widget, rest[1], VALUES[rest[1]][rest[2] % len(VALUES[rest[1]])])
            elif kind == "move":
                leaf = leaves[rest[0] % len(leaves)]
                for group in groups:
                    group.children = [each for each in group.children if each is not leaf]
                groups[rest[1] % 3].children += (leaf,)
            elif kind == "key":
                app.input.release(rest[0]) if rest[0] in app.input._state.held else app.input.press(rest[0])
            elif kind == "mouse":
                app.input.move_mouse(rest)
            elif kind == "wheel":
                app.input.scroll(-1)
            elif kind == "theme":
                app.world.resources[Theme].scale = 2.2 - app.world.resources[Theme].scale
            elif kind == "keep":
                kept = app.world.checkpoint()
            elif kind == "restore":
                app.world.restore(kept)
            if kind != "set" or rest[2]:
                app.step(dt=0.3)
        app.input.lose_focus()
        app.step(dt=0)
        changed = drawn(app)

        for layer in app.world.resources.remove(Interface).layers:
            layer.is_alive = False
        app.world.resources.remove(UIDrawing)
        app.world.resources.add(Interface(app.world)).follows_focus = False

        assert drawn(app) == changed
