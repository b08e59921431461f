"""A world's whole state at one moment, in memory."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, AnyField, Block, Place
from vitrail.framework.ecs.changes import ChangeTracker
from vitrail.framework.ecs.columnar import Columnar, Shared, bind
from vitrail.framework.ecs.events import EventLog
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.resources import Resources
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.ecs.time import Clock
from vitrail.framework.errors import ArgumentError, VitrailError
from vitrail.framework.flow.jobs import Coroutine
from vitrail.framework.flow.tasks import TaskRunner
from vitrail.framework.graphics.debug import DebugLines
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.framework.reflection.snapshot import ObjectSnapshot
from vitrail.framework.reflection.walk import is_fixed

# These say where in its frame the running code is, which a restore does not change.
_POSITION = {
    Clock: ("is_in_frame", "is_in_step"),
    EventLog: ("window",),
    ChangeTracker: ("system",),
    TaskRunner: ("pace",),
    DebugLines: ("stage",),
}
_THIS_FRAME = "dt", "real_dt", "owed", "interpolation", "is_aligned"


class _Members(NamedTuple):
    """Who is in a block: each row's id, place and components."""

    ids: NDArray[np.int64]
    places: NDArray[Any]
    objects: dict[type, NDArray[Any]]
    mutable: list[Any]  # those of the objects whose state is their own, each once


def _members(storage: Storage, block: Block) -> _Members:
    def gather() -> _Members:
        ids = block.read(ENTITY).copy()
        kinds = storage.components(ids.item(0)) if len(ids) else {}
        objects = {kind: storage.objects(block, kind) for kind in kinds}
        own = [objects[kind] for kind in kinds if not (issubclass(kind, Columnar | Shared) or is_fixed(kind))]
        mutable = [item for each in own for item in each[np.unique(identities(each), return_index=True)[1]]]
        return _Members(ids, np.fromiter(block.places, object, len(ids)), objects, mutable)

    return block.cached(_Members, block.changed_at(*block.types), gather)


def _columns(block: Block) -> dict[AnyField, NDArray[Any]]:
    """A column that has not been written since the last checkpoint is shared with that one.

    The field alone would not do as its name in the cache, where a feature may keep something else under it.
    """
    return {
        field: block.cached((_columns, field), block.changed_at(field), partial(block.read(field).copy, "K"))
        for field in block.columns
    }


def _put_back(block: Block, members: _Members, columns: dict[AnyField, NDArray[Any]]) -> None:
    """The checkpoint's copies become the block's cached ones, which shows later what is still as they are."""
    if not block.has_cached(_Members, block.changed_at(*block.types), members):
        block.assign(members.places.tolist())
        for kind in block.types:
            block.mark_written(kind)
        block.cached(_Members, block.changed_at(*block.types), lambda: members)
    for field, values in columns.items():
        if not block.has_cached((_columns, field), block.changed_at(field), values):
            block.read(field)[...] = values
            block.mark_written(field)
            block.cached((_columns, field), block.changed_at(field), lambda: values)  # noqa: B023


class Checkpoint(Transient):
    """What `world.checkpoint()` gives, and `world.restore()` takes."""

    _internal = "restore_into sizes"

    def __init__(self, resources: Resources) -> None:
        self._storage = storage = _at_rest(resources[Storage])
        self._frame, self._next_id = resources[Clock].frame, storage.database.next_id
        self._tables = {key: list(blocks) for key, blocks in storage.tables.blocks.items()}
        self._blocks = {block: (_members(storage, block), _columns(block)) for block in storage.blocks()}
        resources[ChangeTracker].before_checkpoint()
        self._links = storage.hierarchy.copy()
        self._resources = {k: v for k, v in resources.by_class.items() if describe(k).role != "transient"}
        components = [each for members, _ in self._blocks.values() for each in members.mutable]
        with memory.collector_paused():
            self._objects = ObjectSnapshot([*self._resources.values(), *components])

    def sizes(self) -> dict[int, int]:
        """The bytes of its parts, by their ids, since checkpoints share some."""
        sizes = {id(self): self._objects.size() + 100 * len(self._links[0])}
        for members, columns in self._blocks.values():
            sizes |= {id(values): values.nbytes for values in columns.values()}
            sizes[id(members)] = members.ids.nbytes * (2 + len(members.objects))
        return sizes

    def restore_into(self, resources: Resources) -> None:
        if resources[Storage] is not self._storage:
            raise ArgumentError(
                "This checkpoint is of another world. To move a game there, use save_scene()."
            )
        storage, clock, held = _at_rest(self._storage), resources[Clock], resources.by_class
        jobs = list(resources[TaskRunner].jobs)
        if any(isinstance(job, Coroutine) and getattr(job.generator, "gi_running", False) for job in jobs):
            raise VitrailError(
                "A checkpoint cannot be restored inside a coroutine, whose remaining lines would run on the "
                "restored world. Write world.tasks.after(0, lambda: world.restore(checkpoint)) there."
            )
        for job in jobs:  # a coroutine's `finally` must not see the restored world
            job.cancel()
        names = _POSITION | {Clock: _POSITION[Clock] + _THIS_FRAME * clock.is_in_frame}
        position = [(held[kind], name) for kind in names for name in names[kind]]
        self._restore_rows(_at_rest(storage))
        for kind in [each for each in held if describe(each).role != "transient"]:
            if hasattr(held[kind], "_undo_") and kind not in self._resources:
                held[kind]._undo_()
            del held[kind]
        held.update(self._resources)
        self._objects.restore(staying=position)
        resources[ChangeTracker].after_restore()
        storage.restored_at = next_tick()

    def _restore_rows(self, storage: Storage) -> None:
        """Only the rows that differ are visited, so one bullet among many entities is cheap to take back."""
        gone: dict[int, Place] = {}
        back: list[tuple[Block, _Members, int]] = []
        for block in dict.fromkeys([*storage.blocks(), *self._blocks]):
            then = self._blocks[block][0] if block in self._blocks else None
            if then is None or not block.has_cached(_Members, block.changed_at(*block.types), then):
                now = _members(storage, block)
                gone.update((now.ids.item(row), now.places[row]) for row in _differing(now, then))
                back += [(block, then, row) for row in _differing(then, now)] if then else []
                if then is None:
                    block.assign([])
        for entity, place in gone.items():
            place.block = None
            del storage.places[entity]
        self._restore_entities(storage, gone.keys(), back)
        for block, (members, columns) in self._blocks.items():
            _put_back(block, members, columns)
        storage.tables.arrange(self._tables)
        storage.hierarchy.assign(*self._links)
        storage.database.next_id = self._next_id

    def _restore_entities(self, storage: Storage, gone: Any, back: list[tuple[Block, _Members, int]]) -> None:
        rows: dict[int, dict[type, Any]] = {}
        for block, members, row in back:
            entity, place = members.ids.item(row), members.places[row]
            storage.places[entity], place.block, place.row = place, block, row
            rows[entity] = {kind: each[row] for kind, each in members.objects.items()}
            for component in rows[entity].values():
                if isinstance(component, Columnar):
                    bind(component, place)
        storage.database.delete(gone - rows.keys())
        storage.database.assign(rows)
        storage.names.add(rows)

    def __repr__(self) -> str:
        return f"<Checkpoint of frame {self._frame}>"


def _at_rest(storage: Storage) -> Storage:
    if storage.loops:
        raise VitrailError("A checkpoint cannot be taken or restored inside a loop over world.columns().")
    storage.end_system()
    storage.settle()
    return storage


def _differing(one: _Members, other: _Members | None) -> Iterator[int]:
    """The rows of `one` at which `other` does not have the same entity, with the same objects."""
    differs = np.ones(len(one.ids), bool)
    if other is not None and (count := min(len(one.ids), len(other.ids))):
        pairs = [(one.places, other.places)]
        pairs += [(one.objects[kind], other.objects[kind]) for kind in one.objects]
        differs[:count] = np.any([identities(a[:count]) != identities(b[:count]) for a, b in pairs], axis=0)
    return iter(np.flatnonzero(differs).tolist())
