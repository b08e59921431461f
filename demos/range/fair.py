"""The fairground's canvas, boards, bulbs and big wheel. None of it is solid."""

import numpy as np

from vitrail import Color, Light, Material, Mesh, MeshRenderer, Quat, Sampler, Texture, Transform, World

RED, CREAM, GOLD, TEAL, PLUM = "#c8323c", "#f7e8c8", "#f0b840", "#1f8a8a", "#3a2348"
MATT, PLAIN = Material.blinn_phong(specular=0), Material.unlit()
BULB = Material.unlit("black", emissive="#ffd48a", emissive_strength=4)
BEAD, STEPS = Mesh.sphere(segments=5), (np.arange(64) + 0.5) / 64


def striped(color: str, count: float) -> Material:
    """Canvas, with that many stripes of the colour across each face."""
    cloth = np.where((STEPS < 0.5)[:, None], Color(color)[:3], Color(CREAM)[:3])
    folds = 0.9 + 0.1 * np.abs(np.sin(2 * np.pi * STEPS))[:, None]
    return MATT.replace(texture=Texture((cloth * folds)[None]), sampler=Sampler(scale=(count, 1)))


def boards() -> Material:
    dice, (y, x) = np.random.default_rng(1), np.mgrid[:256, :256] / 256
    plank = (x * 8).astype(int)
    along = (y + dice.random(8)[plank]) % 1
    grain = 0.04 * np.sin(x * 420 + 3 * np.sin(along * 4 * np.pi + plank))
    shade = (dice.uniform(0.8, 1, 8)[plank] + grain) * np.where((x * 8 % 1 < 0.06) | (along < 0.01), 0.5, 1)
    wood = Texture((shade[..., None] * Color("#b98556")[:3]).clip(0, 1))
    return Material.blinn_phong(specular=0.15, shininess=30, texture=wood, sampler=Sampler(scale=(6, 10)))


def string_lights(world: World, is_fine: bool) -> None:
    """Bulbs and bunting hang in turn from pole to pole."""
    x, pennant = np.linspace(-12, 12, 33), Mesh([(-0.26, 0, 0), (0, -0.62, 0), (0.26, 0, 0)]).double_sided()
    y = 5.3 + 1.1 * (x / 12) ** 2
    slopes = [Quat.euler(z=each) for each in np.degrees(np.arctan(np.gradient(y, x)))]
    pole = Mesh.combine(
        Mesh.cylinder(0.09, 6.6, 8).transformed((0, 3.3, 0), color=CREAM),
        BEAD.transformed((0, 6.7, 0), scale=0.4, color=GOLD),
    )
    for number, z in enumerate(np.arange(5.0, -32, -4.5)):
        line = np.column_stack([x, y, np.full(len(x), z)])
        world.spawn_many(Transform.many(line[[0, -1]] * (1, 0, 1)), MeshRenderer(pole), MATT)
        wire = MeshRenderer(Mesh.cube(), PLUM, cast_shadows=False)
        world.spawn_many(Transform.many(line, slopes, (0.78, 0.025, 0.025)), wire, PLAIN)
        if number % 2:
            colors = [Color((RED, GOLD, TEAL, CREAM)[each % 4]) for each in range(len(x))]
            world.spawn_many(Transform.many(line, slopes), MeshRenderer.many(pennant, colors), MATT)
        else:
            bulbs = Transform.many(line - (0, 0.1, 0), scale=0.17)
            world.spawn_many(bulbs, MeshRenderer(BEAD, cast_shadows=False), BULB)
            if is_fine:
                world.spawn_many(Transform.many(line[[6, 26]]), Light.point("#ffc27a", 13, range=12))


def stage(world: World) -> None:
    """An awning and a row of bulbs, over the wall that the targets stand against."""
    x = np.arange(-11.5, 6, 1.0)
    colors = [Color((RED, CREAM)[each % 2]) for each in range(len(x))]
    scallop = Mesh.combine(
        Mesh.cube().transformed((0, 0.45, -0.3), Quat.euler(x=50), (1, 0.05, 1.2)),
        Mesh.cylinder(0.5, 0.04, 12).transformed((0, 0, 0.1), Quat.euler(x=90), (1, 1, 0.6)),
    )
    world.spawn_many(
        Transform.many([(each, 4.75, -18.4) for each in x]), MeshRenderer.many(scallop, colors), MATT
    )
    world.spawn_many(
        Transform.many([(each, 0.45, -18.6) for each in x], scale=0.18), MeshRenderer(BEAD), BULB
    )
    world.spawn(Transform((-3, 0.2, -18.7), scale=(18.1, 0.4, 0.3)), MeshRenderer(Mesh.cube(), GOLD), MATT)
    world.spawn(Transform((-3, 4.6, -19), scale=(18, 1.2, 0.5)), MeshRenderer(Mesh.cube(), PLUM), MATT)


def skyline(world: World) -> None:
    turns = np.arange(48) * np.pi / 24
    ring = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    spokes = [
        Mesh.cube().transformed((0, 0, 0), Quat.euler(z=each), (28, 0.2, 0.2)) for each in range(0, 180, 30)
    ]
    cars = [Mesh.cylinder(1.1, 0.6, 8).transformed(each * 15, Quat.euler(x=90)) for each in ring[::4]]
    frame = Mesh.combine(Mesh.torus(14, 0.2, 32).transformed(rotation=Quat.euler(x=90)), *spokes, *cars)
    wheel = world.spawn(
        hub := Transform((22, 17, -70)), MeshRenderer(frame, "#54305c", cast_shadows=False), PLAIN
    )
    lamps = np.add(np.vstack([ring * 14, *(ring[::4] * each for each in (3, 6, 9, 12))]), (0, 0, 0.4))
    world.spawn_many(
        Transform.many(lamps, scale=0.42), MeshRenderer(BEAD, cast_shadows=False), BULB, parent=wheel
    )
    world.tasks.tween(hub, "rotation", Quat.euler(z=179), 240, "linear")
    for place, size, color in (
        ((-17, 9, -48), 11, RED),
        ((3, 7, -52), 8, TEAL),
        ((-30, 7, -16), 9, GOLD),
        ((28, 7, -12), 9, RED),
    ):
        top = MeshRenderer(Mesh.cone(1, 0.8, 24), cast_shadows=False)
        world.spawn(Transform(place, scale=size), top, striped(color, 12))
