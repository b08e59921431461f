"""Gives the UI the first look at the player's input. What it uses does not reach the game."""

import re

from vitrail.components.ui import UI, UIInput
from vitrail.components.widgets import Control, Group, Panel, Slider, TextField, Widget
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.world import World
from vitrail.framework.input.keys import KEYBOARD, US_CAPS
from vitrail.framework.input.state import InputState, Stroke
from vitrail.systems.ui import editing
from vitrail.systems.ui.layers import Layer, ui_layers

_WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_CONFIRMING = "enter", "keypad_enter", "space", "confirm"
_PAD = re.compile(r"pad\d_(?:left_stick_)?(left|right|up|down|a|b)")
_FIRST_REPEAT, _REPEAT = 0.4, 0.06  # seconds


def interact(world: World, dt: float) -> None:
    keys, state = world.resources[InputState], resource_or_new(world.resources, UIInput)
    strokes, keys.strokes = keys.strokes, []
    _repeat(world, state, dt)
    keys.end_orphaned_capture()
    for stroke in strokes:
        if keys.catch(stroke):
            continue
        # A callback may have changed anything, so the layers are looked at anew for each stroke.
        if (layers := live_layers(world)) and _handle(world, state, layers, stroke):
            keys.swallow(stroke)
    layers = live_layers(world)
    if keys.swallowed and not any(layer.ui.focus for layer in layers):
        # A way that was held in a menu steers the game once that closes.
        keys.swallowed = {key for key in keys.swallowed if _meaning(key) not in _WAYS}
    under, control = (None, None) if world.input.mouse_captured else under_point(layers, keys.mouse)
    for layer in layers:
        ui = layer.ui
        ui._hovered = control if layer is under else None
        if ui._pressed is not None and "mouse_left" not in keys.held:
            ui._pressed = None
        if keys.mouse != state.mouse and ui._pressed is not None:
            editing.point_at(ui._pressed, keys.mouse[0], layer.style)
    state.mouse = keys.mouse
    if not layers and UIInput in world.resources:  # a callback may have restored a checkpoint without it
        world.resources.remove(UIInput)


def _repeat(world: World, state: UIInput, dt: float) -> None:
    if state.repeating is not None:
        key, wait = state.repeating
        state.repeating = (
            (key, _REPEAT if wait <= dt else wait - dt) if key in world.resources[InputState].held else None
        )
        if state.repeating is not None and wait <= dt:
            _key(live_layers(world), key, backwards=False)


def _handle(world: World, state: UIInput, layers: list[Layer], stroke: Stroke) -> bool:
    """Whether the UI used it."""
    if stroke.kind == "text":
        fields = [layer.ui.focus for layer in layers if isinstance(layer.ui.focus, TextField)]
        for field in fields[:1]:
            editing.insert(field, stroke.value)
        return bool(fields)
    if stroke.value.startswith("wheel"):  # no widget scrolls
        return False
    if stroke.value.startswith("mouse"):
        return not world.input.mouse_captured and _mouse(layers, stroke)
    if stroke.kind == "release":
        return False
    is_used = _key(
        layers,
        stroke.value,
        backwards=not world.resources[InputState].held.isdisjoint(("left_shift", "right_shift")),
    )
    if is_used and _meaning(stroke.value) in (*_WAYS, *editing.EDITING_KEYS):
        state.repeating = stroke.value, _FIRST_REPEAT
    return is_used


def live_layers(world: World) -> list[Layer]:
    """From the top, down to the first modal one."""
    layers = ui_layers(world)[::-1]
    modal = next((number for number, layer in enumerate(layers) if layer.ui.modal), None)
    world.resources[InputState].menu_open = modal is not None
    return layers if modal is None else layers[: modal + 1]


def _is_solid(widget: Widget) -> bool:
    return isinstance(widget, Control | Panel) or (isinstance(widget, Group) and widget.color is not None)


def under_point(layers: list[Layer], point: tuple[float, float]) -> tuple[Layer | None, Control | None]:
    for layer in layers:
        if layer.ui.modal or any(_is_solid(each) and each.rect.holds(point) for each in layer.widgets):
            return layer, next((each for each in layer.controls if each.rect.holds(point)), None)
    return None, None


def _mouse(layers: list[Layer], stroke: Stroke) -> bool:
    under, control = under_point(layers, stroke.mouse)
    for layer in layers if stroke.value == "mouse_left" else ():
        ui, own = layer.ui, control if layer is under else None
        pressed, ui._pressed = ui._pressed, own if stroke.kind == "press" else None
        if stroke.kind == "press":
            # Outside a menu a clicked button keeps no focus, or the game's keys would work it again.
            _focus(ui, own or ui.focus if ui.modal else own if isinstance(own, TextField) else None)
        if (held := ui._pressed or pressed) is not None:
            editing.point_at(held, stroke.mouse[0], layer.style)
        if stroke.kind == "release" and pressed is own is not None and not isinstance(own, TextField):
            editing.activate(own)
    return under is not None and stroke.kind == "press"


def _meaning(key: str) -> str:
    found = _PAD.fullmatch(key)
    return key if found is None else {"a": "confirm", "b": "back"}.get(found[1], found[1])


def _key(layers: list[Layer], key: str, backwards: bool) -> bool:
    meaning = _meaning(key)
    layer = next((each for each in layers if each.ui.focus), None) or next(
        (each for each in layers if each.controls), None
    )
    if layer is None:
        return False
    ui, controls, focus = layer.ui, layer.controls, layer.ui.focus
    if meaning == "tab":
        place = 0 if focus is None else controls.index(focus) + (-1 if backwards else 1)
        _focus(ui, controls[place % len(controls)])
    elif focus is None:
        return False
    elif meaning in ("escape", "back"):  # in a menu, what they do is the game's to say
        _focus(ui, focus if ui.modal else None)
        return not ui.modal
    elif isinstance(focus, TextField) and key in editing.EDITING_KEYS:
        editing.edit(focus, key)
    elif isinstance(focus, Slider) and meaning in ("left", "right"):
        editing.nudge(focus, _WAYS[meaning][0])
    elif meaning in _WAYS:
        _focus(ui, _beside(controls, focus, *_WAYS[meaning]))
    elif meaning in _CONFIRMING and not (isinstance(focus, TextField) and key == "space"):
        editing.activate(focus)
    else:
        return isinstance(focus, TextField) and (key in KEYBOARD or key in US_CAPS)
    return True


def _focus(ui: UI, control: Control | None) -> None:
    if isinstance(control, TextField) and control is not ui.focus:
        control._caret = len(control.text)
    ui.focus = control


def _beside(controls: list[Control], focus: Control, right: int, down: int) -> Control:
    """The nearest that way. Up and down go round from one end to the other."""

    def cost(other: Control) -> tuple[bool, float]:
        x, y = (theirs - ours for theirs, ours in zip(other.rect.center, focus.rect.center, strict=True))
        along, aside = x * right + y * down, abs(x * down + y * right)
        return along < 1, along + aside / 100

    def is_level(other: Control) -> bool:
        return abs(other.rect.center[1] - focus.rect.center[1]) < focus.rect.height / 2

    return min(
        (
            each
            for each in controls
            if (is_level(each) and not cost(each)[0] if right else not is_level(each))
        ),
        key=cost,
        default=focus,
    )
