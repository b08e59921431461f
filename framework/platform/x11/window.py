"""Fullscreen and the like on X11, which are requests to the window manager."""

import functools
from ctypes import byref
from typing import Any

from pyglet.libs.x11 import xlib

from vitrail.framework.platform.native import Native
from vitrail.framework.platform.x11 import keyboard
from vitrail.framework.platform.x11.clipboard import X11Clipboard
from vitrail.framework.platform.x11.properties import WindowProperties

_FROM_A_PROGRAM = 1  # and not from a task bar


class X11(Native):
    clipboard: X11Clipboard

    def __init__(self, window: Any) -> None:
        super().__init__(window)
        self._display, self._id = window._x_display, window._window
        self._root = xlib.XDefaultRootWindow(self._display)
        self._properties = WindowProperties(self._display)
        self._states: list[int] = []  # as the window manager lists them
        self._covers_screen = False  # with no window manager
        self.clipboard = X11Clipboard(self._properties, self._id)
        window._event_text_symbol = functools.partial(keyboard.text_and_symbol, window._x_ic)
        window._event_handlers[xlib.PropertyNotify] = self._property_changed
        # pyglet takes a key for a repeat until it comes up, and it may come up in another window.
        window.push_handlers(on_deactivate=getattr(window, "pressed_keys", set()).clear)

    def key_caps(self) -> dict[str, str]:
        return keyboard.key_caps(self._display, self._id)

    def restore(self) -> None:
        xlib.XMapRaised(self._display, self._id)
        self._ask_manager("_NET_ACTIVE_WINDOW", _FROM_A_PROGRAM)

    def reset_icon(self) -> None:
        xlib.XDeleteProperty(self._display, self._id, self._properties.atom("_NET_WM_ICON"))

    @property
    def is_fullscreen(self) -> bool:
        return self._covers_screen or self._properties.atom("_NET_WM_STATE_FULLSCREEN") in self._states

    @property
    def is_hidden(self) -> bool:
        return self._properties.atom("_NET_WM_STATE_HIDDEN") in self._states

    def dispatch_events(self) -> None:
        self.clipboard.answer_requests()
        self.window.dispatch_events()

    def set_fullscreen(self, fullscreen: bool) -> None:
        """pyglet's way destroys the window and makes another, without its icon, clipboard or text input."""
        if self._properties.read(self._root, "_NET_SUPPORTING_WM_CHECK")[0]:
            state = self._properties.atom("_NET_WM_STATE_FULLSCREEN")
            self._ask_manager("_NET_WM_STATE", fullscreen, state, 0, _FROM_A_PROGRAM)
            return
        self._covers_screen, screen = fullscreen, self.window.screen
        if fullscreen:
            self.window.set_location(screen.x, screen.y)
            self.window.set_size(screen.width, screen.height)

    def set_size(self, size: tuple[int, int]) -> None:
        self.window.set_size(*self.in_system_units(size))

    def close(self) -> None:
        self.window.close()
        xlib.XSync(self._display, False)  # or the request waits in a queue, and the dead window stays

    def _ask_manager(self, request: str, *arguments: int) -> None:
        event = xlib.XEvent()
        message = event.xclient
        message.type, message.window, message.format = xlib.ClientMessage, self._id, 32
        message.message_type = self._properties.atom(request)
        message.data.l[: len(arguments)] = arguments
        listeners = xlib.SubstructureRedirectMask | xlib.SubstructureNotifyMask
        xlib.XSendEvent(self._display, self._root, False, listeners, byref(event))

    def _property_changed(self, event: Any) -> None:
        if event.xproperty.atom == self._properties.atom("_NET_WM_STATE"):
            self._states = list(memoryview(self._properties.read(self._id, "_NET_WM_STATE")[1]).cast("L"))
