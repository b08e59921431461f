"""Opens and closes the inspector, which is not loaded until it is first wanted."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from vitrail.framework.engine.frame_loop import FrameLoop
from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.input.state import Signal
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import Frame, Renderer
from vitrail.tools.tool import Tool

if TYPE_CHECKING:
    from vitrail.tools.inspector.window import Inspector
    from vitrail.tools.timeline import Rewinder

KEY = "f12"


class InspectorSwitch(Tool):
    def __init__(
        self, world: World, loop: FrameLoop, renderer: Renderer, may_rewind: bool, may_edit: bool
    ) -> None:
        self._parts, self._warn = (world, loop, renderer), WarnOnce()
        self.inspector: Inspector | None = None
        self._is_down, self._may_rewind, self._may_edit = False, may_rewind, may_edit
        self.timeline: Rewinder | None = None

    def takes(self, signal: Signal) -> bool:
        if signal[:2] == ("key", KEY):
            was_down, self._is_down = self._is_down, signal[2] > 0
            # A game that has a use for the key keeps it.
            bound = {key for keys in self._parts[0].input.actions.values() for key in keys}
            if self._is_down and not was_down and bound.isdisjoint((KEY, f"physical_{KEY}")):
                self._toggle()
            return False
        if self.inspector is not None and self.is_drawing and self.inspector.takes(signal):
            return True
        return self.timeline is not None and self.timeline.takes(signal)

    def before(self, dt: float) -> float | None:
        seconds = self.inspector.before(dt) if self.inspector is not None and self.is_drawing else dt
        return seconds if seconds is None or self.timeline is None else self.timeline.before(seconds)

    def after(self) -> None:
        if self.timeline is not None:
            self.timeline.after()

    def start_timeline(self) -> None:
        """It costs time and memory, so a game has none until someone is likely to want it."""
        if self._may_rewind and self.timeline is None and find_spec("slimgui") is not None:
            from vitrail.tools.timeline import Rewinder

            self.timeline = Rewinder(*self._parts[:2])

    def draw(self, encoder: Encoder, screen: RenderTexture, frame: Frame) -> None:
        assert self.inspector is not None
        self.inspector.draw(encoder, screen, frame)

    def close(self) -> None:
        if self.inspector is not None:
            self.inspector.close()

    def _toggle(self) -> None:
        if self.inspector is None:
            if find_spec("slimgui") is None:
                self._warn(
                    'F12 opens the inspector, which is not installed: pip install "vitrail[inspector]".'
                )
                return
            from vitrail.tools.inspector.window import Inspector

            self.start_timeline()
            self.inspector = Inspector(*self._parts, self.timeline, self._may_edit)
        self.is_drawing = self.frees_mouse = not self.is_drawing
        self.inspector.set_open(self.is_drawing)
