"""Moves what has a Parallax along with the first camera on the screen."""

import numpy as np

from vitrail.components.camera import cameras_in_order
from vitrail.components.maps.parallax import Parallax
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World

_SHIFT = hidden_fields(Parallax).shift


def follow_camera(world: World) -> None:
    camera = next((entity for entity, each in cameras_in_order(world) if each.target is None), None)
    if camera is None:
        return
    storage, eye = world.resources[Storage], world.get(camera, Transform).world_matrix[:, 3]
    for block in storage.blocks(Transform, Parallax):
        shifts = np.zeros((len(block), 3), np.float32)
        for rows in equal_runs(block.read(PARENT)) if block.linked else [np.arange(len(block))]:
            shifts[rows] = (np.linalg.pinv(matrix_above(storage, int(block.read(ENTITY)[rows[0]]))) @ eye)[:3]
        shifts -= block.read(Parallax.origin)
        shifts *= 1 - np.column_stack([block.read(Parallax.x), block.read(Parallax.y), np.ones(len(block))])
        if (change := shifts - block.read(_SHIFT)).any():
            block.read(Transform.position)[:] += change
            block.read(_SHIFT)[:] = shifts
            block.mark_written(Transform.position)
            block.mark_written(_SHIFT)
