"""Windows and macOS, as far as stand-ins that behave as pyglet's source does can show."""

import contextlib
import importlib.util
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from vitrail import CloseRequested
from vitrail.framework.input.keys import US_CAPS, US_NAMES
from vitrail.framework.input.state import InputState
from vitrail.framework.platform import cocoa, desktop, gamepads, opengl, scancodes, win32

pytestmark = pytest.mark.usefixtures("offscreen_app")  # pyglet's key symbols need OpenGL


class StandIn(MagicMock):
    """A window on a display with two pixels to a point."""

    def start(self):
        self.handlers, self.scale, self.fullscreen, self._hwnd = [], 2.0, False, 1
        self.push_handlers = self.handlers.append
        self.get_framebuffer_size.return_value = 640, 480
        self.set_fullscreen.side_effect = lambda value: setattr(self, "fullscreen", value)
        self.dispatch_event = lambda name, *arguments: [
            getattr(each, name)(*arguments) for each in self.handlers if hasattr(each, name)
        ]
        return self


def attach(app, native, monkeypatch):
    monkeypatch.setattr(desktop, "Gamepads", MagicMock())
    return desktop.DesktopWindow(MagicMock(), native, app.world.resources[InputState])


@pytest.fixture
def mac(app, monkeypatch):
    window, methods, keymap, timers = StandIn().start(), {}, {}, []
    loop, cocoapy, appkit = MagicMock(), MagicMock(AutoReleasePool=contextlib.nullcontext), MagicMock()
    appkit._AppDelegate_Implementation._AppDelegate.method = lambda encoding: (
        lambda function: methods.setdefault(function.__name__.replace("_", ":"), function)
    )
    cocoapy.get_selector = str
    schedule = cocoapy.ObjCClass("NSTimer").scheduledTimerWithTimeInterval_target_selector_userInfo_repeats_
    schedule.side_effect = lambda interval, target, selector, *_: timers.append(selector) or schedule.timer
    loop.NSApp.run.side_effect = lambda: methods[timers.pop()](loop.appdelegate, None)
    modules = {
        "pyglet.app": SimpleNamespace(platform_event_loop=loop, windows=[window]),
        "pyglet.app.cocoa": appkit,
        "pyglet.libs.darwin.cocoapy": cocoapy,
        "pyglet.libs.darwin.quartzkey": SimpleNamespace(keymap=keymap),
    }

    def translate(layout, code, action, modifiers, kind, options, dead_keys, room, length, text):
        length.contents.value, text[0] = 1, ord({0x0D: "z", 0x06: "w"}.get(code, US_CAPS[keymap[code]]))

    carbon = MagicMock(UCKeyTranslate=translate)
    for name in ("TISCopyCurrentKeyboardLayoutInputSource", "TISGetInputSourceProperty", "CFDataGetBytePtr"):
        getattr(carbon, name).return_value = 8
    monkeypatch.setattr(cocoa, "import_module", modules.__getitem__)
    monkeypatch.setattr(cocoa, "_carbon", lambda: carbon)
    monkeypatch.setattr(cocoa, "_extended_event_loop", cocoa._extended_event_loop.__wrapped__)
    real = attach(app, cocoa.Cocoa(window), monkeypatch)
    return SimpleNamespace(
        window=window, real=real, loop=loop, methods=methods, keymap=keymap, timer=schedule.timer
    )


@pytest.fixture
def windows(app, monkeypatch):
    def to_unicode(key, code, state, text, room, flags):
        text.value = "ц" if code == 0x11 else "ж"
        return 1

    window, user32, passed_on = StandIn().start(), MagicMock(ToUnicode=to_unicode), MagicMock()
    types = SimpleNamespace(TIMERPROC=lambda function: function)
    window._event_handlers = dict.fromkeys((0x100, 0x101, 0x104, 0x105), passed_on)
    monkeypatch.setattr(win32, "import_module", lambda name: SimpleNamespace(_user32=user32, types=types))
    real = attach(app, win32.Win32(window), monkeypatch)
    return SimpleNamespace(window=window, real=real, passed_on=passed_on)


def test_a_mac_gets_its_events_from_appkits_own_loop_which_stops_again(mac):
    mac.real.poll(captures_mouse=False)

    assert [call[0] for call in mac.loop.mock_calls[-3:]] == ["NSApp.run", "NSApp.stop_", "notify"]
    assert mac.timer.invalidate.called and mac.window.dispatch_pending_events.called
    assert not mac.window.dispatch_events.called
    desktop.Gamepads().poll.assert_called_with(steps_event_loop=False)


def test_cmd_q_is_a_request_to_close(app, mac):
    answer = mac.methods["applicationShouldTerminate:"](None, None)
    app.step()

    assert (answer, app.world.events.read(CloseRequested)) == (0, [CloseRequested()])


def test_keys_do_not_stick_after_cmd(app, mac):
    key = opengl.start_pyglet().window.key
    for symbol in (key.LSHIFT, key.LCOMMAND, mac.keymap[0x01], key.LEFT):
        mac.window.dispatch_event("on_key_press", symbol, 0)
    assert app.input.held("s")

    mac.window.dispatch_event("on_key_release", key.LCOMMAND, 0)

    assert list(filter(app.input.held, ("shift", "super", "s", "left"))) == ["shift"]


@pytest.mark.parametrize(("system", "move", "drag"), [("mac", 10, 5), ("windows", 10, 20)])
def test_a_captured_mouse_goes_as_far_with_a_button_held(app, request, system, move, drag):
    system = request.getfixturevalue(system)
    system.real.poll(captures_mouse=True)
    deltas = []
    for event in (("on_mouse_motion", 0, 0, move, move), ("on_mouse_drag", 0, 0, drag, drag, 1, 0)):
        system.window.dispatch_event(*event)
        app.step()
        deltas.append(app.input.mouse_delta)

    assert deltas == [(10, -10)] * 2


def test_a_mac_names_keys_by_place_and_by_cap(app, mac):
    mac.window.dispatch_event("on_key_press", mac.keymap[0x0D], 0)

    assert (app.input.held("physical_w"), app.input.held("z"), app.input.label("physical_w")) == (
        True,
        True,
        "Z",
    )


def test_the_macs_key_codes_are_those_in_pyglets_source():
    source = Path(importlib.util.find_spec("pyglet").origin).with_name("libs") / "darwin/quartzkey.py"
    codes = {
        name: int(code, 16) for name, code in re.findall(r"QZ_(\w+) = (0x\w+)", source.read_text("utf-8"))
    }
    spellings = {"equal": "EQUALS", "apostrophe": "QUOTE", "grave": "BACKQUOTE"}

    for name in US_NAMES.values():
        spelling = name if len(name) == 1 else spellings.get(name, name.replace("_", "").upper())
        assert scancodes.MAC[codes[spelling]] == f"physical_{name}"


def test_windows_names_keys_by_scan_code_and_leaves_the_rest_to_pyglet(app, windows):
    handlers, held = windows.window._event_handlers, []
    for message in (0x100, 0x101, 0x104, 0x105):
        handlers[message](message, 0, 0x11 << 16)
        held.append(app.input.held("w"))
    assert (held, app.input.label("w"), windows.passed_on.called) == ([True, False] * 2, "Ц", False)

    handlers[0x100](0x100, 0, 0x135 << 16)  # the keypad's slash

    assert windows.passed_on.called and not app.input.held("slash")


def test_windows_asks_the_driver_for_vsync_and_again_after_fullscreen(app, windows):
    for name, value in (("title", "Go"), ("fullscreen", True), ("vsync", False)):
        setattr(app.world.window, name, value)
        windows.real.apply(app.input._state.window.changed)
        app.step()

    assert [call.args for call in windows.window.context.set_vsync.mock_calls] == [(True,), (True,), (False,)]


@pytest.mark.parametrize("error", [OSError, AttributeError, ImportError])
def test_a_game_goes_on_without_gamepads_if_their_library_does_not_load(app, monkeypatch, error):
    def import_module(name):
        if name == "pyglet.input":
            raise error("function ordinal 108 not found")
        return MagicMock()

    monkeypatch.setattr(gamepads, "importlib", SimpleNamespace(import_module=import_module))
    pads = gamepads.Gamepads(app.input)
    pads.poll(steps_event_loop=True)
    pads.close()

    assert not app.input.gamepads


@pytest.mark.parametrize(("system", "limit"), [("mac", (320, 240)), ("windows", (640, 480))])
def test_a_fixed_window_leaves_fullscreen_at_its_nominal_size(app, request, system, limit):
    system, app.world.window.resizable = request.getfixturevalue(system), False
    for fullscreen, pixels in ((True, (2880, 1800)), (False, (640, 480))):
        app.world.window.fullscreen = fullscreen
        system.real.apply({"fullscreen"})
        system.window.get_framebuffer_size.return_value = pixels
        system.real.poll(captures_mouse=False)

    system.window.set_size.assert_called_once_with(320, 240)
    system.window.set_maximum_size.assert_called_with(*limit)


def test_a_window_of_no_size_is_minimised(app, windows):
    seen = []
    for pixels in ((0, 0), (640, 480)):
        windows.window.get_framebuffer_size.return_value = pixels
        windows.real.poll(captures_mouse=False)
        seen.append((app.world.window.minimized, app.world.window.size))

    assert seen == [(True, (320, 240)), (False, (320, 240))]


@pytest.mark.parametrize(("platform", "expected"), [("win32", True), ("darwin", False)])
def test_windows_alone_gets_the_first_context_that_a_core_profile_needs(monkeypatch, platform, expected):
    monkeypatch.setitem(sys.modules, "pyglet", SimpleNamespace(options=SimpleNamespace()))
    monkeypatch.setattr(opengl, "sys", SimpleNamespace(platform=platform, modules={}))

    assert opengl.start_pyglet.__wrapped__().options.shadow_window is expected
