"""Advances every Animator, and writes the poses into Transforms and Morphs.

Characters that play the same clips are sampled together. Python meets a single character only to bind
it to its targets, once, and to announce that its clip has ended.
"""

import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation import NO_CLIP, Animator, ClipFinished
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.transform import Transform
from vitrail.framework.animation.clip import Animated
from vitrail.framework.animation.clip_set import ClipSet, Pose, blend
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows, RowSelection, equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.reflection.data import SaveHooks
from vitrail.framework.reflection.registry import Transient, describe

_HIDDEN = hidden_fields(Animator)
_FIELDS: dict[Animated, AnyField] = {
    "position": Transform.position,
    "rotation": Transform.rotation,
    "scale": Transform.scale,
    "weights": hidden_fields(Morph).weights,
}
_CHOICES: tuple[AnyField, ...] = _HIDDEN.clip_set, _HIDDEN.clip, _HIDDEN.former, Animator.playing


@dataclass(frozen=True, eq=False)
class _Binding(Transient):
    """One character's targets, and the pose in which they were first found."""

    clip_set: ClipSet
    entities: dict[Animated, list[int]]
    rest: Pose  # without the last axis
    needs: set[int]  # all of `entities`; if one is missing, the names are looked up again


@dataclass(frozen=True, eq=False)
class _Group:
    """The characters of one block that have the same clips."""

    clip_set: ClipSet
    rows: NDArray[np.intp]
    targets: dict[Animated, NDArray[np.intp]]  # (targets, characters), as numbered rows
    rest: Pose


@dataclass(frozen=True, eq=False)
class _Batch:
    """Those of a group that play the same clip, and fade from the same one."""

    clip_set: ClipSet
    rows: NDArray[np.intp]
    targets: dict[Animated, RowSelection]
    rest: Pose


class AnimationState:
    def __init__(self, world: World) -> None:
        self.bindings: dict[int, _Binding] = {}
        world.resources[SaveHooks][Animator] = _with_rest_pose
        self._rows: dict[Any, Rows] = {Transform: Rows([]), Morph: Rows([]), Animator: Rows([])}
        self._cache = FrameCache()
        self._stamp: object = None
        self._warn = WarnOnce()

    def advance(self, world: World, dt: float) -> None:
        storage = world.resources[Storage]
        blocks = storage.blocks(Animator)
        if not self._rows[Animator].fits(blocks):
            self._rows[Animator] = Rows(blocks)
            self.bindings = {entity: each for entity, each in self.bindings.items() if entity in world}
        if blocks:
            reachable = [
                block for block in storage.blocks(Transform) if block.linked or Animator in block.types
            ]
            self._rows[Transform] = self._rows[Transform].refitted(reachable)
            self._rows[Morph] = self._rows[Morph].refitted(storage.blocks(Morph))
        batches = [(block, batch) for block in blocks for batch in self._batches(world, block)]
        # While the game is paused and nobody touches them, nothing is made to look changed.
        if batches and (dt or self._stamp != self._current_stamp()):
            for block, batch in batches:
                _play(world, block, batch, dt)
            self._stamp = None if dt else self._current_stamp()
        self._cache.end_frame()

    def _current_stamp(self) -> list[tuple[Rows, int]]:
        return [
            (rows, sum(block.stamp(*describe(kind).columns.values()) for block in rows.blocks))
            for kind, rows in self._rows.items()
        ]

    def _batches(self, world: World, block: Block) -> list[_Batch]:
        places = self._rows[Transform], self._rows[Morph]
        key = block, block.stamp(_HIDDEN.clip_set), places
        groups = self._cache.get(key, partial(self._groups_of, world, block))
        return self._cache.get(
            (key, block.stamp(*_CHOICES)),
            lambda: [batch for each in groups for batch in self._split(block, each)],
        )

    def _groups_of(self, world: World, block: Block) -> list[_Group]:
        clip_sets, groups = block.read(_HIDDEN.clip_set), []
        for rows in equal_runs(identities(clip_sets)):
            clip_set = clip_sets[rows[0]]
            bindings = [self._binding(world, each, clip_set) for each in block.read(ENTITY)[rows].tolist()]
            targets, rest = {}, {}
            for name in clip_set.targets:
                entities = np.array([binding.entities[name] for binding in bindings]).T
                targets[name] = self._rows[_FIELDS[name].owner].find(entities)
                rest[name] = np.array([binding.rest[name] for binding in bindings]).transpose(1, 2, 0)
            groups.append(_Group(clip_set, rows, targets, rest))
        return groups

    def _split(self, block: Block, group: _Group) -> list[_Batch]:
        clip, former, playing = (block.read(field)[group.rows] for field in _CHOICES[1:])
        codes = np.where(playing & (clip != NO_CLIP), (clip << 32) + former + 1, -1)
        return [
            _Batch(
                group.clip_set,
                group.rows[members],
                {name: self._selection(name, each[:, members]) for name, each in group.targets.items()},
                {name: each.take(members, axis=2) for name, each in group.rest.items()},
            )
            for members in equal_runs(codes)
            if codes[members[0]] >= 0
        ]

    def _selection(self, name: Animated, numbers: NDArray[np.intp]) -> RowSelection:
        return RowSelection(self._rows[_FIELDS[name].owner], numbers.ravel())

    def _binding(self, world: World, entity: int, clip_set: ClipSet) -> _Binding:
        known = self.bindings.get(entity)
        known = known if known is not None and known.clip_set is clip_set else None
        if known is not None and world.resources[Storage].database.entities.keys() >= known.needs:
            return known
        storage = world.resources[Storage]
        nearest = dict(reversed(list(storage.named(entity, fences=(Animator, Origin)))))
        entities, rest = {}, {}
        saved = (
            dict(_HIDDEN.rest.stored(storage.components(entity)[Animator]))
            if entity not in self.bindings
            else {}
        )
        for name, targets in clip_set.targets.items():
            field, width = _FIELDS[name], clip_set.widths[name]
            entities[name] = [nearest.get(target, 0) for target in targets]
            holders: list[Any] = [storage.components(each).get(field.owner) for each in entities[name]]
            if None in holders and known is None:
                self._warn(
                    f"A clip animates the {name} of {list(targets)[holders.index(None)]!r}, but below its "
                    f"Animator no entity has that Name and a {field.owner.__name__}."
                )
            values = [field.default if each is None else getattr(each, field.name) for each in holders]
            rest[name] = np.array(values, np.float32)[:, :width].T
            for column, target in enumerate(targets if saved else ()):
                if len(saved.get((name, target), ())) == width:
                    rest[name][:, column] = saved[name, target]
            if known is not None:  # those still there have moved since, but their rest has not
                rest[name] = np.where(
                    np.equal(entities[name], known.entities[name]), known.rest[name], rest[name]
                )
        self.bindings[entity] = _Binding(clip_set, entities, rest, set().union(*entities.values()))
        return self.bindings[entity]


def _with_rest_pose(world: World, entity: int, animator: Animator) -> Animator:
    """A copy to save, which remembers all that it moves as it was before it first did."""
    binding = (
        world.resources[AnimationState].bindings.get(entity) if AnimationState in world.resources else None
    )
    if binding is None or binding.clip_set is not _HIDDEN.clip_set.stored(animator):
        return animator
    pose = (
        ((name, target), values)
        for name, targets in binding.clip_set.targets.items()
        for target, values in zip(targets, binding.rest[name].T, strict=True)
    )
    _HIDDEN.rest.__set__(saved := copy.copy(animator), tuple(pose))
    return saved


def _play(world: World, block: Block, batch: _Batch, dt: float) -> None:
    column, rows, clip_set = block.columns, batch.rows, batch.clip_set

    def advance(clip: AnyField, time: AnyField, speed: AnyField, loop: AnyField) -> tuple[Pose, NDArray[Any]]:
        """The pose, and who has reached the end."""
        number, speeds, loops = int(column[clip][rows[0]]), column[speed][rows], column[loop][rows]
        end, times = clip_set.playable[number].duration, column[time][rows] + speeds * dt
        # The slack lets 60 steps of 1/60 s reach an end at 1 s, despite rounding.
        ended = ~loops & np.where(speeds < 0, times <= 1e-6, (times >= end - 1e-6) & (speeds > 0))
        held = np.where(ended, end * (speeds > 0), times.clip(0, end))
        _set(block, time, rows, times := np.where(loops, times % (end or np.inf), held))
        return clip_set.sample(number, times, batch.rest), ended

    pose, ended = advance(_HIDDEN.clip, Animator.time, Animator.speed, Animator.loop)
    before = column[_HIDDEN.fade_left][rows]
    if before.any():
        _set(block, _HIDDEN.fade_left, rows, left := np.where(before - dt > 1e-9, before - dt, 0))
        if column[_HIDDEN.former][rows[0]] == NO_CLIP:
            start = {
                name: batch.targets[name].read(_FIELDS[name], len(each)).reshape(each.shape)
                for name, each in pose.items()
            }
        else:
            start = advance(_HIDDEN.former, _HIDDEN.former_time, _HIDDEN.former_speed, _HIDDEN.former_loop)[0]
            before = column[_HIDDEN.fade][rows]
        pose = blend(start, pose, (1 - left / np.maximum(before, 1e-30)).astype(np.float32))
        _set(block, _HIDDEN.former, rows[(left == 0) & (column[_HIDDEN.former][rows] != NO_CLIP)], NO_CLIP)
        ended &= left == 0
    for name, values in pose.items():
        batch.targets[name].write(_FIELDS[name], values.reshape(len(values), -1))
    _set(block, Animator.playing, rows[ended], False)
    for entity in column[ENTITY][rows[ended]].tolist():
        world.events.emit(ClipFinished(entity, clip_set.playable[int(column[_HIDDEN.clip][rows[0]])].name))


def _set(block: Block, field: AnyField, rows: NDArray[np.intp], value: object) -> None:
    if len(rows):
        block.columns[field][rows] = value
        block.mark_written(field)
