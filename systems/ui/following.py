"""Where cameras show the entities that UIs follow, for all of them at once."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.camera import Camera, cameras_in_order
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.components.ui.root import UI
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import Latest
from vitrail.systems.render.view import camera_rect, camera_view
from vitrail.systems.transforms import WorldMatrices

_FAR_OFF = 1e6  # pixels


class Followers:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._matrices, self._latest = storage, WorldMatrices(storage), Latest()
        self.choose([])

    def choose(self, uis: list[UI]) -> None:
        """`numbers` are then the places in this list of those that follow something."""
        chosen = [(number, each) for number, each in enumerate(uis) if each.follow is not None]
        facts = [
            (n, operator.index(each.follow or 0), -1 if each.camera is None else each.camera)
            for n, each in chosen
        ]
        self.numbers, self._entities, self._cameras = np.array(facts, np.int64).reshape(-1, 3).T
        self._orders = np.array([each.order for _, each in chosen], float)
        self._lifts = np.array([each.world_offset for _, each in chosen]).reshape(-1, 3).T
        self._latest = Latest()

    def places(self, world: World) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[Any], NDArray[Any]]:
        """Each one's pixel; whether its entity is there and before its camera; and that camera's edges.

        Last come their `numbers` again, with the farther first among those of one order.
        """
        rows = self._storage.rows(Transform)
        points, is_seen = self._lifts.copy(), np.zeros(len(self.numbers), bool)
        parts = self._latest.get("parts", rows, lambda: rows.split(rows.find(self._entities)))
        self._matrices.forget_removed()
        for (_, own, here), poses in zip(parts, self._matrices.of([each[0] for each in parts]), strict=True):
            points[:, here] += poses.origins[:, own]
            is_seen[here] = True
        pixels = np.zeros((len(is_seen), 2))
        edges = np.zeros((len(is_seen), 4))
        depths = np.zeros(len(is_seen))
        for entity in self._latest.get("cameras", None, lambda: np.unique(self._cameras).tolist()):
            here, camera = self._cameras == entity, self._camera(world, entity)
            if camera is None:
                is_seen[here] = False
                continue
            rect = camera_rect(camera[1], world.resources[Screen])
            placed = world.get(camera[0], Transform).world_matrix
            matrix = camera_view(camera[1], placed, rect.size).view_projection
            clip = matrix[:, :3] @ points[:, here] + matrix[:, 3:]
            is_seen[here] &= np.abs(clip[2]) <= clip[3]
            pixels[here] = (clip[:2] / np.maximum(clip[3], 1e-9) + 1).T / 2 * rect.size + rect[:2]
            depths[here] = clip[2] / np.maximum(clip[3], 1e-9)
            edges[here] = rect.x, rect.y, rect.x + rect.width, rect.y + rect.height
        pixels = np.nan_to_num(pixels).clip(-_FAR_OFF, _FAR_OFF).round().astype(np.int64)
        return pixels, is_seen, edges, self.numbers[np.lexsort((-depths, self._orders))]

    def _camera(self, world: World, entity: int) -> tuple[int, Camera] | None:
        """By default, the first that draws to the screen."""
        if entity < 0:
            return next((each for each in cameras_in_order(world) if each[1].target is None), None)
        if entity in world and world.has(entity, Camera, Transform):
            return entity, world.get(entity, Camera)
        return None
