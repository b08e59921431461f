"""A window on the desktop, and its events as calls on Input."""

import importlib
import sys
from typing import Any

from vitrail.framework.input.keys import KEYBOARD
from vitrail.framework.input.state import Input
from vitrail.framework.platform.gamepads import Gamepads
from vitrail.framework.platform.opengl import Context, start_pyglet

_ON_X11 = sys.platform.startswith("linux")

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


class Window(Context):
    def __init__(self, size: tuple[int, int], title: str, input: Input) -> None:
        super().__init__(size, title, visible=True)
        key, mouse = start_pyglet().window.key, start_pyglet().window.mouse
        self._input = input
        self._buttons = {mouse.LEFT: "mouse_left", mouse.MIDDLE: "mouse_middle", mouse.RIGHT: "mouse_right"}
        self._keys = {
            getattr(key, spelling): name
            for name in KEYBOARD
            for spelling in _SPELLINGS.get(name, name.upper()).split()
        }
        self.close_requested = self._is_capturing = False
        start_pyglet().app.platform_event_loop.start()  # on macOS, this finishes launching the program
        self._gamepads = Gamepads(input)
        self.window.push_handlers(self)
        if _ON_X11:
            _name_keys_unshifted(self.window)

    @property
    def size(self) -> tuple[int, int]:
        """In real pixels; never zero, even while minimised."""
        width, height = self.window.get_framebuffer_size()
        return max(width, 1), max(height, 1)

    @property
    def pixel_ratio(self) -> float:
        return float(self.window.scale)

    def poll(self, captures_mouse: bool) -> None:
        self.make_current()  # pyglet's own resize handler calls OpenGL
        if self._is_capturing != captures_mouse:
            self._is_capturing = captures_mouse
            self.window.set_exclusive_mouse(self._is_capturing)
        self.window.dispatch_events()
        self._gamepads.poll()

    def resize(self, size: tuple[int, int]) -> None:
        self.make_current()
        scale = self.pixel_ratio if _ON_X11 else 1  # only there does pyglet take real pixels
        self.window.set_size(round(size[0] * scale), round(size[1] * scale))

    def close(self) -> None:
        self._gamepads.close()
        self.window.close()
        if _ON_X11:  # or the request waits in a queue, and the dead window stays on the screen
            _xlib().XSync(self.window._x_display, False)

    def on_close(self) -> bool:
        self.close_requested = True
        return True

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if symbol in self._keys:
            self._input.press(self._keys[symbol])
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if symbol in self._keys:
            self._input.release(self._keys[symbol])

    def on_deactivate(self) -> None:
        self._input.lose_focus()

    def on_text(self, text: str) -> None:
        self._input.type_text(text)

    def on_mouse_enter(self, x: float, y: float) -> None:
        self._input._send("enter", *self._from_top(x, y))

    def on_mouse_motion(self, x: float, y: float, right: float, up: float, *_: int) -> None:
        if self._is_capturing:  # the pointer is sent back to the middle again and again
            self._input._send("nudge", float(right), float(-up))
        else:
            self._input.move_mouse(self._from_top(x, y))

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in self._buttons:
            self._input.press(self._buttons[button])

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in self._buttons:
            self._input.release(self._buttons[button])

    def on_mouse_scroll(self, x: float, y: float, sideways: float, notches: float) -> None:
        self._input.scroll(notches)

    def _from_top(self, x: float, y: float) -> tuple[float, float]:
        return float(x), float(self.size[1] - 1 - y)


def _xlib() -> Any:
    return importlib.import_module("pyglet.libs.x11.xlib")


def _name_keys_unshifted(window: Any) -> None:
    """On X11 pyglet reports Shift+2 as "@", so the 2 would be missed, or stay down for ever."""
    look_up = window._event_text_symbol

    def text_and_symbol(event: Any) -> tuple[str | None, int]:
        text, symbol = look_up(event)
        on_keypad = 0xFF80 <= (symbol or 0) <= 0xFFB9  # where Num Lock must keep its say
        return text, symbol if on_keypad or not symbol else _xlib().XLookupKeysym(event.xkey, 0)

    window._event_text_symbol = text_and_symbol
