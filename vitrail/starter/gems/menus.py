"""The pause menu, with options and saved games."""

from pathlib import Path

import vitrail as v
from components import Score

NAME = "Gems"  # also of the player's folder


def add_menus(app: v.App) -> None:
    world, states = app.world, app.world.states

    def save(path: Path) -> None:
        v.save_scene(world, path, resources=Score, without=v.UI, name=f"Gems: {world.resources[Score].gems}")

    def load(path: Path) -> None:
        v.load_scene(world, path, replace=True)
        states.pop()

    def show(screen: v.Widget) -> None:
        for _, (ui,) in world.query(v.UI):
            if ui.modal:
                ui.root = screen

    def pause() -> v.Panel:
        def back() -> None:
            show(pause())

        return v.Panel(
            v.Button("Resume", states.pop),
            v.Button(
                "Save or load", lambda: show(v.slots_screen(NAME, on_save=save, on_load=load, on_close=back))
            ),
            v.Button("Options", lambda: show(v.options_screen(app, NAME, on_close=back))),
            v.Button("Quit", lambda: world.events.emit(v.Quit())),
        )

    def toggle(world: v.World, dt: float) -> None:
        if world.input.just_pressed("escape") or world.input.just_pressed("pad_start"):
            states.pop() if states.current == "menu" else states.push("menu")

    app.add_state("menu", lambda world: world.spawn(v.UI(pause(), modal=True)), pauses=True)
    app.add_system(toggle)
