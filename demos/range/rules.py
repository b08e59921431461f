"""How the game is played."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from vitrail import CollisionEnter, Lifetime, Particles, Quat, RigidBody, Transform, World, burst, raycast
from vitrail.demos._arcade.menus import finish
from vitrail.demos._arcade.synth import sweep, tune
from vitrail.demos.range.targets import ROUNDS, Crate, Pane, break_pane, set_up

MAGAZINE, BETWEEN_SHOTS, RELOAD_SECONDS, START_SECONDS, BONUS_SECONDS, PUSH = 8, 0.22, 1.1, 40.0, 25.0, 26.0

SHOT, CLICK = sweep("shot", 900, 60, 0.22, noise=0.6), sweep("reload", 300, 900, 0.12, noise=0.5)
SMASH, THUD = sweep("smash", 4200, 1500, 0.45, noise=0.7), sweep("thud", 130, 50, 0.15, noise=0.4)
CLEAR = tune("clear", 0.09, [7, 12, 16, 19])
SPARKS = Particles(
    lifetime=(0.15, 0.4),
    speed=(2, 6),
    gravity=(0, -9, 0),
    colors=["#fff6c8", "#ff7a1a00"],
    sizes=[0.14, 0.04],
)


@dataclass
class Match:
    player: int
    eye: Transform
    weapon: Transform
    round: int = 0
    seconds: float = START_SECONDS
    bullets: int = MAGAZINE
    shots: int = 0
    is_busy: bool = False  # the weapon is
    is_reloading: bool = False
    is_between_rounds: bool = True


def targets_left(world: World) -> int:
    return sum(len(view) for kind in (Pane, Crate) for (view,) in world.columns(kind))


def start_round(world: World, match: Match) -> None:
    match.round += 1
    match.is_between_rounds = False
    set_up(world, match.round)


def check_round(world: World, match: Match) -> None:
    if not match.is_between_rounds and not targets_left(world):
        match.is_between_rounds = True
        world.audio.play(CLEAR)
        world.tasks.after(2.0, partial(end_round, world, match))


def end_round(world: World, match: Match) -> None:
    if match.round < ROUNDS:
        match.seconds += BONUS_SECONDS
        start_round(world, match)
    else:
        message = f"All {ROUNDS} rounds in {match.shots} shots, with {match.seconds:.0f} seconds to spare."
        finish(world, True, message)


def handle_weapon(world: World, dt: float) -> None:
    match, keys = world.resources[Match], world.input
    if match.is_busy:
        return
    if match.is_reloading:  # the weapon has just come back up
        match.bullets, match.is_reloading = MAGAZINE, False
    elif match.bullets == 0 or (keys.just_pressed("reload") and match.bullets < MAGAZINE):
        reload(world, match)
    elif keys.held("fire") or keys.just_pressed("fire"):
        fire(world, match)


def keep_busy(world: World, match: Match, seconds: float) -> None:
    match.is_busy = True
    world.tasks.after(seconds, partial(setattr, match, "is_busy", False))


def fire(world: World, match: Match) -> None:
    way = match.eye.forward
    match.bullets -= 1
    match.shots += 1
    world.audio.play(SHOT)
    if hit := raycast(world, match.eye.world_position, way, layers={0}, ignore=match.player):
        burst(world, SPARKS, hit.point + hit.normal * 0.05, 14)
        if world.has(hit.entity, Pane):
            world.audio.play(SMASH, 2, position=hit.point, range=90)
            break_pane(world, hit.entity, way * 4)
        elif world.has(hit.entity, RigidBody):
            world.get(hit.entity, RigidBody).apply_impulse(way * PUSH, at=hit.point)
    match.weapon.z = 0.09
    world.tasks.tween(match.weapon, "z", 0, BETWEEN_SHOTS, "out")
    keep_busy(world, match, BETWEEN_SHOTS)


def reload(world: World, match: Match) -> None:
    def swing(turn: Quat) -> None:
        world.audio.play(CLICK)
        world.tasks.tween(match.weapon, "rotation", turn, RELOAD_SECONDS / 2)
        keep_busy(world, match, RELOAD_SECONDS / 2)

    match.is_reloading = True
    swing(Quat.euler(-50, 20))
    world.tasks.after(RELOAD_SECONDS / 2, partial(swing, Quat()))


def move_panes(world: World, dt: float) -> None:
    for places, panes in world.columns(Transform, Pane):
        panes.phase += dt
        places.position = panes.home + panes.sway * np.sin(panes.phase[:, None] * (0.9, 1.7, 0))


def count_crates(world: World, dt: float) -> None:
    for entity, (place, _) in world.query(Transform, Crate):
        if place.y < 1.3:
            world.remove(entity, Crate)
            world.tasks.tween(place, "scale", 0.01, 3, lambda share: share**8)
            world.add(entity, Lifetime(3))
    for event in world.events.read(CollisionEnter):
        if event.impulse > 4 and world.has(event.second, RigidBody):
            world.audio.play(THUD, min(event.impulse / 10, 2), entity=event.second, range=70)


def run_clock(world: World, dt: float) -> None:
    match = world.resources[Match]
    match.seconds -= 0 if match.is_between_rounds else dt
    if match.seconds <= 0:
        match.seconds = 0
        finish(world, False, f"Time ran out in round {match.round} of {ROUNDS}.")
