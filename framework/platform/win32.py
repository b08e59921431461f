"""A window on Windows."""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from vitrail.framework.platform import scancodes
from vitrail.framework.platform.native import Native

_KEY_DOWN, _KEY_UP = (0x100, 0x104), (0x101, 0x105)  # WM_KEYDOWN, WM_SYSKEYDOWN; and their opposites
_SCAN_CODE_TO_KEY = 1  # MAPVK_VSC_TO_VK
_KEEP_DEAD_KEY_STATE = 4  # a flag of ToUnicode
_SW_RESTORE = 9
_WM_CANCELMODE, _ESCAPE = 0x1F, 0x1B  # either ends a drag
_SHORTEST_TIMER = 10  # milliseconds
_CLASS_ICONS = -14, -34  # GCL_HICON and GCL_HICONSM


class Win32(Native):
    def __init__(self, window: Any) -> None:
        super().__init__(window)
        win32 = import_module("pyglet.libs.win32")
        self._user32, self._on_timer = win32._user32, win32.types.TIMERPROC(self._tick)
        self._timer = 0
        self._meanwhile: Callable[[], bool] | None = None
        self._caps: dict[int, dict[str, str]] = {}  # for each layout
        for message in (*_KEY_DOWN, *_KEY_UP):
            window._event_handlers[message] = functools.partial(self._key, window._event_handlers[message])

    def key_caps(self) -> dict[str, str]:
        layout = self._user32.GetKeyboardLayout(0)
        if layout not in self._caps:
            self._caps[layout] = {place: self._cap(code) for code, place in scancodes.PC.items()}
        return self._caps[layout]

    def restore(self) -> None:
        if self._user32.IsIconic(ctypes.c_void_p(self.window._hwnd)):  # or it would stop being maximised
            self._user32.ShowWindow(self.window._hwnd, _SW_RESTORE)
        self.window.activate()

    def reset_icon(self) -> None:
        for icon in _CLASS_ICONS:
            self._user32.SetClassLongPtrW(self.window._hwnd, icon, 0)

    @property
    def drag_scale(self) -> float:
        """pyglet multiplies raw drags by the display's scale, and not raw moves."""
        return 1 / float(self.window.scale)

    def set_vsync(self, vsync: bool) -> None:
        """Ask the driver itself.

        Outside fullscreen pyglet turns the driver's vsync off, and means to wait for the compositor
        instead. 2.1.6 does wait, and 2.1.19 never does. Telling it that vsync is off suits both.
        """
        self.window.set_vsync(False)
        self.window.context.set_vsync(vsync)

    @contextlib.contextmanager
    def while_held(self, callback: Callable[[], bool]) -> Iterator[None]:
        """While a window is dragged or resized, or its menu is open, Windows runs a loop of its own.

        That loop still serves timers. In an ordinary frame this one is gone before it is due.
        """
        self._meanwhile = callback
        self._timer = self._user32.SetTimer(None, 0, _SHORTEST_TIMER, self._on_timer)
        try:
            yield
        finally:
            self._meanwhile = None
            self._user32.KillTimer(None, self._timer)

    def _tick(self, *_: object) -> None:
        callback, self._meanwhile = self._meanwhile, None  # a frame may serve timers too
        if callback is None:
            return
        if not callback():
            for message in ((_WM_CANCELMODE, 0, 0), (_KEY_DOWN[0], _ESCAPE, 0)):
                self._user32.PostMessageW(ctypes.c_void_p(self.window._hwnd), *message)
            return
        self._meanwhile = callback
        # It counts from now, or after a slow frame it would always be due, and the queue never empty.
        self._timer = self._user32.SetTimer(None, self._timer, _SHORTEST_TIMER, self._on_timer)

    def _cap(self, code: int) -> str:
        # MapVirtualKey alone would give a Latin letter for every letter key, even on a Russian layout.
        key, text = self._user32.MapVirtualKeyW(code, _SCAN_CODE_TO_KEY), ctypes.create_unicode_buffer(8)
        count = self._user32.ToUnicode(key, code, bytes(256), text, len(text), _KEEP_DEAD_KEY_STATE)
        return str(text.value[: abs(count)])  # a dead key gives −1

    def _key(self, pyglets_handler: Any, message: int, key: int, details: int) -> Any:
        # Bit 24 marks an extended key, such as the keypad's slash, whose code is also a plain key's.
        place = scancodes.PC.get(details >> 16 & 0x1FF)
        if place is None:
            return pyglets_handler(message, key, details)
        self.window.dispatch_event("on_key_press" if message in _KEY_DOWN else "on_key_release", place, 0)
        return None
