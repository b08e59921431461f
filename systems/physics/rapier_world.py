"""rapier's bodies, colliders and joints, one for each of ours."""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.collider import Collider
from vitrail.components.physics.joint import Joint, changed
from vitrail.components.physics.rigid_body import Bodies, unlocked
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.math.hull import hull_planes, ray_entry
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.quat import Quat, from_axes
from vitrail.framework.math.ray import Hit
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.physics.body_table import CHARACTER, DYNAMIC, KINEMATIC, STATIC
from vitrail.systems.physics.contact_hooks import ContactHooks
from vitrail.systems.physics.joints import built_joint
from vitrail.systems.physics.seams import FLUSH, Seams
from vitrail.systems.physics.shapes import QUERY_BIT, groups, grown, isometry, pose_of, ray, shape_of, vec
from vitrail.systems.physics.threads import use_one_thread

_TYPES = {
    DYNAMIC: rapier.RigidBodyType.DYNAMIC,
    KINEMATIC: rapier.RigidBodyType.KINEMATIC_POSITION_BASED,
    STATIC: rapier.RigidBodyType.FIXED,
    CHARACTER: rapier.RigidBodyType.KINEMATIC_POSITION_BASED,
}
_AXIS_LOCKS = [
    getattr(rapier.LockedAxes, f"{way}_LOCKED_{axis}")
    for way in ("TRANSLATION", "ROTATION")
    for axis in "XYZ"
]
_LARGE_HULL = 20.0  # metres. rapier searches for where a ray meets a hull, and errs more on a large one
_FASTEST = 1e13  # more than a RigidBody accepts. rapier's own cap is 400 m/s
# rapier puts a body to sleep once no point of it has moved at twice such a speed for half a second. A pile
# trembles in proportion to its weight, so the speed is in proportion to gravity, between these two.
_SLEEP_SPEED, _LEAST_SLEEP_SPEED = 0.002, 1e-5


# rapier's snapshot has the state of these, or else they never change.
for _each in (rapier.RigidBody, rapier.Collider, rapier.SharedShape, rapier.Isometry3):
    register_type(_each, role="transient")


@dataclass
class ColliderRecord:
    entity: int
    owner: int  # the entity of its body, or 0
    collider: Collider
    handle: Any
    live: Any
    scale: tuple[float, ...] = ()
    fine_shape: Any = (
        None  # for a mesh or a hull: what Characters meet, made from its shape when it is first needed
    )
    tops: Any = None  # the same for a one-way collider: the triangles that face up
    planes: Any = None  # the same for a large hull: its faces, for rays
    is_replaced: bool = False  # a load has taken its entity away


class _JointRecord(NamedTuple):
    handle: Any
    joint: Joint
    own: Any  # each end's place on its body
    theirs: Any
    length: float | None  # of a spring or a rope


class RapierWorld:
    def __init__(self, bodies: Bodies) -> None:
        self._seams, self.bodies = Seams(), bodies
        self.by_handle: dict[Any, ColliderRecord] = {}  # a removed one stays until its last events are read
        self.hooks = ContactHooks(self._seams, self.by_handle)
        self._attach(rapier.PhysicsWorld())
        self.world.integration_parameters.normalized_max_linear_velocity = _FASTEST
        self.handles: dict[int, Any] = {}
        self.solids: dict[int, ColliderRecord] = {}
        self.characters: set[int] = set()
        self._removed: list[Any] = []
        self._joints: dict[int, _JointRecord] = {}
        self._tied_to: dict[int | None, set[int]] = {}  # whose joints name each entity
        self._loosened: set[int] = set()  # those whose other end has since gained or lost its body
        self._masses: dict[int, float] = {}
        self._unweighed: dict[int, None] = {}
        self._ground = self.world.add_body(rapier.RigidBody.fixed())
        self._is_stale = False
        self._gravity: Vec3 | None = None
        self._weight = 1.0  # gravity as a share of the Earth's, rounded up to a power of two
        self._disturbed: set[int] = set()  # colliders that have changed or been put elsewhere since the step
        self._unsealed: set[int] = set()  # colliders whose seams are out of date
        self._steered: set[int] = set()  # the colliders of kinematic bodies that the next step will move

    def _attach(self, world: Any) -> None:
        self.world = world
        use_one_thread(self, world)
        world.event_handler = self.events = rapier.ChannelEventCollector()
        world.physics_hooks = self.hooks

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"world": bytes(self.world.snapshot()), "events": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Handles outlast a restore, but the objects that they stand for do not."""
        vars(self).update(state)
        self._attach(rapier.PhysicsWorld.restore(state["world"]))
        self.bodies.update((entity, self.world.rigid_bodies[each]) for entity, each in self.handles.items())
        for solid in self.solids.values():
            solid.live = self.world.colliders[solid.handle]

    def queries(self) -> Any:
        if self._is_stale:
            self.world.update_query_pipeline()
            self._is_stale = False
        return self.world.query_pipeline

    def filter(self, layers: Iterable[int], is_ignored: Callable[[int], bool] | None, triggers: bool) -> Any:
        chosen = rapier.QueryFilter.new().groups(groups(QUERY_BIT, layers))
        if is_ignored is not None:
            solids = self.by_handle
            chosen = chosen.predicate(
                lambda handle, _: (
                    not any(map(is_ignored, {solids[handle].entity, solids[handle].owner} - {0}))
                )
            )
        return chosen if triggers else chosen.exclude_sensors()

    def cast_ray(self, start: Vec3, way: Vec3, reach: float, among: Any) -> Hit | None:
        found = self.queries().cast_ray_and_get_normal(ray(start, way), reach, True, among)
        if found is None:
            return None
        solid, far, normal = self.by_handle[found[0]], found[1].time_of_impact, vec(found[1].normal)
        if solid.collider.shape == "convex" and (solid.collider.size * solid.scale).length > _LARGE_HULL:
            if solid.planes is None and (hull := solid.live.shape.as_convex_polyhedron()) is not None:
                solid.planes = hull_planes(np.asarray(hull.points))
            if solid.planes is not None:
                pose = pose_of(solid.live.position)
                back = (turn := Quat(*pose[3:])).inverse()
                far, facing = ray_entry(solid.planes, back * (start - pose[:3]), back * way)
                normal = turn * facing.tolist()
        return Hit(EntityId(solid.entity), start + way * far, normal if far else -way, far)

    def met_by(self, solid: ColliderRecord) -> Any:
        """A filter for what could stop a body's collider."""
        among = rapier.QueryFilter.new().exclude_sensors().exclude_rigid_body(self.handles[solid.owner])
        return among.groups(solid.live.collision_groups)

    def solids_in(self, bounds: Any, among: Any) -> list[ColliderRecord]:
        """Those whose own bounds meet these, and perhaps a few more, oldest first."""
        handles: list[Any] = []
        self.queries().intersect_aabb_conservative(bounds, handles.append, among)
        return sorted(map(self.by_handle.__getitem__, handles), key=lambda each: each.entity)

    def is_dynamic(self, entity: int) -> bool:
        """Whether this entity's collider is part of a dynamic body."""
        owner = self.solids[entity].owner
        return owner in self.bodies and bool(self.bodies[owner].is_dynamic)

    def is_mover(self, entity: int) -> bool:
        """Whether it is part of something that physics moves."""
        return self.solids[entity].owner in self.characters or self.is_dynamic(entity)

    def is_scenery(self, solid: ColliderRecord) -> bool:
        """Whether it is solid from every side, and nothing can push it."""
        return not (solid.collider.trigger or solid.collider.one_way or self.is_mover(solid.entity))

    def is_jointed(self, entity: int) -> bool:
        return entity in self._joints or entity in self._tied_to

    def movers_near(self, solid: ColliderRecord) -> set[int]:
        """The dynamic bodies and the Characters whose bounds meet a collider's."""
        near = self.solids_in(solid.live.compute_aabb(), rapier.QueryFilter.new().exclude_fixed())
        return {each.owner for each in near if self.is_mover(each.entity)}

    def touched_by(self, entity: int) -> list[int]:
        """The colliders that rapier last found this one to be touching."""
        solid = self.solids[entity]
        pairs = [
            (each.collider1, each.collider2) for each in self._contacts(solid) if each.has_any_active_contact
        ]
        pairs += [
            each[:2] for each in self.world.narrow_phase.intersection_pairs_with(solid.handle) if each[2]
        ]
        others = (self.by_handle.get(second if first == solid.handle else first) for first, second in pairs)
        return [each.entity for each in others if each is not None]

    def resistance(self, entity: int, point: Vec3, way: Vec3) -> float:
        """The mass that a body seems to have, to a push at one point."""
        body = self.bodies[entity]
        linvel, angvel = body.linvel, body.angvel
        body.linvel = body.angvel = 0, 0, 0
        body.apply_impulse_at_point(tuple(way), tuple(point), True)
        gained = vec(body.velocity_at_point(tuple(point))).dot(way)
        body.linvel, body.angvel = linvel, angvel
        return 1 / max(gained, 1e-12)

    def set_gravity(self, gravity: Vec3) -> None:
        if gravity == self._gravity:
            return
        self._gravity, self.world.gravity = gravity, tuple(gravity)
        self.world.wake_up_all(True)
        # The rounding spares a game that varies gravity from visiting every body at every step.
        weight = 2.0 ** math.ceil(math.log2(max(gravity.length / 10, 1e-9)))
        if weight != self._weight:
            self._weight = weight
            for entity in self.bodies:
                self._set_sleep_speed(entity)

    def _set_sleep_speed(self, entity: int) -> None:
        body, tie = self.bodies[entity], self._joints.get(entity)
        activation = body.activation
        share = min(self._weight * abs(body.gravity_scale), 1)
        is_motor = tie is not None and bool(tie.joint.motor)
        activation.linear_threshold = 0 if is_motor else max(_SLEEP_SPEED * share, _LEAST_SLEEP_SPEED)
        body.activation = activation

    def _contacts(self, solid: ColliderRecord) -> list[Any]:
        return list(self.world.narrow_phase.contact_pairs_with(solid.handle))

    def _wake_disturbed(self) -> None:
        """rapier wakes what touches a collider that is removed, but not one that is changed."""
        for entity in sorted(self._disturbed):
            for pair in self._contacts(self.solids[entity]):
                for handle in (pair.collider1, pair.collider2):
                    if (body := self.bodies.get(self.by_handle[handle].owner)) is not None:
                        body.wake_up(True)
        self._disturbed = set()

    def _seal_seams(self) -> None:
        """Only scenery with flat faces has seams: between its triangles, or against more of the same."""

        def is_scenery(solid: ColliderRecord) -> bool:
            return solid.collider.shape in ("box", "convex", "mesh") and self.is_scenery(solid)

        among = rapier.QueryFilter.new().exclude_dynamic()
        for solid in [self.solids[each] for each in sorted(self._unsealed)]:
            if not is_scenery(solid):
                self._seams.drop(solid)
                continue
            near = self.solids_in(grown(solid.live.compute_aabb(), FLUSH), among)
            neighbours = [each for each in near if each is not solid and is_scenery(each)]
            if neighbours or solid in self._seams or solid.collider.shape == "mesh":
                for each in [solid, *(each for each in neighbours if each not in self._seams)]:
                    self._seams.copy(each)
        self._unsealed = set()
        self._seams.refresh()

    def step(self, has_dynamic_bodies: bool) -> tuple[list[Any], list[Any]]:
        """Gives the collision events, and the handles to drop from `by_handle` once those are read."""
        self.hooks.begin_step()
        stale = sorted(self.by_handle[each].entity for each in self._seams.stale if each in self.by_handle)
        self._seams.stale.clear()
        for entity in filter(self.solids.__contains__, stale):
            self._renew(entity)
        if has_dynamic_bodies:
            self._wake_disturbed()
            self._seal_seams()
        self.world.step()
        self._is_stale, removed, self._removed = False, self._removed, []
        self._unsealed |= self._steered
        self._steered = set()
        events = self.events.drain_collision_events()
        return self._without_renewals(events, set(removed)) if removed else events, removed

    def _renew(self, entity: int) -> None:
        """Swap a body's collider for one just like it, so that rapier drops its contacts."""
        old = self.solids[entity]
        shape, pose = old.live.shape, old.live.position_wrt_parent
        self.remove_collider(entity)
        self.set_collider(entity, old.owner, old.collider)
        new = self.solids[entity]
        new.live.shape, new.live.position_wrt_parent, new.scale = shape, pose, old.scale
        self.weigh()

    def _without_renewals(self, events: list[Any], removed: set[Any]) -> list[Any]:
        """A collider that was replaced, and touches what it did before, has neither left nor entered.

        Nor have two that a load took away together.
        """
        events = [
            each
            for each in events
            if not (self.by_handle[each.collider1].is_replaced and self.by_handle[each.collider2].is_replaced)
        ]

        def pair(event: Any) -> object:
            solids = self.by_handle[event.collider1], self.by_handle[event.collider2]
            return event.sensor, frozenset((each.entity, each.owner) for each in solids)

        lost = {pair(each) for each in events if each.collider1 in removed or each.collider2 in removed}
        kept = lost & {pair(each) for each in events if each.started}
        return [each for each in events if pair(each) not in kept]

    def set_body(self, entity: int, kind: int, settings: list[float], pose: Floats) -> Any:
        if entity not in self.bodies:
            self.handles[entity] = self.world.add_body(
                rapier.RigidBodyBuilder(_TYPES[kind]).position(isometry(pose[:7]))
            )
            self.bodies[entity] = self.world.rigid_bodies[self.handles[entity]]
            self._loosened.update(self._tied_to.get(entity, ()))
        body = self.bodies[entity]
        (
            self._masses[entity],
            body.linear_damping,
            body.angular_damping,
            body.gravity_scale,
            locked,
            bullet,
            axes,
        ) = settings
        body.body_type, body.ccd_enabled = _TYPES[kind], bool(bullet)
        locks = [each for bit, each in enumerate(_AXIS_LOCKS) if int(axes) >> bit & 1 or (locked and bit > 2)]
        body.locked_axes = functools.reduce(operator.or_, locks, rapier.LockedAxes.empty())
        if axes:
            body.linvel = unlocked(body.linvel.to_tuple(), int(axes))
            body.angvel = unlocked(body.angvel.to_tuple(), int(axes) >> 3)
        body.allow_fast_rotation = True  # or else rapier caps its spin at 2,700 degrees a second
        self._set_sleep_speed(entity)
        body.wake_up(True)
        if (kind == CHARACTER) != (entity in self.characters):
            self.characters ^= {entity}
            for part in self.parts(entity):
                self._choose_hooks(self.solids[part])
        self._unweighed[entity] = None
        self._disturb(self.parts(entity))
        return body

    def remove_body(self, entity: int) -> None:
        if entity in self.bodies:
            for handle in self.bodies[entity].colliders:
                self.remove_collider(self.by_handle[handle].entity)
            self.world.remove_body(self.handles.pop(entity))
            del self.bodies[entity], self._masses[entity]
            self.characters.discard(entity)
            self._loosened.update(self._tied_to.get(entity, ()))

    def take_loosened(self) -> list[int]:
        """The entities whose joints must be set again."""
        loosened, self._loosened = self._loosened, set()
        return sorted(loosened)

    def set_collider(self, entity: int, owner: int, collider: Collider) -> None:
        """`place_collider` must follow."""
        if entity in self.solids and self.solids[entity].owner != owner:
            self.remove_collider(entity)
        if entity not in self.solids:
            builder = rapier.Collider.ball(1).active_events(rapier.ActiveEvents.COLLISION_EVENTS)
            handle = self.world.add_collider(builder, self.handles.get(owner))
            self.solids[entity] = self.by_handle[handle] = ColliderRecord(
                entity, owner, collider, handle, self.world.colliders[handle]
            )
        solid = self.solids[entity]
        solid.collider, solid.scale, live = collider, (), solid.live
        live.is_sensor, live.friction, live.restitution = collider.trigger, collider.friction, collider.bounce
        live.restitution_combine_rule = rapier.CoefficientCombineRule.MAX  # so a ball bounces on any floor
        live.collision_groups = groups(1 << collider.layer, collider.collides_with, QUERY_BIT)
        self._choose_hooks(solid)
        types = rapier.ActiveCollisionTypes
        live.active_collision_types = (
            types.all() - types.FIXED_FIXED if collider.trigger else types.default_types()
        )

    def _choose_hooks(self, solid: ColliderRecord) -> None:
        """Only some colliders' contacts call Python. The seams choose their own."""
        if solid.collider.one_way or solid.owner in self.characters:
            self._seams.drop(solid)
            solid.live.active_hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS
        elif solid not in self._seams:
            solid.live.active_hooks = rapier.ActiveHooks.empty()

    def place_collider(self, entity: int, place: Floats) -> None:
        """`place` is a pose and a scale. A body's own collider takes only the scale."""
        solid, scale = self.solids[entity], tuple(place[7:].tolist())
        is_resized = not solid.scale or any(
            abs(new - old) > 1e-5 * abs(old) for new, old in zip(scale, solid.scale, strict=True)
        )
        if is_resized and not solid.collider.trigger and self._contacts(solid):
            # rapier reuses the contacts of a pair that has not moved, even when a shape has changed.
            self.remove_collider(entity)
            self.set_collider(entity, solid.owner, solid.collider)
            solid = self.solids[entity]
        if is_resized:
            solid.live.shape, solid.scale, solid.fine_shape = shape_of(solid.collider, scale), scale, None
            solid.tops = solid.planes = None
        if is_resized or solid.owner != entity:
            pose = rapier.Isometry3.from_translation(*solid.collider.offset * scale)
            pose = pose if solid.owner == entity else isometry(place[:7]) * pose
            setattr(solid.live, "position_wrt_parent" if solid.owner else "position", pose)
            self._unweighed[solid.owner] = None
            self._disturb([entity])
        self._is_stale = True

    def teleport(self, entity: int, pose: Floats) -> None:
        self.bodies[entity].position, self._is_stale = isometry(pose[:7]), True
        self._disturb(self.parts(entity))

    def correct(self, entity: int, position: list[float]) -> None:
        """Move a body by so little that nothing else need know."""
        self.bodies[entity].translation, self._is_stale = tuple(position), True

    def steer(self, entity: int, pose: Floats) -> None:
        """Have a kinematic body travel there during the next step, pushing what is in its way."""
        self.bodies[entity].set_next_kinematic_position(isometry(pose[:7]))
        self._steered.update(self.parts(entity))

    def parts(self, entity: int) -> list[int]:
        return [self.by_handle[handle].entity for handle in self.bodies[entity].colliders]

    def _disturb(self, colliders: list[int]) -> None:
        self._disturbed.update(colliders)
        self._unsealed.update(colliders)

    def remove_collider(self, entity: int) -> None:
        if (solid := self.solids.pop(entity, None)) is not None:
            self._seams.drop(solid)
            for pending in (self._disturbed, self._unsealed, self._steered):
                pending.discard(entity)
            self.world.remove_collider(solid.handle)
            self._removed.append(solid.handle)
            self._unweighed[solid.owner] = None

    def weigh(self) -> None:
        """Spread each changed body's mass evenly through its colliders."""
        for entity in filter(self.bodies.__contains__, self._unweighed):
            body, mass = self.bodies[entity], self._masses[entity]
            parts = [self.by_handle[handle] for handle in body.colliders]
            volume = (
                sum(each.live.volume for each in parts if not each.collider.trigger) if body.is_dynamic else 0
            )
            for each in parts:
                each.live.density = mass / volume if volume > 1e-12 and not each.collider.trigger else 0.0
            rest = 0.0 if volume > 1e-12 else mass
            body.set_additional_mass_properties(
                rapier.MassProperties((0, 0, 0), rest, (rest / 10,) * 3), True
            )
            body.recompute_mass_properties_from_colliders(self.world.colliders)
        self._unweighed = {}

    def set_joint(self, entity: int, joint: Joint | None, scale: Floats) -> None:
        if (tie := self._joints.pop(entity, None)) is not None:
            self.world.impulse_joints.remove(tie.handle, True)
            self._tied_to[tie.joint.other].remove(entity)
            if not self._tied_to[tie.joint.other]:
                del self._tied_to[tie.joint.other]
            if entity in self.bodies:
                self._set_sleep_speed(entity)
        if joint is None:
            return
        other = self.handles.get(joint.other or 0, self._ground)
        turn = Quat.looking(joint.axis) * from_axes((0, 0, -1), (0, 1, 0), (1, 0, 0))  # its X is the axis
        own = isometry((*joint.anchor * Vec3(*scale), *turn))
        theirs = self.world.rigid_bodies[other].position.inverse() * self.bodies[entity].position * own
        if (rest := joint._rest) is not None:  # noqa: SLF001  (it comes from a save, and games never set it)
            theirs *= isometry(rest)
        length = joint.length
        if joint.other_anchor is not None:
            place = joint.other_anchor * Vec3(
                *(self.solids[joint.other].scale if joint.other in self.solids else (1, 1, 1))
            )
            theirs = isometry((*place, 0, 0, 0, 1))
            if joint.length is None:  # as long as the gap is now
                ends = self.world.rigid_bodies[other].position * theirs, self.bodies[entity].position * own
                length = math.dist(*(each.translation.to_tuple() for each in ends))
        built = built_joint(joint, theirs, own, length)
        handle = self.world.impulse_joints.insert(other, self.handles[entity], built, True)
        self._joints[entity] = _JointRecord(handle, joint, own, theirs, length)
        self._tied_to.setdefault(joint.other, set()).add(entity)
        self._set_sleep_speed(entity)

    def joint_as_it_stands(self, entity: int, joint: Joint) -> Joint:
        """One that holds the same way when it is added to bodies that have moved since this one was."""
        tie, other = self._joints.get(entity), self.handles.get(joint.other or 0, self._ground)
        if tie is None or tie.joint != joint or entity not in self.bodies:
            return joint
        if tie.length is not None:
            return changed(joint, length=tie.length)
        rest = (
            (self.bodies[entity].position * tie.own).inverse()
            * self.world.rigid_bodies[other].position
            * tie.theirs
        )
        return changed(joint, _rest=pose_of(rest))
