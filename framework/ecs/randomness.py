"""A world's random numbers."""

import functools
import random
from typing import Any

import numpy as np

from vitrail.framework.reflection.registry import register_type


@register_type(role="runtime")
class RandomGenerators:
    """A resource. numpy's generators are slow to import, so a game with no luck never loads them."""

    def __init__(self, seed: int | None) -> None:
        self._seed = random.SystemRandom().getrandbits(63) if seed is None else seed

    @functools.cached_property
    def generator(self) -> "np.random.Generator":
        return np.random.default_rng(np.random.SeedSequence(self._seed, n_children_spawned=1))

    def for_effects(self) -> "np.random.Generator":
        """A stream apart, so that a shower of sparks does not change the game's own luck."""
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=(0,)))

    def __getstate__(self) -> Any:
        return self.generator

    def __setstate__(self, generator: Any) -> None:
        self.generator = generator
