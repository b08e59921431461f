"""Keeps entities from Python's cycle collector, whose full pass over 100,000 of them takes 40 ms.

A pass is due whenever enough new objects have lasted, so a game that spawns steadily would stutter. While
a world lives, esper's globals reach all of its entities, so the collector could free none of them anyway.
"""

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
def paused() -> Iterator[None]:
    """For making many lasting objects, on which the collector would spend more time than we do."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def hide(objects: Iterable[object]) -> None:
    """They are still freed when their last reference goes, but a cycle through one is not."""
    deque(map(_untrack, filter(gc.is_tracked, objects)), maxlen=0)


def reveal(objects: Iterable[object]) -> None:
    """Only for dicts and instances of Python classes: the collector cannot hold anything else."""
    deque(map(_track, filterfalse(gc.is_tracked, objects)), maxlen=0)
