"""What an App asks of a tool, and how it asks several."""

import contextlib
from collections.abc import Callable

from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.input.state import InputState, Signal
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import Frame, OnTop


class Tool:
    """Each frame calls `before`, the systems, `after`, `draw` and `shown`, on every tool in turn."""

    frees_mouse = False
    is_finished = False  # which ends `app.run()`
    is_drawing = False

    def takes(self, signal: Signal) -> bool:
        """Whether to keep some input from later tools and from the game."""
        return False

    def before(self, dt: float) -> float | None:
        """The seconds that this frame lasts, or None to run no system and no later tool."""
        return dt

    def after(self) -> None:
        """The systems have run."""

    def rescues(self, error: Exception) -> bool:
        """Whether the game can go on after a system or a pass raised this."""
        return False

    def draw(self, encoder: Encoder, screen: RenderTexture, frame: Frame) -> None:
        """Draw over the finished picture, if `is_drawing`."""

    def shown(self, screen: RenderTexture) -> None:
        """The frame is complete."""

    def close(self) -> None:
        """The App is closing, perhaps because of an error."""


class Toolbox:
    """An App's tools, in order. They hear input that comes between frames, and none that systems make."""

    def __init__(self, input: InputState) -> None:
        self._input = input
        self.tools: list[Tool] = []
        self.closing = contextlib.ExitStack()  # it closes the last first, and the rest even if one raises

    def add(self, tool: Tool) -> None:
        self.tools.append(tool)
        self.closing.callback(tool.close)
        self._input.listeners = [each.takes for each in self.tools]

    @property
    def frees_mouse(self) -> bool:
        return any(tool.frees_mouse for tool in self.tools)

    @property
    def is_finished(self) -> bool:
        return any(tool.is_finished for tool in self.tools)

    @property
    def on_top(self) -> list[OnTop]:
        return [tool.draw for tool in self.tools if tool.is_drawing]

    def update(self, dt: float, run_systems: Callable[[float], None]) -> None:
        for tool in self.tools:
            if (changed := tool.before(dt)) is None:
                return
            dt = changed
        listeners, self._input.listeners = self._input.listeners, ()
        try:
            run_systems(dt)
        finally:
            self._input.listeners = listeners if self.tools else ()  # a system may have closed the App
        for tool in self.tools:
            tool.after()

    def rescues(self, error: Exception) -> bool:
        return any(tool.rescues(error) for tool in self.tools)

    def shown(self, screen: RenderTexture) -> None:
        for tool in self.tools:
            tool.shown(screen)

    def close(self) -> None:
        self.tools, self._input.listeners = [], ()
        self.closing.close()
