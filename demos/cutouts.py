"""Holed spheres in instance colours, lit inside through their holes, and their holed shadows."""

import numpy as np

from vitrail import App, Camera, Environment, Light, Material, Mesh, MeshRenderer, Texture, Transform, World


class Spins:
    pass


def holes() -> Texture:
    """Round holes, spread evenly over a sphere's UVs."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 512), np.linspace(0, 2 * np.pi, 1024), indexing="ij")
    points = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    height, turn = np.linspace(-0.96, 0.96, 28), np.arange(28) * np.pi * (3 - np.sqrt(5))
    centres = np.array([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])
    distance = np.arccos((points @ centres).max(axis=-1).clip(-1, 1))
    alpha = np.clip((distance - 0.23) * 15 + 0.5, 0, 1)
    return Texture(np.dstack([np.ones_like(alpha), alpha]), name="holes")


def spin(world: World, dt: float) -> None:
    for transform, _ in world.columns(Transform, Spins):
        transform.rotate((0.3, 1, 0), 20 * dt)


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.16
    world.spawn(Transform(position=(0, 4.4, 7.2)).look_at((0, 0.7, 0.2)), Camera(fov=40, clear="skybox"))
    world.spawn(Transform().look_at((1, -2, -0.4)), Light.directional(intensity=0.95, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(60), color="#e6e1d6"), Material.phong(specular=0))
    world.spawn_many(
        Transform.many(
            position=[(-3.2, 1.2, -1), (-1.9, 1.2, 1.6), (-0.4, 1.2, -1), (1.1, 1.2, 1.6), (2.4, 1.2, -1)],
            rotation=world.random.normal(size=(5, 4)),
            scale=1.8,
        ),
        MeshRenderer.many(Mesh.sphere(), color=["#f2545b", "#ffb020", "#3fbf7f", "#3d9bf0", "#a673f2"]),
        # With culling off the inside shows too, and is lit as a surface that faces inwards.
        Material.blinn_phong(texture=holes(), alpha="clip", cull="off", specular=0.3),
        Spins(),
    )
    app.add_system(spin)


if __name__ == "__main__":
    app = App(title="Cut-outs")
    build(app)
    app.run()
