"""The three places an App can draw. What only a window needs is imported when one opens."""

import sys
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from vitrail.framework.ecs.memory import collector_paused
from vitrail.framework.errors import well_formed
from vitrail.framework.graphics.device import Device
from vitrail.framework.input.state import InputState
from vitrail.framework.platform.opengl import hidden_context, window_context

if TYPE_CHECKING:
    from vitrail.framework.platform.desktop import DesktopWindow

Backend: TypeAlias = Literal["window", "offscreen", "none"]


@collector_paused()  # pyglet is imported here
def open_backend(
    backend: Backend, size: tuple[int, int], title: str, input: InputState
) -> "tuple[Device, DesktopWindow | None]":
    if backend == "none":
        return Device(), None
    context = window_context(size, well_formed(title)) if backend == "window" else hidden_context()
    window = _desktop_window(context, input) if backend == "window" else None
    # Only now, when pyglet has been told whether there is a display, may OpenGL be loaded.
    from vitrail.framework.graphics.gl.device import GLDevice

    return GLDevice(context), window


def _desktop_window(context: Any, input: InputState) -> "DesktopWindow":
    from vitrail.framework.platform.desktop import DesktopWindow

    if sys.platform == "darwin":
        from vitrail.framework.platform.cocoa import Cocoa as Native
    elif sys.platform == "win32":
        from vitrail.framework.platform.win32 import Win32 as Native
    else:
        from vitrail.framework.platform.x11.window import X11 as Native
    return DesktopWindow(context, Native(context.window), input)
