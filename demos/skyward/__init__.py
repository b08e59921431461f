"""Skyward: a third-person platformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail import (
    UI,
    App,
    Bar,
    Camera,
    Character,
    Collider,
    Color,
    Environment,
    FollowController,
    Label,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    OrbitController,
    Panel,
    Quat,
    Row,
    Screen,
    Theme,
    Transform,
    Vec3,
    World,
    raycast,
)
from vitrail.demos._arcade.menus import Progress, Quality, add_menus, bind_walking, walking_keys
from vitrail.demos._arcade.synth import tune
from vitrail.demos.skyward import art, rules
from vitrail.demos.skyward.level import Course, Gem, lay_course
from vitrail.demos.skyward.rules import Run

MAP_ONLY, SCENERY = 1, 2  # layers
VERSE = [7, None, 12, 14, 16, None, 14, 12, 9, None, 12, 9, 7, None, 4, None]
ANSWER = [5, None, 9, 12, 17, 16, 14, 12, 14, None, 11, 7, 12, None, None, None]
MUSIC = tune("skyward", 0.21, VERSE + ANSWER, [-12, -5, -15, -8, -19, -12, -17, -10])


@dataclass
class Hud:
    words: Label
    progress: Bar
    overhead: Transform
    minimap: Camera
    shadow: Transform


def scenery(world: World) -> tuple[Course, Camera]:
    is_fine, random = world.resources[Quality].high, world.random
    world.resources.add(
        Environment(ambient=0.4, ambient_color="#e6d8ff", sky="#6f9fe8", horizon="#ffd9c0", ground="#b9a4e0")
    )
    world.spawn(Transform().look_at((0.7, -0.8, -0.45)), Light.directional("#ffe8c8", 0.9, shadows=is_fine))
    heaps = random.uniform((-130, -36, -130), (60, -22, 70), (40, 1, 3)) + random.normal(
        0, (5, 0.8, 5), (40, 5, 3)
    )
    puffs = Transform.many(position=heaps.reshape(-1, 3), scale=random.uniform(7, 15, (200, 1)) * (1, 0.5, 1))
    world.spawn_many(
        puffs,
        MeshRenderer.many(art.PUFF, "white", SCENERY, cast_shadows=False),
        Material.unlit(),
    )
    turns = np.arange(9) * 0.7
    ring = np.column_stack([70 * np.cos(turns) - 30, random.uniform(-14, 14, 9), 70 * np.sin(turns) - 25])
    colors = [Color(("#ff6b5e", "#ffd23e", "#2fb5b0")[each % 3]) for each in range(9)]
    world.spawn_many(
        Transform.many(ring), MeshRenderer.many(art.BALLOON, colors, SCENERY, cast_shadows=False), art.MATT
    )
    return lay_course(world), Camera(
        55, far=300, clear="skybox" if is_fine else "color", background="#cbb2e0", layers={0, SCENERY}
    )


def backdrop(world: World) -> None:
    orbit = OrbitController((-4, 1, -14), 26, yaw=35, pitch=-20)
    world.spawn(Transform(), scenery(world)[1], orbit)
    world.tasks.tween(orbit, "yaw", 110, 60, "out")


def remember(world: World) -> Progress:
    """A saved game goes on from the last flag."""
    run = world.resources[Run]
    taken = [number for number, gem in enumerate(run.all_gems) if gem not in world]
    facts = {"taken": taken, "checkpoint": run.checkpoint, "lives": run.lives, "seconds": run.seconds}
    return Progress(f"{run.gems} gems, {run.lives} lives", facts)


def start(world: World, taken: Sequence[int] = (), checkpoint: Vec3 | None = None, **saved: Any) -> None:
    course, camera = scenery(world)
    shape = Collider.capsule(0.4, 1.2, offset=(0, 0.6, 0))
    place = Transform(position=(0, 0.1, 1) if checkpoint is None else checkpoint + Vec3(0, 1, 0))
    hero = world.spawn(place, Character(gravity_scale=2.5, step_height=0.25), shape)
    art.dress_hero(world, hero)
    follow = FollowController(hero, 8.5, pitch=-24)
    world.spawn(Transform(), camera, follow)
    world.input.mouse_captured = True
    gems = sorted(gem for gem, _ in world.query(Gem))
    world.despawn_many([gems[number] for number in taken])
    world.resources.add(Run(hero, follow, course, checkpoint or Vec3(), gems, gems=len(taken), **saved))

    arrow = Transform((0, 9, 0), Quat.euler(x=-90), (3, 4, 3))
    world.spawn(
        arrow,
        MeshRenderer(Mesh.cone(segments=4), "#ff4040", MAP_ONLY, cast_shadows=False),
        Material.unlit(),
        parent=hero,
    )
    minimap = Camera.orthographic(56, far=60, order=1, background="#4a3f7a", layers={0, MAP_ONLY})
    hud = world.resources.add(Hud(Label(), Bar(0, "#ffd23e"), Transform(), minimap, Transform()))
    world.spawn(hud.overhead, minimap)
    # A spot right below the hero shows where a jump will land, which a slanting shadow does not.
    spot = MeshRenderer(Mesh.cylinder(0.38, 0.02, 16), "#0006", SCENERY, cast_shadows=False)
    world.spawn(hud.shadow, spot, Material.unlit(alpha="blend"))
    world.spawn(
        UI(Panel(Row(hud.words), hud.progress, padding=12, gap=6), anchor="top_left", offset=(12, 12))
    )


def show_progress(world: World, dt: float) -> None:
    run, hud, (width, height) = world.resources[Run], world.resources[Hud], world.resources[Screen].size
    goal = "to the beacon!" if run.gems >= run.needed else f"of {run.needed}"
    minutes, seconds = divmod(int(run.seconds), 60)
    hud.words.text = f"Gems {run.gems} {goal}     Lives {run.lives}     {minutes}:{seconds:02}"
    hud.progress.value = run.gems / run.needed

    feet = world.get(run.hero, Transform).position
    below = raycast(world, feet + Vec3(0, 0.2, 0), (0, -1, 0), ignore=run.hero)
    hud.shadow.position = Vec3(0, -999, 0) if below is None else below.point + Vec3(0, 0.02, 0)
    hud.overhead.position, hud.overhead.rotation = feet + Vec3(0, 25, 0), Quat.euler(-90, run.camera.yaw)
    across, down = np.array([1 / width, 1 / height]) * min(width, height)
    hud.minimap.viewport = 1 - 0.3 * across, 1 - 0.3 * down, 0.28 * across, 0.28 * down


def build(app: App, high_quality: bool = True) -> None:
    app.world.resources.add(Theme(accent="#ffc94a", panel="#3a3068e0", control="#5c4fa0", radius=14))
    bind_walking(app)
    app.input.bind("jump", "space", "pad_a")
    app.add_state("play", start)
    for system in (rules.move_platforms, rules.steer, rules.catch_falls):
        app.add_system(system, "fixed", "play")
    app.add_system(rules.touch, state="play")
    app.add_system(rules.spin_gems)
    app.add_system(show_progress, "late", "play")
    story = "Gather the gems, then climb to the beacon. Glass does not hold for long."

    def controls() -> str:
        jump, pause = map(app.input.label, ("jump", "pause"))
        return f"{walking_keys(app)}: run     {jump}: jump\nMouse: look     {pause}: pause"

    add_menus(app, "Skyward", story, controls, MUSIC, backdrop, remember, high_quality)
