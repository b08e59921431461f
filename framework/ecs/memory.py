"""Keeps Python's cycle collector and the C allocator from stalling a large world."""

import contextlib
import ctypes
import gc
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import filterfalse

_prototype = ctypes.PYFUNCTYPE(None, ctypes.py_object)
_untrack = _prototype(("PyObject_GC_UnTrack", ctypes.pythonapi))
_track = _prototype(("PyObject_GC_Track", ctypes.pythonapi))


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For making many lasting objects, on which the collector would spend more time than we do."""
    # Only the thread that found it on turns it off, or two that overlap could leave it off for good.
    if collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def hide(objects: Iterable[object]) -> None:
    """From the collector, whose full pass over 100,000 entities takes 40 ms, and comes with steady spawning.

    They are still freed when their last reference goes, but a cycle through one is not, until `reveal`.
    Until a world is released, esper's list of worlds reaches its entities, so none could be freed anyway.
    """
    deque(map(_untrack, filter(gc.is_tracked, objects)), maxlen=0)


def reveal(objects: Iterable[object]) -> None:
    """Only for dicts and instances of Python classes: the collector cannot hold anything else."""
    deque(map(_track, filterfalse(gc.is_tracked, objects)), maxlen=0)


def keep_freed_arrays() -> None:
    """Each frame makes megabytes of arrays anew, and fresh pages cost more than the arithmetic.

    glibc gives freed memory back to the system past twice the largest mapping that was ever freed, up to
    32 MiB: see M_MMAP_THRESHOLD in mallopt(3). This one is never touched, so it costs nothing anywhere.
    """
    import numpy as np  # not at the top, since the pytest plugin imports this module in every project

    np.empty(31 << 20, np.uint8)
