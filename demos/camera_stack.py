"""A world, a weapon that never sinks into walls, a minimap and a HUD. W A S D to walk and turn."""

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

WORLD, WEAPON, MAP = 0, 1, 2  # layers


class Player:
    pass


def walk(world: World, dt: float) -> None:
    keys = world.input
    for _, (transform, _) in world.query(Transform, Player):
        transform.rotate((0, 1, 0), (keys.held("physical_a") - keys.held("physical_d")) * 100 * dt)
        transform.position += transform.forward * (keys.held("physical_w") - keys.held("physical_s")) * 7 * dt


def build_town(world: World) -> None:
    world.resources[Environment].ambient = 0.25
    world.spawn(Transform().look_at((-1.2, -2.4, -2)), Light.directional("#fff1d6", 0.9, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(400), color="#8fb573"), Material.phong(specular=0))
    lots = np.array([(x, z) for x in range(-28, 29, 8) for z in range(-40, 9, 8)], float)
    size = world.random.uniform((2.5, 2, 2.5), (4.5, 9, 4.5), (len(lots), 3))
    colors = world.random.choice(["#e8c39e", "#d98566", "#f2e6d0", "#8fa8c8"], len(lots))
    world.spawn_many(
        Transform.many(position=np.insert(lots, 1, size[:, 1] / 2, axis=1), scale=size),
        MeshRenderer.many(Mesh.cube(), color=colors),
        Material.phong(specular=0),
    )


def build_weapon(world: World, player: int) -> None:
    lying = Quat.euler(90, 0, 0)
    parts = (
        (Mesh.cube(), "#39404e", Transform(position=(0.3, -0.25, -0.62), scale=(0.1, 0.11, 0.42))),
        (Mesh.cube(), "#7a4a2b", Transform((0.3, -0.36, -0.48), Quat.euler(-15), (0.07, 0.2, 0.09))),
        (Mesh.cylinder(0.028, 0.4), "#aab2c0", Transform((0.3, -0.23, -0.95), lying)),
        (Mesh.torus(0.042, 0.016), "#ff9d2e", Transform((0.3, -0.23, -0.92), lying)),
        (Mesh.torus(0.042, 0.016), "#ff9d2e", Transform((0.3, -0.23, -1.03), lying)),
    )
    for mesh, color, place in parts:
        world.spawn(place, MeshRenderer(mesh, color=color, layer=WEAPON, cast_shadows=False), parent=player)


def build(app: App) -> None:
    world = app.world
    build_town(world)
    player = world.spawn(Transform(position=(0, 1.7, 2)).rotate((0, 1, 0), -6), Player())
    build_weapon(world, player)
    arrow = Transform(position=(0, 12, 0), rotation=Quat.euler(-90), scale=(2.4, 3.6, 2.4))
    world.spawn(arrow, MeshRenderer(Mesh.cone(), layer=MAP), Material.unlit("crimson"), parent=player)

    world.spawn(Transform(), Camera(far=300, clear="skybox", layers={WORLD}), parent=player)
    # Clearing only depth keeps the world's picture, and draws the weapon over all of it.
    # The town still casts its shadows on it.
    weapon_camera = Camera(fov=65, order=1, clear="depth", layers={WEAPON}, shadow_layers={WORLD})
    world.spawn(Transform(), weapon_camera, parent=player)
    minimap = Camera.orthographic(48, order=2, viewport=(0.78, 0.64, 0.2, 0.33), layers={WORLD, MAP})
    world.spawn(Transform(position=(0, 40, -12), rotation=Quat.euler(-90)), minimap, parent=player)

    world.spawn(Text("+", anchor="center", size=28))
    keys = " ".join(world.input.label(f"physical_{key}") for key in "wasd")
    world.spawn(Text(f"{keys}: walk into a wall", anchor="bottom_left", offset=(12, -12), background="#0009"))
    app.add_system(walk)


if __name__ == "__main__":
    app = App(title="Camera stack")
    build(app)
    app.run()
