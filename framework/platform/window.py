"""`world.window`, which works the same with a real window behind it and with none."""

import os
from dataclasses import dataclass

from vitrail.framework import checks
from vitrail.framework.errors import well_formed
from vitrail.framework.files import PathLike
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.input.input import Input
from vitrail.framework.input.state import InputState
from vitrail.framework.input.window_state import Cursor
from vitrail.framework.reflection.registry import Transient, register_type

_MAX_CLIPBOARD = 1_000_000  # characters; X11 takes no more than 16 MB in one request


@register_type(role="runtime")
@dataclass(frozen=True)
class CloseRequested:
    """The player asked to close the window. `app.run()` ends after this frame, unless `confirm_close`."""


class Window(checks.Strict, Transient):
    """A change shows from the next frame on. With no window, each property keeps what is set."""

    __slots__ = ("_input", "_state")

    def __init__(self, input: InputState) -> None:
        self._input, self._state = input, input.window

    @property
    def size(self) -> tuple[int, int]:
        """In nominal pixels. One that is set in fullscreen is the size to come back to."""
        return self._state.size

    @size.setter
    def size(self, value: tuple[int, int]) -> None:
        self._state.size = checks.pixel_size("size", value)
        self._state.changed.add("size")  # even if it is the same: in fullscreen, it is the one to come

    @property
    def title(self) -> str:
        return self._state.title

    @title.setter
    def title(self, value: str) -> None:
        self._change("title", well_formed(checks.instance("title", value, str)))

    @property
    def fullscreen(self) -> bool:
        """Whether it covers its monitor, at the desktop's own resolution."""
        return self._state.fullscreen

    @fullscreen.setter
    def fullscreen(self, value: bool) -> None:
        self._change("fullscreen", checks.flag("fullscreen", value))

    @property
    def vsync(self) -> bool:
        """Whether each frame waits for the monitor, so that the picture does not tear."""
        return self._state.vsync

    @vsync.setter
    def vsync(self, value: bool) -> None:
        self._change("vsync", checks.flag("vsync", value))

    @property
    def max_fps(self) -> float | None:
        """The most frames a second that `app.run()` shows in a window, or None for no cap."""
        return self._state.max_fps

    @max_fps.setter
    def max_fps(self, value: float | None) -> None:
        self._state.max_fps = None if value is None else checks.number("max_fps", value, 1)

    @property
    def icon(self) -> Texture | PathLike | None:
        """A Texture, the path of an image, or None for the system's own."""
        return self._state.icon

    @icon.setter
    def icon(self, value: Texture | PathLike | None) -> None:
        if not isinstance(value, Texture | str | os.PathLike | None):
            checks.refuse("icon", "a Texture, the path of an image, or None", value)
        texture = value if value is None or isinstance(value, Texture) else Texture.load(value)
        self._state.icon, self._state.icon_texture = value, texture
        self._state.changed.add("icon")  # even if it is the same Texture: its pixels may be new

    @property
    def cursor(self) -> Cursor:
        """The shape of the pointer while it is over the window."""
        return self._state.cursor

    @cursor.setter
    def cursor(self, value: Cursor) -> None:
        self._change("cursor", checks.option("cursor", value, Cursor))

    @property
    def resizable(self) -> bool:
        """Whether the player can change its size. The game always can."""
        return self._state.resizable

    @resizable.setter
    def resizable(self, value: bool) -> None:
        self._change("resizable", checks.flag("resizable", value))

    @property
    def focused(self) -> bool:
        """Whether it has the keyboard. True asks the desktop for that, and False releases every key."""
        return self._state.focused

    @focused.setter
    def focused(self, value: bool) -> None:
        self._change("focused", checks.flag("focused", value))
        if not value:
            Input(self._input).lose_focus()

    @property
    def minimized(self) -> bool:
        """While it is, systems run and nothing is drawn."""
        return self._state.minimized

    @minimized.setter
    def minimized(self, value: bool) -> None:
        self._change("minimized", checks.flag("minimized", value))

    @property
    def clipboard(self) -> str:
        """The text on the desktop's clipboard, or "" if it holds none."""
        return self._state.clipboard.read()

    @clipboard.setter
    def clipboard(self, value: str) -> None:
        if len(checks.instance("clipboard", value, str)) > _MAX_CLIPBOARD:
            checks.refuse("clipboard", f"at most {_MAX_CLIPBOARD:,} characters long", value)
        self._state.clipboard.write(well_formed(value))

    @property
    def confirm_close(self) -> bool:
        """If set, the close button only sends `CloseRequested`, and the game emits `Quit()` to agree."""
        return self._state.confirm_close

    @confirm_close.setter
    def confirm_close(self, value: bool) -> None:
        self._state.confirm_close = checks.flag("confirm_close", value)

    def request_close(self) -> None:
        """Do what the window's close button does."""
        self._input.send("close")

    def _change(self, name: str, value: object) -> None:
        if getattr(self._state, name) != value:
            setattr(self._state, name, value)
            self._state.changed.add(name)
