"""Plays a game at random until something breaks."""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from vitrail.app import App
from vitrail.framework import checks
from vitrail.framework.errors import ReplayError, VitrailError, VitrailWarning
from vitrail.framework.files import PathLike
from vitrail.testing.exploring.gestures import InputScript
from vitrail.testing.exploring.playing import Check, Failure, Game, go_back, keep
from vitrail.testing.exploring.rules import usual_rules
from vitrail.testing.exploring.search import Search
from vitrail.testing.exploring.shrinking import Shrinker
from vitrail.tools.recording import read_recording
from vitrail.tools.replaying import Recorder, Replayer

_LEAST_SHRINKING, _LISTED = 60_000, 20  # frames, and gestures


class Counterexample(VitrailError, AssertionError):
    """What `explore` found. `recording` is a file for `replay`, and `presses` counts its key presses."""

    def __init__(self, message: str, recording: Path | None = None, presses: int = 0) -> None:
        super().__init__(message)
        self.recording, self.presses = recording, presses


@checks.keywords
def explore(
    build: Callable[[App], object],
    check: Check | None = None,
    keys: Iterable[str] | None = None,
    frames: int = 300,
    runs: int = 30,
    seed: int = 0,
    *,
    deterministic: bool = False,
    record: PathLike | None = None,
    size: tuple[int, int] = (1280, 720),
    without: Collection[str] = (),
) -> None:
    """Play so many `runs` of `frames` at random, most of them on from states that were new.

    If the game raises, or `check(world)` raises or returns False after any frame, this shrinks the input and
    raises Counterexample. `keys` are by default all that the game reads. With `deterministic`, the same input
    must also give the same game twice. The recording goes to `record`, or else to a temporary folder.
    """
    __tracebackhide__ = True
    checks.function("build", build, "app")
    if isinstance(keys, str):
        keys = [keys]
    elif isinstance(keys, set | frozenset):  # whose order would differ from run to run
        keys = sorted(keys)
    listed = None if keys is None else list(checks.instance("keys", keys, Iterable))
    frames = checks.integer("frames", frames, 1)
    runs = checks.integer("runs", runs, 1)
    counter = itertools.count()

    def start() -> None:
        with App(size, without=without) as app:
            build(app)
            for key in listed or ():
                app.input.label(key)
            app.run()

    def path() -> Path:
        if record:
            return Path(record).absolute()
        return Path(tempfile.mkdtemp(prefix="vitrail-")) / "counterexample.jsonl"

    game = Game(start, usual_rules if check is None else checks.function("check", check, "world"))
    search = Search(game, listed, frames, checks.integer("seed", seed, 0), lambda: next(counter) < runs)
    if (failure := confirmed(game, search)) is not None:
        most = game.frames + max(_LEAST_SHRINKING, 2 * frames * runs)
        failure = shrunk(game, search, failure, lambda: game.frames < most)
        raise counterexample(game, failure, path(), is_shortest=game.frames < most)
    if search.unrepeated is not None:
        warnings.warn(doubt(search.unrepeated), VitrailWarning, stacklevel=3)
    if checks.flag("deterministic", deterministic):
        with tempfile.TemporaryDirectory() as folder:
            write_recording(game, search.deepest, trial := Path(folder) / "trial.jsonl")
            if (difference := first_difference(game, trial)) is not None:
                (kept := path()).write_bytes(trial.read_bytes())
                raise Counterexample(f"{difference}\nThe recording is {kept}", kept, _presses(search.deepest))


def confirmed(game: Game, search: Search) -> Failure | None:
    """A failure that came only of restoring a game that keeps state outside its world is none."""
    while (failure := search.run()) is not None and search.may_restore:
        if (again := _afresh(game, failure.script)) is not None:
            return again
        if not search.has_gone_back:
            return failure
        search.may_restore, search.unrepeated = False, failure
    return failure


def doubt(failure: Failure) -> str:
    return (
        f"The game once raised {failure.error!r}, but not when the same input was played from the start. "
        "Look for the real clock, or for state in a global, which a checkpoint does not put back."
    )


def shrunk(game: Game, search: Search, failure: Failure, goes_on: Callable[[], bool]) -> Failure:
    def by_restoring(app: App) -> Failure:
        start = keep(app, InputScript((), 0))

        def play(script: InputScript) -> Failure | None:
            go_back(app, start)
            return game.play(app, script)

        return Shrinker(failure, play, goes_on).run()

    if search.may_restore and (again := _afresh(game, game.fresh(by_restoring).script)) is not None:
        return again
    return Shrinker(failure, lambda script: _afresh(game, script), goes_on).run()


def _afresh(game: Game, script: InputScript) -> Failure | None:
    return game.fresh(lambda app: game.play(app, script))


def write_recording(game: Game, script: InputScript, path: Path) -> Failure | None:
    return game.fresh(
        lambda app: game.play(app, script), lambda world, seed: [Recorder(world, path, seed, 0, saves=False)]
    )


def first_difference(game: Game, path: Path) -> str | None:
    recording = read_recording(path)
    try:
        game.fresh(lambda app: app.step(len(recording.frames)), lambda world, _: [Replayer(world, recording)])
    except ReplayError as error:
        return (
            f"The game is not deterministic. With the same input, {', '.join(error.fields)} first came out "
            f"otherwise in frame {error.frame}. Look for the real clock, the order of a set, or a global."
        )
    return None


def counterexample(game: Game, failure: Failure, path: Path, is_shortest: bool) -> Counterexample:
    script, repeats = failure.script, write_recording(game, failure.script, path) is not None
    lines = [f"In frame {script.frames}: {type(failure.error).__name__}: {failure.error}"]
    lines += ["The input that leads to it:" if script.gestures else "It needs no input."]
    lines += [
        f"  frame {each.start + 1}: {each.words}" + f" for {each.frames} frames" * (each.frames > 1)
        for each in script.gestures[:_LISTED]
    ]
    if len(script.gestures) > _LISTED:
        lines.append(f"  and {len(script.gestures) - _LISTED} more")
    if not is_shortest:
        lines.append("Shrinking ran out of time, so less input may do.")
    if not repeats:
        lines.append("It did not happen when that was played again, so the game is not deterministic.")
    found = Counterexample("\n".join([*lines, f"The recording is {path}"]), path, _presses(script))
    found.__cause__ = failure.error
    return found


def _presses(script: InputScript) -> int:
    return sum(each.is_press for each in script.gestures)
