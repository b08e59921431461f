"""rapier's colliders, one for each of ours."""

from typing import Any

import rapier3d as rapier

from vitrail.components.physics.backend import Pose, Solid
from vitrail.components.physics.collider import Collider
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier.seams import Seams
from vitrail.systems.physics.rapier.shapes import shape_of
from vitrail.systems.physics.rapier.values import groups, isometry, pose_of, shifted, vec
from vitrail.systems.physics.rapier.world import QUERY_LAYER, Part, RapierWorld


class RapierColliders:
    def __init__(self, world: RapierWorld, seams: Seams) -> None:
        self._world, self._seams = world, seams
        self.solids: dict[int, Solid] = {}
        self.removed: list[Any] = []  # the handles that have gone since the last step
        self.unweighed: dict[int, None] = {}  # the bodies whose colliders have changed
        self.disturbed: set[int] = set()  # those changed or put elsewhere since the last step

    def set(self, entity: int, owner: int, collider: Collider) -> None:
        world = self._world
        if entity in self.solids and self.solids[entity].owner != owner:
            self.remove(entity)
        if entity not in self.solids:
            builder = rapier.Collider.ball(1).active_events(rapier.ActiveEvents.COLLISION_EVENTS)
            handle = world.raw.add_collider(builder, world.handles.get(owner))
            self.solids[entity] = solid = Solid(entity, owner, world.kinds.get(owner, "static"), collider)
            world.parts[entity] = world.by_handle[handle] = Part(solid, handle, world.raw.colliders[handle])
        part = world.parts[entity]
        part.solid.collider, part.solid.scale, live = collider, (), part.live
        live.is_sensor, live.friction, live.restitution = collider.trigger, collider.friction, collider.bounce
        live.restitution_combine_rule = rapier.CoefficientCombineRule.MAX  # so a ball bounces on any floor
        live.collision_groups = groups(collider.layer, collider.collides_with | {QUERY_LAYER})
        self.choose_hooks(part)
        types = rapier.ActiveCollisionTypes
        live.active_collision_types = (
            types.all() - types.FIXED_FIXED if collider.trigger else types.default_types()
        )

    def choose_hooks(self, part: Part) -> None:
        """Only some colliders' contacts call Python. The seams choose their own."""
        if part.solid.collider.one_way or part.solid.kind == "character":
            self._seams.drop(part)
            part.live.active_hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS
        elif part not in self._seams:
            part.live.active_hooks = rapier.ActiveHooks.empty()

    def place(self, entity: int, place: Floats) -> None:
        part, scale = self._world.parts[entity], tuple(place[7:].tolist())
        owner, collider, before = part.solid.owner, part.solid.collider, part.solid.scale
        if is_resized := not before or any(
            abs(new - old) > 1e-5 * abs(old) for new, old in zip(scale, before, strict=True)
        ):
            if not collider.trigger and self._world.contacts(part):
                part = self._swapped(part)
            part.live.shape, part.solid.scale = shape_of(collider, scale), scale
            part.fine_shape = part.tops = part.planes = None
        if is_resized or owner != entity:
            pose = rapier.Isometry3.from_translation(*collider.offset * scale)
            pose = pose if owner == entity else isometry(place[:7]) * pose
            setattr(part.live, "position_wrt_parent" if owner else "position", pose)
            self.unweighed[owner] = None
            self.disturb([entity])
        self._world.is_stale = True

    def renew(self, part: Part) -> None:
        """Have the contacts of a body's collider found afresh."""
        shape, pose, new = part.live.shape, part.live.position_wrt_parent, self._swapped(part)
        new.live.shape, new.live.position_wrt_parent, new.solid.scale = shape, pose, part.solid.scale

    def _swapped(self, part: Part) -> Part:
        """rapier reuses the contacts of a pair that has not moved, even when a shape has changed."""
        self.remove(entity := part.solid.entity)
        self.set(entity, part.solid.owner, part.solid.collider)
        return self._world.parts[entity]

    def remove(self, entity: int) -> None:
        if (part := self._world.parts.pop(entity, None)) is not None:
            self._seams.forget(part)
            self.disturbed.discard(entity)
            self._world.raw.remove_collider(part.handle)
            self.removed.append(part.handle)
            self.unweighed[self.solids.pop(entity).owner] = None

    def disturb(self, entities: list[int]) -> None:
        self.disturbed.update(entities)
        self._seams.unsealed.update(entities)

    def wake_disturbed(self) -> None:
        """rapier wakes what touches a collider that is removed, but not one that is changed."""
        world = self._world
        for entity in sorted(self.disturbed):
            for pair in world.contacts(world.parts[entity]):
                for handle in (pair.collider1, pair.collider2):
                    if (body := world.bodies.get(world.by_handle[handle].solid.owner)) is not None:
                        body.wake_up(True)
        self.disturbed = set()

    def of(self, body: int) -> list[int]:
        return [self._world.by_handle[each].solid.entity for each in self._world.bodies[body].colliders]

    def touched_by(self, entity: int) -> list[int]:
        world, part = self._world, self._world.parts[entity]
        pairs = [
            (each.collider1, each.collider2) for each in world.contacts(part) if each.has_any_active_contact
        ]
        pairs += [each[:2] for each in world.raw.narrow_phase.intersection_pairs_with(part.handle) if each[2]]
        others = (world.by_handle.get(second if first == part.handle else first) for first, second in pairs)
        return [each.solid.entity for each in others if each is not None]

    def pose(self, entity: int) -> tuple[float, ...]:
        return pose_of(self._world.parts[entity].live.position)

    def bounds(self, entity: int) -> tuple[Vec3, Vec3]:
        box = self._world.parts[entity].live.compute_aabb()
        return vec(box.center), vec(box.half_extents)

    def position_at(self, entity: int, body_pose: Pose) -> Vec3:
        return vec((isometry(body_pose) * self._world.parts[entity].live.position_wrt_parent).translation)

    def carried(self, entity: int, then: Pose, origin: Vec3, point: Vec3) -> Vec3:
        now = shifted(self._world.parts[entity].live.position, -origin)
        before = shifted(isometry(then), -origin)
        local = before.inverse().transform_point(tuple(point))
        return vec(now.transform_point(local)) - vec(before.transform_point(local))
