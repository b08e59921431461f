"""Tells the backend what the game has spawned, despawned, changed and moved.

Games write plain components and call nothing, so changes are found from the ticks of their columns.
"""

import math
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.backend import Backend, Settings
from vitrail.components.physics.rigid_body import RigidBody, unlocked
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.math.matrices import Floats
from vitrail.systems.physics.body_table import (
    BODY,
    CHARACTER,
    KINDS,
    KINEMATIC,
    NO_BODY,
    SPEEDS,
    BodyTable,
    physical_blocks,
)
from vitrail.systems.physics.collisions import Collisions
from vitrail.systems.physics.moves import TELEPORT_ANGLE, TELEPORT_DISTANCE, Moves, distances_and_angles
from vitrail.systems.physics.placement import Placement


class Mirror:
    def __init__(self, storage: Storage, physics: Backend, collisions: Collisions) -> None:
        self._storage, self._physics, self._collisions = storage, physics, collisions
        self.placement, self.moves = Placement(storage), Moves()
        self.joints: dict[int, int] = {}  # the other end of each joint that the backend holds, or 0
        self._rebodied: set[int] = set()  # those that have gained or lost a body during this sync
        self.is_in_step = False  # between the start of a fixed stage and its physics
        self.replaced: set[int] = set()  # ids that a load has given to new entities since the table was made
        self.warn = WarnOnce()

    def sync(self, world: World) -> None:
        changes = None
        if not self.placement.table.is_current(self._storage) or self.replaced:
            changes = self._adopt(BodyTable(self._storage, physical_blocks(self._storage)))
        moved = self.placement.take_changes()
        if changes is not None:
            self._rebuild(world, changes)
        if moved is not None:
            self._move(world, *moved)
        if changes is not None or moved is not None:
            self._physics.bodies.weigh()
        if changes is not None:
            # A joint is also set again when its other end gains or loses its body.
            loosened = compress(self.joints, map(self._rebodied.__contains__, self.joints.values()))
            rows = self.placement.table.rows.find(np.array(sorted(loosened), np.int64))
            self._rebodied.clear()
            for row in dict.fromkeys([*changes["joint"].tolist(), *rows.tolist()]):
                self._join(world, row)

    def _adopt(self, table: BodyTable) -> dict[str, NDArray[np.intp]]:
        before = self.placement.table
        old, new = before.rows.find(table.entities), table.rows.find(before.entities)
        if self.replaced:
            replaced, self.replaced = list(self.replaced), set()
            old[np.isin(table.entities, replaced)] = new[np.isin(before.entities, replaced)] = -1
        for entity in np.sort(before.entities[new < 0]).tolist():
            self._remove_joint(entity)
            self._physics.colliders.remove(entity)
            self._remove_body(entity)
        self.placement.adopt(table, old, new)
        changes = table.differences(before, old)
        return {name: rows[np.argsort(table.entities[rows])] for name, rows in changes.items()}

    def _remove_body(self, entity: int) -> None:
        if entity in self._physics.bodies.kinds:
            self._physics.bodies.remove(entity)
            self._rebodied.add(entity)

    def _remove_joint(self, entity: int) -> None:
        if entity in self.joints:
            self._physics.joints.remove(entity)
            del self.joints[entity]

    def _rebuild(self, world: World, changes: dict[str, NDArray[np.intp]]) -> None:
        table, places = self.placement.table, self.placement.current
        bodies, colliders = self._physics.bodies, self._physics.colliders
        for row in changes["body"].tolist():
            entity, kind = int(table.entities[row]), int(table.kinds[row])
            if kind == NO_BODY:
                self._remove_body(entity)
                continue
            if entity not in bodies.kinds:
                self._rebodied.add(entity)
            bodies.set(entity, KINDS[kind], Settings(*table.settings[row].tolist()), places[row, :7])
            if kind == CHARACTER and world.has(entity, RigidBody):
                self.warn(f"The RigidBody of entity {entity} does nothing, since its Character moves it.")
        for row in changes["collider"].tolist():
            entity = int(table.entities[row])
            if table.colliders[row] is None:
                colliders.remove(entity)
            else:
                colliders.set(entity, int(table.owners[row]), table.colliders[row])
                colliders.place(entity, places[row])
                self.moves.fresh.add(entity)
        self._collisions.take_loaded(world)
        for entity, _ in table.take((BODY.is_new,)):
            if bodies.kinds[entity] == "dynamic":
                bodies.set_speeds(entity, (0, 0, 0), (0, 0, 0))
        for entity, speeds in table.take(SPEEDS, only="dynamic"):
            lock, spin = BODY.lock.stored(world.get(entity, RigidBody)), np.radians(speeds[3:]).tolist()
            bodies.set_speeds(entity, unlocked(speeds[:3], lock), unlocked(spin, lock >> 3))

    def _join(self, world: World, row: int) -> None:
        entity, joint = int(self.placement.table.entities[row]), self.placement.table.joints[row]
        self._remove_joint(entity)
        if joint is None:
            return
        if entity not in self._physics.bodies.kinds or joint.other == entity:
            self.warn(f"The Joint of entity {entity} does nothing: it needs a RigidBody, and another entity.")
        elif joint.other is None or joint.other in world:
            self._physics.joints.add(entity, joint, self.placement.current[row, 7:])
            self.joints[entity] = joint.other or 0

    def _move(self, world: World, rows: NDArray[np.intp], before: Floats) -> None:
        placement, bodies, colliders = self.placement, self._physics.bodies, self._physics.colliders
        table, now, moves = placement.table, placement.current[rows], self.moves
        entities, teleported = table.entities[rows], self._teleported(world, rows, before)
        moves.teleported.update(entities[teleported].tolist())
        if self.is_in_step:  # what hangs from a blended parent seems to move between steps too
            moves.between_steps.difference_update(entities.tolist())
        else:
            moves.between_steps.update(entities.tolist())
        driven = (table.kinds[rows] == KINEMATIC) & ~teleported
        # A jump is not blended over. A kinematic body's move in the fixed stage is.
        blended = driven & (table.parents[rows] == 0) & self.is_in_step
        placement.previous[rows] = np.where(
            (now != before) & ~blended[:, None], now, placement.previous[rows]
        )
        placement.check_limit(rows)
        moves.driven += entities[blended].tolist()
        is_resized = (now[:, 7:] != before[:, 7:]).any(axis=1)
        for entity, place, is_driven, resized in zip(entities.tolist(), now, driven, is_resized, strict=True):
            if entity in bodies.kinds:
                (bodies.steer if is_driven else bodies.teleport)(entity, place[:7])
            if entity in colliders.solids and (resized or entity not in bodies.kinds):
                colliders.place(entity, place)

    def _teleported(self, world: World, rows: NDArray[np.intp], before: Floats) -> NDArray[np.bool_]:
        """Which of these rows are new, or have been put too far away to have travelled there."""
        table, bodies = self.placement.table, self._physics.bodies
        distances, angles = distances_and_angles(before, self.placement.current[rows])
        is_far = (distances > TELEPORT_DISTANCE) | (angles > TELEPORT_ANGLE)
        # A kinematic body may go on at the speed of its last step, or at the one that it was given.
        for number in np.flatnonzero(is_far & (table.kinds[rows] == KINEMATIC)).tolist():
            given = world.get(entity := int(table.entities[rows[number]]), RigidBody)
            speed = max(bodies.velocity(entity).length, given.velocity.length)
            spin = max(bodies.spin(entity).length, math.radians(given.angular_velocity.length))
            is_far[number] = (
                distances[number] > TELEPORT_DISTANCE + speed * FIXED_DT
                or angles[number] > TELEPORT_ANGLE + spin * FIXED_DT
            )
        return np.asarray(is_far | np.isnan(before[:, 0]))
