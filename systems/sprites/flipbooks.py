"""Turns the pages of every Flipbook."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Flipbook, Sprite, World
from vitrail.extend import Block, blocks, group_rows


def turn_flipbooks(world: World, dt: float) -> None:
    for block in blocks(world, Sprite, Flipbook):
        time, count, loops = block.read(Flipbook.time), block.read(Flipbook.count), block.read(Flipbook.loop)
        if dt:
            time += dt
            block.mark_written(Flipbook.time)
        pages = (time * block.read(Flipbook.fps) + 1e-6).astype(np.int64)
        frames = block.read(Flipbook.first) + np.where(loops, pages % count, np.minimum(pages, count - 1))
        for timeline, rows in block.cached(_timed, block.changed_at(Flipbook.frames), partial(_timed, block)):
            steps = timeline.step_at(time[rows], loops[rows])
            frames[rows] = timeline.frames[steps]
            if len(timeline.atlases) and (block.read(Sprite.atlas)[rows] != timeline.atlases[steps]).any():
                block.read(Sprite.atlas)[rows] = timeline.atlases[steps]
                block.mark_written(Sprite.atlas)
        if not np.array_equal(frames, block.read(Sprite.frame)):
            block.read(Sprite.frame)[:] = frames
            block.mark_written(Sprite.frame)


def _timed(block: Block) -> list[tuple[Any, NDArray[np.intp]]]:
    timelines = block.read(Flipbook.frames)
    return [(timelines[rows[0]], rows) for rows in group_rows(timelines) if timelines[rows[0]].steps]
