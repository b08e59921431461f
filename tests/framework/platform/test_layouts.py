"""Real keyboard layouts. xdotool is given key codes, which are places: 25 is W's, and 10 is the 1's."""

import shutil
import subprocess

import pytest
from processes import environment, missing
from puppet import puppet_of

SCRIPT = """
from vitrail import *
app, log = App(size=(64, 48), title="puppet"), []
keys, text = app.input, []
first_label = keys.label("physical_w")
app.add_system(lambda world, dt: (log.extend(keys.pressed_keys), text.append(keys.typed)))
"""
# xdotool puts the active layout back after each key that it sends, so this presses Caps Lock without it.
CAPS_LOCK = """
import ctypes as c
x11, xtest = c.CDLL("libX11.so.6"), c.CDLL("libXtst.so.6")
x11.XOpenDisplay.restype = c.c_void_p
connection = c.c_void_p(x11.XOpenDisplay(None))
for is_down in (True, False):
    xtest.XTestFakeKeyEvent(connection, 66, is_down, c.c_ulong(0))
x11.XSync(connection, False)
"""


def set_layout(display, layout):
    if not shutil.which("setxkbmap"):
        missing("Layout tests need setxkbmap.")
    subprocess.run(
        ["setxkbmap", layout, "-option", "grp:caps_toggle"], env=environment(**display), check=True
    )


@pytest.mark.parametrize(
    ("layout", "names", "label", "typed"),
    [
        ("us", "w a 1 b y period", "W", "wa1by."),
        ("ru", "w a 1 b y period", "Ц", "цф1иню"),
        ("ru,us", "w a 1 b y period", "Ц", "цф1иню"),
        ("gr", "w a 1 b y period", "Σ", "ςα1βυ."),
        ("ara", "w a 1 b y period", "ص", "صش1لاغز"),
        ("fr", "z q 1 b y period", "Z", "zq&by:"),
        ("de", "w a 1 b z period", "W", "wa1bz."),
        ("us(dvorak)", "comma a 1 x f v", ",", ",a1xfv"),
    ],
)
def test_names_places_labels_and_text_on_each_layout(display, layout, names, label, typed):
    set_layout(display, layout)
    with puppet_of(SCRIPT, display) as puppet:
        puppet.xdotool("keydown 25 keyup 25 key 38 10 56 29 60")
        assert puppet.ask("log, first_label, ''.join(text)") == [names.split(), label, typed]

        held = f"keys.held('physical_w'), keys.held({names.split()[0]!r})"
        puppet.xdotool("keydown 25")
        assert puppet.ask(held) == [True, True]
        puppet.xdotool("keyup 25")
        assert puppet.ask(held) == [False, False]


def test_the_layout_can_change_while_a_key_is_held(display):
    set_layout(display, "ru,us")
    seen = "keys.label('physical_w'), keys.held('physical_w'), keys.held('w'), keys.held('z')"
    with puppet_of(SCRIPT, display) as puppet:
        puppet.xdotool("keydown 25")
        assert puppet.ask(seen) == ["Ц", True, True, False]
        puppet.do(CAPS_LOCK)  # it switches to the second layout
        assert puppet.ask(seen) == ["W", True, True, False]
        set_layout(display, "fr")
        assert puppet.ask(seen) == ["Z", True, False, True]
        puppet.xdotool("keyup 25")
        assert puppet.ask(seen) == ["Z", False, False, False]


def test_dead_keys_and_alt_gr_are_keys_and_still_type(display):
    set_layout(display, "fr")
    with puppet_of(SCRIPT, display) as puppet:
        puppet.xdotool("key 34 26 keydown 108 key 19 keyup 108")  # ^ e, and AltGr with 0

        assert puppet.ask("log, ''.join(text), keys.label('physical_left_bracket')") == [
            ["left_bracket", "e", "right_alt", "0"],
            "ê@",
            "^",
        ]
