"""What exploring costs. With `faults`, how many planted faults it finds, beside plain random play."""

import importlib
import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing import heading, row, run

import vitrail.demos
from vitrail import App
from vitrail.testing.exploring.playing import Game
from vitrail.testing.exploring.rules import usual_rules
from vitrail.testing.exploring.search import Search

SECONDS = 60
# The game, what goes wrong, and the change to its rules.py.
FAULTS = [
    ("horde", "A flare after its first upgrade", "8.0 + 1.5 * level", "(9.5,)[level - 1]"),
    (
        "horde",
        "Walking 80 m from the start",
        "seconds += dt",
        "seconds += (dt,)[int(np.hypot(*hero[:2]) / 80)]",
    ),
    (
        "horde",
        "The third upgrade",
        "130 * (sum(self.levels.values()) - 2) ** 2",
        "(130, 520, 1170)[sum(self.levels.values()) - 3]",
    ),
    (
        "range",
        "Reloading with one bullet left",
        "= MAGAZINE, False",
        "= MAGAZINE // (match.bullets != 1), False",
    ),
    ("range", "Hitting a crate", ".apply_impulse(", ".apply_impluse("),
    ("range", "Clearing the first round", "+= BONUS_SECONDS", "+= BONUS_SECOND"),
    ("range", "Running out of time", "in round {match.round}", "in round {match.rounds}"),
    ("skyward", "A fall that is never caught", "velocity.y < -30", "velocity.y < -3000"),
    ("skyward", "The sixth gem", "2 ** (run.gems % 5 / 6)", "(1, 1.1, 1.3, 1.4, 1.6)[run.gems]"),
    ("skyward", "Glass that gives way", "pane.visible = False", "pane.visble = False"),
]


def game_of(name):
    def start():
        with App((1280, 720)) as app:
            importlib.import_module(f"vitrail.demos.{name}").build(app)
            app.run()

    return Game(start, usual_rules)


def searched(game, seconds, keeps_moments=True):
    """Plain random play has the same players, and runs of a minute that all begin at the start."""
    began = time.process_time()
    search = Search(
        game, None, 300 if keeps_moments else 3600, 0, lambda: time.process_time() < began + seconds
    )
    search.keeps_moments = keeps_moments
    return search.run(), time.process_time() - began


def cost(name):
    """The whole search, against the time that it spends within `app.step`."""
    stepping, step = [], App.step

    def timed(app):
        began = time.process_time()
        step(app)
        stepping.append(time.process_time() - began)

    App.step = timed
    failure, seconds = searched(game_of(name), 15)
    App.step = step
    assert failure is None, failure.error
    row(
        f"A frame of exploring `{name}`, against its step",
        *(1000 * each / len(stepping) for each in (seconds, sum(stepping))),
        1.5,
    )


def hunt(number, keeps_moments):
    name, _, old, new = FAULTS[number]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(vitrail.demos.__path__[0], copy := Path(folder) / "demos")
        source = (path := copy / name / "rules.py").read_text("utf-8")
        assert source.count(old) == 1
        path.write_text(source.replace(old, new), "utf-8")
        vitrail.demos.__path__[:] = [str(copy)]
        failure, seconds = searched(game_of(name), SECONDS, keeps_moments)
    print(failure and repr(failure.error), file=sys.stderr)
    print(f"{seconds:.0f} s" if failure and seconds <= SECONDS else "not found")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        hunt(*map(int, sys.argv[1:]))
    elif sys.argv[1:] == ["faults"]:
        print("| Game | Fault | `explore` | Plain random play |\n|---|---|---|---|")
        for number, (name, words, *_) in enumerate(FAULTS):
            print(
                f"| `{name}` | {words} |",
                *(f"{run('exploring.py', number, each)} |" for each in (1, 0)),
                flush=True,
            )
    else:
        heading()
        for name in ("horde", "range", "skyward"):
            cost(name)
