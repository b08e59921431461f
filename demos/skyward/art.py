"""Islands, plants and the hero, made in code."""

import numpy as np

from vitrail import Animator, Clip, Material, Mesh, MeshRenderer, Name, Quat, Texture, Track, Transform, World

MATT = Material.phong(specular=0)
GLOWING = Material.phong(specular=1, shininess=20, emissive="#7a5200")
GLASS = Material.phong(specular=1, alpha="blend", emissive="#123")
BALL = Mesh.sphere(segments=12)


def faceted(mesh: Mesh) -> Mesh:
    return Mesh(mesh.positions[mesh.indices.ravel()])


def fronds() -> Material:
    """A fan of pointed leaves, with nothing between them."""
    y, x = np.mgrid[1:0:96j, -1:1:96j]
    angle, reach = np.arctan2(x, y + 0.05), np.hypot(x * 0.85, y)
    leaf = np.abs(np.sin(angle * 4.5 + np.pi / 2))
    green = np.dstack([0.2 + 0.35 * reach, 0.45 + 0.3 * reach + 0.1 * leaf, 0.2 + 0 * x]).clip(0, 1)
    picture = np.dstack([green, (leaf > 0.15 + 0.85 * reach**1.5) & (np.abs(angle) < 1.1)])
    return Material.phong(specular=0, texture=Texture(picture), alpha="clip", cull="off", emissive="#1d3a14")


GEM, ROCK, FRONDS = faceted(Mesh.sphere(segments=4)), faceted(Mesh.cone(segments=5)), fronds()
TOPS = {"o": "#6fbf5a", "s": "#c9bfae", "g": "#7fd8ff90", "f": "#f29e4c", "l": "#b58cf0", "w": "#8f9bb3"}


def dress(world: World, platform: int, kind: str, side: float) -> None:
    top = Transform(position=(0, -0.3, 0), scale=(side, 0.6, side))
    world.spawn(top, MeshRenderer(Mesh.cube(), TOPS[kind]), GLASS if kind == "g" else MATT, parent=platform)
    if kind in "osw":
        rock = Transform((0, -0.6 - side * 0.35, 0), Quat.euler(180, 20), (side, side * 0.7, side))
        world.spawn(rock, MeshRenderer(ROCK, "#8a6a55"), MATT, parent=platform)
    for x, z in ((-2.7, -2.6), (2.7, -1.2), (-2.6, 1.4), (2.5, 2.7)) if kind == "o" else ():
        size = world.random.uniform(1.4, 2.4)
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
