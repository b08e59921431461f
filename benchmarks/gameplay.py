"""Physics, particles, sprites and UI against their floors."""

import importlib
import statistics
import sys
from pathlib import Path

import numpy as np
import rapier3d as rapier
from contenders import esper
from timing import heading, in_turn, once, row
from workloads import WORKLOADS, Workload

from vitrail import (
    UI,
    App,
    Atlas,
    Bar,
    Camera,
    Collider,
    Columnar,
    Emitter,
    Label,
    Panel,
    Particles,
    RigidBody,
    Sprite,
    Texture,
    Transform,
    Vec3,
)

COUNT = 100_000
PLAYERS = {"skyward": "Climber", "range": "Marksman", "horde": "Keeper"}
GRID = np.indices((10, 10, 10)).reshape(3, -1).T


class Drift(Columnar):
    velocity: Vec3


def watched():
    app = App(size=(640, 360), backend="none")
    app.world.spawn(Transform(position=(0, 0, 160)), Camera())
    return app


def crates(places):
    app = App(backend="none")
    app.world.spawn(Transform(position=(0, -1, 0)), Collider.box((400, 1, 400)))
    app.world.spawn_many(Transform.many(position=places), Collider.box(), RigidBody.many())
    return app


def physics():
    """The same heap collapses on both sides, step for step. Nothing in it has come to rest by the end."""
    places = (
        GRID * 1.1 + np.random.default_rng(0).uniform(-0.04, 0.04, GRID.shape) + GRID[:, 1:2] * (0.3, 0, 0)
    )
    app, bare = crates(places), rapier.PhysicsWorld()
    bare.set_num_threads(1)
    bare.gravity = 0, -9.81, 0
    bare.add_collider(rapier.Collider.cuboid(200, 0.5, 200).translation((0, -1, 0)))
    for place in places.tolist():
        body = bare.add_body(rapier.RigidBody.dynamic().translation(tuple(place)))
        bare.add_collider(rapier.Collider.cuboid(0.5, 0.5, 0.5), body)
    times = [(once(app.step), once(bare.step)) for _ in range(120)]
    assert len(bare.active_bodies()) >= len(places)
    awake, floor = map(statistics.median, zip(*times, strict=True))
    row("Step with 1,000 awake boxes, against rapier's bare step", awake, floor, 2)

    resting = crates(GRID[:, [0, 0, 2]] * (2, 0, 2) + GRID[:, 1:2] * (20, 0, 0) - (100, 0, 0))
    resting.step(300)
    row("Step with 1,000 sleeping boxes, against awake", *in_turn(resting.step), awake, 0.1)


def particles():
    app = watched()
    sparks = Particles(
        lifetime=2,
        speed=(5, 25),
        gravity=(0, -5, 0),
        colors=["white", "#f000"],
        sizes=[1, 0],
        limit=2 * COUNT,
    )
    app.world.spawn(Transform(), Emitter(sparks, rate=COUNT / 2))
    app.step(150)
    return app


def sprites(depth, alpha):
    app, (positions, velocities, *_) = watched(), Workload(COUNT).arrays
    disc = Texture(np.dstack([np.ones((8, 8)), np.hypot(*np.indices((8, 8)) - 3.5) < 4]))
    positions[:, 2] *= depth
    velocities[:, 2] *= depth
    tinted = Sprite.many(Atlas(disc, alpha=alpha), color=app.world.random.random((COUNT, 3)))
    app.world.spawn_many(Transform.many(position=positions), tinted, Drift.many(velocity=velocities))

    @app.add_system
    def drift(world, dt):
        for places, drifts in world.columns(Transform, Drift, read_only=Drift):
            places.position += drifts.velocity * dt
            places.rotate((0, 0, 1), 90 * dt)

    return app


def hud(is_changing):
    app, score = watched(), Label("Score")
    app.world.spawn(UI(Panel(score, *(each for line in range(10) for each in (Label(f"{line}"), Bar(0.5))))))
    app.add_system(lambda world, dt: setattr(score, "text", f"Score {world.time.frame * is_changing}"))
    return app


def frame_time(name, is_fine):
    """A test's bot plays 6 seconds of a game, or 2 at high quality, in frames of 1/30 s."""
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
    bot = getattr(importlib.import_module("bots"), PLAYERS[name])()
    with App(size=(960, 540), backend="offscreen") as app:
        importlib.import_module(f"vitrail.demos.{name}").build(app, is_fine)
        app.world.states.switch("play")
        app.step(2)
        frames = range(60 if is_fine else 180)
        return statistics.median((bot(app), once(lambda: app.step(dt=1 / 30)))[1] for _ in frames)


if __name__ == "__main__":
    heading()
    physics()
    crowds = {
        "particles": particles(),
        "sprites in a plane": sprites(0, "blend"),
        "cut-out sprites in depth": sprites(1, "clip"),
    }
    esper.fill(*(each.tolist() for each in WORKLOADS["swarm"].arrays[:2]))
    loop, *times = in_turn(esper.loop, *(app.step for app in crowds.values()))
    for name, time in zip(crowds, times, strict=True):
        row(f"Step with 100,000 {name}, against the esper loop", time, loop, 0.28)
    row("Step with a HUD of 21 widgets, against one that changes", *in_turn(hud(False).step, hud(True).step))
