"""Keeps voices with their entities, and works out how much of each the two ears hear."""

import numpy as np

from vitrail.components.audio import Listener
from vitrail.components.camera import cameras_in_order
from vitrail.components.transform import Transform
from vitrail.framework.audio.voice import NO_ENTITY, VoiceTable
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math.matrices import Array, Matrix, rigid
from vitrail.systems.transforms import WorldMatrices

_FULL_WITHIN = 0.1  # of its range
_FEW = 16  # entities, which are quicker to ask one by one than to index the whole world for


def _origins(world: World, entities: Array) -> Array:
    """(count, 3), with NaN for an entity that is gone or has no Transform."""
    points, storage = np.full((len(entities), 3), np.nan), world.resources[Storage]
    if len(entities) <= _FEW:
        for number, entity in enumerate(entities.tolist()):
            if world.has(entity, Transform):
                points[number] = world.get(entity, Transform).world_position
        return points
    rows, matrices = storage.rows(Transform), resource_or_new(world.resources, WorldMatrices, storage)
    matrices.forget_removed()
    parts = rows.split(rows.find(entities))
    for (_, own, here), poses in zip(parts, matrices.of([each[0] for each in parts]), strict=True):
        points[here] = poses.origins[:, own].T
    return points


def follow_entities(world: World, table: VoiceTable) -> None:
    """A loop ends with its entity. Any other voice stays where that last was."""
    rows = table.rows
    if len(numbers := np.flatnonzero(rows["playing"] & (rows["entity"] != NO_ENTITY))):
        points = _origins(world, rows["entity"][numbers])
        is_gone = np.isnan(points[:, 0])
        rows["position"][numbers[~is_gone]] = points[~is_gone]
        for number in numbers[is_gone & rows["loop"][numbers]].tolist():
            table.remove(number)


def panning(world: World, positions: Array, ranges: Array) -> Array:
    """(count, 2): the share of each voice that the left and right ears of the nearest listener hear."""
    shares = np.ones((len(positions), 2))
    if len(placed := np.flatnonzero(~np.isnan(positions[:, 0]))):
        to_ears, ranges = _to_ears(world), ranges[placed]
        seen = to_ears[:, :3, :3] @ positions[placed].T + to_ears[:, :3, 3:]
        distances = np.sqrt(np.square(seen).sum(axis=1))
        nearest = distances.argmin(axis=0), np.arange(len(placed))
        x, distance, near = seen[:, 0][nearest], distances[nearest], _FULL_WITHIN * ranges
        fading = 1 - np.square(np.square(np.minimum(distance / ranges, 1)))
        gain = near / np.maximum(distance, near) * fading
        angle = (x / np.maximum(distance, 0.5) + 1) * np.pi / 4  # so that the power is the same from any side
        shares[placed, 0], shares[placed, 1] = gain * np.cos(angle), gain * np.sin(angle)
    return shares


def _to_ears(world: World) -> Matrix:
    """A matrix for each listener, from the world's space to its own."""
    ears = sorted(entity for entity, _ in world.query(Transform, Listener))
    ears = ears or [entity for entity, camera in cameras_in_order(world) if camera.target is None][:1]
    return np.linalg.inv([rigid(world.get(each, Transform).world_matrix) for each in ears] or [np.eye(4)])
