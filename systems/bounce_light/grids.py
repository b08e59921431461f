"""Where the probes are: one grid for a room, or for a large level several that follow the camera."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vitrail.framework.math.matrices import Array

MAX_PROBES = 6144
MAX_GRIDS = 8  # as in render/shaders/probes.glsl
_USUAL_PROBES = 1000  # for a space that is small enough to have them closer than the next
_USUAL_SPACING = 1.0  # metres
_MAX_CASCADES, _CASCADE_RATIO = 4, 3.5
_ENDLESS = 1e9


class Volume(NamedTuple):
    low: tuple[float, ...]
    high: tuple[float, ...]
    spacing: float | None = None
    is_endless: bool = False  # what lies outside it is lit as its rim is, and not by the open sky

    @property
    def size(self) -> Array:
        return np.subtract(self.high, self.low)

    def nodes(self, spacing: float) -> Array:
        """How many span it on each axis, with a layer outside it on every side."""
        return np.asarray(np.ceil(np.minimum(self.size / spacing, 1e5) + 0.3), np.int64) + 1

    def spacing_for(self, probes: int) -> float:
        """The finest that needs no more than so many."""
        spacing = max(float(self.size.max()), 1e-6) / probes
        while self.nodes(spacing).prod() > probes:
            spacing *= 1.02
        return spacing


@dataclass(eq=False)
class ProbeGrid:
    """A window onto the nodes that span a volume. As it slides, the slots that it leaves serve new nodes."""

    volume: Volume
    spacing: float
    shape: Array
    first_slot: int = 0
    start: Array | None = None  # the window's first node

    @property
    def count(self) -> int:
        return int(self.shape.prod())

    @property
    def origin(self) -> Array:
        """Where the node (0, 0, 0) is."""
        middle = np.add(self.volume.low, self.volume.high) / 2
        return np.asarray(middle - (self.volume.nodes(self.spacing) - 1) * self.spacing / 2)

    def follow(self, eye: Array) -> bool:
        """Whether it slid. It lets the eye stray a little, so that pacing to and fro costs nothing."""
        most = self.volume.nodes(self.spacing) - self.shape
        wanted = ((eye - self.origin) / self.spacing - (self.shape - 1) / 2).clip(0, most)
        before, start = self.start, wanted.round().astype(np.int64)
        self.start = start if before is None else np.where(np.abs(wanted - before) > 0.95, start, before)
        return before is None or bool((self.start != before).any())

    def positions(self) -> Array:
        """Of the node that each of its slots serves."""
        assert self.start is not None
        wrapped = np.indices(self.shape[::-1].tolist()).reshape(3, -1)[::-1].T
        nodes: Array = self.start + (wrapped - self.start) % self.shape
        return self.origin + nodes * self.spacing

    def uniforms(self) -> list[list[float]]:
        """As `Grid` in render/shaders/probes.glsl. The last two are where its share falls to nothing."""
        assert self.start is not None
        most, rim = self.volume.nodes(self.spacing) - self.shape, _ENDLESS if self.volume.is_endless else 1.5
        return [
            [*(self.origin + self.start * self.spacing), self.spacing],
            [*self.shape, self.first_slot],
            [*(self.start % self.shape), 0],
            [*np.where(self.start > 0, 0, -rim), 0],
            [*(self.shape - 1 + np.where(self.start < most, 0, rim)), 0],
        ]


def plan_grids(volumes: Sequence[Volume]) -> list[ProbeGrid]:
    """Finest first."""
    share, most = MAX_PROBES // len(volumes), min(MAX_GRIDS // len(volumes), _MAX_CASCADES)
    grids = [grid for each in volumes for grid in _cascades(each, share, most)]
    grids.sort(key=lambda each: each.spacing)
    for before, grid in pairwise(grids):
        grid.first_slot = before.first_slot + before.count
    return grids


def _cascades(volume: Volume, probes: int, most: int) -> list[ProbeGrid]:
    finest = volume.spacing or min(volume.spacing_for(min(_USUAL_PROBES, probes)), _USUAL_SPACING)
    if volume.nodes(finest).prod() <= probes or most == 1:
        spacing = finest if volume.nodes(finest).prod() <= probes else volume.spacing_for(probes)
        return [ProbeGrid(volume, spacing, volume.nodes(spacing))]
    for count in range(2, most + 1):
        ratio = (volume.spacing_for(probes // count) / finest) ** (1 / (count - 1))
        if ratio <= _CASCADE_RATIO:
            break
    grids = []
    for level in range(count):
        spacing = finest * ratio**level * (1.0001 if level == count - 1 else 1)
        nodes, side = volume.nodes(spacing), math.floor((probes // count) ** (1 / 3))
        while side < nodes.max() and np.minimum(nodes, side + 1).prod() <= probes // count:
            side += 1
        grids.append(ProbeGrid(volume, spacing, np.minimum(nodes, side)))
    return grids
