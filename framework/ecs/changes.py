"""Change detection: which entities gained, lost or changed a component since a system last asked.

Nothing is logged, so it costs nothing until a system asks. From then on that system keeps a census of the
class, in which an unchanged block is the same object as before, and two of those are compared.
"""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, Block
from vitrail.framework.ecs.columnar import Columnar, Shared
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.ids import id_array
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.reflection.digest import digest
from vitrail.framework.reflection.registry import Transient, register_type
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
        self.revivals = storage.revivals
        for block in storage.blocks(kind):
            objects, version = storage.objects(block, kind), block.version(ENTITY)
            ids = block.copy_of(ENTITY, (version, version), block.read(ENTITY).copy)
            versions = tuple(map(block.version, kind._fields.values())) if issubclass(kind, Columnar) else ()
            if issubclass(kind, Columnar | Shared) or is_fixed(kind):
                values = block.copy_of((kind, id), version, lambda: identities(objects))  # noqa: B023
            else:  # setting an attribute of a plain object leaves no trace, so its content is compared
                values = identities(objects) ^ np.fromiter(map(digest, objects), np.intp, len(objects))
            self[block] = _Rows(ids, objects, values, versions)


class _Watch:
    """What one system knows of one class."""

    def __init__(self, now: _Census) -> None:
        self.now = now  # from when the system began this run
        # For each question: the census that its answer starts from, and that at which it was last asked.
        self.asked: dict[Question, tuple[_Census | None, _Census]] = {}
        self.before: _Census | None = None  # where a question starts from when it is first asked


@register_type(role="runtime")
class ChangeTracker:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.system: object = None  # the one that is running
        self.watched: dict[object, dict[type, _Watch]] = {}

    def begin_run(self, system: object) -> None:
        for kind, watch in self.watched[system].items():
            watch.before, watch.now = watch.now, _Census(self._storage, kind)

    def awaits_removal(self, system: object, kinds: Collection[type]) -> bool:
        """Whether it asks what lost one of these, and has yet to hear that the last one is gone."""
        own = self.watched[system]
        return any(
            "removed" in own[kind].asked and own[kind].asked["removed"][1] for kind in own.keys() & kinds
        )

    def answer(self, question: Question, kind: type) -> Ids:
        """Since the last run in which it was asked. Outside a system, since the last call."""
        own = self.watched.setdefault(self.system or question, {})
        if kind not in own:
            own[kind] = _Watch(_Census(self._storage, kind))
        elif self.system is None:
            own[kind].now = _Census(self._storage, kind)
        watch = own[kind]
        since, asked_at = watch.asked.get(question, (watch.before, watch.now))
        watch.asked[question] = since, now = since if asked_at is watch.now else asked_at, watch.now
        return id_array(self._difference(question, since, now))

    def _difference(self, question: Question, since: _Census | None, now: _Census) -> Ids:
        before = since or dict[Block, _Rows]()
        if question == "changed":
            found = [_changed(rows, before.get(block), before) for block, rows in now.items()]
            return np.sort(_joined(found))
        new, old = _regrouped(now, before), _regrouped(before, now)
        if question == "removed":
            return np.setdiff1d(old, new, True)
        added = np.setdiff1d(new, old, True)
        if since is not None and since.revivals != now.revivals:  # a load gave old ids to new entities
            added = np.union1d(added, np.intersect1d(new, self._storage.revived_since(since.revivals)))
        return added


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
