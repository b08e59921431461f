"""A real window on Windows, or under Wine, worked by the system's own messages."""

import sys

import pytest
from processes import output, python

pytestmark = [
    pytest.mark.skipif(sys.platform != "win32", reason="These run on Windows, and under .ci/wine."),
    pytest.mark.usefixtures("offscreen_app"),
]

GAME = """
import ctypes, time
from vitrail import *

user32, app = ctypes.WinDLL("user32"), App((320, 240), title="puppet")
window, world = ctypes.c_void_p(user32.FindWindowW(None, "puppet")), app.world

def post(message, first=0, second=0):
    user32.PostMessageW(window, message, first, second)

def settle():
    for _ in range(5):
        time.sleep(0.03)
        app.step()
"""
HOLDING = """
def is_held():
    info = (ctypes.c_uint32 * 18)(72)  # a GUITHREADINFO
    user32.GetGUIThreadInfo(ctypes.windll.kernel32.GetCurrentThreadId(), info)
    return bool(info[1] & 2)  # GUI_INMOVESIZE

held = []

@app.add_system
def hold(world, dt):
    if world.time.frame == 3:
        post(0x112, {command})  # WM_SYSCOMMAND
    if is_held():
        held.append(world.time.frame)
        if len(held) == 10:
            {then}
    elif held:
        world.events.emit(Quit())
    assert world.time.frame < 300, "The window was never held."

try:
    app.run()
except ZeroDivisionError:
    print("raised")
print(len(held) >= 10, held == list(range(held[0], held[-1] + 1)))
"""
LET_GO = "post(0x1F), post(0x100, 0x1B)"


def play(code):
    return output(python("-c", GAME + code)).splitlines()


@pytest.mark.parametrize("command", [0xF010, 0xF000], ids=["moved", "sized"])
def test_the_game_goes_on_while_windows_holds_its_window(command):
    assert play(HOLDING.format(command=command, then=LET_GO)) == ["True True"]


@pytest.mark.parametrize(
    ("then", "said"), [("world.events.emit(Quit())", []), ("app.close()", []), ("1 / 0", ["raised"])]
)
def test_a_game_can_end_while_its_window_is_dragged(then, said):
    assert play(HOLDING.format(command=0xF010, then=then)) == [*said, "True True"]


def test_keys_text_and_the_close_button_reach_the_game():
    code = """
world.window.confirm_close, seen = True, []
app.add_system(lambda world, dt: seen.extend(world.events.read(CloseRequested)))
post(0x100, 0x57, 0x11 << 16)
settle()
print(app.input.held("physical_w"))
post(0x101, 0x57, 0x11 << 16), post(0x10)
settle()
print(app.input.held("physical_w"), len(seen))
"""
    assert play(code) == ["True", "False 1"]


def test_the_size_fullscreen_and_the_clipboard():
    code = """
world.window.size, world.window.clipboard = (400, 300), "Grüße, 世界"
settle()
print(app.screenshot().shape[:2], world.window.clipboard == "Grüße, 世界")
for fullscreen in (True, False):
    world.window.fullscreen = fullscreen
    settle()
    print(world.resources[Screen].size == (user32.GetSystemMetrics(0), user32.GetSystemMetrics(1)))
print(world.window.size)
"""
    assert play(code) == ["(300, 400) True", "True", "False", "(400, 300)"]
