"""Particles, from emitters and from bursts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.particles import MAX_PARTICLES, Bursts, Emitter, Particles
from vitrail.framework import checks
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.systems.render.extract.scene import Scene


def install(app: BaseApp) -> None:
    app.add_system(move_particles, "last", after="game", needs=(Emitter, Bursts), name="particles")
    app.world.resources[Scene].extractors[Bursts] = _extract


def move_particles(world: World, dt: float) -> None:
    from vitrail.systems.particles.pools import ParticlePools

    resource_or_new(world.resources, ParticlePools, world).advance(world, dt)


def _extract(world: World, scene: Any) -> Any:
    from vitrail.systems.particles.drawing import extract

    return extract(world, scene.cache)


def burst(world: World, particles: Particles, position: ArrayLike, count: int = 1) -> None:
    """Give off particles at a point, or at each of an array of points, with no entity."""
    world.resources[Scene]  # which raises for a World with no App, where they would never move
    points = checks.points("position", position)
    limit = checks.instance("particles", particles, Particles).limit
    count = checks.integer("count", count, 0, MAX_PARTICLES)
    points = np.repeat(points[: limit // max(count, 1) + 1], min(count, limit), axis=0)
    matrices = np.tile(np.eye(3, 4, dtype=np.float32), (len(points), 1, 1))
    matrices[:, :, 3] = points
    resource_or_new(world.resources, Bursts).append((particles, matrices))
