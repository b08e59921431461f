"""The same shapes in Phong, Blinn-Phong and unlit, under one directional light."""

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Screen,
    Text,
    Transform,
    World,
)

VIEW_HEIGHT = 7
ROWS = {
    "Phong": Material.phong(specular=0.7, shininess=24),
    "Blinn-Phong": Material.blinn_phong(specular=0.7, shininess=24),
    "Unlit": Material.unlit(),
}
SHAPES = {
    "#f2545b": Mesh.sphere(),
    "#f79d3c": Mesh.cube(),
    "#f5d547": Mesh.torus(radius=0.42, tube=0.18),
    "#5cc98b": Mesh.cone(),
    "#4aa3f0": Mesh.cylinder(radius=0.42),
    "#a880f0": Mesh.capsule(radius=0.32, height=1.3),
}


def tumble(world: World, dt: float) -> None:
    for transform, _ in world.columns(Transform, MeshRenderer):
        transform.rotate((1, 1, 0), 35 * dt)


def place_labels(world: World, dt: float) -> None:
    screen = world.resources[Screen]
    for _, (transform, text) in world.query(Transform, Text):
        text.offset = 12, -transform.y / VIEW_HEIGHT * screen.size[1] / screen.pixel_ratio


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.08
    world.spawn(Transform(position=(-0.9, 0, 10)), Camera.orthographic(VIEW_HEIGHT, background="#171a23"))
    world.spawn(Transform().look_at((1, -1.2, -1.6)), Light.directional(intensity=0.9))

    for row, (name, material) in enumerate(ROWS.items()):
        world.spawn(Text(name, anchor="left"), Transform(position=(0, 2.1 - row * 2.1, 0)))
        for column, (color, mesh) in enumerate(SHAPES.items()):
            place = Transform(position=(column * 1.7 - 4.6, 2.1 - row * 2.1, 0)).rotate((1, 1, 0), 25)
            world.spawn(place, MeshRenderer(mesh, color=color), material)
    app.add_system(tumble)
    app.add_system(place_labels)


if __name__ == "__main__":
    app = App(title="Shading")
    build(app)
    app.run()
