"""Reading one asset, within limits and with progress, and remembering where it came from."""

import os
import re
import threading
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.errors import AssetError
from vitrail.framework.files import PathLike, file_stamp

MAX_FILE_BYTES = 2**30
MAX_DECODED_BYTES = 2**32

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
    _internal = "record"

    def __init__(self, path: Path) -> None:
        self.path, self.progress, self.record = path, 0.0, LoadRecord(path)
        self._spent, self._lock = 0, threading.Lock()

    def error(self, cause: object) -> AssetError:
        """An error to raise, which names the file."""
        return AssetError(f"{self.path} cannot be loaded: {str(cause).rstrip('.')}.")

    def warn(self, message: str) -> None:
        """Tell whoever first loads the asset, even if it is read on another thread."""
        self.record.warnings.append(f"{self.path}: {message}")

    def spend(self, size: int) -> None:
        """Call this before allocating as many bytes as a file declares. It raises past 4 GiB in all."""
        with self._lock:
            self._spent += size
        if self._spent > MAX_DECODED_BYTES:
            raise self.error(f"it declares more data than the limit of {MAX_DECODED_BYTES >> 30} GiB")

    def read(self, path: PathLike) -> bytes:
        """A file's bytes. When that file changes, the asset is read afresh."""
        path = Path(path)
        self.record.stamps[path] = stamp = file_stamp(path)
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
            self.record.stamps[path] = file_stamp(path)
        raise FileNotFoundError(f"Looked for {expected}.")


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


def is_edited(asset: Any) -> bool:
    """Whether the game has changed an asset, which then no longer stands for its file."""
    return hasattr(type(asset), "_is_edited_") and bool(asset._is_edited_())


# By id, since not all assets can be hashed. No store holds this, because an asset may outlive its store, and
# must still be saved as the way to its file.
_origins: dict[int, tuple[weakref.ref[Any], LoadRecord]] = {}


def set_origin(asset: object, record: LoadRecord) -> None:
    if not type(asset).__weakrefoffset__:
        checks.refuse("What a reader gives", "an instance of a class of your own, with no __slots__", asset)
    origins, number = _origins, id(asset)  # the module's names may be gone by the time that the asset is
    origins[number] = weakref.ref(asset, lambda _: origins.pop(number, None)), record


def origin_of(asset: object) -> LoadRecord | None:
    return _origins.get(id(asset), (None, None))[1]


def living_assets() -> list[tuple[Any, LoadRecord]]:
    """All that came from files and are still in use, whichever store read them."""
    return [(asset, record) for alive, record in list(_origins.values()) if (asset := alive()) is not None]


def saved_file(value: Any) -> Path:
    if not isinstance(value, Path):
        checks.refuse("file", 'a path such as {"$file": "art/stone.png"}', value)
    return value


def saved_part(part: object) -> dict[str, Any] | None:
    """What to save for a mesh, a texture or a clip that came with a model, if it did."""
    for whole, _ in living_assets():
        if hasattr(type(whole), "_parts_") and (name := whole._parts_.names.get(part)):
            return {"model": whole, "part": name}
    return None


def loaded_part(kind: type[T], whole: Any, name: Any) -> T:
    if not hasattr(type(whole), "_parts_"):
        checks.refuse("model", "a Model", whole)
    parts: dict[str, T] = {k: v for k, v in whole._parts_.by_name.items() if isinstance(v, kind)}
    return parts[checks.option("part", name, parts)]
