"""rapier's bodies, one for each of ours."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import rapier3d as rapier
from numpy.typing import NDArray

from vitrail.components.physics.backend import Kind, Pose, Settings
from vitrail.components.physics.rigid_body import unlocked
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.systems.physics.rapier.colliders import RapierColliders
from vitrail.systems.physics.rapier.values import isometry, vec
from vitrail.systems.physics.rapier.world import RapierWorld

_TYPES = {
    "dynamic": rapier.RigidBodyType.DYNAMIC,
    "kinematic": rapier.RigidBodyType.KINEMATIC_POSITION_BASED,
    "static": rapier.RigidBodyType.FIXED,
    "character": rapier.RigidBodyType.KINEMATIC_POSITION_BASED,
}
_AXIS_LOCKS = [
    getattr(rapier.LockedAxes, f"{way}_LOCKED_{axis}")
    for way in ("TRANSLATION", "ROTATION")
    for axis in "XYZ"
]
# rapier puts a body to sleep once no point of it has moved at twice such a speed for half a second. A pile
# trembles in proportion to its weight, so the speed is in proportion to gravity, between these two.
_SLEEP_SPEED, _LEAST_SLEEP_SPEED = 0.002, 1e-5


class RapierBodies:
    def __init__(self, world: RapierWorld, colliders: RapierColliders) -> None:
        self._world, self._live, self._colliders, self.kinds = world, world.bodies, colliders, world.kinds
        self.dynamic: dict[int, int] = {}  # entities, by the indices of their handles
        self.motors: set[int] = set()  # those that a joint drives, and so must never sleep
        self.steered: list[int] = []  # this and the next are emptied by each step
        self.pushed: list[int] = []
        self._masses: dict[int, float] = {}
        self._weight = 1.0  # gravity as a share of the Earth's, rounded up to a power of two

    def set(self, entity: int, kind: Kind, settings: Settings, pose: Pose) -> None:
        world = self._world
        if entity not in self._live:
            builder = rapier.RigidBodyBuilder(_TYPES[kind]).position(isometry(pose))
            world.handles[entity] = world.raw.add_body(builder)
            self._live[entity] = world.raw.rigid_bodies[world.handles[entity]]
        body, axes, was = self._live[entity], int(settings.lock), self.kinds.get(entity)
        self._masses[entity], body.linear_damping, body.angular_damping, body.gravity_scale = settings[:4]
        self.kinds[entity], body.body_type, body.ccd_enabled = kind, _TYPES[kind], bool(settings.bullet)
        self.dynamic.pop(world.handles[entity].index, None)
        if kind == "dynamic":
            self.dynamic[world.handles[entity].index] = entity
        bits = axes | 0b111000 * int(settings.lock_rotation)
        locks = [each for bit, each in enumerate(_AXIS_LOCKS) if bits >> bit & 1]
        body.locked_axes = functools.reduce(operator.or_, locks, rapier.LockedAxes.empty())
        if axes:
            self.set_speeds(
                entity, unlocked(self.velocity(entity), axes), unlocked(self.spin(entity), axes >> 3)
            )
        body.allow_fast_rotation = True  # or else rapier caps its spin at 2,700 degrees a second
        self.set_sleep_speed(entity)
        body.wake_up(True)
        for part in map(world.parts.__getitem__, parts := self._colliders.of(entity)):
            part.solid.kind = kind
            if (kind == "character") != (was == "character"):
                self._colliders.choose_hooks(part)
        self._colliders.unweighed[entity] = None
        self._colliders.disturb(parts)

    def remove(self, entity: int) -> None:
        for each in self._colliders.of(entity):
            self._colliders.remove(each)
        self._world.raw.remove_body(handle := self._world.handles.pop(entity))
        self.dynamic.pop(handle.index, None)
        del self._live[entity], self._masses[entity], self.kinds[entity]

    def weigh(self) -> None:
        for entity in filter(self._live.__contains__, self._colliders.unweighed):
            body, mass = self._live[entity], self._masses[entity]
            parts = [self._world.by_handle[handle].live for handle in body.colliders]
            volume = sum(each.volume for each in parts if not each.is_sensor) if body.is_dynamic else 0
            for each in parts:
                each.density = mass / volume if volume > 1e-12 and not each.is_sensor else 0.0
            rest = 0.0 if volume > 1e-12 else mass
            body.set_additional_mass_properties(
                rapier.MassProperties((0, 0, 0), rest, (rest / 10,) * 3), True
            )
            body.recompute_mass_properties_from_colliders(self._world.raw.colliders)
        self._colliders.unweighed = {}

    def set_weight(self, gravity: float) -> None:
        # The rounding spares a game that varies gravity from visiting every body at every step.
        weight = 2.0 ** math.ceil(math.log2(max(gravity / 10, 1e-9)))
        if weight != self._weight:
            self._weight = weight
            for entity in self._live:
                self.set_sleep_speed(entity)

    def set_sleep_speed(self, entity: int) -> None:
        body = self._live[entity]
        activation, share = body.activation, min(self._weight * abs(body.gravity_scale), 1)
        speed = max(_SLEEP_SPEED * share, _LEAST_SLEEP_SPEED)
        activation.linear_threshold = 0 if entity in self.motors else speed
        body.activation = activation

    def teleport(self, entity: int, pose: Pose) -> None:
        self._live[entity].position, self._world.is_stale = isometry(pose), True
        self._colliders.disturb(self._colliders.of(entity))

    def steer(self, entity: int, pose: Pose) -> None:
        self._live[entity].set_next_kinematic_position(isometry(pose))
        self.steered += self._colliders.of(entity)

    def nudge(self, entities: list[int], positions: Floats) -> None:
        for entity, position in zip(entities, positions.tolist(), strict=True):
            self._live[entity].translation, self._world.is_stale = tuple(position), True

    def push(self, entity: int, values: Sequence[float]) -> None:
        body = self._live[entity]
        self.pushed.append(entity)
        ways = body.add_force, body.add_torque, body.apply_impulse, body.apply_torque_impulse
        for number, push in enumerate(ways):
            push(tuple(values[3 * number : 3 * number + 3]), True)

    def kick(self, entity: int, impulse: Vec3, point: Vec3) -> None:
        self._live[entity].apply_impulse_at_point(tuple(impulse), tuple(point), True)

    def velocity(self, entity: int, point: Vec3 | None = None) -> Vec3:
        body = self._live[entity]
        return vec(body.linvel if point is None else body.velocity_at_point(tuple(point)))

    def spin(self, entity: int) -> Vec3:
        return vec(self._live[entity].angvel)

    def set_speeds(self, entity: int, velocity: VectorLike | None, spin: VectorLike | None) -> None:
        if velocity is not None:
            self._live[entity].linvel = tuple(velocity)
        if spin is not None:
            self._live[entity].angvel = tuple(spin)

    def centre_of_mass(self, entity: int) -> Vec3:
        return vec(self._live[entity].center_of_mass)

    def motions(self, entities: list[int]) -> NDArray[Any]:
        bodies = map(self._live.__getitem__, entities)
        found = [each.linvel.to_tuple() + each.local_center_of_mass.to_tuple() for each in bodies]
        return np.array(found).reshape(-1, 6)

    def is_sleeping(self, entity: int) -> bool:
        return bool(self._live[entity].is_sleeping)
