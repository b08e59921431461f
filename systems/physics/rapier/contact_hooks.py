"""Edits contacts while rapier gathers them: at one-way colliders, at Characters and at seams."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from vitrail.components.physics.backend import Shove, Solid, Stance
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier.seams import Seams
from vitrail.systems.physics.rapier.values import vec
from vitrail.systems.physics.rapier.world import Part

_LEVEL_ENOUGH = 0.5  # the cosine of the steepest top
_SUNK = 0.03  # metres that a resting body may be within a top


class ContactHooks:
    def __init__(self, seams: Seams, by_handle: dict[Any, Part]) -> None:
        self._seams, self._by_handle = seams, by_handle
        self._stances: Mapping[int, Stance] = {}
        self.shoves: list[Shove] = []
        # For each collider that a one-way collider held up, how deep in it was.
        self._sunk: dict[int, float] = {}
        self._sunk_before: dict[int, float] = {}

    def begin_step(self, stances: Mapping[int, Stance], landed: Collection[int]) -> None:
        self._sunk_before = self._sunk | dict.fromkeys(landed, math.inf)
        self._stances, self.shoves, self._sunk = stances, [], {}

    def modify_solver_contacts(self, context: Any) -> None:
        one, other = self._by_handle[context.collider1], self._by_handle[context.collider2]
        first, second = one.solid, other.solid
        if first.owner in self._stances or second.owner in self._stances:
            is_first = first.owner in self._stances
            self._give_way(context, *((first, second, -1) if is_first else (second, first, 1)))
        elif first.collider.one_way or second.collider.one_way:
            self._let_through(context, *((one, second, 1) if first.collider.one_way else (other, first, -1)))
        elif one in self._seams or other in self._seams:
            self._seams.smooth(context, one, other)

    def _let_through(self, context: Any, top: Part, other: Solid, sign: int) -> None:
        """A one-way collider stops only what comes from above, along its own +Y."""
        if (deepest := _deepest(context)) is None:
            return
        up = vec(context.colliders[top.handle].position.transform_vector((0, 1, 0)))
        first, second = (
            Vec3() if each is None else vec(context.bodies[each].velocity_at_point(deepest.point))
            for each in (context.rigid_body1, context.rigid_body2)
        )
        falling, depth = (first - second).dot(up) * sign, -deepest.dist
        # What is deeper than it could have got from above, in one step, came from below or from the side.
        # A landing stops a body at once but takes several steps to lift it out, so its depth is remembered.
        reach = self._sunk_before.get(other.entity, 0.0) + _SUNK + 2 * max(falling, 0) * FIXED_DT
        if vec(context.normal).dot(up) * sign < _LEVEL_ENOUGH or depth > reach:
            context.clear_solver_contacts()
        else:
            self._sunk[other.entity] = max(depth, self._sunk.get(other.entity, 0.0))

    def _give_way(self, context: Any, own: Solid, other: Solid, sign: int) -> None:
        """To rapier a Character cannot be moved at all, so it must not see one that a body would move."""
        deepest, stance = _deepest(context), self._stances[own.owner]
        handle = context.rigid_body1 if sign > 0 else context.rigid_body2
        if deepest is None or handle is None:
            return
        if other.owner == stance.ground or other.collider.one_way:
            context.clear_solver_contacts()
            return
        body, normal = context.bodies[handle], vec(context.normal) * sign
        speed = vec(body.velocity_at_point(deepest.point)).dot(normal)
        if stance.gives_way(other.owner, body.mass, normal, speed):
            nearest = [
                vec(each.point) for each in context.solver_contacts if each.dist < deepest.dist + _SUNK
            ]
            point, depth = sum(nearest, Vec3()) / len(nearest), speed * FIXED_DT - deepest.dist
            met = own.owner, other.entity, other.owner
            self.shoves.append(Shove(*met, point, normal, depth, context.restitution))
            context.clear_solver_contacts()


def _deepest(context: Any) -> Any:
    return min(context.solver_contacts, key=lambda each: each.dist, default=None)
