"""One world's physics: what happens in a fixed step, in order."""

from collections.abc import Collection

import numpy as np

from vitrail.components.environment import Environment
from vitrail.components.physics.backend import Backend, Collision
from vitrail.components.physics.rigid_body import Simulated
from vitrail.components.physics.touching import Touch
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.engine.world import World
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.physics.body_table import PUSHES
from vitrail.systems.physics.characters import Characters
from vitrail.systems.physics.collisions import Collisions
from vitrail.systems.physics.distance import far_velocities, mend_far_poses
from vitrail.systems.physics.kinematics import Kinematics
from vitrail.systems.physics.mirror import Mirror
from vitrail.systems.physics.moves import Moves
from vitrail.systems.physics.rapier.backend import RapierBackend
from vitrail.systems.physics.unburying import ways_out


@register_type(role="runtime")
class Simulation:
    def __init__(self, world: World) -> None:
        self.physics: Backend = RapierBackend()
        world.resources.add(Simulated(self.physics.bodies))
        self._storage, self._kinematics = world.resources[Storage], Kinematics()
        self._collisions, self._characters = Collisions(), Characters(self.physics)
        self.mirror = Mirror(self._storage, self.physics, self._collisions)
        self._shown_share = 1.0  # below 1, Transforms show a moment between two steps
        self._pushed_at = -1  # the tick at which forces were last taken

    def begin_step(self, world: World) -> None:
        """Systems of the fixed stage see true poses."""
        self.mirror.sync(world)
        placement = self.mirror.placement
        if self._shown_share < 1:
            placement.show(placement.moving)
        placement.previous[placement.moving] = placement.current[placement.moving]
        self._shown_share, self.mirror.is_in_step = 1.0, True

    def finish_step(self, world: World) -> None:
        physics, mirror, characters = self.physics, self.mirror, self._characters
        self._kinematics.drive(self._storage, placement := mirror.placement)
        mirror.sync(world)
        table, moves, mirror.moves, mirror.is_in_step = placement.table, mirror.moves, Moves(), False
        if (moves.fresh or moves.teleported) and (table.has_dynamic_bodies or len(table.characters)):
            self._unbury(world, moves)
        physics.set_gravity(gravity := Vec3(*world.resources[Environment].gravity))
        for entity, values in table.take(PUSHES, self._pushed_at):
            physics.bodies.push(entity, values)
        self._pushed_at = next_tick()
        has_characters = len(table.characters) or characters.walkers or characters.touching
        if has_characters:
            characters.prepare(world, placement, self._collisions, mirror.warn)
        velocities = far_velocities(physics.bodies, placement)

        # A loaded collider may have been saved in mid-landing, deep in a one-way collider.
        awake, poses, collisions, shoves = physics.step(characters.stances, self._collisions.loaded)

        placement.moving = table.characters
        if awake:
            rows = table.rows.find(np.array(awake))
            mend_far_poses(physics.bodies, placement, rows, poses, velocities)
            placement.current[rows, :7] = poses
            placement.moving = np.concatenate([rows, table.characters]) if has_characters else rows
        for each in collisions:
            self._report(world, each)
        if has_characters:
            characters.move(world, placement, moves, gravity, shoves)
            characters.report(world, self._collisions)
        if self._collisions.loaded:
            self._collisions.finish_step(world, physics.colliders.solids, self._touched_by)
        if len(placement.moving):
            placement.show(placement.moving)
            placement.check_limit(placement.moving)
        if moves.driven:
            driven = table.rows.find(np.array(moves.driven))
            placement.moving = np.concatenate([placement.moving, driven[driven >= 0]])

    def blend(self, world: World, share: float) -> None:
        """Show each moving body this share of the way through its last step."""
        placement = self.mirror.placement
        if len(placement.moving) and share != self._shown_share:
            self.mirror.sync(world)
            placement.show(placement.moving, share)
            self._shown_share = share

    def touches_of(self, world: World, entity: int) -> list[Touch]:
        """Of a body or a Character, for a save."""
        is_known = entity in self.physics.bodies.kinds and entity not in self.mirror.replaced
        parts = self.physics.colliders.of(entity) if is_known else []
        return [
            each for own in parts for each in self._collisions.touches_of(world, own, self._touched_by(own))
        ]

    def forget(self, replaced: Collection[int]) -> None:
        """A load is taking these entities away, and may give their ids to others."""
        (gone := self.mirror.replaced).update(replaced)
        self._characters.forget(gone)
        self._collisions.forget(gone)
        for entity in self.physics.colliders.solids.keys() & gone:
            self.physics.colliders.solids[entity].is_replaced = True

    def _touched_by(self, entity: int) -> set[int]:
        return {*self.physics.colliders.touched_by(entity), *self._characters.touched_by(entity)}

    def _unbury(self, world: World, moves: Moves) -> None:
        placement, joints = self.mirror.placement, self.mirror.joints
        for entity, by in ways_out(world, self.physics, moves, {*joints, *joints.values()}):
            row = placement.table.rows.find(np.array([entity]))
            placement.current[row, :3] += by
            placement.previous[row, :3] += by
            placement.show(row)
            self.physics.bodies.teleport(entity, placement.current[row[0], :7])

    def _report(self, world: World, collision: Collision) -> None:
        first, second, has_started, is_trigger, impulse = collision
        met, walkers = (first.entity, second.entity), self._characters.walkers
        if not is_trigger and (first.entity in walkers or second.entity in walkers):
            own, other = met if first.entity in walkers else met[::-1]
            self._characters.note_contact(own, other, has_started, impulse)
        elif has_started:
            self._collisions.enter(world, first, second, is_trigger, impulse)
        elif is_trigger or not self._characters.is_touching(*met):
            self._collisions.exit(world, first, second, is_trigger)
