"""Finding and reading the files that a game names."""

import contextlib
import inspect
import os
import re
import sys
import uuid
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import AssetError
from vitrail.framework.scratch import player_folder

PathLike: TypeAlias = str | os.PathLike[str]


# While it is set, these are the only files that may be found: a peer on the network must not name any other.
only_files: ContextVar[Collection[Path] | None] = ContextVar("only_files", default=None)
_DRAFT = f".{'[0-9a-f]' * 32}.tmp"  # a pattern for the files that `write_whole` has not finished


def find_asset(path: PathLike, may_be_saved: bool = False) -> Path:
    """A relative path is tried beside the file that asks for it, and then in the working directory.

    If that file is a module such as `systems.enemies`, the folders up to the game's own are tried too.
    What `may_be_saved` is looked for first where it would be written: in the working directory.
    """
    if not isinstance(path, str | os.PathLike):
        checks.refuse("The path", "a string or a Path", path)
    if (allowed := only_files.get()) is not None and Path(path) not in allowed and not _is_our_shader(path):
        raise AssetError("It names a file.")
    folders = (Path.cwd(), *callers_folders()) if may_be_saved else (*callers_folders(), Path.cwd())
    tried = list(dict.fromkeys(folder / path for folder in folders))
    for candidate in tried:
        if os.path.isfile(candidate):  # noqa: PTH113  (Path.is_file raises on an overlong name)
            return candidate.parent.resolve() / candidate.name  # a link's own name says what it is
    raise AssetError(f"There is no file {os.fspath(path)!r}. Looked for: {', '.join(map(str, tried))}.")


def _is_our_shader(path: PathLike) -> bool:
    """Some features load theirs when they are first imported, which may be at any time."""
    found = Path(path)
    return (
        found.suffix == ".glsl"
        and ".." not in found.parts
        and found.is_relative_to(Path(__file__).parents[1])
    )


def _caller() -> tuple[Path, int, list[str]]:
    """The file, the line and the module of the nearest call from outside Vitrail."""
    frame = inspect.currentframe()
    while frame is not None:
        module = frame.f_globals.get("__name__", "").split(".")
        if module[0] != "vitrail" or module[1:2] == ["demos"]:
            return Path(frame.f_globals.get("__file__") or "prompt").absolute(), frame.f_lineno, module
        frame = frame.f_back
    return Path("prompt").absolute(), 0, ["__main__"]


def callers_folders() -> list[Path]:
    """The folder of the user's calling file, and those above it up to where it was imported from."""
    file, _, module = _caller()
    return list(file.parents[: len(module) + (file.stem == "__init__")])


def game_folders() -> list[Path]:
    """Where the running game's own files may be, likeliest first. A frozen script lies in its bundle."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    folders = [Path(script).parent] if script else []
    folders += reversed(callers_folders())
    if getattr(sys, "frozen", False):
        folders.append(Path(sys.executable).parent)
    return list(dict.fromkeys(folder.resolve() for folder in (*folders, Path.cwd())))


def user_folder(name: str) -> Path:
    """The player's own folder for the saves and options of the game with this name. It is made if need be.

    Only real play gets that one. A test, a replay and `explore` get a scratch folder.
    """
    # Windows has the strictest rules, and a game should find out about them before it gets there.
    if not re.fullmatch(r'[^<>:"/\\|?*\x00-\x1f]{1,100}(?<![. ])', checks.instance("The name", name, str)):
        checks.refuse("The name", 'one that a folder can have on any system, such as "My Game"', name)
    return player_folder(name)


def callers_line() -> str:
    file, line, _ = _caller()
    return f"{file}:{line}"


def file_stamp(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file does; None if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def output_path(path: PathLike) -> Iterator[Path]:
    """A path to write to, whose folder exists. A failure to write it becomes an AssetError."""
    destination = Path(path)
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        yield destination
    except (OSError, ValueError) as error:
        raise AssetError(f"{destination} cannot be written: {error}.") from error


def write_whole(path: PathLike, data: bytes) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one as it was."""
    with output_path(path) as destination:
        real = destination.resolve()  # a link stays a link
        _remove_abandoned_drafts(real.parent)
        while not _write_through_draft(real, data):
            pass


def _write_through_draft(path: Path, data: bytes) -> bool:
    """False if another writer took the draft for abandoned, in the instant before or after it was locked."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(OSError):  # some file systems have no locks
                _lock(file)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        except FileNotFoundError:
            if draft.exists():
                raise
            return False
        return True
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A killed process cannot remove its own, but it does lose its lock."""
    for draft in folder.glob(_DRAFT):
        with contextlib.suppress(OSError):
            with draft.open("rb") as file:
                _lock(file)
            draft.unlink()


def _lock(file: BinaryIO) -> None:
    """Raises OSError if another has it. Windows needs none, since it does not delete an open file."""
    if sys.platform != "win32" and sys.platform != "emscripten":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
