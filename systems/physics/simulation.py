"""One world's physics: it notices what the game changed, steps rapier, and reports back."""

import math
from collections.abc import Collection
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.environment import Environment
from vitrail.components.physics.character import Character
from vitrail.components.physics.rigid_body import Bodies, RigidBody, unlocked
from vitrail.components.physics.touching import Touch
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.math import quat
from vitrail.framework.math.matrices import Floats, decompose
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.physics.body_table import (
    CHARACTER,
    DYNAMIC,
    KINEMATIC,
    NO_BODY,
    BodyTable,
    physical_blocks,
    table_key,
)
from vitrail.systems.physics.characters import Characters
from vitrail.systems.physics.collisions import Collisions
from vitrail.systems.physics.distance import FarBodies, moved
from vitrail.systems.physics.moves import TELEPORT_ANGLE, TELEPORT_DISTANCE, Moves, distances_and_angles
from vitrail.systems.physics.placement import Placement
from vitrail.systems.physics.rapier_world import RapierWorld
from vitrail.systems.physics.shapes import poses_of, vec
from vitrail.systems.physics.unburying import ways_out

_BODY = hidden_fields(RigidBody)
_PUSHES: tuple[AnyField, ...] = _BODY.force, _BODY.torque, _BODY.impulse, _BODY.twist
_SPEEDS: tuple[AnyField, ...] = _BODY.velocity, _BODY.angular_velocity
_INDEX = attrgetter("index")


@register_type(role="runtime")
class Simulation:
    def __init__(self, world: World) -> None:
        self.physics = RapierWorld(world.resources.add(Bodies()))
        self.is_in_step = False  # between the start of a fixed stage and its physics
        self._table = BodyTable(world.resources[Storage], [])
        self._placement = Placement(world.resources[Storage], self._table)
        self._bodies = np.empty(0, object)  # rapier's, by row
        self._indices = np.empty(0, np.intp)  # of their handles, by row
        self._dynamic_rows = np.empty(0, np.intp)  # by the index of a handle
        self._moving = np.empty(0, np.intp)  # the rows whose last two poses differ
        self._driven: list[int] = []  # kinematic entities that were moved in this fixed stage
        self._shown_share = 1.0  # below 1, Transforms show a moment between two steps
        self._characters, self._moves = Characters(), Moves()
        self._collisions = Collisions()
        self._replaced: set[int] = set()  # ids that a load has given to new entities since the table was made
        self._fresh: set[int] = set()  # the colliders that have appeared or changed since the last step
        self._far = FarBodies()
        self._has_dynamic_bodies = False
        self._stamps: dict[Any, int] = {}
        self._warn = WarnOnce()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """rapier's objects are new ones after a restore."""
        vars(self).update(state)
        self._bodies = np.fromiter(map(self.physics.bodies.get, self._table.entities.tolist()), object)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_bodies": None}

    def begin_step(self, world: World) -> None:
        """Systems of the fixed stage see true poses."""
        self.sync(world)
        if self._shown_share < 1:
            self._placement.show(self._moving)
        self._placement.previous[self._moving] = self._placement.current[self._moving]
        self._shown_share, self.is_in_step = 1.0, True

    def finish_step(self, world: World) -> None:
        self._drive_kinematics(world)
        self.sync(world)
        if self._fresh or self._moves.teleported:
            self._unbury(world)
        self.is_in_step, physics, placement = False, self.physics, self._placement
        gravity = Vec3(*world.resources[Environment].gravity)
        physics.set_gravity(gravity)
        pushed = self._push()
        has_characters = world.resources[Storage].blocks(Character)
        walked = np.flatnonzero(self._table.kinds == CHARACTER) if has_characters else self._moving[:0]
        rows = self._character_rows(walked)
        places = {entity: placement.current[row] for entity, row in rows.items()}
        self._characters.keep(physics, places, self._collisions)
        if self._has_dynamic_bodies:
            self._characters.brace(world, physics)
        self._far.before_step(self._table, placement, self._bodies, self._moving)
        events, removed = physics.step(self._has_dynamic_bodies)
        for body in pushed:
            body.reset_forces(False)
            body.reset_torques(False)

        active = self._dynamic_rows[np.fromiter(map(_INDEX, physics.world.active_bodies()), np.intp)]
        active = active[active >= 0]
        if len(active):
            poses = poses_of(self._bodies[active])
            self._far.correct(physics, self._table, placement, self._bodies, active, poses)
            placement.current[active, :7] = poses
        self._report(world, events)
        for handle in removed:
            del physics.by_handle[handle]
        remainders = {entity: placement.remainders[row] for entity, row in rows.items()}
        self._characters.move(world, physics, places, remainders, self._moves, gravity)
        self._characters.report(world, physics, self._collisions)
        if self._collisions.loaded:
            self._collisions.finish_step(world, physics.solids, self._touched_by)
        self._moves = Moves()
        self._moving = np.concatenate([active, walked]) if len(walked) else active
        if len(self._moving):
            placement.show(self._moving)
            self._far.check_limit(self._table, placement, self._moving)
        if self._driven:
            driven, self._driven = self._table.rows.find(np.array(self._driven)), []
            self._moving = np.concatenate([self._moving, driven[driven >= 0]])

    def blend(self, world: World, share: float) -> None:
        """Show each moving body this share of the way through its last step."""
        if len(self._moving) and share != self._shown_share:
            self.sync(world)
            self._placement.show(self._moving, share)
            self._shown_share = share

    def touches_of(self, world: World, entity: int) -> list[Touch]:
        """Of a body or a Character, for a save."""
        is_known = entity in self.physics.bodies and entity not in self._replaced
        parts = self.physics.parts(entity) if is_known else []
        return [
            each for own in parts for each in self._collisions.touches_of(world, own, self._touched_by(own))
        ]

    def forget(self, replaced: Collection[int]) -> None:
        """A load is taking these entities away, and may give their ids to others."""
        self._replaced.update(replaced)
        self._characters.forget(self._replaced)
        self._collisions.forget(self._replaced)
        for entity in self.physics.solids.keys() & self._replaced:
            self.physics.solids[entity].is_replaced = True

    def sync(self, world: World) -> None:
        """Tell rapier what the game has spawned, despawned, changed and moved."""
        storage, changes = world.resources[Storage], None
        blocks = physical_blocks(storage)
        if table_key(storage, blocks) != self._table.key or self._replaced:
            changes = self._adopt(BodyTable(storage, blocks))
        rows, before = self._placement.take_changes()
        if changes is not None:
            self._rebuild(world, changes)
        if len(rows):
            self._move(world, rows, before)
        self.physics.weigh()
        if changes is not None:
            loosened = self._table.rows.find(np.array(self.physics.take_loosened(), np.int64))
            for row in dict.fromkeys([*changes["joint"].tolist(), *loosened[loosened >= 0].tolist()]):
                self._join(world, row)

    def _adopt(self, table: BodyTable) -> dict[str, NDArray[np.intp]]:
        before, self._table = self._table, table
        old, new = before.rows.find(table.entities), table.rows.find(before.entities)
        if self._replaced:
            replaced, self._replaced = list(self._replaced), set()
            old[np.isin(table.entities, replaced)] = new[np.isin(before.entities, replaced)] = -1
        for entity in np.sort(before.entities[new < 0]).tolist():
            self.physics.set_joint(entity, None, np.empty(0, np.float32))
            self.physics.remove_collider(entity)
            self.physics.remove_body(entity)
        self._placement.adopt(table, old)
        self._bodies = np.append(self._bodies, np.empty(1, object))[old]
        self._indices = np.append(self._indices, -1)[old]
        self._moving, self._stamps = new[self._moving][new[self._moving] >= 0], {}
        return {
            name: rows[np.argsort(table.entities[rows])]
            for name, rows in table.differences(before, old).items()
        }

    def _rebuild(self, world: World, changes: dict[str, NDArray[np.intp]]) -> None:
        table, physics, places = self._table, self.physics, self._placement.current
        for row in changes["body"].tolist():
            entity, kind = int(table.entities[row]), int(table.kinds[row])
            if kind == NO_BODY:
                physics.remove_body(entity)
                self._bodies[row], self._indices[row] = None, -1
            else:
                self._bodies[row] = physics.set_body(entity, kind, table.settings[row].tolist(), places[row])
                self._indices[row] = physics.handles[entity].index
            if kind == CHARACTER and world.has(entity, RigidBody):
                self._warn(f"The RigidBody of entity {entity} does nothing, since its Character moves it.")
        for row in changes["collider"].tolist():
            entity = int(table.entities[row])
            if table.colliders[row] is None:
                physics.remove_collider(entity)
            else:
                physics.set_collider(entity, int(table.owners[row]), table.colliders[row])
                physics.place_collider(entity, places[row])
                self._fresh.add(entity)
        # One of these may have been saved in mid-landing, deep in a one-way collider.
        physics.hooks.sunk.update(dict.fromkeys(self._collisions.take_loaded(world), math.inf))
        (dynamic,) = np.nonzero(table.kinds == DYNAMIC)
        self._has_dynamic_bodies = bool(len(dynamic))
        self._dynamic_rows = np.full(self._indices.max(initial=0) + 1, -1)
        self._dynamic_rows[self._indices[dynamic]] = dynamic
        for entity, _ in self._taken((_BODY.is_new,)):
            if (body := physics.bodies[entity]).is_dynamic:
                body.linvel = body.angvel = 0, 0, 0
        for entity, speeds in self._taken(_SPEEDS, only="dynamic"):
            lock = _BODY.lock.stored(world.get(entity, RigidBody))
            physics.bodies[entity].linvel = unlocked(speeds[:3], lock)
            physics.bodies[entity].angvel = unlocked(np.radians(speeds[3:]).tolist(), lock >> 3)

    def _touched_by(self, entity: int) -> set[int]:
        return {*self.physics.touched_by(entity), *self._characters.touched_by(entity)}

    def _unbury(self, world: World) -> None:
        fresh, self._fresh, placement = self._fresh, set(), self._placement
        if self._has_dynamic_bodies or self.physics.characters:
            for entity, by in ways_out(world, self.physics, fresh, self._moves.teleported):
                row = self._table.rows.find(np.array([entity]))
                placement.current[row, :3] += by
                placement.previous[row, :3] += by
                placement.show(row)
                self.physics.teleport(entity, placement.current[row[0]])

    def _join(self, world: World, row: int) -> None:
        entity, joint = int(self._table.entities[row]), self._table.joints[row]
        if joint is not None and (entity not in self.physics.bodies or joint.other == entity):
            self._warn(
                f"The Joint of entity {entity} does nothing: it needs a RigidBody, and another entity."
            )
            joint = None
        is_loose = joint is not None and joint.other is not None and joint.other not in world
        self.physics.set_joint(entity, None if is_loose else joint, self._placement.current[row, 7:])

    def _move(self, world: World, rows: NDArray[np.intp], before: NDArray[Any]) -> None:
        table, physics, placement = self._table, self.physics, self._placement
        now = placement.current[rows]
        teleported = self._teleported(world, rows, before)
        self._moves.teleported.update(table.entities[rows[teleported]].tolist())
        if self.is_in_step:  # what hangs from a blended parent seems to move between steps too
            self._moves.between_steps.difference_update(table.entities[rows].tolist())
        else:
            self._moves.between_steps.update(table.entities[rows].tolist())
        driven = (table.kinds[rows] == KINEMATIC) & ~teleported
        # A jump is not blended over. A kinematic body's move in the fixed stage is.
        blended = driven & (table.parents[rows] == 0) & self.is_in_step
        placement.previous[rows] = np.where(
            (now != before) & ~blended[:, None], now, placement.previous[rows]
        )
        self._far.check_limit(table, placement, rows)
        self._driven += table.entities[rows[blended]].tolist()
        is_resized = (now[:, 7:] != before[:, 7:]).any(axis=1)
        for entity, place, is_driven, resized in zip(
            table.entities[rows].tolist(), now, driven, is_resized, strict=True
        ):
            if is_driven:
                physics.steer(entity, place)
            elif entity in physics.bodies:
                physics.teleport(entity, place)
            if entity in physics.solids and (resized or entity not in physics.bodies):
                physics.place_collider(entity, place)

    def _teleported(self, world: World, rows: NDArray[np.intp], before: Floats) -> NDArray[np.bool_]:
        """Which of these rows are new, or have been put too far away to have travelled there."""
        distances, angles = distances_and_angles(before, self._placement.current[rows])
        is_far = (distances > TELEPORT_DISTANCE) | (angles > TELEPORT_ANGLE)
        # A kinematic body may go on at the speed of its last step, or at the one that it was given.
        for number in np.flatnonzero(is_far & (self._table.kinds[rows] == KINEMATIC)).tolist():
            entity = int(self._table.entities[rows[number]])
            last, given = self.physics.bodies[entity], world.get(entity, RigidBody)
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
        for block in self._table.rows.blocks:
            if RigidBody in block.types and self._stamps.get((block, fields)) != block.changed_at(*fields):
                values = np.column_stack([block.read(field) for field in fields])
                (rows,) = np.nonzero(values.any(axis=1))
                rows = rows if only is None else rows[block.read(RigidBody.kind)[rows] == only]
                taken += zip(block.read(ENTITY)[rows].tolist(), values[rows].tolist(), strict=True)
                for field in fields if len(rows) else ():
                    block.columns[field][rows] = 0
                    block.mark_written(field)
                self._stamps[block, fields] = block.changed_at(*fields)
        return taken

    def _push(self) -> list[Any]:
        """Gives the bodies, whose forces would otherwise last for ever."""
        pushed = []
        for entity, values in self._taken(_PUSHES):
            pushed.append(body := self.physics.bodies[entity])
            for start, push in enumerate(
                (body.add_force, body.add_torque, body.apply_impulse, body.apply_torque_impulse)
            ):
                push(tuple(values[3 * start : 3 * start + 3]), True)
        return pushed

    def _drive_kinematics(self, world: World) -> None:
        for block in world.resources[Storage].blocks(Transform, RigidBody):
            stamp = block.changed_at(RigidBody.kind, *_SPEEDS)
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
                above = matrix_above(world.resources[Storage], int(block.read(ENTITY)[rows[number]]))
                velocity[number] = np.linalg.pinv(above[:3, :3]) @ velocity[number]
                spin[number] = spin[number] @ decompose(above)[1]
            degrees = np.linalg.norm(spin, axis=1)
            turns = quat.turns(np.where(degrees[:, None] > 0, spin, 1), degrees * FIXED_DT)
            rotation[rows] = np.transpose(quat.product(turns.T, rotation[rows].T))
            position, remainders = block.columns[Transform.position], self._placement.remainders
            known = self._table.rows.find(block.read(ENTITY)[rows])
            left = np.concatenate([remainders, np.zeros((1, 3), np.float32)])[known]
            position[rows], left = moved(position[rows], left, velocity * FIXED_DT)
            remainders[known[known >= 0]] = left[known >= 0]
            block.mark_written(Transform.position)
            block.mark_written(Transform.rotation)

    def _report(self, world: World, events: list[Any]) -> None:
        physics, walkers = self.physics, self._characters.walkers
        for event in events:
            first, second = physics.by_handle[event.collider1], physics.by_handle[event.collider2]
            is_hit = event.started and not event.sensor
            pair = physics.world.narrow_phase.contact_pair(first.handle, second.handle) if is_hit else None
            impulse = 0.0 if pair is None else pair.total_impulse_magnitude()
            met = first.entity, second.entity
            if not event.sensor and (first.entity in walkers or second.entity in walkers):
                own, other = met if first.entity in walkers else met[::-1]
                self._characters.note_contact(own, other, event.started, impulse)
            elif event.started:
                self._collisions.enter(world, first, second, event.sensor, impulse)
            elif event.sensor or not self._characters.is_touching(first.entity, second.entity):
                self._collisions.exit(world, first, second, event.sensor)

    def _character_rows(self, rows: NDArray[np.intp]) -> dict[int, int]:
        """Each Character that can move, oldest first, with its row."""
        found = {}
        for entity, row in sorted(zip(self._table.entities[rows].tolist(), rows.tolist(), strict=True)):
            if entity in self.physics.solids:
                found[entity] = row
            else:
                self._warn(
                    f"The Character of entity {entity} has no Collider to move. Add Collider.capsule()."
                )
        return found
