"""One world's physics: it notices what the game changed, steps rapier, and reports back."""

import math
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.character import Character
from vitrail.components.collider import CollisionEnter, CollisionExit
from vitrail.components.environment import Environment
from vitrail.components.rigid_body import RigidBody
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.math import quat
from vitrail.framework.math.matrices import Floats, decompose
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.characters import Characters
from vitrail.systems.physics.mirror import Mirror
from vitrail.systems.physics.moves import TELEPORT_ANGLE, TELEPORT_DISTANCE, Moves, distances_and_angles
from vitrail.systems.physics.placement import Placement
from vitrail.systems.physics.roster import (
    CHARACTER,
    DYNAMIC,
    KINEMATIC,
    NO_BODY,
    Roster,
    physical_blocks,
    roster_key,
)
from vitrail.systems.physics.shapes import poses_of, vec

_PUSHES: tuple[AnyField, ...] = RigidBody._force, RigidBody._torque, RigidBody._impulse, RigidBody._twist
_SPEEDS: tuple[AnyField, ...] = RigidBody._velocity, RigidBody._angular_velocity
_INDEX = attrgetter("index")


class Simulation:
    def __init__(self, world: World) -> None:
        self.mirror = Mirror()
        self.is_in_step = False  # between the start of a fixed stage and its physics
        self._roster = Roster(world._storage, [])
        self._placement = Placement(world._storage, self._roster)
        self._bodies = np.empty(0, object)  # rapier's, by row
        self._indices = np.empty(0, np.intp)  # of their handles, by row
        self._dynamic_rows = np.empty(0, np.intp)  # by the index of a handle
        self._moving = np.empty(0, np.intp)  # the rows whose last two poses differ
        self._driven: list[int] = []  # kinematic entities that were moved in this fixed stage
        self._is_blended = False  # Transforms show a moment between two steps
        self._characters, self._moves = Characters(), Moves()
        self._has_dynamic_bodies = False
        self._stamps: dict[Any, int] = {}
        self._warn = WarnOnce()
        world._storage.services["bodies"] = self.mirror.bodies

    def begin_step(self, world: World) -> None:
        """Systems of the fixed stage see true poses."""
        self.sync(world)
        if self._is_blended:
            self._placement.show(self._moving)
        self._placement.previous[self._moving] = self._placement.current[self._moving]
        self._is_blended, self.is_in_step = False, True

    def finish_step(self, world: World) -> None:
        self._drive_kinematics(world)
        self.sync(world)
        self.is_in_step, mirror, placement = False, self.mirror, self._placement
        gravity = Vec3(*world.resources[Environment].gravity)
        mirror.set_gravity(gravity)
        pushed = self._push()
        events, removed = mirror.step(self._has_dynamic_bodies)
        for body in pushed:
            body.reset_forces(False)
            body.reset_torques(False)

        active = self._dynamic_rows[np.fromiter(map(_INDEX, mirror.world.active_bodies()), np.intp)]
        active = active[active >= 0]
        if len(active):
            placement.current[active, :7] = poses_of(self._bodies[active])
        has_characters = world._storage.blocks(Character)
        walked = np.flatnonzero(self._roster.kinds == CHARACTER) if has_characters else active[:0]
        places = self._character_places(walked)
        self._characters.keep(mirror, places)
        self._report(world, events)
        for handle in removed:
            del mirror.by_handle[handle]
        self._characters.move(world, mirror, places, self._moves, gravity)
        self._characters.report(world, mirror)
        self._moves = Moves()
        self._moving = np.concatenate([active, walked]) if len(walked) else active
        if len(self._moving):
            placement.show(self._moving)
        if self._driven:
            driven, self._driven = self._roster.rows.find(np.array(self._driven)), []
            self._moving = np.concatenate([self._moving, driven[driven >= 0]])

    def blend(self, world: World, share: float) -> None:
        """Show each moving body this share of the way through its last step."""
        if len(self._moving):
            self.sync(world)
            self._placement.show(self._moving, share)
            self._is_blended = True

    def sync(self, world: World) -> None:
        """Tell rapier what the game has spawned, despawned, changed and moved."""
        storage, changes = world._storage, None
        blocks = physical_blocks(storage)
        if roster_key(storage, blocks) != self._roster.key:
            changes = self._adopt(Roster(storage, blocks))
        rows, before = self._placement.take_changes()
        if changes is not None:
            self._rebuild(world, changes)
        if len(rows):
            self._move(world, rows, before)
        self.mirror.weigh()
        if changes is not None:
            loosened = self._roster.rows.find(np.array(self.mirror.take_loosened(), np.int64))
            for row in dict.fromkeys([*changes["joint"].tolist(), *loosened[loosened >= 0].tolist()]):
                self._join(world, row)

    def _adopt(self, roster: Roster) -> dict[str, NDArray[np.intp]]:
        before, self._roster = self._roster, roster
        old, new = before.rows.find(roster.entities), roster.rows.find(before.entities)
        for entity in np.sort(before.entities[new < 0]).tolist():
            self.mirror.set_joint(entity, None, np.empty(0, np.float32))
            self.mirror.remove_collider(entity)
            self.mirror.remove_body(entity)
        self._placement.adopt(roster, old)
        self._bodies = np.append(self._bodies, np.empty(1, object))[old]
        self._indices = np.append(self._indices, -1)[old]
        self._moving, self._stamps = new[self._moving][new[self._moving] >= 0], {}
        return {
            name: rows[np.argsort(roster.entities[rows])]
            for name, rows in roster.differences(before, old).items()
        }

    def _rebuild(self, world: World, changes: dict[str, NDArray[np.intp]]) -> None:
        roster, mirror, places = self._roster, self.mirror, self._placement.current
        for row in changes["body"].tolist():
            entity, kind = int(roster.entities[row]), int(roster.kinds[row])
            if kind == NO_BODY:
                mirror.remove_body(entity)
                self._bodies[row], self._indices[row] = None, -1
            else:
                self._bodies[row] = mirror.set_body(entity, kind, roster.settings[row].tolist(), places[row])
                self._indices[row] = mirror.handles[entity].index
        for row in changes["collider"].tolist():
            entity = int(roster.entities[row])
            if roster.colliders[row] is None:
                mirror.remove_collider(entity)
            else:
                mirror.set_collider(entity, int(roster.owners[row]), roster.colliders[row])
                mirror.place_collider(entity, places[row])
        (dynamic,) = np.nonzero(roster.kinds == DYNAMIC)
        self._has_dynamic_bodies = bool(len(dynamic))
        self._dynamic_rows = np.full(self._indices.max(initial=0) + 1, -1)
        self._dynamic_rows[self._indices[dynamic]] = dynamic
        for entity, _ in self._taken((RigidBody._is_new,)):
            if (body := mirror.bodies[entity]).is_dynamic:
                body.linvel = body.angvel = 0, 0, 0
        for entity, speeds in self._taken(_SPEEDS, only="dynamic"):
            mirror.bodies[entity].linvel = speeds[:3]
            mirror.bodies[entity].angvel = np.radians(speeds[3:]).tolist()

    def _join(self, world: World, row: int) -> None:
        entity, joint = int(self._roster.entities[row]), self._roster.joints[row]
        if joint is not None and (entity not in self.mirror.bodies or joint.other == entity):
            self._warn(
                f"The Joint of entity {entity} does nothing: it needs a RigidBody, and another entity."
            )
            joint = None
        is_loose = joint is not None and joint.other is not None and joint.other not in world
        self.mirror.set_joint(entity, None if is_loose else joint, self._placement.current[row, 7:])

    def _move(self, world: World, rows: NDArray[np.intp], before: NDArray[Any]) -> None:
        roster, mirror, placement = self._roster, self.mirror, self._placement
        now = placement.current[rows]
        teleported = self._teleported(world, rows, before)
        self._moves.teleported.update(roster.entities[rows[teleported]].tolist())
        if self.is_in_step:  # what hangs from a blended parent seems to move between steps too
            self._moves.between_steps.difference_update(roster.entities[rows].tolist())
        else:
            self._moves.between_steps.update(roster.entities[rows].tolist())
        driven = (roster.kinds[rows] == KINEMATIC) & ~teleported
        # A jump is not blended over. A kinematic body's move in the fixed stage is.
        blended = driven & (roster.parents[rows] == 0) & self.is_in_step
        placement.previous[rows] = np.where(
            (now != before) & ~blended[:, None], now, placement.previous[rows]
        )
        self._driven += roster.entities[rows[blended]].tolist()
        is_resized = (now[:, 7:] != before[:, 7:]).any(axis=1)
        for entity, place, is_driven, resized in zip(
            roster.entities[rows].tolist(), now, driven, is_resized, strict=True
        ):
            if is_driven:
                mirror.steer(entity, place)
            elif entity in mirror.bodies:
                mirror.teleport(entity, place)
            if entity in mirror.solids and (resized or entity not in mirror.bodies):
                mirror.place_collider(entity, place)

    def _teleported(self, world: World, rows: NDArray[np.intp], before: Floats) -> NDArray[np.bool_]:
        """Which of these rows are new, or have been put too far away to have travelled there."""
        distances, angles = distances_and_angles(before, self._placement.current[rows])
        is_far = (distances > TELEPORT_DISTANCE) | (angles > TELEPORT_ANGLE)
        # A kinematic body may go on at the speed of its last step, or at the one that it was given.
        for number in np.flatnonzero(is_far & (self._roster.kinds[rows] == KINEMATIC)).tolist():
            entity = int(self._roster.entities[rows[number]])
            last, given = self.mirror.bodies[entity], world.get(entity, RigidBody)
            speed = max(vec(last.linvel).length, given.velocity.length)
            spin = max(vec(last.angvel).length, math.radians(given.angular_velocity.length))
            is_far[number] = (
                distances[number] > TELEPORT_DISTANCE + speed * FIXED_DT
                or angles[number] > TELEPORT_ANGLE + spin * FIXED_DT
            )
        return np.asarray(is_far | np.isnan(before[:, 0]))

    def _taken(self, fields: tuple[AnyField, ...], only: str | None = None) -> list[tuple[int, list[float]]]:
        """Each entity for which any of these fields is not zero, with the values, which are zeroed."""
        taken: list[tuple[int, list[float]]] = []
        for block in self._roster.rows.blocks:
            if RigidBody in block.types and self._stamps.get((block, fields)) != block.stamp(*fields):
                self._stamps[block, fields] = block.stamp(*fields)
                values = np.column_stack([block.read(field) for field in fields])
                (rows,) = np.nonzero(values.any(axis=1))
                rows = rows if only is None else rows[block.read(RigidBody.kind)[rows] == only]
                taken += zip(block.read(ENTITY)[rows].tolist(), values[rows].tolist(), strict=True)
                for field in fields:
                    block.columns[field][rows] = 0
        return taken

    def _push(self) -> list[Any]:
        """Gives the bodies, whose forces would otherwise last for ever."""
        pushed = []
        for entity, values in self._taken(_PUSHES):
            pushed.append(body := self.mirror.bodies[entity])
            for start, push in enumerate(
                (body.add_force, body.add_torque, body.apply_impulse, body.apply_torque_impulse)
            ):
                push(tuple(values[3 * start : 3 * start + 3]), True)
        return pushed

    def _drive_kinematics(self, world: World) -> None:
        for block in world._storage.blocks(Transform, RigidBody):
            stamp = block.stamp(RigidBody.kind, *_SPEEDS)
            if self._stamps.get(block) == stamp:
                continue
            velocity, spin = map(block.read, _SPEEDS)
            (rows,) = np.nonzero(velocity.any(axis=1) | spin.any(axis=1))
            rows = rows[block.read(RigidBody.kind)[rows] == "kinematic"]
            if not len(rows):
                self._stamps[block] = stamp
                continue
            velocity, spin, rotation = velocity[rows], spin[rows], block.columns[Transform.rotation]
            for number in np.flatnonzero(block.read(PARENT)[rows]) if block.linked else ():
                above = matrix_above(world._storage, int(block.read(ENTITY)[rows[number]]))
                velocity[number] = np.linalg.pinv(above[:3, :3]) @ velocity[number]
                spin[number] = spin[number] @ decompose(above)[1]
            degrees = np.linalg.norm(spin, axis=1)
            turns = quat.turns(np.where(degrees[:, None] > 0, spin, 1), degrees * FIXED_DT)
            rotation[rows] = np.transpose(quat.product(turns.T, rotation[rows].T))
            block.columns[Transform.position][rows] += velocity * FIXED_DT
            block.mark_written(Transform.position)
            block.mark_written(Transform.rotation)

    def _report(self, world: World, events: list[Any]) -> None:
        mirror, walkers = self.mirror, self._characters.walkers
        for event in events:
            first, second = mirror.by_handle[event.collider1], mirror.by_handle[event.collider2]
            first, second = (
                (second, first) if second.collider.trigger and not first.collider.trigger else (first, second)
            )
            is_hit = event.started and not event.sensor
            pair = mirror.world.narrow_phase.contact_pair(first.handle, second.handle) if is_hit else None
            impulse = 0.0 if pair is None else pair.total_impulse_magnitude()
            met = first.entity, second.entity, event.sensor
            bodies = first.owner or first.entity, second.owner or second.entity
            if not event.sensor and (first.entity in walkers or second.entity in walkers):
                own, other = met[:2] if first.entity in walkers else met[1::-1]
                self._characters.note_contact(own, other, event.started, impulse)
            elif event.started:
                world.events.emit(CollisionEnter(*met, impulse, _bodies=bodies))
            elif event.sensor or not self._characters.is_touching(first.entity, second.entity):
                world.events.emit(CollisionExit(*met, _bodies=bodies))

    def _character_places(self, rows: NDArray[np.intp]) -> dict[int, Floats]:
        """Each Character that can move, oldest first, with a view of its row of the current poses."""
        places = {}
        for entity, row in sorted(zip(self._roster.entities[rows].tolist(), rows.tolist(), strict=True)):
            if entity in self.mirror.solids:
                places[entity] = self._placement.current[row]
            else:
                self._warn(
                    f"The Character of entity {entity} has no Collider to move. Add Collider.capsule()."
                )
        return places
