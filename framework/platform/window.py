"""`world.window`, which works the same with a real window behind it and with none."""

import os
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from vitrail.framework import checks
from vitrail.framework.errors import well_formed
from vitrail.framework.files import PathLike
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.input.state import InputState
from vitrail.framework.input.window_state import Cursor
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import Transient, register_type
from vitrail.framework.settings import Rule, one_of, optional

_MAX_CLIPBOARD = 1_000_000  # characters; X11 takes no more than 16 MB in one request


@register_type(role="runtime")
@dataclass(frozen=True)
class CloseRequested:
    """The player asked to close the window. `app.run()` ends after this frame, unless `confirm_close`."""


def _option(name: str, rule: Rule) -> Any:
    """A property that checks each value, and notes a new one so that a real window can follow."""

    def assign(window: "Window", value: Any) -> None:
        window.state.change(name, rule(name, value))

    return property(attrgetter(f"state.{name}"), assign)


class Window(checks.Strict, Transient):
    """A change shows from the next frame on. With no window, each property keeps what is set."""

    if not TYPE_CHECKING:  # mypy would want a slot for each option
        __slots__ = ("_input", "state")
    _internal = "state"

    title: str = _option("title", lambda name, value: well_formed(checks.instance(name, value, str)))
    fullscreen: bool = _option("fullscreen", checks.flag)
    """Whether it covers its monitor, at the desktop's own resolution."""
    vsync: bool = _option("vsync", checks.flag)
    """Whether each frame waits for the monitor, so that the picture does not tear."""
    max_fps: float | None = _option("max_fps", optional(Range(1)))
    """The most frames a second that `app.run()` shows in a window, or None for no cap."""
    cursor: Cursor = _option("cursor", one_of(Cursor))
    """The shape of the pointer while it is over the window."""
    resizable: bool = _option("resizable", checks.flag)
    """Whether the player can change its size. The game always can."""
    minimized: bool = _option("minimized", checks.flag)
    """While it is, systems run and nothing is drawn."""
    confirm_close: bool = _option("confirm_close", checks.flag)
    """If set, the close button only sends `CloseRequested`, and the game emits `Quit()` to agree."""

    def __init__(self, input: InputState) -> None:
        self._input, self.state = input, input.window

    @property
    def size(self) -> tuple[int, int]:
        """In nominal pixels. One that is set in fullscreen is the size to come back to."""
        return self.state.size

    @size.setter
    def size(self, value: tuple[int, int]) -> None:
        self.state.size = checks.pixel_size("size", value)
        self.state.changed.add("size")  # even if it is the same: in fullscreen, it is the one to come

    @property
    def icon(self) -> Texture | PathLike | None:
        """A Texture, the path of an image, or None for the system's own."""
        return self.state.icon

    @icon.setter
    def icon(self, value: Texture | PathLike | None) -> None:
        if not isinstance(value, Texture | str | os.PathLike | None):
            checks.refuse("icon", "a Texture, the path of an image, or None", value)
        texture = value if value is None or isinstance(value, Texture) else Texture.load(value)
        self.state.icon, self.state.icon_texture = value, texture
        self.state.changed.add("icon")  # even if it is the same Texture: its pixels may be new

    @property
    def focused(self) -> bool:
        """Whether it has the keyboard. True asks the desktop for that, and False releases every key."""
        return self.state.focused

    @focused.setter
    def focused(self, value: bool) -> None:
        self.state.change("focused", checks.flag("focused", value))
        if not value:
            self._input.lose_focus()

    @property
    def clipboard(self) -> str:
        """The text on the desktop's clipboard, or "" if it holds none."""
        return self.state.clipboard.read()

    @clipboard.setter
    def clipboard(self, value: str) -> None:
        if len(checks.instance("clipboard", value, str)) > _MAX_CLIPBOARD:
            checks.refuse("clipboard", f"at most {_MAX_CLIPBOARD:,} characters long", value)
        self.state.clipboard.write(well_formed(value))

    def request_close(self) -> None:
        """Do what the window's close button does."""
        self._input.send("close")
