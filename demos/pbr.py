"""Physically based materials, from mirror to chalk, lit by a sunset that is made in code."""

import numpy as np

from vitrail import (
    App,
    Bloom,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Sampler,
    Text,
    Texture,
    ToneMap,
    Transform,
    Vec3,
    World,
)

SUN = Vec3(-0.75, 0.33, 0.45).normalized()
ROWS = ("#ffd98a", 1), ("#f5f5f2", 1), ("#c81e2d", 0)  # gold, silver and red paint, with how metallic each is


def sunset() -> Texture:
    """A panorama in linear light. Its sun is left to a directional light, which can cast shadows."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 512), np.linspace(-np.pi, np.pi, 1024), indexing="ij")
    way = np.dstack([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])
    way[..., 1] = height = np.abs(way[..., 1])  # the sea mirrors the sky
    shades = np.array([(0.95, 0.55, 0.33), (0.55, 0.42, 0.48), (0.17, 0.28, 0.58), (0.07, 0.15, 0.42)])
    sky = np.dstack([np.interp(height, (0.02, 0.16, 0.42, 1), channel) for channel in shades.T])
    sky += np.exp(7 * (way @ SUN - 1))[..., None] * (2.2, 1.2, 0.5)
    streaks = np.sin(38 * height + 2.5 * np.sin(3 * around)) * np.sin(4 * around + 9 * height)
    sky += (streaks.clip(0) ** 3 * np.exp(-(((height - 0.3) / 0.2) ** 2)))[..., None] * (0.7, 0.4, 0.3)
    ridge = 0.03 + 0.02 * np.sin(5 * around) + 0.012 * np.sin(17 * around + 1)
    land = np.clip((ridge - height) * 70, 0, 1)[..., None]
    sea = np.where(down > np.pi / 2, 0.2 + 0.5 * (1 - height) ** 5, 1)[..., None]
    return Texture((sky * (1 - land) + land * (0.2, 0.15, 0.21)) * sea, srgb=False)


def paving() -> Material:
    """Polished tiles in rough mortar, from a colour map, a normal map and a roughness map."""
    steps = (np.arange(128) + 0.5) / 128
    rim = np.minimum(steps, 1 - steps)
    height = np.clip(np.minimum.outer(rim, rim) * 28 - 0.4, 0, 1)
    down, across = np.gradient(height * 3)
    normals = np.dstack([-across, down, np.ones_like(height)])
    return Material.pbr(
        "#8d8796",
        texture=Texture(0.45 + 0.55 * height),
        normal_map=Texture(normals / np.linalg.norm(normals, axis=2, keepdims=True) / 2 + 0.5),
        metallic_roughness_map=Texture(1 - 0.6 * height),
        roughness=1,
        sampler=Sampler(scale=(9, 7)),
    )


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].panorama = sunset()
    world.spawn(Transform().look_at(-SUN), Light.directional("#ffd9b0", 1.1, shadows=True))
    pivot = Transform()
    camera = Camera(36, clear="skybox", effects=[Bloom(0.25, threshold=2), ToneMap("neutral")])
    world.spawn(Transform(position=(0, 2, 10)).look_at((0, 1.6, 0)), camera, parent=world.spawn(pivot))

    world.spawn(Transform(), MeshRenderer(Mesh.plane((11.7, 9.1))), paving())
    for row, (color, metallic) in enumerate(ROWS):
        for column in range(7):
            place = Transform(position=(column * 1.3 - 3.9, 3 - row * 1.25, 0))
            material = Material.pbr(color, metallic=metallic, roughness=column / 6)
            world.spawn(place, MeshRenderer(Mesh.sphere()), material)
    world.spawn(Text("Gold, silver and paint, with roughness from 0 to 1", offset=(8, 8)))

    @app.add_system
    def sway(world: World, dt: float) -> None:
        pivot.rotation = Quat.euler(y=28 * np.sin(world.time.elapsed / 3))


if __name__ == "__main__":
    app = App(title="PBR")
    build(app)
    app.run()
