"""Each pool of particles as renderables, so that it is culled and drawn as meshes are."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from vitrail.components.particles import Particles
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.atlas import whole_atlas
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.particles.pools import ParticlePools, Pool
from vitrail.systems.render.extract.batch_keys import BatchKeys
from vitrail.systems.render.extract.billboards import (
    BILLBOARD,
    billboard_key,
    billboard_reach,
    billboards,
)
from vitrail.systems.render.extract.renderables import Layers, Renderables
from vitrail.systems.transforms import Poses

_STEPS = np.linspace(0, 1, 256)  # of a particle's life
_PARTICLE_MATRIX = np.eye(12, dtype=np.float32)[[3, 7, 11, 0]]  # from x, y, z and size
_PARTICLE_MATRIX[3, [5, 10]] = 1


def extract(world: World, cache: FrameCache) -> Iterator[Renderables]:
    pools = world.resources[ParticlePools].pools.values() if ParticlePools in world.resources else ()
    for pool in pools:
        style = cache.get((pool, "style"), functools.partial(_style, pool.kind))
        yield cache.get(pool.version, functools.partial(_particles, pool, *style))


@functools.lru_cache(maxsize=32)
def _facing(count: int) -> Floats:
    return frozen(np.tile(np.array([0, 0, 0, BILLBOARD], np.float32), (count, 1)))


def _particles(pool: Pool, keys: BatchKeys, colors: Floats, sizes: Floats, reach: float) -> Renderables:
    state, kind = pool.state, pool.kind
    steps = (state[6] * np.float32(len(_STEPS))).astype(np.intp)
    fields = np.vstack([state[:3], sizes.take(steps, mode="clip")])
    poses = Poses(Matrices((fields.T @ _PARTICLE_MATRIX).reshape(-1, 3, 4)), fields[:3], fields[3], None)
    shown = Layers(np.array([1 << kind.layer], np.uint32), 1 << kind.layer, complete=True)
    tints = frozen(colors.take(steps, axis=0, mode="clip"))
    # Light adds up the same in any order, so such particles need no sorting among themselves.
    return billboards(
        keys,
        poses,
        tints,
        shown,
        reach,
        inputs=_facing(1 << (pool.count - 1).bit_length()),
        as_one=kind.alpha == "add",
        owners=pool.emitters,
    )


@functools.cache
def _soft_dot() -> Texture:
    steps = np.linspace(-1, 1, 32)
    return Texture(
        np.dstack([np.ones((32, 32)), (1 - np.add.outer(steps**2, steps**2)).clip(0) ** 2]), name="dot"
    )


def _style(kind: Particles) -> tuple[BatchKeys, Floats, Floats, float]:
    def over_life(stops: Any) -> Floats:
        return np.array(np.interp(_STEPS, np.linspace(0, 1, len(stops)), stops), np.float32)

    atlas = whole_atlas(kind.texture or _soft_dot())
    colors = np.column_stack([over_life(channel) for channel in zip(*kind.colors, strict=True)])
    return (
        BatchKeys([billboard_key(atlas, alpha=kind.alpha)], None),
        colors,
        over_life(kind.sizes),
        billboard_reach(atlas),
    )
