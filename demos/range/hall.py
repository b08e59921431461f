"""The hall, its security monitor, and the weapon."""

import numpy as np

from vitrail import (
    Bloom,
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
    World,
    WorldLabel,
)
from vitrail.demos._arcade.menus import Quality
from vitrail.demos.range import fair
from vitrail.demos.range.fair import MATT, STEPS

WEAPON = 1  # a layer
RIM = np.minimum.outer(np.minimum(STEPS, 1 - STEPS), np.minimum(STEPS, 1 - STEPS))
BRACE = np.abs(np.subtract.outer(STEPS, STEPS)) < 0.08
CRATE = Material.phong(
    specular=0, texture=Texture(np.where((RIM < 0.11) | BRACE, 1.0, 0.74 - 0.2 * (STEPS * 5 % 1 < 0.1)))
)


def _along(radius: float, length: float, y: float, z: float, color: str) -> Mesh:
    return Mesh.cylinder(radius, length, 14).transformed((0, y, z), Quat.euler(x=90), color=color)


LACQUER = Material.blinn_phong(specular=0.6, shininess=40)
RIFLE = Mesh.combine(
    Mesh.capsule(0.042, 0.62, 14).transformed((0, -0.03, 0.05), Quat.euler(x=92), color="#8a3f28"),
    _along(0.02, 0.62, 0.022, -0.2, "#4a5266"),
    _along(0.034, 0.16, 0.018, 0.06, fair.GOLD),
    *(_along(0.047, 0.016, -0.018, z, fair.GOLD) for z in (-0.1, -0.18)),
    Mesh.cone(0.042, 0.1, 14).transformed((0, 0.022, -0.5), Quat.euler(x=90), color=fair.GOLD),
    Mesh.sphere(segments=8).transformed((0, 0.066, -0.53), scale=0.018, color=fair.RED),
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
    dusk = Environment(
        sky="#2a2260", horizon="#f0806a", ambient=0.2 if is_fine else 0.42, ambient_color="#e6c8e6"
    )
    world.resources.add(dusk)
    world.spawn(Transform().look_at((-0.5, -0.55, -0.7)), Light.directional("#ffc48f", 0.7, shadows=is_fine))
    block(world, (0, -0.5, -12), (24, 1, 40), "white", fair.boards())
    for x in (-12.5, 12.5):
        block(world, (x, 2, -12), (1, 4, 42), "white", fair.striped(fair.RED, 24))
    for z in (8.5, -32.5):
        block(world, (0, 2, z), (24, 4, 1), "white", fair.striped(fair.TEAL, 14))
    block(world, (-3, 2, -19), (18, 4, 0.6), fair.PLUM)
    world.spawn(Transform(position=(4.2, 1.3, -18.6)), WorldLabel("YARD →", 0.7, fair.GOLD, billboard=False))
    fair.string_lights(world, is_fine)
    fair.stage(world)
    fair.skyline(world)

    feed = RenderTexture((384, 216) if is_fine else (160, 90))
    world.spawn(
        Transform(position=(7, 5, -20.5)).look_at((-4, 0.5, -27)),
        Camera(50, target=feed, background="#101820", layers={0}),
    )
    stand = world.spawn(Transform((-7.2, 2.3, -4.5), Quat.euler(y=38)))
    world.spawn(
        Transform(scale=(3.4, 2, 0.12)),
        MeshRenderer(Mesh.cube(), fair.GOLD),
        MATT,
        Collider.box(),
        parent=stand,
    )
    world.spawn(
        Transform(position=(0, -1.6, 0), scale=(0.2, 1.4, 0.1)),
        MeshRenderer(Mesh.cube(), fair.GOLD),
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
    return Camera(65, far=120, clear="skybox", layers={0}, effects=[Bloom(0.5)] if is_fine else [])


def build_weapon(world: World, eye: int) -> Transform:
    """Its own camera clears depth, so it is drawn over the hall and never pokes into a wall."""
    camera = Camera(50, near=0.02, far=5, order=1, clear="depth", layers={WEAPON}, shadow_layers={0})
    world.spawn(Transform(), camera, parent=eye)
    kick = Transform()
    weapon = world.spawn(kick, parent=world.spawn(Transform(position=(0.26, -0.22, -0.62)), parent=eye))
    world.spawn(
        Transform((0, -0.02, 0), scale=0.8),
        MeshRenderer(RIFLE, layer=WEAPON, cast_shadows=False),
        LACQUER,
        parent=weapon,
    )
    return kick
