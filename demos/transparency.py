"""Every transparency technique side by side, failures included. 1, 2, 3: sorted, weighted, peeled."""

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
    Sampler,
    Screen,
    Text,
    Texture,
    Transform,
    World,
    world_to_screen,
)

GLASS = Material.blinn_phong(alpha="blend", specular=0.4)
RED, BLUE, GOLD = "#ff3b4ea6", "#1f8fffa6", "#ffc21aa6"
Parts = list[tuple[Transform, MeshRenderer, Material]]


class Spins:
    pass


def box(mesh: Mesh, *materials: Material) -> Parts:
    """A cube with a colour on each axis, so that a face drawn out of order shows."""
    colors = np.abs(mesh.normals) @ np.array([(1, 0.23, 0.3), (1, 0.76, 0.1), (0.12, 0.56, 1)])
    painted = Mesh(mesh.positions, mesh.indices, mesh.normals, colors=colors, name="box")
    return [(Transform(scale=1.2), MeshRenderer(painted, color="#ffffffb3"), each) for each in materials]


def discs(alpha: str, *colors: str) -> Parts:
    material = Material.unlit().replace(alpha=alpha)
    turns = np.radians([90, 210, 330])
    places = np.column_stack([np.cos(turns) * 0.38, np.sin(turns) * 0.38, [0, 0.01, 0.02]])
    return [
        (Transform(place, scale=(1.2, 1.2, 0.002)), MeshRenderer(Mesh.sphere(), color), material)
        for place, color in zip(places, colors, strict=True)
    ]


def exhibits() -> dict[str, Parts]:
    cube, both = Mesh.cube(), GLASS.replace(cull="off")
    panes = [
        (Transform(rotation=Quat.euler(0, 60 * n, 0), scale=1.6), MeshRenderer(Mesh.quad(), color), both)
        for n, color in enumerate((RED, BLUE, GOLD))
    ]
    nested = [
        (Transform(scale=size), MeshRenderer(Mesh.sphere(), color), GLASS.replace(two_pass=True))
        for size, color in ((0.9, RED), (1.8, "#1f8fff66"))
    ]
    return {
        "cull back\nno inside": box(cube, GLASS),
        "cull off\nwrong if sorted": box(cube, both),
        "depth_write\nloses faces if sorted": box(cube, both.replace(depth_write=True)),
        "two materials": box(cube, GLASS.replace(cull="front"), GLASS.replace(queue=3001)),
        "double_sided()": box(cube.double_sided(), GLASS),
        "two_pass": box(cube, GLASS.replace(two_pass=True)),
        "crossing panes\nright only if peeled": panes,
        "nested spheres\nright only if peeled": nested,
        "add": discs("add", "#c00", "#0b0", "#00e"),
        "multiply": discs("multiply", "cyan", "magenta", "yellow"),
    }


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.55
    camera = world.spawn(Transform(position=(0, 0, 20)), Camera.orthographic(height=8))
    world.spawn(Transform().look_at((1, -2, -2)), Light.directional(intensity=0.6))
    checks = Texture(np.indices((20, 60)).sum(axis=0) % 2 * 40 + 120, name="checks")
    sharp = Material.unlit(texture=checks, sampler=Sampler(filter="nearest"))
    world.spawn(Transform(position=(0, 0, -5), scale=(30, 10, 1)), MeshRenderer(Mesh.quad()), sharp)

    labels = {}
    for number, (name, parts) in enumerate(exhibits().items()):
        x, y = number % 5 * 2.7 - 5.4, 1.9 - number // 5 * 3.5
        stand = world.spawn(Transform(position=(x, y, 0)))
        if name not in ("add", "multiply"):
            world.get(stand, Transform).rotation = Quat.euler(25) * Quat.euler(0, 20)
            world.add(stand, Spins())
        for part in parts:
            world.spawn(*part, parent=stand)
        labels[x, y - 1.15, 0] = label = Text(name, anchor="top", background="#000a")
        world.spawn(label)
    title = Text(anchor="top", background="#000c")
    world.spawn(title)

    @app.add_system
    def show(world: World, dt: float) -> None:
        for key, mode in (("1", "sorted"), ("2", "weighted"), ("3", "peeled")):
            if world.input.just_pressed(key):
                app.pipeline.transparency = mode  # type: ignore[assignment]
        for transform, _ in world.columns(Transform, Spins):
            transform.rotate((0, 1, 0), 25 * dt)
        screen = world.resources[Screen]
        title.text = f'transparency="{app.pipeline.transparency}"      1 sorted   2 weighted   3 peeled'
        title.size = size = max(screen.size[1] / screen.pixel_ratio / 34, 1)
        for point, label in labels.items():
            x, y, _ = world_to_screen(world, camera, point)
            label.offset = (x - screen.size[0] / 2) / screen.pixel_ratio, y / screen.pixel_ratio
            label.size = size


if __name__ == "__main__":
    app = App(title="Transparency")
    build(app)
    app.run()
