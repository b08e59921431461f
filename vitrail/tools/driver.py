"""Lets the explorer take over the next App that is made, even by a script that it cannot change."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, NamedTuple

from vitrail.framework.engine.world import World
from vitrail.tools.tool import Tool


class Driver(NamedTuple):
    tools: Callable[
        [World, int], Iterable[Tool]
    ]  # given the seed. They stand for those that a launch asks for
    run: Callable[[Any], None]  # given the App, in place of its own loop


driver: ContextVar[Driver | None] = ContextVar("driver", default=None)
