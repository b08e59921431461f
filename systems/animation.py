"""Advances every Animator, and writes the poses into Transforms and Morphs.

Characters that play the same clips are sampled together. Python meets a single character only to bind
it to its targets, once, and to announce that its clip has ended.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animator import NO_CLIP, Animator, ClipFinished
from vitrail.components.morph import Morph
from vitrail.components.origin import Origin
from vitrail.components.transform import Transform
from vitrail.framework.animation.clip import Animated
from vitrail.framework.animation.repertoire import Pose, Repertoire, blend
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.name import named
from vitrail.framework.ecs.rows import Rows, Spots
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache

_FIELDS: dict[Animated, AnyField] = {
    "position": Transform.position,
    "rotation": Transform.rotation,
    "scale": Transform.scale,
    "weights": Morph._weights,
}
_CHOICES: tuple[AnyField, ...] = Animator._repertoire, Animator._clip, Animator._former, Animator.playing


@dataclass(frozen=True, eq=False)
class _Binding:
    """One character's targets, and the pose in which they were first found."""

    repertoire: Repertoire
    entities: dict[Animated, list[int]]
    rest: Pose  # without the last axis
    needs: set[int]  # all of `entities`; if one is missing, the names are looked up again


@dataclass(frozen=True, eq=False)
class _Troupe:
    """The characters of one block that have the same clips."""

    repertoire: Repertoire
    rows: NDArray[np.intp]
    targets: dict[Animated, NDArray[np.intp]]  # (targets, characters), as numbered rows
    rest: Pose


@dataclass(frozen=True, eq=False)
class _Cast:
    """Those of a troupe that play the same clip, and fade from the same one."""

    repertoire: Repertoire
    rows: NDArray[np.intp]
    spots: dict[Animated, Spots]
    rest: Pose


class Animation:
    def __init__(self, world: World) -> None:
        self._bindings: dict[int, _Binding] = {}
        world._storage.services["animation"] = self
        self._rows: dict[Any, Rows] = {Transform: Rows([]), Morph: Rows([]), Animator: Rows([])}
        self._cache = FrameCache()
        self._stamp: object = None
        self._warn = WarnOnce()

    def __call__(self, world: World, dt: float) -> None:
        storage = world._storage
        blocks = storage.blocks(Animator)
        if not self._rows[Animator].fits(blocks):
            self._rows[Animator] = Rows(blocks)
            self._bindings = {entity: each for entity, each in self._bindings.items() if entity in world}
        if blocks:
            reachable = [
                block for block in storage.blocks(Transform) if block.linked or Animator in block.types
            ]
            self._rows[Transform] = self._rows[Transform].refitted(reachable)
            self._rows[Morph] = self._rows[Morph].refitted(storage.blocks(Morph))
        casts = [(block, cast) for block in blocks for cast in self._casts(world, block)]
        # While the game is paused and nobody touches them, nothing is made to look changed.
        if casts and (dt or self._stamp != self._current_stamp()):
            for block, cast in casts:
                _play(world, block, cast, dt)
            self._stamp = None if dt else self._current_stamp()
        self._cache.end_frame()

    def _current_stamp(self) -> list[tuple[Rows, int]]:
        return [
            (rows, sum(block.stamp(*kind._fields.values()) for block in rows.blocks))
            for kind, rows in self._rows.items()
        ]

    def _casts(self, world: World, block: Block) -> list[_Cast]:
        places = self._rows[Transform], self._rows[Morph]
        key = block, block.stamp(Animator._repertoire), places
        troupes = self._cache.get(key, partial(self._troupes, world, block))
        return self._cache.get(
            (key, block.stamp(*_CHOICES)),
            lambda: [cast for each in troupes for cast in self._split(block, each)],
        )

    def _troupes(self, world: World, block: Block) -> list[_Troupe]:
        repertoires, troupes = block.read(Animator._repertoire), []
        for rows in _groups(identities(repertoires)):
            repertoire = repertoires[rows[0]]
            bindings = [self._binding(world, each, repertoire) for each in block.read(ENTITY)[rows].tolist()]
            targets, rest = {}, {}
            for name in repertoire.targets:
                entities = np.array([binding.entities[name] for binding in bindings]).T
                targets[name] = self._rows[_FIELDS[name].owner].find(entities)
                rest[name] = np.array([binding.rest[name] for binding in bindings]).transpose(1, 2, 0)
            troupes.append(_Troupe(repertoire, rows, targets, rest))
        return troupes

    def _split(self, block: Block, troupe: _Troupe) -> list[_Cast]:
        clip, former, playing = (block.read(field)[troupe.rows] for field in _CHOICES[1:])
        codes = np.where(playing & (clip != NO_CLIP), (clip << 32) + former + 1, -1)
        return [
            _Cast(
                troupe.repertoire,
                troupe.rows[members],
                {name: self._spots(name, each[:, members]) for name, each in troupe.targets.items()},
                {name: each.take(members, axis=2) for name, each in troupe.rest.items()},
            )
            for members in _groups(codes)
            if codes[members[0]] >= 0
        ]

    def _spots(self, name: Animated, numbers: NDArray[np.intp]) -> Spots:
        return Spots(self._rows[_FIELDS[name].owner], numbers.ravel())

    def _binding(self, world: World, entity: int, repertoire: Repertoire) -> _Binding:
        known = self._bindings.get(entity)
        known = known if known is not None and known.repertoire is repertoire else None
        if known is not None and world._storage.database.entities.keys() >= known.needs:
            return known
        storage = world._storage
        nearest = dict(reversed(list(named(storage, entity, fences=(Animator, Origin)))))
        entities, rest = {}, {}
        saved = dict(storage.components(entity)[Animator]._rest) if entity not in self._bindings else {}
        for name, targets in repertoire.targets.items():
            field, width = _FIELDS[name], repertoire.widths[name]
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
        self._bindings[entity] = _Binding(repertoire, entities, rest, set().union(*entities.values()))
        return self._bindings[entity]


def rest_pose(animator: Animator) -> Iterable[tuple[tuple[str, str], Any]]:
    """((field, target), values) for all that it moves, as they were before it first did."""
    storage, entity = animator._place.locate() or (None, 0)
    system = None if storage is None else storage.services.get("animation")
    binding = None if system is None else system._bindings.get(entity)
    if binding is None or binding.repertoire is not animator._repertoire:
        return animator._rest
    return [
        ((name, target), values)
        for name, targets in binding.repertoire.targets.items()
        for target, values in zip(targets, binding.rest[name].T, strict=True)
    ]


def _groups(codes: NDArray[Any]) -> list[NDArray[np.intp]]:
    """The places of each distinct code."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _play(world: World, block: Block, cast: _Cast, dt: float) -> None:
    column, rows, repertoire = block.columns, cast.rows, cast.repertoire

    def advance(clip: AnyField, time: AnyField, speed: AnyField, loop: AnyField) -> tuple[Pose, NDArray[Any]]:
        """The pose, and who has reached the end."""
        number, speeds, loops = int(column[clip][rows[0]]), column[speed][rows], column[loop][rows]
        end, times = repertoire.playable[number].duration, column[time][rows] + speeds * dt
        # The slack lets 60 steps of 1/60 s reach an end at 1 s, despite rounding.
        ended = ~loops & np.where(speeds < 0, times <= 1e-6, (times >= end - 1e-6) & (speeds > 0))
        held = np.where(ended, end * (speeds > 0), times.clip(0, end))
        column[time][rows] = times = np.where(loops, times % (end or np.inf), held)
        return repertoire.sample(number, times, cast.rest), ended

    pose, ended = advance(Animator._clip, Animator.time, Animator.speed, Animator.loop)
    before = column[Animator._fade_left][rows]
    if before.any():
        column[Animator._fade_left][rows] = left = np.where(before - dt > 1e-9, before - dt, 0)
        if column[Animator._former][rows[0]] == NO_CLIP:
            start = {
                name: cast.spots[name].read(_FIELDS[name], len(each)).reshape(each.shape)
                for name, each in pose.items()
            }
        else:
            start = advance(
                Animator._former, Animator._former_time, Animator._former_speed, Animator._former_loop
            )[0]
            before = column[Animator._fade][rows]
        pose = blend(start, pose, (1 - left / np.maximum(before, 1e-30)).astype(np.float32))
        _set(
            block, Animator._former, rows[(left == 0) & (column[Animator._former][rows] != NO_CLIP)], NO_CLIP
        )
        ended &= left == 0
    for name, values in pose.items():
        cast.spots[name].write(_FIELDS[name], values.reshape(len(values), -1))
    _set(block, Animator.playing, rows[ended], False)
    for entity in column[ENTITY][rows[ended]].tolist():
        world.events.emit(ClipFinished(entity, repertoire.playable[column[Animator._clip][rows[0]]].name))


def _set(block: Block, field: AnyField, rows: NDArray[np.intp], value: object) -> None:
    if len(rows):
        block.columns[field][rows] = value
        block.mark_written(field)
