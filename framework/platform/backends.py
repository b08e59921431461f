"""The three places an App can draw."""

from typing import Literal, TypeAlias

from vitrail.framework.graphics.device import Device
from vitrail.framework.input.state import Input
from vitrail.framework.platform.opengl import hidden_context
from vitrail.framework.platform.window import Window

Backend: TypeAlias = Literal["window", "offscreen", "none"]


def open_backend(
    backend: Backend, size: tuple[int, int], title: str, input: Input
) -> tuple[Device, Window | None]:
    if backend == "none":
        return Device(), None
    window = Window(size, title, input) if backend == "window" else None
    context = window or hidden_context()
    # Only now, when pyglet has been told whether there is a display, may OpenGL be loaded.
    from vitrail.framework.graphics.gl.device import GLDevice

    return GLDevice(context), window
