"""Turns the pages of every Flipbook."""

import numpy as np

from vitrail.components.sprites import Flipbook, Sprite
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World


def turn_flipbooks(world: World, dt: float) -> None:
    for block in world.resources[Storage].blocks(Sprite, Flipbook):
        time, count = block.read(Flipbook.time), block.read(Flipbook.count)
        if dt:
            time += dt
            block.mark_written(Flipbook.time)
        pages = (time * block.read(Flipbook.fps) + 1e-6).astype(np.int64)
        frames = block.read(Flipbook.first) + np.where(
            block.read(Flipbook.loop), pages % count, np.minimum(pages, count - 1)
        )
        if not np.array_equal(frames, block.read(Sprite.frame)):
            block.read(Sprite.frame)[:] = frames
            block.mark_written(Sprite.frame)
