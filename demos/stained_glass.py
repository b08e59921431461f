"""Sunlight through coloured panes colours the air of a chapel, and its floor."""

import numpy as np
from numpy.typing import NDArray

from vitrail import (
    App,
    Bloom,
    Camera,
    Color,
    Environment,
    Light,
    LightShafts,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Texture,
    ToneMap,
    Transform,
    Vignette,
    World,
)

BAY, HEIGHT = 3.6, 8.0  # of one section of wall, in metres
SILL, SPRING, RADIUS = 1.3, 4.8, 1.1  # the window's foot, where its arch starts, and half its width
PALETTES = (
    ("#1747e6", "#2b9bff", "#ffd02e", "#e81f3d", "#19c2b0"),
    ("#e81f3d", "#ff7a1a", "#ffe25c", "#2b6bff", "#b02ee0"),
    ("#11a84e", "#9be02e", "#ffd02e", "#b02ee0", "#2b9bff"),
)
STONE = Material.blinn_phong(specular=0.03)
Y, X = np.meshgrid(np.linspace(HEIGHT, 0, 1280), np.linspace(-BAY / 2, BAY / 2, 576), indexing="ij")


def from_line(value: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distance to the nearest whole number."""
    return np.asarray(np.abs(value - np.round(value)))


def wall(random: np.random.Generator) -> Texture:
    """Courses of stone, with the window as a hole in their alpha."""
    row = Y / 0.4
    along = X / 0.9 + np.floor(row) / 2
    shade = random.uniform(0.62, 0.78, (32, 4))[row.astype(int), np.floor(along).astype(int) % 4]
    shade *= np.clip(np.minimum(from_line(row) * 0.4, from_line(along) * 0.9) * 25 + 0.55, 0, 1)
    outside = np.maximum(np.hypot(X, np.maximum(Y - SPRING, 0)) - RADIUS, SILL - Y)
    return Texture(np.dstack([shade, np.clip(outside * 30 + 0.5, 0, 1)]), name="wall")


def glass(palette: tuple[str, ...], random: np.random.Generator) -> Texture:
    """Two roses on a lattice of diamonds. Black lead runs between the panes."""
    a, b = (X + Y * 0.7) / 0.55, (X - Y * 0.7) / 0.55
    pane = (np.floor(a) + np.floor(b)).astype(int) % 2
    lead = np.minimum(from_line(a), from_line(b)) * 0.45
    tone = random.uniform(0.8, 1, (16, 16))[np.floor(a).astype(int) % 16, np.floor(b).astype(int) % 16]
    for height, size, petals in ((SPRING, 0.98, 12), (2.6, 0.8, 8)):
        out, turn = np.hypot(X, Y - height) / size, np.arctan2(X, Y - height) / (2 * np.pi) * petals
        rim = 0.55 + 0.36 * np.abs(np.sin(np.pi * turn)) ** 0.7
        rose = np.where(out < 0.24, 2, np.where(out < rim, 3 + np.floor(turn).astype(int) % 2, 2))
        spokes = np.where(out > 0.24, from_line(turn) * out * 2 * np.pi / petals, 1)
        lines = np.min([spokes, np.abs(out - rim) * 0.8, np.abs(out - 0.24)], axis=0) * size
        pane, tone = np.where(out < 1, rose, pane), np.where(out < 1, 1, tone)
        lead = np.minimum(np.where(out < 1, lines, lead), np.abs(out - 1) * size * 0.6)
    colors = np.array([Color(each)[:3] for each in palette])[pane]
    return Texture(colors * (tone * np.clip(lead * 120 - 1.6, 0, 1))[..., None], name="glass")


def build_bay(world: World, x: float, masonry: Material, panes: Texture) -> None:
    bay = world.spawn(Transform(position=(x, 0, 0)))
    # Glass that multiplies takes nothing from the light but colour. The wall has two faces, to be thick.
    # The glass writes depth, so that the sunny air outside does not glow through it.
    for z, material in (
        (0, masonry),
        (-0.3, masonry),
        (-0.32, Material.unlit(texture=panes, alpha="multiply", depth_write=True)),
    ):
        place = Transform(position=(0, HEIGHT / 2, z), scale=(BAY, HEIGHT, 1))
        world.spawn(place, MeshRenderer(Mesh.quad()), material, parent=bay)

    reach, turns = RADIUS + 0.13, np.linspace(0, np.pi, 13)
    arch = [(reach * np.cos(turn), SPRING + reach * np.sin(turn), -0.08) for turn in turns]
    jambs = [
        (side * reach, y, -0.08) for side in (-1, 1) for y in np.arange(SPRING - 0.32, SILL - 0.2, -0.32)
    ]
    world.spawn_many(
        Transform.many(
            position=arch + jambs,
            rotation=[Quat.euler(z=np.degrees(turn)) for turn in turns] + [Quat()] * len(jambs),
            scale=(0.3, 0.325, 0.44),
        ),
        MeshRenderer.many(Mesh.cube(), color="#d8cfc0"),
        STONE,
        parent=bay,
    )
    for mesh, place in (
        (Mesh.cube(), Transform(position=(0, SILL - 0.08, 0), scale=(3, 0.2, 0.6))),
        (Mesh.cylinder(0.2, HEIGHT), Transform(position=(BAY / 2, HEIGHT / 2, 0.1))),
        (Mesh.cylinder(0.32, 0.5, segments=8), Transform(position=(BAY / 2, 0.25, 0.1))),
    ):
        world.spawn(place, MeshRenderer(mesh, color="#d8cfc0"), STONE, parent=bay)


def move_sun(world: World, dt: float) -> None:
    for _, (transform, light) in world.query(Transform, Light):
        if light.kind == "directional":
            transform.look_at((0.35 * np.cos(world.time.elapsed / 5), -0.78, 1))


def build(app: App) -> None:
    world, random = app.world, app.world.random
    world.resources.add(
        Environment(ambient=0.075, ambient_color="#c9cfff", sky="#e4eeff", horizon="white", ground="white")
    )
    effects = [
        LightShafts(0.035, glare=0, steps=48),
        Bloom(0.7, threshold=0.5),
        ToneMap("neutral"),
        Vignette(0.5),
    ]
    eye = Transform(position=(-8.5, 3.4, 12.6)).look_at((1.2, 2.2, 2))
    world.spawn(eye, Camera(fov=44, far=60, clear="skybox", effects=effects))
    world.spawn(Transform().look_at((0.35, -0.78, 1)), Light.directional("#fff4e0", 3.6, shadows=True))
    world.spawn(Transform(position=(2, 5.5, 5)), Light.point("#ffe2c4", 7, range=30))  # stands in for bounce

    masonry = STONE.replace(texture=wall(random), color="#f2e8d8", alpha="clip")
    panes = [glass(palette, random) for palette in PALETTES]
    for number in range(-3, 5):
        build_bay(world, number * BAY, masonry, panes[(number + 1) % 3])
    roof = Transform(position=(0, HEIGHT, 7.5), scale=(36, 0.4, 16))
    world.spawn(roof, MeshRenderer(Mesh.cube(), color="#6b5a48"), STONE)
    for x in (-12.6, 16.2):
        end = Transform(position=(x, HEIGHT / 2, 7.5), scale=(0.4, HEIGHT, 16))
        world.spawn(end, MeshRenderer(Mesh.cube(), color="#b0a696"), STONE)
    slabs = [(x, -0.05, z + 0.5) for x in range(-12, 17) for z in range(14)]
    world.spawn_many(
        Transform.many(position=slabs, scale=(0.98, 0.1, 0.98)),
        MeshRenderer.many(Mesh.cube(), color=random.uniform(0.74, 0.84, (len(slabs), 1)) * (1, 0.97, 0.92)),
        Material.blinn_phong(specular=0.02, shininess=30),
    )
    world.spawn(Transform(position=(2, -0.02, 6)), MeshRenderer(Mesh.plane((30, 13)), "#4a443c"), STONE)
    app.add_system(move_sun)


if __name__ == "__main__":
    app = App(title="Stained glass")
    build(app)
    app.run()
