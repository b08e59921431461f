"""Which systems there are, and in what order each stage runs them."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from vitrail.framework.ecs.esper_world import Processor
from vitrail.framework.errors import ArgumentError, MissingError, suggest
from vitrail.framework.reflection.registry import Transient

Stage: TypeAlias = Literal["first", "fixed", "update", "late", "last"]
STAGES: tuple[Stage, ...] = get_args(Stage)
GAME = "game"  # in `before` and `after`, it stands for all the systems that ask for no place


def system_name(system: Any) -> str:
    if isinstance(system, functools.partial):
        return system_name(system.func)
    return (
        system if isinstance(system, str) else str(getattr(system, "__qualname__", type(system).__qualname__))
    )


@dataclass(frozen=True, slots=True, eq=False)
class Entry(Transient):
    """One system in one stage."""

    system: Callable[[Any, float], object] | Processor | None
    name: str
    stage: Stage = "update"
    states: frozenset[str] | None = None
    needs: frozenset[type] = frozenset()
    before: tuple[object, ...] = ()
    after: tuple[object, ...] = ()

    @property
    def targets(self) -> list[object]:
        """The other systems that it is ordered by."""
        both = self.before + self.after
        return [each for each in both if each != GAME or both.count(GAME) > 1]

    def is_meant_by(self, target: object) -> bool:
        if not isinstance(target, str):
            return bool(self.system == target)
        return self.name.endswith(target) and target in (self.name, self.name.rpartition(".")[2])


class Vacancies(set[str], Transient):
    """A resource: the names of the systems that an App left out, which others may still be ordered by."""


class Schedule:
    def __init__(self) -> None:
        self.stages: dict[Stage, list[Entry]] = {stage: [] for stage in STAGES}  # replaced, and never changed
        # Systems that others name, and that are yet to be added.
        self.missing: list[tuple[Entry, object]] = []
        self.vacant = Vacancies()
        self._entries = [Entry(None, GAME, stage) for stage in STAGES]

    def __iter__(self) -> Iterator[Entry]:
        return (entry for stage in self.stages.values() for entry in stage)

    def add(self, entry: Entry) -> None:
        """If this raises, nothing has changed."""
        entries = [*self._entries, entry]
        targets = [each for each in entry.targets if not (isinstance(each, str) and each in self.vacant)]
        unknown = [t for t in targets if not any(e.is_meant_by(t) for e in entries)]
        for name in (each for each in unknown if isinstance(each, str)):
            known = dict.fromkeys(each.name for each in self._entries)
            raise ArgumentError(
                f"{entry.name} cannot be ordered by {name!r}: no system has that name. {suggest(name, known)}"
            )
        if entry.targets or self.missing:
            _check_stages(entries)
        self.stages[entry.stage], self._entries = _sorted(entries, entry.stage), entries
        self.missing = [each for each in self.missing if not entry.is_meant_by(each[1])]
        self.missing += [(entry, each) for each in unknown]

    def remove(self, system: object) -> None:
        kept = [each for each in self._entries if each.system is None or each.system != system]
        if len(kept) == len(self._entries):
            raise MissingError(f"The system {system_name(system)} cannot be removed: it was never added.")
        self._entries, self.missing = kept, [each for each in self.missing if each[0] in kept]
        self.stages = {stage: _sorted(kept, stage) for stage in STAGES}

    def require_complete(self) -> None:
        for entry, target in self.missing:
            raise ArgumentError(
                f"{entry.name} is ordered by the system {system_name(target)}, which was never added."
            )

    def __str__(self) -> str:
        lines = []
        for stage, entries in self.stages.items():
            lines.append(f"{stage}:")
            for entry in entries:
                states = f" in {' or '.join(sorted(entry.states))}" if entry.states else ""
                needs = (
                    f" (needs {' or '.join(sorted(k.__name__ for k in entry.needs))})" if entry.needs else ""
                )
                lines.append(f"  {entry.name}{states}{needs}")
        return "\n".join(lines)


def _sorted(entries: list[Entry], stage: Stage) -> list[Entry]:
    own = [each for each in entries if each.stage == stage]
    own.sort(key=lambda each: (GAME in each.after) - (GAME in each.before))
    ordered = _in_order(own) if any(each.targets for each in own) else own
    return [each for each in ordered if each.system is not None]


def _in_order(systems: list[Entry]) -> list[Entry]:
    """They keep their order, but for those that ask otherwise, so that adding one never moves the others.

    One that must run after another waits until just after it. One that must run before another is pulled
    forward to just before it.
    """

    def meant(targets: tuple[object, ...]) -> list[Entry]:
        return [each for target in targets for each in systems if each.is_meant_by(target)]

    after, before = {e: meant(e.after) for e in systems}, {e: meant(e.before) for e in systems}
    earlier = {
        each: [*after[each], *(other for other in systems if each in before[other])] for each in systems
    }
    placed: dict[Entry, None] = {}
    waiting: list[Entry] = []

    def place(system: Entry, later: list[Entry]) -> None:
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


def _check_stages(entries: list[Entry]) -> None:
    """An order between systems of two stages is kept if the stages agree with it, and is else impossible."""
    for entry in entries:
        for word, targets, way in (("before", entry.before, 1), ("after", entry.after, -1)):
            for target in (each for each in targets if each != GAME):
                stages = [each.stage for each in entries if each.is_meant_by(target)]
                if stages and all(
                    (STAGES.index(each) - STAGES.index(entry.stage)) * way < 0 for each in stages
                ):
                    raise ArgumentError(
                        f"{entry.name} cannot run {word} {system_name(target)}: it is in the stage "
                        f"{entry.stage!r}, and that one is in {stages[0]!r}. Give it stage={stages[0]!r}."
                    )
