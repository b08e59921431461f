"""What the player is doing, as a game sees it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.input.keys import MAX_PADS, MEANINGS, US_CAPS, WAYS, meaning
from vitrail.framework.input.layout import KeyboardLayout
from vitrail.framework.input.state import InputState, KeyCapture
from vitrail.framework.reflection.registry import Transient

Keys: TypeAlias = str | Iterable[str]
Side: TypeAlias = Literal["left", "right"]

# `str.isprintable` would also drop joiners and wide spaces, which Persian and Japanese need.
_UNTYPABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Input(checks.Strict, Transient):
    """Keys are strings such as "w", "mouse_left" and "pad_a". Wherever one is asked about, an action may be.

    Each stage sees each change once. The window calls `press`, `release`, `move_mouse`, `scroll`,
    `type_text`, `move_stick` and the like, and a test may call them just the same.
    """

    __slots__ = ("_state",)

    def __init__(self, state: InputState) -> None:
        self._state = state

    def held(self, key: str) -> bool:
        state = self._state
        return any(each in state.held and each not in state.swallowed for each in state.real(key))

    def just_pressed(self, key: str) -> bool:
        """Whether the key went down since this stage last ran."""
        return not self._state.seen.pressed.keys().isdisjoint(self._state.real(key))

    def just_released(self, key: str) -> bool:
        return not self._state.seen.released.isdisjoint(self._state.real(key))

    def axis(self, name: str) -> float:
        """From −1 to 1. Only the mouse can go beyond: ten pixels since this stage last ran count as 1."""
        if not isinstance(name, str) or name not in self._state.axes:
            raise ArgumentError(
                f"There is no axis called {name!r}; bind_axis() makes one. {suggest(name, self._state.axes)}"
            )
        less, more = (
            max((self._state.strength(key) for each in side for key in self._state.real(each)), default=0.0)
            for side in self._state.axes[name]
        )
        return max(more, 0.0) - max(less, 0.0)

    def label(self, key: str) -> str:
        """The text on the cap of a key, or of an action's first key, in the player's layout."""
        self._state.real(key)  # which refuses an unknown one
        for name in self._state.actions.get(key, (key,)):
            return self._state.layout.label(MEANINGS[name][0] if name.startswith("physical") else name)
        return ""

    def bind(self, action: str, *keys: Keys) -> None:
        """Make an action, or give one new keys."""
        if checks.instance("An action's name", action, str) in MEANINGS:
            raise ArgumentError(f"{action!r} is a key, so it cannot name an action. Try {f'go_{action}'!r}.")
        self._state.actions[action] = tuple(key for each in keys for key in _checked(each))

    @checks.keywords
    def bind_axis(self, name: str, negative: Keys = (), positive: Keys = ()) -> None:
        """Make an axis, or give one new keys. Each side is a key or an action, or several."""
        sides = _checked(negative, tuple(self._state.actions)), _checked(positive, tuple(self._state.actions))
        self._state.axes[checks.instance("An axis's name", name, str)] = sides

    @property
    def actions(self) -> dict[str, tuple[str, ...]]:
        """A copy of each action's keys."""
        return dict(self._state.actions)

    @property
    def axes(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        """A copy of each axis's negative and positive keys."""
        return dict(self._state.axes)

    @property
    def pressed_keys(self) -> tuple[str, ...]:
        """All that went down since this stage last ran, in order."""
        return tuple(map(self._state.layout.name, self._state.seen.pressed))

    @checks.keywords
    def capture_key(
        self,
        then: Callable[[str], object] | None,
        cancel: Keys = (),
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        """Give the next key or button to a function, and not to the UI or the game.

        A key or action in `cancel` ends the wait, and calls `on_cancel` instead. It also ends, with no
        call, when its state is left, or on `capture_key(None)`.
        """
        cancel = _checked(cancel, tuple(self._state.actions))
        if on_cancel is not None:
            checks.function("on_cancel", on_cancel)
            if not cancel:
                raise ArgumentError('on_cancel needs a key that cancels, such as cancel="escape".')
        if then is None:
            self._state.capture = None
        else:
            checks.function("What gets the key", then, "key")
            self._state.capture = KeyCapture(then, cancel, on_cancel)
            self._state.end_orphaned_capture()

    @property
    def typed(self) -> str:
        """The text typed since this stage last ran."""
        return self._state.seen.typed

    @property
    def mouse_position(self) -> tuple[float, float]:
        """In the screen's pixels, from the top left."""
        return self._state.mouse

    @property
    def mouse_delta(self) -> tuple[float, float]:
        """Pixels moved right and down since this stage last ran."""
        return self._state.seen.motion

    @property
    def scroll_delta(self) -> float:
        """Notches that the wheel turned away from the player since this stage last ran."""
        return self._state.seen.scroll

    @property
    def mouse_captured(self) -> bool:
        """Set it to hide the pointer and keep it in the window. A modal UI frees it while that shows."""
        return self._state.captured and not self._state.menu_open

    @mouse_captured.setter
    def mouse_captured(self, value: bool) -> None:
        self._state.captured = checks.flag("mouse_captured", value)

    @property
    def mouse_over_ui(self) -> bool:
        """Whether a click would go to the UI, and not to the game."""
        return self._state.is_over_ui

    @property
    def gamepads(self) -> tuple[int, ...]:
        """The numbers, from 1, of those that are plugged in."""
        return tuple(sorted(self._state.pads))

    @property
    def dead_zone(self) -> float:
        """How far from its centre a stick still counts as at rest."""
        return self._state.dead_zone

    @dead_zone.setter
    def dead_zone(self, value: float) -> None:
        self._state.dead_zone = checks.number("dead_zone", value, 0, 0.9)

    def press(self, key: str, strength: float = 1.0) -> None:
        """Press a key, or an action's first key. A trigger may be pressed part of the way."""
        for each in self._state.real(key)[:1]:
            self._state.send("key", each, checks.number("strength", strength, 0, 1))

    def release(self, key: str) -> None:
        for each in self._state.real(key):
            self._state.send("key", each, 0.0)

    def move_mouse(self, position: Sequence[float]) -> None:
        self._state.send("mouse", *checks.numbers("The mouse position", position, 2))

    def scroll(self, notches: float) -> None:
        if notches := checks.number("notches", notches):
            self._state.send("scroll", notches)

    def type_text(self, text: str) -> None:
        self._state.send("text", _UNTYPABLE.sub("", checks.instance("The text", text, str)))

    @checks.keywords
    def move_stick(self, side: Side, position: tuple[float, float], pad: int = 1) -> None:
        """Right and up, each from −1 to 1, before the dead zone."""
        x, y = checks.numbers("The stick's position", position, 2)
        stick = f"pad{checks.integer('pad', pad, 1, MAX_PADS)}_{checks.option('side', side, Side)}_stick"
        length = math.hypot(x, y)
        gain = max(min(length, 1) - self._state.dead_zone, 0) / (1 - self._state.dead_zone) / (length or 1)
        for way, part in zip(WAYS, (-x, x, -y, y), strict=True):
            self._state.send("key", f"{stick}_{way}", max(part * gain, 0.0))

    def connect_gamepad(self) -> int | None:
        """Gives the lowest free number, or None if all four are taken."""
        number = next((each + 1 for each in range(MAX_PADS) if each + 1 not in self._state.pads), None)
        if number is not None:
            self._state.send("plug", number)
        return number

    def disconnect_gamepad(self, pad: int) -> None:
        self._state.send("unplug", checks.integer("pad", pad, 1, MAX_PADS))
        for key in [each for each in self._state.strengths if each.startswith(f"pad{pad}_")]:
            self._state.send("key", key, 0.0)

    def lose_focus(self) -> None:
        """Release everything, since the real releases will go to another window."""
        self._state.lose_focus()

    def set_layout(self, caps: Mapping[str, str]) -> None:
        """Say what physical keys type, as in `{"physical_w": "z"}`. The others are as on a US keyboard."""
        for place, cap in checks.instance("The layout", caps, Mapping).items():
            checks.instance(f"What {checks.option('A physical key', place, US_CAPS)} types", cap, str)
        self._state.send("layout", KeyboardLayout({place: cap.lower() for place, cap in caps.items()}).caps)


def _checked(keys: Keys, actions: tuple[str, ...] = ()) -> tuple[str, ...]:
    listed = (keys,) if isinstance(keys, str) else tuple(checks.instance("The keys", keys, Iterable))
    for key in listed:
        if key not in actions:
            meaning(key, actions)
    return listed
