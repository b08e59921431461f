"""Guards show through the walls that hide them, by a depth test that is turned round, and a stencil."""

import math

from vitrail import (
    App,
    Camera,
    Columnar,
    CommandBuffer,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Stencil,
    Transform,
    World,
)

GUARDS = 1  # a layer
SEEN = 1  # a mark in the stencil
# Guards are drawn after the walls, so they mark just the pixels at which they can be seen.
GUARD = Material.phong(specular=0.2, queue=2100, stencil=Stencil(SEEN, on_pass="replace"))
# This draws only what is hidden. The stencil keeps it off a guard who hides his own arm, and it marks what
# it has drawn, so that parts that overlap are not blended twice.
GHOST = Material.unlit(
    (0, 0, 0, 0.7),
    emissive="#39e6ff",
    alpha="blend",
    depth_test="greater",
    stencil=Stencil(SEEN, test="not_equal", on_pass="replace"),
)


class Patrol(Columnar):
    angle: float
    radius: float


def patrol(world: World, dt: float) -> None:
    for _, (transform, guard) in world.query(Transform, Patrol):
        guard.angle += 1.2 * dt / guard.radius
        transform.position = guard.radius * math.cos(guard.angle), 0, guard.radius * math.sin(guard.angle)
        transform.look_at((0, 0, 0)).rotate((0, 1, 0), 90)


def add_guard(world: World, angle: float, radius: float) -> None:
    root = world.spawn(Transform(), Patrol(angle, radius))
    for mesh, color, place in (
        (Mesh.capsule(0.3, 1.3), "#d9434e", Transform((0, 0.65, 0))),
        (Mesh.sphere(), "#ffd9b0", Transform((0, 1.5, 0), scale=0.5)),
        (Mesh.cone(0.3, 0.4), "#aab2c0", Transform((0, 1.82, 0))),
        (Mesh.cylinder(0.035, 2.2), "#7a4a2b", Transform((0.42, 1.1, -0.1))),
    ):
        world.spawn(place, MeshRenderer(mesh, color, layer=GUARDS), GUARD, parent=root)


def build(app: App) -> None:
    world, stone = app.world, Material.phong(specular=0)
    world.resources[Environment].ambient = 0.25
    world.spawn(Transform().look_at((1, -2, -0.8)), Light.directional("#fff3dc", 0.8, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(80), "#7f8a99"), stone)
    for x, z, width, height in ((-2.4, 3.6, 3, 2.4), (2.6, 3.4, 2.4, 2.8), (0, 0, 2.2, 3.2)):
        wall = Transform((x, height / 2, z), scale=(width, height, 0.5 if z else width))
        world.spawn(wall, MeshRenderer(Mesh.cube(), "#c9b79c"), stone)
    for angle, radius in ((0.9, 2.6), (2.5, 2.6), (4.4, 2.6), (1.65, 4.8), (5.8, 4.8)):
        add_guard(world, angle, radius)

    x_ray = CommandBuffer("x-ray")
    x_ray.draw_renderers(layers={GUARDS}, material=GHOST)
    camera = Camera(fov=38, background="#1d2433")
    camera.add_command_buffer("after_opaque", x_ray)
    world.spawn(Transform((0.5, 5.5, 13)).look_at((0, 0.9, 1)), camera)
    app.add_system(patrol)


if __name__ == "__main__":
    app = App(title="X-ray")
    build(app)
    app.run()
