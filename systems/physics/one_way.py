"""Colliders that stop only what comes from above, along their own +Y."""

from typing import TYPE_CHECKING, Any

import rapier3d as rapier

from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.seams import Seams
from vitrail.systems.physics.shapes import vec

if TYPE_CHECKING:
    from vitrail.systems.physics.rapier_world import ColliderRecord

_LEVEL_ENOUGH = 0.5  # the cosine of the steepest top
_SUNK = 0.03  # metres that a resting body may be within a top


def up_of(collider: Any) -> Vec3:
    return vec(collider.position.transform_vector((0, 1, 0)))


class OneWayContacts:
    """rapier's hooks. Contacts of any other collider are the seams' to look at."""

    def __init__(self, seams: Seams) -> None:
        self._seams, self._handles = seams, set[Any]()

    def choose(self, solid: "ColliderRecord", is_one_way: bool) -> None:
        if is_one_way:
            self._handles.add(solid.handle)
            solid.live.active_hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS
        elif solid.handle in self._handles:
            self._handles.remove(solid.handle)
            solid.live.active_hooks = rapier.ActiveHooks.empty()

    def modify_solver_contacts(self, context: Any) -> None:
        is_first = context.collider1 in self._handles
        if not is_first and context.collider2 not in self._handles:
            self._seams.modify_solver_contacts(context)
            return
        up = up_of(context.colliders[context.collider1 if is_first else context.collider2])
        normal = vec(context.normal) * (1 if is_first else -1)
        first, second = (
            Vec3() if each is None else vec(context.bodies[each].linvel)
            for each in (context.rigid_body1, context.rigid_body2)
        )
        falling = (first - second).dot(up) * (1 if is_first else -1)
        depth = -min((each.dist for each in context.solver_contacts), default=0)
        # One that is deeper than it could have fallen in a step came from below or from the side.
        if normal.dot(up) < _LEVEL_ENOUGH or depth > _SUNK + 2 * max(falling, 0) * FIXED_DT:
            context.clear_solver_contacts()
