"""A thousand moving point lights. Space switches between forward and deferred."""

import colorsys

import numpy as np

from vitrail import (
    App,
    Camera,
    Columnar,
    DeferredPipeline,
    Environment,
    ForwardPipeline,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Text,
    Transform,
    Vec3,
    World,
)

COUNT = 1000


class Wander(Columnar):
    home: Vec3
    phase: float


def wander(world: World, dt: float) -> None:
    for transform, path in world.columns(Transform, Wander, read_only=Wander):
        turn = path.phase + world.time.elapsed
        transform.position = path.home + np.column_stack([np.cos(turn), 0.2 * np.sin(2 * turn), np.sin(turn)])


def build(app: App) -> None:
    world, random = app.world, app.world.random
    world.resources[Environment].ambient = 0.01
    world.spawn(Transform(position=(0, 15, 27)).look_at((0, 0, 7)), Camera(fov=45))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(200)), Material.blinn_phong(specular=0.2))
    spots = np.array([(x, 0.8, z) for x in range(-30, 31, 4) for z in range(-22, 19, 4)])
    world.spawn_many(Transform.many(position=spots), MeshRenderer.many(Mesh.capsule(0.55, 3, segments=16)))

    homes = random.uniform((-30, 0.6, -22), (30, 0.9, 20), (COUNT, 3))
    hues = (homes[:, 0] + homes[:, 2]) / 45 + random.normal(0, 0.07, COUNT)
    colors = [colorsys.hsv_to_rgb(hue % 1, 0.8, 1) for hue in hues]
    world.spawn_many(
        Transform.many(position=homes, scale=0.12),
        Light.many(kind="point", color=colors, intensity=0.55, range=2.2),
        MeshRenderer.many(Mesh.sphere(segments=6), color=colors),
        Material.unlit(emissive="#999"),
        Wander.many(home=homes, phase=random.uniform(0, 2 * np.pi, COUNT)),
    )
    label = Text(
        f"{COUNT:,} lights. Space switches between forward and deferred.", offset=(8, 8), background="#000a"
    )
    world.spawn(label)

    @app.add_system
    def switch(world: World, dt: float) -> None:
        if world.input.just_pressed("space"):
            app.pipeline = (
                ForwardPipeline() if isinstance(app.pipeline, DeferredPipeline) else DeferredPipeline()
            )
            label.text = f"{COUNT:,} lights, {type(app.pipeline).__name__}. Space switches."

    app.add_system(wander)


if __name__ == "__main__":
    app = App(title="Many lights")
    build(app)
    app.run()
