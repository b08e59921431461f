"""A galaxy of moving, coloured cubes in one draw. Try --count 100000."""

import argparse

import numpy as np

from vitrail import (
    App,
    Camera,
    Columnar,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Text,
    Transform,
    World,
)


class Orbit(Columnar):
    radius: float
    angle: float
    speed: float


def whirl(world: World, dt: float) -> None:
    for transform, orbit in world.columns(Transform, Orbit):
        orbit.angle += orbit.speed * dt
        transform.position[:, 0] = orbit.radius * np.cos(orbit.angle)
        transform.position[:, 2] = orbit.radius * np.sin(orbit.angle)
        transform.rotate((1, 1, 0), 90 * dt)


def build(app: App, count: int = 20_000) -> None:
    world, random = app.world, app.world.random
    world.resources[Environment].ambient = 0.3
    world.spawn(Transform(position=(0, 46, 74)).look_at((0, -9, 0)), Camera(fov=50, background="#070912"))
    world.spawn(Transform().look_at((1, -2, -1.5)), Light.directional())

    out = random.uniform(0.03, 1, count)  # from the core to the rim
    arm = random.integers(0, 3, count) * 2 * np.pi / 3
    angle = arm + out * 5 + random.normal(0, 0.26, count)
    height = random.normal(0, 1, count) * (3.5 - 2.8 * out)
    shades = np.array([(1, 0.95, 0.6), (1, 0.45, 0.3), (0.8, 0.3, 0.9), (0.25, 0.7, 1)])
    colors = np.column_stack([np.interp(out, (0, 0.3, 0.6, 1), channel) for channel in shades.T])
    world.spawn_many(
        Transform.many(
            position=np.column_stack([55 * out * np.cos(angle), height, 55 * out * np.sin(angle)]),
            rotation=random.normal(size=(count, 4)),
            scale=min(12 / max(count, 1) ** (1 / 3), 2),
        ),
        MeshRenderer.many(Mesh.cube(), color=colors),
        Orbit.many(radius=55 * out, angle=angle, speed=random.uniform(-0.21, -0.19, count)),
        Material.phong(),
    )
    world.spawn(Text(f"{count:,} cubes", offset=(8, 8)))
    app.add_system(whirl)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="vitrail demo swarm")
    parser.add_argument("--count", type=int, default=20_000)
    count = parser.parse_args().count
    if count < 1:
        parser.error("--count must be at least 1")
    app = App(title="Swarm")
    build(app, count)
    app.run()
