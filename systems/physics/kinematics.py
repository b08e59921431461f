"""Moves kinematic bodies by their velocities."""

import numpy as np

from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math import quat
from vitrail.framework.math.matrices import decompose
from vitrail.systems.physics.body_table import SPEEDS
from vitrail.systems.physics.distance import moved
from vitrail.systems.physics.placement import Placement


class Kinematics:
    def __init__(self) -> None:
        self._tick = -1  # when it last looked
        self._driven: list[Block] = []  # those that had such a body then

    def drive(self, storage: Storage, placement: Placement) -> None:
        before, self._driven = self._driven, []
        for block in storage.blocks(Transform, RigidBody):
            if block not in before and block.changed_at(RigidBody.kind, *SPEEDS) <= self._tick:
                continue
            velocity, spin = map(block.read, SPEEDS)
            (rows,) = np.nonzero(velocity.any(axis=1) | spin.any(axis=1))
            if not len(rows := rows[block.read(RigidBody.kind)[rows] == "kinematic"]):
                continue
            self._driven.append(block)
            velocity, spin, rotation = velocity[rows], spin[rows], block.columns[Transform.rotation]
            for number in np.flatnonzero(block.parents[rows]):
                above = matrix_above(storage, int(block.entities[rows[number]]))
                velocity[number] = np.linalg.pinv(above[:3, :3]) @ velocity[number]
                spin[number] = spin[number] @ decompose(above)[1]
            degrees = np.linalg.norm(spin, axis=1)
            turns = quat.turns(np.where(degrees[:, None] > 0, spin, 1), degrees * FIXED_DT)
            rotation[rows] = np.transpose(quat.product(turns.T, rotation[rows].T))
            position, remainders = block.columns[Transform.position], placement.remainders
            known = placement.table.rows.find(block.entities[rows])
            left = np.concatenate([remainders, np.zeros((1, 3), np.float32)])[known]
            position[rows], left = moved(position[rows], left, velocity * FIXED_DT)
            remainders[known[known >= 0]] = left[known >= 0]
            block.mark_written(Transform.position, rows)
            block.mark_written(Transform.rotation, rows)
        self._tick = next_tick()
