"""Emits CollisionEnter and CollisionExit, and carries what is touching through a save."""

import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from vitrail.components.physics.backend import Solid
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import CollisionEnter, CollisionExit
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.physics.touching import Touch
from vitrail.components.transform import Transform
from vitrail.extend import blocks
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.engine.world import World

_COLUMNS = {kind: hidden_fields(kind).touching for kind in (RigidBody, Character)}


@dataclass
class Collisions:
    """Its fields are plain data, and are empty except between a load and the next step."""

    loaded: dict[int, list[Touch]] = field(default_factory=dict)  # by their own colliders
    places: dict[int, bytes] = field(default_factory=dict)  # of each loaded collider that was touching

    def touches_of(self, world: World, own: int, others: Collection[int]) -> list[Touch]:
        """What a save keeps of a collider that is touching these."""
        if own in self.loaded or not others or not world.has(own, Transform):
            return self.loaded.get(own, [])
        place = _place(world, own)
        return [
            Touch(own, each, zlib.crc32(place + _place(world, each)))
            for each in sorted(others)
            if world.has(each, Transform)
        ]

    def take_loaded(self, world: World) -> None:
        """Note what was saved as touching, and so has had its CollisionEnter."""
        found: dict[int, list[Touch]] = {}
        for kind, column in _COLUMNS.items():
            for block in blocks(world, Transform, kind):
                if len(rows := np.flatnonzero(block.read(column))):
                    for each in chain.from_iterable(block.read(column)[rows]):
                        found.setdefault(each.own, []).append(each)
                    block.read(column).fill(())
                    block.mark_written(column, rows)
        for own, touches in found.items():
            if world.has(own, Transform):
                self.loaded[own], self.places[own] = touches, _place(world, own)

    def forget(self, replaced: Collection[int]) -> None:
        for entity in [each for each in self.loaded if each in replaced]:
            del self.loaded[entity], self.places[entity]

    def finish_step(
        self, world: World, solids: dict[int, Solid], touched: Callable[[int], Collection[int]]
    ) -> None:
        """Report the loaded pairs that turned out to have parted."""
        pairs = {(min(each[:2]), max(each[:2])) for own in self.loaded.values() for each in own if each.other}
        self.loaded, self.places = {}, {}
        for first, second in sorted(pairs):
            if first in solids and second in solids and second not in touched(first):
                one, other = solids[first], solids[second]
                self.exit(world, one, other, one.collider.trigger or other.collider.trigger)

    def enter(self, world: World, first: Solid, second: Solid, is_trigger: bool, impulse: float) -> None:
        if not self.places or not (
            self._was_touching(world, first.entity, second.entity)
            or self._was_touching(world, second.entity, first.entity)
        ):
            met, bodies = _described(first, second, is_trigger)
            world.events.emit(CollisionEnter(*met, impulse, _bodies=bodies))

    def exit(self, world: World, first: Solid, second: Solid, is_trigger: bool) -> None:
        met, bodies = _described(first, second, is_trigger)
        world.events.emit(CollisionExit(*met, _bodies=bodies))

    def _was_touching(self, world: World, own: int, other: int) -> bool:
        if own not in self.places or not world.has(other, Transform):
            return False
        where = zlib.crc32(self.places[own] + _place(world, other))
        return any(
            each.other == other or (not each.other and each.where == where) for each in self.loaded[own]
        )


def _place(world: World, entity: int) -> bytes:
    """To the centimetre."""
    transform = world.get(entity, Transform)
    position = transform.position if world.parent(entity) is None else transform.world_position
    return repr([round(each * 100) for each in position]).encode()


def _described(
    first: Solid, second: Solid, is_trigger: bool
) -> tuple[tuple[int, int, bool], tuple[int, int]]:
    if second.collider.trigger and not first.collider.trigger:
        first, second = second, first
    bodies = EntityId(first.owner or first.entity), EntityId(second.owner or second.entity)
    return (EntityId(first.entity), EntityId(second.entity), is_trigger), bodies
