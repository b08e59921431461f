"""Hears from the operating system, through watchfiles, when any of a set of files may have changed."""

import atexit
import os
import threading
from collections.abc import Iterable
from pathlib import Path

import watchfiles

_QUIET_MS = 50  # an editor saves in several steps, and between them the file is partial or missing
_RETRY_SECONDS = 0.2


class FileWatch:
    """It watches the files' own folders. A watch on a file is lost when an editor saves by renaming another
    over it, and one on the game's whole tree would take in its virtual environment and miss art outside it.
    """

    def __init__(self) -> None:
        self._files: list[Path] = []
        self._heard, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._listen, name="vitrail-watch", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # Python can abort if it ends while a thread is inside watchfiles

    def watch(self, files: Iterable[Path]) -> None:
        """These take the place of the earlier ones, and count as changed once the watch on them has begun."""
        self._files = list(files)

    def take_change(self) -> bool:
        """Whether the files are worth a look. The caller's own stamps then tell which of them differ."""
        if is_heard := self._heard.is_set():
            self._heard.clear()
        return is_heard

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed.set()
        self._thread.join()

    def _listen(self) -> None:
        """Each change ends the watch, since a folder may have been made or replaced. It is reported when the
        next watch has begun, so nothing that is saved between the two goes unseen.
        """
        while not self._closed.is_set():
            files = self._files
            try:
                batches = watchfiles.watch(
                    *_folders_of(files),
                    watch_filter=None,
                    debounce=4 * _QUIET_MS,
                    step=_QUIET_MS,
                    rust_timeout=_QUIET_MS,
                    yield_on_timeout=True,
                    stop_event=self._closed,
                    recursive=False,
                )
                for count, changes in enumerate(batches):
                    if count == 0:
                        self._heard.set()
                    if changes or files is not self._files:
                        break
                del batches  # which stops it
            except (OSError, RuntimeError, ValueError):
                # A folder has just gone, the system has no watches left, or a name is not UTF-8.
                self._heard.set()
                self._closed.wait(_RETRY_SECONDS)


def _folders_of(files: list[Path]) -> set[Path]:
    """Of a link and also of what it leads to. For a missing folder, the nearest one above it."""
    folders = {Path(each).parent for file in files for each in (file.absolute(), os.path.realpath(file))}
    return {next(filter(os.path.isdir, (each, *each.parents)), each) for each in folders}
