"""The player's choice of window, volumes and keys, kept in their own folder."""

import contextlib
import json
import os
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

import vitrail as v

SIZES = (960, 540), (1280, 720), (1600, 900), (1920, 1080), (2560, 1440)
GROUPS = {"master": "All sound", "music": "Music", "effects": "Effects"}
LEAST, MOST = 160, 16384  # pixels along a side
Side = Annotated[int, Meta(ge=LEAST, le=MOST)]


class Chosen(msgspec.Struct, omit_defaults=True):
    """The file. It holds only what the player has changed, so the game's other defaults may still change."""

    format: Literal["vitrail-options"]
    version: Literal[1]
    fullscreen: bool | None = None
    vsync: bool | None = None
    size: tuple[Side, Side] | None = None
    volumes: dict[str, Annotated[float, Meta(ge=0, le=1)]] = {}
    keys: dict[str, list[str]] = {}


@v.register_type(role="runtime")
@dataclass
class UsualKeys:
    """A resource: the actions as the game bound them."""

    actions: dict[str, tuple[str, ...]] = field(default_factory=dict)


def _read(app: v.App, game: str) -> Chosen:
    """A damaged file is set aside, and a wrong entry is left out: neither may stop the game."""
    path, chosen = v.user_folder(game) / "options.json", Chosen("vitrail-options", 1)
    try:
        if path.stat().st_size > 1 << 20:
            raise ValueError("it is larger than the limit of 1 MiB")
        tree = msgspec.convert(json.loads(path.read_bytes()), dict[str, Any])
        if isinstance(version := tree.get("version"), int) and version > chosen.version:
            warnings.warn(f"{path} is from a newer game, and is not used.", v.VitrailWarning, stacklevel=3)
            return chosen
        msgspec.convert({name: tree.get(name) for name in ("format", "version")}, Chosen, strict=False)
    except (FileNotFoundError, NotADirectoryError):
        return chosen
    except (OSError, ValueError, RecursionError) as error:
        where = ""
        if not isinstance(error, OSError):  # or it may be whole, and only locked
            with contextlib.suppress(OSError):
                where = f", and is now {path.replace(path.with_name('options.damaged.json')).name}"
        warnings.warn(f"{path} cannot be read{where}: {error}", v.VitrailWarning, stacklevel=3)
        return chosen
    faults: list[str] = []

    def entry(name: str, value: Any) -> Any:
        try:
            alone = {"format": chosen.format, "version": chosen.version, name: value}
            return getattr(msgspec.convert(alone, Chosen, strict=False), name)
        except ValueError as error:
            faults.append(f"{name} {json.dumps(value):.80} ({str(error).partition(' - at')[0]})")
            return None

    def members(name: str) -> list[tuple[str, Any]]:
        given = tree.get(name, {})
        parts = [dict([each]) for each in given.items()] if isinstance(given, dict) else [given]
        return [each for part in parts for each in (entry(name, part) or {}).items()]

    def is_key(key: str) -> bool:
        try:
            if app.input.label(key) and key in app.input.actions:
                raise ValueError(f"{key!r} is an action, and not a key")
        except ValueError as error:
            faults.append(str(error).partition(" Valid")[0])
            return False
        return True

    for name in ("fullscreen", "vsync", "size"):
        setattr(chosen, name, entry(name, tree.get(name)))
    chosen.volumes = dict(members("volumes"))
    chosen.keys = {action: good for action, keys in members("keys") if (good := list(filter(is_key, keys)))}
    if faults:
        warnings.warn(f"Part of {path} is left out: {'; '.join(faults[:5])}", v.VitrailWarning, stacklevel=3)
    return chosen


def _write(game: str, chosen: Chosen) -> None:
    """In one step, so that a crash or a full disk leaves the old file whole."""
    draft = v.user_folder(game) / "options.new"
    try:
        with draft.open("wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(chosen)))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(draft.with_suffix(".json"))
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _usual_keys(app: v.App) -> dict[str, tuple[str, ...]]:
    usual = app.world.resources.get(UsualKeys) or app.world.resources.add(UsualKeys())
    usual.actions = app.input.actions | usual.actions
    return usual.actions


def load_options(app: v.App, game: str) -> None:
    """Apply what the player chose on the `options_screen` of this game."""
    chosen = _read(app, game)
    for name in ("size", "vsync", "fullscreen"):
        if (value := getattr(chosen, name)) is not None:
            setattr(app.world.window, name, value)
    for group, volume in chosen.volumes.items():
        app.world.audio.set_volume(group, volume)

    def bind_chosen_keys(*_: object) -> None:
        """The game may bind an action later, as when a level begins."""
        for action in sorted(chosen.keys.keys() & _usual_keys(app).keys()):
            app.input.bind(action, chosen.keys.pop(action))

    bind_chosen_keys()
    if chosen.keys:
        app.add_system(bind_chosen_keys, "first")


def options_screen(
    app: v.App,
    game: str,
    *,
    actions: Mapping[str, str] | None = None,
    on_close: Callable[[], object] | None = None,
    translate: Callable[[str], str] = str,
) -> v.Panel:
    """A panel for a modal UI. Each change applies at once, and is kept in `user_folder(game)`.

    `actions` maps those that may be rebound to their titles; by default it is all of them.
    `translate` is given each English word or phrase, and gives what to show.
    """
    window, audio, chosen, say = app.world.window, app.world.audio, _read(app, game), translate
    fault = v.Label(size=15, color=_red(app), width=500, visible=False)

    def keep() -> None:
        try:
            _write(game, chosen)
            fault.visible = False
        except OSError as error:
            fault.text = f"{say('These options last only until you quit')}: {error.strerror}"
            fault.visible = True

    def set_window(name: str, value: Any) -> None:
        setattr(window, name, value)
        setattr(chosen, name, value)
        keep()

    def set_volume(group: str, volume: float) -> None:
        audio.set_volume(group, volume)
        chosen.volumes[group] = volume
        keep()

    def row(title: str, control: v.Widget) -> v.Row:
        return v.Row(v.Label(say(title), grow=True), control)

    own = tuple(min(max(side, LEAST), MOST) for side in window.size)  # no other could be read back
    sizes = {f"{width} × {height}": (width, height) for width, height in sorted({*SIZES, own})}
    size = v.Choice(list(sizes), lambda name: set_window("size", sizes[name]), value="{} × {}".format(*own))
    fullscreen = v.Checkbox(say("Full screen"), window.fullscreen, partial(set_window, "fullscreen"))
    vsync = v.Checkbox(say("Vertical sync"), window.vsync, partial(set_window, "vsync"))
    volumes = (
        row(title, v.Slider(audio.volume(group), step=0.05, on_change=partial(set_volume, group), width=240))
        for group, title in GROUPS.items()
    )
    pages = {say("Window"): v.Column(row("Size", size), fullscreen, vsync), say("Sound"): v.Column(*volumes)}
    titles = (
        {each: each.replace("_", " ").capitalize() for each in app.input.actions}
        if actions is None
        else actions
    )
    if titles:
        pages[say("Controls")] = _controls(app, titles, chosen.keys, keep, say)
    heading = v.Label(say("Options"), 28, align="center")
    back = v.Button(say("Back"), on_close, visible=bool(on_close))
    return v.Panel(heading, v.Tabs(pages), fault, back, width=560)


def _red(app: v.App) -> v.Color:
    return v.Color("#ff2a2a").lerp(app.world.resources[v.Theme].text, 0.25)


def _controls(
    app: v.App,
    titles: Mapping[str, str],
    changed: dict[str, list[str]],
    write: Callable[[], None],
    say: Callable[[str], str],
) -> v.Column:
    """Each action has a button for its first key, and one for its first on a gamepad."""
    red = _red(app)
    keys, usual, note = app.input, _usual_keys(app), v.Label(size=15, color=red, width=360)
    for action in titles.keys() - usual.keys():
        raise v.ArgumentError(f"There is no action {action!r} to rebind. Valid: {', '.join(usual)}.")

    def bound(action: str, on_pad: bool) -> list[str]:
        return [key for key in keys.actions[action] if key.startswith("pad") == on_pad]

    def show() -> None:
        note.text = ""
        for (action, on_pad), button in buttons.items():
            button.text = cap = "".join(map(keys.label, bound(action, on_pad)[:1]))
            rivals = [say(titles[each]) for each in titles if cap in map(keys.label, keys.actions[each])]
            button.text_color = red if len(rivals) > 1 else None
            if len(rivals) > 1:
                note.text = f"{say('One key does two things')}: {cap} ({', '.join(rivals)})"
            button.text = cap.removeprefix("Pad ") or "—"

    def rebind(action: str, on_pad: bool, key: str) -> None:
        if key.startswith("pad") == on_pad:
            own = dict.fromkeys([re.sub(r"^pad\d", "pad", key), *bound(action, on_pad)[1:]])
            rest = bound(action, not on_pad)
            changed[action] = [*rest, *own] if on_pad else [*own, *rest]
            keys.bind(action, changed[action])
            write()
        show()

    def ask(action: str, on_pad: bool) -> None:
        buttons[action, on_pad].text = say("Press…")
        keys.capture_key(partial(rebind, action, on_pad), cancel="escape", on_cancel=show)

    def reset() -> None:
        for action in titles:
            keys.bind(action, usual[action])
            changed.pop(action, None)
        write()
        show()

    buttons = {
        (action, on_pad): v.Button("", partial(ask, action, on_pad), width=160, style={"size": 15})
        for action in titles
        for on_pad in (False, True)
    }
    show()
    rows = (v.Row(v.Label(say(titles[a]), grow=True), buttons[a, False], buttons[a, True]) for a in titles)
    return v.Column(
        v.Scroll(v.Column(*rows, gap=6), height=210), v.Row(note, v.Button(say("Reset"), reset, grow=True))
    )
