"""Moves every particle. Those of one kind share a pool, whichever emitter they came from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.components.particles import MAX_PARTICLES, Emitter, Particles
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.world import World
from vitrail.framework.math.matrices import Floats, compose
from vitrail.framework.math.quat import Quat
from vitrail.systems.transforms import WorldMatrices


class Pool:
    def __init__(self, kind: Particles) -> None:
        self.kind, self.count, self.version = kind, 0, 0
        # A row for each of: position (3), velocity (3), the share of its life gone, and that share a second.
        self._state = np.empty((8, 0), np.float32)

    @property
    def state(self) -> Floats:
        return self._state[:, : self.count]

    def advance(self, dt: float) -> None:
        state = self.state
        state[6] += state[7] * np.float32(dt)
        (dead,) = np.nonzero(state[6] >= 1)
        if len(dead):  # the last ones alive fill the holes
            self.count -= len(dead)
            holes = dead[dead < self.count]
            state[:, holes] = state[:, self.count + np.flatnonzero(state[6, self.count :] < 1)]
        self._fly(self.state, np.float32(dt))
        self.version += 1

    def add(self, matrices: Floats, random: np.random.Generator, over: float) -> None:
        """One for each (3, 4) matrix, born at random moments in the last `over` seconds."""
        kind, matrices = self.kind, matrices[: self.kind.limit - self.count]
        count, draw = len(matrices), random.random((9, len(matrices)), np.float32)
        if self.count + count > self._state.shape[1]:
            self._state = np.hstack([self.state, np.empty((8, count + self.count // 2), np.float32)])
        born = self._state[:, self.count : self.count + count]
        ahead = compose((0, 0, 0), Quat.looking(kind.direction), (1, 1, -1))[:3, :3]
        ways = _through(matrices, ahead @ _directions(draw[0], draw[1], kind.spread))
        places = _places(kind.shape, draw[2:5]) * np.array(kind.extent)[:, None]
        lengths = np.maximum(np.sqrt((ways**2).sum(axis=0)), 1e-12)
        born[:3] = _through(matrices, places) + matrices[:, :, 3].T
        born[3:6] = ways * (np.interp(draw[5], (0, 1), kind.speed) / lengths)
        born[7] = 1 / np.interp(draw[6], (0, 1), kind.lifetime)
        born[6] = np.minimum(born[7] * draw[7] * over, 0.999)
        self._fly(born, draw[7] * np.float32(over))
        self.count, self.version = self.count + count, self.version + 1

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


class ParticleSystem:
    def __init__(self, world: World) -> None:
        self.pools: dict[Particles, Pool] = {}
        self._matrices = WorldMatrices(world._storage)
        self._random = world.random.spawn(1)[0]  # so that an effect does not change the game's own luck
        self._bursts: list[tuple[Particles, Floats]] = []
        self._switches = 0
        world._storage.services["particles"] = self

    def __call__(self, world: World, dt: float) -> None:
        if self._switches != world.states._switches:
            self._switches, self.pools = world.states._switches, {}
        for pool in self.pools.values() if dt else ():
            pool.advance(dt)
        bursts, self._bursts = self._bursts, []
        for kind, matrices in bursts:
            self._pool(kind).add(matrices, self._random, 0)
        blocks = world._storage.blocks(Transform, Emitter)
        self._matrices.forget_removed()
        for block in blocks:
            owed, kinds = block.read(Emitter._owed), block.read(Emitter.particles)
            at_once = owed >= 1
            owed += block.read(Emitter.rate) * dt
            counts = (owed + 1e-6).astype(np.intp)
            owed -= counts
            (rows,) = np.nonzero(counts)
            codes = identities(kinds)[rows] + at_once[rows]  # an object's address is even
            for first in np.sort(np.unique(codes, return_index=True)[1]):
                own, pool = rows[codes == codes[first]], self._pool(kinds[rows[first]])
                room = np.diff(np.minimum(np.cumsum(counts[own]), pool.kind.limit), prepend=0)
                matrices = self._matrices.of([block])[0].matrices.take(np.repeat(own, room), axis=0)
                pool.add(matrices, self._random, 0 if at_once[own[0]] else dt)
        self.pools = {kind: pool for kind, pool in self.pools.items() if pool.count}

    def _pool(self, kind: Particles) -> Pool:
        return self.pools.get(kind) or self.pools.setdefault(kind, Pool(kind))


def burst(world: World, particles: Particles, position: ArrayLike, count: int = 1) -> None:
    """Give off particles at a point, or at each of an array of points, with no entity."""
    points = checks.points("position", position)
    limit = checks.instance("particles", particles, Particles).limit
    count = checks.integer("count", count, 0, MAX_PARTICLES)
    points = np.repeat(points[: limit // max(count, 1) + 1], min(count, limit), axis=0)
    matrices = np.tile(np.eye(3, 4, dtype=np.float32), (len(points), 1, 1))
    matrices[:, :, 3] = points
    world._storage.services["particles"]._bursts.append((particles, matrices))
