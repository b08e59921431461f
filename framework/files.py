"""Where a game may write, how it does so safely, and whether a file has changed."""

import contextlib
import os
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import AssetError
from vitrail.framework.scratch import player_folder

PathLike: TypeAlias = str | os.PathLike[str]

# Windows has the strictest rules, and a game should find out about them before it gets there.
PORTABLE_NAME = re.compile(r'[^<>:"/\\|?*\x00-\x1f]{1,100}(?<![. ])')
_DRAFT = f".{'[0-9a-f]' * 32}.tmp"  # a pattern for the files that `write_whole` has not finished


def user_folder(name: str) -> Path:
    """The player's own folder for the saves and options of the game with this name. It is made if need be.

    Only real play gets that one. A test, a replay and `explore` get a scratch folder.
    """
    if not PORTABLE_NAME.fullmatch(checks.instance("The name", name, str)):
        checks.refuse("The name", 'one that a folder can have on any system, such as "My Game"', name)
    return player_folder(name)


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
