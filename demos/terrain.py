"""A kilometre of hills and woods. Fly with WASD and the right mouse button, and click to raise the ground."""

import numpy as np
from numpy.typing import NDArray

from vitrail import (
    App,
    Camera,
    Color,
    Environment,
    FlyController,
    Fog,
    LevelsOfDetail,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Terrain,
    Text,
    Texture,
    Transform,
    World,
    pick,
)

SIDE, METRES = 513, 1024


def noise(dice: np.random.Generator, side: int, smoothness: float) -> NDArray[np.float64]:
    """It repeats at its edges, and has a mean of 0 and a deviation of 1."""
    waves = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side))) * side
    values = np.fft.ifft2(
        np.fft.fft2(dice.normal(size=(side, side))) / (waves**2 + 12) ** (smoothness / 2)
    ).real
    return np.asarray((values - values.mean()) / values.std())


def build(app: App) -> None:
    world, dice = app.world, np.random.default_rng(11)
    heights = 5 + 11 * (rough := noise(dice, SIDE, 2.3)) + 9 * np.maximum(rough, 0) ** 2
    rock = (np.hypot(*np.gradient(heights, METRES / SIDE)) * 5 - 3.4).clip(0, 1)
    sand, snow = (1.5 - heights / 1.5).clip(0, 1), (heights / 10 - 5).clip(0, 1)
    blend = np.dstack([(1 - rock - sand - snow).clip(0), rock, sand, 2 * snow])
    grain = 1 + 0.07 * noise(dice, 128, 1)[..., None]
    textures = [
        Texture((grain * Color(each)[:3]).clip(0, 1)) for each in ("#5d8a3a", "#7b7168", "#d2c08c", "#eef1f5")
    ]
    ground = world.spawn(
        Transform(), terrain := Terrain(heights, METRES, textures=textures, blend=blend, tile=24, solid=False)
    )

    def is_wooded(x: NDArray[np.float64], z: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(
            (np.abs(terrain.height_at(x, z) - 22) < 19) * (np.sin(x / 40) * np.cos(z / 31) + 0.4)
        )

    firs = terrain.scatter(9000, where=is_wooded, max_slope=28, scale=(0.7, 1.4))
    fir, far_fir = (
        Mesh(each.positions + np.array([0, 3.6, 0]), each.indices)
        for each in (Mesh.cone(2, 8, segments=9), Mesh.cone(2, 8, segments=4))
    )
    greens = dice.uniform((0.1, 0.27, 0.13), (0.2, 0.4, 0.18), (9000, 3))
    world.spawn_many(
        firs, MeshRenderer.many(fir, greens), Material.blinn_phong(specular=0), LevelsOfDetail({150: far_fir})
    )
    world.spawn(
        Transform(),
        MeshRenderer(Mesh.plane(9000), "#2f6f96", cast_shadows=False),
        Material.pbr(roughness=0.25),
    )

    world.resources.add(Environment(sky_light=True, sky_intensity=0.55))
    world.spawn(Transform().look_at((1, -0.7, -0.3)), Light.directional("#ffeccb", 1.1))
    start = Transform((0, terrain.height_at(0, 380) + 45, 380)).look_at((0, 10, 0))
    world.spawn(
        start,
        Camera(50, 1, 3000, clear="skybox", effects=[Fog("#c3d3e6", density=0.0009)]),
        FlyController(speed=60),
    )
    world.spawn(
        Text(
            "WASD and the right button: fly. Left button: raise the ground", offset=(8, 8), background="#0007"
        )
    )

    @app.add_system
    def sculpt(world: World, dt: float) -> None:
        if world.input.held("mouse_left") and (hit := pick(world)) and hit.entity == ground:
            terrain.edit(hit.point.x, hit.point.z, radius=25, by=20 * dt)


if __name__ == "__main__":
    app = App(title="Terrain")
    build(app)
    app.run()
