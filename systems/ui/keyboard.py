"""Keys and gamepads: what they mean to a UI, and how they move the focus."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from vitrail.components.ui.root import UIInput
from vitrail.components.ui.widget import Control
from vitrail.components.widgets.stack import Column
from vitrail.systems.ui.interface import Interface
from vitrail.systems.ui.layers import UILayer
from vitrail.systems.ui.nodes import UINode
from vitrail.systems.ui.searching import is_stop, stops_in

WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_REPEATING = re.compile("(pad_right_stick_|page_)?(left|right|up|down)|home|end|backspace|delete")
_CONFIRMING, _CARRYING = ("enter", "space", "confirm"), ("space", "pad_x")
_PAD = re.compile(r"pad\d_(?:left_stick_(?!press))?(.*)")
_RENAMED = {"a": "confirm", "b": "back"} | {way: way for way in WAYS}


def meaning(key: str) -> str:
    """Any gamepad's stick and cross are the arrows, its A is "confirm", and its B is "back"."""
    if found := _PAD.fullmatch(key):
        return _RENAMED.get(found[1], f"pad_{found[1]}")
    return key.replace("keypad_enter", "enter")


def repeats(key: str) -> bool:
    return _REPEATING.fullmatch(meaning(key)) is not None


def modifiers(held: Collection[str]) -> dict[str, Any]:
    down = {key.partition("_")[2] for key in held if key.startswith(("left_", "right_"))}
    # AltGr, which types letters, arrives as Ctrl and Alt together on Windows.
    return {"shift": "shift" in down, "ctrl": "super" in down or ("ctrl" in down and "alt" not in down)}


def give_focus(layer: UILayer, node: UINode | None, clicks: int = 0) -> None:
    before, widget = layer.node_of(layer.ui.focus), None if node is None else node.widget
    if widget is not layer.ui.focus:
        assert widget is None or isinstance(widget, Control)
        layer.ui.focus = widget
        if before is not None:
            layer.send(before, "blur")
        if node is not None:
            layer.send(node, "focus", count=clicks)


def drop(state: UIInput) -> None:
    carried, target, state.carried, state.drop_target = state.carried, state.drop_target, None, None
    if carried is not None and carried.drag is not None and target is not None and target.on_drop is not None:
        target.on_drop(carried.drag)


def type_text(interface: Interface, text: str) -> bool:
    return any(
        (node := each.node_of(each.ui.focus)) and each.send(node, "text", text=text)
        for each in interface.focused
    )


def press_key(interface: Interface, state: UIInput, name: str, held: Collection[str]) -> bool:
    """Whether the UI used it. `name` is the key's own in the player's layout."""
    key, layer = meaning(name), next(iter(interface.focused), None)
    details = {"key": key, "gamepad": name.startswith("pad"), **modifiers(held)}
    if state.carried is not None and key in ("escape", "back"):
        state.carried = state.drop_target = state.grabbed = None
        return True
    if layer is None or (focus := layer.node_of(layer.ui.focus)) is None:
        for each in interface.live_layers() if key == "tab" else ():
            if len(stops := stops_in(each.root).nodes):
                give_focus(each, stops[0])
                state.uses_keys = True
                return True
        return False
    state.uses_keys, was_selected = True, getattr(focus.widget, "selected", False)
    if state.carried is not None and key in (*_CONFIRMING, *_CARRYING):
        drop(state)
    elif state.carried is None and layer.bubble(focus, "key", **details):
        if was_selected and not getattr(focus.widget, "selected", False) and focus.parent is not None:
            chosen = (each for each in focus.parent.shown if getattr(each.widget, "selected", False))
            give_focus(layer, next(chosen, focus))  # so it stays on the title of a turned page
    elif key in _CARRYING and focus.widget.drag is not None:
        state.carried = focus.widget
    elif key in _CONFIRMING:
        layer.send(focus, "click")
    elif key in ("escape", "back"):  # in a menu, what they do is the game's to say
        give_focus(layer, focus if layer.ui.modal else None)
        return not layer.ui.modal
    elif key in WAYS:
        give_focus(layer, _beside(focus, *WAYS[key]))
    elif key == "tab" and not details["ctrl"] and len(stops := stops_in(layer.root).nodes):
        place = (stops.index(focus) if focus in stops else 0) + (-1 if details["shift"] else 1)
        give_focus(layer, stops[place % len(stops)])
    else:
        others = (each for each in layer.root.downwards(lambda node: node.viewport is None) if each.shown)
        return any(each.is_enabled and layer.send(each, "shortcut", **details) for each in others)
    if state.carried is not None and (node := layer.node_of(layer.ui.focus)) is not None:
        target = next((each.widget for each in node.upwards() if each.widget.on_drop), None)
        state.drop_target = None if target is state.carried else target
    return True


def _beside(focus: UINode, right: int, down: int) -> UINode:
    """The nearest that way, in the smallest group that has one. Up and down go round at the ends."""
    rows = focus.parent.shown if down and focus.parent and isinstance(focus.parent.widget, Column) else ()
    if 0 <= (slot := (focus.slot or 0) + down) < len(rows) and is_stop(rows[slot]):
        return rows[slot]  # with no search, however long the list
    for scope in focus.upwards():
        nodes, centers = stops_in(scope)
        if len(nodes) < 2 or focus not in nodes:
            continue
        x, y = (centers - centers[nodes.index(focus)]).T
        along = x * right + y * down
        aside = np.abs(x * down + y * right)
        is_level = np.abs(y) < focus.size[1] / 2
        is_ahead = (along >= 1) & (is_level == bool(right))
        if right and not is_ahead.any():  # a taller one may be beside it all the same
            beside = np.flatnonzero(along >= focus.size[0] / 2)
            is_ahead[beside] = np.abs(y[beside]) < [nodes[each].size[1] / 2 for each in beside]
        if down and not is_ahead.any() and scope.parent is None:
            is_ahead = ~is_level
        if is_ahead.any():
            return nodes[np.where(is_ahead, along + aside / 100, np.inf).argmin()]
    return focus
