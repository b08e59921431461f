"""How the game is played."""

import math
from dataclasses import dataclass

from vitrail import (
    Animator,
    Character,
    Collider,
    CollisionEnter,
    FollowController,
    MeshRenderer,
    Particles,
    Quat,
    Transform,
    Vec3,
    World,
    burst,
)
from vitrail.demos._arcade.menus import finish
from vitrail.demos._arcade.synth import sweep
from vitrail.demos.skyward.level import Beacon, Brittle, Checkpoint, Course, Gem, Shuttle, Spinning

SPEED, JUMP_SPEED, GRACE, LIVES, SHARE_NEEDED = 6.5, 10.0, 0.12, 5, 0.8

JUMP, PING = sweep("jump", 260, 620, 0.18), sweep("gem", 1050, 1600, 0.22)
CRACK, FALL = sweep("crack", 2400, 900, 0.3, noise=0.8), sweep("fall", 500, 70, 0.7)
SPARKLE = Particles(
    lifetime=(0.3, 0.6), speed=(2, 4), drag=3, colors=["#fff2b0", "#ffb02000"], sizes=[0.35, 0.1]
)
SHARDS = Particles(
    lifetime=1,
    speed=(0.5, 2),
    shape="box",
    extent=(2.8, 0.3, 2.8),
    gravity=(0, -14, 0),
    colors=["#bfefff", "#7fd8ff00"],
    sizes=[0.3],
)


@dataclass
class Run:
    hero: int
    camera: FollowController
    course: Course
    checkpoint: Vec3
    all_gems: list[int]
    lives: int = LIVES
    gems: int = 0
    seconds: float = 0.0
    # A jump still counts a moment after leaving an edge, and a moment before landing.
    since_ground: float = math.inf
    since_press: float = math.inf

    @property
    def needed(self) -> int:
        return math.ceil(self.course.gems * SHARE_NEEDED)


def steer(world: World, dt: float) -> None:
    run, keys = world.resources[Run], world.input
    character, place = world.get(run.hero, Character), world.get(run.hero, Transform)
    wish = Quat.euler(y=run.camera.yaw) * (keys.axis("move_right"), 0, -keys.axis("move_forward"))
    wish /= max(wish.length, 1)
    character.walk(character.velocity.lerp(wish * SPEED, min(dt * (16 if character.grounded else 8), 1)))
    if wish.length > 0.1:
        place.rotation = place.rotation.slerp(Quat.looking(wish), min(14 * dt, 1))

    run.since_ground = 0 if character.grounded else run.since_ground + dt
    run.since_press = 0 if keys.just_pressed("jump") else run.since_press + dt
    if max(run.since_ground, run.since_press) < GRACE:
        character.jump(JUMP_SPEED)
        run.since_ground = run.since_press = math.inf
        world.audio.play(JUMP)
    clip = "leap" if not character.grounded else "run" if wish.length > 0.1 else "stand"
    world.get(run.hero, Animator).play(clip, fade=0.12)


def move_platforms(world: World, dt: float) -> None:
    run = world.resources[Run]
    run.seconds += dt
    for _, (place, shuttle) in world.query(Transform, Shuttle):
        swing = 0.5 - 0.6 * math.cos(2 * math.pi * run.seconds / shuttle.period)  # it rests at each end
        place.position = shuttle.start.lerp(shuttle.end, min(max(swing, 0), 1))


def spin_gems(world: World, dt: float) -> None:
    for places, _ in world.columns(Transform, Spinning):
        places.rotate((0, 1, 0), 140 * dt)


def touch(world: World, dt: float) -> None:
    run = world.resources[Run]
    for event in world.events.read(CollisionEnter):
        other = event.other(run.hero)
        if other is None:
            continue
        if world.has(other, Gem):
            burst(world, SPARKLE, world.get(other, Transform).world_position, 24)
            world.audio.play(PING, pitch=2 ** (run.gems % 5 / 6))
            world.despawn(other)
            run.gems += 1
        elif world.has(other, Checkpoint):
            run.checkpoint = world.get(other, Checkpoint).place
        elif world.has(other, Brittle) and not world.get(other, Brittle).is_cracked:
            crack(world, other)
        elif world.has(other, Beacon) and run.gems >= run.needed:
            finish(world, True, f"{run.gems} of {run.course.gems} gems, in {run.seconds:.0f} seconds.")


def crack(world: World, platform: int) -> None:
    """Glass gives way soon after it is stepped on, and grows back."""
    brittle, pane = world.get(platform, Brittle), world.get(world.children(platform)[0], MeshRenderer)
    collider, color = world.get(platform, Collider), pane.color

    def shatter() -> None:
        burst(world, SHARDS, world.get(platform, Transform).position, 60)
        world.audio.play(CRACK, entity=platform)
        world.remove(platform, Collider)
        pane.visible = False

    def grow_back() -> None:
        world.add(platform, collider)
        brittle.is_cracked, pane.visible, pane.color = False, True, color

    brittle.is_cracked = True
    world.audio.play(CRACK, 0.5, 1.5, entity=platform)
    world.tasks.tween(pane, "color", "#ff8f8f70", 0.9)
    world.tasks.after(1.0, shatter)
    world.tasks.after(3.5, grow_back)


def catch_falls(world: World, dt: float) -> None:
    run = world.resources[Run]
    place, character = world.get(run.hero, Transform), world.get(run.hero, Character)
    if character.velocity.y < -30:
        run.lives -= 1
        place.position, character.velocity = run.checkpoint + Vec3(0, 2, 0), Vec3()
        world.audio.play(FALL)
        if run.lives == 0:
            finish(world, False, f"You fell once too often. Gems gathered: {run.gems}.")
