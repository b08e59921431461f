"""The asset store: where a game's files are looked for, and what has been read from them.

Stores lie on top of one another. The lowest has what was loaded while no App was open, as a module's
constants are, and lasts as long as the process. A test and an App each put one of their own on top. That one
sees all below it and is dropped at their end, so what a game does to its models never reaches the next game.
"""

import inspect
import os
import sys
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Collection, Hashable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vitrail.framework import checks
from vitrail.framework.errors import AssetError, VitrailWarning
from vitrail.framework.files import PathLike, file_stamp
from vitrail.framework.loading import LoadContext, LoadRecord, is_edited, origin_of, set_origin

T = TypeVar("T")

_RECENT = 32
_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_GAMES = f"{_PACKAGE}demos{os.sep}", f"{_PACKAGE}starter{os.sep}"  # which find their files as anyone's do

# While it is set, these are the only files that may be found: a peer on the network must not name any other.
only_files: ContextVar[Collection[Path] | None] = ContextVar("only_files", default=None)
# Set by a thread that reads for a store, which it must keep to whatever Apps open and close meanwhile.
pinned_store: ContextVar["AssetStore | None"] = ContextVar("pinned_store", default=None)


def is_our_file(file: object) -> bool:
    return str(file).startswith(_PACKAGE) and not str(file).startswith(_GAMES)


class Caller(NamedTuple):
    """A line of a user's code. One that was typed is in "prompt", in the working directory."""

    filename: str
    module: str
    line: int

    @staticmethod
    def nearest() -> "Caller":
        """The call that came into Vitrail. Only the stack can tell which of two packages asks for a file."""
        frame = inspect.currentframe()
        while frame is not None and is_our_file(frame.f_globals.get("__file__")):
            frame = frame.f_back
        names, line = (frame.f_globals, frame.f_lineno) if frame else ({}, 0)
        file = os.path.abspath(names.get("__file__") or "prompt")  # noqa: PTH100  (a Path is slow to make)
        return Caller(file, str(names.get("__name__")), line)

    @property
    def file(self) -> Path:
        return Path(self.filename)


class AssetStore:
    """An asset stays in it while anything uses the asset, and so do the last few.

    `roots` has the folders that a relative path starts from, nearest first. A file of the user's adds its
    own, under its path, when it first asks. A program that opens someone else's game sets the root "game",
    which then serves every caller and takes the place of the main script's folder.
    """

    def __init__(self, below: "AssetStore | None" = None) -> None:
        self.below = below
        self.roots: dict[str, tuple[Path, ...]] = dict(below.roots) if below else {}
        self._newest: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._all: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # by id
        self._recent: deque[Any] = deque(maxlen=_RECENT)
        self._readers: list[threading.Thread] = []

    def find(self, path: PathLike, may_be_saved: bool = False) -> Path:
        """A relative path is tried in the root of the file that asks, and then in the working directory.

        What `may_be_saved` is looked for first where it would be written: in the working directory.
        """
        if not isinstance(path, str | os.PathLike):
            checks.refuse("The path", "a string or a Path", path)
        if (allowed := only_files.get()) is not None and Path(path) not in allowed:
            # Some features load their shaders when they are first imported, which may be at any time.
            named = Path(path)
            if not (named.suffix == ".glsl" and ".." not in named.parts and is_our_file(named)):
                raise AssetError("It names a file.")
        folders = [*self._callers_root(), *self.roots.get("game", ())]
        folders.insert(0 if may_be_saved else len(folders), Path.cwd())
        tried = list(dict.fromkeys(folder / path for folder in folders))
        for candidate in tried:
            if os.path.isfile(candidate):  # noqa: PTH113  (Path.is_file raises on an overlong name)
                return candidate.parent.resolve() / candidate.name  # a link's own name says what it is
        raise AssetError(f"There is no file {os.fspath(path)!r}. Looked for: {', '.join(map(str, tried))}.")

    def game_folders(self) -> list[Path]:
        """Where the running game's own files may be, likeliest first. A frozen script lies in its bundle."""
        script = getattr(sys.modules.get("__main__"), "__file__", None)
        folders = [*self.roots.get("game", [Path(script).parent] if script else [])]
        folders += reversed(self._callers_root())
        if getattr(sys, "frozen", False):
            folders.append(Path(sys.executable).parent)
        return list(dict.fromkeys(folder.resolve() for folder in (*folders, Path.cwd())))

    def _callers_root(self) -> tuple[Path, ...]:
        """The calling file's folder, and those above it up to where it was imported from."""
        file, name, _ = Caller.nearest()
        depth = name.count(".") + 1 + file.endswith(("__init__.py", "__init__.pyc"))
        # One file may be run as a script, and also imported as a part of a package.
        if len(root := self.roots.get(file, ())) != depth:
            root = self.roots[file] = tuple(Path(file).parents[:depth])
        return root

    def load(self, context: LoadContext, read: Callable[..., T], *options: Hashable) -> T:
        """`read(context, *options)`, unless that was done before and the files are as they were then."""
        key, record = (context.path, read, options), context.record
        with _guard:
            lock = _locks.setdefault(key, threading.RLock())
        with lock:  # a second thread waits for the first one's result
            asset: T | None = self.cached(key)
            if asset is None:
                asset, record.reader, record.options = _read(context, read, options), read, options
                set_origin(asset, record)
                self._newest[key] = self._all[id(asset)] = asset
                self._recent.append(asset)
            first = _record(asset)
            record.warnings, record.stamps, context.progress = first.warnings, first.stamps, 1.0
            return asset

    def cached(self, key: Hashable) -> Any:
        asset = self._newest.get(key)
        if asset is None or is_edited(asset) or _record(asset).is_stale():
            return self.below and self.below.cached(key)
        return asset

    def reload(self, asset: T, renew: Callable[[T], None]) -> list[str]:
        """Read its files again, and let `renew` make it the new one. Gives the warnings."""
        first = _record(asset)
        context, stamps = LoadContext(first.path), {path: file_stamp(path) for path in first.stamps}
        try:
            renew(_read(context, first.reader, first.options))
        finally:
            first.stamps = stamps | context.record.stamps  # so a broken file is tried once
        self._newest[first.path, first.reader, first.options] = asset
        first.warnings = context.record.warnings
        return first.warnings

    def contents(self) -> list[tuple[Any, LoadRecord]]:
        """Each asset that is still in use, here or below, with what it read."""
        own = [(asset, _record(asset)) for alive in self._all.valuerefs() if (asset := alive()) is not None]
        return [*self.below.contents(), *own] if self.below else own

    def start_reading(self, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            pinned_store.set(self)
            work()

        (thread := threading.Thread(target=run, name="vitrail-preload", daemon=True)).start()
        with _guard:
            self._readers = [*filter(threading.Thread.is_alive, self._readers), thread]
        return thread

    def finish_reading(self) -> None:
        """Wait for every `preload`, so that one cannot take longer in a game than in its replay."""
        for thread in self._readers:
            thread.join()
        if self.below:
            self.below.finish_reading()


def _record(asset: object) -> LoadRecord:
    record = origin_of(asset)
    assert record is not None
    return record


def _read(context: LoadContext, read: Callable[..., T], options: tuple[Any, ...]) -> T:
    try:
        return read(context, *options)
    except (ValueError, OSError) as error:
        raise context.error(error) from None
    except RecursionError:
        raise context.error("it is nested too deeply") from None


class AssetScope:
    """Until it is closed, its thread loads into a store that ends with it.

    Apps that are open at once in one thread share a store, since nothing says which of them a load is for.
    """

    def __init__(self, is_app: bool) -> None:
        self.thread, self.is_app = threading.current_thread(), is_app
        scopes = _scopes[::-1]
        own = next((each for each in scopes if each.thread is self.thread), None)
        if is_app and own and own.is_app:
            self.store: AssetStore = own.store
        else:  # never on top of the App of another thread
            below = own or next((each for each in scopes if not each.is_app), None)
            self.store = AssetStore(below.store if below else _lasting)
        _scopes.append(self)

    def close(self) -> None:
        """A test's scope also ends those of the Apps that the test left open."""
        with _guard:
            if self in _scopes:
                start = _scopes.index(self)
                for each in [self] if self.is_app else _scopes[start:]:
                    _scopes.remove(each)
                    each.store = _lasting  # a closed App may be kept, and must not keep the last few assets


_lasting = AssetStore()
_scopes: list[AssetScope] = []
# They span the stores, so that an App waits for a `preload` that began before it.
_locks: "weakref.WeakValueDictionary[Hashable, Any]" = weakref.WeakValueDictionary()
_guard = threading.RLock()  # the collector may close an App while it is held


def current_store() -> AssetStore:
    """That of this thread's newest scope. A thread with none, as a game's own worker is, has the newest."""
    scopes, thread = _scopes[::-1], threading.current_thread()
    own = (each for each in scopes if each.thread is thread)
    return pinned_store.get() or (next(own, scopes[0]).store if scopes else _lasting)


def forget_all_assets() -> None:
    global _lasting
    _lasting, _scopes[:] = AssetStore(), []


def find_asset(path: PathLike, may_be_saved: bool = False) -> Path:
    return current_store().find(path, may_be_saved)


def load_now(path: Path, read: Callable[..., T], *options: Hashable) -> T:
    asset = current_store().load(context := LoadContext(path), read, *options)
    for message in context.record.warnings:
        warnings.warn(message, VitrailWarning, stacklevel=3)
    context.record.warnings.clear()  # the store shares this list, so asking again stays quiet
    return asset
