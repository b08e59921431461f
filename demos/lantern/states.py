"""What is spawned as the title, the game and the ending begin."""

from functools import partial

from vitrail import (
    App,
    Collider,
    Emitter,
    Light,
    Name,
    OrbitController,
    Particles,
    Quat,
    Transform,
    Vec3,
    World,
)
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import figures, palette, sounds
from vitrail.demos.lantern.components import Hero, Offer, Sky, Usable
from vitrail.demos.lantern.journey import Journey
from vitrail.demos.lantern.scenery.ground import on_ground
from vitrail.demos.lantern.screens import hud, menus
from vitrail.demos.lantern.systems import creatures, daylight, hero, puzzles

FIREFLIES = Particles(
    lifetime=(2, 4),
    speed=(0.1, 0.5),
    shape="box",
    extent=(60, 5, 50),
    colors=["#ffe07000", "#ffe070", "#ffe07000"],
    sizes=[0.22],
)


def set_scene(world: World, journey: Journey) -> None:
    world.resources.add(journey)
    world.resources[Sky].hour = journey.hour
    puzzles.show_journey(world)


def title(app: App) -> None:
    world = app.world
    set_scene(world, Journey(hour=2, windows={name: ["gold"] for name in plan.WINDOWS}))
    orbit = OrbitController((-11, 4, -4), 40, yaw=-12, pitch=-17)
    world.spawn(Transform(), daylight.new_camera(app), orbit)
    world.tasks.tween(orbit, "yaw", 24, 90, "out")
    world.audio.play_music(sounds.DAY)
    menus.title_menu(app)


def play(app: App, journey: Journey | None = None) -> None:
    world = app.world
    set_scene(world, journey or Journey())
    world.resources.add(Offer())
    hero.spawn_hero(world, daylight.new_camera(app))
    shape = Collider.capsule(0.4, 3, layer=plan.LOW)
    glazier = world.spawn(
        Transform(on_ground(plan.GLAZIER), Quat.euler(y=-150)), shape, Usable("glazier", reach=3)
    )
    figures.dress(world, glazier, figures.GLAZIER, figures.WARMING)
    world.add(glazier, Name("glazier"))
    creatures.spawn_creatures(world)
    puzzles.spawn_finds(world)
    hud.spawn_hud(world)
    world.tasks.every(0.3, partial(puzzles.glitter, world))


def leave_play(world: World) -> None:
    """These hold components of entities that are about to go."""
    for kind in (Hero, Offer, hud.Hud):
        world.resources.remove(kind)


def ending(app: App) -> None:
    """The camera looks at the lamps, and then at the abbey as night falls."""
    world, eye = app.world, Transform((0, 1.7, -22.4)).look_at((0, 2.2, -28))
    world.spawn(eye, daylight.new_camera(app))
    puzzles.show_journey(world, 1.4)
    world.tasks.tween(eye, "position", (0, 2.2, -20.9), 5, "linear")
    world.audio.play_music(sounds.NIGHT, fade=3)
    world.tasks.after(2.5, partial(world.audio.play, sounds.TOLL))
    world.tasks.after(5, partial(look_from_outside, world, eye))
    world.tasks.after(8, partial(menus.epilogue, world))


def look_from_outside(world: World, eye: Transform) -> None:
    eye.position = 6, 3, -2
    eye.look_at((0, 2.5, -20))
    world.tasks.tween(eye, "position", (9, 6, 6), 30, "out")
    world.spawn(Transform((0, 3, -5)), Emitter(FIREFLIES, 70))
    for color, (x, _) in plan.LAMPS.items():
        world.spawn(Transform(Vec3(2.4 * x, 4, -24)), Light.point(palette.EMBER, 30, range=9))
        world.spawn(Transform(Vec3(2.2 * x, 2.5, -17)), Light.point(palette.LIGHTS[color], 4, range=10))
