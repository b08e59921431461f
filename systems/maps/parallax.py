"""Moves what has a Parallax along with the first camera on the screen."""

import numpy as np

from vitrail import Camera, Parallax, Transform, World
from vitrail.components.maps.parallax import SHIFT
from vitrail.extend import blocks, group_rows, parent_matrix


def follow_camera(world: World) -> None:
    found = world.query(Camera, Transform)
    cameras = [(camera.order, entity, place) for entity, (camera, place) in found if camera.target is None]
    if not cameras:
        return
    eye = min(cameras)[2].world_matrix[:, 3]
    for block in blocks(world, Transform, Parallax):
        shifts = np.zeros((len(block), 3), np.float32)
        for rows in group_rows(block.parents):
            shifts[rows] = (np.linalg.pinv(parent_matrix(world, int(block.entities[rows[0]]))) @ eye)[:3]
        shifts -= block.read(Parallax.origin)
        shifts *= 1 - np.column_stack([block.read(Parallax.x), block.read(Parallax.y), np.ones(len(block))])
        if len(moved := (change := shifts - block.read(SHIFT)).any(axis=1).nonzero()[0]):
            block.read(Transform.position)[:] += change
            block.read(SHIFT)[:] = shifts
            block.mark_written(Transform.position, moved)
            block.mark_written(SHIFT, moved)
