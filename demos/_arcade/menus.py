"""The screens around a game: its title, a pause, and the end. The game itself is the state "play"."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

from vitrail import UI, App, Button, Checkbox, Label, Panel, Quit, Row, Slider, Sound, Theme, Widget, World
from vitrail.demos._arcade.synth import LOSE, WIN


@dataclass
class Quality:
    high: bool


@dataclass
class Result:
    has_won: bool
    message: str


def finish(world: World, has_won: bool, message: str) -> None:
    world.resources.add(Result(has_won, message))
    world.states.push("over")


def walking_keys(app: App) -> str:
    """What the keys at the places of W, A, S and D say on the player's keyboard."""
    return " ".join(app.input.label(f"physical_{key}") for key in "wasd")


def add_menus(
    app: App,
    name: str,
    story: str,
    controls: str,
    music: Sound,
    backdrop: Callable[[World], object],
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

    def volume(group: str) -> Row:
        slider = Slider(audio.volume(group), on_change=lambda value: audio.set_volume(group, value))
        return Row(Label(group.title(), grow=True), slider)

    def title(world: World) -> None:
        app.pipeline.msaa = 4 if quality.high else 1
        backdrop(world)
        audio.play_music(music)
        fine = Checkbox("High quality", quality.high, set_quality)
        play = Button("Play", lambda: states.switch("play"))
        leave = Button("Quit", lambda: world.events.emit(Quit()))
        menu(name, note(story), play, fine, leave, note(controls, 14), dims=False)

    def set_quality(is_high: bool) -> None:
        quality.high = is_high
        states.switch("title")

    def again(word: str) -> tuple[Button, Button]:
        return Button(word, lambda: states.switch("play")), Button(
            "Title screen", lambda: states.switch("title")
        )

    def pause(world: World) -> None:
        menu(
            "Paused",
            Button("Resume", states.pop),
            volume("music"),
            volume("effects"),
            *again("Restart"),
            note(controls, 14),
        )

    def over(world: World) -> None:
        result = world.resources[Result]
        audio.play(WIN if result.has_won else LOSE)
        menu("You win!" if result.has_won else "Game over", note(result.message), *again("Play again"))

    app.add_state("title", title)
    app.add_state("pause", pause, pauses=True)
    app.add_state("over", over, pauses=True)

    @app.add_system
    def toggle_pause(world: World, dt: float) -> None:
        if world.input.just_pressed("pause"):
            if states.current == "play":
                states.push("pause")
            elif states.current == "pause":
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
    app.run()
