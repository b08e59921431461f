"""`vitrail explore`: a search in each of several processes, until one finds something or the time is up."""

import multiprocessing
import os
import runpy
import sys
import tempfile
import time
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.files import file_stamp
from vitrail.testing.exploring import explore
from vitrail.testing.exploring.playing import Game
from vitrail.testing.exploring.rules import usual_rules
from vitrail.testing.exploring.search import Search

_FRAMES = 300  # in a run
_shared: dict[str, Any] = {}  # between the processes: who has found something, and each one's frames


class ExploreJob(NamedTuple):
    script: Path
    arguments: list[str]
    seconds: float
    seed: int
    keys: list[str] | None
    check: str | None
    deterministic: bool
    record: Path


def explore_script(job: ExploreJob, processes: int) -> int:
    before, context = file_stamp(job.record), multiprocessing.get_context("spawn")
    finder, frames = context.Value("i", -1), context.Array("q", processes)
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(processes, context, _share, (finder, frames), max_tasks_per_child=1) as pool,
    ):
        trials = [Path(folder) / f"{number}.jsonl" for number in range(processes)]
        searches, began = [pool.submit(_search, job, *each) for each in enumerate(trials)], time.monotonic()
        with tqdm(
            total=job.seconds, bar_format="{percentage:3.0f}% {bar} {desc}", leave=False, disable=None
        ) as bar:
            while wait(searches, 0.2).not_done:
                bar.n = min(time.monotonic() - began, job.seconds)
                bar.set_description_str("shrinking" if finder.value >= 0 else f"{sum(frames[:]):,} frames")
        reports = [each.result() for each in searches]
        if job.deterministic and not any(reports):
            # These are new processes, in which sets of strings have another order.
            reports = list(pool.map(_compare, [job] * processes, trials))
            for trial in [each for each, report in zip(trials, reports, strict=True) if report][:1]:
                job.record.write_bytes(trial.read_bytes())
    if report := next(filter(None, reports), None):
        print(report, file=sys.stderr)
        if file_stamp(job.record) != before:
            print(f'To watch it: vitrail run "{job.script}" --replay "{job.record}"', file=sys.stderr)
        return 2 if report.startswith("vitrail: ") else 1
    verdict = " The game is deterministic." if job.deterministic else ""
    print(f"Nothing went wrong in {sum(frames[:]):,} frames.{verdict}")
    return 0


def _share(finder: Any, frames: Any) -> None:
    _shared.update(finder=finder, frames=frames)
    sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115  (for as long as the process lasts)
    warnings.simplefilter("ignore")


def _game(job: ExploreJob) -> Game:
    sys.path.insert(0, str(job.script.parent))
    sys.argv = [str(job.script), *job.arguments]

    def check(world: World) -> object:
        usual_rules(world)
        return job.check and getattr(sys.modules["__main__"], job.check)(world)

    return Game(lambda: runpy.run_path(str(job.script), run_name="__main__"), check)


def _search(job: ExploreJob, number: int, trial: Path) -> str | None:
    game, finder, end = _game(job), _shared["finder"], time.monotonic() + job.seconds

    def goes_on() -> bool:
        _shared["frames"][number] = game.frames
        return (time.monotonic() < end or not game.frames) and finder.value < 0

    def refuse_mistakes(app: Any) -> None:
        if job.check and not callable(getattr(sys.modules["__main__"], job.check, None)):
            raise VitrailError(f"{job.script.name} has no function called {job.check}.")
        for key in job.keys or ():
            try:
                app.input.label(key)
            except VitrailError as error:
                raise VitrailError(str(error).partition(" Valid")[0]) from None

    try:
        game.fresh(refuse_mistakes)
        search = Search(game, job.keys, _FRAMES, job.seed * 1000 + number, goes_on)
        failure = explore.confirmed(game, search)
    except (Exception, SystemExit) as error:
        if type(error) is VitrailError:
            return f"vitrail: {error}"
        return f"The game did not start.\n{_own_traceback(error)}"
    if failure is None:
        if search.unrepeated is not None:
            print(explore.doubt(search.unrepeated), file=sys.stderr)
        if job.deterministic:
            explore.write_recording(game, search.deepest, trial)
        return None
    with finder.get_lock():
        if finder.value >= 0:
            return None
        finder.value, end = number, time.monotonic() + max(job.seconds, 10)
    failure = explore.shrunk(game, search, failure, lambda: time.monotonic() < end)
    found = explore.counterexample(game, failure, job.record, is_shortest=time.monotonic() < end)
    return f"{_own_traceback(failure.error)}\n{found}"


def _compare(job: ExploreJob, trial: Path) -> str | None:
    return explore.first_difference(_game(job), trial) if trial.exists() else None


def _own_traceback(error: BaseException) -> str:
    """From where the game's own code begins."""
    told = traceback.TracebackException.from_exception(error)
    ours = [
        number
        for number, each in enumerate(told.stack)
        if Path(each.filename).name in ("playing.py", "frame_loop.py") or "runpy" in each.filename
    ]
    del told.stack[: max(ours, default=-1) + 1]
    return "".join(told.format())
