"""What a window needs that differs between Linux, Windows and macOS, or that pyglet gets wrong on one."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from vitrail.framework.errors import well_formed
from vitrail.framework.input.window_state import Clipboard


class PygletClipboard(Clipboard):
    def __init__(self, window: Any) -> None:
        self._window = window

    def read(self) -> str:
        return well_formed(str(self._window.get_clipboard_text()))

    def write(self, text: str) -> None:
        self._window.set_clipboard_text(text)


class Native(ABC):
    """Each system makes pyglet report a key that types by its physical name, in place of a symbol."""

    loses_releases_under_super = False  # a key that goes up while Cmd is down is never reported
    runs_own_event_loop = False  # so pyglet's must not be stepped

    def __init__(self, window: Any) -> None:
        self.window = window
        self.clipboard: Clipboard = PygletClipboard(window)

    @abstractmethod
    def key_caps(self) -> dict[str, str]:
        """What each physical key types with no modifier. It is asked for in every frame."""

    @abstractmethod
    def restore(self) -> None:
        """Bring the window back from being minimised, and give it the keyboard."""

    @abstractmethod
    def reset_icon(self) -> None: ...

    @property
    def drag_scale(self) -> float:
        """What makes a captured mouse move as far with a button held as with none."""
        return 1.0

    @property
    def is_fullscreen(self) -> bool:
        return bool(self.window.fullscreen)

    @property
    def is_hidden(self) -> bool:
        """Whether it is minimised in a way that pyglet has no event for."""
        return False

    def dispatch_events(self) -> None:
        self.window.dispatch_events()

    def while_held(self, callback: Callable[[], bool]) -> contextlib.AbstractContextManager[None]:
        """Within it, `callback` is called again and again if the system does not give the thread back.

        It says whether the game goes on.
        """
        return contextlib.nullcontext()

    def set_fullscreen(self, fullscreen: bool) -> None:
        self.window.set_fullscreen(fullscreen)

    def set_vsync(self, vsync: bool) -> None:
        self.window.set_vsync(vsync)

    def set_size(self, size: tuple[int, int]) -> None:
        self.window.set_size(*size)

    def fix_size(self, size: tuple[int, int] | None) -> None:
        """Hold the window to a nominal size, or let it go. pyglet cannot change `resizable` later."""
        limit = size and self.in_system_units(size)
        self.window.set_minimum_size(*limit or (1, 1))
        self.window.set_maximum_size(*limit or (16384, 16384))

    def in_system_units(self, size: tuple[int, int]) -> tuple[int, int]:
        return max(round(size[0] * self.window.scale), 1), max(round(size[1] * self.window.scale), 1)

    def close(self) -> None:
        self.window.close()
