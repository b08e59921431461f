"""Despawns a client's copies, though never before its systems have read the events that name them."""

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.systems.net.id_sets import NO_IDS, Array
from vitrail.systems.net.places import world_poses


class Despawner:
    """One frame of a client's may play several of the server's: an event, and then the end of its entity.

    That entity stays where it is until the next frame. Holding the timeline back instead would leave a slow
    client ever further behind.
    """

    def __init__(self) -> None:
        self.named: set[int] = set()  # by this frame's events and messages
        self._put_off = NO_IDS

    def begin_frame(self, world: World) -> None:
        self.named.clear()
        if len(entities := self._put_off):
            self._put_off = NO_IDS
            self.despawn(world, entities)

    def despawn(self, world: World, entities: Array) -> None:
        if named := [each for each in self.named.intersection(entities.tolist()) if each in world]:
            staying = set().union(*map(world.resources[Storage].hierarchy.family, named))
            _set_loose(world, [each for each in named if (world.parent(each) or each) not in staying])
            stays = np.isin(entities, list(staying))
            self._put_off, entities = np.append(self._put_off, entities[stays]), entities[~stays]
        world.despawn_many(entities)
        for entity in entities.tolist():
            world.resources[StateStack].kept.pop(entity, None)


def _set_loose(world: World, children: list[int]) -> None:
    """So that their parents neither take them along nor carry them to where they never were."""
    if children:
        poses = world_poses(world.resources[Storage], np.array(children))
        for child, *pose in zip(children, *(each.T.tolist() for each in poses), strict=True):
            world.set_parent(child, None)
            if world.has(child, Transform):
                place = world.get(child, Transform)
                place.position, place.rotation, place.scale = pose
