"""One world's physics: it notices what the game changed, steps rapier, and reports back."""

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
from vitrail.framework.math.matrices import decompose
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.mirror import Mirror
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
from vitrail.systems.physics.shapes import isometry, poses_of
from vitrail.systems.physics.walking import Walker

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
        self._walkers: dict[int, Walker] = {}
        self._stamps: dict[Any, int] = {}
        self._gravity: object = None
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
        if gravity != self._gravity:
            mirror.world.gravity = self._gravity = tuple(gravity)
            mirror.world.wake_up_all(True)
        pushed = self._push()
        events, removed = mirror.step()
        for body in pushed:
            body.reset_forces(False)
            body.reset_torques(False)

        active = self._dynamic_rows[np.fromiter(map(_INDEX, mirror.world.active_bodies()), np.intp)]
        active = active[active >= 0]
        if len(active):
            placement.current[active, :7] = poses_of(self._bodies[active])
        self._report(world, events)
        for handle in removed:
            del mirror.by_handle[handle]
        walked = self._walk(world, gravity)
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
            self._move(rows, before)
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

    def _move(self, rows: NDArray[np.intp], before: NDArray[Any]) -> None:
        roster, mirror, placement = self._roster, self.mirror, self._placement
        now = placement.current[rows]
        is_new = np.isnan(before[:, 0])
        driven = (roster.kinds[rows] == KINEMATIC) & ~is_new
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
                mirror.bodies[entity].set_next_kinematic_position(isometry(place[:7]))
            elif entity in mirror.bodies:
                mirror.teleport(entity, place)
            if entity in mirror.solids and (resized or entity not in mirror.bodies):
                mirror.place_collider(entity, place)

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
        mirror = self.mirror
        for event in events:
            first, second = mirror.by_handle[event.collider1], mirror.by_handle[event.collider2]
            first, second = (
                (second, first) if second.collider.trigger and not first.collider.trigger else (first, second)
            )
            if not event.sensor and (first.entity in self._walkers or second.entity in self._walkers):
                continue  # a walker reports what it touches itself
            met = first.entity, second.entity, event.sensor
            bodies = first.owner or first.entity, second.owner or second.entity
            if not event.started:
                world.events.emit(CollisionExit(*met, _bodies=bodies))
                continue
            pair = (
                None if event.sensor else mirror.world.narrow_phase.contact_pair(first.handle, second.handle)
            )
            impulse = 0.0 if pair is None else pair.total_impulse_magnitude()
            world.events.emit(CollisionEnter(*met, impulse, _bodies=bodies))

    def _walk(self, world: World, gravity: Vec3) -> NDArray[np.intp]:
        roster, mirror, places = self._roster, self.mirror, self._placement.current
        rows = (
            np.flatnonzero(roster.kinds == CHARACTER)
            if world._storage.blocks(Character)
            else self._moving[:0]
        )
        before, self._walkers = self._walkers, {}
        for entity, row in sorted(zip(roster.entities[rows].tolist(), rows.tolist(), strict=True)):
            if entity not in mirror.solids:
                self._warn(
                    f"The Character of entity {entity} has no Collider to move. Add Collider.capsule()."
                )
                continue
            walker = self._walkers[entity] = before.pop(entity) if entity in before else Walker()
            solid, touched = mirror.solids[entity], walker.touching
            pose = isometry(places[row, :7]) * solid.live.position_wrt_parent
            places[row, :3] += walker.move(mirror, solid, pose, world.get(entity, Character), gravity)
            mirror.teleport(entity, places[row])
            self._announce(world, entity, touched, walker.touching)
        for entity, walker in before.items():
            self._announce(world, entity, walker.touching, {})
        return rows

    def _announce(self, world: World, entity: int, before: dict[int, None], now: dict[int, None]) -> None:
        for event, these, those in ((CollisionExit, before, now), (CollisionEnter, now, before)):
            for other in (each for each in these if each not in those):
                owner = self.mirror.solids[other].owner if other in self.mirror.solids else 0
                world.events.emit(event(entity, other, False, _bodies=(entity, owner or other)))
