"""An edit either takes effect as a restart would have it, or is listed as needing one."""

import gc
import importlib
import itertools
import os
import sys

import pytest

from vitrail import App, click
from vitrail.tools.file_watch import FileWatch

BUTTONS = """
import vitrail as v
did = []
def build(app):
    app.world.spawn(v.UI(v.Column(
        v.Button("Save", lambda: did.append("save")),
        v.Button("Wipe", lambda: did.append("wipe")),
    )))
"""
SAVE, WIPE = (line + "\n" for line in BUTTONS.splitlines() if "Button" in line)
_times = itertools.count(1)


class Watched:
    def __init__(self, folder, capsys):
        self.folder, self.capsys, self.app = folder, capsys, None

    def start(self, text, **others):
        self.text = text
        for name, each in {"game": text, **others}.items():
            (self.folder / f"{name}.py").write_text(each)
        importlib.invalidate_caches()
        self.game, self.app = importlib.import_module("game"), App(backend="none")
        getattr(self.game, "build", id)(self.app)
        self.app.step()
        return self.game

    def save(self, **files):
        """Gives what is said to need a restart."""
        for name, text in files.items():
            (self.folder / f"{name}.py").write_text(text)
            os.utime(self.folder / f"{name}.py", (next(_times),) * 2)
        self.app.step()
        said = self.capsys.readouterr().err
        assert said.startswith("Reloaded") and "last good" not in said
        return said.splitlines()[-1].partition("Restart for: ")[2]

    def edit(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)
        return self.save(game=self.text)


@pytest.fixture
def watched(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("VITRAIL_WATCH", str(tmp_path))
    monkeypatch.setattr(FileWatch, "take_change", lambda _: True)  # test_file_watch.py waits for real ones
    gc.freeze()  # or each save would search all that pytest and earlier tests have made
    yield (made := Watched(tmp_path, capsys))
    gc.unfreeze()
    made.app.close()
    for each in tmp_path.glob("*.py"):
        sys.modules.pop(each.stem, None)


@pytest.mark.parametrize(
    "lines",
    [WIPE + SAVE, WIPE + WIPE.replace("Wipe", "Burn"), WIPE, WIPE.replace("Wipe", "New") + SAVE + WIPE],
    ids=["swapped", "replaced", "removed", "inserted"],
)
def test_a_button_never_gets_the_code_of_another(watched, lines):
    game = watched.start(BUTTONS)

    assert "build, which has already run" in watched.edit(SAVE + WIPE, lines)
    watched.edit('"wipe"', '"wipe all"')

    click(watched.app, "Save")
    assert game.did == ["save"]


def test_a_buttons_lambda_takes_effect_with_no_restart(watched):
    game = watched.start(BUTTONS)

    assert watched.edit('"save"', '"saved"') == watched.edit("did = []", "\n\ndid = []  # moved") == ""
    assert watched.edit('"wipe"', '"wiped"') == ""

    click(watched.app, "Save")
    click(watched.app, "Wipe")
    assert game.did == ["saved", "wiped"]


def test_an_edit_stays_listed_until_it_is_taken_back(watched):
    watched.start(BUTTONS + "def other(): return 1")

    assert watched.edit('"Save"', '"Keep"') == watched.edit("return 1", "return 2") != ""
    assert watched.edit('"Keep"', '"Save"') == ""


HELD = "class A:\n    def f(self): return 1\nclass B(A):\n    pass\nb = B()\ndef get(): return b.f()\n"
TAKEN = {
    "a list": ("L = [1, 2]\ndef get(): return L", "1", "9"),
    "two constants": ("A, B = 1, 2\ndef get(): return A + B", "1", "9"),
    "a chain": ("A = 1\nB = [A]\nC = {'b': B}\ndef get(): return C", "1", "9"),
    "a vector": ("from vitrail import Vec3\nA = Vec3(1, 0, 0)\ndef get(): return A", "1", "9"),
    "a default": ("A = 1\ndef get(a=A): return a", "1", "9"),
    "a method's default": ("class C:\n    K = 5\n    def f(s, a=K + 1): return a\nget = C().f", "1", "9"),
    "a decorated default": (
        "def wrap(f): return lambda: f()\n@wrap\ndef get(a=1): return a",
        "1",
        "9",
    ),
    "lambdas on a line": (
        "F = [lambda: 1, lambda: 2]\ndef get(): return F[0](), F[1]()",
        "1, lambda: 2",
        "2, lambda: 1",
    ),
    "swapped accessors": (
        "class C:\n    @property\n    def x(s): return s.y\n    @x.setter\n    def x(s, v): s.y = v + 1\n"
        "def get():\n    c = C()\n    c.x = 1\n    return c.x",
        "v + 1",
        "v + 9",
    ),
    "another import": ("from math import floor as f\ndef get(): return f(1.5)", "floor", "ceil"),
    "a branch": ("if True:\n    def get(): return 1\nelse:\n    def get(): return 2", "1", "9"),
    "a new class": ("def get(): return 1", "return 1", "return C().x\nclass C:\n    x: 'int' = 9"),
    "a removed function": (
        "def f(): return 1\ndef get(): return f()",
        "def f(): return 1\ndef get(): return f()",
        "def get(): return 9",
    ),
}


@pytest.mark.parametrize(("text", "old", "new"), TAKEN.values(), ids=TAKEN)
def test_an_edit_gives_what_a_restart_would(watched, text, old, new):
    get = watched.start(text).get
    before = get()

    assert watched.edit(old, new) == ""

    exec(watched.text, restarted := {})
    assert get() == restarted["get"]() != before
    assert watched.save(game=text) == "" and get() == before


def test_a_new_method_reaches_the_instances_that_exist(watched):
    game = watched.start(HELD)

    assert watched.edit("pass", "def f(self): return super().f() + 1") == "" and game.get() == 2


LISTED = {
    "added to": ("L = [1]\nL += [2]\ndef get(): return L", "line 1"),
    "appended to": ("L = [1]\nL.append(2)\ndef get(): return L", "line 1"),
    "sorted": ("L = [1, 2]\nL.sort()\ndef get(): return L", "line 1"),
    "scaled": ("A = 1\nA *= 3 - 2\ndef get(): return A", "line 1"),
    "filled in play": ("L = [1]\ndef build(app): L.append(2)\ndef get(): return L", "line 1"),
    "set in play": ("A = 1\ndef build(app):\n    global A\n    A = 5\ndef get(): return A", "line 1"),
    "a variable": ("a = 1\ndef get(): return a", "line 1"),
    "a second spawn": (
        "import vitrail as v\nw = v.World()\nE = w.spawn(v.Name('1'))\ndef get(): return len(w)",
        "line 3",
    ),
    "a decorator": ("def d(n): return lambda f: f\n@d(1)\ndef get(): return 0", "line 3"),
    "a base": ("class A: x = 0\nclass B([A, dict][1 > 5]): pass\ndef get(): return B.x", "line 2"),
    "a helper of build": (
        "def h(): return 1\ndef build(app): app.time.scale = [h][0]()",
        "h, which has already run",
    ),
    "a constant of build": ("A = 1\ndef build(app): app.time.scale = A", "build, which has already used A"),
    "a field's default": ("A = 1\nclass C:\n    x: int = A", "`x: int = A`, which has already used A"),
    "a table's maker": (
        "def make(): return 1\nT = make()\ndef get(): return T",
        "make, which has already run",
    ),
    "a state": (
        "def enter(world): world.time.scale = 1\n"
        "def build(app):\n    app.add_state('play', enter)\n    app.world.states.switch('play')",
        "enter, which has already run",
    ),
    "a coroutine": (
        "def wait():\n    while True:\n        yield 1\n"
        "def build(app): app.add_system(lambda world, dt: held or held.append(wait()))\nheld = []",
        "wait, which has already run",
    ),
    "an instance": (
        "class C:\n    def __init__(s): s.x = 1\n"
        "def build(app): app.add_system(lambda world, dt: world.spawn(C()))",
        "C.__init__, which has already run",
    ),
    "a cached result": (
        "import functools\n@functools.cache\ndef get(): return 1",
        "get, which has already run",
    ),
    "a closure's default": (
        "def make(): return lambda a=1: a\nheld = []\n"
        "def build(app): app.add_system(lambda world, dt: held.append(make()))",
        "a lambda in make",
    ),
}


@pytest.mark.parametrize(("text", "words"), LISTED.values(), ids=LISTED)
def test_an_edit_that_cannot_take_effect_is_listed_and_harms_nothing(watched, text, words):
    get = getattr(watched.start(text), "get", int)
    before = repr(get())

    assert words in watched.edit("1", "9")

    assert repr(get()) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("did.append(1)\n", ""),
        ("did.append(1)\ndid.append(2)", "did.append(2)\ndid.append(1)"),
        ("    def f(self): pass\n", ""),
        ("    a: int\n    b: int\n", "    b: int\n    a: int\n"),
        ("@did.append\ndef g(): pass", ""),
    ],
)
def test_removing_or_moving_what_has_had_its_effect_is_listed(watched, old, new):
    text = "did = []\ndid.append(1)\ndid.append(2)\nclass C:\n    a: int\n    b: int\n    def f(self): pass\n"
    watched.start(text + "@did.append\ndef g(): pass")

    assert "line" in watched.edit(old, new)


def test_a_constant_reaches_every_module_that_took_it_and_no_other(watched):
    text = "import base\nfrom base import A as B\nfrom middle import *\nfrom other import A\nC = base.A + D\n"
    game = watched.start(text, base="A = 1", middle="from base import A as K\nD = 10 * K", other="A = 1")

    assert watched.save(base="A = 2") == ""

    assert (game.A, game.B, game.C, game.D) == (1, 2, 22, 20)


def test_two_files_that_need_each_other_can_be_saved_in_any_order(watched, capsys):
    game = watched.start("import base", base="A = 1")
    (watched.folder / "game.py").write_text("import base\nfrom base import B")
    watched.app.step()
    assert "last good version" in capsys.readouterr().err

    assert watched.save(base="A = 1\nB = 2") == "" and game.B == 2


def test_watching_leaves_no_profiler_behind(watched):
    watched.start(BUTTONS)

    assert sys.getprofile() is None
