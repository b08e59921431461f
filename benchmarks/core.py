"""The swarm against bare OpenGL, Ursina and plain esper. Needs the `peers` extra and a display."""

import statistics
import tracemalloc
from collections import deque
from dataclasses import dataclass
from functools import partial

import esper
from swarm_frame import DT, swarm, vitrail_swarm
from timing import heading, in_turn, once, processes_in_turn, row

COUNT = 100_000


@dataclass
class Position:
    x: float
    y: float
    z: float


@dataclass
class Velocity:
    x: float
    y: float
    z: float


def fill_esper(positions, velocities):
    for position, velocity in zip(positions, velocities, strict=True):
        esper.create_entity(Position(*position), Velocity(*velocity))


def esper_loop():
    esper.switch_world("plain")
    for _, (position, velocity) in esper.get_components(Position, Velocity):
        position.x += velocity.x * DT
        position.y += velocity.y * DT
        position.z += velocity.z * DT


def spawning():
    arrays, ours, theirs = swarm(COUNT), [], []
    lists = [each.tolist() for each in arrays[:2]]
    for _ in range(5):
        ours.append(once(partial(vitrail_swarm(0, "none")[1], *arrays)))
        esper.switch_world("plain")
        esper.clear_database()
        theirs.append(once(lambda: fill_esper(*lists)))
    row("`spawn_many` of 100,000, against esper creating as many", *map(statistics.median, (ours, theirs)), 3)


def churning():
    app, spawn, ids = vitrail_swarm(COUNT, "none")
    oldest, newcomers = deque(app.world.random.permutation(ids).tolist()), swarm(100)

    @app.add_system
    def churn(world, dt):
        for _ in range(100):
            world.despawn(oldest.popleft())
        oldest.extend(spawn(*newcomers).tolist())

    return app


def bytes_each():
    tracemalloc.start()
    app = vitrail_swarm(COUNT, "none")[0]
    app.step()
    return tracemalloc.get_traced_memory()[0] / COUNT


if __name__ == "__main__":
    heading()
    for count, rival, name, most in ((COUNT, "floor", "bare OpenGL", 1.3), (10_000, "ursina", "Ursina", 0.1)):
        times = processes_in_turn(("swarm_frame.py", "vitrail", count), ("swarm_frame.py", rival, count))
        row(f"Whole frame at {count:,}, against {name}", *times, most)
    spawning()
    apps = vitrail_swarm(COUNT, "none")[0], churning(), vitrail_swarm(COUNT, "none", moving=False)[0]
    loop, moving, churned, still = in_turn(esper_loop, *(app.step for app in apps))
    row("Step at 100,000, against an esper loop that only moves them", moving, loop, 0.5)
    row("Step with 100 spawns and 100 despawns, against without", churned, moving, 2)
    row("Step with 100,000 still, against moving", still, moving, 0.2)
    print(f"\nMemory: {bytes_each():.0f} bytes an entity, against a target of 1,024.")
