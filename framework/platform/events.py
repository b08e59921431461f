"""A pyglet window's keyboard and mouse events as calls on Input."""

from vitrail.framework.input.input import Input
from vitrail.framework.input.keys import KEYBOARD, US_CAPS
from vitrail.framework.input.state import InputState
from vitrail.framework.platform.native import Native
from vitrail.framework.platform.opengl import start_pyglet

# pyglet's names for keys, where they are not ours in capitals.
_SPELLINGS = {
    "page_up": "PAGEUP",
    "page_down": "PAGEDOWN",
    "pause_break": "PAUSE",
    "caps_lock": "CAPSLOCK",
    "left_bracket": "BRACKETLEFT",
    "right_bracket": "BRACKETRIGHT",
    "left_super": "LWINDOWS LCOMMAND",
    "right_super": "RWINDOWS RCOMMAND",
    "left_alt": "LALT LOPTION",
    "right_alt": "RALT ROPTION",
    **{f"{side}_{key}": f"{side[0]}{key}".upper() for side in ("left", "right") for key in ("shift", "ctrl")},
    **{key: key.replace("keypad", "num").upper() for key in KEYBOARD if key.startswith("keypad")},
    **{key: f"_{key}" for key in KEYBOARD if key.isdigit()},
}
_MODIFIERS = "_shift", "_ctrl", "_alt", "_super", "caps_lock"


class InputEvents:
    def __init__(self, native: Native, state: InputState) -> None:
        key, mouse = start_pyglet().window.key, start_pyglet().window.mouse
        self._native, self._input, self._send = native, Input(state), state.send
        self._buttons = {mouse.LEFT: "mouse_left", mouse.MIDDLE: "mouse_middle", mouse.RIGHT: "mouse_right"}
        self._keys: dict[int | str, str] = {
            getattr(key, spelling): name
            for name in KEYBOARD
            for spelling in _SPELLINGS.get(name, name.upper()).split()
        } | {place: place for place in US_CAPS}
        self._down: dict[str, None] = {}  # an ordered set
        self._caps: dict[str, str] | None = None
        self._is_capturing = False
        native.window.push_handlers(self)

    def capture_mouse(self, captures: bool) -> None:
        if self._is_capturing != captures:
            self._is_capturing = captures
            self._native.window.set_exclusive_mouse(captures)

    def follow_layout(self) -> None:
        if (caps := self._native.key_caps()) != self._caps:
            self._caps = caps
            self._input.set_layout(caps)

    def on_key_press(self, symbol: int | str, modifiers: int) -> bool:
        if symbol in self._keys:
            self._down[self._keys[symbol]] = None
            self._input.press(self._keys[symbol])
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int | str, modifiers: int) -> None:
        released = [self._keys[symbol]] if symbol in self._keys else []
        if self._native.loses_releases_under_super and any(key.endswith("_super") for key in released):
            released += [key for key in self._down if not key.endswith(_MODIFIERS)]
        for key in released:
            self._down.pop(key, None)
            self._input.release(key)

    def on_text(self, text: str) -> None:
        if any(each >= " " and each != "\x7f" for each in text):
            self._input.type_text(text)

    def on_mouse_enter(self, x: float, y: float) -> None:
        self._send("enter", *self._from_top(x, y))

    def on_mouse_motion(self, x: float, y: float, right: float, up: float) -> None:
        if self._is_capturing:  # the pointer is sent back to the middle again and again
            self._send("nudge", float(right), float(-up))
        else:
            self._input.move_mouse(self._from_top(x, y))

    def on_mouse_drag(
        self, x: float, y: float, right: float, up: float, buttons: int, modifiers: int
    ) -> None:
        self.on_mouse_motion(x, y, right * self._native.drag_scale, up * self._native.drag_scale)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in self._buttons:
            self._input.press(self._buttons[button])

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in self._buttons:
            self._input.release(self._buttons[button])

    def on_mouse_scroll(self, x: float, y: float, sideways: float, notches: float) -> None:
        self._input.scroll(notches)

    def _from_top(self, x: float, y: float) -> tuple[float, float]:
        return float(x), float(self._native.window.get_framebuffer_size()[1] - 1 - y)
