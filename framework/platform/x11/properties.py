"""The named values on X11 windows, through which programs and the window manager talk."""

import ctypes
import functools
from typing import Any

from pyglet.libs.x11 import xlib

_ITEM_BYTES = {8: 1, 16: ctypes.sizeof(ctypes.c_short), 32: ctypes.sizeof(ctypes.c_long)}


class WindowProperties:
    def __init__(self, display: Any) -> None:
        self.display = display
        self.atom = functools.cache(lambda name: int(xlib.XInternAtom(display, name.encode(), False)))

    def read(self, window: int, name: str, delete: bool = False) -> tuple[int, bytes]:
        """Its type, which is 0 if there is no such property, and its value."""
        kind, bits, count, left = xlib.Atom(), ctypes.c_int(), ctypes.c_ulong(), ctypes.c_ulong()
        data = ctypes.POINTER(ctypes.c_ubyte)()
        results = map(ctypes.byref, (kind, bits, count, left, data))
        xlib.XGetWindowProperty(self.display, window, self.atom(name), 0, 2**24, delete, 0, *results)
        value = ctypes.string_at(data, count.value * _ITEM_BYTES[bits.value]) if kind.value else b""
        xlib.XFree(data)
        return kind.value, value

    def write(self, window: int, name: int, kind: int, bits: int, value: bytes) -> None:
        data, count = (ctypes.c_ubyte * len(value)).from_buffer_copy(value), len(value) // _ITEM_BYTES[bits]
        xlib.XChangeProperty(self.display, window, name, kind, bits, xlib.PropModeReplace, data, count)
