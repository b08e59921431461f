"""The hall, its security monitor, and the weapon."""

import numpy as np

from vitrail import (
    Camera,
    Collider,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    RenderTexture,
    Sampler,
    Texture,
    Transform,
    Vec3,
    World,
    WorldLabel,
)
from vitrail.demos._arcade.menus import Quality

WEAPON = 1  # a layer
MATT, PLAIN = Material.phong(specular=0), Material.unlit()
STEPS = (np.arange(64) + 0.5) / 64
RIM = np.minimum.outer(np.minimum(STEPS, 1 - STEPS), np.minimum(STEPS, 1 - STEPS))
TILE = Texture(np.where(RIM < 0.02, 0.72, 1.0))
BRACE = np.abs(np.subtract.outer(STEPS, STEPS)) < 0.08
CRATE = Material.phong(
    specular=0, texture=Texture(np.where((RIM < 0.11) | BRACE, 1.0, 0.74 - 0.2 * (STEPS * 5 % 1 < 0.1)))
)


def block(
    world: World, place: tuple[float, ...], size: tuple[float, ...], color: str, material: Material = MATT
) -> int:
    return world.spawn(
        Transform(place, scale=size), MeshRenderer(Mesh.cube(), color), material, Collider.box()
    )


def build_hall(world: World) -> Camera:
    """Gives a camera for it. The yard is behind a wall, so the monitor is the way to see what waits there."""
    is_fine = world.resources[Quality].high
    world.resources.add(Environment(ambient=0.36, ambient_color="#dbe4ff"))
    world.spawn(Transform().look_at((-0.45, -1, -0.55)), Light.directional("#fff1dd", 0.8, shadows=is_fine))
    tiles = Material.phong(specular=0, texture=TILE, sampler=Sampler(scale=(12, 20)))
    block(world, (0, -0.5, -12), (24, 1, 40), "#a9b0bd", tiles if is_fine else MATT)
    for x in (-12.5, 12.5):
        block(world, (x, 2, -12), (1, 4, 42), "#56709a")
    for z in (8.5, -32.5):
        block(world, (0, 2, z), (24, 4, 1), "#6f88b0")
    block(world, (-3, 2, -19), (18, 4, 0.6), "#e6e0d2")
    world.spawn(Transform(position=(3.9, 2.4, -18.6)), WorldLabel("YARD  >", 0.7, "#ffb23e", billboard=False))

    feed = RenderTexture((384, 216) if is_fine else (160, 90))
    world.spawn(
        Transform(position=(7, 5, -20.5)).look_at((-4, 0.5, -27)),
        Camera(50, target=feed, background="#101820", layers={0}),
    )
    stand = world.spawn(Transform((-5.2, 2.3, -1.5), Quat.euler(y=32)))
    world.spawn(
        Transform(scale=(3.4, 2, 0.12)),
        MeshRenderer(Mesh.cube(), "#20242e"),
        MATT,
        Collider.box(),
        parent=stand,
    )
    world.spawn(
        Transform(position=(0, -1.6, 0), scale=(0.2, 1.4, 0.1)),
        MeshRenderer(Mesh.cube(), "#20242e"),
        MATT,
        parent=stand,
    )
    screen = Transform(position=(0, 0, 0.07), scale=(3.2, 1.8, 1))
    world.spawn(
        screen,
        MeshRenderer(Mesh.quad(), "#d2ffe0"),
        Material.unlit(texture=feed, sampler=Sampler(mipmaps=False)),
        parent=stand,
    )
    world.spawn(
        Transform(position=(0, 1.25, 0)), WorldLabel("YARD CAMERA", 0.28, billboard=False), parent=stand
    )
    return Camera(65, far=100, clear="skybox" if is_fine else "color", background="#8fbbe8", layers={0})


def build_weapon(world: World, eye: int) -> Transform:
    """Its own camera clears depth, so it is drawn over the hall and never pokes into a wall."""
    camera = Camera(50, near=0.02, far=5, order=1, clear="depth", layers={WEAPON}, shadow_layers={0})
    world.spawn(Transform(), camera, parent=eye)
    kick = Transform()
    weapon = world.spawn(kick, parent=world.spawn(Transform(position=(0.26, -0.22, -0.62)), parent=eye))
    steel, barrel = Material.phong(specular=0.4, shininess=30), Mesh.cylinder(segments=12)
    parts = (
        (Mesh.cube(), "#4a5266", Vec3(0, 0, 0), Quat(), (0.085, 0.1, 0.36), steel),
        (Mesh.cube(), "#2a2e3a", Vec3(0, -0.11, 0.12), Quat.euler(x=-18), (0.06, 0.17, 0.08), steel),
        (barrel, "#c9cfdd", Vec3(0, 0.012, -0.28), Quat.euler(x=90), (0.05, 0.24, 0.05), steel),
        (barrel, "#ffb23e", Vec3(0, 0.012, -0.37), Quat.euler(x=90), (0.066, 0.03, 0.066), PLAIN),
        (Mesh.cube(), "#ffb23e", Vec3(0, 0.02, -0.02), Quat(), (0.09, 0.014, 0.22), PLAIN),
    )
    for mesh, color, place, turn, size, material in parts:
        renderer = MeshRenderer(mesh, color, WEAPON, cast_shadows=False)
        world.spawn(Transform(place, turn, size), renderer, material, parent=weapon)
    return kick
