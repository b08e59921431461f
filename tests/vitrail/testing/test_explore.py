import itertools
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from vitrail import (
    UI,
    Button,
    Collider,
    Column,
    Counterexample,
    RigidBody,
    Transform,
    VitrailWarning,
    explore,
    replay,
    save_scene,
    user_folder,
)

KEYS = list("abcdefgh")


@dataclass
class Lock:
    turned: int = 0
    dial: float = 0.0


def safe(code, in_world=True):
    """A wrong key starts it again."""

    def build(app):
        lock = app.world.resources.add(Lock()) if in_world else Lock()

        @app.add_system
        def turn(world, dt):
            for key in filter(world.input.just_pressed, KEYS):
                lock.turned = lock.turned + 1 if key == code[lock.turned] else int(key == code[0])
            if lock.turned == len(code):
                raise ZeroDivisionError("open")

    return build


def found(*arguments, **options):
    with pytest.raises(Counterexample) as caught:
        explore(*arguments, **options)
    return caught.value


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("in_world", [True, False])
def test_three_keys_in_order_are_found_and_shrunk_to_those(seed, in_world, tmp_path):
    fault = found(build := safe("gbe", in_world), keys=KEYS, seed=seed, runs=100, record=tmp_path / "a.jsonl")

    assert fault.presses == 3 and [line[-2] for line in str(fault).splitlines() if "press" in line] == list(
        "gbe"
    )
    assert str(fault).startswith(("In frame 3:", "In frame 4:", "In frame 5:"))
    with pytest.raises(ZeroDivisionError, match="open"):
        replay(fault.recording, build)


def test_going_back_to_new_states_opens_a_lock_that_chance_would_not(tmp_path):
    assert found(safe("gbedhac"), frames=60, runs=2000, record=tmp_path / "a.jsonl").presses == 7


def test_it_clicks_what_shows_checks_the_rule_and_spares_the_players_saves(tmp_path):
    def build(app):
        def buy():
            save_scene(app.world, user_folder("Shop") / "auto.json", entities=False)
            lock.turned -= 1

        lock, shop = app.world.resources.add(Lock(2)), Button("Buy", buy, visible=False)
        app.world.spawn(
            UI(
                Column(Button("Shop", lambda: setattr(shop, "visible", True)), Button("Map"), shop),
                anchor="top_left",
            )
        )

    fault = found(build, lambda world: world.resources[Lock].turned >= 0, record=tmp_path / "a.jsonl")

    assert (
        str(fault).count("click 'Buy'") == 3
        and str(fault).count(": click") == 4
        and not list(user_folder("Shop").iterdir())
    )
    with replay(fault.recording, build) as app:
        assert app.world.resources[Lock].turned == -1


def test_a_sound_game_passes_and_the_same_seed_plays_alike():
    def played(seed):
        seen = []
        explore(
            safe("xyz"),
            lambda world: seen.append(world.input.held("a")),
            KEYS,
            50,
            5,
            seed,
            deterministic=True,
        )
        return seen

    assert played(1) == played(1) != played(2) and any(played(1))


def test_a_game_with_a_coroutine_is_explored_too(tmp_path):
    def build(app):
        def forever():
            while True:
                yield 1

        safe("ab")(app)
        app.world.tasks.start(forever())

    assert found(build, record=tmp_path / "a.jsonl").presses == 2


def test_with_no_check_it_looks_for_nan_and_for_what_falls_out(tmp_path):
    def spoiled(app):
        lock = app.world.resources.add(Lock())
        app.add_system(lambda world, dt: world.input.held("n") and setattr(lock, "dial", float("nan")))

    def holed(app):
        app.world.spawn(Transform(), Collider.box())
        app.world.spawn(Transform((5, 0, 0)), Collider.box(), RigidBody())

    assert "Lock.dial is NaN" in str(found(spoiled, record=tmp_path / "a.jsonl"))
    assert "Entity 2 has fallen out" in str(found(holed, frames=400, record=tmp_path / "a.jsonl"))


def test_it_names_the_first_field_that_is_not_deterministic(tmp_path):
    def build(app):
        app.world.spawn(place := Transform())
        app.add_system(
            lambda world, dt: world.time.frame == 20 and setattr(place, "scale", 1 + next(counter))
        )

    counter = itertools.count()

    assert "Transform.scale first came out otherwise in frame 20" in str(
        found(build, runs=2, deterministic=True, record=tmp_path / "a.jsonl")
    )


SCRIPT = """
import sys
from dataclasses import dataclass
from vitrail import App, Camera, Transform

@dataclass
class Count:
    presses: int = 0
    order: str = ""

def few(world):
    assert world.resources[Count].presses < 3, "too many"

def count(world, dt):
    world.resources[Count].presses += world.input.just_pressed("q")
    world.resources[Count].order = "".join(set("abcdefghijkl")) if "--sets" in sys.argv else ""

with App(size=(64, 48), seed=None) as app:
    app.world.resources.add(Count())
    app.world.spawn(Transform(), Camera())
    app.add_system(count)
    app.run()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["--deterministic"], 0, "Nothing went wrong in"),
        (["--check", "few"], 1, "AssertionError: too many"),
        (["--deterministic", "--sets"], 1, "the resource Count first came out otherwise in frame 1"),
        (["--check", "many"], 2, "game.py has no function called many"),
    ],
)
def test_the_command_explores_any_script(tmp_path, options, code, words):
    (tmp_path / "game.py").write_text(SCRIPT)

    def command(*arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
        return subprocess.run(
            [sys.executable, "-m", "vitrail", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=environment,
            timeout=90,
        )

    done = command("explore", "game.py", "--seconds", "1", "--jobs", "2", *options)

    assert done.returncode == code and words in done.stdout + done.stderr, done.stderr
    if "few" in options:
        assert done.stderr.count("press 'q'") == 3
        filmed = command(
            "run", "game.py", "--replay", "counterexample.jsonl", "--offscreen", "--video", "a.gif"
        )
        assert filmed.returncode == 0 and (tmp_path / "a.gif").exists(), filmed.stderr


def raising_once(frame):
    frames = itertools.count()
    return lambda app: app.add_system(lambda world, dt: 1 / (next(frames) - frame))


def test_a_failure_that_does_not_repeat_is_still_told():
    with pytest.raises(Counterexample, match="not deterministic"):
        explore(raising_once(5), keys="a", frames=20, runs=5)
    with pytest.warns(VitrailWarning, match="once raised ZeroDivisionError"):
        explore(raising_once(70), keys="a", frames=20, runs=5)


def test_a_game_may_leave_by_sys_exit():
    def build(app, code=None):
        app.add_system(lambda world, dt: world.input.held("a") and sys.exit(code))

    explore(build, keys="a", frames=60, runs=5)
    with pytest.raises(Counterexample, match="exited with 3"):
        explore(lambda app: build(app, 3), keys="a", frames=60, runs=5)


def test_a_nan_is_found_in_a_list_and_among_many():
    def build(app):
        app.world.spawn_many(Lock(), count=250)
        app.world.spawn(Lock(dial=[0.0, float("nan")]))

    with pytest.raises(Counterexample, match=r"Lock\.dial is NaN"):
        explore(build, keys="a", frames=60, runs=1)
