"""A client's own player: the input that it sends, and the entities that it moves ahead of the server."""

import math
from collections import deque
from itertools import pairwise
from typing import Any

from vitrail.components.physics.character import Character
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.framework.engine.world import World
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.net.inputs import Names, PlayerInput
from vitrail.systems.net.protocol import MAX_OWNED, MAX_TICKS, PACKED_POSE, Inputs, Pulse, Tick, Welcome
from vitrail.systems.net.showing.clock import PlaybackClock
from vitrail.systems.net.showing.mirror import Mirror
from vitrail.systems.net.showing.prediction import Prediction
from vitrail.systems.net.transport.connection import Violation

_MOTION: dict[type[Any], tuple[str, ...]] = {
    Transform: ("position", "rotation"),
    Character: ("velocity",),
    RigidBody: ("velocity", "angular_velocity"),
}
_SILENCE = 0.5  # seconds beyond two updates, after which the server is taken to stand still


class Steering:
    """It takes as many steps as the server does: fewer in slow motion, and none while that pauses or stalls.

    In the others the player's input is idle, and whatever else moves their entities, as gravity, is undone.
    """

    def __init__(self, welcome: Welcome, mirror: Mirror, clock: PlaybackClock) -> None:
        self._player, self._names = welcome.player, Names(welcome.actions, welcome.axes)
        self._mirror, self._clock = mirror, clock
        self._patience, self.has_news = _SILENCE + 2 * welcome.interval, False
        self._ticks: deque[Tick] = deque(maxlen=MAX_TICKS)
        self._tick = self._used = self._pressed = 0
        self._predictions: dict[int, Prediction] = {}
        self._pace, self._owed, self._pulse_time, self._heard_at = 1.0, 0.0, -1.0, math.inf
        self._frozen: list[tuple[Any, str, Any]] | None = None

    def feel(self, world: World, time: float, pulse: Pulse) -> None:
        if time <= self._pulse_time:
            return
        self._pulse_time, self._heard_at = time, self._clock.own
        self._used, self._pace = pulse.tick, pulse.pace
        slots = self._mirror.slots
        for remote, parent, data in pulse.owned:
            if len(data) != PACKED_POSE.size or not math.isfinite(sum(pose := PACKED_POSE.unpack(data))):
                raise Violation("it sent a pose that is not seven numbers")
            prediction = self._predictions.get(entity := slots.local(remote))
            if prediction is None or not world.has(entity, Transform):
                continue
            # A pose is ahead of the timeline, so it may be relative to a parent that is yet to come.
            if slots.remote.get(world.parent(entity) or 0, 0) == parent:
                if not pulse.pace:
                    prediction.restart(self._tick, world.get(entity, Transform))
                prediction.heard(pulse.tick, pose)

    def begin_step(self, world: World, owned: list[int], aim: Vec3) -> PlayerInput:
        mirror, tick = self._mirror, self._names.tick(world.input, aim)
        own = [each for each in owned if world.has(each, Transform)][:MAX_OWNED]
        kept = {entity: each for entity, each in self._predictions.items() if entity not in mirror.reparented}
        self._predictions = {each: kept.get(each) or Prediction() for each in own}
        mirror.predicted, mirror.reparented = own, set()
        for entity, prediction in self._predictions.items():
            prediction.correct(world.get(entity, Transform))

        pace = 0.0 if self._clock.own - self._heard_at > self._patience else self._pace
        self._owed += min(pace / (world.time.scale or 1), 1)
        self._pressed = self._pressed | tick.pressed if pace else 0
        if self._owed < 1 - 1e-9:
            self._frozen = [each for entity in own for each in _motion_of(world, entity)]
            return PlayerInput(self._player, self._names, Tick(aim=tick.aim))
        self._ticks.append(tick := Tick(tick.held, self._pressed, tick.axes, tick.aim))
        self._owed, self._tick, self._pressed, self.has_news = self._owed - 1, self._tick + 1, 0, True
        return PlayerInput(self._player, self._names, tick)

    def end_step(self, world: World) -> None:
        frozen, self._frozen = self._frozen, None
        for component, name, value in frozen or ():
            if component.storage_place.is_live and getattr(component, name) != value:
                setattr(component, name, value)
        for entity, prediction in self._predictions.items() if frozen is None else ():
            if world.has(entity, Transform):
                prediction.remember(self._tick, world.get(entity, Transform))

    def inputs(self, frames: int) -> Inputs:
        """All that the server has not used yet, since any datagram may be lost."""
        ticks, self.has_news = list(self._ticks)[-max(self._tick - self._used, 1) :], False
        return Inputs(
            self._tick, frames, [None if now == last else now for last, now in pairwise([None, *ticks])]
        )


def _motion_of(world: World, entity: int) -> list[tuple[Any, str, Any]]:
    held = [(world.get(entity, kind), names) for kind, names in _MOTION.items() if world.has(entity, kind)]
    return [(component, name, getattr(component, name)) for component, names in held for name in names]
