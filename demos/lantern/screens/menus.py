"""The title, the pause menu, options, saves and the ending."""

import contextlib
from functools import partial
from pathlib import Path
from typing import Any

from vitrail import (
    UI,
    App,
    AssetError,
    Button,
    Checkbox,
    Column,
    Label,
    Panel,
    Quit,
    Span,
    VitrailError,
    Widget,
    World,
    load_scene,
    options_screen,
    save_scene,
    slots_screen,
)
from vitrail.demos.lantern import plan, story
from vitrail.demos.lantern.art import palette
from vitrail.demos.lantern.art.icons import heading
from vitrail.demos.lantern.components import Hero, Quality
from vitrail.demos.lantern.journey import Journey
from vitrail.demos.lantern.quality import choose_quality
from vitrail.demos.lantern.story import NAME
from vitrail.demos.lantern.systems.hero import feet


def controls(world: World) -> Label:
    walk = " ".join(map(world.input.label, ("forward", "go_left", "backward", "go_right")))
    use, swing, bag, chart = map(world.input.label, ("use", "swing", "satchel", "map"))
    moving = f"{walk}: walk     Mouse or arrows: look\n"
    return Label(
        f"{moving}{use}: use     {swing}: swing     {bag}: satchel     {chart}: map", 13, align="center"
    )


def quality_box(app: App) -> Checkbox:
    return Checkbox("High quality", app.world.resources[Quality].high, partial(choose_quality, app))


def title_menu(app: App) -> None:
    world, states = app.world, app.world.states
    menu = Panel(
        Label(Span(NAME, bold=True), 54, palette.BRASS, "center"),
        Label(Span(story.OPENING, italic=True), 16, align="center", width=300),
        Button("New game", lambda: states.switch("play")),
        Button("Load", lambda: states.push("slots")),
        Button("Options", lambda: states.push("options")),
        quality_box(app),
        Button("Quit", lambda: world.events.emit(Quit())),
        controls(world),
        padding=24,
        style={"dim": "transparent"},
    )
    world.spawn(UI(menu, modal=True, anchor="left", offset=(36, 0)))


def pause(app: App) -> None:
    world, states, picture = app.world, app.world.states, None
    with contextlib.suppress(VitrailError):  # a test may have no picture
        picture = app.screenshot()
    menu = Panel(
        heading("Paused"),
        Button("Resume", states.pop),
        Button("Save or load", lambda: states.push("slots", can_save=True, picture=picture)),
        Button("Options", lambda: states.push("options")),
        quality_box(app),
        Button("Title screen", lambda: states.switch("title")),
        controls(world),
        padding=24,
    )
    world.spawn(UI(menu, modal=True))


def cover(world: World, screen: Widget) -> None:
    """Shows it in place of the menu beneath, which `uncover` brings back."""
    for _, (ui,) in world.query(UI):
        ui.visible = False
    world.spawn(UI(screen, modal=True))


def uncover(world: World) -> None:
    for _, (ui,) in world.query(UI):
        ui.visible = ui.modal


def options(app: App) -> None:
    cover(app.world, options_screen(app, NAME, on_close=app.world.states.pop))


def slots(world: World, can_save: bool = False, picture: Any = None) -> None:
    def save(path: Path) -> None:
        journey = world.resources[Journey]
        journey.place, journey.yaw = feet(world), world.resources[Hero].camera.yaw
        goal = story.CHAPTERS[journey.chapter].goal
        save_scene(world, path, entities=False, resources=Journey, name=goal, picture=picture)

    def load(path: Path) -> None:
        before = world.resources[Journey]
        load_scene(world, path, types={"Journey": Journey})
        loaded = world.resources[Journey]
        world.resources.add(before)
        if loaded is before:
            raise AssetError(f"{path} is not a saved game of {NAME}.")
        if fault := loaded.fault():
            raise AssetError(f"{path} is damaged: its {fault} cannot be right.")
        world.states.switch("play", journey=loaded)

    cover(
        world, slots_screen(NAME, on_save=save if can_save else None, on_load=load, on_close=world.states.pop)
    )


def epilogue(world: World) -> None:
    journey = world.resources[Journey]
    minutes, seconds = divmod(round(journey.seconds), 60)
    pages = f"{len(journey.pages)} of {len(plan.PAGE_SPOTS)} pages"
    tally = f"It took you {minutes}:{seconds:02}, and you found {pages}."
    words = Column(
        Label(story.ENDING, 18, align="center", width=640),
        Label(tally, 15, palette.BRASS, "center"),
        align="stretch",
    )
    panel = Panel(
        words,
        Button("The end", lambda: world.states.switch("title")),
        padding=20,
        opacity=0,
        style={"dim": "transparent"},
    )
    world.spawn(UI(panel, modal=True, anchor="bottom", offset=(0, -18)))
    world.tasks.tween(panel, "opacity", 1, 1.5)
