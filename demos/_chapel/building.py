"""Puts the chapel together. The nave runs from the altar at z = 0 to the door at z = LENGTH."""

from typing import Any

import numpy as np

from vitrail import Material, Mesh, MeshRenderer, Quat, Transform, World
from vitrail.demos._chapel import paint, shapes

BAY, BAYS, HALF_WIDTH, SPRING, WALL = 3.2, 5, 3.8, 6.6, 0.5
LENGTH, TOP = BAY * BAYS, 12.0
PALETTES = (
    ("#3f6df5", "#9fd4ff", "#ffdf5e", "#f43b55", "#49dcc8", "#fffaf0"),
    ("#f7515a", "#fff0d2", "#ffe66e", "#4f8cff", "#c468f0", "#fffaf0"),
    ("#3cc482", "#e2f7d4", "#ffdf5e", "#f24f80", "#55b4ff", "#fffaf0"),
)
TRIM = Material.blinn_phong("#d2cdc4", specular=0)
OAK = Material.pbr("#8a5a36", roughness=0.45)
BRASS = Material.pbr("#e8bc66", metallic=1, roughness=0.25, multiple_scattering=True)
VELVET = Material.pbr("#6e0f1c", roughness=0.9, sheen_color="#e0606a", sheen_roughness=0.5)


def put(
    world: World, mesh: Mesh, material: Material, positions: Any, scale: Any = 1, turn: float = 0
) -> None:
    places = Transform.many(position=np.reshape(positions, (-1, 3)), rotation=Quat.euler(y=turn), scale=scale)
    world.spawn_many(places, MeshRenderer(mesh), material)


def build_shell(world: World) -> None:
    random, cube = world.random, Mesh.cube()
    stone, window = paint.ashlar(random), shapes.lancet(0.7, 1.9, 5.2)
    wall, height = shapes.pierced_wall(BAY, SPRING + 0.4, WALL, window, 0.2), np.ptp(window[:, 1]) + 0.1
    glasses = [paint.lancet_glass(palette, (1.44, height), random) for palette in PALETTES]
    for side in (-1, 1):
        middles = [(side * HALF_WIDTH, 0, (bay + 0.5) * BAY) for bay in range(BAYS)]
        put(world, wall, stone, middles, turn=-90 * side)
        for bay, (x, _, z) in enumerate(middles):
            place = x + side * (WALL + 0.005), 1.85 + height / 2, z
            put(world, Mesh.quad(), glasses[(bay + side) % 3], place, (1.44, height, 1), -90 * side)
        put(
            world, cube, TRIM, [(side * HALF_WIDTH, y, LENGTH / 2) for y in (0.12, 1.55)], (0.16, 0.2, LENGTH)
        )

    inner, outer = shapes.arch(HALF_WIDTH, SPRING, 12), shapes.arch(HALF_WIDTH + WALL, SPRING, 12)
    section = np.vstack([inner * (0.999, 1), outer[::-1]])
    put(world, shapes.loft([shapes.at_depth(section, z) for z in (-WALL, LENGTH + WALL)]), stone, (0, 0, 0))
    joints = [(0, 0, bay * BAY) for bay in range(BAYS + 1)]
    put(world, shapes.moulding(shapes.arch(HALF_WIDTH - 0.12, SPRING, 12), 0.4, 0.42), TRIM, joints)
    put(world, cube, TRIM, (0, inner[:, 1].max() - 0.1, LENGTH / 2), (0.2, 0.3, LENGTH))
    foot = [(0, 0), (0.42, 0), (0.42, 0.4), (0.33, 0.5), (0.35, 0.58), (0.25, 0.68)]
    capital = [
        (0.25, SPRING - 0.62),
        (0.31, SPRING - 0.56),
        (0.26, SPRING - 0.5),
        (0.44, SPRING - 0.14),
        (0.44, SPRING),
        (0, SPRING),
    ]
    put(
        world,
        shapes.turned(foot + capital),
        TRIM,
        [(side * (HALF_WIDTH - 0.05), 0, z) for side in (-1, 1) for *_, z in joints],
    )

    rose, width = shapes.circle(2, 6.9), 2 * (HALF_WIDTH + WALL)
    for z, turn in ((0, 0), (LENGTH, 180)):
        put(world, shapes.pierced_wall(width, TOP, WALL, rose, 0.2), stone, (0, 0, z), turn=turn)
        put(
            world, shapes.moulding(shapes.circle(2.28, 6.9)[[*range(40), 0, 1]], -0.24, 0.24), TRIM, (0, 0, z)
        )
    put(
        world,
        Mesh.quad(),
        paint.rose_glass(PALETTES[0], 2, random),
        [(0, 6.9, z) for z in (-WALL - 0.005, LENGTH + WALL + 0.005)],
        4.1,
    )
    put(world, Mesh.plane((width, LENGTH + 1)), paint.marble(random, (width, LENGTH + 1)), (0, 0, LENGTH / 2))
    put(
        world, cube, TRIM, (0, -0.301, LENGTH / 2), (width, 0.6, LENGTH + 1)
    )  # or daylight gets under the floor


def furnish(world: World) -> None:
    cube = Mesh.cube()
    for step, depth in enumerate((3.4, 2.9)):
        put(world, cube, TRIM, (0, 0.08 + 0.16 * step, depth / 2), (2 * HALF_WIDTH, 0.16, depth))
    put(world, cube, TRIM, (0, 0.8, 1.3), (2.2, 1, 0.9))
    put(world, cube, TRIM, (0, 1.34, 1.3), (2.5, 0.1, 1.1))
    put(world, cube, VELVET, (0, 1.0, 1.3), (1.1, 0.8, 1.12))
    put(
        world,
        shapes.moulding(shapes.lancet(0.55, 0.3, 2.9), 0.14, 0.2),
        TRIM,
        [(x, 0, 0) for x in (-2.6, -1.3, 0, 1.3, 2.6)],
    )

    stick = shapes.turned(
        [(0, 0), (0.13, 0), (0.03, 0.1), (0.025, 0.22), (0.055, 0.27), (0.025, 0.32), (0.08, 0.5), (0, 0.5)],
        10,
    )
    candles = np.array([(x, 1.39, 1.3) for x in (-1.0, -0.7, 0.7, 1.0)])
    put(world, stick, BRASS, candles)
    put(
        world,
        Mesh.cylinder(0.028, 0.34, segments=8),
        Material.blinn_phong("#fff2d8", specular=0),
        np.add(candles, (0, 0.67, 0)),
    )
    flame = Material.unlit("black", emissive="#ffab45", emissive_strength=60)
    put(world, Mesh.sphere(segments=8), flame, np.add(candles, (0, 0.89, 0)), (0.035, 0.09, 0.035))

    rows = np.array([(x, 0, z) for x in (-2.35, 2.35) for z in (5.2, 6.4, 7.6)])
    put(world, cube, OAK, np.add(rows, (0, 0.45, 0)), (2.0, 0.05, 0.42))
    put(world, cube, OAK, np.add(rows, (0, 0.76, 0.22)), (2.0, 0.3, 0.04))
    side = shapes.lancet(0.27, 0, 0.68)
    end = shapes.loft(
        [
            shapes.at_depth(*each)
            for each in ((side * 0, -0.03), (side, -0.03), (side, 0.03), (side * 0, 0.03))
        ]
    )
    put(world, end, OAK, [np.add(rows, (x, 0, 0.02)) for x in (-1, 1)], turn=90)

    font = [
        (0, 0),
        (0.42, 0),
        (0.42, 0.1),
        (0.2, 0.22),
        (0.14, 0.6),
        (0.2, 0.7),
        (0.36, 0.84),
        (0.36, 0.92),
        (0, 0.92),
    ]
    put(world, shapes.turned(font, 24), TRIM, (1.75, 0, 12.0))
    put(world, Mesh.torus(0.17, 0.03), BRASS, (1.75, 0.945, 12.0))
    crystal = Material.pbr(transmission=1, roughness=0, thickness=0.4, dispersion=0.6)
    put(world, Mesh.sphere(), crystal, (1.75, 1.15, 12.0), 0.5)
