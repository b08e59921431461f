"""Trees, hedges, grass and stones. Leaves are white here, so that each copy can have its own colour."""

import numpy as np

from vitrail import Mesh, Shader
from vitrail.demos.lantern.art import palette
from vitrail.demos.lantern.art.shapes import lump, model, spike

TRUNK = model(
    spike(palette.WOOD, (0, 3.1, 0), 0.36, 6.8, sides=6),
    spike(palette.WOOD, (0.65, 4.1, 0), 0.1, 2, (0, 0, -40), 3),
    spike(palette.WOOD, (-0.5, 4.4, 0.2), 0.09, 1.8, (10, 0, 38), 3),
)
CROWN = model(
    lump("white", (0, 6.4, 0), (3.8, 3, 3.8)),
    lump("#e6e6e6", (1.5, 5.3, 0.3), (2.8, 2, 2.8), sides=6),
    lump("#dcdcdc", (-1.2, 5.4, 0.8), (2.7, 2, 2.7), sides=6),
    lump("#ededed", (-0.2, 5.5, -1.4), (2.6, 1.9, 2.6), sides=6),
)
FAR_CROWN = model(lump("#f2f2f2", (0, 6, 0), (4.9, 3.6, 4.9), sides=6))
FIR = model(
    *(spike("white", (0, 2.2 + 1.7 * tier, 0), 2.2 - 0.55 * tier, 3.6 - 0.3 * tier) for tier in range(3))
)
BUSH = model(
    lump("white", (0, 0.3, 0), (1.3, 1, 1.2), sides=6), lump("#e4e4e4", (0.6, 0.2, 0.3), 0.8, sides=5)
)
STONE = model(lump("white", (0, 0.1, 0), (1, 0.7, 0.8), 0.16, 5))
LEAVES = model(lump("white", (0, 0, 0), 1, 0.18, 5))


def _hedge() -> Mesh:
    """A ball pushed out towards a cube."""
    ball = Mesh.sphere(segments=8)
    points = np.sign(ball.positions) * np.abs(2 * ball.positions).round(5) ** 0.4
    points *= 1 + 0.05 * np.sin(points @ (9, 5, 13))[:, None]
    return Mesh(points * (1.12, 0.9, 1.12) + (0, 0.5, 0), ball.indices).faceted()


def _tuft(tip: str, blades: int, height: float, has_petals: bool = False) -> Mesh:
    """Its normals point up, so that it is lit as the ground is. Each triangle is there for both sides."""
    dice, corners, colors = np.random.default_rng(blades), [], []
    for turn in dice.uniform(0, 2 * np.pi, blades):
        out, side = np.array([np.cos(turn), 0, np.sin(turn)]), np.array([-np.sin(turn), 0, np.cos(turn)])
        foot = out * dice.uniform(0.05, 0.3)
        top = foot + 0.12 * out + (0, height * dice.uniform(0.6, 1), 0)
        corners.append(Mesh([foot - 0.035 * side, foot + 0.035 * side, top]))
        colors.append(palette.LEAF if has_petals else tip)
        if has_petals:
            corners.append(Mesh([top + 0.07 * side, top - 0.07 * side, top + 0.06 * out + (0, 0.1, 0)]))
            colors.append(tip)
    one = Mesh.combine(*(each.transformed(color=color) for each, color in zip(corners, colors, strict=True)))
    upwards = np.tile((0, 1, 0), (len(one.positions), 1))
    return Mesh(one.positions, np.vstack([one.indices, one.indices[:, ::-1]]), upwards, colors=one.colors)


HEDGE, GRASS = _hedge(), _tuft("white", 5, 0.42)
FLOWERS = [_tuft(color, 4, 0.5, True) for color in (palette.CREAM, "#e2503c", "#8f86e8")]
WIND = """
    void vertex(inout Vertex v) {
        v.position.x += 0.18 * v.position.y * sin(1.7 * u_time + 0.4 * v.model[3].x + 0.3 * v.model[3].z);
    }
"""
SWAYING = palette.MATT.replace(shader=Shader(WIND, reach=0.12))
