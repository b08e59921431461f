"""Counts every Lifetime down, and despawns the entities whose time is up."""

import numpy as np

from vitrail.components.animation.traces import Puppet
from vitrail.components.lifetime import Lifetime
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World

_SLACK = 1e-9  # so that 60 steps of 1/60 s are a second, despite rounding


def install(app: BaseApp) -> None:
    app.add_system(count_down, "fixed", after="game", needs=Lifetime, name="lifetime")


def count_down(world: World, dt: float) -> None:
    storage, over = world.resources[Storage], []
    for block in storage.blocks(Lifetime, without=(Puppet,)):
        left = block.read(Lifetime.seconds)
        np.maximum(left - dt, 0, out=left)
        block.mark_written(Lifetime.seconds)
        over += block.read(ENTITY)[left <= _SLACK].tolist()
    if over:
        storage.delete(over)
