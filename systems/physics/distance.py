"""Keeps slow things moving at their true speeds far from the origin.

Positions are in single precision, which at 10 km has steps of a millimetre. A slow thing's move is rounded
the same way in every fixed step, so it goes too fast, too slow or nowhere. Out there, what each rounding
drops is kept as a remainder, and added to the next move.
"""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.errors import VitrailWarning
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.body_table import DYNAMIC, BodyTable
from vitrail.systems.physics.placement import Placement
from vitrail.systems.physics.rapier_world import RapierWorld

FAR = 512.0  # metres along an axis. Nearer, rounding changes a speed by under 4 mm a second
LIMIT = 16_384.0  # beyond this, positions are coarser than a millimetre
# rapier moves a body in four substeps, each at the velocity that it ends with. Under a steady force, the
# whole move is then at this blend of the step's first and last velocities.
_LAST_SHARE = 5 / 8
_ROUNDINGS = 3  # the most steps of precision that those four, and finding the centre of mass, can lose
_AT_REST = 0.004  # metres a second. Slower is a resting body's tremble, which must not keep it awake


@dataclass
class FarBodies:
    """`bodies` are rapier's, by the table's rows."""

    _velocities: dict[int, tuple[float, ...]] = field(default_factory=dict)  # by row, as the step began
    _has_passed_limit: bool = False

    def before_step(
        self, table: BodyTable, placement: Placement, bodies: Any, moving: NDArray[np.intp]
    ) -> None:
        self._velocities = {}
        if len(moving) and _is_any_far(poses := placement.current[moving]):
            rows = moving[_are_far(poses) & (table.kinds[moving] == DYNAMIC)]
            self._velocities = {row: bodies[row].linvel.to_tuple() for row in rows.tolist()}

    def correct(
        self,
        physics: RapierWorld,
        table: BodyTable,
        placement: Placement,
        bodies: Any,
        rows: NDArray[np.intp],
        poses: Floats,
    ) -> None:
        """`poses` are where the step left these rows. It mends both those and rapier's own."""
        if not _is_any_far(poses):
            return
        is_far = _are_far(poses)
        rows, found = rows[is_far], poses[is_far]
        before, last = placement.current[rows], [each.linvel.to_tuple() for each in bodies[rows]]
        first = list(map(self._velocities.get, rows.tolist(), last))
        centres = [each.local_center_of_mass.to_tuple() for each in bodies[rows]]
        by = _true_moves(before, found, np.array(first), np.array(last), np.array(centres))
        positions, placement.remainders[rows] = moved(before[:, :3], placement.remainders[rows], by)
        poses[is_far, :3], differs = positions, (positions != found[:, :3]).any(axis=1)
        for entity, position in zip(
            table.entities[rows[differs]].tolist(), positions[differs].tolist(), strict=True
        ):
            physics.correct(entity, position)

    def check_limit(self, table: BodyTable, placement: Placement, rows: NDArray[np.intp]) -> None:
        """What goes a metre a step, as after falling off the level, has no use for millimetres."""
        now = placement.current[rows, :3]
        if self._has_passed_limit or np.abs(now).max() <= LIMIT:
            return
        distances, travels = (
            np.abs(now).max(axis=1),
            np.linalg.norm(now - placement.previous[rows, :3], axis=1),
        )
        for number in np.flatnonzero((distances > LIMIT) & (travels <= 1))[:1].tolist():
            self._has_passed_limit = True
            warnings.warn(
                f"Entity {table.entities[rows[number]]} is {distances[number] / 1000:,.1f} km from the "
                f"origin, and physics is accurate only within {LIMIT // 1000:.0f} km. "
                "Build the level around the origin, or move everything back towards it.",
                VitrailWarning,
                stacklevel=2,
            )


def _is_any_far(poses: Floats) -> bool:
    return bool(np.abs(poses[:, :3]).max() >= FAR)


def _are_far(poses: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.abs(poses[:, :3]).max(axis=1) >= FAR)


def nearby_origin(position: Floats) -> Vec3:
    """A round place within FAR of a position. Subtracting it from what is near loses nothing."""
    return Vec3(*(round(each / (2 * FAR)) * 2 * FAR for each in position.tolist()))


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
