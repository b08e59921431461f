"""What transparency, shadows, lights and shading cost, and how far each transparency mode is off."""

import sys
from pathlib import Path

import numpy as np
from timing import heading, in_turn, row

from vitrail import (
    App,
    Camera,
    DeferredPipeline,
    ForwardPipeline,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Transform,
)
from vitrail.demos import shadows, transparency

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
import layers

SIZE = 640, 360
MODES = "sorted", "weighted", "peeled"


def quads(alpha):
    app = App(SIZE, backend="none")
    world, velocities = app.world, app.world.random.uniform(-0.01, 0.01, (10_000, 3)).astype(np.float32, "F")
    world.spawn(Transform(position=(0, 0, 160)), Camera())
    places = Transform.many(position=world.random.uniform(-50, 50, (10_000, 3)))
    world.spawn_many(places, MeshRenderer(Mesh.quad()), Material.unlit(alpha=alpha))

    @app.add_system
    def move(world, dt):
        for transform, _ in world.columns(Transform, MeshRenderer):
            transform.position += velocities

    return app


def demo(module, pipeline=None, **light):
    app = App(SIZE, backend="offscreen", pipeline=pipeline)
    module.build(app)
    for _, (each,) in app.world.query(Light):
        for name, value in light.items():
            setattr(each, name, value)
    return app


def lit_field(count, pipeline):
    """A floor with 400 cubes, under moving lights that each reach 1.5 m of its 40."""
    app = App(SIZE, backend="offscreen", pipeline=pipeline)
    world, random = app.world, app.world.random
    world.spawn(Transform(position=(0, 22, 22)).look_at((0, 0, 2)), Camera())
    world.spawn(Transform(), MeshRenderer(Mesh.plane(200)))
    grid = [(x, 0.25, z) for x in range(-19, 20, 2) for z in range(-19, 20, 2)]
    world.spawn_many(Transform.many(position=grid, scale=0.5), MeshRenderer(Mesh.cube()))
    places = Transform.many(position=random.uniform((-20, 0.6, -20), (20, 1, 20), (count, 3)))
    world.spawn_many(places, Light.many(kind="point", color=random.random((count, 3)), range=1.5))

    @app.add_system
    def sway(world, dt):
        for transform, _ in world.columns(Transform, Light):
            transform.position[:, 0] += np.cos(world.time.elapsed) * dt

    return app


def wall(material):
    """One quad fills the screen, so the frame is mostly its fragment shader."""
    app = App(SIZE, backend="offscreen", pipeline=ForwardPipeline(msaa=1))
    app.world.spawn(Transform(position=(0, 0, 1)), Camera(), Light.directional())
    app.world.spawn(Transform(scale=9), MeshRenderer(Mesh.quad()), material)
    return app


def times(*apps):
    return in_turn(*(app.step for app in apps))


def errors():
    print("\n| Scene | " + " | ".join(MODES) + " |\n|---|---|---|---|")
    for scene in layers.SCENES:
        expected, inner = layers.true_picture(scene, (320, 240))
        covered = inner & (expected != expected[0, 0]).any(axis=2)
        cells = []
        for mode in MODES:
            with App((320, 240), backend="offscreen", pipeline=ForwardPipeline(1, mode)) as app:
                layers.spawn(app.world, scene)
                wrong = np.abs(app.screenshot()[..., :3] - expected).max(axis=2)[covered]
            cells.append(f"{wrong.mean():.1f} mean, {wrong.max():.1f} worst")
        print(f"| {scene.__name__.replace('_', ' ')} | {' | '.join(cells)} |")


if __name__ == "__main__":
    heading()
    row(
        "Step with 10,000 moving transparent quads, against opaque",
        *times(quads("blend"), quads("opaque")),
        3,
    )
    base, *others = times(*(demo(transparency, ForwardPipeline(transparency=mode)) for mode in MODES))
    for mode, time in zip(MODES[1:], others, strict=True):
        row(f"The `transparency` demo, {mode}, against sorted", time, base)
    filters = "hard", "pcf", "pcss"
    base, *others = times(
        demo(shadows, shadows=False), *(demo(shadows, shadow_filter=each) for each in filters)
    )
    for name, time in zip(filters, others, strict=True):
        row(f"The `shadows` demo, {name}, against no shadows", time, base)
    for kind in (ForwardPipeline, DeferredPipeline):
        row(
            f"1,000 point lights against 10, `{kind.__name__}`",
            *times(lit_field(1000, kind()), lit_field(10, kind())),
            4,
        )
    shadings = "phong", "blinn_phong", "pbr"
    base, *others = times(*(wall(getattr(Material, each)()) for each in ("unlit", *shadings)))
    for name, time in zip(shadings, others, strict=True):
        row(f"A full screen of `{name}`, against `unlit`", time, base)
    errors()
