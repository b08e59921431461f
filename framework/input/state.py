"""What the player is doing, as a game sees it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.flow.states import States
from vitrail.framework.input.capture import KeyCapture
from vitrail.framework.input.keys import MAX_PADS, MEANINGS, MOUSE_MOVES, US_CAPS, WAYS, meaning
from vitrail.framework.input.layout import Layout
from vitrail.framework.input.window_state import WindowState

Keys: TypeAlias = str | Iterable[str]
Side: TypeAlias = Literal["left", "right"]

# A stick or trigger goes down at the first and comes up at the second, so that it cannot flutter.
_DOWN, _UP = 0.5, 0.4
_PIXELS_A_UNIT = 10

# One thing that happened, such as ("key", "space", 1.0). Every change passes as one, so all can be recorded.
# A key that types goes by its physical name, there and in all that Input keeps, so that a layout can
# change while it is held.
Signal: TypeAlias = tuple[Any, ...]
Listener: TypeAlias = Callable[[Signal], bool]  # it sees a signal first, and says whether it took it


@dataclass(slots=True)
class _Changes:
    pressed: dict[str, None] = field(default_factory=dict)  # an ordered set
    released: set[str] = field(default_factory=set)
    motion: tuple[float, float] = (0.0, 0.0)
    scroll: float = 0.0
    typed: str = ""


class Stroke(NamedTuple):
    """One thing that the player did, for the UI, which has the first say."""

    kind: Literal["press", "release", "text"]
    value: str
    mouse: tuple[float, float]


class Input(checks.Strict):
    """Keys are strings such as "w", "mouse_left" and "pad_a". Wherever one is asked about, an action may be.

    Each stage sees each change once. The window calls `press`, `release`, `move_mouse`, `scroll`,
    `type_text`, `move_stick` and the like, and a test may call them just the same.
    """

    __slots__ = (
        "_actions",
        "_axes",
        "_capture",
        "_captured",
        "_dead_zone",
        "_held",
        "_layout",
        "_listeners",
        "_menu_open",
        "_mouse",
        "_pads",
        "_seen",
        "_states",
        "_strengths",
        "_strokes",
        "_swallowed",
        "_unseen",
        "_window",
    )

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._swallowed: set[str] = set()  # held, but taken by the UI
        self._strengths: dict[str, float] = {}
        self._strokes: list[Stroke] = []
        self._actions: dict[str, tuple[str, ...]] = {}
        self._axes: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._capture: KeyCapture | None = None
        self._states: States | None = None  # the App gives it, for a capture to end with its state
        self._layout, self._window = Layout({}), WindowState()
        self._pads: set[int] = set()
        self._mouse, self._dead_zone = (0.0, 0.0), 0.2
        self._captured = self._menu_open = False
        self._unseen = {stage: _Changes() for stage in ("fixed", "update", "late")}
        self._seen = _Changes()
        self._listeners: Sequence[Listener] = ()

    def held(self, key: str) -> bool:
        return any(each in self._held and each not in self._swallowed for each in self._real(key))

    def just_pressed(self, key: str) -> bool:
        """Whether the key went down since this stage last ran."""
        return not self._seen.pressed.keys().isdisjoint(self._real(key))

    def just_released(self, key: str) -> bool:
        return not self._seen.released.isdisjoint(self._real(key))

    def axis(self, name: str) -> float:
        """From −1 to 1. Only the mouse can go beyond: ten pixels since this stage last ran count as 1."""
        if not isinstance(name, str) or name not in self._axes:
            raise ArgumentError(
                f"There is no axis called {name!r}; bind_axis() makes one. {suggest(name, self._axes)}"
            )
        less, more = (
            max((self._strength(key) for each in side for key in self._real(each)), default=0.0)
            for side in self._axes[name]
        )
        return max(more, 0.0) - max(less, 0.0)

    def label(self, key: str) -> str:
        """The text on the cap of a key, or of an action's first key, in the player's layout."""
        self._real(key)
        names = self._actions.get(key, (key,))[:1]
        return "".join(self._layout.label(MEANINGS[n][0] if n.startswith("physical") else n) for n in names)

    def bind(self, action: str, *keys: Keys) -> None:
        """Make an action, or give one new keys."""
        if checks.instance("An action's name", action, str) in MEANINGS:
            raise ArgumentError(f"{action!r} is a key, so it cannot name an action. Try {f'go_{action}'!r}.")
        self._actions[action] = tuple(key for each in keys for key in _checked(each))

    @checks.keywords
    def bind_axis(self, name: str, negative: Keys = (), positive: Keys = ()) -> None:
        """Make an axis, or give one new keys. Each side is a key or an action, or several."""
        sides = _checked(negative, tuple(self._actions)), _checked(positive, tuple(self._actions))
        self._axes[checks.instance("An axis's name", name, str)] = sides

    @property
    def actions(self) -> dict[str, tuple[str, ...]]:
        """A copy of each action's keys."""
        return dict(self._actions)

    @property
    def axes(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        """A copy of each axis's negative and positive keys."""
        return dict(self._axes)

    @property
    def pressed_keys(self) -> tuple[str, ...]:
        """All that went down since this stage last ran, in order."""
        return tuple(map(self._layout.name, self._seen.pressed))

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
        cancel = _checked(cancel, tuple(self._actions))
        if on_cancel is not None:
            checks.function("on_cancel", on_cancel)
            if not cancel:
                raise ArgumentError('on_cancel needs a key that cancels, such as cancel="escape".')
        if then is None:
            self._capture = None
        else:
            self._capture = KeyCapture(checks.function("What gets the key", then, "key"), cancel, on_cancel)
            self._end_orphaned_capture()

    @property
    def typed(self) -> str:
        """The text typed since this stage last ran."""
        return self._seen.typed

    @property
    def mouse_position(self) -> tuple[float, float]:
        """In the screen's pixels, from the top left."""
        return self._mouse

    @property
    def mouse_delta(self) -> tuple[float, float]:
        """Pixels moved right and down since this stage last ran."""
        return self._seen.motion

    @property
    def scroll_delta(self) -> float:
        """Notches that the wheel turned away from the player since this stage last ran."""
        return self._seen.scroll

    @property
    def mouse_captured(self) -> bool:
        """Set it to hide the pointer and keep it in the window. A modal UI frees it while that shows."""
        return self._captured and not self._menu_open

    @mouse_captured.setter
    def mouse_captured(self, value: bool) -> None:
        self._captured = checks.flag("mouse_captured", value)

    @property
    def gamepads(self) -> tuple[int, ...]:
        """The numbers, from 1, of those that are plugged in."""
        return tuple(sorted(self._pads))

    @property
    def dead_zone(self) -> float:
        """How far from its centre a stick still counts as at rest."""
        return self._dead_zone

    @dead_zone.setter
    def dead_zone(self, value: float) -> None:
        self._dead_zone = checks.number("dead_zone", value, 0, 0.9)

    def press(self, key: str, strength: float = 1.0) -> None:
        """Press a key, or an action's first key. A trigger may be pressed part of the way."""
        for each in self._real(key)[:1]:
            self._send("key", each, checks.number("strength", strength, 0, 1))

    def release(self, key: str) -> None:
        for each in self._real(key):
            self._send("key", each, 0.0)

    def move_mouse(self, position: Sequence[float]) -> None:
        self._send("mouse", *checks.numbers("The mouse position", position, 2))

    def scroll(self, notches: float) -> None:
        if notches := checks.number("notches", notches):
            self._send("scroll", notches)

    def type_text(self, text: str) -> None:
        self._send("text", "".join(filter(str.isprintable, checks.instance("The text", text, str))))

    @checks.keywords
    def move_stick(self, side: Side, position: tuple[float, float], pad: int = 1) -> None:
        """Right and up, each from −1 to 1, before the dead zone."""
        x, y = checks.numbers("The stick's position", position, 2)
        stick = f"pad{checks.integer('pad', pad, 1, MAX_PADS)}_{checks.option('side', side, Side)}_stick"
        length = math.hypot(x, y)
        gain = max(min(length, 1) - self._dead_zone, 0) / (1 - self._dead_zone) / (length or 1)
        for way, part in zip(WAYS, (-x, x, -y, y), strict=True):
            self._send("key", f"{stick}_{way}", max(part * gain, 0.0))

    def connect_gamepad(self) -> int | None:
        """Gives the lowest free number, or None if all four are taken."""
        number = next((each + 1 for each in range(MAX_PADS) if each + 1 not in self._pads), None)
        if number is not None:
            self._send("plug", number)
        return number

    def disconnect_gamepad(self, pad: int) -> None:
        self._send("unplug", checks.integer("pad", pad, 1, MAX_PADS))
        for key in [each for each in self._strengths if each.startswith(f"pad{pad}_")]:
            self._send("key", key, 0.0)

    def lose_focus(self) -> None:
        """Release everything, since the real releases will go to another window."""
        self._window.focused = False
        for key in list(self._strengths):
            self._send("key", key, 0.0)

    def set_layout(self, caps: Mapping[str, str]) -> None:
        """Say what physical keys type, as in `{"physical_w": "z"}`. The others are as on a US keyboard."""
        for place, cap in checks.instance("The layout", caps, Mapping).items():
            checks.instance(f"What {checks.option('A physical key', place, US_CAPS)} types", cap, str)
        self._send("layout", Layout({place: cap.lower() for place, cap in caps.items()}).caps)

    def _send(self, *signal: Any) -> None:
        if not any(listener(signal) for listener in self._listeners):
            self._receive(signal)

    def _receive(self, signal: Signal) -> None:
        match signal:
            case "key", key, strength:
                self._set(self._layout.place(key), strength)
            case "mouse", x, y:
                self._nudge(x - self._mouse[0], y - self._mouse[1])
                self._mouse = x, y
            case "enter", x, y:  # the pointer came into the window here, which is not a movement
                self._mouse = x, y
            case "nudge", right, down:  # while it is captured
                self._nudge(right, down)
            case "scroll", notches:
                for changes in self._unseen.values():
                    changes.scroll += notches
                for strength in (1, 0):
                    self._set("wheel_up" if notches > 0 else "wheel_down", strength)
            case "text", text:
                self._strokes.append(Stroke("text", text, self._mouse))
                for changes in self._unseen.values():
                    changes.typed += text
            case "plug", pad:
                self._pads.add(pad)
            case "unplug", pad:
                self._pads.discard(pad)
            case "layout", caps:
                self._layout = Layout(caps)
            case ("close",):
                self._window.close_requested = True

    def _real(self, name: str) -> tuple[str, ...]:
        if isinstance(name, str) and name in self._actions:
            return tuple(each for key in self._actions[name] for each in self._real(key))
        if isinstance(name, str) and name in MEANINGS:
            return tuple(map(self._layout.place, MEANINGS[name]))
        if isinstance(name, str) and name in self._axes:
            raise ArgumentError(f"{name!r} is an axis. Read it with axis(), and move it by one of its keys.")
        return meaning(name, tuple(self._actions))

    def _strength(self, key: str) -> float:
        if key in MOUSE_MOVES:
            x, y = self._seen.motion
            return (-x, x, y, -y)[MOUSE_MOVES.index(key)] / _PIXELS_A_UNIT
        if key.startswith("wheel"):
            return float(self.just_pressed(key))
        return 0.0 if key in self._swallowed else self._strengths.get(key, 0.0)

    def _set(self, key: str, strength: float) -> None:
        self._strengths[key] = strength
        if not strength:
            del self._strengths[key]
        if strength >= _DOWN and key not in self._held:
            self._held.add(key)
            self._strokes.append(Stroke("press", key, self._mouse))
            for changes in self._unseen.values():
                changes.pressed[key] = None
        elif strength < _UP and key in self._held:
            self._held.remove(key)
            self._strokes.append(Stroke("release", key, self._mouse))
            for changes in () if key in self._swallowed else self._unseen.values():
                changes.released.add(key)
            self._swallowed.discard(key)

    def _nudge(self, right: float, down: float) -> None:
        for changes in self._unseen.values():
            changes.motion = changes.motion[0] + right, changes.motion[1] + down

    def _swallow(self, stroke: Stroke) -> None:
        """Keep a press, and all that follows from it, from the game."""
        for changes in self._unseen.values():
            if stroke.kind == "text":
                changes.typed = ""
            elif stroke.value.startswith("wheel"):  # which `capture_key` can take
                changes.scroll = 0.0
            changes.pressed.pop(stroke.value, None)
            changes.released.discard(stroke.value)
        if stroke.kind == "press" and stroke.value in self._held:
            self._swallowed.add(stroke.value)

    def _end_orphaned_capture(self) -> None:
        if self._capture is not None and self._states is not None and self._capture.is_over(self._states):
            self._capture = None

    def _catch(self, stroke: Stroke) -> bool:
        """Whether `capture_key` was waiting for it."""
        if stroke.kind != "press" or self._capture is None:
            return False
        capture, self._capture = self._capture, None
        self._swallow(stroke)
        if not any(stroke.value in self._real(key) for key in capture.cancel):
            capture.then(self._layout.name(stroke.value))
        elif capture.on_cancel is not None:
            capture.on_cancel()
        return True

    def _begin_stage(self, stage: str) -> None:
        self._seen, self._unseen[stage] = self._unseen[stage], _Changes()


def _checked(keys: Keys, actions: tuple[str, ...] = ()) -> tuple[str, ...]:
    listed = (keys,) if isinstance(keys, str) else tuple(checks.instance("The keys", keys, Iterable))
    for key in listed:
        if key not in actions:
            meaning(key, actions)
    return listed
