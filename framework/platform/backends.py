"""The three places an App can draw."""

import sys
from typing import Any, Literal, TypeAlias

from vitrail.framework.graphics.device import Device
from vitrail.framework.input.state import Input
from vitrail.framework.platform.cocoa import Cocoa
from vitrail.framework.platform.desktop import DesktopWindow
from vitrail.framework.platform.native import Native
from vitrail.framework.platform.opengl import Context, hidden_context
from vitrail.framework.platform.win32 import Win32

Backend: TypeAlias = Literal["window", "offscreen", "none"]


def open_backend(
    backend: Backend, size: tuple[int, int], title: str, input: Input
) -> tuple[Device, DesktopWindow | None]:
    if backend == "none":
        return Device(), None
    context = Context(size, title, visible=True) if backend == "window" else hidden_context()
    window = DesktopWindow(context, _native(context.window), input) if backend == "window" else None
    # Only now, when pyglet has been told whether there is a display, may OpenGL be loaded.
    from vitrail.framework.graphics.gl.device import GLDevice

    return GLDevice(context), window


def _native(window: Any) -> Native:
    if sys.platform == "darwin":
        return Cocoa(window)
    if sys.platform == "win32":
        return Win32(window)
    from vitrail.framework.platform.x11.window import X11  # it loads Xlib

    return X11(window)
