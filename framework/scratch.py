"""Where the player's folder is, and the scratch folder that stands in for it in all but real play.

The choice is kept in the environment, so that every thread and every child process makes the same one.
pytest loads this module in any project, so it imports only the standard library.
"""

import atexit
import contextlib
import inspect
import json
import os
import shutil
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import Self, TypeAlias

from vitrail.framework import redirection

ROOT = "VITRAIL_USER_FOLDER"  # it holds a folder for each game, in place of the system's own
_SOURCE = "VITRAIL_SCRATCH_COPIES"  # during a replay, the root that each game's folder is copied from
Contents: TypeAlias = dict[Path, bytes | None]  # a folder has None

_open: list["Scratch"] = []  # the last is in force
_outside: dict[str, str | None] = {}  # the variables as they were before the first
_handed_out: set[Path] = set()  # a game may still hold any of these
_imported: set[Path] = set()  # those that a module may hold, and so use after their scratch is closed
_guard = threading.RLock()
_was_played = threading.Event()  # for real, in this process


class Scratch:
    """Until it is closed, it is the player's folder, even for paths that were made before it.

    It starts empty, or with `copies` of the saves that are there. A `folder` that is given is not deleted.
    """

    def __init__(self, folder: Path | None = None, copies: bool = False) -> None:
        with _guard:
            source = (os.environ.get(_SOURCE) or str(_root())) if copies else None
            self.folder = (folder or Path(tempfile.mkdtemp(prefix="vitrail-saves-"))).resolve()
            self.variables = {ROOT: str(self.folder), _SOURCE: source}
            self.owner = None if folder else os.getpid()  # a forked child leaves it to its parent
            self.is_for_launch, self.earlier = False, set(_handed_out)
            if not _open:
                _outside.update({name: os.environ.get(name) for name in self.variables})
            _open.append(self)
            _apply()

    def close(self) -> None:
        with _guard:
            if self in _open:
                _open.remove(self)
                _handed_out.difference_update([each for each in _handed_out if each.parent == self.folder])
                _apply()
                self.delete()
                atexit.unregister(_spare_saves_at_exit)
                atexit.register(_spare_saves_at_exit)  # the last to be registered is the first to run

    def delete(self) -> None:
        if self.owner == os.getpid():
            shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def opened() -> list[Scratch]:
    return list(_open)


def note_play() -> None:
    """An App has begun, which is real play unless a scratch folder is in force."""
    if not _open:
        _was_played.set()


def follow_launch() -> None:
    """A replay that the command line asks for has the whole process: a game may save after `app.run()`."""
    with _guard:
        recording, own = os.environ.get("VITRAIL_REPLAY"), [each for each in _open if each.is_for_launch]
        if not recording or getattr(sys, "frozen", False):
            for scratch in own:
                scratch.close()
        elif not own and _SOURCE not in os.environ:  # which a child has from its parent's replay
            Scratch(copies=_had_saves(Path(recording))).is_for_launch = True


def _had_saves(recording: Path) -> bool:
    """A game may ask for its folder long before its App reads the recording, and names any fault in it."""
    with (
        contextlib.suppress(OSError, ValueError, AttributeError, RecursionError),
        recording.open("rb") as file,
    ):
        return json.loads(file.readline(1 << 20)).get("saves") is not False
    return True


def player_folder(name: str) -> Path:
    """One that cannot be made is given all the same, since a game can be played without saving."""
    with _guard:
        is_tested = os.environ.get("PYTEST_VERSION") or os.environ.get("PYTEST_CURRENT_TEST")
        if is_tested and not os.environ.get(ROOT):  # with our plugin turned off
            Scratch()
        follow_launch()
        _handed_out.add(folder := _root() / name)
        if _open and _is_importing():
            _imported.add(folder)
        _make(folder)
        return folder


def is_players_file(path: Path) -> bool:
    return path.is_relative_to(_root().resolve())


def contents() -> Contents:
    """All that is in the scratch folder."""
    if not _open:
        return {}
    return {each: each.read_bytes() if each.is_file() else None for each in _open[-1].folder.glob("*/**/*")}


def put_back(kept: Contents) -> None:
    """In place, so that paths into it stay good. Each game's own folder stays, if only empty."""
    now = contents()
    for path in sorted(now, reverse=True):
        if path not in kept or (kept[path] is None) != (now[path] is None):
            is_folder = path.is_dir() and not path.is_symlink()
            shutil.rmtree(path) if is_folder else path.unlink()
    for path, data in kept.items():
        if data is None:
            path.mkdir(parents=True, exist_ok=True)
        elif data != now.get(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def _root() -> Path:
    if given := os.environ.get(ROOT):
        return Path(given).absolute()
    import platformdirs

    return platformdirs.user_data_path(roaming=True)


def _is_importing() -> bool:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    running = {each.f_globals.get("__name__") for each in frames if each.f_code.co_name == "<module>"}
    return any(name in sys.modules for name in running - {"__main__"})


def _make(folder: Path) -> None:
    source = os.environ.get(_SOURCE)
    with contextlib.suppress(OSError):  # whatever is then saved or loaded there raises, and names the cause
        if source and not folder.exists() and (saves := Path(source, folder.name)).is_dir():
            # A link is copied as what it leads to, or a write would go through it to the real file.
            shutil.copytree(saves, folder, dirs_exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)


def _apply() -> None:
    redirection.stop()
    for name, value in (_open[-1].variables if _open else _outside).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if _open:
        moves = {each: _open[-1].folder / each.name for each in _open[-1].earlier | _imported}
        for folder in set(moves.values()):
            _make(folder)
        redirection.start({old: new for old, new in moves.items() if old != new})


def _spare_saves_at_exit() -> None:
    """A game that saves on its way out does so after the last test, replay or exploration has ended."""
    if not _open and not _was_played.is_set():
        Scratch()


@atexit.register  # before any game's own, so that one which saves on its way out still finds the folder
def _delete_all() -> None:
    for scratch in _open:
        scratch.delete()
