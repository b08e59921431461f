"""A sun, a spot light and a lantern cast shadows at once. 1, 2, 3: hard, PCF, PCSS."""

import numpy as np

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Text,
    Transform,
    World,
)

MATTE = Material.blinn_phong(specular=0.1)


class Carousel:
    pass


def animate(world: World, dt: float) -> None:
    for _, (transform, _) in world.query(Transform, Carousel):
        transform.rotate((0, 1, 0), 25 * dt, space="world")


def choose_filter(world: World, dt: float) -> None:
    for _, (light,) in world.query(Light):
        if world.input.just_pressed("1"):
            light.shadow_filter = "hard"
        if world.input.just_pressed("2"):
            light.shadow_filter = "pcf"
        if world.input.just_pressed("3"):
            light.shadow_filter = "pcss"
        for _, (text,) in world.query(Text):
            text.text = f'shadow_filter="{light.shadow_filter}"      1 hard   2 pcf   3 pcss'


def build(app: App) -> None:
    world = app.world
    world.resources.add(Environment(ambient=0.05, ambient_color="#9db4ff"))
    world.spawn(Transform(position=(0, 8, 12)).look_at((0, 0, 0.5)), Camera(fov=42))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(80), color="#d9d4cc"), MATTE)
    world.spawn(Text(offset=(8, 8), background="#0008"))

    world.spawn(Transform().look_at((1, -0.9, 0.7)), Light.directional("#a9c1ff", 0.3, shadows=True))
    lantern = Light.point("#ffb45e", 11, range=12, shadows=True)
    bulb = MeshRenderer(Mesh.sphere(), cast_shadows=False)
    world.spawn(Transform(position=(-3.5, 1.5, 0), scale=0.3), lantern, bulb, Material.unlit("#ffe9c4"))
    spot = Light.spot("#d8fff0", 60, range=20, angle=42, shadows=True)
    world.spawn(Transform(position=(7, 7, 2)).look_at((3.6, 0, 0.5)), spot)

    turns = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    pillars = np.column_stack([1.7 * np.cos(turns), np.ones(9), 1.7 * np.sin(turns)])
    world.spawn_many(
        Transform.many(position=pillars),
        MeshRenderer.many(Mesh.cylinder(0.16, 2), color="#f0e6d8"),
        MATTE,
        parent=world.spawn(Transform(position=(-3.5, 0, 0)), Carousel()),
    )
    ring = Transform(position=(4.6, 2.2, 0.6), rotation=Quat.euler(25), scale=2)
    world.spawn(ring, MeshRenderer(Mesh.torus(0.4, 0.1), color="#f2545b"), Carousel())
    world.spawn(Transform(position=(2.6, 0.5, 1.9)), MeshRenderer(Mesh.cube(), color="#3d9bf0"), MATTE)
    world.spawn(Transform(position=(1, 1.5, -3)), MeshRenderer(Mesh.cone(0.7, 3), color="#3fbf7f"), MATTE)
    app.add_system(animate)
    app.add_system(choose_filter)


if __name__ == "__main__":
    app = App(title="Shadows")
    build(app)
    app.run()
