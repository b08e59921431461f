"""`world.window` with a real window behind it, under a window manager."""

import subprocess

import numpy as np
import pytest
from PIL import ImageGrab
from processes import environment, output, python
from puppet import puppet_of

SCRIPT = """
from vitrail import *
app, log = App(size=(320, 240), title="puppet"), []
world, window = app.world, app.world.window
world.spawn(Transform((1, 1, 3)), Camera(background="teal"))
world.spawn(Transform(), MeshRenderer(Mesh.cube(), "red"), Material.unlit())
app.add_system(lambda world, dt: log.extend(world.input.typed))
"""
SIZES = "window.fullscreen, window.size, world.resources[Screen].size"
FULL, WINDOWED = [True, [1024, 768], [1024, 768]], [False, [320, 240], [320, 240]]


@pytest.fixture
def puppet(desktop):
    with puppet_of(SCRIPT, desktop) as puppet:
        yield puppet


def xprop(puppet, *arguments):
    return puppet.run("xprop", "-id", puppet.window, *arguments)


def shows_its_screenshot(puppet):
    picture = np.array(puppet.ask("app.screenshot()[::8, ::8, :3].tolist()"))
    facts = dict(
        line.strip().partition(":")[::2] for line in puppet.run("xwininfo", "-id", puppet.window).splitlines()
    )
    x, y = (int(facts[f"Absolute upper-left {axis}"]) for axis in "XY")
    box = x, y, x + int(facts["Width"]), y + int(facts["Height"])
    shown = ImageGrab.grab(box, xdisplay=puppet.display["DISPLAY"]).convert("RGB")
    return picture.std() > 10 and np.array_equal(np.asarray(shown)[::8, ::8], picture)


def test_fullscreen_from_the_game_and_from_the_desktop(puppet):
    puppet.do("window.fullscreen = True")
    puppet.until(SIZES, FULL)
    assert "FULLSCREEN" in xprop(puppet, "_NET_WM_STATE") and shows_its_screenshot(puppet)
    puppet.xdotool("key a")
    assert puppet.ask("log") == ["a"]

    puppet.do("window.fullscreen = False")
    puppet.until(SIZES, WINDOWED)
    assert shows_its_screenshot(puppet)

    puppet.run("wmctrl", "-ir", puppet.window, "-b", "add,fullscreen")
    puppet.until(SIZES, FULL)
    puppet.do("window.size = 200, 100")
    puppet.until(SIZES, FULL)
    puppet.run("wmctrl", "-ir", puppet.window, "-b", "remove,fullscreen")
    puppet.until(SIZES, [False, [200, 100], [200, 100]])


@pytest.mark.parametrize("server", ["desktop", "display"])
def test_a_game_that_starts_in_fullscreen_comes_back_to_its_size(request, server):
    script = SCRIPT.replace('"puppet"', '"puppet", fullscreen=True, resizable=False')
    with puppet_of(script, request.getfixturevalue(server)) as puppet:
        puppet.until(SIZES, FULL)
        puppet.do("window.fullscreen = False")
        puppet.until(SIZES, WINDOWED)


def test_only_the_game_can_resize_a_window_that_is_not_resizable(puppet):
    puppet.do("window.resizable = False")
    puppet.run("wmctrl", "-ir", puppet.window, "-e", "0,30,40,500,400")
    puppet.ask("0")
    assert puppet.ask(SIZES) == WINDOWED

    puppet.do("window.size = 400, 300")
    assert puppet.ask("window.size") == [400, 300] and shows_its_screenshot(puppet)

    puppet.do("window.resizable = True")
    puppet.run("wmctrl", "-ir", puppet.window, "-e", "0,30,40,500,400")
    puppet.until("window.size", [500, 400])


def test_the_title_and_the_icon(puppet):
    puppet.do("window.title, window.icon = 'Été в Риге', Texture([[(255, 0, 0, 255)], [(0, 0, 255, 128)]])")
    assert "Été в Риге" in puppet.run("wmctrl", "-l")
    icon = xprop(puppet, "-f", "_NET_WM_ICON", "32x", "=$0+", "_NET_WM_ICON")
    assert (
        icon.partition("=")[2] == "0x1, 0x2, 0xffff0000, 0x800000ff"
    )  # width, height, and ARGB from the top

    puppet.do("window.icon = None")
    assert "0x800000ff" not in xprop(puppet, "-f", "_NET_WM_ICON", "32x", "=$0+", "_NET_WM_ICON")


def test_each_cursor_has_its_own_shape(puppet):
    puppet.xdotool(f"mousemove --window {puppet.window} 50 50")
    puppet.do(
        """
import ctypes as c, typing
class Pointer(c.Structure):  # XFixesCursorImage
    _fields_ = [("box", c.c_ushort * 6), ("serial", c.c_ulong), ("pixels", c.POINTER(c.c_ulong))]
x11, fixes = c.CDLL("libX11.so.6"), c.CDLL("libXfixes.so.3")
x11.XOpenDisplay.restype, fixes.XFixesGetCursorImage.restype = c.c_void_p, c.POINTER(Pointer)
connection = c.c_void_p(x11.XOpenDisplay(None))
def shape(name):
    window.cursor = name
    app.step(2)
    image = fixes.XFixesGetCursorImage(connection).contents
    return image.pixels[: image.box[2] * image.box[3]]
"""
    )

    shapes = puppet.ask("{name: shape(name) for name in reversed(typing.get_args(Cursor))}")

    assert len(set(map(tuple, shapes.values()))) == len(shapes) == 8
    # A theme may animate "wait", and X11 then reports a blank picture until its timer has shown a frame.
    assert {name for name, pixels in shapes.items() if not any(pixels)} - {"wait"} == {"hidden"}


def test_vsync_sets_the_swap_interval(puppet):
    puppet.do("import pyglet; asked = []; pyglet.gl.current_context.set_vsync = asked.append")
    for value in (False, True):
        puppet.do(f"window.vsync = {value}")

    assert puppet.ask("asked") == [False, True]


def test_the_clipboard_both_ways(puppet):
    options = {"env": environment(**puppet.display), "text": True}
    assert puppet.ask("window.clipboard") == ""

    for text in ("seed 42: ключ 🔑", "long " * 300_000):
        puppet.do("window.clipboard = 'Привет, é'")
        with subprocess.Popen(["xclip", "-o", "-sel", "c"], stdout=subprocess.PIPE, **options) as paste:
            puppet.until("window.clipboard", "Привет, é")
            while paste.poll() is None:
                puppet.ask("0")
            assert paste.stdout.read() == "Привет, é"

        command = ["xclip", "-quiet", "-sel", "c"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, **options) as copy:
            copy.stdin.write(text)
            copy.stdin.close()
            try:
                puppet.until("len(pasted := window.clipboard), pasted[:20]", [len(text), text[:20]])
            finally:
                copy.terminate()


def test_a_minimised_window_runs_without_drawing_and_comes_back_unchanged(puppet):
    for away, back in (
        (
            lambda: puppet.xdotool(f"windowminimize {puppet.window}"),
            lambda: puppet.run("wmctrl", "-ia", puppet.window),
        ),
        (lambda: puppet.do("app.resize(0, 0)"), lambda: puppet.do("window.minimized = False")),
    ):
        away()
        puppet.until("window.minimized, window.focused", [True, False])
        assert "Iconic" in xprop(puppet, "WM_STATE")
        puppet.do("frame, number = app.frame, app.time.frame")
        assert puppet.ask("app.frame is frame, app.time.frame - number") == [True, 6]

        back()
        puppet.until("window.minimized, window.focused", [False, True])
        assert puppet.ask(SIZES) == WINDOWED and shows_its_screenshot(puppet)


def test_a_key_that_came_up_in_another_window_works_again(puppet):
    puppet.xdotool("keydown w")
    puppet.until("world.input.held('w')", True)
    puppet.xdotool(f"windowminimize --sync {puppet.window} keyup w")
    puppet.until("window.focused, world.input.held('w')", [False, False])
    puppet.run("wmctrl", "-ia", puppet.window)
    puppet.until("window.focused", True)

    puppet.xdotool("keydown w")

    assert puppet.ask("world.input.held('w')")


@pytest.mark.parametrize(("confirm", "requests"), [(False, 1), (True, 2)])
def test_the_close_button(desktop, confirm, requests):
    code = f"""
import subprocess
from vitrail import *
app, seen = App(size=(64, 48), title="closing", max_fps=60), []
app.world.window.confirm_close = {confirm}

@app.add_system
def answer(world, dt):
    assert world.time.frame < 1000
    if world.time.frame == 5 or world.events.read(CloseRequested) and world.window.confirm_close:
        subprocess.run(["wmctrl", "-c", "closing"], check=True)
    seen.extend(world.events.read(CloseRequested))
    if len(seen) == 2:
        world.events.emit(Quit())

app.run()
print(len(seen))
"""
    assert output(python("-c", code, **desktop)) == f"{requests}\n"


def test_run_keeps_to_the_cap_and_rests_while_minimised(desktop):
    code = """
from types import SimpleNamespace
from vitrail import *
from vitrail.framework.platform import pacing
sleeps = []  # on a clock that moves only in them
pacing.time = SimpleNamespace(perf_counter=lambda: sum(sleeps), sleep=sleeps.append)
app = App(size=(64, 48), max_fps=25)

@app.add_system
def change(world, dt):
    world.window.max_fps = 25 if world.time.frame < 2 else None
    world.window.minimized = world.time.frame >= 4
    if world.time.frame == 5:
        world.events.emit(Quit())

app.run()
print(*(round(1 / each) for each in sleeps))
"""
    assert output(python("-c", code, **desktop)) == "25 25 60\n"
