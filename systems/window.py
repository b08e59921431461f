"""Carries out `world.window` in each frame, whether or not there is a real window."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from vitrail.components.environment import Screen
from vitrail.framework.ecs.time import FIXED_DT, MAX_CATCH_UP
from vitrail.framework.engine.world import World
from vitrail.framework.platform.pacing import FrameLimiter
from vitrail.framework.platform.window import CloseRequested

if TYPE_CHECKING:
    from vitrail.framework.platform.desktop import DesktopWindow

_MINIMIZED_FPS = 60.0  # with nothing drawn there is no vsync to wait for


def announce_close(world: World, dt: float) -> None:
    """A system, so that the event belongs to the frame."""
    if (state := world.window.state).close_requested:
        state.close_requested = False
        world.events.emit(CloseRequested())


class WindowDriver:
    def __init__(
        self, world: World, desktop: "DesktopWindow | None", captures_mouse: Callable[[], bool]
    ) -> None:
        self._world, self._state, self._desktop = world, world.window.state, desktop
        self._captures_mouse, self._limiter = captures_mouse, FrameLimiter()
        self._frame_before, self._has_polled = 0, False
        self.is_closing = False
        self.apply_changes()

    def apply_changes(self) -> None:
        changed, self._state.changed = self._state.changed, set()
        if self._desktop is not None:
            self._desktop.apply(changed)
            self._follow(self._desktop)
        elif "size" in changed:
            self._world.resources.add(Screen(self._state.size))

    def run(self, frame: Callable[[float], bool]) -> None:
        """Call `frame` with the seconds that have passed, until it gives False.

        Events are taken between two frames, since Windows may keep the thread for as long as a window is
        dragged, and the frames are then run from inside that call.
        """
        before, goes_on, errors = time.perf_counter() - FIXED_DT, True, list[BaseException]()

        def turn() -> None:
            nonlocal before, goes_on
            self._wait_for_next_frame()
            self._poll(meanwhile)
            if goes_on:
                now, self._has_polled = time.perf_counter(), True
                seconds, before = min(now - before, MAX_CATCH_UP), now
                goes_on = frame(seconds if self._follows_clock else FIXED_DT)

        def meanwhile() -> bool:
            nonlocal goes_on
            try:
                turn()
            except BaseException as error:  # which cannot pass through the system's own code
                goes_on = False
                errors.append(error)
            return goes_on

        while goes_on:
            turn()
        if errors:
            raise errors[0]

    def begin_frame(self) -> None:
        self._frame_before = self._world.time.frame
        if not self._has_polled:
            self._poll()
        self._has_polled = False

    def end_frame(self) -> None:
        if self._world.time.frame == self._frame_before:  # a tool has stopped the game, so it cannot answer
            self.is_closing |= self._state.close_requested
        elif not self._state.confirm_close:
            self.is_closing |= bool(self._world.events.read(CloseRequested))

    @property
    def _follows_clock(self) -> bool:
        return self._state.is_real or self._state.has_peers

    def _wait_for_next_frame(self) -> None:
        if self._follows_clock:
            cap = self._state.max_fps or (None if self._state.is_real else 60)
            self._limiter.wait(min(cap or _MINIMIZED_FPS, _MINIMIZED_FPS) if self._state.minimized else cap)

    def _poll(self, meanwhile: Callable[[], bool] = lambda: True) -> None:
        if self._state.changed:
            self.apply_changes()
        if self._desktop is not None:
            self._desktop.poll(self._captures_mouse(), meanwhile)
            if not self._desktop.is_closed:
                self._follow(self._desktop)

    def close(self) -> None:
        if self._desktop is not None:
            self._desktop.close()

    def _follow(self, desktop: "DesktopWindow") -> None:
        if 0 not in desktop.size:
            self._world.resources.add(Screen(desktop.size, desktop.pixel_ratio))
