"""Each kind of Joint as rapier's general one, whose own axis is X."""

import math
from typing import Any, NamedTuple

import rapier3d as rapier

from vitrail.components.physics.joint import Joint, changed
from vitrail.framework.math.quat import Quat, from_axes
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.systems.physics.rapier.bodies import RapierBodies
from vitrail.systems.physics.rapier.values import isometry, pose_of
from vitrail.systems.physics.rapier.world import RapierWorld

_MASK, _ALONG, _ABOUT = rapier.JointAxesMask, rapier.JointAxis.LIN_X, rapier.JointAxis.ANG_X
_LOCKED = {
    "fixed": _MASK.LOCKED_FIXED_AXES,
    "hinge": _MASK.LOCKED_REVOLUTE_AXES,
    "ball": _MASK.LOCKED_SPHERICAL_AXES,
    "slider": _MASK.LOCKED_PRISMATIC_AXES,
}


class _Tie(NamedTuple):
    handle: Any
    joint: Joint
    own: Any  # each end's place on its body
    theirs: Any
    length: float | None  # of a spring or a rope


class RapierJoints:
    def __init__(self, world: RapierWorld, bodies: RapierBodies) -> None:
        self._world, self._bodies = world, bodies
        self._ties: dict[int, _Tie] = {}

    def remove(self, entity: int) -> None:
        self._world.raw.impulse_joints.remove(self._ties.pop(entity).handle, True)
        self._bodies.motors.discard(entity)
        if entity in self._world.bodies:
            self._bodies.set_sleep_speed(entity)

    def add(self, entity: int, joint: Joint, scale: VectorLike) -> None:
        world, length = self._world, joint.length
        other = world.handles.get(joint.other or 0, world.ground)
        here, there = world.bodies[entity].position, world.raw.rigid_bodies[other].position
        turn = Quat.looking(joint.axis) * from_axes((0, 0, -1), (0, 1, 0), (1, 0, 0))  # its X is the axis
        own = isometry((*joint.anchor * Vec3(*scale), *turn))
        theirs = there.inverse() * here * own
        if joint.rest is not None:
            theirs *= isometry(joint.rest)
        if joint.other_anchor is not None:
            part = world.parts.get(joint.other or 0)
            theirs = isometry((*joint.other_anchor * (part.solid.scale if part else 1.0), 0, 0, 0, 1))
            if length is None:  # as long as the gap is now
                length = math.dist(pose_of(there * theirs)[:3], pose_of(here * own)[:3])
        built = _built(joint, theirs, own, length)
        handle = world.raw.impulse_joints.insert(other, world.handles[entity], built, True)
        self._ties[entity] = _Tie(handle, joint, own, theirs, length)
        if joint.motor:
            self._bodies.motors.add(entity)
            self._bodies.set_sleep_speed(entity)

    def as_it_stands(self, entity: int, joint: Joint) -> Joint:
        world, tie = self._world, self._ties.get(entity)
        if tie is None or tie.joint != joint or entity not in world.bodies:
            return joint
        if tie.length is not None:
            return changed(joint, length=tie.length)
        there = world.raw.rigid_bodies[world.handles.get(joint.other or 0, world.ground)].position
        rest = (world.bodies[entity].position * tie.own).inverse() * there * tie.theirs
        return changed(joint, _rest=pose_of(rest))


def _built(joint: Joint, theirs: Any, own: Any, length: float | None) -> Any:
    builder = rapier.GenericJointBuilder(_LOCKED.get(joint.kind, _MASK.empty()))
    builder = builder.local_frame1(theirs).local_frame2(own).contacts_enabled(length is not None)
    if length is not None:  # with all three axes coupled, X stands for the distance
        builder = builder.coupled_axes(_MASK.LIN_AXES)
    if joint.kind == "rope":
        return builder.limits(_ALONG, 0, length).build()
    if joint.kind == "spring":
        builder = builder.motor_position(_ALONG, length, joint.stiffness, joint.damping)
        return builder.motor_model(_ALONG, rapier.MotorModel.FORCE_BASED).build()
    axis, unit = (_ALONG, 1.0) if joint.kind == "slider" else (_ABOUT, math.radians(1))
    if joint.limits is not None:
        builder = builder.limits(axis, *(each * unit for each in joint.limits))
    if joint.motor is not None:
        builder = builder.motor_velocity(axis, joint.motor * unit, 1e5)
    return builder.build()
