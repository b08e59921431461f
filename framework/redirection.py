"""Leads Python's file functions from some folders to others, for a while.

A game keeps `user_folder(NAME) / "slot.json"` in a constant, as a Path or as a string, and writes to it with
whatever it likes. By the time `explore` or `replay` is called, that path is out of reach, so the functions
that would be given it are replaced instead, in every module that has them. While the game holds no such
path, as in real play, nothing is replaced. A write that gets past them is refused, through an audit hook.
"""

import contextlib
import functools
import importlib
import os
import sys
from collections.abc import Callable
from os import stat as _stat  # the real one: this module is not searched
from pathlib import Path
from typing import Any

from vitrail.framework.errors import VitrailError

_LOOKING = "access", "chdir", "lstat", "readlink", "stat"
_ALTERING = "chmod", "remove", "rmdir", "truncate", "unlink", "utime"
_OPENING = "link", "listdir", "mkdir", "open", "rename", "replace", "scandir", "symlink"
_FUNCTIONS = {
    "io": ("open",),
    "os": (*_LOOKING, *_ALTERING, *_OPENING),
    "os.path": ("exists", "isdir", "isfile", "islink", "lexists"),  # on Windows they do not call os.stat
    "_winapi": ("CopyFile2",),  # which is shutil.copy2 there
    "dbm": ("open",),
    "numpy": ("genfromtxt", "loadtxt", "savetxt"),  # they keep `open` where it cannot be replaced
    "sqlite3": ("connect",),
}
_TWO_PATHS = "CopyFile2", "link", "rename", "replace", "symlink"
_KEYWORDS = "database", "dst", "file", "fname", "path", "src"
_IMPORTER = "nt", "posix"  # Python's import system calls these, and has no business in a player's folder

_moves: dict[str, str] = {}  # each ends in a separator
_wrappers: dict[int, "_Redirected"] = {}  # by the id of the function
_places: list[tuple[dict[str, Any], str, "_Redirected"]] = []  # a module's globals, and a name there
_searched: set[str] = set()


class _Redirected:
    """No function, so that a class which holds one does not make it a method."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__, self.__name__ = function, function.__name__

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if _moves and all(value is None for key, value in keywords.items() if key.endswith("dir_fd")):
            count = 1 + (self.__name__ in _TWO_PATHS)
            arguments = (*map(self._moved, arguments[:count]), *arguments[count:])
            keywords |= {key: self._moved(keywords[key]) for key in _KEYWORDS if key in keywords}
        return self.__wrapped__(*arguments, **keywords)

    def _moved(self, given: Any) -> Any:
        if not isinstance(given, str | bytes | os.PathLike):
            return given
        if self.__name__ == "connect" and isinstance(given, str) and given.startswith("file:"):
            return self._moved_uri(given)
        whole, old = _place(given)
        if old is None:
            return given
        moved = Path(_moves[old], whole[len(old) :])
        if self.__name__ not in (*_LOOKING, *_ALTERING, *_FUNCTIONS["os.path"]):
            # The game may have made a folder in there as it was imported, and will not make it again.
            is_listed = self.__name__ in ("listdir", "scandir")
            with contextlib.suppress(OSError):
                _stat(whole if is_listed else Path(whole).parent)  # noqa: PTH116
                if not (needed := moved if is_listed else moved.parent).exists():
                    needed.mkdir(parents=True)
        return os.fsencode(moved) if isinstance(given, bytes) else str(moved)

    def _moved_uri(self, uri: str) -> str:
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        parts = urlsplit(uri)
        moved = self._moved(path := Path(url2pathname(parts.path)))
        return uri if moved is path else f"{Path(moved).as_uri()}?{parts.query}"


def _place(given: str | bytes | os.PathLike[Any]) -> tuple[str, str | None]:
    """The whole path, and the key of `_moves` that it is in."""
    whole = os.path.abspath(os.fsdecode(given)) + os.sep  # noqa: PTH100  (it also takes out any "..")
    return whole, next(filter(os.path.normcase(whole).startswith, _moves), None)


def _refuse_stray_write(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _moves:
        path, _, flags = arguments
        if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int) and _place(path)[1]:
            raise VitrailError(
                f"{path} is among the real saves, which only real play may write. This way of opening a file "
                "cannot be led to the scratch folder, so call user_folder() where the file is opened."
            )


@functools.cache  # a hook cannot be removed
def _watch_writes() -> None:
    sys.addaudithook(_refuse_stray_write)


def start(moves: dict[Path, Path]) -> None:
    """From each key, and all that is in it, to its value."""
    found = {
        os.path.normcase(spelling) + os.sep: str(new)
        for old, new in moves.items()
        for spelling in (os.path.normpath(old), old.resolve())
    }
    if found:
        _moves.update(found)
        _watch_writes()
        _find_places()
        for names, name, wrapper in _places:
            if names.get(name) is wrapper.__wrapped__:
                names[name] = wrapper


def stop() -> None:
    if _moves:
        _moves.clear()
        _find_places()
        for names, name, wrapper in _places:
            if names.get(name) is wrapper:
                names[name] = wrapper.__wrapped__


def _find_places() -> None:
    """In the modules that have been imported since the last time."""
    for module, names in () if _wrappers else _FUNCTIONS.items():
        with contextlib.suppress(ImportError):
            found = (getattr(importlib.import_module(module), name, None) for name in names)
            _wrappers.update({id(each): _Redirected(each) for each in found if each})
    for module in sys.modules.keys() - _searched - {*_IMPORTER, __name__}:
        _searched.add(module)
        variables = getattr(sys.modules[module], "__dict__", {})
        for name, value in list(variables.items()):
            if wrapper := value if type(value) is _Redirected else _wrappers.get(id(value)):
                _places.append((variables, name, wrapper))
