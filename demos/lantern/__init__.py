"""Lantern: an adventure in a ruined abbey, whose doors open to sunlight through coloured glass."""

from vitrail import App
from vitrail.demos.lantern import states
from vitrail.demos.lantern.art import icons
from vitrail.demos.lantern.components import Quality
from vitrail.demos.lantern.scenery import build_scenery
from vitrail.demos.lantern.screens import bag, hud, menus, talk
from vitrail.demos.lantern.systems import creatures, daylight, hero, puzzles

KEYS = {
    "forward": ("physical_w", "pad_left_stick_up"),
    "backward": ("physical_s", "pad_left_stick_down"),
    "go_left": ("physical_a", "pad_left_stick_left"),
    "go_right": ("physical_d", "pad_left_stick_right"),
    "use": ("physical_e", "pad_a"),
    "swing": ("space", "mouse_left", "pad_x"),
    "satchel": ("i", "pad_y"),
    "map": ("m", "pad_back"),
    "pause": ("escape", "pad_start"),
}


def build(app: App, high_quality: bool = True) -> None:
    world, keys = app.world, app.input
    for action, each in KEYS.items():
        keys.bind(action, *each)
    keys.bind_axis("move_right", "go_left", "go_right")
    keys.bind_axis("move_forward", "backward", "forward")
    keys.bind_axis("look_right", ("left", "pad_right_stick_left"), ("right", "pad_right_stick_right"))
    keys.bind_axis("look_up", ("down", "pad_right_stick_down"), ("up", "pad_right_stick_up"))

    world.resources.add(Quality(high_quality))
    world.resources.add(icons.theme())
    daylight.hang_sun(world)
    build_scenery(world)

    app.add_state("title", lambda world: states.title(app))
    app.add_state("play", lambda world, **saved: states.play(app, **saved), states.leave_play)
    app.add_state("ending", lambda world: states.ending(app))
    app.add_state("talk", talk.talk, pauses=True)
    app.add_state("bag", bag.open_bag, pauses=True)
    app.add_state("window", bag.open_window, pauses=True)
    app.add_state("map", hud.open_map, pauses=True)
    app.add_state("pause", lambda world: menus.pause(app), pauses=True)
    app.add_state("options", lambda world: menus.options(app), menus.uncover)
    app.add_state("slots", menus.slots, menus.uncover)

    app.add_system(hero.walk, "fixed", "play")
    for system in (
        creatures.wander,
        creatures.look_up,
        creatures.swing,
        creatures.hunt,
        puzzles.use,
        puzzles.turn_finds,
        hero.animate,
    ):
        app.add_system(system, state="play")
    app.add_system(puzzles.close_screen, state=("talk", "bag", "window", "map", "pause", "options", "slots"))
    app.add_system(daylight.pass_time, "late")
    app.add_system(hud.update_hud, "late", "play")
    app.add_system(hud.show_hud, "last")
    world.states.switch("title")
