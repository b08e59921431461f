"""Asset readers, chosen by a file's suffix, and loading through them: at once, or in the background."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, cast

from vitrail.framework import checks
from vitrail.framework.asset_store import current_store, find_asset, is_our_file, load_now
from vitrail.framework.errors import AssetError
from vitrail.framework.files import PathLike, file_stamp
from vitrail.framework.loading import LoadContext
from vitrail.framework.reflection.discovery import import_deferred
from vitrail.framework.reflection.registry import Transient

OTHERS = ".*"  # the suffix of the reader that takes what no other does
# They are the process's, and no App's, since a model can be loaded with no world at all.
_readers: dict[str, list[tuple[Any, ...]]] = {}


@checks.keywords
def register_reader(read: Callable[..., object], *suffixes: str, options: tuple[Hashable, ...] = ()) -> None:
    """Have `load_asset` and `preload` call `read(context, *options)` for files with these suffixes.

    `context` is a LoadContext. A ValueError from `read` becomes an AssetError that names the file.
    """
    checks.function("The reader", read, "context", *map(str, checks.instance("options", options, tuple)))
    for suffix in suffixes or [None]:
        if not isinstance(suffix, str) or Path(f"name{suffix}").suffix != suffix:
            checks.refuse("A suffix", 'a dot and a word, such as ".curve"', suffix)
        _readers.setdefault(suffix.lower(), []).append((read, *options))


def readers_of(suffix: str) -> list[tuple[Any, ...]]:
    """Each is a function and its options. The game's own come last, whenever Vitrail's were imported."""
    found = _readers.get(suffix.lower(), [])
    ours = [each for each in found if is_our_file(getattr(each[0], "__globals__", {}).get("__file__"))]
    return [*ours, *(each for each in found if each not in ours)]


def _reader_for(path: Path) -> tuple[Any, ...]:
    import_deferred()
    return (readers_of(path.suffix) or readers_of(OTHERS))[-1]


@checks.keywords
def load_asset(
    path: PathLike, *, reader: Callable[..., object] | None = None, options: tuple[Hashable, ...] = ()
) -> Any:
    """Read a model, a sound, an image, or a file of a kind that was given to `register_reader`.

    A file gives the same object each time, until it changes. A bad one raises AssetError.
    With a `reader`, that is called as `reader(context, *options)`, whatever the suffix.
    """
    found = find_asset(path)
    if reader is not None or options:
        checks.function(
            "The reader", reader, "context", *map(str, checks.instance("options", options, tuple))
        )
        return load_now(found, cast(Any, reader), *options)
    try:
        return load_now(found, *_reader_for(found))
    except AssetError as error:
        if not readers_of(found.suffix):
            error.args = (
                f"{error} It was taken for an image, since no reader is registered for its suffix.",
            )
        raise


class Loading(Transient):
    """What `preload` gives. Keep it until the files are used: it is what keeps them cached."""

    def __init__(self, paths: list[Path]) -> None:
        self._contexts, self._readers = list(map(LoadContext, paths)), list(map(_reader_for, paths))
        self._sizes = [1 + (file_stamp(each) or (0, 0))[1] for each in paths]
        self._assets: list[Any] = []
        self._error: Exception | None = None
        self._thread = current_store().start_reading(self._work)

    @property
    def done(self) -> bool:
        """Whether every file is ready. If one could not be read, this raises its AssetError."""
        if self._thread.is_alive():
            return False
        self.wait()
        return True

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        shares = (each.progress * size for each, size in zip(self._contexts, self._sizes, strict=True))
        return sum(shares) / sum(self._sizes) if self._sizes else 1.0

    def wait(self) -> None:
        """Return when every file is ready, or raise the AssetError of one that could not be read."""
        self._thread.join()
        if self._error is not None:
            raise self._error

    def _work(self) -> None:
        try:
            for context, reader in zip(self._contexts, self._readers, strict=True):
                self._assets.append(current_store().load(context, *reader))
        except Exception as error:
            self._error = error


def preload(*paths: PathLike) -> Loading:
    """Read models, images, sounds or other assets on another thread, so that loading finds them ready."""
    return Loading([find_asset(path) for path in paths])
