"""Gives each of rapier's worlds one thread, which is as fast as more, and repeats exactly."""

import os
import weakref
from typing import Any

_worlds: weakref.WeakKeyDictionary[object, Any] = weakref.WeakKeyDictionary()


def use_one_thread(owner: object, world: Any) -> None:
    world.set_num_threads(1)
    _worlds[owner] = world


def _restart_threads() -> None:
    """A forked process has no copy of them, and a step would wait for one for ever."""
    for world in list(_worlds.values()):
        world.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_threads)
