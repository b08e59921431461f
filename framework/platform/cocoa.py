"""A window on macOS."""

import ctypes
import functools
from importlib import import_module
from typing import Any

from vitrail.framework.platform import scancodes
from vitrail.framework.platform.native import Native

_TERMINATE_CANCEL = 0  # NSTerminateCancel
_FOR_DISPLAY, _NO_DEAD_KEYS = 3, 1  # kUCKeyActionDisplay and kUCKeyTranslateNoDeadKeysMask


class Cocoa(Native):
    loses_releases_under_super = runs_own_event_loop = True

    def __init__(self, window: Any) -> None:
        super().__init__(window)
        self._cocoapy = import_module("pyglet.libs.darwin.cocoapy")
        self._loop = _extended_event_loop()
        self._caps: dict[int, dict[str, str]] = {}  # for each layout
        # pyglet looks here first, and else names a key by what it types, which Shift and layouts change.
        import_module("pyglet.libs.darwin.quartzkey").keymap.update(scancodes.MAC)

    def key_caps(self) -> dict[str, str]:
        carbon = _carbon()
        source = ctypes.c_void_p(carbon.TISCopyCurrentKeyboardLayoutInputSource())
        if not source:
            return {}
        data = carbon.TISGetInputSourceProperty(source, carbon.layout_property)
        if data and data not in self._caps:
            layout = ctypes.c_void_p(carbon.CFDataGetBytePtr(ctypes.c_void_p(data)))
            self._caps[data] = {place: _cap(layout, code) for code, place in scancodes.MAC.items()}
        self._cocoapy.cf.CFRelease(source)
        return self._caps.get(data, {})

    def restore(self) -> None:
        self.window._nswindow.deminiaturize_(None)
        self.window.activate()

    def reset_icon(self) -> None:
        self._loop.NSApp.setApplicationIconImage_(None)

    @property
    def drag_scale(self) -> float:
        """pyglet gives moves in pixels, and drags in points, which are two pixels on a Retina display."""
        return float(self.window.scale)

    def dispatch_events(self) -> None:
        """Run AppKit's own loop until it has nothing to do.

        pyglet's `dispatch_events` fetches events through ctypes, which its source says stops working after
        a while on Apple silicon. Its remedy is to hand the program to `NSApp.run()` for good, but a game
        steps itself. So a timer, which fires once the waiting events are done, stops that loop again.
        """
        with self._cocoapy.AutoReleasePool():
            timers = self._cocoapy.ObjCClass("NSTimer")
            timer = timers.scheduledTimerWithTimeInterval_target_selector_userInfo_repeats_(
                0.0, self._loop.appdelegate, self._cocoapy.get_selector("vitrailStop:"), None, True
            )
            try:
                self._loop.NSApp.run()
            finally:
                timer.invalidate()
        self.window.dispatch_pending_events()

    def in_system_units(self, size: tuple[int, int]) -> tuple[int, int]:
        return size


@functools.cache
def _extended_event_loop() -> Any:
    """pyglet's, with two more methods on its application delegate. ObjC reads each "_" as a ":"."""
    app = import_module("pyglet.app")
    loop = app.platform_event_loop
    delegate = import_module("pyglet.app.cocoa")._AppDelegate_Implementation._AppDelegate

    def vitrailStop_(self: Any, timer: Any) -> None:
        loop.NSApp.stop_(None)
        loop.notify()  # the loop sees that it was stopped only after another event

    def applicationShouldTerminate_(self: Any, sender: Any) -> int:
        """Cmd-Q and the Dock's Quit would end the process with nothing closed, so they ask the windows."""
        for window in list(app.windows):
            window.dispatch_event("on_close")
        return _TERMINATE_CANCEL

    delegate.method("v@")(vitrailStop_)
    delegate.method("Q@")(applicationShouldTerminate_)
    loop.NSApp.setDelegate_(loop.appdelegate)  # AppKit notes what a delegate answers when it is set
    return loop


@functools.cache
def _carbon() -> Any:
    """The framework that knows keyboard layouts. pyglet has no binding of it."""
    carbon: Any = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    for name in ("TISCopyCurrentKeyboardLayoutInputSource", "TISGetInputSourceProperty", "CFDataGetBytePtr"):
        getattr(carbon, name).restype = ctypes.c_void_p
    carbon.LMGetKbdType.restype = ctypes.c_uint8
    carbon.layout_property = ctypes.c_void_p.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData")
    return carbon


def _cap(layout: ctypes.c_void_p, code: int) -> str:
    carbon, dead_keys, length, text = _carbon(), ctypes.c_uint32(), ctypes.c_ulong(), (ctypes.c_uint16 * 8)()
    carbon.UCKeyTranslate(
        layout,
        code,
        _FOR_DISPLAY,
        0,  # no modifiers
        carbon.LMGetKbdType(),
        _NO_DEAD_KEYS,
        ctypes.pointer(dead_keys),
        ctypes.c_ulong(len(text)),
        ctypes.pointer(length),
        text,
    )
    return bytes(text)[: 2 * length.value].decode("utf-16-le", "ignore")
