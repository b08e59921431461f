"""Solves every Reach and then every LookAt, a whole column at a time. Vectors are (3, count)."""

from typing import Any

import numpy as np

from vitrail.components.animation.constraints import LookAt, Reach
from vitrail.components.animation.traces import Constrained
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, PARENT, Block, joined
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import composed, inverse, unit
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.transforms import WorldMatrices


class Constraints(Transient):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._matrices = WorldMatrices(storage)
        self._warn = WarnOnce()

    def solve(self, world: World) -> None:
        self._rows = self._storage.rows(Transform)
        self._matrices.forget_removed()
        undone = self._undo()
        self._turned: list[tuple[Array, Array]] = []
        for block in self._storage.blocks(Transform, Reach):
            self._reach(world, block)
        for block in self._storage.blocks(Transform, LookAt):
            self._look(world, block)
        joints, before = map(np.concatenate, zip((undone[:0], np.empty((0, 4))), *self._turned, strict=True))
        joints, firsts = np.unique(joints, return_index=True)
        for joint in np.setdiff1d(undone, joints, True).tolist():
            world.remove(joint, Constrained)
        for joint in np.setdiff1d(joints, undone, True).tolist():
            world.add(joint, Constrained())
        world.scatter(joints, Constrained.before, before[firsts])
        world.scatter(joints, Constrained.after, world.gather(joints, Transform.rotation))

    def _reach(self, world: World, block: Block) -> None:
        hands = block.read(ENTITY)
        elbows = self._parents(hands)
        shoulders = self._parents(elbows)
        for entity in hands[shoulders == 0][:1]:
            self._warn(
                f"The Reach of entity {entity} does nothing: it needs a parent and a grandparent to turn."
            )
        rows = np.flatnonzero(shoulders)
        joints = np.stack([shoulders[rows], elbows[rows]])
        above, upper = self._world(self._parents(joints[0])), self._world(joints[0])
        shoulder, elbow, hand = upper[:, 3], self._world(joints[1])[:, 3], self._world(hands[rows])[:, 3]
        target, weight = self._targets(block, Reach, rows)
        target = hand + (target - hand) * weight

        first, second, way = _length(elbow - shoulder), _length(hand - elbow), _unit(target - shoulder)
        far = _length(target - shoulder).clip(np.abs(first - second) + 1e-9, first + second)
        along = (first**2 - second**2 + far**2) / (2 * np.maximum(far, 1e-9))
        now = _unit(hand - shoulder)
        bend = _unit(_across(elbow - shoulder, now) + 1e-6 * first * _any_across(now))
        bend = _turned(_arc(now, way), bend)
        pole = _unit(_across(block.read(Reach.pole)[rows].T, way))
        bend = _unit(_across(bend + (pole - bend) * weight * _length(pole), way) + 1e-9 * _any_across(way))
        new_elbow = way * along + bend * np.sqrt(np.maximum(first**2 - along**2, 0))

        swing = _arc(_unit(elbow - shoulder), _unit(new_elbow))
        forearm = _turned(inverse(swing), way * far - new_elbow)  # as it must lie before the swing
        turns = _arc_in(above, elbow - shoulder, new_elbow), _arc_in(upper, hand - elbow, forearm)
        self._apply(world, joints, np.stack(turns))

    def _look(self, world: World, block: Block) -> None:
        rows, joints = np.arange(len(block)), block.read(ENTITY)[None].copy()
        own, (target, weight) = self._world(joints[0]), self._targets(block, LookAt, rows)
        facing = np.einsum("ijn,nj->in", own[:, :3], block.read(LookAt.axis))
        turn = _arc_in(self._world(self._parents(joints[0])), facing, target - own[:, 3])
        widest = np.radians(block.read(LookAt.max_angle))
        half = np.minimum(np.arctan2(_length(turn[:3]), turn[3]), widest / 2)
        turn = np.vstack([_unit(turn[:3]) * np.sin(half * weight), np.cos(half * weight)])
        self._apply(world, joints, turn[None])

    def _targets(self, block: Block, kind: Any, rows: Array) -> tuple[Array, Array]:
        """In the world, and the weights. One whose entity is gone has no weight."""
        entities = block.read(kind.entity)[rows]
        spaces, is_there = self._world(entities), (entities == 0) | (self._rows.find(entities) >= 0)
        points = np.einsum("ijn,nj->in", spaces[:, :3], block.read(kind.target)[rows]) + spaces[:, 3]
        return points, block.read(kind.weight)[rows] * is_there

    def _undo(self) -> Array:
        """Turns back the joints that nothing else has turned since. Gives all that were constrained."""
        blocks = self._storage.blocks(Transform, Constrained)
        for block in blocks:
            rotations = block.read(Transform.rotation)
            if (is_ours := (np.abs(rotations - block.read(Constrained.after)) < 1e-6).all(axis=1)).any():
                rotations[is_ours] = block.read(Constrained.before)[is_ours]
                block.mark_written(Transform.rotation, is_ours.nonzero())
        return joined(blocks, ENTITY)

    def _apply(self, world: World, joints: Array, turns: Array) -> None:
        """`joints` is (joints, count), and `turns` is (joints, 4, count)."""
        before = world.gather(joints := joints.ravel(), Transform.rotation)
        self._turned.append((joints, before))
        world.scatter(joints, Transform.rotation, unit(composed(np.hstack(list(turns)), before.T)).T)

    def _parents(self, entities: Array) -> Array:
        """0 where there is none, or it has no Transform."""
        parents = np.zeros(len(entities), np.int64)
        for block, rows, here in self._rows.split(self._rows.find(entities)):
            parents[here] = block.read(PARENT)[rows] if block.linked else 0
        return np.where(self._rows.find(parents) >= 0, parents, 0)

    def _world(self, entities: Array) -> Array:
        """(3, 4, count). For no entity it is the world's own."""
        matrices = np.repeat(np.eye(4)[None, :3], len(entities), axis=0)
        for block, rows, here in self._rows.split(self._rows.find(entities)):
            matrices[here] = self._matrices.exactly(block)[rows]
        return matrices.transpose(1, 2, 0)


def _length(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=0)))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(_length(vectors), 1e-20))


def _across(vectors: Array, way: Array) -> Array:
    return np.asarray(vectors - way * (vectors * way).sum(axis=0))


def _any_across(way: Array) -> Array:
    return _unit(_across(np.where(np.abs(way[2]) < 0.9, [[0], [0], [1]], [[0], [1], [0]]), way))


def _arc(start: Array, end: Array) -> Array:
    """The shortest turns from some unit vectors to others. With a vector of no length there is no turn."""
    cosine = (start * end).sum(axis=0)
    axis = np.where(cosine < -1 + 1e-9, _any_across(start), np.cross(start, end, axis=0))
    return unit(np.vstack([axis, 1 + cosine]))


def _arc_in(spaces: Array, start: Array, end: Array) -> Array:
    """The same for directions in the world, as a turn in these spaces, which may be scaled or mirrored."""
    a, b, c = spaces[:, 0], spaces[:, 1], spaces[:, 2]
    undo = np.stack([np.cross(b, c, axis=0), np.cross(c, a, axis=0), np.cross(a, b, axis=0)])
    return _arc(*(_unit((undo * each).sum(axis=1)) for each in (start, end)))


def _turned(turns: Array, vectors: Array) -> Array:
    twice = 2 * np.cross(turns[:3], vectors, axis=0)
    return np.asarray(vectors + turns[3] * twice + np.cross(turns[:3], twice, axis=0))
