"""What is behind `world.window`. The game, the desktop and a replay all write to it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from vitrail.framework.files import PathLike
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.reflection.registry import Transient

Cursor: TypeAlias = Literal["arrow", "hand", "text", "crosshair", "move", "wait", "forbidden", "hidden"]


class Clipboard:
    """That of an App with no window, which keeps its text to itself. A desktop's overrides both methods."""

    _text = ""

    def read(self) -> str:
        return self._text

    def write(self, text: str) -> None:
        self._text = text


@dataclass(slots=True)
class WindowState(Transient):
    is_real: bool = False
    is_on_record: bool = False  # its input is being recorded or replayed
    has_peers: bool = False  # on a network, for whom even a game with no window follows the clock
    size: tuple[int, int] = (1280, 720)
    title: str = "Vitrail"
    fullscreen: bool = False
    vsync: bool = True
    max_fps: float | None = None
    icon: Texture | PathLike | None = None
    icon_texture: Texture | None = None  # the icon, loaded
    cursor: Cursor = "arrow"
    resizable: bool = True
    focused: bool = True
    minimized: bool = False
    confirm_close: bool = False
    close_requested: bool = False  # and the systems have not been told yet
    clipboard: Clipboard = field(default_factory=Clipboard)
    changed: set[str] = field(default_factory=set)  # what the game has set since the last frame began

    def change(self, name: str, value: object) -> None:
        if getattr(self, name) != value:
            setattr(self, name, value)
            self.changed.add(name)
