"""Spheres burn away under a small surface shader, which gets lighting, shadows and instancing free."""

import numpy as np

from vitrail import (
    App,
    Bloom,
    Camera,
    Columnar,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Shader,
    ToneMap,
    Transform,
    World,
)


class Ember(Columnar):
    burn: float
    phase: float


def smoulder(world: World, dt: float) -> None:
    for (ember,) in world.columns(Ember):
        ember.burn = 0.5 - 0.5 * np.cos(ember.phase + world.time.elapsed * 0.7)


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.1
    camera = Camera(fov=38, effects=[Bloom(), ToneMap("neutral")])
    world.spawn(Transform(position=(0, 5, 7.4)).look_at((0, 0.7, 0)), camera)
    world.spawn(Transform().look_at((0.6, -2, -0.5)), Light.directional(intensity=0.9, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(600), color="#707888"), Material.phong(specular=0))

    shader = Shader.load("custom_shader.glsl", properties={"burn": Ember.burn}, reach=0.05)
    world.spawn_many(
        Transform.many(position=[(n * 1.2 - 3.6, 1.1, n % 2 * 2.4 - 1.2) for n in range(7)], scale=1.7),
        MeshRenderer.many(Mesh.sphere(), color=[(0.25 + n / 9, 0.75, 1 - n / 9) for n in range(7)]),
        Ember.many(phase=np.linspace(0.7, 2.4, 7)),
        Material.blinn_phong(
            shader=shader, params={"glow": "#ff7020", "wobble": 0.02}, alpha="clip", cull="off"
        ),
    )
    app.add_system(smoulder)


if __name__ == "__main__":
    app = App(title="Custom shader")
    build(app)
    app.run()
