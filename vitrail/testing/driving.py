"""Working a game from a test, as a player does."""

import inspect
import os
import reprlib
import textwrap
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeVar

from vitrail.app import App
from vitrail.components.environment import Screen
from vitrail.components.ui.widget import Control, Widget
from vitrail.components.widgets.scroll import NOTCH, Scroll
from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.engine.world import World
from vitrail.framework.errors import MissingError, VitrailError, suggest
from vitrail.framework.files import PathLike
from vitrail.framework.flow.states import StateStack
from vitrail.framework.math.rect import Rect
from vitrail.framework.scratch import Scratch
from vitrail.systems.render.picking.visibility import pixels_showing
from vitrail.systems.ui.interaction import live_interface
from vitrail.systems.ui.nodes import UINode
from vitrail.systems.ui.searching import words_on
from vitrail.tools.recording import read_recording
from vitrail.tools.replaying import replay_tools

T = TypeVar("T")
Button = Literal["left", "middle", "right"]
Target = str | Widget | SupportsIndex | tuple[float, ...]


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
def click(app: App, target: Target, button: Button = "left") -> None:
    """Move the mouse to a widget, the widget with this text, an entity or a pixel, and tap a button there.

    A widget is scrolled into view first. If a player could not click the target, this raises and says why.
    """
    __tracebackhide__ = True
    key = f"mouse_{checks.option('button', button, Button)}"
    app.input.move_mouse(_pixel(app, target))
    tap(app, key)


@checks.keywords
def drag(app: App, start: Target, end: Target, button: Button = "left") -> None:
    """Press a button on one target, as `click` takes them, move to another over a few frames, and let go."""
    __tracebackhide__ = True
    key = f"mouse_{checks.option('button', button, Button)}"
    app.input.move_mouse(first := _pixel(app, start))
    app.input.press(key)
    app.step()
    for share in (0.25, 0.5, 0.75, 1):
        last = _pixel(app, end)
        app.input.move_mouse([a + (b - a) * share for a, b in zip(first, last, strict=True)])
        app.step()
    app.input.release(key)
    app.step()


def _pixel(app: App, target: Target) -> tuple[float, float]:
    __tracebackhide__ = True
    if app.world.resources[StateStack].requests:  # a player would see that state first
        app.step()
    if isinstance(target, str | Widget):
        target = _on_widget(app, _with_text(app.world, target) if isinstance(target, str) else target)
    elif not isinstance(target, tuple | list):
        target = _on_entity(app.world, target)
    x, y = checks.numbers("The pixel", target, 2, 3)[:2]
    return x, y


def _with_text(world: World, text: str) -> Widget:
    """Of several, the one that can be worked."""
    interface, known, found = live_interface(world), set(), []
    popups = [interface.floats.popup] if interface.floats.popup else []
    for tree in (*interface.layers, *popups):
        for node in tree.root.downwards():
            known |= (own := {words_on(node.widget), words_on(node.widget, "placeholder")} - {""})
            found += [node] * (text in own)
    if not found:
        raise MissingError(f"Nothing on the screen says {text!r}. {suggest(text, sorted(known)[:200])}")
    for trees in (popups, interface.live_layers()):
        live = [each for each in found if each.owner in trees and each.is_enabled and _is_in_control(each)]
        if len(live) > 1:
            raise VitrailError(f"{len(live)} controls say {text!r}. Click the widget itself.")
        if live:
            return live[0].widget
    return found[-1].widget


def _is_in_control(node: UINode) -> bool:
    return any(
        isinstance(each.widget, Control) and not each.viewport and each.widget.focusable
        for each in node.upwards()
    )


def _wheel_to(app: App, node: UINode) -> None:
    """Scrolls by input, so that a recording has it. The mouse goes to each bar, from the outermost."""
    scrolls = [each for each in node.upwards() if each is not node and isinstance(each.widget, Scroll)]
    for scroll, inner in reversed(list(zip(scrolls, (node, *scrolls), strict=False))):
        assert scroll.viewport is not None
        around, axis = scroll.rect, int(scroll.viewport.width < scroll.size[0])
        start = inner.rect[axis] - around[axis]
        pixels = min(start, max(start + inner.size[axis] - scroll.viewport.size[axis], 0))
        bar = around.x + around.width - 1, around.y + around.height - 1
        if pixels and live_interface(app.world).under(bar)[1][-1:] == [scroll]:
            app.input.move_mouse(bar)
            app.input.scroll(-pixels / scroll.style.px(NOTCH))
            app.step()
            live_interface(app.world)


def _on_widget(app: App, widget: Widget) -> tuple[float, float]:
    world, name = app.world, reprlib.Repr()
    name.maxother = 200
    words = words_on(widget)
    shown = f"{type(widget).__name__}({words[:80]!r})" if words else name.repr(widget)
    refusal = f"{shown} cannot be clicked:"
    if (node := live_interface(world).node_of(widget)) is None:
        raise VitrailError(f"{refusal} it is not on the screen.")
    floats = live_interface(world).floats
    if floats.popup not in (None, node.owner) and node is not floats.opener:
        raise VitrailError(f"{refusal} a list is open, and a click would only close that.")
    _wheel_to(app, node)
    widget.scroll_into_view()  # whatever the wheel cannot reach
    interface, rect = live_interface(world), node.rect
    for around in node.upwards():
        if around.viewport is not None:
            rect = rect.within(around.viewport._replace(x=around.rect.x, y=around.rect.y))
    if not Rect(0, 0, *world.resources[Screen].size).holds(rect.center):
        raise VitrailError(f"{refusal} it is past the screen's edge, at {rect}.")
    if not node.is_enabled:
        raise VitrailError(f"{refusal} it is disabled.")
    if world.input.mouse_captured:
        raise VitrailError(f"{refusal} the mouse is captured.")
    if interface.under(rect.center)[0] not in (node.owner, None):
        raise VitrailError(f"{refusal} another UI covers it.")
    return rect.center


def _on_entity(world: World, entity: SupportsIndex) -> tuple[float, float]:
    why = "it is hidden, off the screen or not drawn"
    for pixel in pixels_showing(world, entity, through_glass=False):
        if live_interface(world).under(pixel)[0] is None:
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
    *,
    without: Collection[str] = (),
) -> App:
    """Make an App as it was recorded, call `build` on it, play the recording, and return the App, still open.

    With `check`, the first frame that differs raises ReplayError. Turn it off once the game has changed.
    With `record`, nothing is compared, and the same input is written to that file with new checksums.
    Until the App is closed, the player's folder is a copy.
    """
    recording, check = read_recording(find_asset(path)), checks.flag("check", check)
    if not isinstance(record, str | os.PathLike | None):
        checks.refuse("record", "the path of a file to write, or None", record)
    checks.option("backend", backend, ("none", "offscreen"))
    header, destination = recording.header, None if record is None else Path(record).absolute()
    app = App(header.screen.nominal, backend=backend, seed=header.seed, without=without)
    try:
        for tool in replay_tools(app.world, recording, destination, check):
            app.tools.add(tool)
        app.tools.closing.enter_context(Scratch(copies=header.saves))
        build(app)
        app.step(len(recording.frames))
    except BaseException:
        app.close()
        raise
    return app
