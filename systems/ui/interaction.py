"""Gives the UI the first look at the player's input. What it uses does not reach the game."""

from vitrail.components.ui.root import UIInput
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.world import World
from vitrail.framework.input.state import InputState, Stroke
from vitrail.systems.ui import keyboard, pointer
from vitrail.systems.ui.interface import Interface, current_interface

_FIRST_REPEAT, _REPEAT = 0.4, 0.06  # seconds


def interact(world: World, dt: float) -> None:
    keys, state = world.resources[InputState], resource_or_new(world.resources, UIInput)
    strokes, keys.strokes = keys.strokes, []
    state.since_press += dt
    _repeat(world, state, dt)
    keys.end_orphaned_capture()
    for stroke in strokes:
        if not keys.catch(stroke) and _handle(world, state, stroke):
            keys.swallow(stroke)
    interface = live_interface(world)
    if keys.swallowed and not interface.focused:
        # A way that was held in a menu steers the game once that closes.
        keys.swallowed = {key for key in keys.swallowed if keyboard.meaning(key) not in keyboard.WAYS}
    if "mouse_left" not in keys.held:
        state.pressed = state.grabbed = None
    pointer.keep_hold(interface, state)
    _point(world, interface, state, dt)
    if not interface.layers and UIInput in world.resources:  # a callback may have restored one without it
        world.resources.remove(UIInput)


def live_interface(world: World) -> Interface:
    interface = current_interface(world)
    world.resources[InputState].menu_open = interface.modal is not None
    return interface


def _point(world: World, interface: Interface, state: UIInput, dt: float) -> None:
    keys = world.resources[InputState]
    pointer.move(interface, state, keys.mouse)
    if (looked_at := (interface.version, keys.mouse, world.input.mouse_captured)) != interface.looked_at[0]:
        state.hovered = None
        interface.looked_at = looked_at, None if looked_at[2] else pointer.hover(interface, state, keys.mouse)
        keys.is_over_ui = not looked_at[2] and interface.under(keys.mouse)[0] is not None
    keys.is_over_ui &= bool(interface.layers)
    resting = interface.looked_at[1] if state.pressed is None else None
    if state.uses_keys and interface.focused:
        state.hovered, resting = None, interface.focused[0].ui.focus
    state.resting, state.rested = resting, state.rested + dt if resting is state.resting is not None else 0.0


def _repeat(world: World, state: UIInput, dt: float) -> None:
    if state.repeating is not None:
        (key, wait), keys = state.repeating, world.resources[InputState]
        state.repeating = (key, _REPEAT if wait <= dt else wait - dt) if key in keys.held else None
        if state.repeating is not None and wait <= dt:
            keyboard.press_key(live_interface(world), state, key, keys.held)


def _handle(world: World, state: UIInput, stroke: Stroke) -> bool:
    """Whether the UI used it. A callback may have changed anything, so it looks anew for each stroke."""
    if stroke.kind == "release" and stroke.value != "mouse_left":
        return False
    interface = live_interface(world)
    if stroke.kind == "text":
        return keyboard.type_text(interface, stroke.value)
    if not stroke.value.startswith(("mouse", "wheel")):
        name = world.resources[InputState].layout.name(stroke.value)
        if (is_used := keyboard.press_key(interface, state, name, stroke.held)) and keyboard.repeats(name):
            state.repeating = stroke.value, _FIRST_REPEAT
        return is_used
    if world.input.mouse_captured:
        return False
    pointer.keep_hold(interface, state)
    pointer.move(interface, state, stroke.mouse)
    if stroke.value.startswith("wheel"):
        return pointer.turn_wheel(interface, stroke)
    if stroke.kind == "press":
        return pointer.press(interface, state, stroke)
    pointer.release(interface, state, stroke)
    return False
