"""The clipboard on X11, where the program that copied keeps the text and answers those that paste.

pyglet's own never answers unless pyglet runs the loop, cuts text that is not ASCII short, and waits for
ever on a program that has hung.
"""

import struct
import time
from ctypes import byref
from typing import Any

from pyglet.libs.x11 import xlib

from vitrail.framework.input.window_state import Clipboard
from vitrail.framework.platform.x11.properties import WindowProperties

_PATIENCE = 1.0  # seconds
_INBOX = "VITRAIL_PASTE"  # the property that the text is delivered to


class X11Clipboard(Clipboard):
    def __init__(self, properties: WindowProperties, window: int) -> None:
        self._properties, self._display, self._window = properties, properties.display, window
        self._selection, self._utf8 = properties.atom("CLIPBOARD"), properties.atom("UTF8_STRING")

    def write(self, text: str) -> None:
        self._text = text
        xlib.XSetSelectionOwner(self._display, self._selection, self._window, xlib.CurrentTime)
        xlib.XFlush(self._display)

    def read(self) -> str:
        if xlib.XGetSelectionOwner(self._display, self._selection) == self._window:
            return self._text
        try:
            return self._fetch(time.monotonic() + _PATIENCE).decode(errors="replace")
        except TimeoutError:
            return ""

    def answer_requests(self) -> None:
        while self._next(xlib.SelectionClear):
            pass
        while event := self._next(xlib.SelectionRequest):
            self._answer(event.xselectionrequest)

    def _fetch(self, deadline: float) -> bytes:
        atom = self._properties.atom
        while self._next(xlib.SelectionNotify):  # an answer that came too late for an earlier paste
            pass
        xlib.XConvertSelection(
            self._display, self._selection, self._utf8, atom(_INBOX), self._window, xlib.CurrentTime
        )
        while not (event := self._next(xlib.SelectionNotify)):
            _wait(deadline)
        kind, data = self._properties.read(self._window, _INBOX, delete=True)
        if kind != atom("INCR"):
            return data if event.xselection.property and kind == self._utf8 else b""
        # Long text comes in pieces, each once the last is deleted, up to an empty one.
        pieces: list[bytes] = []
        while not pieces or pieces[-1]:
            _wait(deadline)
            kind, data = self._properties.read(self._window, _INBOX, delete=True)
            if kind:
                pieces.append(data)
        return b"".join(pieces)

    def _answer(self, request: Any) -> None:
        atom, inbox = self._properties.atom, request.property or request.target
        if request.target == atom("TARGETS"):
            formats = struct.pack("2L", atom("TARGETS"), self._utf8)
            self._properties.write(request.requestor, inbox, atom("ATOM"), 32, formats)
        elif request.target == self._utf8:
            text = self._text.encode()
            self._properties.write(request.requestor, inbox, self._utf8, 8, text)
        else:
            inbox = 0  # a refusal
        event = xlib.XEvent()
        reply = event.xselection
        reply.type, reply.requestor, reply.property = xlib.SelectionNotify, request.requestor, inbox
        reply.selection, reply.target, reply.time = request.selection, request.target, request.time
        xlib.XSendEvent(self._display, request.requestor, False, 0, byref(event))

    def _next(self, kind: int) -> Any:
        event = xlib.XEvent()
        return event if xlib.XCheckTypedWindowEvent(self._display, self._window, kind, byref(event)) else None


def _wait(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
    time.sleep(0.001)
