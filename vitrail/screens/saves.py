"""Slots to save a game in, and to load it from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import vitrail as v

FAULT = "#ee5252"


class _SaveButton(v.Button):
    """It stops asking whether to replace a game once the player turns to something else."""

    __slots__ = ("usual_text",)
    usual_text: str

    def handle(self, event: v.UIEvent) -> bool:
        if event.kind == "blur":
            self.text = self.usual_text
        return super().handle(event)


def slots_screen(
    game: str,
    *,
    on_save: Callable[[Path], object] | None = None,
    on_load: Callable[[Path], object] | None = None,
    on_close: Callable[[], object] | None = None,
    count: int = 3,
    translate: Callable[[str], str] = str,
) -> v.Panel:
    """A panel for a modal UI, with `count` slots in `user_folder(game)`, and each save's name and picture.

    `on_save` and `on_load` are given a slot's path, for `save_scene` and `load_scene`. If one raises
    AssetError, the panel shows why. Saving over a game takes a second click.
    """
    say, fault = translate, v.Label(size=14, color=FAULT, width=520, visible=False)

    def slot(number: int) -> v.Row:
        path = v.user_folder(game) / f"slot{number}.json"
        about = v.Label(width=210)
        picture = v.Row(width=96, height=54)

        def show() -> None:
            words, picture.children, load.enabled, save.text = [say("Empty")], (), False, say("Save")
            try:
                if path.exists():
                    info, load.enabled = v.read_save_info(path), True
                    date = v.Span(f"{info.date:%Y-%m-%d  %H:%M}", size=13)
                    name = (info.name.splitlines() or [say("Saved game")])[0]
                    words = [name[:60] + "…" * (len(name) > 60), "\n", date]  # type: ignore[list-item]
                    picture.children = [v.Picture(info.picture, width=96, height=54)] if info.picture else ()
            except v.AssetError as error:
                cause = str(error).rpartition("cannot be loaded: ")[2]  # a player has no use for the path
                title = say("Damaged")
                if cause.startswith("a newer game"):
                    title, cause = say("From a newer game"), say("Update the game to open it.")
                words = [title, "\n", v.Span(cause[:120], size=13)]  # type: ignore[list-item]
            about.text = [v.Span(f"{number}.  ", bold=True), *words]

        def call(function: Callable[[Path], object] | None) -> None:
            try:
                fault.visible = False
                if function is not None:
                    function(path)
            except v.AssetError as error:
                fault.text, fault.visible = str(error).replace(str(path), path.name)[:400], True
            show()

        def ask_to_save() -> None:
            if path.exists() and save.text != say("Replace?"):
                save.text = say("Replace?")
            else:
                call(on_save)

        save = _SaveButton("", ask_to_save, visible=on_save is not None, grow=True)
        load = v.Button(say("Load"), partial(call, on_load), visible=on_load is not None, grow=True)
        picture.color, save.usual_text = "#00000050", say("Save")
        show()
        return v.Row(picture, about, save, load)

    slots = v.Scroll(v.Column(*map(slot, range(1, count + 1))))
    back = v.Button(say("Back"), on_close, visible=on_close is not None)
    return v.Panel(v.Label(say("Saved games"), 28, align="center"), slots, fault, back, width=600)
