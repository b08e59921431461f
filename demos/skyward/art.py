"""Islands, plants and the hero, made in code."""

import functools

import numpy as np

from vitrail import Animator, Clip, Material, Mesh, MeshRenderer, Name, Quat, Texture, Track, Transform, World

MATT = Material.phong(specular=0)
GLOWING = Material.phong(specular=1, shininess=20, emissive="#7a5200")
GLASS = Material.phong(specular=1, alpha="blend", emissive="#123")
BALL = Mesh.sphere(segments=12)


def fronds() -> Material:
    """A fan of pointed leaves, with nothing between them."""
    y, x = np.mgrid[1:0:96j, -1:1:96j]
    angle, reach = np.arctan2(x, y + 0.05), np.hypot(x * 0.85, y)
    leaf = np.abs(np.sin(angle * 4.5 + np.pi / 2))
    green = np.dstack([0.2 + 0.35 * reach, 0.45 + 0.3 * reach + 0.1 * leaf, 0.2 + 0 * x]).clip(0, 1)
    picture = np.dstack([green, (leaf > 0.15 + 0.85 * reach**1.5) & (np.abs(angle) < 1.1)])
    return Material.phong(specular=0, texture=Texture(picture), alpha="clip", cull="off", emissive="#1d3a14")


def block(color: str, size: tuple[float, float, float], y: float, corners: float = 0.25) -> Mesh:
    """A box with round edges: a ball, pushed out towards a cube."""
    ball = Mesh.sphere(segments=16)
    points = np.sign(ball.positions) * np.abs(2 * ball.positions).round(5) ** corners / 2
    return Mesh(points, ball.indices).transformed((0, y, 0), scale=size, color=color).faceted()


def crag(side: float) -> Mesh:
    """Layers of red rock that narrow to a point."""
    layers = zip((0.94, 0.76, 0.52, 0.26), ("#b5654a", "#d98a5a", "#a0524a", "#7d4252"), strict=True)
    return Mesh.combine(
        *(
            Mesh.cylinder(side * share / 2, side * 0.2, 7).transformed(
                (0, -0.55 - side * (0.1 + 0.2 * n), 0), Quat.euler(4 * n, 25 * n), color=color
            )
            for n, (share, color) in enumerate(layers)
        )
    ).faceted()


def blossom() -> Mesh:
    puffs = (
        ((0, 2.7, 0), 1.9, "#ffb3c8"),
        ((0.7, 2.2, 0.3), 1.3, "#ff9ab8"),
        ((-0.6, 2.3, -0.3), 1.4, "#ffc9d6"),
    )
    trunk = Mesh.cylinder(0.12, 2.2, 5).transformed((0, 1.1, 0), color="#7a4a48")
    return Mesh.combine(
        trunk, *(Mesh.sphere(segments=7).transformed(at, None, size, color) for at, size, color in puffs)
    ).faceted()


@functools.cache
def platform_mesh(kind: str, side: float) -> Mesh:
    parts = [block(TOPS[kind], (side * 1.04, 0.6, side * 1.04), -0.3)]
    if kind in "osw":
        parts.append(crag(side))
    if kind in "fl":  # a brass keel with four gas bags
        parts.append(block("#f0c060", (side * 0.8, 0.3, side * 0.8), -0.7))
        parts += [
            BALL.transformed((x, -1.2, z), None, 1.3, "#fff2e0") for x in (-0.8, 0.8) for z in (-0.8, 0.8)
        ]
    if kind == "o":
        parts.append(blossom().transformed((-2.7, 0, 2.5)))
        parts.append(Mesh.cylinder(0.05, 2.4, 5).transformed((2.9, 1.2, -2.9), color="#fff2e0"))
        parts.append(
            Mesh([(0, 2.4, 0), (-1, 2.1, 0), (0, 1.8, 0)])
            .double_sided()
            .transformed((2.9, 0, -2.9), color="#ff5a5f")
        )
        dice = np.random.default_rng(2)
        for x, z in dice.uniform(-3.1, 3.1, (26, 2)):
            parts.append(
                GEM.transformed((x, 0.03, z), None, 0.16, str(dice.choice(["#fff6e0", "#ffd23e", "#ff9ab8"])))
            )
    return Mesh.combine(*parts)


GEM, FRONDS = Mesh.sphere(segments=4).faceted(), fronds()
TOPS = {"o": "#8cc760", "s": "#f2dcc0", "g": "white", "f": "#2fb5b0", "l": "#9a78e8", "w": "#e8c8a8"}
# Its shading is painted on, from lilac below to peach above, which costs less than lighting it.
PUFF = Mesh(
    BALL.positions, BALL.indices, colors=(0.9, 0.8, 0.88) + BALL.positions[:, 1:2] * (0.2, 0.22, 0.02)
)
BALLOON = Mesh.combine(BALL.transformed((0, 4.6, 0), None, (5, 6, 5)), block("#8a5a48", (1.1, 0.9, 1.1), 0.4))


def dress(world: World, platform: int, kind: str, side: float) -> None:
    renderer = MeshRenderer(platform_mesh(kind, side), "#7fd8ff90" if kind == "g" else "white")
    world.spawn(Transform(), renderer, GLASS if kind == "g" else MATT, parent=platform)
    for x, z in ((-2.7, -2.6), (2.7, -1.2), (2.5, 2.7)) if kind == "o" else ():
        size = world.random.uniform(1.1, 1.7)
        for turn in (0, 60, 120):
            plant = Transform((x, size / 2, z), Quat.euler(y=turn + 9 * x), size)
            world.spawn(plant, MeshRenderer(Mesh.quad()), FRONDS, parent=platform)


def _stride(name: str, seconds: float, reach: float, bob: float) -> Clip:
    times = np.linspace(0, seconds, 9)
    sines, cosines = np.sin(2 * np.pi * times / seconds), np.cos(2 * np.pi * times / seconds)
    tracks = [Track("body", "position", times, [(0, 0.68 + bob * abs(each), 0) for each in sines])]
    for foot, way in (("left", -1), ("right", 1)):
        lifts = (way * cosines).clip(0) * reach / 2
        steps = [
            (0.2 * way, 0.1 + lift, -way * reach * sine) for lift, sine in zip(lifts, sines, strict=True)
        ]
        tracks.append(Track(foot, "position", times, steps))
    return Clip(name, tracks)


CLIPS = _stride("stand", 3, 0, 0.03), _stride("run", 0.45, 0.35, 0.08), _stride("leap", 0.25, 0.15, 0)


def dress_hero(world: World, hero: int) -> None:
    def part(parent: int, color: str, place: Transform, *more: object) -> int:
        return world.spawn(
            place, MeshRenderer(BALL, color), Material.phong(specular=0.25), *more, parent=parent
        )

    world.add(hero, Animator(CLIPS))
    body = part(hero, "#ff6b5e", Transform(scale=(0.85, 1, 0.8)), Name("body"))
    part(body, "#3f6fd8", Transform(position=(0, 0, 0.42), scale=(0.55, 0.6, 0.4)))
    for name, way in (("left", -1), ("right", 1)):
        part(hero, "#40323c", Transform(scale=(0.3, 0.22, 0.42)), Name(name))
        part(body, "#ff6b5e", Transform(position=(0.26 * way, 0.5, 0), scale=(0.2, 0.42, 0.2)))
        eye = part(body, "white", Transform(position=(0.17 * way, 0.14, -0.38), scale=0.26))
        part(eye, "#15151f", Transform(position=(0, 0, -0.32), scale=0.5))
