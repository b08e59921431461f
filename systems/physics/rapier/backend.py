"""Steps rapier's world, and reads back what happened."""

from collections.abc import Collection, Mapping
from operator import attrgetter
from typing import Any

import numpy as np
import rapier3d as rapier

from vitrail.components.physics.backend import Collision, Stance, Step
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier.bodies import RapierBodies
from vitrail.systems.physics.rapier.colliders import RapierColliders
from vitrail.systems.physics.rapier.contact_hooks import ContactHooks
from vitrail.systems.physics.rapier.joints import RapierJoints
from vitrail.systems.physics.rapier.queries import RapierQueries
from vitrail.systems.physics.rapier.seams import Seams
from vitrail.systems.physics.rapier.world import RapierWorld

_INDEX, _POSITION = attrgetter("index"), attrgetter("position")
_POSE = np.array([6, 7, 8, 2, 3, 4, 5])  # a serialised one has two words of header, and its rotation first


class RapierBackend:
    def __init__(self) -> None:
        self._world, self._seams = world, seams = RapierWorld(), Seams()
        self.colliders = RapierColliders(world, seams)
        self.bodies = RapierBodies(world, self.colliders)
        self.joints, self.queries = RapierJoints(world, self.bodies), RapierQueries(world)
        self._hooks = ContactHooks(seams, world.by_handle)
        self._gravity: Vec3 | None = None

    def set_gravity(self, gravity: Vec3) -> None:
        if gravity != self._gravity:
            self._gravity, self._world.raw.gravity = gravity, tuple(gravity)
            self._world.raw.wake_up_all(True)
            self.bodies.set_weight(gravity.length)

    def step(self, stances: Mapping[int, Stance], landed: Collection[int]) -> Step:
        world, seams, bodies = self._world, self._seams, self.bodies
        self._hooks.begin_step(stances, landed)
        while seams.stale:
            self.colliders.renew(world.parts[min(seams.stale)])  # which takes it out of the set
            bodies.weigh()
        if bodies.dynamic:
            self.colliders.wake_disturbed()
            seams.seal(world)
        world.raw.physics_hooks = self._hooks  # each time, since a restore drops them
        world.raw.step()
        seams.unsealed.update(filter(world.parts.__contains__, bodies.steered))
        for entity in bodies.pushed:  # a force would otherwise last for ever
            world.bodies[entity].reset_forces(False)
            world.bodies[entity].reset_torques(False)
        world.is_stale, bodies.steered, bodies.pushed = False, [], []

        # Only the bodies that are awake are read back, so that a sleeping scene costs almost nothing. rapier
        # has no bulk access, and its serialised poses are three times as quick to get as its tuples.
        awake = [*filter(None, map(bodies.dynamic.get, map(_INDEX, world.raw.active_bodies())))]
        data = b"".join(map(rapier.Isometry3.to_bytes, map(_POSITION, map(world.bodies.__getitem__, awake))))
        poses = np.frombuffer(data, "<f4").reshape(-1, 9)[:, _POSE]
        return Step(awake, poses, self._collisions(), self._hooks.shoves)

    def _collisions(self) -> list[Collision]:
        world, found = self._world, []
        events, removed = world.events.drain_collision_events(), self.colliders.removed
        for event in self._without_renewals(events, set(removed)) if removed else events:
            handles, is_hit = (event.collider1, event.collider2), event.started and not event.sensor
            pair = world.raw.narrow_phase.contact_pair(*handles) if is_hit else None
            first, second = map(world.by_handle.__getitem__, handles)
            impulse = 0.0 if pair is None else pair.total_impulse_magnitude()
            found.append(Collision(first.solid, second.solid, event.started, event.sensor, impulse))
        while removed:
            del world.by_handle[removed.pop()]
        return found

    def _without_renewals(self, events: list[Any], removed: set[Any]) -> list[Any]:
        """A collider that was replaced, and touches what it did before, has neither left nor entered.

        Nor have two that a load took away together.
        """
        named = []
        for event in events:
            solids = [self._world.by_handle[each].solid for each in (event.collider1, event.collider2)]
            if not (solids[0].is_replaced and solids[1].is_replaced):
                named.append((event, (event.sensor, frozenset((each.entity, each.owner) for each in solids))))
        lost = {pair for each, pair in named if each.collider1 in removed or each.collider2 in removed}
        kept = lost & {pair for each, pair in named if each.started}
        return [each for each, pair in named if pair not in kept]
