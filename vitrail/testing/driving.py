"""Working a game from a test, as a player does."""

import inspect
import os
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeVar

from vitrail.app import App
from vitrail.components.environment import Screen
from vitrail.components.widgets import Control, Widget
from vitrail.framework import checks
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import MissingError, VitrailError, suggest
from vitrail.framework.files import PathLike, find_asset
from vitrail.framework.flow.states import StateStack
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.picking.visibility import pixels_showing
from vitrail.systems.ui.interaction import live_layers, under_point
from vitrail.systems.ui.layers import ui_layers
from vitrail.tools.replaying import Playback, replay_tools

T = TypeVar("T")
Button = Literal["left", "middle", "right"]


class NeverHappened(VitrailError, AssertionError):
    """What `step_until` waited for."""


@checks.keywords
def step_until(app: App, condition: Callable[[], T | None], limit: int = 600, dt: float = FIXED_DT) -> T:
    """Step until `condition()` is true, and return its value. After `limit` frames it fails the test."""
    __tracebackhide__ = True
    if not callable(condition):
        checks.refuse("The condition", "a function, such as lambda: door.is_open", condition)
    frames, limit = 0, checks.integer("limit", limit, 0)
    while not (value := condition()):
        if frames == limit:
            state = app.world.states.current
            where = "" if state is None else f", in the state {state!r}"
            raise NeverHappened(
                f"After {limit} frames ({limit * dt:.3g} s), this still gives {value!r}:\n"
                f"{_source(condition)}\nIt is frame {app.time.frame}, with {len(app.world)} entities"
                f"{where}{', and time is paused' * app.time.paused}."
            )
        app.step(dt=dt)
        frames += 1
    return value


def _source(function: Any) -> str:
    try:
        return textwrap.indent(textwrap.dedent(inspect.getsource(function)).rstrip(), "    ")
    except (OSError, TypeError):
        return f"    {function!r}"


def tap(app: App, *keys: str) -> None:
    """Press each key or action for one frame, in turn, and step once more so that the release is seen."""
    for key in keys:
        app.input.press(key)
        app.step()
        app.input.release(key)
    app.step()


@checks.keywords
def click(
    app: App, target: str | Widget | SupportsIndex | tuple[float, ...], button: Button = "left"
) -> None:
    """Move the mouse to a widget, the widget with this text, an entity or a pixel, and tap a button there.

    If a player could not click the widget or the entity, this raises and says why.
    """
    __tracebackhide__ = True
    key = f"mouse_{checks.option('button', button, Button)}"
    if app.world.resources[StateStack].requests:  # a player would see that state first
        app.step()
    if isinstance(target, str | Widget):
        target = _on_widget(app.world, _with_text(app.world, target) if isinstance(target, str) else target)
    elif not isinstance(target, tuple | list):
        target = _on_entity(app.world, target)
    x, y = checks.numbers("The pixel", target, 2, 3)[:2]
    app.input.move_mouse((x, y))
    tap(app, key)


def _with_text(world: World, text: str) -> Widget:
    """Of several, the one that can be worked."""
    shown = [each for layer in ui_layers(world) for each in layer.widgets]
    texts = {each: {getattr(each, "text", ""), getattr(each, "placeholder", "")} - {""} for each in shown}
    found = [each for each in shown if text in texts[each]]
    if not found:
        known = sorted(set().union(*texts.values()))
        raise MissingError(f"Nothing on the screen says {text!r}. {suggest(text, known)}")
    live = [each for layer in live_layers(world) for each in layer.controls]
    found = [each for each in found if each in live] or found[-1:]
    if len(found) > 1:
        raise VitrailError(f"{len(found)} controls say {text!r}. Click the widget itself.")
    return found[0]


def _on_widget(world: World, widget: Widget) -> tuple[float, float]:
    own = next((layer for layer in ui_layers(world) if widget in layer.widgets), None)
    if own is None:
        raise VitrailError(f"{widget!r} cannot be clicked: it is not on the screen.")
    if not Rect(0, 0, *world.resources[Screen].size).holds(widget.rect.center):
        raise VitrailError(f"{widget!r} cannot be clicked: it is past the screen's edge, at {widget.rect}.")
    if isinstance(widget, Control) and not widget.enabled:
        raise VitrailError(f"{widget!r} cannot be clicked: it is disabled.")
    if world.input.mouse_captured and not any(layer.ui.modal for layer in live_layers(world)):
        raise VitrailError(f"{widget!r} cannot be clicked: the mouse is captured.")
    if under_point(live_layers(world), widget.rect.center)[0] not in (own, None):
        raise VitrailError(f"{widget!r} cannot be clicked: another UI covers it.")
    return widget.rect.center


def _on_entity(world: World, entity: SupportsIndex) -> tuple[float, float]:
    why = "it is hidden, off the screen or not drawn"
    for pixel in pixels_showing(world, entity, through_glass=False):
        if under_point(live_layers(world), pixel)[0] is None:
            return pixel
        why = "a UI covers it"
    raise VitrailError(f"Entity {entity} cannot be clicked: {why}.")


@checks.keywords
def replay(
    path: PathLike,
    build: Callable[[App], object],
    backend: Literal["none", "offscreen"] = "none",
    check: bool = True,
    record: PathLike | None = None,
) -> App:
    """Make an App as it was recorded, call `build` on it, play the recording, and return the App, still open.

    With `check`, the first frame that differs raises ReplayError. Turn it off once the game has changed.
    With `record`, nothing is compared, and the same input is written to that file with new checksums.
    """
    playback = Playback(find_asset(path), checks.flag("check", check))
    if not isinstance(record, str | os.PathLike | None):
        checks.refuse("record", "the path of a file to write, or None", record)
    app = App(
        playback.nominal_size,
        backend=checks.option("backend", backend, ("none", "offscreen")),
        seed=playback.header.seed,
    )
    try:
        for tool in replay_tools(app.world, playback, None if record is None else Path(record).absolute()):
            app._tools.add(tool)  # noqa: SLF001  (games are not offered tools yet)
        build(app)
        app.step(len(playback.frames))
    except BaseException:
        app.close()
        raise
    return app
