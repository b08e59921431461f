"""Tells a teleport from a move, when the game sets a Transform."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.math.matrices import Floats

# The most that something can be moved in one fixed step, beyond its own speed, and still be travelling.
TELEPORT_DISTANCE, TELEPORT_ANGLE = 1.0, math.radians(45)


@dataclass
class Moves:
    """The entities that the game has moved or changed since the last fixed step."""

    teleported: set[int] = field(default_factory=set)
    between_steps: set[int] = field(default_factory=set)  # set outside the stage "fixed"
    driven: list[int] = field(default_factory=list)  # kinematic bodies that were moved within that stage
    fresh: set[int] = field(default_factory=set)  # colliders that have appeared or changed


def distances_and_angles(before: Floats, now: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Between two arrays of poses, in metres and radians."""
    first, second = (each[:, 3:7].astype(float) for each in (before, now))
    lengths = np.maximum(np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1), 1e-30)
    cosines = np.minimum(np.abs((first * second).sum(axis=1)) / lengths, 1)
    return np.linalg.norm(now[:, :3].astype(float) - before[:, :3], axis=1), 2 * np.arccos(cosines)
