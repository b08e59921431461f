"""The screens around a game: title, pause, options, saves and the end. The game is the state "play"."""

import argparse
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vitrail import (
    UI,
    App,
    AssetError,
    Button,
    Checkbox,
    Label,
    Panel,
    Quit,
    Row,
    Sound,
    Theme,
    VitrailError,
    Widget,
    World,
    load_options,
    load_scene,
    options_screen,
    save_scene,
    slots_screen,
)
from vitrail.demos._arcade.synth import LOSE, WIN


@dataclass
class Quality:
    high: bool


@dataclass
class Result:
    has_won: bool
    message: str


@dataclass
class Progress:
    """All that a saved game holds. The state "play" is given the `facts`, to start from."""

    summary: str
    facts: dict[str, Any]


def finish(world: World, has_won: bool, message: str) -> None:
    world.states.push("over", result=world.resources.add(Result(has_won, message)))


def bind_walking(app: App) -> None:
    """Through actions, so that the player can choose other keys."""
    for action, key, way in (
        ("forward", "w", "up"),
        ("backward", "s", "down"),
        ("go_left", "a", "left"),
        ("go_right", "d", "right"),
    ):
        app.input.bind(action, f"physical_{key}", way, f"pad_left_stick_{way}")
    app.input.bind_axis("move_right", "go_left", "go_right")
    app.input.bind_axis("move_forward", "backward", "forward")


def walking_keys(app: App) -> str:
    """What the keys for walking say on the player's keyboard."""
    return " ".join(map(app.input.label, ("forward", "go_left", "backward", "go_right")))


def add_menus(
    app: App,
    name: str,
    story: str,
    controls: Callable[[], str],
    music: Sound,
    backdrop: Callable[[World], object],
    remember: Callable[[World], Progress],
    high: bool,
) -> None:
    world, states, audio = app.world, app.world.states, app.world.audio
    quality = world.resources.add(Quality(high))
    app.input.bind("pause", "escape", "physical_p", "pad_start")

    def menu(heading: str, *widgets: Widget, dims: bool = True) -> None:
        title = Label(heading, size=40, align="center", color=world.resources[Theme].accent)
        world.resources[Theme].dim = "#080a12a0" if dims else "transparent"
        where = UI(Panel(title, *widgets, width=380), modal=True)
        if not dims:
            where.anchor, where.offset = "left", (40, 0)
        world.spawn(where)

    def note(text: str, size: float = 16) -> Label:
        return Label(text, size=size, align="center", width=340, color="#c3c9da")

    def extras(saves: str, **arguments: Any) -> Row:
        return Row(
            Button(saves, lambda: states.push("slots", **arguments), grow=True),
            Button("Options", lambda: states.push("options"), grow=True),
        )

    def cover(screen: Widget) -> None:
        """Shows it in place of the menu beneath, which `uncover` brings back."""
        for _, (ui,) in world.query(UI):
            ui.visible &= not ui.modal
        world.spawn(UI(screen, modal=True))

    def uncover(world: World) -> None:
        for _, (ui,) in world.query(UI):
            ui.visible |= ui.modal

    def slots(world: World, can_save: bool = False, picture: Any = None) -> None:
        def save(path: Path) -> None:
            progress = world.resources.add(remember(world))
            save_scene(
                world, path, entities=False, resources=Progress, name=progress.summary, picture=picture
            )

        def load(path: Path) -> None:
            world.resources.add(Progress("", {}))
            load_scene(world, path)
            if not (facts := world.resources[Progress].facts):
                raise AssetError(f"{path} is not a saved game of {name}.")
            states.switch("play", **facts)

        cover(slots_screen(name, on_save=save if can_save else None, on_load=load, on_close=states.pop))

    def title(world: World) -> None:
        app.pipeline.msaa = 4 if quality.high else 1
        backdrop(world)
        audio.play_music(music)
        fine = Checkbox("High quality", quality.high, set_quality)
        play = Button("Play", lambda: states.switch("play"))
        leave = Button("Quit", lambda: world.events.emit(Quit()))
        menu(name, note(story), play, extras("Load"), fine, leave, note(controls(), 14), dims=False)

    def set_quality(is_high: bool) -> None:
        quality.high = is_high
        states.switch("title")

    def again(word: str) -> tuple[Button, Button]:
        return Button(word, lambda: states.switch("play")), Button(
            "Title screen", lambda: states.switch("title")
        )

    def pause(world: World) -> None:
        picture = None
        with contextlib.suppress(VitrailError):  # a test may have no picture
            picture = app.screenshot()
        menu(
            "Paused",
            Button("Resume", states.pop),
            extras("Save or load", can_save=True, picture=picture),
            *again("Restart"),
            note(controls(), 14),
        )

    def over(world: World, result: Result) -> None:
        audio.play(WIN if result.has_won else LOSE)
        menu("You win!" if result.has_won else "Game over", note(result.message), *again("Play again"))

    app.add_state("title", title)
    app.add_state("pause", pause, pauses=True)
    app.add_state("over", over, pauses=True)
    app.add_state("slots", slots, uncover)
    app.add_state("options", lambda world: cover(options_screen(app, name, on_close=states.pop)), uncover)

    @app.add_system
    def toggle_pause(world: World, dt: float) -> None:
        is_pressed = world.input.just_pressed("pause")
        if is_pressed and states.current == "play":
            states.push("pause")
        elif (is_pressed or world.input.just_pressed("pad_b")) and states.current in (
            "pause",
            "slots",
            "options",
        ):
            states.pop()

    states.switch("title")


def main(title: str, build: Callable[[App, bool], None]) -> None:
    parser = argparse.ArgumentParser(prog=f"vitrail demo {title.lower()}")
    parser.add_argument(
        "--quality", choices=["high", "low"], default="high", help="low suits a machine with no GPU"
    )
    is_high = parser.parse_args().quality == "high"
    app = App(size=(960, 540), title=title)
    build(app, is_high)
    load_options(app, title)
    app.run()
