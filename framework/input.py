"""The keyboard and the mouse, as a game sees them."""

import string
from dataclasses import dataclass, field

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest

_NAMED = """
    space enter escape tab backspace delete insert home end page_up page_down up down left right
    left_shift right_shift left_ctrl right_ctrl left_alt right_alt left_super right_super caps_lock pause
    minus equal comma period slash backslash semicolon apostrophe grave left_bracket right_bracket
    keypad_enter keypad_add keypad_subtract keypad_multiply keypad_divide keypad_decimal
    mouse_left mouse_middle mouse_right
"""
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *_NAMED.split(),
    *(f"f{number}" for number in range(1, 13)),
    *(f"keypad_{digit}" for digit in string.digits),
)
_MEANINGS = {key: (key,) for key in KEYS} | {
    key: (f"left_{key}", f"right_{key}") for key in ("shift", "ctrl", "alt", "super")
}


def _meaning(key: str) -> tuple[str, ...]:
    if not isinstance(key, str) or key not in _MEANINGS:
        raise ArgumentError(f"There is no key called {key!r}. {suggest(str(key).lower(), _MEANINGS)}")
    return _MEANINGS[key]


@dataclass(slots=True)
class _Changes:
    pressed: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)
    motion: tuple[float, float] = (0.0, 0.0)
    scroll: float = 0.0


class Input(checks.Strict):
    """Keys are strings such as "w", "space" and "mouse_left"; "shift", "ctrl" and "alt" mean either side.

    Each stage sees each change once. The window calls `press`, `release`, `move_mouse` and `scroll`,
    and a test may call them just the same.
    """

    __slots__ = ("_held", "_mouse", "_seen", "_unseen")

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._mouse = (0.0, 0.0)
        self._unseen = {stage: _Changes() for stage in ("fixed", "update", "late")}
        self._seen = _Changes()

    def held(self, key: str) -> bool:
        return not self._held.isdisjoint(_meaning(key))

    def just_pressed(self, key: str) -> bool:
        """Whether the key went down since this stage last ran."""
        return not self._seen.pressed.isdisjoint(_meaning(key))

    def just_released(self, key: str) -> bool:
        return not self._seen.released.isdisjoint(_meaning(key))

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

    def press(self, key: str) -> None:
        key = _meaning(key)[0]
        if key not in self._held:
            self._held.add(key)
            for changes in self._unseen.values():
                changes.pressed.add(key)

    def release(self, key: str) -> None:
        for each in self._held.intersection(_meaning(key)):
            self._held.remove(each)
            for changes in self._unseen.values():
                changes.released.add(each)

    def move_mouse(self, position: tuple[float, float]) -> None:
        x, y = checks.numbers("The mouse position", position, 2)
        for changes in self._unseen.values():
            changes.motion = changes.motion[0] + x - self._mouse[0], changes.motion[1] + y - self._mouse[1]
        self._mouse = x, y

    def scroll(self, notches: float) -> None:
        notches = checks.number("notches", notches)
        for changes in self._unseen.values():
            changes.scroll += notches

    def _place_mouse(self, position: tuple[float, float]) -> None:
        """The pointer came into the window here, which is not a movement."""
        self._mouse = position

    def _release_all(self) -> None:
        for key in list(self._held):
            self.release(key)

    def _begin_stage(self, stage: str) -> None:
        self._seen, self._unseen[stage] = self._unseen[stage], _Changes()
