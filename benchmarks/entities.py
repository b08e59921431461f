"""What it costs to spawn entities, to replace a few in each frame, and to leave them still."""

import statistics
from collections import deque
from dataclasses import dataclass, replace
from functools import partial

from contenders import esper
from contenders.vitrail import build, cubes
from timing import heading, in_turn, once, row
from workloads import WORKLOADS

from vitrail import MeshRenderer, World

SWARM = WORKLOADS["swarm"]


def spawning():
    lists, times = [each.tolist() for each in SWARM.arrays[:2]], []
    for _ in range(5):
        ours = once(partial(lambda world: world.spawn_many(*cubes(*SWARM.arrays)), World()))
        esper.fill([], [])  # so that clearing the last round's is not timed
        times.append((ours, once(partial(esper.fill, *lists))))
    return map(statistics.median, zip(*times, strict=True))


def churning():
    """Scattered entities are despawned one by one."""
    app, newcomers = build(SWARM), SWARM.newcomers(100)
    ids = [entity for entity, _ in app.world.query(MeshRenderer)]
    oldest = deque(app.world.random.permutation(ids).tolist())

    @app.add_system
    def churn(world, dt):
        for _ in range(100):
            world.despawn(oldest.popleft())
        oldest.extend(world.spawn_many(*cubes(*newcomers)).tolist())

    return app


@dataclass
class Enemy:
    health: int = 3
    speed: float = 2.0
    mood: str = "calm"


def asking():
    """Asking which of 2,000 untouched dataclasses have changed, and a bare loop that reads them."""
    world, enemies = World(), [Enemy() for _ in range(2000)]
    for _ in enemies:
        world.spawn(Enemy())  # not the same ones, which Python reads more slowly once `vars` has seen them

    def read():
        for enemy in enemies:
            enemy.health, enemy.speed, enemy.mood  # noqa: B018

    return in_turn(partial(world.changed, Enemy), read)


if __name__ == "__main__":
    heading()
    row("`spawn_many` of 100,000, against esper creating as many", *spawning(), 3)
    apps = build(SWARM), churning(), build(replace(SWARM, movers=0))
    moving, churned, still = in_turn(*(app.step for app in apps))
    row("Step with 100 spawns and 100 despawns among 100,000, against without", churned, moving, 2)
    row("Step with 100,000 still, against moving", still, moving, 0.2)
    row("`world.changed` on 2,000 untouched dataclasses, against reading their fields", *asking(), 10)
