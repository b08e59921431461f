"""Reading assets: within limits, with progress, and once for as long as their files stay the same."""

import os
import re
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from vitrail.framework.errors import AssetError, VitrailWarning
from vitrail.framework.files import file_stamp

MAX_FILE_BYTES = 2**30
MAX_DECODED_BYTES = 2**32
_RECENT = 32

T = TypeVar("T")


class Reading:
    """One asset being read. Whatever it reads or allocates goes through here."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.progress = 0.0
        self.reader: Callable[..., Any] | None = None  # what the cache called, and with what
        self.options: tuple[Any, ...] = ()
        self.warnings: list[str] = []
        self.stamps: dict[Path, tuple[int, int] | None] = {}
        self.is_intact: Callable[[], bool] = lambda: True  # false once the game has changed the asset
        self._spent = 0
        self._lock = threading.Lock()

    def error(self, cause: object) -> AssetError:
        return AssetError(printable(f"{self.path} cannot be loaded: {str(cause).rstrip('.')}."))

    def warn(self, message: str) -> None:
        self.warnings.append(printable(f"{self.path}: {message}"))

    def is_stale(self) -> bool:
        """Whether any file that it read, or looked for, has changed since."""
        return any(file_stamp(path) != was for path, was in self.stamps.items())

    def spend(self, size: int) -> None:
        """Call this before allocating what a file declares."""
        with self._lock:
            self._spent += size
        if self._spent > MAX_DECODED_BYTES:
            raise self.error(f"it declares more data than the limit of {MAX_DECODED_BYTES >> 30} GiB")

    def read(self, path: Path) -> bytes:
        self.stamps[path] = stamp = file_stamp(path)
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
            self.stamps[path] = file_stamp(path)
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


class _Cache:
    """An asset stays while anything uses it, and so do the last few."""

    def __init__(self) -> None:
        self._assets: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._readings: weakref.WeakKeyDictionary[Any, Reading] = weakref.WeakKeyDictionary()
        self._locks: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._recent: deque[Any] = deque(maxlen=_RECENT)
        self._guard = threading.Lock()

    def load(self, reading: Reading, read: Callable[..., T], *options: Hashable) -> T:
        """`read(reading, *options)`, unless that was done before. The warnings are left in `reading`."""
        key = reading.path, read, options
        with self._guard:
            lock = self._locks.setdefault(key, threading.RLock())
        with lock:  # a second thread waits for the first one's result
            asset: T | None = self._assets.get(key)
            if asset is None or not self._is_fresh(asset):
                self._assets[key] = asset = read(reading, *options)
                self._readings[asset], reading.reader, reading.options = reading, read, options
                self._recent.append(asset)
            first = self._readings[asset]
            reading.warnings, reading.stamps, reading.progress = first.warnings, first.stamps, 1.0
            return asset

    def assets(self) -> list[Any]:
        """All that are still in use."""
        return [asset for alive in self._readings.keyrefs() if (asset := alive()) is not None]

    def reading_of(self, asset: object) -> Reading | None:
        return self._readings.get(asset)

    def reload(self, asset: T, renew: Callable[[T], None]) -> list[str]:
        """Read its files again, and let `renew` make it the new one. Gives the warnings."""
        first = self._readings[asset]
        reading, stamps = Reading(first.path), {path: file_stamp(path) for path in first.stamps}
        assert first.reader is not None
        try:
            renew(first.reader(reading, *first.options))
        finally:
            first.stamps = stamps | reading.stamps  # so a broken file is tried once
        self._assets[first.path, first.reader, first.options], first.warnings = asset, reading.warnings
        return reading.warnings

    def _is_fresh(self, asset: object) -> bool:
        reading = self._readings[asset]
        return reading.is_intact() and not reading.is_stale()


cache = _Cache()


def load_now(path: Path, read: Callable[..., T], *options: Hashable) -> T:
    reading = Reading(path)
    asset = cache.load(reading, read, *options)
    for message in reading.warnings:
        warnings.warn(message, VitrailWarning, stacklevel=3)
    reading.warnings.clear()  # the cache shares this list, so a file that is asked for again stays quiet
    return asset
