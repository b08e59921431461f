"""The names of everything that can be pressed or pushed."""

import string

from vitrail.framework.errors import ArgumentError, suggest

MAX_PADS = 4

_NAMED = """
    space enter escape tab backspace delete insert home end page_up page_down up down left right
    left_shift right_shift left_ctrl right_ctrl left_alt right_alt left_super right_super caps_lock
    pause_break minus equal comma period slash backslash semicolon apostrophe grave left_bracket right_bracket
    keypad_enter keypad_add keypad_subtract keypad_multiply keypad_divide keypad_decimal
"""
_PAD = """
    a b x y start back up down left right
    left_shoulder right_shoulder left_trigger right_trigger left_stick_press right_stick_press
"""
WAYS = "left", "right", "down", "up"
KEYBOARD = (
    *string.ascii_lowercase,
    *string.digits,
    *_NAMED.split(),
    *(f"f{number}" for number in range(1, 13)),
    *(f"keypad_{digit}" for digit in string.digits),
)
MOUSE_BUTTONS = "mouse_left", "mouse_middle", "mouse_right"
MOUSE_MOVES = tuple(f"mouse_moved_{way}" for way in WAYS)  # for axes alone
PAD = (*_PAD.split(), *(f"{side}_stick_{way}" for side in ("left", "right") for way in WAYS))
KEYS = (*KEYBOARD, *MOUSE_BUTTONS, "wheel_up", "wheel_down")

# What each key that types has on its cap in the US, and the name that goes with that.
US_NAMES = {each: each for each in string.ascii_lowercase + string.digits} | {
    "-": "minus",
    "=": "equal",
    ",": "comma",
    ".": "period",
    "/": "slash",
    "\\": "backslash",
    ";": "semicolon",
    "'": "apostrophe",
    "`": "grave",
    "[": "left_bracket",
    "]": "right_bracket",
}
# The last is the extra key beside the left Shift on most keyboards outside the US.
US_CAPS = {f"physical_{name}": cap for cap, name in US_NAMES.items()} | {"physical_intl_backslash": "<"}

_EITHER_SIDE = {key: (f"left_{key}", f"right_{key}") for key in ("shift", "ctrl", "alt", "super")}
_ANY_PAD = {f"pad_{name}": tuple(f"pad{n + 1}_{name}" for n in range(MAX_PADS)) for name in PAD}
_LISTED: dict[str, tuple[str, ...]] = {key: (key,) for key in (*KEYS, *MOUSE_MOVES, *US_CAPS)}
_LISTED |= _EITHER_SIDE | _ANY_PAD
# Each name, and the real keys that it stands for.
MEANINGS = _LISTED | {key: (key,) for keys in _ANY_PAD.values() for key in keys}
# No layout moves the keys that type nothing.
MEANINGS |= {f"physical_{key}": (key,) for key in KEYBOARD if f"physical_{key}" not in US_CAPS}


def meaning(key: str, actions: tuple[str, ...] = ()) -> tuple[str, ...]:
    if not isinstance(key, str) or key not in MEANINGS:
        hint = suggest(str(key).lower(), [*actions, *_LISTED])
        raise ArgumentError(f"There is no key{' or action' * bool(actions)} called {key!r}. {hint}")
    return MEANINGS[key]
