"""Furniture and other things that stand about."""

from itertools import pairwise

import numpy as np
import shapely

from vitrail import Material, Mesh, Particles, Quat, Shader
from vitrail.demos.lantern.art.palette import (
    BRASS,
    CLOAK,
    CREAM,
    DARK,
    DUSK,
    IRON,
    LIGHTS,
    OCHRE,
    PINE,
    RUST,
    SLATE,
    STONE,
    TRIM,
    WOOD,
)
from vitrail.demos.lantern.art.shapes import arch, box, drum, lump, model, slab, spike


def _shelves() -> Mesh:
    dice, parts = np.random.default_rng(2), [box("#5c3c28", (0, 1.6, -0.22), (2.4, 3.2, 0.06))]
    parts += [box(WOOD, (x, 1.6, 0), (0.1, 3.2, 0.5)) for x in (-1.2, 1.2)]
    for y in np.linspace(0.1, 3.2, 6):
        parts.append(box(WOOD, (0, y, 0), (2.5, 0.07, 0.52)))
        for x in np.arange(-1.02, 1.1, 0.17) if y < 3 else ():
            color, height = str(dice.choice([CLOAK, PINE, SLATE, OCHRE, DUSK, RUST])), dice.uniform(0.3, 0.48)
            if dice.random() < 0.8:
                parts.append(box(color, (x, y + height / 2, 0.02), (0.15, height, 0.32)))
    return model(*parts)


def _legs(x: float, z: float, height: float) -> list[Mesh]:
    return [box(WOOD, (a, height / 2, b), (0.09, height, 0.09)) for a in (-x, x) for b in (-z, z)]


SHELVES = _shelves()
DESK = model(
    box(WOOD, (0, 0.95, 0), (1.5, 0.07, 0.8), (14, 0, 0)),
    box(CREAM, (-0.1, 1.01, 0), (0.7, 0.05, 0.48), (14, 0, 0)),
    drum(CREAM, (0.58, 1.14, -0.25), 0.04, 0.26),
    *_legs(0.65, 0.3, 0.88),
)
PEW = model(
    box(WOOD, (0, 0.45, 0), (2.4, 0.07, 0.45)),
    box(WOOD, (0, 0.8, 0.22), (2.4, 0.3, 0.06)),
    *_legs(1.1, 0.2, 0.7),
)
SUNDIAL = model(
    drum(STONE, (0, 0.1, 0), 1.1, 0.2),
    drum(TRIM, (0, 0.55, 0), 0.3, 0.9),
    drum(TRIM, (0, 1.02, 0), 0.75, 0.12, sides=12),
    drum(BRASS, (0, 1.09, 0), 0.62, 0.03, sides=12),
    box(BRASS, (0, 1.35, -0.2), (0.05, 0.05, 0.85), (38, 0, 0)),
    box(BRASS, (0, 1.35, -0.5), (0.05, 0.52, 0.05)),
)
LAMP = model(
    drum(STONE, (0, 0.12, 0), 0.7, 0.24),
    drum(TRIM, (0, 0.7, 0), 0.24, 1),
    spike(BRASS, (0, 1.25, 0), 0.62, 0.55, (180, 0, 0), 8),
)
CANDLESTICK = model(
    spike(IRON, (0, 0.1, 0), 0.25, 0.2),
    drum(IRON, (0, 0.8, 0), 0.025, 1.4, sides=5),
    drum(IRON, (0, 1.5, 0), 0.13, 0.03),
    drum(CREAM, (0, 1.66, 0), 0.045, 0.3),
)
BELL = model(
    spike(BRASS, (0, 1, 0), 1, 1.5, sides=10),
    drum(BRASS, (0, 1.1, 0), 0.62, 1.2, sides=10),
    lump(BRASS, (0, 1.7, 0), (1.24, 0.8, 1.24), 0, 10),
).transformed((0, 0.25, 0), Quat.euler(z=48))
COLUMN = model(
    box(TRIM, (0, 0.2, 0), (0.8, 0.4, 0.8)),
    drum(TRIM, (0, 4, 0), 0.3, 8),
    box(TRIM, (0, 8, 0), (0.8, 0.3, 0.8)),
)
BUTTRESS = model(
    box(STONE, (0, 1.7, 0), (0.8, 3.4, 1.5)),
    box(STONE, (0, 5.2, -0.3), (0.7, 4.4, 0.9)),
    box(TRIM, (0, 3.55, 0.35), (0.9, 0.16, 1.15), (38, 0, 0)),
    spike(TRIM, (0, 8.2, -0.3), 0.6, 1.7, (0, 45, 0), 4),
)
TURRET = model(
    drum(STONE, (0, 3.4, 0), 1.15, 6.8),
    *(drum(TRIM, (0, y, 0), 1.28, 0.3) for y in (0.15, 4.2, 6.8)),
    box(DARK, (0, 5.4, 0), (0.25, 1, 2.32)),
    spike(SLATE, (0, 8.4, 0), 1.55, 3, sides=8),
)
HEADSTONE = slab(arch(0.32, -0.3, 0.6), 0.16).transformed(color=STONE)
CART = model(
    box(WOOD, (0, 0.85, 0), (1.5, 0.5, 2.3)),
    *(drum("#5c3c28", (x, 0.55, 0), 0.55, 0.1, (0, 0, 90), 10) for x in (-0.85, 0.85)),
    *(box(WOOD, (x, 0.45, 1.9), (0.08, 0.08, 1.9), (24, 0, 0)) for x in (-0.55, 0.55)),
    *(box(WOOD, (x, 1.7, z), (0.06, 1.3, 0.06)) for x in (-0.7, 0.7) for z in (-1.1, 1.1)),
    *(
        box(
            CREAM if n % 2 else RUST,
            (side * 0.48, 2.5, 0.42 * n - 1.05),
            (1.1, 0.04, 0.42),
            (0, 0, -side * 24),
        )
        for side in (-1, 1)
        for n in range(6)
    ),
)
HEARTH = model(
    *(
        lump("#8f8a86", (0.5 * np.cos(n), 0.08, 0.5 * np.sin(n)), 0.3, sides=5)
        for n in np.arange(8) * np.pi / 4
    ),
    *(drum("#5c3c28", (0, 0.2, 0), 0.06, 0.7, (62, turn, 0), 5) for turn in (0, 120, 240)),
)
PAGE = model(
    box(CREAM, (0, 0, 0), (0.36, 0.48, 0.015)),
    *(box(SLATE, (0, y, 0), (0.24, 0.02, 0.02)) for y in (-0.1, 0, 0.1)),
)
PANE = slab(arch(0.26, -0.35, 0.1), 0.04)
GEM = Material.blinn_phong(
    specular=0.6, shader=Shader("void surface(inout Surface s) { s.emission = 0.6 * s.color.rgb; }")
)
SEAL = model(lump("white", (0, 0, 0), (0.5, 0.7, 0.62), 0, 4))


def door(half_width: float, spring: float) -> Mesh:
    outline, edges = arch(half_width, -0.1, spring), pairwise(np.linspace(-half_width, half_width, 9))
    planks = [
        slab(outline & shapely.box(left, -1, right, 9), 0.12 + 0.03 * (n % 2)).transformed(
            color=(WOOD, "#7a4f33")[n % 2]
        )
        for n, (left, right) in enumerate(edges)
    ]
    straps = [box(IRON, (0, y, 0), (2 * half_width, 0.12, 0.19)) for y in (0.6, spring - 0.1)]
    ring = Mesh.torus(0.42, 0.06, 12).transformed((0, 1.6, 0), Quat.euler(x=90), (1, 3, 1), BRASS)
    return model(*planks, *straps, ring)


def flames(color: str, size: float) -> Particles:
    return Particles(
        lifetime=(0.5, 0.9),
        speed=(0.8 * size, 1.6 * size),
        spread=12,
        shape="disc",
        extent=0.5 * size,
        colors=[color + "c0", color + "80", color + "00"],
        sizes=[0.6 * size, 0.4 * size, 0.05],
    )


SPARKS = {
    name: Particles(
        lifetime=(0.5, 1.1), speed=(0.8, 2.6), drag=2.5, colors=[color, color + "00"], sizes=[0.2, 0.04]
    )
    for name, color in (*LIGHTS.items(), (None, CREAM))
}
MOTES = {
    name: Particles(
        lifetime=(1.5, 2.5),
        speed=(0.3, 0.7),
        spread=15,
        shape="disc",
        extent=1.4,
        colors=[color + "00", color, color + "00"],
        sizes=[0.13],
    )
    for name, color in LIGHTS.items()
}
