"""Hundreds of skinned dancers, rigged in code, in one draw. Space changes the dance."""

import numpy as np

from vitrail import (
    Animator,
    App,
    Camera,
    Clip,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Name,
    Quat,
    Skin,
    Text,
    Track,
    Transform,
    Vec3,
    World,
)

# Each joint's parent, and where it rests.
JOINTS = {"hips": (None, Vec3(0, 0.8, 0)), "chest": ("hips", Vec3(0, 1.1, 0))}
for side, x in (("left", 1), ("right", -1)):
    JOINTS[f"{side} arm"] = "chest", Vec3(0.27 * x, 1.32, 0)
    JOINTS[f"{side} elbow"] = f"{side} arm", Vec3(0.27 * x, 1.05, 0)
    JOINTS[f"{side} leg"] = "hips", Vec3(0.11 * x, 0.78, 0)
    JOINTS[f"{side} knee"] = f"{side} leg", Vec3(0.11 * x, 0.4, 0)
INVERSE_BINDS = [Transform(position=-place).world_matrix for _, place in JOINTS.values()]
COLORS = "#f2545b", "#f79d3c", "#f5d547", "#5cc98b", "#4aa3f0", "#a880f0"


def body() -> Mesh:
    """Upright limbs, each of which passes from one joint to the next at the second one's height."""
    limbs = [("hips", "chest", 0.0, 1.07, 0.22, 0.78, 1.0), ("hips", "chest", 0.0, 1.62, 0.19, 0.38, 1.0)]
    for side, x in (("left", 1), ("right", -1)):
        limbs += [(f"{side} arm", f"{side} elbow", 0.27 * x, 1.07, 0.07, 0.66, 0.9)]
        limbs += [(f"{side} leg", f"{side} knee", 0.11 * x, 0.44, 0.09, 0.88, 0.55)]
    down, around = np.meshgrid(np.linspace(0, np.pi, 8), np.arange(8) * np.pi / 4, indexing="ij")
    ring = np.arange(64).reshape(8, 8)
    a, b, c, d = ring[:-1], ring[1:], np.roll(ring[1:], -1, 1), np.roll(ring[:-1], -1, 1)
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    parts: list[tuple[np.ndarray, ...]] = []
    for first, second, across, middle, radius, length, shade in limbs:
        width = radius * np.sin(down).clip(0) ** (radius / length * 2)
        points = np.dstack([width * np.sin(around), np.cos(down) * length / 2, width * np.cos(around)])
        points = points.reshape(-1, 3) + Vec3(across, middle, 0)
        beyond = (points[:, 1] - JOINTS[second][1].y) * (1 if second == "chest" else -1)
        share = np.clip(0.5 + beyond * 4, 0, 1)
        pair = np.tile([list(JOINTS).index(first), list(JOINTS).index(second)], (64, 1))
        parts.append(
            (points, triangles + 64 * len(parts), np.full((64, 3), shade), pair, np.c_[1 - share, share])
        )
    positions, indices, colors, joints, weights = map(np.concatenate, zip(*parts, strict=True))
    return Mesh(positions, indices, colors=colors, joints=joints, weights=weights, name="dancer")


def dance(name: str, seconds: float, bounce: float, swings: dict[str, tuple[Vec3, Vec3]]) -> Clip:
    """Each joint swings between two sets of angles."""
    times = np.linspace(0, seconds, 13)
    shares = (1 - np.cos(2 * np.pi * times / seconds)) / 2
    tracks = [Track("hips", "position", times, [(0, 0.8 + bounce * 4 * s * (1 - s), 0) for s in shares])]
    for joint, (start, end) in swings.items():
        tracks.append(Track(joint, "rotation", times, [Quat.euler(*start.lerp(end, s)) for s in shares]))
    return Clip(name, tracks)


def both(joint: str, start: Vec3, end: Vec3, in_turn: bool = False) -> dict[str, tuple[Vec3, Vec3]]:
    mirrored = start * (1, -1, -1), end * (1, -1, -1)
    return {
        f"left {joint}": (start, end),
        f"right {joint}": (mirrored[1], mirrored[0]) if in_turn else mirrored,
    }


CLIPS = (
    dance(
        "march",
        0.9,
        0.04,
        both("leg", Vec3(-65), Vec3(5), True)
        | both("knee", Vec3(85), Vec3(), True)
        | both("arm", Vec3(35, 0, 8), Vec3(-45, 0, 8), True)
        | both("elbow", Vec3(-30), Vec3(-80), True),
    ),
    dance(
        "star jump",
        1.0,
        0.22,
        both("leg", Vec3(), Vec3(z=24))
        | both("arm", Vec3(z=15), Vec3(z=150))
        | both("elbow", Vec3(), Vec3(z=25)),
    ),
    dance(
        "wave",
        1.5,
        0.02,
        {"chest": (Vec3(z=-22), Vec3(z=22))}
        | both("arm", Vec3(z=120), Vec3(z=165), True)
        | both("elbow", Vec3(z=-15), Vec3(z=45), True),
    ),
)


def spawn_dancer(world: World, mesh: Mesh, place: Transform, color: str) -> int:
    root = world.spawn(place, MeshRenderer(mesh, color=color), Material.pbr(roughness=0.45), Animator(CLIPS))
    joints: dict[str, int] = {}
    for name, (parent, rest) in JOINTS.items():
        offset = rest if parent is None else rest - JOINTS[parent][1]
        joints[name] = world.spawn(
            Transform(position=offset), Name(name), parent=joints.get(parent or "", root)
        )
    world.add(root, Skin(list(joints.values()), INVERSE_BINDS))
    return root


def build(app: App, count: int = 240) -> None:
    world, mesh, random = app.world, body(), app.world.random
    world.resources.add(Environment(sky_light=True, sky_intensity=0.6))
    world.spawn(Transform(position=(0, 5, 7.5)).look_at((0, 0.9, -4)), Camera(45, clear="skybox"))
    world.spawn(Transform().look_at((1, -1.6, -1.2)), Light.directional("#fff2dd", 0.8, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(1000), color="#d8d2c4"), Material.pbr(roughness=1))

    hat, paper = Mesh.cone(0.13, 0.32, segments=12), Material.pbr(roughness=0.7)
    for number in range(count):
        row, column = divmod(number, 16)
        place = Transform(position=(1.5 * (column - 7.75 + row % 2 / 2), 0, 1 - 1.5 * row))
        dancer = spawn_dancer(world, mesh, place.rotate((0, 1, 0), random.normal(0, 18)), COLORS[row % 6])
        world.get(dancer, Animator).play(CLIPS[row % 3].name, time=column * 0.09)
        if random.random() < 0.3:  # anything can ride on a joint
            world.spawn(
                Transform(position=(0, 0.83, 0)), MeshRenderer(hat), paper, parent=world.find("chest", dancer)
            )
    world.spawn(Text(f"{count} dancers. Space: the next dance", offset=(8, 8), background="#0007"))

    @app.add_system
    def next_dance(world: World, dt: float) -> None:
        if world.input.just_pressed("space"):
            names = [clip.name for clip in CLIPS]
            for _, (animator,) in world.query(Animator):
                animator.play(names[names.index(animator.clip or "") - 2], fade=0.4, time=animator.time)


if __name__ == "__main__":
    app = App(title="Crowd")
    build(app)
    app.run()
