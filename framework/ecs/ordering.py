"""Puts the systems of one stage in an order that keeps every `before` and `after`."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from vitrail.framework.errors import ArgumentError


class _Named(Protocol):
    @property
    def name(self) -> str: ...


N = TypeVar("N", bound=_Named)


def in_order(systems: Sequence[N], after: Mapping[N, list[N]], before: Mapping[N, list[N]]) -> list[N]:
    """They keep their order, but for those that ask otherwise, so that adding one never moves the others.

    One that must run after another waits until just after it. One that must run before another is pulled
    forward to just before it.
    """
    earlier = {
        each: [*after[each], *(other for other in systems if each in before[other])] for each in systems
    }
    placed: dict[N, None] = {}
    waiting: list[N] = []

    def place(system: N, later: list[N]) -> None:
        if system in later:
            cycle = [system, *reversed(later[later.index(system) :])]
            raise ArgumentError(
                f"The order of systems has a cycle: {' before '.join(each.name for each in cycle)}. "
                "Drop one of their `before` or `after`."
            )
        if system not in placed:
            for each in earlier[system]:
                place(each, [*later, system])
            placed[system] = None

    for system in systems:
        waiting.append(system)
        while ready := [each for each in waiting if each not in placed and placed.keys() >= set(after[each])]:
            place(ready[0], [])
    for system in waiting:
        place(system, [])
    return list(placed)
