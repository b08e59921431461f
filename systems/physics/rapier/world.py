"""rapier's world, and its object for each of our bodies and colliders."""

import os
import weakref
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import rapier3d as rapier

from vitrail.components.physics.backend import Kind, Solid
from vitrail.components.physics.collider import LAST_LAYER
from vitrail.framework.reflection.registry import register_type

QUERY_LAYER = LAST_LAYER + 1  # every collider meets it, so that a query sees them all
_FASTEST = 1e13  # more than a RigidBody accepts. rapier's own cap is 400 m/s
_ENTITY = attrgetter("solid.entity")
_worlds: "weakref.WeakSet[RapierWorld]" = weakref.WeakSet()

# rapier's snapshot has the state of these, or else they never change.
for _each in (rapier.RigidBody, rapier.Collider, rapier.SharedShape, rapier.Isometry3):
    register_type(_each, role="transient")


@dataclass
class Part:
    solid: Solid
    handle: Any
    live: Any
    # These are made from its shape when they are first needed.
    fine_shape: Any = None  # of a mesh or a hull: what Characters meet
    tops: Any = None  # of a one-way collider: the triangles that face up
    planes: Any = None  # of a large hull: its faces, for rays


class RapierWorld:
    def __init__(self) -> None:
        self._attach(rapier.PhysicsWorld())
        self.raw.integration_parameters.normalized_max_linear_velocity = _FASTEST
        self.ground = self.raw.add_body(rapier.RigidBody.fixed())  # for joints that have no other body
        self.bodies: dict[int, Any] = {}
        self.handles: dict[int, Any] = {}  # of the bodies
        self.kinds: dict[int, Kind] = {}
        self.parts: dict[int, Part] = {}
        self.by_handle: dict[Any, Part] = {}  # a removed one stays until its last events are read
        self.is_stale = False  # something has moved since queries last caught up

    def _attach(self, raw: Any) -> None:
        self.raw = raw
        raw.set_num_threads(1)  # which is as fast as more, and repeats exactly
        _worlds.add(self)
        raw.event_handler = self.events = rapier.ChannelEventCollector()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"raw": bytes(self.raw.snapshot()), "events": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Handles outlast a restore, but the objects that they stand for do not."""
        vars(self).update(state)
        self._attach(rapier.PhysicsWorld.restore(state["raw"]))
        self.bodies.update((entity, self.raw.rigid_bodies[each]) for entity, each in self.handles.items())
        for part in self.parts.values():
            part.live = self.raw.colliders[part.handle]

    def queries(self) -> Any:
        if self.is_stale:
            self.raw.update_query_pipeline()
            self.is_stale = False
        return self.raw.query_pipeline

    def parts_in(self, bounds: Any, among: Any) -> list[Part]:
        """Those whose own bounds meet these, and perhaps a few more, oldest first."""
        handles: list[Any] = []
        self.queries().intersect_aabb_conservative(bounds, handles.append, among)
        return sorted(map(self.by_handle.__getitem__, handles), key=_ENTITY)

    def met_by(self, part: Part) -> Any:
        """A filter for what could stop a body's collider."""
        among = rapier.QueryFilter.new().exclude_sensors().exclude_rigid_body(self.handles[part.solid.owner])
        return among.groups(part.live.collision_groups)

    def contacts(self, part: Part) -> list[Any]:
        return list(self.raw.narrow_phase.contact_pairs_with(part.handle))


def _restart_threads() -> None:
    """A forked process has no copy of them, and a step would wait for one for ever."""
    for world in list(_worlds):
        world.raw.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_threads)
