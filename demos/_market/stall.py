"""The market stall behind the screens."""

from typing import Any

import numpy as np

from vitrail import (
    Bloom,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    RenderTexture,
    ToneMap,
    Transform,
    Vignette,
    World,
)

MATT = Material.blinn_phong(specular=0.03)
CUBE, BALL, ROD, CONE = (
    Mesh.cube(),
    Mesh.sphere(segments=20),
    Mesh.cylinder(segments=14),
    Mesh.cone(segments=20),
)


def put(world: World, mesh: Mesh, color: Any, at: Any, size: Any, tilt: float = 0, **options: Any) -> None:
    places = Transform.many(position=np.reshape(at, (-1, 3)), rotation=Quat.euler(x=tilt), scale=size)
    world.spawn_many(places, MeshRenderer.many(mesh, color=color), options.pop("material", MATT), **options)


def person(world: World, at: tuple[float, ...], turn: float, robe: str, hat: str) -> int:
    body = world.spawn(Transform(at, Quat.euler(y=turn)))
    put(world, CONE, robe, (0, 0.8, 0), (0.95, 1.6, 0.8), parent=body)
    put(world, BALL, robe, (0, 1.1, 0), (0.56, 0.5, 0.44), parent=body)
    put(world, BALL, "#e6b48e", [(0, 1.52, 0)], 0.46, parent=body)
    put(world, BALL, "#d69a76", (0, 1.49, 0.23), 0.08, parent=body)
    put(world, BALL, "#20141c", [(x, 1.55, 0.2) for x in (-0.09, 0.09)], (0.05, 0.07, 0.05), parent=body)
    put(world, ROD, hat, (0, 1.68, -0.03), (0.78, 0.03, 0.78), -12, parent=body)
    put(world, CONE, hat, (0, 1.92, -0.08), (0.44, 0.5, 0.44), -12, parent=body)
    return body


def build_stall(world: World) -> tuple[int, int, RenderTexture]:
    """Gives the merchant, the traveller, and the merchant's portrait."""
    random = world.random
    world.resources.add(
        Environment(ambient=0.45, ambient_color="#8f9cff", sky="#070a24", horizon="#3a2a55", ground="#0b0a14")
    )
    world.spawn(Transform().look_at((0.6, -0.8, -0.5)), Light.directional("#9db4ff", 0.3, shadows=True))
    cobbles = np.array([(x * 0.62 + z % 2 * 0.31, 0, z * 0.62) for x in range(-18, 16) for z in range(-9, 8)])
    put(world, CUBE, random.uniform(0.3, 0.42, (len(cobbles), 1)) * (1, 0.96, 1), cobbles, (0.57, 0.06, 0.57))
    put(world, CUBE, "#17141c", (0, -0.1, 0), (60, 0.2, 14))
    for x in np.arange(-13.0, 11, 3).tolist():
        height = random.uniform(3.2, 5.4)
        put(world, CUBE, "#6e6478", (x, height / 2, -7), (2.9, height, 2.4))
        put(world, CUBE, "#6a4050", (x, height, -7), (3.1, 1.9, 1.9), 45)
        lit = [(x + side, y, -5.79) for side in (-0.7, 0.7) for y in (1.3, 2.6) if random.random() < 0.6]
        put(world, CUBE, "#ffc070", lit or (x, 1.3, -5.79), (0.45, 0.6, 0.02), material=Material.unlit())

    put(world, CUBE, "#7a4c2c", (0, 0.45, 0), (3.2, 0.9, 0.8))
    put(world, CUBE, "#a06c40", (0, 0.93, 0), (3.5, 0.07, 1))
    put(world, ROD, "#5c3a22", [(x, 1.4, z) for x in (-1.7, 1.7) for z in (0.45, -1.5)], (0.1, 2.8, 0.1))
    for stripe in range(8):
        color, x = ("#b8303e", "#f0e2c4")[stripe % 2], (stripe - 3.5) * 0.48
        put(world, CUBE, color, (x, 2.92, -0.45), (0.48, 0.03, 2.5), 10)
        put(world, BALL, color, (x, 2.68, 0.78), (0.48, 0.4, 0.03))
    put(world, BALL, "#e2483c", random.uniform((-1.4, 1.04, -0.1), (-0.8, 1.1, 0.35), (12, 3)), 0.17)
    for x, color in (0.7, "#ff4050"), (1, "#4090ff"), (1.3, "#40e090"):
        glow = Material.blinn_phong(emissive=color, emissive_strength=0.7)
        put(world, BALL, color, (x, 1.08, 0.2), 0.24, material=glow)
        put(world, ROD, "#d8e8f0", (x, 1.24, 0.2), (0.07, 0.16, 0.07))
    put(world, ROD, "#6b4428", [(2.5, 0.45, -0.2), (3.3, 0.45, -0.8)], (0.75, 0.9, 0.75))
    for x in (-1.45, 1.45):
        flame = Material.unlit("black", emissive="#ffb860", emissive_strength=5)
        put(world, BALL, "white", (x, 2.15, 0.75), (0.2, 0.26, 0.2), material=flame)
        world.spawn(Transform((x, 2.1, 1)), Light.point("#ffbe78", 2.6, range=9))

    merchant, traveller = (
        person(world, (0, 0.15, -0.85), 0, "#2f8f88", "#5a2f7a"),
        person(world, (-2.2, 0, 1.7), 70, "#b0563a", "#3d5a3a"),
    )
    effects = [Bloom(0.35), ToneMap("neutral"), Vignette(0.45)]
    world.spawn(
        Transform((-0.6, 2.3, 8)).look_at((-1.5, 1.35, 0)), Camera(38, clear="skybox", effects=effects)
    )
    portrait = RenderTexture((256, 256))
    world.spawn(Transform((-0.4, 1.7, 0.9)).look_at((0, 1.72, -0.85)), Camera(36, target=portrait))
    return merchant, traveller, portrait
