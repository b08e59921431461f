"""The mouse: hovering, pressing, dragging and the wheel."""

import math
from collections.abc import Callable
from typing import Any

from vitrail.components.ui.root import UIInput
from vitrail.components.ui.widget import Control, Widget, is_same
from vitrail.framework.input.state import Stroke
from vitrail.systems.ui.interface import Interface
from vitrail.systems.ui.keyboard import drop, give_focus, modifiers
from vitrail.systems.ui.layers import UILayer
from vitrail.systems.ui.nodes import UINode
from vitrail.systems.ui.searching import is_stop

_DRAG_DISTANCE, _DOUBLE_CLICK = 6, 0.35  # nominal pixels, and seconds


def _deepest(path: list[UINode], test: Callable[[Widget], object]) -> UINode | None:
    return next((each for each in reversed(path) if test(each.widget) and each.is_enabled), None)


def control_in(path: list[UINode]) -> UINode | None:
    return _deepest(path, lambda widget: isinstance(widget, Control))


def hover(interface: Interface, state: UIInput, point: tuple[float, float]) -> Widget | None:
    """Gives the widget there that has a tooltip. A disabled one may have one too, to say why."""
    path = interface.under(point)[1]
    control, target = control_in(path), _deepest(path, lambda widget: widget.on_drop)
    state.hovered = None if control is None or state.carried is not None else control.widget
    if state.carried is not None and not state.uses_keys:
        state.drop_target = None if target is None or target.widget is state.carried else target.widget
    for each in [path] if path else (path for _, path in interface.paths_at(point)):
        for node in reversed(each):
            if node.widget.tooltip is not None:
                return node.widget
    return None


def move(interface: Interface, state: UIInput, point: tuple[float, float]) -> None:
    """A drag is for the pressed control; or else it picks up what can be carried; or else it scrolls."""
    before, state.mouse = state.mouse, point
    if point == before:
        return
    state.uses_keys = False
    pressed, grabbed = interface.node_of(state.pressed), interface.node_of(state.grabbed)
    if state.carried is not None or (node := pressed or grabbed) is None:
        return
    tree, motion = node.owner, (point[0] - before[0], point[1] - before[1])
    is_first = pressed is not None and (grabbed is None or pressed.depth > grabbed.depth)
    if is_first and tree.send(node, "drag", point, motion=motion):
        return
    if math.dist(point, state.pressed_at) > node.style.px(_DRAG_DISTANCE):
        motion = point[0] - state.pressed_at[0], point[1] - state.pressed_at[1]
        if grabbed is not None:
            state.carried, state.pressed = grabbed.widget, None
        elif node.parent is not None and (taker := tree.bubble(node.parent, "drag", point, motion=motion)):
            state.pressed = taker.widget


def keep_hold(interface: Interface, state: UIInput) -> None:
    """A game may refill a list while the button is down. The hold then passes to the like widget there."""
    for name in ("pressed", "grabbed", "carried"):
        if (held := getattr(state, name)) is not None and interface.node_of(held) is None:
            path = () if state.uses_keys else interface.under(state.pressed_at)[1]
            setattr(state, name, next((each.widget for each in path if _is_like(each, held)), None))
    if state.carried is None:
        state.drop_target = None


def _is_like(node: UINode, held: Widget) -> bool:
    alike = (is_same(getattr(node.widget, name, ""), getattr(held, name, "")) for name in ("text", "drag"))
    return type(node.widget) is type(held) and node.is_enabled and all(alike)


def turn_wheel(interface: Interface, stroke: Stroke) -> bool:
    tree, path = interface.under(stroke.mouse)
    if tree is None or not path:
        return False
    motion = 0, -stroke.notches
    if tree.bubble(path[-1], "wheel", stroke.mouse, motion=motion, **modifiers(stroke.held)):
        return True
    # At the end of a list the camera must not start to zoom.
    return any(each.viewport and getattr(each.widget, "focusable", False) for each in path)


def press(interface: Interface, state: UIInput, stroke: Stroke) -> bool:
    point, (tree, path) = stroke.mouse, interface.under(stroke.mouse)
    if (opener := interface.floats.opener) is not None and tree is not interface.floats.popup:
        opener.owner.send(opener, "blur")
        if isinstance(opener.owner, UILayer) and not opener.owner.ui.modal:
            opener.owner.ui.focus = None
        return True
    if stroke.value != "mouse_left":
        return tree is not None
    control, grabbed = control_in(path), _deepest(path, lambda widget: widget.drag is not None)
    is_again = state.since_press < _DOUBLE_CLICK and math.dist(point, state.pressed_at) < 4
    state.presses, state.since_press, state.pressed_at = state.presses * is_again + 1, 0, point
    state.pressed, state.grabbed = (None if each is None else each.widget for each in (control, grabbed))
    state.carried, state.drop_target, state.uses_keys = None, None, False
    own: Any = control and control.widget
    for layer in interface.focused.copy() if tree is not interface.floats.popup or tree is None else ():
        if layer is not tree and not layer.ui.modal:
            give_focus(layer, None)
    # Outside a menu a clicked button keeps no focus, or the game's keys would work it again.
    if isinstance(tree, UILayer) and not tree.ui.modal:
        give_focus(tree, control if own is not None and own.keeps_focus else None, state.presses)
    elif isinstance(tree, UILayer) and control is not None and is_stop(control):
        give_focus(tree, control, state.presses)
    if isinstance(tree, UILayer):  # scrolling to it would move it from under the mouse
        tree.ui.focus_memory.scrolled_to = tree.ui.focus
    if tree is not None and control is not None:
        tree.send(control, "press", point, count=state.presses, **modifiers(stroke.held))
    return tree is not None


def release(interface: Interface, state: UIInput, stroke: Stroke) -> None:
    point, pressed, opener = stroke.mouse, interface.node_of(state.pressed), interface.floats.opener
    if state.carried is not None and not state.uses_keys:
        hover(interface, state, point)
        drop(state)
    state.pressed = state.grabbed = None
    if pressed is None:
        return
    is_click = control_in(interface.under(point)[1]) is pressed
    pressed.owner.send(pressed, "release", point)
    if is_click:
        pressed.owner.send(pressed, "click", point, count=state.presses)
    if isinstance(layer := (node := opener or pressed).owner, UILayer) and not layer.ui.modal:
        if getattr(node.widget, "keeps_focus", False):
            give_focus(layer, node)
        elif layer.ui.focus is node.widget:
            give_focus(layer, None)
