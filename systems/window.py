"""Carries out `world.window` in each frame, whether or not there is a real window."""

from typing import TYPE_CHECKING

from vitrail.components.environment import Screen
from vitrail.framework.ecs.world import World
from vitrail.framework.input.state import InputState
from vitrail.framework.platform.pacing import FrameLimiter
from vitrail.framework.platform.window import CloseRequested

if TYPE_CHECKING:
    from vitrail.framework.platform.desktop import DesktopWindow

_MINIMIZED_FPS = 60.0  # with nothing drawn there is no vsync to wait for


def announce_close(world: World, dt: float) -> None:
    """A system, so that the event belongs to the frame."""
    if (state := world.resources[InputState].window).close_requested:
        state.close_requested = False
        world.events.emit(CloseRequested())


class WindowDriver:
    def __init__(self, world: World, desktop: "DesktopWindow | None") -> None:
        self._world, self._state, self._desktop = world, world.resources[InputState].window, desktop
        self._limiter = FrameLimiter()
        self._frame_before = 0
        self.is_real = desktop is not None
        self.is_closing = False
        self.apply_changes()

    def apply_changes(self) -> None:
        changed, self._state.changed = self._state.changed, set()
        if self._desktop is not None:
            self._desktop.apply(changed)
            self._follow(self._desktop)
        elif "size" in changed:
            self._world.resources.add(Screen(self._state.size))

    def begin_frame(self, captures_mouse: bool) -> None:
        self._frame_before = self._world.time.frame
        if self._state.changed:
            self.apply_changes()
        if self._desktop is not None:
            self._desktop.poll(captures_mouse)
            self._follow(self._desktop)

    def end_frame(self) -> None:
        if self._world.time.frame == self._frame_before:  # a tool has stopped the game, so it cannot answer
            self.is_closing |= self._state.close_requested
        elif not self._state.confirm_close:
            self.is_closing |= bool(self._world.events.read(CloseRequested))

    @property
    def follows_clock(self) -> bool:
        return self.is_real or self._state.has_peers

    def wait_for_next_frame(self) -> None:
        if self.follows_clock:
            cap = self._state.max_fps or (None if self.is_real else 60)
            self._limiter.wait(min(cap or _MINIMIZED_FPS, _MINIMIZED_FPS) if self._state.minimized else cap)

    def close(self) -> None:
        if self._desktop is not None:
            self._desktop.close()

    def _follow(self, desktop: "DesktopWindow") -> None:
        if 0 not in desktop.size:
            self._world.resources.add(Screen(desktop.size, desktop.pixel_ratio))
