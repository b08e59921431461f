"""The lamplighter, the glazier and the creatures: jointed models, and their clips. All face −Z."""

from typing import Any

import numpy as np

from vitrail import Animator, Clip, Mesh, MeshRenderer, Name, Quat, Track, Transform, Vec3, World
from vitrail.demos.lantern.art import palette
from vitrail.demos.lantern.art.palette import BRASS, CLOAK, CREAM, DARK, DUSK, OCHRE, SKIN, SLATE, WOOD
from vitrail.demos.lantern.art.shapes import box, drum, lump, model, spike


def _person(coat: str, scarf: str) -> dict[str, tuple[str | None, Any, Mesh]]:
    """Each joint's parent, its place there, and what it carries."""
    arm = model(spike(coat, (0, -0.16, 0), 0.1, 0.46, sides=6), lump(SKIN, (0, -0.42, 0), 0.13, 0, 5))
    leg = model(
        drum(DARK, (0, -0.22, 0), 0.06, 0.44, sides=5), box(WOOD, (0, -0.45, -0.04), (0.14, 0.14, 0.25))
    )
    body = model(
        spike(coat, (0, 0.42, 0), 0.38, 1.08, sides=8),
        lump(coat, (0, 0.47, 0), (0.5, 0.36, 0.42), 0, 8),
        drum(scarf, (0, 0.62, 0), 0.19, 0.11),
        box(WOOD, (-0.12, 0.12, 0.28), (0.28, 0.24, 0.13), (-14, -20, 0)),
    )
    head = model(
        lump(coat, (0, 0.2, 0.04), 0.5, 0, 8),
        spike(coat, (0, 0.37, 0.24), 0.17, 0.4, (58, 0, 0), 6),
        lump(SKIN, (0, 0.18, -0.08), 0.35, 0, 8),
        *(box(DARK, (x, 0.2, -0.24), (0.035, 0.07, 0.03)) for x in (-0.065, 0.065)),
    )
    return {
        "body": (None, (0, 0.56, 0), body),
        "head": ("body", (0, 0.62, 0), head),
        "scarf": ("body", (0.08, 0.62, 0.18), model(box(scarf, (0, -0.22, 0), (0.13, 0.46, 0.03)))),
        "left arm": ("body", (-0.24, 0.52, 0), arm),
        "right arm": ("body", (0.24, 0.52, 0), arm),
        "left leg": (None, (-0.11, 0.52, 0), leg),
        "right leg": (None, (0.11, 0.52, 0), leg),
    }


def _swings(name: str, seconds: float, bob: float, height: float, **joints: tuple[Any, Any]) -> Clip:
    """Each joint goes from one set of angles to the other and back, while the body bobs twice."""
    times = np.linspace(0, seconds, 13)
    shares = (1 - np.cos(2 * np.pi * times / seconds)) / 2
    tracks = [Track("body", "position", times, [(0, height + 4 * bob * s * (1 - s), 0) for s in shares])]
    for joint, (start, end) in joints.items():
        turns = [Quat.euler(*Vec3(*start).lerp(end, share)) for share in shares]
        tracks.append(Track(joint.replace("_", " "), "rotation", times, turns))
    return Clip(name, tracks)


def _gait(name: str, seconds: float, stride: float) -> Clip:
    lean, lift = -stride / 6, -18 - stride
    return _swings(
        name,
        seconds,
        0.012 + stride / 900,
        0.56,
        body=((lean, stride / 8, 0), (lean, -stride / 8, 0)),
        scarf=((lift, 0, -8), (lift - stride / 3, 0, 10)),
        left_leg=((stride, 0, 0), (-stride, 0, 0)),
        right_leg=((-stride, 0, 0), (stride, 0, 0)),
        left_arm=((-stride, 0, -22), (stride, 0, -22)),
        right_arm=((68 - stride / 8, -38, 0), (68 + stride / 8, -38, 0)),
        lantern=((-68 - stride / 3, 0, 0), (-68 + stride / 4, 0, 0)),
    ).replace(marks={"step": [0, seconds / 2]} if stride else {})


def _gesture(name: str, seconds: float, *poses: tuple[float, float]) -> Clip:
    """The lantern's arm goes through these pitches and yaws, and the lantern stays upright."""
    times = np.linspace(0, seconds, len(poses))
    arm = Track("right arm", "rotation", times, [Quat.euler(pitch, yaw) for pitch, yaw in poses])
    return Clip(name, [arm, Track("lantern", "rotation", times, [Quat.euler(-pitch) for pitch, _ in poses])])


GAITS = {"stand": 0.0, "walk": 1.6, "run": 4.4}  # the speed that each suits
HERO_CLIPS = (
    _gait("stand", 3, 0),
    _gait("walk", 0.8, 26),
    _gait("run", 0.52, 52),
    _gesture("raise", 0.9, (68, -38), (150, -70), (155, -70), (68, -38)),
    _gesture("swing", 0.4, (80, -110), (95, -30), (95, 60), (68, -38)),
)
WARMING = _swings(
    "warm", 4, 0.01, 0.56, left_arm=((55, -10, 0), (66, -20, 0)), right_arm=((62, 14, 0), (50, 8, 0))
)
FLUTTER = _swings(
    "flutter", 0.36, 0.05, 1, left_wing=((0, 0, 25), (0, 0, -55)), right_wing=((0, 0, -25), (0, 0, 55))
)
GRAZING = _swings("graze", 3, 0, 0.62, head=((-55, 8, 0), (-38, -8, 0)))
TROT = _swings(
    "trot",
    0.5,
    0.05,
    0.62,
    head=((0, 0, 0), (-8, 0, 0)),
    front=((22, 0, 0), (-22, 0, 0)),
    back=((-22, 0, 0), (22, 0, 0)),
)

HERO, GLAZIER = _person(CLOAK, OCHRE), _person(SLATE, CREAM)
CAGE = model(
    drum(BRASS, (0, -0.06, 0), 0.012, 0.12, sides=4),
    spike(BRASS, (0, -0.14, 0), 0.15, 0.12, (0, 45, 0), 4),
    box(BRASS, (0, -0.43, 0), (0.2, 0.035, 0.2)),
    *(box(BRASS, (x, -0.31, z), (0.022, 0.24, 0.022)) for x in (-0.085, 0.085) for z in (-0.085, 0.085)),
)
_WING = model(
    lump(DUSK, (0.36, 0, -0.1), (0.72, 0.05, 0.5), 0, 6),
    lump("#6a54a3", (0.26, 0, 0.24), (0.5, 0.05, 0.4), 0, 6),
    lump(OCHRE, (0.46, 0, -0.12), (0.17, 0.08, 0.17), 0, 6),
)
_FEELERS = (spike(CREAM, (x, 0.2, -0.38), 0.035, 0.3, (-40, 0, -x * 200), 4) for x in (-0.1, 0.1))
MOTH = {
    "body": (
        None,
        (0, 1, 0),
        model(lump(DARK, (0, 0, 0.05), (0.26, 0.26, 0.7)), lump(CREAM, (0, 0.02, -0.2), 0.3), *_FEELERS),
    ),
    "left wing": ("body", (-0.06, 0.06, 0), _WING.transformed(scale=(-1, 1, 1))),
    "right wing": ("body", (0.06, 0.06, 0), _WING),
}
_HOOVES = model(*(drum(DARK, (x, -0.2, 0), 0.05, 0.44, sides=4) for x in (-0.17, 0.17)))
SHEEP = {
    "body": (None, (0, 0.62, 0), model(lump(CREAM, (0, 0, 0), (0.78, 0.7, 1.1), 0.08, 8))),
    "head": (
        "body",
        (0, 0.1, -0.42),
        model(
            lump(DARK, (0, 0, -0.22), (0.25, 0.27, 0.4), 0, 6), box(DARK, (0, 0.08, -0.14), (0.5, 0.04, 0.09))
        ),
    ),
    "front": ("body", (0, -0.2, -0.28), _HOOVES),
    "back": ("body", (0, -0.2, 0.28), _HOOVES),
}


def dress(world: World, root: int, joints: dict[str, Any], *clips: Clip) -> dict[str | None, int]:
    """Spawns the joints below `root`, and plays the first clip."""
    entities: dict[str | None, int] = {None: root}
    for name, (parent, place, mesh) in joints.items():
        entities[name] = world.spawn(
            Transform(place), Name(name), MeshRenderer(mesh), palette.MATT, parent=entities[parent]
        )
    world.add(root, Animator(clips).play(clips[0].name))
    return entities


def dress_hero(world: World, hero: int, flame: MeshRenderer) -> int:
    """Gives the entity of the lantern's flame."""
    joints = HERO | {"lantern": ("right arm", (0, -0.44, 0), CAGE)}
    lantern = dress(world, hero, joints, *HERO_CLIPS)["lantern"]
    return world.spawn(
        Transform((0, -0.31, 0), scale=(0.16, 0.22, 0.16)), flame, palette.GLOWING, parent=lantern
    )
