"""What a player does, as whole gestures, which can be left out or moved one at a time."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vitrail.components.environment import Screen
from vitrail.components.ui.root import UI
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.input.keys import MOUSE_BUTTONS, MOUSE_MOVES
from vitrail.framework.input.state import InputState, Signal

_TEXTS = "a", "Hello", "-1", "0.5", " ", "名前", "x" * 300
_MENU_KEYS = "up", "down", "left", "right", "enter", "escape"


class Gesture(NamedTuple):
    start: int  # how many frames come before it
    frames: int  # for which it is held
    down: tuple[Signal, ...]
    up: tuple[Signal, ...]
    words: str
    is_press: bool = False

    def add_to(self, signals: defaultdict[int, list[Signal]]) -> None:
        signals[self.start] += self.down
        signals[self.start + self.frames] += self.up


def _instant(frame: int, signal: Signal, words: str, is_press: bool = False) -> Gesture:
    """One that holds nothing down."""
    return Gesture(frame, 0, (signal,), (), words, is_press)


class InputScript(NamedTuple):
    gestures: tuple[Gesture, ...]  # by their starts
    frames: int

    def signals(self) -> defaultdict[int, list[Signal]]:
        """Before each frame."""
        found = defaultdict[int, list[Signal]](list)
        for each in self.gestures:
            each.add_to(found)
        return found


class Player:
    """It has one pace and only some of the keys. Many such find more than one that uses all evenly."""

    def __init__(
        self,
        rng: random.Random,
        keys: Sequence[str] | None,
        script: InputScript,
        tried: Counter[tuple[str, ...]],
    ) -> None:
        """`tried` counts the runs of three keys that any player has pressed."""
        self._tried, self._last = tried, ("", "")
        self._rng, self._given, self._next = rng, keys, script.frames
        self._share, self._taste = rng.choice((0.3, 0.6, 1, 1)), rng.random()
        self._gap, self._hold = rng.choice(((3, 1), (3, 1), (6, 4), (10, 25), (25, 90)))
        self._busy = {each.down[-1][1]: each.start + each.frames for each in script.gestures[-64:] if each.up}
        self._likes: dict[str, bool] = {}

    def gesture(self, world: World, frame: int) -> Gesture | None:
        if frame < self._next:
            return None
        rng, state = self._rng, world.resources[InputState]
        self._next = frame + 1 + int(rng.expovariate(1 / self._gap))
        controls, is_menu = _controls(world)
        if controls and rng.random() < (0.6 if is_menu or not self._keys(state) else 0.25 * self._taste):
            point, words, takes_text = rng.choice(controls)
            if takes_text and rng.random() < 0.5:
                return _instant(frame, ("text", text := rng.choice(_TEXTS)), f"type {text[:20]!r}")
            return self._press(frame, "mouse_left", 1, (("mouse", *point),), f"click {words}", False)
        keys = _MENU_KEYS if is_menu and self._given is None and rng.random() < 0.5 else self._keys(state)
        turns = self._given is None and state.captured and not is_menu and rng.random() < 0.4
        if not (keys or turns):
            return None
        liked = [each for each in keys if self._likes.setdefault(each, rng.random() < self._share)]
        name = MOUSE_MOVES[0] if turns else self._least_tried(liked or keys)
        if name in MOUSE_MOVES:
            right, down = round(rng.gauss(0, 200)), round(rng.gauss(0, 50))
            return _instant(frame, ("nudge", right, down), "move the mouse")
        if name.startswith("wheel"):
            return _instant(frame, ("scroll", 1 if name == "wheel_up" else -1), f"turn the {name}", True)
        key, (width, height) = state.real(name)[0], world.resources[Screen].size
        is_aimed = key in MOUSE_BUTTONS and not state.captured
        aim = (("mouse", rng.randrange(width), rng.randrange(height)),) if is_aimed else ()
        frames = 1 + int(rng.expovariate(1 / self._hold)) * (self._hold > 1)
        return self._press(frame, key, frames, aim, f"press {name!r}", True)

    def _least_tried(self, keys: Sequence[str]) -> str:
        name = min(keys, key=lambda each: self._tried[*self._last, each] + 1.5 * self._rng.random())
        self._tried[*self._last, name] += 1
        self._last = self._last[1], name
        return name

    def _press(
        self, frame: int, key: str, frames: int, before: tuple[Signal, ...], words: str, is_press: bool
    ) -> Gesture | None:
        if self._busy.get(key, -1) >= frame:
            return None
        self._busy[key] = frame + frames
        strength = self._rng.choice((0.3, 0.7, 1.0, 1.0)) if _is_analogue(key) else 1.0
        down, up = ("key", key, strength), ("key", key, 0.0)
        return Gesture(frame, frames, (*before, down), (up,), words, is_press)

    def _keys(self, state: InputState) -> Sequence[str]:
        """By default, each action, and every other key that the game has asked about."""
        if self._given is not None:
            return self._given
        bound = {key for keys in state.actions.values() for key in keys}
        sides = {key for axis in state.axes.values() for side in axis for key in side}
        actions = {name for name, keys in state.actions.items() if keys}
        return sorted(actions | set(filter(_is_analogue, bound)) | (state.asked | sides) - bound)


def _is_analogue(key: str) -> bool:
    return "_stick_" in key or key.endswith("trigger")


def _controls(world: World) -> tuple[list[tuple[tuple[float, float], str, bool]], bool]:
    """A point on each that shows, its words, and whether it takes text; and whether they are a menu."""
    if UI not in world.resources[Storage].database.classes:
        return [], False
    from vitrail.systems.ui.interaction import live_interface
    from vitrail.systems.ui.searching import stops_in, words_on

    interface, found = live_interface(world), []
    for tree in [interface.floats.popup] if interface.floats.popup else interface.live_layers():
        for node in stops_in(tree.root).nodes[:200]:
            widget, (x, y) = node.widget, node.rect.center
            if interface.screen.holds((x, y)) and not world.input.mouse_captured:
                words = repr(text[:40]) if (text := words_on(widget)) else f"a {type(widget).__name__}"
                found.append(((x, y), words, hasattr(widget, "max_length")))
    return found, interface.modal is not None
