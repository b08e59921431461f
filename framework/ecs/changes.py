"""`world.added`, `removed` and `changed`, which each system is answered from where it last asked.

It costs nothing until a system asks. From then on, the ticks of that class are read as the system begins.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.columnar import Columnar, Shared, columns_of
from vitrail.framework.ecs.ids import id_array
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.reflection.registry import Transient, register_type

if TYPE_CHECKING:
    from vitrail.framework.reflection.edits import Patterns

Question: TypeAlias = Literal["added", "removed", "changed"]
Ids: TypeAlias = NDArray[np.int64]

_NOBODY: Ids = np.empty(0, np.int64)


class _Holders(dict[Block, Ids], Transient):
    """Who has a class at one moment. It is never changed, so checkpoints need not copy it."""

    def __init__(self, blocks: list[Block]) -> None:
        for block in blocks:
            self[block] = block.cached(_Holders, block.layout, block.entities.copy)

    def without(self, other: "_Holders") -> Ids:
        """A block whose rows are as they were has the same array in both, and is passed over."""
        own, others = (
            [ids for block, ids in a.items() if b.get(block) is not ids]
            for a, b in ((self, other), (other, self))
        )
        return np.setdiff1d(_joined(own), _joined(others), True) if own else _NOBODY


class _Watch:
    """One system's question about one class.

    The answer is worked out as each run of the system begins. A run that does not ask hands it on to the
    next, so the system misses nothing.
    """

    def __init__(self, storage: Storage, question: Question, kind: type) -> None:
        self._storage, self._question, self._kind = storage, question, kind
        self._now = _Holders([])  # as this run began
        self._before = self._now  # at the moment that this run's answer counts from
        self.last_heard = self._now  # as the last run that asked began
        self.tick = 0  # the ticks have been read up to this one
        self._found = _NOBODY  # the entities whose ticks were new when this run began
        self._written = _NOBODY  # those whose ticks a checkpoint has found new since then
        self._patterns: Patterns | None = None

    def begin_run(self) -> None:
        found = [self._written] if self.last_heard is self._now else [self._written, self._found]
        self._before, self._now = self.last_heard, _Holders(self._storage.blocks(self._kind))
        if self._question == "changed":
            found.append(self._edited())
        found = [ids[np.isin(ids, _joined(self._now.values()))] for ids in found if len(ids)]
        self._found, self._written = _distinct(found + self._newer()), _NOBODY

    def answer(self) -> Ids:
        self.last_heard = self._now
        if self._question == "removed":
            return np.sort(self._before.without(self._now))
        if self._question == "added":
            return _distinct([self._found, self._now.without(self._before)])
        return self._found.copy()

    def read_ticks(self) -> None:
        self._written = _distinct([self._written, *self._newer()])

    def _newer(self) -> list[Ids]:
        """With no column named, a row's tick is that of its spawning, which is new if a load brought it."""
        kind, since, self.tick = self._kind, self.tick, next_tick()
        columns = columns_of(kind) if self._question == "changed" else ()
        blocks = () if self._question == "removed" else self._storage.blocks(kind)
        changed = [each for each in blocks if each.changed_at(*columns) > since]
        return [each.entities[each.changed_rows(since, *columns)] for each in changed]

    def _edited(self) -> Ids:
        """Setting an attribute of a plain object leaves no tick, so its content is compared."""
        from vitrail.framework.reflection.edits import Patterns
        from vitrail.framework.reflection.walk import is_fixed

        if issubclass(self._kind, Columnar | Shared) or is_fixed(self._kind):
            return _NOBODY
        objects = [self._storage.objects(block, self._kind) for block in self._now]
        ids, before = _joined(self._now.values()).tolist(), self._patterns or Patterns([], [])
        self._patterns, edited = before.compare(self._kind, ids, _joined(objects).tolist())
        return np.array(edited, np.int64)


@register_type(role="runtime")
class ChangeTracker:
    """It is part of a checkpoint, so that a restored game is told just what it was told the first time."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.system: object = None  # the one that is running
        self.watched: dict[object, dict[tuple[Question, type], _Watch]] = {}

    def begin_run(self, system: object) -> None:
        for watch in self.watched[system].values():
            watch.begin_run()

    def awaits_removal(self, system: object, kinds: Collection[type]) -> bool:
        """Whether it asks what lost one of these, and has yet to hear that the last one is gone."""
        watches = filter(None, (self.watched[system].get(("removed", kind)) for kind in kinds))
        return any(each.last_heard for each in watches)

    def answer(self, question: Question, kind: type) -> Ids:
        """Since the last run in which it was asked. Outside a system, since the last call."""
        own = self.watched.setdefault(self.system, {})
        if (watch := own.get((question, kind))) is None or self.system is None:
            watch = own[question, kind] = watch or _Watch(self._storage, question, kind)
            watch.begin_run()
        return id_array(watch.answer())

    def before_checkpoint(self) -> None:
        """Ticks do not go back with a restore, so what they have to tell is taken into the checkpoint."""
        for watch in self._watches():
            watch.read_ticks()

    def after_restore(self) -> None:
        for watch in self._watches():
            watch.tick = next_tick()

    def _watches(self) -> Iterator[_Watch]:
        return (watch for own in self.watched.values() for watch in own.values())


def _joined(arrays: Iterable[Ids]) -> Ids:
    return np.concatenate([_NOBODY, *arrays])


def _distinct(arrays: list[Ids]) -> Ids:
    return np.unique(_joined(arrays)) if any(map(len, arrays)) else np.empty(0, np.int64)
