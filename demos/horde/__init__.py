"""Horde: a top-down survival game against 20,000 enemies at once."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from vitrail import (
    UI,
    App,
    Bar,
    Bloom,
    Button,
    Camera,
    Flipbook,
    Label,
    Panel,
    Row,
    Span,
    Sprite,
    Theme,
    Transform,
    Vec3,
    World,
)
from vitrail.demos._arcade.menus import Progress, Quality, add_menus, bind_walking, walking_keys
from vitrail.demos._arcade.synth import tune
from vitrail.demos.horde import art, rules
from vitrail.demos.horde.rules import GIFTS, NIGHT, Night
from vitrail.demos.horde.shades import LIGHT, raise_horde, swarm

MUSIC = tune(
    "horde",
    0.19,
    [2, 5, 9, 5, 2, 5, 10, 5, 1, 4, 9, 4, 1, 4, 7, 4] * 2,
    [-22, -26, -23, -27],
    [14, None, 13, None, 17, 16, 13, None],
)
DUSK, DAWN, FIELD = Vec3(0.04, 0.05, 0.11), Vec3(0.3, 0.2, 0.26), 130


@dataclass
class Hud:
    words: Label
    health: Bar
    flare: Bar
    gift: Bar
    camera: Camera
    frost: Transform


class Tuft:
    pass


def scene(world: World, height: float) -> tuple[int, Camera]:
    """Gives the hero, and the camera that rides on it."""
    raise_horde(world)
    tufts = np.column_stack([world.random.uniform(0, FIELD, (900, 2)), np.full(900, -1)])
    world.spawn_many(
        Transform.many(position=tufts, scale=0.8), Sprite.many(art.TUFT, color="#35603a"), Tuft()
    )
    hero = world.spawn(Transform(position=(0, 0, 0.5), scale=2), Sprite(art.KEEPER), Flipbook(count=4, fps=0))
    world.spawn(
        Transform(position=(0, 0, -0.6), scale=LIGHT * 1.1), Sprite(art.GLOW, color="#ffc0603c"), parent=hero
    )
    camera = Camera.orthographic(
        height, background=DUSK, effects=[Bloom(0.8)] if world.resources[Quality].high else []
    )
    world.spawn(Transform(position=(0, 0, 10)), camera, parent=hero)
    return hero, camera


def remember(world: World) -> Progress:
    night = world.resources[Night]
    facts = {name: value for name, value in asdict(night).items() if name != "hero"}
    return Progress(f"Dawn in {NIGHT - night.seconds:.0f} seconds", facts)


def start(world: World, **saved: Any) -> None:
    hero, camera = scene(world, 31)
    world.resources.add(Night(hero, **saved))
    world.tasks.every(rules.VOLLEY_SECONDS, partial(rules.shoot, world))
    world.tasks.every(0.2, partial(rules.leave_footprint, world))
    hud = world.resources.add(
        Hud(Label(), Bar(color="#ff6b6b"), Bar(color="#ffd98a"), Bar(color="#8fe3ff"), camera, Transform())
    )
    world.spawn(hud.frost, Sprite(art.RING, color="#70d0ff70"), parent=hero)
    bars = {"Life": hud.health, "Flare": hud.flare, "Gift": hud.gift}
    rows = (Row(Label(name, size=14, grow=True), bar) for name, bar in bars.items())
    world.spawn(UI(Panel(hud.words, *rows, width=280, padding=12, gap=4), anchor="top_left", offset=(12, 12)))


def offer_gift(world: World) -> None:
    """Three of the six, at random."""
    night, buttons = world.resources[Night], []
    for gift in map(str, world.random.choice(list(GIFTS), 3, replace=False)):
        rank = Span(
            f"   level {night.level(gift) + 1}" if night.level(gift) else "   new", "#8fe3ff", size=14
        )
        buttons.append(Button([GIFTS[gift], rank], partial(rules.give, world, gift)))
    world.spawn(UI(Panel(Label("Choose a gift", size=28, align="center"), *buttons), modal=True))


def show_progress(world: World, dt: float) -> None:
    night, hud, hero = world.resources[Night], world.resources[Hud], rules.hero_place(world)
    hud.words.text = f"Dawn in {NIGHT - night.seconds:.0f}     {night.banished:,} banished"
    hud.frost.scale = max(1.09 * night.frost, 0.01)
    hud.health.value = night.health
    hud.flare.value = night.flare
    hud.gift.value = night.banished / night.next_gift
    hud.camera.height = min(max((hud.camera.height or 0) * 0.88**world.input.scroll_delta, 28), 150)
    hud.camera.background = DUSK.lerp(DAWN, min(night.seconds / NIGHT, 1) ** 3)
    for places, _ in world.columns(Transform, Tuft):  # the grass repeats, so the field has no end
        places.position[:, :2] = (
            (places.position[:, :2] - hero[:2] + FIELD / 2) % FIELD + hero[:2] - FIELD / 2
        )


def build(app: App, high_quality: bool = True) -> None:
    keys = app.input
    app.world.resources[Theme].accent = "#8fe3ff"
    bind_walking(app)
    keys.bind("flare", "mouse_left", "physical_f", "pad_right_trigger")
    app.add_state("play", start)
    app.add_state("gift", offer_gift, pauses=True)
    for system in (rules.walk, rules.close_in, rules.summon_wisps, rules.strike, rules.flare, rules.suffer):
        app.add_system(system, state="play")
    app.add_system(show_progress, "late", "play")
    story = "Twenty thousand shades circle your lantern, and the red ones charge. Last until dawn."

    def controls() -> str:
        flare, pause = map(keys.label, ("flare", "pause"))
        return f"{walking_keys(app)}: walk     {flare}: flare\nWheel: zoom     {pause}: pause"

    add_menus(app, "Horde", story, controls, MUSIC, lambda world: scene(world, 70), remember, high_quality)
    app.add_system(lambda world, dt: swarm(world, np.zeros(3), dt), state="title")
