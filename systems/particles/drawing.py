"""Each pool of particles as a batch of sprites."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from vitrail import Particles, Texture, World
from vitrail.extend import Extraction, SpriteBatch
from vitrail.systems.particles.pools import Floats, ParticlePools, Pool

_STEPS = np.linspace(0, 1, 256)  # of a particle's life


def particle_batches(world: World, extraction: Extraction) -> Iterator[SpriteBatch]:
    for pool in world.resources[ParticlePools].pools.values() if ParticlePools in world.resources else ():
        style = extraction.cached(pool, None, _style, pool.kind)
        yield extraction.cached((pool, "rows"), pool.version, _filled, pool, *style)


def _filled(pool: Pool, batch: SpriteBatch, colors: Floats, sizes: Floats) -> SpriteBatch:
    steps = ((state := pool.state)[6] * np.float32(len(_STEPS))).astype(np.intp)
    colors, sizes = colors.take(steps, axis=0, mode="clip"), sizes.take(steps, mode="clip")
    return batch.set(position=state[:3].T, scale=sizes, color=colors, entity=pool.emitters)


def _style(kind: Particles) -> tuple[SpriteBatch, Floats, Floats]:
    def over_life(stops: Any) -> Floats:
        return np.array(np.interp(_STEPS, np.linspace(0, 1, len(stops)), stops), np.float32)

    # Light adds up the same in any order, so such particles need no sorting among themselves.
    batch = SpriteBatch(pickable=False, sort=kind.alpha != "add", alpha=kind.alpha)
    batch.set(atlas=kind.texture or _soft_dot(), billboard=True, layer=kind.layer)
    return batch, np.column_stack([*map(over_life, zip(*kind.colors, strict=True))]), over_life(kind.sizes)


@functools.cache
def _soft_dot() -> Texture:
    steps = np.linspace(-1, 1, 32)
    alpha = (1 - np.add.outer(steps**2, steps**2)).clip(0) ** 2
    return Texture(np.dstack([np.ones((32, 32)), alpha]), name="dot")
