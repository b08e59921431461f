"""Range: a first-person shooting gallery, at a fairground after sunset."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from vitrail import (
    UI,
    App,
    Bar,
    Character,
    Collider,
    FirstPersonController,
    Label,
    OrbitController,
    Panel,
    Row,
    Theme,
    Transform,
    World,
)
from vitrail.demos._arcade.menus import Progress, add_menus, bind_walking, walking_keys
from vitrail.demos._arcade.synth import tune
from vitrail.demos.range import rules
from vitrail.demos.range.hall import build_hall, build_weapon
from vitrail.demos.range.rules import MAGAZINE, Match, targets_left
from vitrail.demos.range.targets import ROUNDS, set_up

MUSIC = tune(
    "range",
    0.15,
    [-15, None, -15, -3, None, -15, -5, -3, -17, None, -17, -5, None, -17, -10, -8] * 2,
    [9, None, 12, 11, 9, None, 4, 7],
)


@dataclass
class Hud:
    status: Label
    clock: Label
    bullets: Bar
    banner: Label


def backdrop(world: World) -> None:
    orbit = OrbitController((-3, 1.5, -9), 13, yaw=20, pitch=-12)
    world.spawn(Transform(), build_hall(world), orbit)
    set_up(world, 2)
    world.tasks.tween(orbit, "yaw", -10, 40, "out")


def remember(world: World) -> Progress:
    """A saved game starts its round afresh, with the time that was left."""
    match = world.resources[Match]
    facts = {"round": match.round - 1, "seconds": match.seconds, "shots": match.shots}
    return Progress(f"Round {match.round} of {ROUNDS}", facts)


def start(world: World, **saved: Any) -> None:
    shape = Collider.capsule(0.4, 1.8, offset=(0, 0.9, 0), collides_with={0})
    player = world.spawn(Transform(position=(0, 0.05, 4)), Character(gravity_scale=1.6), shape)
    eye = Transform(position=(0, 1.65, 0))
    head = world.spawn(
        eye, build_hall(world), FirstPersonController(speed=6.5, sensitivity=0.12), parent=player
    )
    match = world.resources.add(Match(player, eye, build_weapon(world, head), **saved))
    rules.start_round(world, match)
    world.tasks.every(1 / 60, partial(rules.check_round, world, match))  # after each fixed step

    hud = world.resources.add(
        Hud(Label(grow=True), Label(size=26), Bar(color="#ffb23e"), Label(size=34, color="#ffd98a"))
    )
    world.spawn(
        UI(
            Panel(Row(hud.status, hud.clock), hud.bullets, width=290, padding=12, gap=6),
            anchor="top_left",
            offset=(12, 12),
        )
    )
    world.spawn(UI(Label("+", size=26)))
    world.spawn(UI(hud.banner, offset=(0, -110)))


def show_progress(world: World, dt: float) -> None:
    match, hud = world.resources[Match], world.resources[Hud]
    hud.status.text = f"Round {match.round} of {ROUNDS}     {targets_left(world)} left"
    hud.clock.text, hud.clock.color = f"{match.seconds:.0f}", "#ff6b6b" if match.seconds < 10 else None
    hud.bullets.value, hud.banner.text = match.bullets / MAGAZINE, "Clear!" * match.is_between_rounds


def build(app: App, high_quality: bool = True) -> None:
    app.world.resources.add(Theme(accent="#f0b840", panel="#2c1838e6", control="#6b2c44", text="#f7e8c8"))
    bind_walking(app)
    app.input.bind("jump", "space", "pad_a")
    app.input.bind("fire", "mouse_left", "pad_right_trigger")
    app.input.bind("reload", "physical_r", "pad_x")
    app.add_state("play", start)
    app.add_system(rules.move_panes, "fixed")
    for system in (rules.handle_weapon, rules.count_crates, rules.run_clock):
        app.add_system(system, state="play")
    app.add_system(show_progress, "late", "play")
    story = "Break every pane and knock every crate off its plinth, before the clock runs out."

    def controls() -> str:
        fire, reload, pause = map(app.input.label, ("fire", "reload", "pause"))
        return f"{walking_keys(app)}: walk     {fire}: fire\n{reload}: reload     {pause}: pause"

    add_menus(app, "Range", story, controls, MUSIC, backdrop, remember, high_quality)
