"""Reading assets: within limits, with progress, and once for as long as their files stay the same."""

import os
import re
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.errors import AssetError, VitrailWarning
from vitrail.framework.files import PathLike, file_stamp

MAX_FILE_BYTES = 2**30
MAX_DECODED_BYTES = 2**32
_RECENT = 32

T = TypeVar("T")


@dataclass
class LoadRecord:
    """Where an asset came from: the files that were read or looked for, and the reader, with its options."""

    path: Path
    stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    reader: Any = None
    options: tuple[Any, ...] = ()

    def is_stale(self) -> bool:
        return any(file_stamp(path) != was for path, was in self.stamps.items())


class LoadContext:
    """What an asset reader is given. `path` is its file, and it may set `progress`, from 0 to 1."""

    path: Path
    progress: float

    def __init__(self, path: Path) -> None:
        self.path, self.progress, self._record = path, 0.0, LoadRecord(path)
        self._spent, self._lock = 0, threading.Lock()

    def error(self, cause: object) -> AssetError:
        """An error to raise, which names the file."""
        return AssetError(printable(f"{self.path} cannot be loaded: {str(cause).rstrip('.')}."))

    def warn(self, message: str) -> None:
        """Tell whoever first loads the asset, even if it is read on another thread."""
        self._record.warnings.append(printable(f"{self.path}: {message}"))

    def spend(self, size: int) -> None:
        """Call this before allocating as many bytes as a file declares. It raises past 4 GiB in all."""
        with self._lock:
            self._spent += size
        if self._spent > MAX_DECODED_BYTES:
            raise self.error(f"it declares more data than the limit of {MAX_DECODED_BYTES >> 30} GiB")

    def read(self, path: PathLike) -> bytes:
        """A file's bytes. When that file changes, the asset is read afresh."""
        path = Path(path)
        self._record.stamps[path] = stamp = file_stamp(path)
        if stamp is not None and stamp[1] > MAX_FILE_BYTES:
            raise self.error(f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
        try:
            return path.read_bytes()
        except OSError as error:
            raise self.error(f"{path} cannot be read ({error.strerror})") from None

    def find(self, name: str, folder: Path) -> Path:
        """The file that an asset names, at or near `folder`. Raises FileNotFoundError with where it looked.

        Art travels between machines, so a drive, a share or an address counts for nothing, nor does case.
        """
        parts = [part for part in re.split(r"[\\/]+", name.replace("\0", "")) if part not in ("", ".")]
        tails = [parts[start:] for start in range(len(parts))[-8:]]
        if re.match(r"[\\/]|\w+:", name):
            tails = [tail for tail in tails if ":" not in tail[0]] or [["unnamed"]]
            expected = folder / tails[-1][0]
        else:
            expected = folder.joinpath(*parts)
            tails.insert(0, parts)
        for tail in [*tails, ["textures", *parts[-1:]]]:
            if (found := _loosely(folder, tail)) is not None:
                return found
        for path in (expected, folder / "textures" / expected.name):
            self._record.stamps[path] = file_stamp(path)
        raise FileNotFoundError(f"Looked for {expected}.")


def printable(text: str) -> str:
    """Text that may hold bytes that were not UTF-8, with a ? for each of those."""
    return text.encode(errors="replace").decode()


def _loosely(path: Path, parts: list[str]) -> Path | None:
    for part in parts:
        if ":" in part:  # on Windows it would name another drive
            return None
        if not os.path.exists(path / part):  # noqa: PTH110  (Path.exists raises on an overlong name)
            # A byte that was not UTF-8 stands for whatever letter the file now has there.
            pattern = re.compile(re.sub("[\udc80-\udcff]", ".", re.escape(part)), re.IGNORECASE)
            names = sorted(os.listdir(path)) if os.path.isdir(path) else []  # noqa: PTH112, PTH208
            part = next(filter(pattern.fullmatch, names), part)
        path /= part
    return path if os.path.isfile(path) else None  # noqa: PTH113


def record_of(context: LoadContext) -> LoadRecord:
    return context._record  # noqa: SLF001  (it is for the cache, and is not offered to readers)


def is_edited(asset: Any) -> bool:
    """Whether the game has changed an asset, which then no longer stands for its file."""
    return hasattr(type(asset), "_is_edited_") and bool(asset._is_edited_())


def _read(context: LoadContext, read: Callable[..., T], options: tuple[Any, ...]) -> T:
    try:
        return read(context, *options)
    except (ValueError, OSError) as error:
        raise context.error(error) from None


class _Cache:
    """An asset stays while anything uses it, and so do the last few."""

    def __init__(self) -> None:
        self._assets: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._records: dict[int, tuple[weakref.ref[Any], LoadRecord]] = {}  # by id: not all can be hashed
        self._locks: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._recent: deque[Any] = deque(maxlen=_RECENT)
        self._guard = threading.Lock()

    def load(self, context: LoadContext, read: Callable[..., T], *options: Hashable) -> T:
        """`read(context, *options)`, unless that was done before."""
        key, record = (context.path, read, options), record_of(context)
        with self._guard:
            lock = self._locks.setdefault(key, threading.RLock())
        with lock:  # a second thread waits for the first one's result
            asset: T | None = self._assets.get(key)
            if asset is None or is_edited(asset) or self._records[id(asset)][1].is_stale():
                asset, record.reader, record.options = _read(context, read, options), read, options
                if not type(asset).__weakrefoffset__:
                    checks.refuse(
                        "What a reader gives", "an instance of a class of your own, with no __slots__", asset
                    )
                self._assets[key], records, number = asset, self._records, id(asset)
                records[number] = weakref.ref(asset, lambda _: records.pop(number, None)), record
                self._recent.append(asset)
            first = self._records[id(asset)][1]
            record.warnings, record.stamps, context.progress = first.warnings, first.stamps, 1.0
            return asset

    def assets(self) -> list[Any]:
        """All that are still in use."""
        return [asset for alive, _ in list(self._records.values()) if (asset := alive()) is not None]

    def origin(self, asset: object) -> LoadRecord | None:
        return self._records.get(id(asset), (None, None))[1]

    def reload(self, asset: T, renew: Callable[[T], None]) -> list[str]:
        """Read its files again, and let `renew` make it the new one. Gives the warnings."""
        first = self._records[id(asset)][1]
        context, stamps = LoadContext(first.path), {path: file_stamp(path) for path in first.stamps}
        try:
            renew(_read(context, first.reader, first.options))
        finally:
            first.stamps = stamps | record_of(context).stamps  # so a broken file is tried once
        self._assets[first.path, first.reader, first.options] = asset
        first.warnings = record_of(context).warnings
        return first.warnings


cache = _Cache()


def load_now(path: Path, read: Callable[..., T], *options: Hashable) -> T:
    asset = cache.load(context := LoadContext(path), read, *options)
    for message in record_of(context).warnings:
        warnings.warn(message, VitrailWarning, stacklevel=3)
    record_of(context).warnings.clear()  # the cache shares this list, so asking again stays quiet
    return asset


def saved_file(value: Any) -> Path:
    if not isinstance(value, Path):
        checks.refuse("file", 'a path such as {"$file": "art/stone.png"}', value)
    return value


def saved_part(part: object) -> dict[str, Any] | None:
    """What to save for a mesh, a texture or a clip that came with a model, if it did."""
    for whole in cache.assets():
        if hasattr(type(whole), "_parts_") and (name := whole._parts_.names.get(part)):
            return {"model": whole, "part": name}
    return None


def loaded_part(kind: type[T], whole: Any, name: Any) -> T:
    if not hasattr(type(whole), "_parts_"):
        checks.refuse("model", "a Model", whole)
    parts: dict[str, T] = {k: v for k, v in whole._parts_.by_name.items() if isinstance(v, kind)}
    return parts[checks.option("part", name, parts)]
