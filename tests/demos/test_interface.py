"""The demo is played with each of the mouse, the keys and a gamepad alone, in a real window."""

import pytest
from puppet import puppet_of

from vitrail import UI, Button, Choice, click, tap
from vitrail.components.ui.widget import family
from vitrail.demos import interface
from vitrail.demos._market.goods import Traveller
from vitrail.demos._market.words import LANGUAGES, translated

SCRIPT = """
import vitrail as v
from vitrail.components.ui.widget import family
from vitrail.demos import interface
from vitrail.demos._market.goods import Traveller
from vitrail.testing.driving import _with_text
app, log = v.App((640, 400), title="puppet"), []
interface.build(app)
for _, (camera,) in app.world.query(v.Camera):
    camera.layers, camera.effects = set(), []  # the stall would only slow the test
me = app.world.resources[Traveller]
facts = lambda: [app.world.states.current, me.gold, me.slots[:4], me.language, app.world.window.vsync]
said = lambda text: _with_text(app.world, text).rect.center
shown = lambda: [each for _, (ui,) in app.world.query(v.UI) if ui.visible for each in family(ui.root)]
slot = lambda n: [each for each in shown() if each.on_drop and each.on_drop.args == (n,)][0].rect.center
"""
# Each way buys an apple, wears the potion, turns off vsync and chooses Russian.
AT_THE_END = [None, 177, ["Helmet", "Red potion", None, None], "Русский", False]
PRESSES = """
    ok right ok  down ok back  down down ok  down take left down ok back
    down ok  down down down ok back  down ok down ok
"""
KEYS = {"ok": "Return", "back": "Escape", "take": "space"} | {
    way: way.title() for way in ("down", "left", "right")
}
PAD = {"ok": "pad_a", "back": "pad_b", "take": "pad_x"} | {
    way: f"pad_{way}" for way in ("down", "left", "right")
}


@pytest.mark.parametrize("device", ["keys", "gamepad"])
def test_it_is_played_by_buttons_alone(display, device):
    with puppet_of(SCRIPT, display) as puppet:
        for press in PRESSES.split():
            if device == "keys":
                puppet.xdotool(f"key {KEYS[press]}")
            puppet.ask("0" if device == "keys" else f"v.tap(app, {PAD[press]!r})")

        puppet.until("facts()", AT_THE_END)


def test_it_is_played_by_the_mouse_alone(display):
    with puppet_of(SCRIPT, display) as puppet:

        def at(place, action):
            puppet.ask("app.step(2, dt=0.2)")
            puppet.xdotool("mousemove {:.0f} {:.0f} ".format(*puppet.ask(place)) + action)
            puppet.ask("0")

        for text in ("Talk", "Show me your wares", "Apple", "Back", "Bag"):
            at(f"said({text!r})", "click 1")
        at("slot(3)", "mousedown 1")
        at("slot(1)", "mouseup 1")
        for text in ("Back", "Options", "Vertical sync", "Back", "English", "Русский"):
            at(f"said({text!r})", "click 1")

        puppet.until("facts()", AT_THE_END)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_screen_has_every_glyph_in_every_language(app, language):
    app.resize(960, 540)
    interface.build(app)
    click(app, "English")
    click(app, language)

    for title in ("Talk", "Shop", "Bag", "Options"):
        click(app, translated(title, language))
        top = max(app.world.query(UI), key=lambda each: each[0])[1][0]
        assert sum(isinstance(each, Button | Choice) for each in family(top.root)) >= 3
        tap(app, "enter", "escape")
    assert (app.world.resources[Traveller].language, app.world.states.current) == (language, None)
