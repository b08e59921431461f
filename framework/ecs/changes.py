"""Change detection: which entities gained, lost or changed a component since a system last ran.

Nothing is logged, so it costs nothing until a system asks. From then on that system keeps a census of the
class, in which an unchanged block is the same object as before, and two of those are compared.
"""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, Block
from vitrail.framework.ecs.columnar import Columnar, Shared
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.reflection.digest import digest
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.reflection.snapshot import is_fixed

Question: TypeAlias = Literal["added", "removed", "changed"]
Ids: TypeAlias = NDArray[np.int64]


class _Rows(NamedTuple):
    """One class's part of one block, at one moment."""

    ids: Ids
    objects: NDArray[Any]  # held, so that no new component can have the identity of one of them
    values: NDArray[np.intp]  # a number for each, which differs if it is changed or replaced
    versions: tuple[int, ...]  # of its columns


class _Census(dict[Block, _Rows], Transient):
    def __init__(self, storage: Storage, kind: type) -> None:
        for block in storage.blocks(kind):
            objects, version = storage.objects(block, kind), block.version(ENTITY)
            ids = block.copy_of(ENTITY, (version, version), block.read(ENTITY).copy)
            versions = tuple(map(block.version, kind._fields.values())) if issubclass(kind, Columnar) else ()
            if issubclass(kind, Columnar | Shared) or is_fixed(kind):
                values = block.copy_of((kind, id), version, lambda: identities(objects))  # noqa: B023
            else:  # setting an attribute of a plain object leaves no trace, so its content is compared
                values = identities(objects) ^ np.fromiter(map(digest, objects), np.intp, len(objects))
            self[block] = _Rows(ids, objects, values, versions)


class ChangeTracker:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.system: object = None  # the one that is running
        # For each system and class: the census from when it ran before, and from when it began this time.
        self.watched: dict[object, dict[type, tuple[_Census | None, _Census]]] = {}

    def begin_run(self, system: object) -> None:
        own = self.watched[system]
        for kind, (_, before) in own.items():
            own[kind] = before, _Census(self._storage, kind)

    def answer(self, question: Question, kind: type) -> Ids:
        """Outside a system, each question is answered since it was last asked."""
        own = self.watched.setdefault(self.system or question, {})
        if kind not in own or self.system is None:
            own[kind] = own[kind][1] if kind in own else None, _Census(self._storage, kind)
        before, now = own[kind][0] or dict[Block, _Rows](), own[kind][1]
        if question == "changed":
            return np.sort(
                _joined([_changed(rows, before.get(block), before) for block, rows in now.items()])
            )
        new, old = _regrouped(now, before), _regrouped(before, now)
        return np.setdiff1d(new, old, True) if question == "added" else np.setdiff1d(old, new, True)


def _regrouped(census: dict[Block, _Rows], other: dict[Block, _Rows]) -> Ids:
    """The sorted ids of the blocks whose rows differ."""
    changed = [
        rows.ids for block, rows in census.items() if block not in other or other[block].ids is not rows.ids
    ]
    return np.sort(_joined(changed))


def _changed(now: _Rows, then: _Rows | None, before: dict[Block, _Rows]) -> Ids:
    if then is not None and then.versions != now.versions:
        return now.ids
    if then is not None and then.values is now.values:
        return now.ids[:0]
    # A handle that came from another block may have been written there, so only this block's can be trusted.
    earlier = ([then] if then else []) if now.versions else list(before.values())
    known = _joined([_pairs(each) for each in earlier])
    return now.ids[~np.isin(_pairs(now), known)]


def _pairs(rows: _Rows) -> Ids:
    """An id and a value mixed into one number, by an odd multiplier, which overflows on purpose."""
    return np.asarray(rows.ids * np.int64(0x5851F42D4C957F2D) + rows.values)


def _joined(arrays: list[Ids]) -> Ids:
    return np.concatenate([np.empty(0, np.int64), *arrays])
