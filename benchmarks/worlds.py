"""Animation layers, navigation, terrain and tile maps, each against its plainer or smaller self."""

import time

import numpy as np
from timing import heading, in_turn, row

from vitrail import (
    Agent,
    Animator,
    App,
    Atlas,
    Camera,
    Character,
    Collider,
    Light,
    NavMesh,
    Neighbours,
    Quat,
    Terrain,
    Texture,
    TileLayer,
    Transform,
)
from vitrail.demos import crowd

SIZE, AGENTS = (640, 360), 10_000


def dancers(layers):
    app = App(SIZE, backend="none")
    mesh = crowd.body()
    app.world.spawn(Transform((0, 60, 0), Quat.euler(x=-90)), Camera())
    for number in range(1000):
        animator = app.world.get(
            crowd.spawn_dancer(app.world, mesh, Transform((number % 32 - 16, 0, number // 32 - 16)), "red"),
            Animator,
        )
        animator.play("march", time=number * 0.01)
        if layers > 1:
            animator.layer("upper", mask="chest", weight=0.8).play("wave", time=number * 0.02)
    return app


def level(kind):
    """200 m square: 400 buildings at any angle, or 400 rooms with doorways in two walls out of three."""
    app, dice = App(SIZE, backend="none"), np.random.default_rng(0)
    app.world.spawn(Transform((0, -0.5, 0)), Collider.box((200, 1, 200)))
    for number in range(400):
        if kind == "buildings":
            x, z = dice.uniform(-98, 98, 2)
            app.world.spawn(
                Transform((x, 0.9, z), Quat.euler(y=dice.uniform(0, 90))),
                Collider.box((dice.uniform(1, 8), 1.8, dice.uniform(1, 8))),
            )
        for turn in (Quat(), Quat.euler(y=90)) if kind == "rooms" else ():
            corner, length = (number % 20 * 10 - 100, 1.5, number // 20 * 10 - 90), dice.choice([10, 8, 8])
            app.world.spawn(
                Transform(turn * (length / 2, 0, 0) + corner, turn), Collider.box((length, 3, 0.3))
            )
    start = time.perf_counter()
    mesh = app.world.resources.add(NavMesh.bake(app.world))
    print(f"{mesh} of the {kind} took {time.perf_counter() - start:.1f} s to bake.")
    app.world.despawn_many([entity for entity, _ in app.world.query(Collider)])
    return app, mesh


def target_at(seconds):
    return 30 * np.cos(seconds / 6), 0, 30 * np.sin(seconds / 6)


def crowd_places():
    return np.random.default_rng(1).uniform(-1, 1, (AGENTS, 3)) * (98, 0, 98)


def chasers(app):
    app.world.spawn_many(Transform.many(crowd_places()), Agent())

    @app.add_system
    def chase(world, dt):
        for (agents,) in world.columns(Agent):
            agents.target = target_at(world.time.elapsed)

    return app.step


def pushers():
    app = App(SIZE, backend="none")
    app.world.spawn_many(Transform.many(crowd_places()))

    @app.add_system
    def push(world, dt):
        for (places,) in world.columns(Transform):
            points = places.position[:, ::2]
            moves = target_at(world.time.elapsed)[::2] - points
            moves *= 3 * dt / (np.linalg.norm(moves, axis=1, keepdims=True) + 1e-9)
            first, second = Neighbours(points, 0.6).pairs()
            apart = points[first] - points[second]
            apart *= 0.25 * (0.6 / (np.linalg.norm(apart, axis=1, keepdims=True) + 1e-9) - 1)
            for axis, part in enumerate(apart.T):
                moves[:, axis] += np.bincount(first, part, AGENTS) - np.bincount(second, part, AGENTS)
            places.position[:, ::2] = points + moves

    return app.step


def queries(mesh):
    """The least of three tries at each of 200 paths between random places."""
    ends, times = np.random.default_rng(2).uniform(-1, 1, (200, 2, 3)) * (98, 0, 98), np.empty((3, 200))
    for attempt, number in np.ndindex(times.shape):
        start = time.perf_counter()
        mesh.path(*ends[number])
        times[attempt, number] = time.perf_counter() - start
    return times.min(axis=0)


def flight(side):
    app, (x, z) = App(SIZE, backend="offscreen"), np.indices((side, side))
    app.world.spawn(Transform(), Terrain(4 * np.sin(x / 17) * np.cos(z / 23)))
    app.world.spawn(Transform().look_at((1, -2, -1)), Light.directional())
    app.world.spawn(eye := Transform((0, 12, 0), Quat.euler(x=-12)), Camera(far=5000))
    app.add_system(lambda world, dt: setattr(eye, "z", 60 * np.cos(world.time.elapsed / 6)))
    return lambda: (app.step(), app.screenshot())


def platformer(side):
    app = App(SIZE, backend="none")
    tiles = np.where(app.world.random.random((side, side)) < 0.1, 1, 0)
    tiles[20:25], tiles[25] = 0, 1
    app.world.spawn(Transform(), TileLayer(Atlas(Texture(np.ones((16, 32))), grid=(2, 1)), tiles, solid=[1]))
    hero = app.world.spawn(Transform((25, -24, 0)), walker := Character(), Collider.capsule(0.4, 1.8))
    app.world.spawn(Transform((0, 0, 5)), Camera.orthographic(20), parent=hero)
    app.add_system(lambda world, dt: walker.walk((6 * np.cos(world.time.elapsed), 0, 0)))
    return app.step


levels = {kind: level(kind) for kind in ("buildings", "rooms")}
heading()
row(
    "Step of 1,000 dancers with a masked layer over their clip, against without",
    *in_turn((layered := dancers(2)).step, dancers(1).step),
    2,
)
for kind, (app, mesh) in levels.items():
    steps = chasers(app), pushers()
    for _ in range(300):
        [step() for step in steps]
    step, plain = in_turn(*steps)
    row(
        f"Step of 10,000 agents that chase one target among {kind}, against moving and pushing apart",
        step,
        plain,
        3,
    )
    row(
        f"The median path among {kind}, against that step of agents",
        np.median(times := queries(mesh)) * 1000,
        step,
        1,
    )
    row("The slowest of 200, against the same", times.max() * 1000, step, 1)
row("Frame over a terrain of 2,049², against 257²", *in_turn(flight(2049), flight(257)), 3)
row(
    "Step of a Character on a map of 1,000² tiles, against 50²", *in_turn(platformer(1000), platformer(50)), 2
)
print(f"\nThe layered dancers are {sum(len(each.draws) for each in layered.frame.buffers)} draw.")
