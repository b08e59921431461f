"""Particles, from emitters and from bursts."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from vitrail import Emitter, Particles, VitrailError, World
from vitrail.components.particles import MAX_PARTICLES, Bursts
from vitrail.extend import Extraction, Transient, add_renderables, checks

if TYPE_CHECKING:
    from vitrail import App


class _Installed(Transient):
    """A resource, without which nothing would ever move the particles of a burst."""


def install(app: "App") -> None:
    app.world.resources.add(_Installed())
    app.add_system(move_particles, "last", after="game", needs=(Emitter, Bursts), name="particles")
    add_renderables(app, _batches, needs=Bursts)


def move_particles(world: World, dt: float) -> None:
    from vitrail.systems.particles.pools import ParticlePools

    (world.resources.get(ParticlePools) or world.resources.add(ParticlePools(world))).advance(world, dt)


def _batches(world: World, extraction: Extraction) -> Any:
    from vitrail.systems.particles.drawing import particle_batches

    return particle_batches(world, extraction)


def burst(world: World, particles: Particles, position: ArrayLike, count: int = 1) -> None:
    """Give off particles at a point, or at each of an array of points, with no entity."""
    if _Installed not in world.resources:
        raise VitrailError("burst() needs the particles of an App. Use app.world, and do not leave them out.")
    points = checks.points("position", position)
    limit = checks.instance("particles", particles, Particles).limit
    count = checks.integer("count", count, 0, MAX_PARTICLES)
    points = np.repeat(points[: limit // max(count, 1) + 1], min(count, limit), axis=0)
    matrices = np.tile(np.eye(3, 4, dtype=np.float32), (len(points), 1, 1))
    matrices[:, :, 3] = points
    (world.resources.get(Bursts) or world.resources.add(Bursts())).append((particles, matrices))
