"""Keeps slow things moving at their true speeds far from the origin.

Positions are in single precision, which at 10 km has steps of a millimetre. A slow thing's move is rounded
the same way in every fixed step, so it goes too fast, too slow or nowhere. Out there, what each rounding
drops is kept as a remainder, and added to the next move. Unlike a shifting origin, that serves players who
are far apart, and nothing else has to know of it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.backend import Bodies
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.body_table import DYNAMIC
from vitrail.systems.physics.placement import Placement

FAR = 512.0  # metres along an axis. Nearer, rounding changes a speed by under 4 mm a second
# rapier moves a body in four substeps, each at the velocity that it ends with. Under a steady force, the
# whole move is then at this blend of the step's first and last velocities.
_LAST_SHARE = 5 / 8
_ROUNDINGS = 3  # the most steps of precision that those four, and finding the centre of mass, can lose
_AT_REST = 0.004  # metres a second. Slower is a resting body's tremble, which must not keep it awake


def far_velocities(bodies: Bodies, placement: Placement) -> dict[int, list[float]]:
    """Of the far bodies that are moving, by their rows, as a step begins."""
    if not len(rows := placement.moving) or np.abs((poses := placement.current[rows])[:, :3]).max() < FAR:
        return {}
    rows = rows[_are_far(poses) & (placement.table.kinds[rows] == DYNAMIC)]
    motions = bodies.motions(placement.table.entities[rows].tolist())
    return dict(zip(rows.tolist(), motions[:, :3].tolist(), strict=True))


def mend_far_poses(
    bodies: Bodies, placement: Placement, rows: NDArray[np.intp], poses: Floats, first: dict[int, list[float]]
) -> None:
    """`poses` are where the step left these rows. It mends both those and the backend's own."""
    if np.abs(poses[:, :3]).max() < FAR:
        return
    is_far = _are_far(poses)
    rows, found = rows[is_far], poses[is_far]
    before, entities = placement.current[rows], placement.table.entities[rows]
    last, centres = np.hsplit(bodies.motions(entities.tolist()), 2)
    by = _true_moves(before, found, np.array([*map(first.get, rows.tolist(), last.tolist())]), last, centres)
    positions, placement.remainders[rows] = moved(before[:, :3], placement.remainders[rows], by)
    poses[is_far, :3], differs = positions, (positions != found[:, :3]).any(axis=1)
    bodies.nudge(entities[differs].tolist(), positions[differs])


def _are_far(poses: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.abs(poses[:, :3]).max(axis=1) >= FAR)


def nearby_origin(position: Floats) -> Vec3:
    """A round place within FAR of a position. Subtracting it from what is near loses nothing."""
    return Vec3(*[round(each / (2 * FAR)) * 2 * FAR for each in position.tolist()])


def moved(positions: Floats, remainders: Floats, by: Any) -> tuple[Floats, Floats]:
    """The new positions and remainders."""
    exact = positions.astype(float) + remainders + by
    rounded = exact.astype(np.float32)
    return rounded, np.where(np.abs(rounded) >= FAR, exact - rounded, 0).astype(np.float32)


def _true_moves(before: Floats, after: Floats, first: Any, last: Any, centres: Any) -> NDArray[np.float64]:
    """How far bodies went between two poses, from their velocities and their own centres of mass.

    Where that differs from what rapier did by more than rounding can, a contact or a joint is the cause,
    and rapier is right.
    """
    velocity = first + (last - first) * _LAST_SHARE
    expected = velocity * FIXED_DT + _turned(before[:, 3:7], centres) - _turned(after[:, 3:7], centres)
    found = after[:, :3].astype(float) - before[:, :3]
    is_rounded = np.abs(found - expected) <= _ROUNDINGS * np.spacing(np.abs(after[:, :3]))
    is_moving = np.linalg.norm(expected, axis=1, keepdims=True) > _AT_REST * FIXED_DT
    return np.asarray(np.where(is_rounded & is_moving & (np.abs(after[:, :3]) >= FAR), expected, found))


def _turned(turns: Floats, vectors: Any) -> Any:
    across = 2 * np.cross(turns[:, :3], vectors)
    return vectors + turns[:, 3:] * across + np.cross(turns[:, :3], across)
