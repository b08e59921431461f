"""Each kind of Joint as rapier's general one, whose own axis is X."""

import math
from typing import Any

import rapier3d as rapier

from vitrail.components.physics.joint import Joint

_MASK, _ALONG, _ABOUT = rapier.JointAxesMask, rapier.JointAxis.LIN_X, rapier.JointAxis.ANG_X
_LOCKED = {
    "fixed": _MASK.LOCKED_FIXED_AXES,
    "hinge": _MASK.LOCKED_REVOLUTE_AXES,
    "ball": _MASK.LOCKED_SPHERICAL_AXES,
    "slider": _MASK.LOCKED_PRISMATIC_AXES,
}


def built_joint(joint: Joint, theirs: Any, own: Any, length: float | None) -> Any:
    """`theirs` and `own` are each end's place on its body."""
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
