"""Moves every particle. Those of one kind share a pool, whichever emitter they came from."""

from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Emitter, Particles, Transform, World, register_type
from vitrail.components.particles import OWED, Bursts, cone_axes
from vitrail.extend import Block, blocks, effects_random, group_rows, world_matrices

Floats = NDArray[np.float32]


class Pool:
    def __init__(self, kind: Particles) -> None:
        self.kind, self.count, self._axes = kind, 0, cone_axes(kind)
        self.version = object()  # new at each change: a count could repeat after a checkpoint is restored
        # A row for each of: position (3), velocity (3), the share of its life gone, and that share a second.
        self._state = np.empty((8, 0), np.float32)
        self._emitters = np.empty(0, np.int64)  # the entity that each came from, or 0

    @property
    def state(self) -> Floats:
        return self._state[:, : self.count]

    @property
    def emitters(self) -> NDArray[np.int64]:
        return self._emitters[: self.count]

    def advance(self, dt: float) -> None:
        state = self.state
        state[6] += state[7] * np.float32(dt)
        (dead,) = np.nonzero(state[6] >= 1)
        if len(dead):  # the last ones alive fill the holes
            self.count -= len(dead)
            holes = dead[dead < self.count]
            fillers = self.count + np.flatnonzero(state[6, self.count :] < 1)
            state[:, holes], self._emitters[holes] = state[:, fillers], self._emitters[fillers]
        self._fly(self.state, np.float32(dt))
        self.version = object()

    def add(
        self, matrices: Floats, random: np.random.Generator, over: float, emitters: NDArray[np.int64]
    ) -> None:
        """One for each (3, 4) matrix, born at random moments in the last `over` seconds."""
        kind, matrices = self.kind, matrices[: self.kind.limit - self.count]
        count, draw = len(matrices), random.random((9, len(matrices)), np.float32)
        if self.count + count > self._state.shape[1]:
            self._state = np.hstack([self.state, np.empty((8, count + self.count // 2), np.float32)])
            self._emitters = np.hstack([self.emitters, np.empty(count + self.count // 2, np.int64)])
        self._emitters[self.count : self.count + count] = emitters[:count]
        born = self._state[:, self.count : self.count + count]
        ways = _through(matrices, self._axes @ _directions(draw[0], draw[1], kind.spread))
        places = _places(kind.shape, draw[2:5]) * np.array(kind.extent)[:, None]
        lengths = np.maximum(np.sqrt((ways**2).sum(axis=0)), 1e-12)
        born[:3] = _through(matrices, places) + matrices[:, :, 3].T
        born[3:6] = ways * (np.interp(draw[5], (0, 1), kind.speed) / lengths)
        born[7] = 1 / np.interp(draw[6], (0, 1), kind.lifetime)
        born[6] = np.minimum(born[7] * draw[7] * over, 0.999)
        self._fly(born, draw[7] * np.float32(over))
        self.count, self.version = self.count + count, object()

    def _fly(self, state: Floats, dt: Any) -> None:
        kind = self.kind
        if kind.drag:
            state[3:6] *= np.exp(-kind.drag * dt)
        state[:3] += state[3:6] * dt
        for axis, pull in enumerate(kind.gravity):
            if pull:
                state[axis] += pull * dt * dt / 2
                state[3 + axis] += pull * dt


def _directions(first: Floats, second: Floats, degrees: float) -> NDArray[Any]:
    """Even over a cap around +Z."""
    z = 1 - first * np.float32(1 - np.cos(np.radians(degrees)))
    across, angle = np.sqrt(np.maximum(1 - z * z, 0)), second * np.float32(2 * np.pi)
    return np.array([across * np.cos(angle), across * np.sin(angle), z])


def _places(shape: str, draw: Floats) -> NDArray[Any]:
    """Even through a shape one unit across."""
    if shape == "box":
        return draw - 0.5
    if shape == "sphere":
        return np.asarray(_directions(draw[0], draw[1], 180) * np.cbrt(draw[2]) / 2)
    return np.asarray(_directions(draw[0] * 0 + 1, draw[1], 90)[[0, 2, 1]] * np.sqrt(draw[2]) / 2)


def _through(matrices: Floats, vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.einsum("nij,jn->in", matrices[:, :, :3], vectors.astype(np.float32)))


@register_type(role="runtime")
class ParticlePools:
    def __init__(self, world: World) -> None:
        self.pools: dict[Particles, Pool] = {}
        self._random, self._switches = effects_random(world), 0

    def _digest_(self) -> list[Any]:
        return [pool.state for pool in self.pools.values()]

    def advance(self, world: World, dt: float) -> None:
        if self._switches != world.states.switches:
            self._switches, self.pools = world.states.switches, {}
        for pool in self.pools.values() if dt else ():
            pool.advance(dt)
        bursts = world.resources.get(Bursts) or ()
        world.resources.add(Bursts())
        for kind, matrices in bursts:
            self._pool(kind).add(matrices, self._random, 0, np.zeros(len(matrices), np.int64))
        for block in blocks(world, Transform, Emitter):
            self._emit(world, block, dt)
        for kind in [kind for kind, pool in self.pools.items() if not pool.count]:
            del self.pools[kind]
        if not self.pools:
            world.resources.remove(Bursts)

    def _emit(self, world: World, block: Block, dt: float) -> None:
        owed, kinds = block.read(OWED), block.read(Emitter.particles)
        is_burst = owed >= 1
        owed += block.read(Emitter.rate) * dt
        counts = (owed + 1e-6).astype(np.intp)
        owed -= counts
        block.mark_written(OWED)
        (rows,) = np.nonzero(counts)
        if len(rows):
            # Emitters go together if they have the same Particles, and all are bursting or none is: a
            # burst starts at one moment, and a stream is spread over the frame.
            parts, matrices = (rows[is_burst[rows]], rows[~is_burst[rows]]), world_matrices(world, block)
            groups = [part[each] for part in parts for each in group_rows(kinds[part])]
            for own in sorted(groups, key=itemgetter(0)):
                pool = self._pool(kinds[own[0]])
                room = np.diff(np.minimum(np.cumsum(counts[own]), pool.kind.limit), prepend=0)
                sources, over = np.repeat(own, room), 0 if is_burst[own[0]] else dt
                pool.add(matrices.take(sources, axis=0), self._random, over, block.entities[sources])

    def _pool(self, kind: Particles) -> Pool:
        return self.pools.get(kind) or self.pools.setdefault(kind, Pool(kind))
