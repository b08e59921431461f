"""Checkpoints, particles, finding by name, and the cost of starting and of an empty step."""

import statistics
import time

from contenders import vitrail
from timing import heading, in_turn, once, row, run
from workloads import WORKLOADS

from vitrail import App, Camera, Emitter, Name, Particles, Transform, World


def between_steps(app, action, step):
    """The milliseconds of an action that follows each step."""

    def measure():
        step()
        return once(action)

    return statistics.median(measure() for _ in range(15))


def checkpoints():
    moving = vitrail.build(WORKLOADS["swarm"])
    still = App(backend="none")
    still.world.spawn_many(Transform.many(position=WORKLOADS["swarm"].arrays[0]))
    moving.step(3)
    (step,) = in_turn(moving.step)
    row("The first checkpoint of 100,000 entities, against their step", once(moving.world.checkpoint), step)
    for app, name, most in ((moving, "moving", 2), (still, "still", 0.2)):
        world = app.world
        kept = world.checkpoint()
        taking = between_steps(app, world.checkpoint, app.step)
        restoring = between_steps(app, lambda: world.restore(kept), app.step)  # noqa: B023
        row(f"Checkpoint of 100,000 {name} entities, against the moving ones' step", taking, step, most)
        row("Restoring it, against that step", restoring, step, most)


def emitters(count):
    app = App(backend="none")
    app.world.spawn(Transform((0, 0, 30)), Camera())
    for number in range(count):
        app.world.spawn(Transform((number % 20 - 10, 0, 0)), Emitter(Particles(speed=1 + number / 100), 60))
    app.step(70)
    return app.step


def finder(count):
    world = World()
    world.spawn_many(Transform(), Name("tree"), count=count)
    world.spawn(Name("door"))
    return lambda: [world.find("door") for _ in range(1000)]


def start(contender):
    return -time.time() * 1000 + float(run("one_run.py", contender, "empty", "first"))


if __name__ == "__main__":
    heading()
    checkpoints()
    row("Step with 300 differently set Particles, against 30", *in_turn(emitters(300), emitters(30)), 10)
    row(
        "1,000 `find`s among 100,000 entities, against among 100", *in_turn(finder(100_000), finder(100)), 1.2
    )
    starts = [(start("vitrail"), start("panda3d")) for _ in range(9)]
    row(
        "Process start to first frame, against Panda3D", *map(statistics.median, zip(*starts, strict=True)), 1
    )
