"""What is behind `world.input`. The window, the UI and the tools all reach it as a resource."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from vitrail.framework.ecs.time import Clock
from vitrail.framework.errors import ArgumentError
from vitrail.framework.flow.states import EnteredState, StateStack
from vitrail.framework.input.keys import MEANINGS, MOUSE_MOVES, meaning
from vitrail.framework.input.layout import KeyboardLayout
from vitrail.framework.input.window_state import WindowState
from vitrail.framework.reflection.registry import register_type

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
    held: frozenset[str] = frozenset()  # at that moment, since a modifier may be up again by the next frame
    notches: float = 0.0


@dataclass
class KeyCapture:
    """A wait for the player's next key. It belongs to the state that began it, and ends when that is left."""

    then: Callable[[str], object]
    cancel: tuple[str, ...]
    on_cancel: Callable[[], object] | None
    owner: EnteredState | None = None
    has_owner: bool = False


@register_type(role="runtime")
class InputState:
    def __init__(self, clock: Clock, states: StateStack, stages: Sequence[str]) -> None:
        self.clock, self.states, self.window = clock, states, WindowState()
        self.listeners: Sequence[Listener] = ()
        self.capture: KeyCapture | None = None
        self.captured = self.menu_open = self.is_over_ui = False
        self.held: set[str] = set()
        self.swallowed: set[str] = set()  # held, but taken by the UI
        self.strengths: dict[str, float] = {}
        self.strokes: list[Stroke] = []
        self.actions: dict[str, tuple[str, ...]] = {}
        self.axes: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self.pads: set[int] = set()
        self.asked: set[str] = set()  # every key that has been named, which the explorer then tries
        self.layout, self.mouse, self.dead_zone = KeyboardLayout({}), (0.0, 0.0), 0.2
        self.seen, self.unseen = _Changes(), {stage: _Changes() for stage in stages}

    def __getstate__(self) -> Any:
        """For checkpoints. The player's side is pickled, so that it comes back only if it should."""
        apart = "clock", "states", "window", "listeners", "asked", "capture", "captured", "menu_open"
        players = {name: value for name, value in vars(self).items() if name not in apart}
        return self.capture, self.captured, self.menu_open, pickle.dumps(players)

    def __setstate__(self, state: Any) -> None:
        """A player's hands do not go back, live or recorded, and nor must the key that asked to restore."""
        self.capture, self.captured, self.menu_open, _ = state
        if not (self.window.is_real or self.window.is_on_record or self.clock.is_in_frame):
            self.put_hands_back(state)

    def put_hands_back(self, state: Any) -> None:
        vars(self).update(pickle.loads(state[-1]))

    def send(self, *signal: Any) -> None:
        if not any(listener(signal) for listener in self.listeners):
            self.receive(signal)

    def receive(self, signal: Signal) -> None:
        match signal:
            case "key", key, strength:
                self._set(self.layout.place(key), strength)
            case "mouse", x, y:
                self._nudge(x - self.mouse[0], y - self.mouse[1])
                self.mouse = x, y
            case "enter", x, y:  # the pointer came into the window here, which is not a movement
                self.mouse = x, y
            case "nudge", right, down:  # while it is captured
                self._nudge(right, down)
            case "scroll", notches:
                for changes in self.unseen.values():
                    changes.scroll += notches
                for strength in (1, 0):
                    self._set("wheel_up" if notches > 0 else "wheel_down", strength, notches)
            case "text", text:
                self.strokes.append(Stroke("text", text, self.mouse))
                for changes in self.unseen.values():
                    changes.typed += text
            case "plug", pad:
                self.pads.add(pad)
            case "unplug", pad:
                self.pads.discard(pad)
            case "layout", caps:
                self.layout = KeyboardLayout(caps)
            case ("close",):
                self.window.close_requested = True

    def lose_focus(self) -> None:
        self.window.focused = False
        for key in list(self.strengths):
            self.send("key", key, 0.0)

    def real(self, name: str) -> tuple[str, ...]:
        if isinstance(name, str) and name in self.actions:
            return tuple(each for key in self.actions[name] for each in self.real(key))
        if isinstance(name, str) and name in MEANINGS:
            self.asked.add(name)
            return tuple(map(self.layout.place, MEANINGS[name]))
        if isinstance(name, str) and name in self.axes:
            raise ArgumentError(f"{name!r} is an axis. Read it with axis(), and move it by one of its keys.")
        return meaning(name, tuple(self.actions))

    def strength(self, key: str) -> float:
        if key in MOUSE_MOVES:
            x, y = self.seen.motion
            return (-x, x, y, -y)[MOUSE_MOVES.index(key)] / _PIXELS_A_UNIT
        if key.startswith("wheel"):
            return float(key in self.seen.pressed)
        return 0.0 if key in self.swallowed else self.strengths.get(key, 0.0)

    def _set(self, key: str, strength: float, notches: float = 0.0) -> None:
        self.strengths[key] = strength
        if not strength:
            del self.strengths[key]
        if strength >= _DOWN and key not in self.held:
            self.held.add(key)
            self.strokes.append(Stroke("press", key, self.mouse, frozenset(self.held), notches))
            for changes in self.unseen.values():
                changes.pressed[key] = None
        elif strength < _UP and key in self.held:
            self.held.remove(key)
            self.strokes.append(Stroke("release", key, self.mouse))
            for changes in () if key in self.swallowed else self.unseen.values():
                changes.released.add(key)
            self.swallowed.discard(key)

    def _nudge(self, right: float, down: float) -> None:
        for changes in self.unseen.values():
            changes.motion = changes.motion[0] + right, changes.motion[1] + down

    def swallow(self, stroke: Stroke) -> None:
        """Keep a press, and all that follows from it, from the game."""
        for changes in (self.seen, *self.unseen.values()):
            if stroke.kind == "text":
                changes.typed = ""
            elif stroke.value.startswith("wheel"):
                changes.scroll = 0.0
            changes.pressed.pop(stroke.value, None)
            changes.released.discard(stroke.value)
        if stroke.kind == "press" and stroke.value in self.held:
            self.swallowed.add(stroke.value)

    def end_orphaned_capture(self) -> None:
        if (capture := self.capture) is not None:
            # After `states.switch("rebind")`, a wait is meant for that state, so it finds its owner there.
            if not capture.has_owner and not self.states.requests:
                capture.owner, capture.has_owner = self.states.top, True
            if self.states.has_left(capture.owner):
                self.capture = None

    def catch(self, stroke: Stroke) -> bool:
        """Whether `capture_key` was waiting for it."""
        if stroke.kind != "press" or self.capture is None:
            return False
        capture, self.capture = self.capture, None
        self.swallow(stroke)
        if not any(stroke.value in self.real(key) for key in capture.cancel):
            capture.then(self.layout.name(stroke.value))
        elif capture.on_cancel is not None:
            capture.on_cancel()
        return True

    def drop_strokes(self) -> None:
        """Those that no UI has taken. A waiting `capture_key` still gets one."""
        strokes, self.strokes = self.strokes, []
        self.end_orphaned_capture()
        for stroke in strokes:
            self.catch(stroke)

    def begin_stage(self, stage: str) -> None:
        self.seen, self.unseen[stage] = self.unseen[stage], _Changes()
