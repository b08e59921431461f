"""Each pool of particles as a chunk, so that it is culled and drawn as meshes are."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from vitrail.components.particles import Particles
from vitrail.framework.ecs.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.atlas import whole_atlas
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.particles.pools import ParticlePools, Pool
from vitrail.systems.render.billboards import (
    BILLBOARD,
    billboard_chunk,
    billboard_look,
    billboard_reach,
)
from vitrail.systems.render.chunks import Chunk, Layers
from vitrail.systems.render.looks import Looks
from vitrail.systems.transforms import Poses

_STEPS = np.linspace(0, 1, 256)  # of a particle's life
_PARTICLE_MATRIX = np.eye(12, dtype=np.float32)[[3, 7, 11, 0]]  # from x, y, z and size
_PARTICLE_MATRIX[3, [5, 10]] = 1


def chunks(world: World, cache: FrameCache) -> Iterator[Chunk]:
    pools = world.resources[ParticlePools].pools.values() if ParticlePools in world.resources else ()
    for pool in pools:
        look = cache.get((pool, "look"), functools.partial(_particle_look, pool.kind))
        yield cache.get(pool.version, functools.partial(_particles, pool, *look))


@functools.lru_cache(maxsize=32)
def _facing(count: int) -> Floats:
    return frozen(np.tile(np.array([0, 0, 0, BILLBOARD], np.float32), (count, 1)))


def _particles(pool: Pool, looks: Looks, colors: Floats, sizes: Floats, reach: float) -> Chunk:
    state, kind = pool.state, pool.kind
    steps = (state[6] * np.float32(len(_STEPS))).astype(np.intp)
    fields = np.vstack([state[:3], sizes.take(steps, mode="clip")])
    poses = Poses(frozen((fields.T @ _PARTICLE_MATRIX).reshape(-1, 3, 4)), fields[:3], fields[3], None)
    shown = Layers(np.array([1 << kind.layer], np.uint32), 1 << kind.layer, complete=True)
    tints = frozen(colors.take(steps, axis=0, mode="clip"))
    # Light adds up the same in any order, so such particles need no sorting among themselves.
    return billboard_chunk(
        looks,
        poses,
        tints,
        shown,
        reach,
        inputs=_facing(2 ** pool.count.bit_length()),
        as_one=kind.alpha == "add",
    )


@functools.cache
def _soft_dot() -> Texture:
    steps = np.linspace(-1, 1, 32)
    return Texture(
        np.dstack([np.ones((32, 32)), (1 - np.add.outer(steps**2, steps**2)).clip(0) ** 2]), name="dot"
    )


def _particle_look(kind: Particles) -> tuple[Looks, Floats, Floats, float]:
    def over_life(stops: Any) -> Floats:
        return np.array(np.interp(_STEPS, np.linspace(0, 1, len(stops)), stops), np.float32)

    atlas = whole_atlas(kind.texture or _soft_dot())
    colors = np.column_stack([over_life(channel) for channel in zip(*kind.colors, strict=True)])
    return (
        Looks([billboard_look(atlas, alpha=kind.alpha)], None),
        colors,
        over_life(kind.sizes),
        billboard_reach(atlas),
    )
