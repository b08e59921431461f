"""Clips that are mixed by where a point lies among their places."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError

Place: TypeAlias = float | tuple[float, float]
Places: TypeAlias = tuple[tuple[str, tuple[float, ...]], ...]


def place_of(name: str, value: Any) -> tuple[float, ...]:
    return checks.numbers(name, value, 2) if hasattr(value, "__len__") else (checks.number(name, value), 0.0)


def places_of(given: Mapping[str, Place]) -> Places:
    if not isinstance(given, Mapping) or not given:
        checks.refuse("The clips to blend", 'a dictionary such as {"walk": 1.5, "run": 5}', given)
    places = tuple((name, place_of(f"The place of {name!r}", each)) for name, each in given.items())
    if len({place for _, place in places}) < len(places):
        raise ArgumentError(f"The clips of a blend need different places, not {dict(given)}.")
    return places


@dataclass(frozen=True, eq=False)
class Blend:
    """Its time is the share of a cycle, which all its clips go through together. That keeps feet in step."""

    places: Places
    clips: tuple[int, ...]  # their numbers
    duration: float = 1.0

    @property
    def name(self) -> str:
        return " | ".join(name for name, _ in self.places)

    def weights(self, at: NDArray[Any]) -> NDArray[np.float32]:
        """(clips, characters), from (2, characters). They sum to 1, and at a clip's own place only it counts.

        These are Johansen's gradient bands, which along one axis are plain interpolation between neighbours.
        """
        places = np.array([place for _, place in self.places])
        to_others = places[None] - places[:, None]
        to_others /= np.maximum((to_others**2).sum(axis=2, keepdims=True), 1e-30)
        bands = (1 - to_others @ (at[None] - places[:, :, None])).min(axis=1).clip(0, 1) + 1e-30
        return np.asarray(bands / bands.sum(axis=0), np.float32)
